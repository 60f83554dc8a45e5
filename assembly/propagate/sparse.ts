// The pass for few changes: follows the links down from each marked slot and touches nothing else.

import { getByte, getInt, parentOf, setByte, slotEnd } from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import { GROUP, INHERITED, LISTED, NEW_SHAPE } from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { dirtySlots, listSlots } from "../abi/masks";
import { recordChanged } from "./changes";
import { computeList, computeNode } from "./compose";
import { markAll, markSlot, nextMarked } from "./marks";
import { childSlots, hasManyChildren, listSubtree, NO_ROOM, unlist } from "./subtrees";
import { forgetExtent } from "./summaries";

/** This pass wins while about one slot in this many is stale, or fewer. */
const SPARSE_SHARE = 24;
/** Stale slots that cost less to follow than one sweep of the smallest scene. */
const SPARSE_MINIMUM = 4;
/** Fetching ahead pays from this many marked slots. */
const MANY = 16;

/** Turns the marks of a node that has been computed into a change. */
@inline
function commitNode(node: i32): void {
  assert(!getByte(column.dirty, parentOf(node)), "a node that is refreshed before its parent");
  if (getByte(column.dirty, node) & NEW_SHAPE) forgetExtent(node);
  setByte(column.dirty, node, 0);
  recordChanged(node & ~63, (<u64>1) << node);
}

/** Lists the marked slots in `queue`, ascending. Returns its end, or 0 if they are more than `limit`. */
function queueMarked(limit: i32): usize {
  let end = claim(shared.queue, Holder.Marked);
  for (let group = -GROUP; (group = nextMarked(group)) >= 0;) {
    const slots = dirtySlots(group);
    if ((limit -= <i32>popcnt(slots)) < 0) return 0;
    if (slots) end = listSlots(end, group, slots);
    else setByte(column.dirtyGroups, group >> 6, 0);
  }
  return end;
}

/** Reads the links ahead, so that their cache misses overlap. In a tree that saves a tenth of a frame. */
function fetchLinks(end: usize): void {
  let sum = 0;
  for (let entry = shared.queue; entry < end; entry += 4) {
    const node = load<i32>(entry);
    sum += getInt(column.firstChild, node) + getInt(column.nextSibling, node) + parentOf(node);
  }
  store<i32>(scratch.lanes, sum);
}

/** Refreshes a list that has parents first. */
function refreshList(entry: usize, end: usize): void {
  computeList(entry, end);
  for (; entry < end; entry += 4) {
    const node = load<i32>(entry);
    commitNode(node);
    setByte(column.dirtyGroups, node >> 6, 0);
  }
}

/** Returns false, with the work still to do, if too many slots turn out to be stale. */
export function sparsePass(): bool {
  const limit = slotEnd() / SPARSE_SHARE + SPARSE_MINIMUM;
  const end = queueMarked(limit);
  if (!end) return false;
  if (end >= shared.queue + 4 * MANY) fetchLinks(end);
  // A leaf needs no place among the subtrees: it stays in the queue, which is refreshed after them.
  let leavesEnd = shared.queue;
  let start = limit;
  const list = claim(shared.work, Holder.Subtrees);
  for (let entry = shared.queue; entry < end; entry += 4) {
    const node = load<i32>(entry);
    if (!getInt(column.firstChild, node)) {
      store<i32>(leavesEnd, node);
      leavesEnd += 4;
    } else if ((start = listSubtree(node, start)) == NO_ROOM) {
      unlist(0, limit, LISTED);
      return false;
    }
  }
  if (start < limit) refreshList(list + (start << 2), list + (limit << 2));
  refreshList(claimed(shared.queue, Holder.Marked), leavesEnd);
  return true;
}

/**
 * Refreshes one node that has no marked ancestor, while the rest stays stale. A node is stale if it or an
 * ancestor is marked, so this one hands its mark down to its children.
 */
export function refreshNode(node: i32): void {
  if (!getByte(column.dirty, node)) return;
  computeNode(node);
  commitNode(node);
  if (!hasManyChildren(node)) {
    let child = getInt(column.firstChild, node);
    for (; child; child = getInt(column.nextSibling, child)) markSlot(child, INHERITED);
    return;
  }
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const children = childSlots(group, node);
    if (children) markAll(group, children, INHERITED);
  }
}
