// The pass for few changes: follows the links down from each marked slot and touches nothing else.

import {
  getByte,
  getInt,
  getState,
  hasFlag,
  parentOf,
  setByte,
  setInt,
  slotEnd,
} from "../abi/access";
import {
  ALIVE,
  ANY_RELINKED,
  GROUP,
  LISTED,
  MOVED,
  RESHAPED,
  SPARSE_SHARE,
} from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { dirtySlots, lowestSlot, slotsEqualTo } from "../abi/masks";
import { updateLocals } from "../local/stage";
import { zero } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { recordChanged } from "./changes";
import { clearWorld, updateWorld } from "./compose";
import { settleListed } from "./rounds";
import { listSubtree, NO_ROOM, unlist } from "./subtrees";

/** Stale slots that cost less to follow than one sweep of the smallest scene. */
const SPARSE_MINIMUM = 4;

/** A bit for each of the 64 groups from slot `start` that may have marks. */
@inline
function markedGroups(start: i32): u64 {
  return ~slotsEqualTo(column.dirtyGroups + (start >> 6), zero());
}

function countMarked(limit: i32): i32 {
  let count = 0;
  for (let start = 0, end = slotEnd(); start < end && count <= limit; start += GROUP * GROUP) {
    for (let groups = markedGroups(start); groups && count <= limit; groups &= groups - 1) {
      count += <i32>popcnt(dirtySlots(start + <i32>ctz(groups) * GROUP));
    }
  }
  return count;
}

/** Lists the marked slots in `queue`, ascending, and takes the marks off their groups. */
function queueMarked(): void {
  let count = 0;
  for (let start = 0, end = slotEnd(); start < end; start += GROUP * GROUP) {
    for (let groups = markedGroups(start); groups; groups &= groups - 1) {
      const group = start + <i32>ctz(groups) * GROUP;
      setByte(column.dirtyGroups, group >> 6, 0);
      for (let slots = dirtySlots(group); slots; slots &= slots - 1) {
        setInt(shared.queue, count++, lowestSlot(group, slots));
      }
    }
  }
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
  const queued = countMarked(limit);
  if (queued > limit) return false;
  queueMarked();
  fetchQueued(queued);
  let start = limit;
  for (let i = 0; i < queued; i++) {
    start = listSubtree(getInt(shared.queue, i), start);
    if (start != NO_ROOM) continue;
    unlist(0, limit, LISTED);
    for (; i < queued; i++) setByte(column.dirtyGroups, getInt(shared.queue, i) >> 6, 1);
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
  for (let position = start; position < limit; position++) {
    const index = getInt(shared.work, position);
    assert(getByte(column.dirty, index) & LISTED, "a node that is listed twice");
    assert(!getByte(column.dirty, parentOf(index)), "a node that is listed before its parent");
    if (!relinked || hasFlag(index, ALIVE)) updateWorld(index, is3d);
    else clearWorld(index);
    setByte(column.dirty, index, 0);
    recordChanged(index & ~63, (<u64>1) << index);
  }
  return true;
}
