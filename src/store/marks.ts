// Marking slots dirty, and having the kernel bring them up to date.

import { ALIVE, EVERYTHING, INPUTS, RELINKED, SPARSE_SHARE } from "../../assembly/flags.js";
import type { Store } from "./store.js";

/** Marks a live node with public flags. For any other arguments, returns false and does nothing. */
export function markIfValid(store: Store, index: number, flags: number): boolean {
  if (typeof index !== "number" || typeof flags !== "number") return false;
  if ((flags & EVERYTHING) !== flags || !(flags & INPUTS)) return false;
  // Anything but an index in range reads `undefined`.
  if (!(store.columns.flags[index] & ALIVE)) return false;
  store.mark(index, flags & INPUTS);
  return true;
}

export function markRelinked(store: Store, index: number, marks: number): void {
  store.mark(index, marks | RELINKED);
  store.relinked = true;
}

/** Marks the live slots of a range in the kernel, which commits the scene to the dense pass. */
export function markUnqueued(store: Store, start: number, end: number, marks: number): void {
  store.kernel.markRange(start, end, marks);
  store.queued = store.queueLength;
}

/** Marks the live slots from `start` up to `end`. */
export function markRange(store: Store, start: number, end: number, marks: number): void {
  const { slotCount } = store;
  if (end > slotCount) end = slotCount;
  if (end - start > 1 && (end - start) * SPARSE_SHARE > slotCount) {
    return markUnqueued(store, start, end, marks);
  }
  const { flags } = store.columns;
  for (let index = start; index < end; index++) {
    if (flags[index] & ALIVE) store.mark(index, marks);
  }
}

export function isClean(store: Store): boolean {
  return store.queued === 0;
}

/** Makes every matrix fresh. What changed stays pending until `update()` reports it. */
export function refresh(store: Store): void {
  if (isClean(store)) return;
  const slotCount = Math.max(store.slotCount, store.vacatedCount);
  store.kernel.refresh(slotCount, store.queued, +store.relinked);
  store.queued = 0;
  store.relinked = false;
  store.vacatedCount = 0;
}
