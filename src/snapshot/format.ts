// What the snapshot formats have in common. docs/snapshots.md describes them. Saved files depend on
// every value here, so none is derived from the memory layout.

import { CHUNK_BYTES } from "../../assembly/abi/constants.js";
import { fail } from "../checks.js";
import type { Store } from "../store/store.js";
import type { ColumnValues, Convention } from "../types.js";

/** "WMSN", as a little-endian word. */
export const MAGIC = 0x4e534d57;
export const VERSION = 2;

export const HEADER_BYTES = 32;

/** Every part of a file is padded to a multiple of this. */
export const ALIGNMENT = 8;
export const CHECKSUM_BYTES = 4;

export const CONVENTIONS: readonly Convention[] = ["creator", "cocos2d-x", "cocos2d-x-3.2"];

/** What the names of the sections of previous poses, and of the game's columns, start with. */
export const PREVIOUS = "previous.";
export const USER_COLUMN = "column.";

/** A file's arrays, by name. */
export type Sections = Map<string, ColumnValues>;

export function padded(byteLength: number): number {
  return Math.ceil(byteLength / ALIGNMENT) * ALIGNMENT;
}

export function reject({ call }: { call: string }, problem: string, remedy: string): never {
  fail("BAD_SNAPSHOT", call, `${problem}; ${remedy}`);
}

export function damaged(reading: { call: string }, problem: string): never {
  const remedy = "pass the whole, unchanged bytes of snapshot()";
  reject(reading, `the snapshot is damaged (${problem})`, remedy);
}

/** Text is stored as UTF-16 code units, which hold any string and need nothing from the host. */
export function unitsOf(text: string): Uint16Array {
  return Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0));
}

/** `undefined` unless the text is JSON. */
export function parseJson(units: Uint16Array): unknown {
  try {
    return JSON.parse(textOf(units));
  } catch {
    return undefined;
  }
}

export function textOf(units: Uint16Array): string {
  return Array.from(units, (unit) => String.fromCharCode(unit)).join("");
}

/** Adler-32 of all but the last four bytes, which hold it. */
export function checksum(store: Store, bytes: Uint8Array): number {
  const end = bytes.length - CHECKSUM_BYTES;
  const chunk = new Uint8Array(store.floats.buffer, store.shared.chunk.byteOffset, CHUNK_BYTES);
  let sum = 1;
  for (let start = 0; start < end; start += CHUNK_BYTES) {
    const part = bytes.subarray(start, Math.min(start + CHUNK_BYTES, end));
    chunk.set(part);
    sum = store.kernel.addToChecksum(sum, part.length);
  }
  return sum >>> 0;
}
