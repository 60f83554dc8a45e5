import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { kernelDefines } from "./scripts/kernel.js";

const source = (path) => fileURLToPath(new URL(`src/${path}`, import.meta.url));

/** Some tests of the source, on one build of the kernel. */
const onKernel = (target, include) => ({
  define: kernelDefines(target),
  resolve: {
    alias: {
      "worldmatrix/spine": source("spine/index.ts"),
      "worldmatrix/three/webgpu": source("three/webgpu/index.ts"),
      "worldmatrix/three": source("three/index.ts"),
      "worldmatrix/worker": source("worker/index.ts"),
      worldmatrix: source("index.ts"),
    },
  },
  test: {
    name: target,
    include: [include],
    exclude: ["test/{browser,built,engines,package}/**"],
    testTimeout: 60_000,
  },
});

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      onKernel("debug", "test/**/*.test.js"),
      // The model tests and the pinned hashes are what would show a fault of the optimizer, or a name
      // that the build should not have shortened. With no alias, they import dist/.
      { test: onKernel("release", "test/**/{model,determinism}.test.js").test },
      { test: { name: "built", include: ["test/built/*.test.js"], testTimeout: 120_000 } },
    ],
  },
});
