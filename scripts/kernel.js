// The compiled kernels in build/, and the values that src/kernel/module.ts is built with.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));

/** Names this version and this release build. The checked build gets the same stamp. */
function stamp() {
  const { version } = JSON.parse(read("package.json"));
  const hash = createHash("sha256").update(read("build/release.wasm")).digest("hex");
  return `worldmatrix ${version} ${hash.slice(0, 16)}`;
}

/** A kernel with an empty custom section at its end, named by the stamp. */
export function stampedKernel(target) {
  const name = Buffer.from(stamp());
  const section = Buffer.from([0, name.length + 1, name.length, ...name]);
  return Buffer.concat([read(`build/${target}.wasm`), section]);
}

/** The text that src/kernel/module.ts reads. Adding 3 makes the SIMD prefix, 0xfd, one character. */
function asText(bytes) {
  const shifted = Array.from(bytes, (byte) => (byte + 3) & 255);
  return shifted.map((n) => "~".repeat(n / 91) + String.fromCharCode(35 + (n % 91))).join("");
}

export function kernelDefines(target) {
  return {
    KERNEL_TEXT: JSON.stringify(asText(stampedKernel(target))),
    KERNEL_STAMP: JSON.stringify(stamp()),
  };
}
