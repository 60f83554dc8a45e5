// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

/** One of the modules of scripts/compile.js, as the bundle holds it. */
export interface Inlined {
  /**
   * For each byte plus 3, a `~` for every 91 and then a digit from `#` up. With one character for most
   * bytes, this gzips a tenth smaller than hexadecimal and a quarter smaller than base64.
   */
  readonly text: string;
  /** Where the flags of the memory import are, among its bytes. */
  readonly flagsAt: number;
  /** For plain memory, and then for shared. */
  readonly compiled: WebAssembly.Module[];
}

// The build replaces these.
declare const CORE_TEXT: string;
declare const CORE_FLAGS_AT: number;
/** The name of an export that only this build of worldmatrix/core.wasm has. */
declare const KERNEL_STAMP: string;

const CORE: Inlined = { text: CORE_TEXT, flagsAt: CORE_FLAGS_AT, compiled: [] };

/** The flag that is all the difference between a module for shared memory and the plain one. */
const SHARED = 2;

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

function bytesOf({ text, flagsAt }: Inlined, shared: boolean): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length).fill(-3);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 35;
    bytes[length] += digit;
    if (digit < 91) length++;
  }
  if (shared) bytes[flagsAt] |= SHARED;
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

export function compileNow(call: string, inlined: Inlined, shared: boolean): WebAssembly.Module {
  try {
    return (inlined.compiled[+shared] ??= new WebAssembly.Module(bytesOf(inlined, shared)));
  } catch (cause) {
    throw unavailable(call, cause);
  }
}

export function kernelModule(call: string, given?: WebAssembly.Module): WebAssembly.Module {
  if (given === undefined) return compileNow(call, CORE, false);
  const expected = "a WebAssembly.Module of worldmatrix/core.wasm from this package version";
  return isThisModule(given) ? given : refuse(call, "wasm", expected, given);
}

export async function compileKernel(call: string, shared: boolean): Promise<WebAssembly.Module> {
  try {
    return (CORE.compiled[+shared] ??= await WebAssembly.compile(bytesOf(CORE, shared)));
  } catch (cause) {
    throw unavailable(call, cause);
  }
}
