// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

// The build replaces these.
/**
 * For each byte plus 3, a `~` for every 91 and then a digit from `#` up. With one character for most
 * bytes, this gzips a tenth smaller than hexadecimal and a quarter smaller than base64.
 */
declare const KERNEL_TEXT: string;
/** The name of an export that only this build of the kernel has. */
declare const KERNEL_STAMP: string;
/** Where the flags of the memory import are, among its bytes. */
declare const KERNEL_MEMORY_FLAGS: number;

/** The flag that is all the difference between the kernel for shared memory and the plain one. */
const SHARED = 2;

/** The inlined kernel, for plain memory and then for shared. */
const inlined: WebAssembly.Module[] = [];

export function unavailable(call: string, cause: unknown): SceneError {
  return new SceneError(
    "WASM_UNAVAILABLE",
    `${call}: the WebAssembly kernel could not be loaded (${String(cause)}). It needs ` +
      "WebAssembly SIMD. Under a content security policy, add 'wasm-unsafe-eval' to script-src. " +
      "On a host that forbids compiling bytes, import worldmatrix/core.wasm and pass it as the " +
      "wasm option, or give Scene.create a host",
    { cause },
  );
}

function kernelBytes(): Uint8Array<ArrayBuffer> {
  // The build puts the whole text in each place that names it.
  const text = KERNEL_TEXT;
  const bytes = new Uint8Array(text.length).fill(-3);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 35;
    bytes[length] += digit;
    if (digit < 91) length++;
  }
  return bytes.subarray(0, length);
}

export function isThisKernel(exports: object): boolean {
  return KERNEL_STAMP in exports;
}

function isThisModule(given: WebAssembly.Module): boolean {
  try {
    return WebAssembly.Module.exports(given).some(({ name }) => name === KERNEL_STAMP);
  } catch {
    return false;
  }
}

export function kernelModule(call: string, given?: WebAssembly.Module): WebAssembly.Module {
  if (given !== undefined) {
    const expected = "a WebAssembly.Module of worldmatrix/core.wasm from this package version";
    return isThisModule(given) ? given : refuse(call, "wasm", expected, given);
  }
  try {
    return (inlined[0] ??= new WebAssembly.Module(kernelBytes()));
  } catch (cause) {
    throw unavailable(call, cause);
  }
}

export async function compileKernel(call: string, shared: boolean): Promise<WebAssembly.Module> {
  if (inlined[+shared]) return inlined[+shared];
  const bytes = kernelBytes();
  if (shared) bytes[KERNEL_MEMORY_FLAGS] |= SHARED;
  try {
    return (inlined[+shared] = await WebAssembly.compile(bytes));
  } catch (cause) {
    throw unavailable(call, cause);
  }
}
