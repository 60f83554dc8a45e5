// The pass for few changes: follows the links down from each marked slot and touches nothing else.
//
// Its time goes on cache misses. WebAssembly has no prefetch, but in a short loop the misses overlap,
// so each step has a loop of its own.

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
import { claim, claimed, Holder } from "../abi/claims";
import {
  ALIVE,
  ANY_RELINKED,
  GROUP,
  LISTED,
  NEW_SHAPE,
  SPARSE_SHARE,
  STALE_LOCAL,
  STALE_ORIGIN,
  USES_INHERITANCE,
} from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { dirtySlots, listSlots, slotsEqualTo } from "../abi/masks";
import { BATCH, updateBatch } from "../local/scattered";
import { updateLocal, updateLocals } from "../local/stage";
import { zero } from "../math/lanes";
import { recordListed } from "./changes";
import { clearWorld, updateWorld } from "./compose";
import { classifyListed } from "./rounds";
import { listSubtree, NO_ROOM, unlist } from "./subtrees";
import { forgetExtent } from "./summaries";

/** Stale slots that cost less to follow than one sweep of the smallest scene. */
const SPARSE_MINIMUM = 4;
/** Fetching ahead pays from this many marked slots. */
const MANY = 16;

/** Lists the marked slots in `queue`, ascending. Returns its end, or 0 if they are more than `limit`. */
@inline
function queueMarked(limit: i32): usize {
  const groupMarks = column.dirtyGroups;
  let end = claim(shared.queue, Holder.Marked);
  for (let start = 0, last = slotEnd(); start < last; start += GROUP * GROUP) {
    for (
      let groups = ~slotsEqualTo(groupMarks + (start >> 6), zero());
      groups;
      groups &= groups - 1
    ) {
      const group = start + <i32>ctz(groups) * GROUP;
      const slots = dirtySlots(group);
      if ((limit -= <i32>popcnt(slots)) < 0) return 0;
      if (slots) end = listSlots(end, group, slots);
      else setByte(groupMarks, group >> 6, 0);
    }
  }
  return end;
}

/** Reads the links that the listing will wait for, one after another. */
function fetchLinks(end: usize): void {
  let sum = 0;
  for (let entry = shared.queue; entry < end; entry += 4) {
    const node = load<i32>(entry);
    sum += getInt(column.firstChild, node) + getInt(column.nextSibling, node) + parentOf(node);
  }
  store<i32>(scratch.lanes, sum);
}

function updateQueuedLocals(end: usize): void {
  let allMarks = 0;
  for (let entry = shared.queue; entry < end; entry += 4)
    allMarks |= getByte(column.dirty, load<i32>(entry));
  // A batch shares the trigonometry among four nodes. A move has nothing to gain from it.
  if (!is3d && allMarks & STALE_LOCAL) {
    for (let entry = shared.queue; entry < end; entry += 4 * BATCH) {
      const bytes = min<usize>(end - entry, 4 * BATCH);
      for (let at: usize = 0; at < bytes; at += 16)
        v128.store(scratch.batch + at, v128.load(entry + at));
      updateBatch(scratch.batch + bytes);
    }
    return;
  }
  for (let entry = shared.queue, done = -1; entry < end; entry += 4) {
    const first = load<i32>(entry) & ~3;
    const marks = load<u32>(column.dirty + first);
    if (first == done || !(marks & ((STALE_ORIGIN | STALE_LOCAL) * 0x01010101))) continue;
    updateLocals((done = first), 1, (marks & (STALE_LOCAL * 0x01010101)) != 0);
  }
}


@inline
function unmark(node: i32): void {
  assert(!getByte(column.dirty, parentOf(node)), "a node that is listed before its parent");
  setByte(column.dirty, node, 0);
  setByte(column.dirtyGroups, node >> 6, 0);
}

/** Computes the world matrices of a list, not empty and with parents first, and turns its marks into changes. */
function finishListed(entry: usize, end: usize, relinked: bool): void {
  recordListed(entry, end);
  if (is3d || relinked || uses(USES_INHERITANCE)) {
    do {
      const node = load<i32>(entry);
      if (relinked && !hasFlag(node, ALIVE)) clearWorld(node);
      else updateWorld(node, is3d);
      unmark(node);
    } while ((entry += 4) < end);
    return;
  }
  do {
    const node = load<i32>(entry);
    updateWorld(node, false, true);
    unmark(node);
  } while ((entry += 4) < end);
}

/** Returns false, with the work still to do, if too many slots turn out to be stale. */
export function sparsePass(): bool {
  const limit = slotEnd() / SPARSE_SHARE + SPARSE_MINIMUM;
  const end = queueMarked(limit);
  if (!end) return false;
  if (end == shared.queue) return true;
  const relinked = getState(ANY_RELINKED) != 0;
  if (end >= shared.queue + 4 * MANY) fetchLinks(end);
  // A leaf needs no place among the subtrees unless it has to be classified: the queue is computed last.
  let start = limit;
  claim(shared.work, Holder.Subtrees);
  for (let entry = shared.queue; entry < end; entry += 4) {
    const node = load<i32>(entry);
    if (!relinked && !getInt(column.firstChild, node)) continue;
    if ((start = listSubtree(node, start)) != NO_ROOM) continue;
    unlist(0, limit, LISTED);
    return false;
  }
  if (relinked) classifyListed(start, limit);
  for (let entry = shared.queue; entry < end; entry += 4)
    if (getByte(column.dirty, load<i32>(entry)) & NEW_SHAPE) forgetExtent(load<i32>(entry));

  const first = load<i32>(shared.queue);
  if (end == shared.queue + 4 && getByte(column.dirty, first) & STALE_LOCAL) updateLocal(first);
  else updateQueuedLocals(end);
  if (start < limit)
    finishListed(
      claimed(shared.work, Holder.Subtrees) + (start << 2),
      shared.work + (limit << 2),
      relinked,
    );
  if (!relinked) finishListed(claimed(shared.queue, Holder.Marked), end, false);
  return true;
}
