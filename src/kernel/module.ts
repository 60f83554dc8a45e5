// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

// The build replaces these two.
/**
 * For each byte plus 3, a `~` for every 91 and then a digit from `#` up. With one character for most
 * bytes, this gzips a tenth smaller than hexadecimal and a quarter smaller than base64.
 */
declare const KERNEL_TEXT: string;
/** The name of a custom section that only this build of the kernel has. */
declare const KERNEL_STAMP: string;

let inlined: WebAssembly.Module | undefined;

export function unavailable(cause: unknown): SceneError {
  return new SceneError(
    "WASM_UNAVAILABLE",
    `new Scene: the WebAssembly kernel could not be loaded (${String(cause)}). It needs ` +
      "WebAssembly SIMD. Under a content security policy, add 'wasm-unsafe-eval' to script-src. " +
      "On a host that forbids compiling bytes, import worldmatrix/core.wasm and pass it as the " +
      "wasm option",
    { cause },
  );
}

function bytesOf(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length).fill(-3);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 35;
    bytes[length] += digit;
    if (digit < 91) length++;
  }
  return bytes.subarray(0, length);
}

function compileInlined(): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytesOf(KERNEL_TEXT));
  } catch (cause) {
    throw unavailable(cause);
  }
}

function isThisKernel(given: WebAssembly.Module): boolean {
  try {
    return WebAssembly.Module.customSections(given, KERNEL_STAMP).length > 0;
  } catch {
    return false;
  }
}

export function kernelModule(given: WebAssembly.Module | undefined): WebAssembly.Module {
  if (given === undefined) return (inlined ??= compileInlined());
  if (!isThisKernel(given)) {
    const expected = "a WebAssembly.Module of worldmatrix/core.wasm from this package version";
    refuse("new Scene", "wasm", expected, given);
  }
  return given;
}
