// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

/**
 * One of the modules of scripts/compile.js. Its bytes are dealt into streams, because code repeats itself
 * far more without its operands: this gzips a fifth smaller than the module itself.
 */
export type Encoded = readonly [
  /** One or two digits for each byte. The digits are the printable characters, from `a` round. */
  text: string,
  /** Where each stream starts in the text. The opcodes are in stream 0. */
  starts: number[],
  /** The byte that each single digit stands for in stream 0. In the others it stands for itself. */
  alphabet: number[],
  /** For a range of opcodes, the stream of each byte that follows. */
  operands: [first: number, last: number, streams: number[]][],
  byteLength: number,
  /** Where the flags of the memory import are, among the bytes. */
  flagsAt: number,
];

// The build supplies these.
declare const CORE_MODULE: Encoded;
/** The name of an export that only this build of worldmatrix/core.wasm has. */
declare const KERNEL_STAMP: string;

/** For plain memory, and then for shared. */
const COMPILED = [new Map<Encoded, WebAssembly.Module>(), new Map<Encoded, WebAssembly.Module>()];

/** The flag that is all the difference between a module for shared memory and the plain one. */
const SHARED = 2;
/** How many digits are a byte by themselves. The others start a pair. */
const SINGLES = 90;
/** An opcode that follows the prefix counts from `SIMD`. */
const SIMD_PREFIX = 0xfd;
const SIMD = 256;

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

function bytesOf(encoded: Encoded, shared: boolean): Uint8Array<ArrayBuffer> {
  const [text, [...next], alphabet, operands, byteLength, flagsAt] = encoded;
  const bytes = new Uint8Array(byteLength);
  const following = new Array<number[]>(2 * SIMD).fill([]);
  for (const [first, last, streams] of operands) following.fill(streams, first, last + 1);
  for (let i = 0, prefix = 0, streams = following[0], place = 0; i < byteLength; i++) {
    const stream = place < streams.length ? streams[place] : 0;
    const code = (text.charCodeAt(next[stream]++) - 2) % 95;
    if (code < SINGLES) bytes[i] = stream > 0 ? code : alphabet[code];
    else bytes[i] = (code - SINGLES - 1) * SINGLES + ((text.charCodeAt(next[stream]++) - 2) % 95);
    if (place++ < streams.length) continue;
    streams = following[prefix + bytes[i]];
    prefix = prefix + bytes[i] === SIMD_PREFIX ? SIMD : 0;
    place = 0;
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

export function compileNow(call: string, encoded: Encoded, shared: boolean): WebAssembly.Module {
  try {
    const module =
      COMPILED[+shared].get(encoded) ?? new WebAssembly.Module(bytesOf(encoded, shared));
    COMPILED[+shared].set(encoded, module);
    return module;
  } catch (cause) {
    throw unavailable(call, cause);
  }
}

export function kernelModule(call: string, given?: WebAssembly.Module): WebAssembly.Module {
  if (given === undefined) return compileNow(call, CORE_MODULE, false);
  const expected = "a WebAssembly.Module of worldmatrix/core.wasm from this package version";
  return isThisModule(given) ? given : refuse(call, "wasm", expected, given);
}

export async function compileKernel(call: string, shared: boolean): Promise<WebAssembly.Module> {
  try {
    const module =
      COMPILED[+shared].get(CORE_MODULE) ??
      (await WebAssembly.compile(bytesOf(CORE_MODULE, shared)));
    COMPILED[+shared].set(CORE_MODULE, module);
    return module;
  } catch (cause) {
    throw unavailable(call, cause);
  }
}
