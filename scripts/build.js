// Builds dist/, the package, and build/, the kernels that the tests run.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { build } from "esbuild";
import { kernelDefines, stampedKernel } from "./kernel.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist/types", { recursive: true, force: true });
mkdirSync("dist", { recursive: true });

for (const target of ["release", "debug"]) {
  const { error } = await asc.main(["--target", target], { stderr: process.stderr });
  if (error) throw error;
}
writeFileSync("dist/core.wasm", stampedKernel("release"));

// minifySyntax inlines constants, which bundling would otherwise turn into variables.
const bundle = {
  bundle: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
  minifySyntax: true,
};
await build({
  ...bundle,
  entryPoints: ["src/index.ts"],
  outfile: "dist/index.js",
  define: kernelDefines("release"),
  banner: {
    js: "/*! worldmatrix, MIT. Includes @assemblyscript/loader, Apache-2.0: see LICENSE-loader. */",
  },
});
copyFileSync("node_modules/assemblyscript/LICENSE", "dist/LICENSE-loader");

// The worker entry shares the main one's classes, so that `instanceof SceneError` holds for both.
const shareMainEntry = {
  name: "share-main-entry",
  setup(builder) {
    const main = { path: "./index.js", external: true };
    builder.onResolve({ filter: /^\.\.?\/(index|errors)\.js$/ }, () => main);
  },
};
await build({
  ...bundle,
  entryPoints: ["src/worker/index.ts"],
  outfile: "dist/worker.js",
  plugins: [shareMainEntry],
});

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
writeFileSync("build/finished", "");
