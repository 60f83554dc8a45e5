// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

/**
 * One of the modules of scripts/compile.js. Its bytes are dealt into streams, because code repeats itself
 * far more without its operands: this gzips a fifth smaller than the module itself.
 */
export type Encoded = readonly [
  /**
   * A code for each byte, of one or two digits, which are the printable characters from `a` round. First
   * comes an alphabet, which gives the commonest bytes of stream 0 a single digit.
   */
  text: string,
  /** Where each stream starts, among the codes. The opcodes are in stream 0. */
  starts: number[],
  /** For a range of opcodes, the stream of each byte that follows. */
  operands: [first: number, last: number, streams: number[]][],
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
/** How many codes of the text have one digit. */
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

// Each loop has a function of its own, so that an engine optimizes it in its first run.

function codesOf(text: string): Uint16Array {
  const codes = new Uint16Array(text.length);
  let end = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = (text.charCodeAt(i) - 2) % 95;
    if (digit < SINGLES) codes[end++] += digit;
    else codes[end] = (digit - SINGLES) * SINGLES;
  }
  return codes.subarray(0, end);
}

function gather(bytes: Uint8Array, codes: Uint16Array, next: number[], following: number[][]) {
  for (let i = 0, prefix = 0, streams = following[0], place = 0; i < bytes.length; i++) {
    const stream = place < streams.length ? streams[place] : 0;
    const code = codes[next[stream]++];
    bytes[i] = stream > 0 ? code : code < SINGLES ? codes[code] : code - SINGLES;
    if (place++ < streams.length) continue;
    streams = following[prefix + bytes[i]];
    prefix = prefix + bytes[i] === SIMD_PREFIX ? SIMD : 0;
    place = 0;
  }
}

function bytesOf([text, starts, operands, flagsAt]: Encoded, shared: boolean) {
  const codes = codesOf(text);
  const bytes = new Uint8Array(codes.length - SINGLES);
  const following = new Array<number[]>(2 * SIMD).fill([]);
  for (const [first, last, streams] of operands) following.fill(streams, first, last + 1);
  gather(bytes, codes, [...starts], following);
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
