// The pass for few changes: follows the links down from each marked slot and touches nothing else.

import {
  getByte,
  getInt,
  getState,
  hasFlag,
  parentOf,
  setByte,
  slotEnd,
  uses,
} from "../abi/access";
import {
  ALIVE,
  ANY_RELINKED,
  GROUP,
  LISTED,
  MOVED,
  RESHAPED,
  SPARSE_SHARE,
  USES_INHERITANCE,
  USES_SURVEYS,
} from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { dirtySlots, lowestSlot, slotsEqualTo } from "../abi/masks";
import { updateLocals } from "../local/stage";
import { zero } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { recordChanged } from "./changes";
import { clearWorld, updateWorld } from "./compose";
import { passOnEdits } from "./edits";
import { settleListed } from "./rounds";
import { listSubtree, NO_ROOM, unlist } from "./subtrees";

/** Stale slots that cost less to follow than one sweep of the smallest scene. */
const SPARSE_MINIMUM = 4;

/** A bit for each of the 64 groups from slot `start` that may have marks. */
@inline
function markedGroups(start: i32): u64 {
  return ~slotsEqualTo(column.dirtyGroups + (start >> 6), zero());
}

/** The marked slots of a group, and then the group. */
const MARKED_BYTES = 12;

/** Lists the marked slots in `queue`, ascending, and returns how many; or stops at more than `limit`. */
function queueMarked(limit: i32): i32 {
  // They are counted first, which is all that a dense pass has then wasted.
  let count = 0;
  let end = shared.work;
  for (let start = 0, last = slotEnd(); start < last; start += GROUP * GROUP) {
    for (let groups = markedGroups(start); groups; groups &= groups - 1, end += MARKED_BYTES) {
      const group = start + <i32>ctz(groups) * GROUP;
      const slots = dirtySlots(group);
      if ((count += <i32>popcnt(slots)) > limit) return count;
      store<u64>(end, slots);
      store<i32>(end, group, 8);
    }
  }
  for (let marked = shared.work, out = shared.queue; marked < end; marked += MARKED_BYTES) {
    const group = load<i32>(marked, 8);
    setByte(column.dirtyGroups, group >> 6, 0);
    if (uses(USES_SURVEYS)) passOnEdits(group);
    for (let slots = load<u64>(marked); slots; slots &= slots - 1, out += 4)
      store<i32>(out, lowestSlot(group, slots));
  }
  return count;
}

/**
 * Reads a little of what the pass will need of each queued slot. WebAssembly has no prefetch, but
 * in a loop this short the cache misses overlap, where the pass would wait for them one by one.
 */
function fetchQueued(queued: i32): void {
  let sum = 0;
  for (let i = 0; i < queued; i++) {
    const index = getInt(shared.queue, i);
    sum += getInt(column.firstChild, index) + getInt(column.nextSibling, index) + parentOf(index);
    sum += getInt(column.scaleX, index) + getInt(column.scaleY, index);
    sum +=
      load<i32>(matrixAt(column.local, index, is3d)) +
      load<i32>(matrixAt(column.world, index, is3d));
  }
  store<i32>(scratch.lanes, sum);
}

/** Returns false, with the work still to do, if too many slots turn out to be stale. */
export function sparsePass(): bool {
  const limit = slotEnd() / SPARSE_SHARE + SPARSE_MINIMUM;
  const queued = queueMarked(limit);
  if (queued > limit) return false;
  if (queued > SPARSE_MINIMUM) fetchQueued(queued);
  let start = limit;
  for (let i = 0; i < queued; i++) {
    start = listSubtree(getInt(shared.queue, i), start);
    if (start != NO_ROOM) continue;
    unlist(0, limit, LISTED);
    for (let k = 0; k < queued; k++) setByte(column.dirtyGroups, getInt(shared.queue, k) >> 6, 1);
    return false;
  }
  const relinked = getState(ANY_RELINKED);
  if (relinked) settleListed(start, limit);

  for (let i = 0, done = -1; i < queued; i++) {
    const first = getInt(shared.queue, i) & ~3;
    const marks = load<u32>(column.dirty + first);
    if (first == done || !(marks & ((MOVED | RESHAPED) * 0x01010101))) continue;
    updateLocals((done = first), 1, (marks & (RESHAPED * 0x01010101)) != 0);
  }
  const isPlain = !is3d && !uses(USES_INHERITANCE);
  for (let position = start; position < limit; position++) {
    const index = getInt(shared.work, position);
    assert(getByte(column.dirty, index) & LISTED, "a node that is listed twice");
    assert(!getByte(column.dirty, parentOf(index)), "a node that is listed before its parent");
    if (relinked && !hasFlag(index, ALIVE)) clearWorld(index);
    else if (isPlain) updateWorld(index, false, true);
    else updateWorld(index, is3d);
    setByte(column.dirty, index, 0);
    recordChanged(index & ~63, (<u64>1) << index);
  }
  return true;
}
