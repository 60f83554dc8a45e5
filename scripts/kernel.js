// The compiled kernels in build/, and the values that src/ is built with.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync, transformSync } from "esbuild";
import { encode, renameExports } from "./wasm.js";

/** The entry of each module that the bundle holds. Each has 16 KiB of a memory's first page for its data. */
export const MODULES = {
  core: "assembly/core.ts",
  spatial: "assembly/spatial/exports.ts",
  animate: "assembly/animate/exports.ts",
  rig: "assembly/rig/module.ts",
};

const locate = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const read = (path) => readFileSync(locate(path));

/** The export of assembly/index.ts that the stamp replaces. */
const BLANK_STAMP = "build0000000000000000";
/** How the import of the memory starts. Its flags come next. */
const MEMORY_IMPORT = "\x03env\x06memory\x02";

/** Names this version, this kernel's source, and the names that its exports have. */
function stamp(shortNames) {
  const hash = createHash("sha256").update(JSON.parse(read("package.json")).version);
  hash.update(read("build/layout.ts")).update(JSON.stringify(shortNames));
  const sources = readdirSync(locate("assembly"), { recursive: true });
  for (const path of sources.filter((path) => path.endsWith(".ts")).sort())
    hash.update(read(`assembly/${path}`));
  return `build${hash.digest("hex").slice(0, 16)}`;
}

/** The bytes of worldmatrix/core.wasm. */
export function stampedKernel(shortNames = {}) {
  const bytes = renameExports(read("build/whole.release.wasm"), shortNames);
  bytes.write(stamp(shortNames), bytes.indexOf(BLANK_STAMP));
  return bytes;
}

/** A worker's whole program. As a string, it passes through the user's bundler untouched. */
function workerSource() {
  const entryPoints = [locate("src/threads/worker.ts")];
  const options = { entryPoints, bundle: true, minify: true, target: "es2022", write: false };
  return buildSync({ ...options, format: "esm" }).outputFiles[0].text.trim();
}

/** Every property that some JavaScript names. */
export function propertiesIn(code) {
  return Object.keys(transformSync(code, { mangleProps: /./, mangleCache: {} }).mangleCache);
}

/** The properties that a worker's program and the modules' imports name. */
export function namesInKernel() {
  const imports = Object.keys(MODULES).flatMap((name) =>
    WebAssembly.Module.imports(new WebAssembly.Module(read(`build/${name}.release.wasm`))),
  );
  return [
    ...propertiesIn(workerSource()),
    ...imports.flatMap(({ module, name }) => [module, name]),
  ];
}

/** `shortNames` is what the bundle calls its properties. The source needs none. */
export function kernelDefines(target, shortNames = {}) {
  const defines = {
    KERNEL_STAMP: JSON.stringify(stamp(shortNames)),
    WORKER_SOURCE: JSON.stringify(workerSource()),
  };
  for (const name of Object.keys(MODULES)) {
    const bytes = renameExports(read(`build/${name}.${target}.wasm`), shortNames);
    const flagsAt = bytes.indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length;
    defines[`${name.toUpperCase()}_MODULE`] = JSON.stringify(encode(bytes, flagsAt));
  }
  return defines;
}
