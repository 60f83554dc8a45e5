// The compiled kernels in build/, and the values that src/ is built with.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { asText } from "./wasm.js";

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

/** Names this version and this kernel's source. */
function stamp() {
  const hash = createHash("sha256").update(JSON.parse(read("package.json")).version);
  hash.update(read("build/layout.ts"));
  const sources = readdirSync(locate("assembly"), { recursive: true });
  for (const path of sources.filter((path) => path.endsWith(".ts")).sort())
    hash.update(read(`assembly/${path}`));
  return `build${hash.digest("hex").slice(0, 16)}`;
}

/** The bytes of worldmatrix/core.wasm. */
export function stampedKernel() {
  const bytes = read("build/whole.release.wasm");
  bytes.write(stamp(), bytes.indexOf(BLANK_STAMP));
  return bytes;
}

/** A worker's whole program. As a string, it passes through the user's bundler untouched. */
function workerSource() {
  const entryPoints = [locate("src/threads/worker.ts")];
  const options = { entryPoints, bundle: true, minify: true, target: "es2022", write: false };
  return buildSync(options).outputFiles[0].text.trim();
}

export function kernelDefines(target) {
  const defines = {
    KERNEL_STAMP: JSON.stringify(stamp()),
    WORKER_SOURCE: JSON.stringify(workerSource()),
  };
  for (const name of Object.keys(MODULES)) {
    const bytes = read(`build/${name}.${target}.wasm`);
    const flagsAt = bytes.indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length;
    // esbuild puts an array at the top of the bundle, where it does not cut gzip's window over the code.
    defines[`${name.toUpperCase()}_MODULE`] = JSON.stringify([asText(bytes), flagsAt]);
  }
  return defines;
}
