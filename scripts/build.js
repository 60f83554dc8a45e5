// Builds dist/, the package, and build/, the kernels that the tests run. To be quicker while you work,
// stop early: `debug` is enough for the source's tests and types, and `bundle` for the benchmark.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { compileModules, compileWhole, declareLayout, declareSignatures } from "./compile.js";
import { ENTRIES } from "./entries.js";
import { kernelDefines, namesInKernel, propertiesIn, stampedKernel } from "./kernel.js";
import { shorten } from "./names.js";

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

// The other entries share the main one's classes, so that `instanceof SceneError` holds for all.
const shareMainEntry = {
  name: "share-main-entry",
  setup(builder) {
    const main = { path: "./index.js", external: true };
    builder.onResolve({ filter: /^(\.\.?\/)+(index|errors)\.js$/ }, () => main);
  },
};
/** The properties that code outside the main bundle names, which are those of the peers too. */
const outside = new Set(namesInKernel());
// An entry and those nested in it share one chunk, and so its state.
for (const family of ENTRIES.filter((name) => !name.includes("/"))) {
  const names = ENTRIES.filter((name) => name.split("/")[0] === family);
  const { metafile } = await build({
    ...bundle,
    entryPoints: names.map((name) => ({ in: `src/${name}/index.ts`, out: name.replace("/", "-") })),
    outdir: "dist",
    splitting: names.length > 1,
    chunkNames: `${family}-shared`,
    packages: "external",
    plugins: [shareMainEntry],
    metafile: true,
  });
  for (const path of Object.keys(metafile.outputs))
    for (const name of propertiesIn(readFileSync(path))) outside.add(name);
}

// The loader makes a TextDecoder on import, which worklets and mini-games lack. Given an object that
// cannot decode, it reads long strings as it does short ones. It also wraps each instance's exports in
// helpers for managed objects, and can take a Response. We give a module and take the instance itself,
// so without those calls the rest is dead code.
const fitLoader = {
  name: "fit-loader",
  setup(builder) {
    builder.onLoad({ filter: /@assemblyscript.loader.index\.js$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8")
        .replace(/= postInstantiate\(.*\)/g, "= undefined")
        .replace(/^ *if \(isResponse\(source = .*$/m, "");
      return { contents: (await transform(source, { define: { TextDecoder: "Object" } })).code };
    });
  },
};
const main = {
  ...bundle,
  entryPoints: ["src/index.ts"],
  plugins: [fitLoader],
  outfile: "dist/index.js",
  banner: {
    js: "/*! worldmatrix, MIT. Includes a trimmed @assemblyscript/loader, Apache-2.0: see LICENSE-loader. */",
  },
};
// The kernel's exports take the short names too, so a first run only finds what needs one.
const [{ text: plain }] = (await build({ ...main, write: false })).outputFiles;
const shortNames = shorten(plain, outside);
const mangleProps = new RegExp(`^(${Object.keys(shortNames).join("|")})$`);
// Last in a user's bundle, the kernel shares the fewest of gzip's blocks with the JavaScript.
const { CORE_MODULE, ...define } = kernelDefines("release", shortNames);
const footer = { js: `var CORE_MODULE = ${CORE_MODULE};` };
await build({ ...main, mangleProps, mangleCache: shortNames, define, footer });
writeFileSync("build/short-names.json", JSON.stringify(shortNames, null, 2));
copyFileSync("node_modules/assemblyscript/LICENSE", "dist/LICENSE-loader");

if (lastStep === "bundle") process.exit();

await compileWhole();
writeFileSync("dist/core.wasm", stampedKernel(shortNames));
rmSync("dist/types", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
writeFileSync("build/finished", "");
