// Builds dist/, the package, and build/, the kernels that the tests run. To be quicker while you work,
// stop early: `debug` is enough for the source's tests and types, and `bundle` for the benchmark.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { compileModules, compileWhole, declareLayout, declareSignatures } from "./compile.js";
import { ENTRIES } from "./entries.js";
import { kernelDefines, stampedKernel } from "./kernel.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const [lastStep] = process.argv.slice(2);
rmSync("build/finished", { force: true });
for (const folder of ["build", "dist"]) mkdirSync(folder, { recursive: true });

await declareLayout();
await compileModules("debug");
declareSignatures();
if (lastStep === "debug") process.exit();
await compileModules("release");

// minifySyntax inlines constants, which bundling would otherwise turn into variables.
const bundle = {
  bundle: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
  minifySyntax: true,
};

// The loader makes a TextDecoder on import, which worklets and mini-games lack. Given an object that
// cannot decode, it reads long strings as it does short ones.
const loaderForAnyHost = {
  name: "loader-for-any-host",
  setup(builder) {
    builder.onLoad({ filter: /@assemblyscript.loader.index\.js$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { define: { TextDecoder: "Object" } });
      return { contents: code };
    });
  },
};
await build({
  ...bundle,
  entryPoints: ["src/index.ts"],
  plugins: [loaderForAnyHost],
  outfile: "dist/index.js",
  define: kernelDefines("release"),
  banner: {
    js: "/*! worldmatrix, MIT. Includes @assemblyscript/loader, Apache-2.0: see LICENSE-loader. */",
  },
});
copyFileSync("node_modules/assemblyscript/LICENSE", "dist/LICENSE-loader");

// The other entries share the main one's classes, so that `instanceof SceneError` holds for all.
const shareMainEntry = {
  name: "share-main-entry",
  setup(builder) {
    const main = { path: "./index.js", external: true };
    builder.onResolve({ filter: /^(\.\.?\/)+(index|errors)\.js$/ }, () => main);
  },
};
// An entry and those nested in it share one chunk, and so its state.
for (const family of ENTRIES.filter((name) => !name.includes("/"))) {
  const names = ENTRIES.filter((name) => name.split("/")[0] === family);
  await build({
    ...bundle,
    entryPoints: names.map((name) => ({ in: `src/${name}/index.ts`, out: name.replace("/", "-") })),
    outdir: "dist",
    splitting: names.length > 1,
    chunkNames: `${family}-shared`,
    packages: "external",
    plugins: [shareMainEntry],
  });
}

if (lastStep === "bundle") process.exit();

await compileWhole();
writeFileSync("dist/core.wasm", stampedKernel());
rmSync("dist/types", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
writeFileSync("build/finished", "");
