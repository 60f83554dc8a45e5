// The compiled kernels in build/, and the values that src/ is built with.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const locate = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const read = (path) => readFileSync(locate(path));

/** The export of assembly/index.ts that the stamp replaces. */
const BLANK_STAMP = "build0000000000000000";
/** How the import of the memory starts. Its flags come next. */
const MEMORY_IMPORT = "\x03env\x06memory\x02";

/** Names this version and this release build. The checked build gets the same stamp. */
function stamp() {
  const { version } = JSON.parse(read("package.json"));
  const hash = createHash("sha256").update(version).update(read("build/release.wasm"));
  return `build${hash.digest("hex").slice(0, 16)}`;
}

export function stampedKernel(target) {
  const bytes = read(`build/${target}.wasm`);
  bytes.write(stamp(), bytes.indexOf(BLANK_STAMP));
  return bytes;
}

/** A worker's whole program. As a string, it passes through the user's bundler untouched. */
function workerSource() {
  const entryPoints = [locate("src/threads/helper.ts")];
  const options = { entryPoints, bundle: true, minify: true, target: "es2022", write: false };
  return buildSync(options).outputFiles[0].text.trim();
}

/** The text that src/kernel/module.ts reads. Adding 3 makes the SIMD prefix, 0xfd, one character. */
function asText(bytes) {
  const shifted = Array.from(bytes, (byte) => (byte + 3) & 255);
  return shifted.map((n) => "~".repeat(n / 91) + String.fromCharCode(35 + (n % 91))).join("");
}

export function kernelDefines(target) {
  const bytes = stampedKernel(target);
  return {
    KERNEL_TEXT: JSON.stringify(asText(bytes)),
    KERNEL_STAMP: JSON.stringify(stamp()),
    KERNEL_MEMORY_FLAGS: String(bytes.indexOf(MEMORY_IMPORT) + MEMORY_IMPORT.length),
    WORKER_SOURCE: JSON.stringify(workerSource()),
  };
}
