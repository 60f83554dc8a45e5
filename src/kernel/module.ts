// The compiled kernel: the inlined one, or the one that the caller brings.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";

/**
 * One of the modules of scripts/compile.js. Some operands are in streams of their own, because code repeats
 * itself far more without them: this gzips a fifth smaller than the module itself. Stream 0 has symbols:
 * a byte; from 256, the next byte of stream 1, 2 or 3; and after those, a phrase.
 */
export type Encoded = readonly [
  /** One or two digits for each entry of a stream. The digits are the printable characters, from `a` round. */
  text: string,
  /** Where each stream starts in the text. */
  starts: number[],
  /** The symbol that each single digit stands for in stream 0. In the others it stands for itself. */
  alphabet: number[],
  /** The two earlier symbols that each phrase stands for. */
  phrases: [number, number][],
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
const FIRST_PHRASE = 259;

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
  const [text, [...next], alphabet, phrases, byteLength, flagsAt] = encoded;
  const bytes = new Uint8Array(byteLength);
  let length = 0;
  function read(stream: number): number {
    const code = (text.charCodeAt(next[stream]++) - 2) % 95;
    if (code < SINGLES) return stream > 0 ? code : alphabet[code];
    return (code - SINGLES - 1) * SINGLES + ((text.charCodeAt(next[stream]++) - 2) % 95);
  }
  function put(symbol: number): void {
    if (symbol < FIRST_PHRASE) {
      bytes[length++] = symbol < 256 ? symbol : read(symbol - 255);
    } else {
      put(phrases[symbol - FIRST_PHRASE][0]);
      put(phrases[symbol - FIRST_PHRASE][1]);
    }
  }
  while (length < byteLength) put(read(0));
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
