// What the snapshot formats have in common. docs/snapshots.md describes them. Saved files depend on
// every value here, so none is derived from the memory layout.

import { CHUNK_BYTES } from "../../assembly/abi/constants.js";
import { SceneError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { ColumnValues, Convention } from "../types.js";

/** "WMSN", as a little-endian word. */
export const MAGIC = 0x4e534d57;
export const VERSION = 2;

/** Byte offsets in the header. In format 1 the arrival clock is a float64, and covers the mode. */
export const HEADER = {
  magic: 0,
  version: 4,
  byteLength: 8,
  dimensions: 12,
  convention: 14,
  slotCount: 16,
  liveCount: 20,
  arrivalClock: 24,
  rotationMode: 28,
  end: 32,
} as const;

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

export function reject(call: string, problem: string, remedy: string): never {
  throw new SceneError("BAD_SNAPSHOT", `${call}: ${problem}; ${remedy}`);
}

export function damaged({ call }: { call: string }, problem: string): never {
  reject(
    call,
    `the snapshot is damaged (${problem})`,
    "pass the whole, unchanged bytes of snapshot()",
  );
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

export function bytesOf({ buffer, byteOffset, byteLength }: ColumnValues): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Adler-32 of all but the last four bytes, which hold it. */
export function checksum(store: Store, bytes: Uint8Array): number {
  const end = bytes.length - CHECKSUM_BYTES;
  const chunk = bytesOf(store.shared.chunk);
  let sum = 1;
  for (let start = 0; start < end; start += CHUNK_BYTES) {
    const part = bytes.subarray(start, Math.min(start + CHUNK_BYTES, end));
    chunk.set(part);
    sum = store.kernel.addToChecksum(sum, part.length);
  }
  return sum >>> 0;
}
