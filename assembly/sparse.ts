// The pass for few changes: follows the links down from each queued slot and touches nothing else.

import { recordChanged } from "./changes";
import { ALIVE, INPUTS } from "./flags";
import { at, getByte, getInt, is3d, setByte } from "./layout";
import { updateLocals } from "./locals";
import { clearWorld, matrixAt, updateWorld } from "./matrices";
import { assignRounds } from "./rounds";
import { listSubtree, NO_ROOM, unlist } from "./subtrees";

const SINK = memory.data(4, 4);

/**
 * Reads a little of what the pass will need of each queued slot. WebAssembly has no prefetch, but
 * in a loop this short the cache misses overlap, where the pass would wait for them one by one.
 */
function fetchQueued(queued: i32): void {
  let sum = 0;
  for (let i = 0; i < queued; i++) {
    const index = getInt(at.queue, i);
    sum += getInt(at.firstChild, index) + getInt(at.nextSibling, index) + getInt(at.parent, index);
    sum += getInt(at.scaleX, index) + getInt(at.scaleY, index);
    sum += load<i32>(matrixAt(at.local, index, is3d)) + load<i32>(matrixAt(at.world, index, is3d));
  }
  store<i32>(SINK, sum);
}

/** Returns false, with the work still to do, if more than `limit` slots turn out to be stale. */
export function sparsePass(queued: i32, limit: i32, relinked: bool): bool {
  fetchQueued(queued);
  let start = limit;
  for (let i = 0; i < queued; i++) {
    start = listSubtree(getInt(at.queue, i), start);
    if (start == NO_ROOM) {
      unlist(0, limit);
      return false;
    }
  }
  if (relinked) assignRounds(start, limit);

  for (let i = 0; i < queued; i++) {
    const first = getInt(at.queue, i) & ~3;
    updateLocals(first, 1, load<u32>(at.dirty + first) & (INPUTS * 0x01010101));
  }
  for (let position = start; position < limit; position++) {
    const index = getInt(at.work, position);
    if (!relinked || getByte(at.flags, index) & ALIVE) updateWorld(index, is3d);
    else clearWorld(index);
    setByte(at.dirty, index, 0);
    recordChanged(index & ~63, (<u64>1) << index);
  }
  return true;
}
