// The selection of a query, shared out. Each chunk writes what it keeps at the place of its own first
// slot, and the caller closes the gaps.

import { selectRange } from "../draw/select";
import { AFFINE_BYTES } from "../math/affine";
import {
  addToSum,
  argument,
  isWorthSharing,
  Job,
  noteOf,
  setArgument,
  setNote,
  shareSlots,
} from "./team";

const KIND = 0;
const INDICES = 1;
const QUADS = 2;

/** `selectRange` on all threads. `start` is 0 and `end` is `slotEnd()`, which a shared job assumes. */
export function selectCandidates(
  start: i32,
  end: i32,
  kind: i32,
  indices: usize,
  quads: usize,
): i32 {
  if (!isWorthSharing(end, 1)) return selectRange(start, end, kind, indices, quads);
  setArgument(KIND, kind);
  setArgument(INDICES, indices);
  setArgument(QUADS, quads);
  return shareSlots(Job.Select);
}

export function selectChunk(chunk: i32, start: i32, end: i32): void {
  const quads = argument(QUADS) ? argument(QUADS) + start * AFFINE_BYTES : 0;
  const indices = argument(INDICES) + (start << 2);
  setNote(chunk, selectRange(start, end, argument(KIND), indices, quads));
}

function closeGap(base: usize, to: i32, from: i32, count: i32, size: i32): void {
  if (base && to < from) memory.copy(base + to * size, base + from * size, count * size);
}

export function settleSelection(chunk: i32, start: i32): void {
  const count = noteOf(chunk);
  const place = addToSum(count);
  closeGap(argument(INDICES), place, start, count, 4);
  closeGap(argument(QUADS), place, start, count, AFFINE_BYTES);
}
