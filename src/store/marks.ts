// Marking slots dirty, and having the kernel bring them up to date.

import { ALIVE, RELINKED } from "../../assembly/flags.js";
import type { Store } from "./store.js";

/** A range of more than one slot in this many will take the dense pass, which needs no queue. */
const QUEUED_SHARE = 16;

export function mark(store: Store, index: number, marks: number): void {
  const { dirty } = store.columns;
  const before = dirty[index];
  dirty[index] = before | marks;
  if (before === 0) store.columns.queue[store.queued++] = index;
}

export function markRelinked(store: Store, index: number, marks: number): void {
  mark(store, index, marks | RELINKED);
  store.relinked = true;
}

/** Marks the live slots from `start` up to `end`. */
export function markRange(store: Store, start: number, end: number, marks: number): void {
  const { slotCount } = store;
  if (end > slotCount) end = slotCount;
  if (end - start > 1 && (end - start) * QUEUED_SHARE > slotCount) {
    store.kernel.markRange(start, end, marks);
    store.unqueued = true;
    return;
  }
  const { flags } = store.columns;
  for (let index = start; index < end; index++) {
    if (flags[index] & ALIVE) mark(store, index, marks);
  }
}

export function isClean(store: Store): boolean {
  return store.queued === 0 && !store.unqueued;
}

/** Makes every matrix fresh. What changed stays pending until `update()` reports it. */
export function refresh(store: Store): void {
  if (isClean(store)) return;
  const slotCount = Math.max(store.slotCount, store.vacatedCount);
  store.kernel.refresh(slotCount, store.unqueued ? -1 : store.queued, +store.relinked);
  store.queued = 0;
  store.unqueued = false;
  store.relinked = false;
  store.vacatedCount = 0;
}
