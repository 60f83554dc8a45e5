import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { kernelDefines } from "./scripts/kernel.js";

const source = (path) => fileURLToPath(new URL(`src/${path}`, import.meta.url));

/** The tests of the source, on one build of the kernel. */
const onKernel = (target) => ({
  define: kernelDefines(target),
  resolve: {
    alias: {
      "worldmatrix/three": source("three/index.ts"),
      "worldmatrix/worker": source("worker/index.ts"),
      worldmatrix: source("index.ts"),
    },
  },
  test: {
    name: target,
    include: ["test/**/*.test.js"],
    exclude: ["test/{browser,built,engines,package}/**"],
    testTimeout: 60_000,
  },
});

export default defineConfig({
  test: {
    projects: [
      onKernel("release"),
      onKernel("debug"),
      { test: { name: "built", include: ["test/built/*.test.js"], testTimeout: 120_000 } },
    ],
  },
});
