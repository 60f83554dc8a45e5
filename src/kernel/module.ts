// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

// The build replaces these two.
/** Unlike base64, hexadecimal needs nothing from the host, and it gzips a fifth smaller. */
declare const KERNEL_HEX: string;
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

function compileInlined(): WebAssembly.Module {
  try {
    const bytes = new Uint8Array(KERNEL_HEX.length / 2);
    for (let i = 0; i < bytes.length; i++)
      bytes[i] = parseInt(KERNEL_HEX.slice(2 * i, 2 * i + 2), 16);
    return new WebAssembly.Module(bytes);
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
