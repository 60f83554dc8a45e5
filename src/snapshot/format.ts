// Snapshot format 1, which docs/snapshots.md describes. Saved files depend on every value here,
// so none is derived from the memory layout.

import { CHUNK_BYTES } from "../../assembly/flags.js";
import type { Store } from "../store/store.js";
import type { Convention } from "../types.js";

/** "WMSN", as a little-endian word. */
export const MAGIC = 0x4e534d57;
export const VERSION = 1;

/** Byte offsets in the header. */
export const HEADER = {
  magic: 0,
  version: 4,
  byteLength: 8,
  dimensions: 12,
  convention: 14,
  slotCount: 16,
  liveCount: 20,
  arrivalClock: 24,
  end: 32,
} as const;

/** Every array has its length in front, in this many bytes, and is padded to a multiple of them. */
export const ALIGNMENT = 8;
export const CHECKSUM_BYTES = 4;

export const CONVENTIONS: readonly Convention[] = ["creator", "cocos2d-x", "cocos2d-x-3.2"];

// Bits of the `state` array.
export const STATE_HIDDEN = 1;
export const STATE_IGNORES_ANCHOR = 2;

const FLOATS_2D = [
  "x",
  "y",
  "angle",
  "scaleX",
  "scaleY",
  "skewX",
  "skewY",
  "anchorX",
  "anchorY",
  "width",
  "height",
] as const;
const FLOATS_3D = [...FLOATS_2D, "z", "scaleZ", "rotationX", "rotationY"] as const;

/** The arrays that hold a value for each slot, or else one value for all, in file order. */
export function slotArrayNames(is3d: boolean) {
  return ["generation", "zIndex", "arrival", "split", ...(is3d ? FLOATS_3D : FLOATS_2D)] as const;
}

export function padded(byteLength: number): number {
  return Math.ceil(byteLength / ALIGNMENT) * ALIGNMENT;
}

/** Adler-32 of all but the last four bytes, which hold it. */
export function checksum(store: Store, bytes: Uint8Array): number {
  const end = bytes.length - CHECKSUM_BYTES;
  let sum = 1;
  for (let start = 0; start < end; start += CHUNK_BYTES) {
    const part = bytes.subarray(start, Math.min(start + CHUNK_BYTES, end));
    store.buffers.chunk.set(part);
    sum = store.kernel.addToChecksum(sum, part.length);
  }
  return sum >>> 0;
}
