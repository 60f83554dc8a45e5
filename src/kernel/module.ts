// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

/** One of the modules of scripts/compile.js, and where among its bytes the flags of the memory import are. */
export type Encoded = readonly [text: string, flagsAt: number];

export interface Inlined {
  readonly encoded: Encoded;
  /** For plain memory, and then for shared. */
  readonly compiled: WebAssembly.Module[];
}

// The build replaces these.
declare const CORE_MODULE: Encoded;
/** The name of an export that only this build of worldmatrix/core.wasm has. */
declare const KERNEL_STAMP: string;

const CORE: Inlined = { encoded: CORE_MODULE, compiled: [] };

/** The flag that is all the difference between a module for shared memory and the plain one. */
const SHARED = 2;
/** `local.set` lies between them. */
const LOCAL_GET = 0x20;
const LOCAL_TEE = 0x22;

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

/**
 * The text has a code for each byte: a `~` for every 91, and then a digit from `#` up. First comes an
 * alphabet, which gives the commonest bytes one character. Then come the numbers of the locals that
 * instructions name, and from the end backwards all else, in that alphabet. Apart from those numbers, code
 * repeats itself far more, so this gzips a sixth smaller than the module itself.
 */
function bytesOf({ encoded: [text, flagsAt] }: Inlined, shared: boolean): Uint8Array<ArrayBuffer> {
  const codes = new Uint8Array(text.length);
  let end = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 35;
    codes[end] += digit;
    if (digit < 91) end++;
  }
  const bytes = new Uint8Array(end - 256);
  for (let i = 0, local = 256; local < end;) {
    const byte = (bytes[i++] = codes[codes[--end]]);
    if (byte >= LOCAL_GET && byte <= LOCAL_TEE) bytes[i++] = codes[local++];
  }
  if (shared) bytes[flagsAt] |= SHARED;
  return bytes;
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
