// Builds dist/, the package, and build/, the kernels that the tests run.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { build, transform } from "esbuild";
import { ENTRIES } from "./entries.js";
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
    builder.onResolve({ filter: /^\.\.?\/(index|errors)\.js$/ }, () => main);
  },
};
await build({
  ...bundle,
  entryPoints: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}/index.ts`])),
  outdir: "dist",
  packages: "external",
  plugins: [shareMainEntry],
});

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
writeFileSync("build/finished", "");
