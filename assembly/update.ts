// Marking slots stale in bulk, and bringing every matrix up to date.

import { densePass } from "./dense";
import { ALIVE, SPARSE_SHARE } from "./flags";
import { zero } from "./lanes";
import { at, getByte, setByte } from "./layout";
import { sparsePass } from "./sparse";

/** Stale slots that cost less to follow than one sweep of the smallest scene. */
const SPARSE_MINIMUM = 4;

/** Adds `marks` to the live slots of a range, without queueing them. */
export function markRange(start: i32, end: i32, marks: i32): void {
  const splat = i8x16.splat(<i8>marks);
  for (; start + 16 <= end; start += 16) {
    const live = i8x16.lt_s(v128.load(at.flags + start), zero());
    v128.store(at.dirty + start, v128.or(v128.load(at.dirty + start), v128.and(splat, live)));
  }
  for (; start < end; start++) {
    if (!(getByte(at.flags, start) & ALIVE)) continue;
    setByte(at.dirty, start, getByte(at.dirty, start) | marks);
  }
}

/**
 * Recomputes all that is stale, and adds it to the pending change set. `queued` is the length of
 * the queue, which lacks no dirty slot unless it is too long for the sparse pass.
 * Returns whether the pass was the dense one.
 */
export function refresh(slotCount: i32, queued: i32, relinked: bool): bool {
  const limit = slotCount / SPARSE_SHARE + SPARSE_MINIMUM;
  if (queued <= limit && sparsePass(queued, limit, relinked)) return false;
  densePass(slotCount, relinked);
  return true;
}
