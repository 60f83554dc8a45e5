// Walks over the tree, none of which recurses.

import {
  getByte,
  getInt,
  hasDrawFlag,
  hasFlag,
  parentOf,
  setByte,
  setInt,
  slotEnd,
} from "../abi/access";
import { addBit, hasBit } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE, BOUNDED, INHERITED, KEEPS_SIZE, LISTED, OWN_SCALE, RIGGED } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { liveSlots, slotsWhere } from "../abi/masks";

/** What `listSubtree` returns when the list is full. */
export const NO_ROOM = -1;

/** Following a link costs about as much as looking at this many slots in order. */
const LINK_COST = 32;

/** Whether a scan of all slots finds a node's children faster than their links do. */
@inline
export function hasManyChildren(node: i32): bool {
  return getInt(column.childCount, node) * LINK_COST > slotEnd() + 64;
}

/** A slot that has never been used has 0 for a parent, too. */
@inline
export function childSlots(group: i32, node: i32): u64 {
  return slotsWhere(column.parent, group, node) & liveSlots(group);
}

/** Whether a node has a `cullRadius` that stands for its subtree, as that of a rigged one does not. */
@inline
export function cullsSubtree(node: i32): bool {
  return (getByte(column.drawFlags, node) & (BOUNDED | RIGGED)) == BOUNDED;
}

/** Whether a node, or a part of its rig, keeps its size when its parent shrinks. */
@inline
export function isUnscaled(node: i32): bool {
  return hasFlag(node, OWN_SCALE) || hasDrawFlag(node, KEEPS_SIZE);
}


@inline
function skipListed(sibling: i32): i32 {
  while (sibling && getByte(column.dirty, sibling) & LISTED)
    sibling = getInt(column.nextSibling, sibling);
  return sibling;
}

/**
 * Puts what is not yet listed of the subtree of `top` in `work`, before position `start`, and
 * marks it stale. Returns the new start. If there is no room, `unlist` must be given the whole list.
 * The caller claims `work` for `Subtrees` when it begins a list.
 *
 * The list is filled from its end, children before parents. A later subtree is never below an
 * earlier one, or it would have been listed with it. So every node appears once, after its parent.
 */
export function listSubtree(top: i32, start: i32): i32 {
  if (getByte(column.dirty, top) & LISTED) return start;
  let unvisited = start;
  let node = top;
  while (--unvisited >= 0) {
    let next = skipListed(getInt(column.firstChild, node));
    while (!next) {
      setInt(claimed(shared.work, Holder.Subtrees), --start, node);
      setByte(column.dirty, node, getByte(column.dirty, node) | LISTED | INHERITED);
      if (node == top) return start;
      next = skipListed(getInt(column.nextSibling, node));
      if (!next) node = parentOf(node);
    }
    node = next;
  }
  // Pads the list with an entry that is harmless to unlist.
  while (start) setInt(claimed(shared.work, Holder.Subtrees), --start, top);
  return NO_ROOM;
}

/** Takes `marks`, which include LISTED, off the listed nodes. They stay stale, so their groups are marked. */
export function unlist(start: i32, end: i32, marks: i32): void {
  for (let position = start; position < end; position++) {
    const node = getInt(claimed(shared.work, Holder.Subtrees), position);
    setByte(column.dirty, node, getByte(column.dirty, node) & ~marks);
    setByte(column.dirtyGroups, node >> 6, 1);
  }
}

/** `child` if there is one, or else the node that follows the subtree of `node`; 0 after the last. */
@inline
export function nextInSubtree(child: i32, node: i32, top: i32): i32 {
  while (!child && node != top) {
    child = getInt(column.nextSibling, node);
    if (!child) node = parentOf(node);
  }
  return child;
}

/** Lists `node` and its ancestors in `work`, upwards. Returns how many. */
export function listAncestors(node: i32, holder: Holder): i32 {
  let count = 0;
  for (; node >= 0; node = parentOf(node)) setInt(claim(shared.work, holder), count++, node);
  return count;
}

/**
 * The same, up to the first that is in the set `known`, to which this adds them. So a caller that works
 * down the list visits each node once, however many of its descendants ask.
 */
@inline
export function listUnknown(node: i32, holder: Holder): i32 {
  let count = 0;
  for (; !hasBit(claimed(shared.known, holder), node); node = parentOf(node)) {
    addBit(shared.known, node);
    setInt(claim(shared.work, holder), count++, node);
  }
  return count;
}

/**
 * Where the first `size` slots from a top end, or else its whole instance, if that is at most twice as long:
 * a whole subtree is quicker to choose. Some of those slots may be free.
 */
export function instanceEnd(top: i32, size: i32): i32 {
  if (!hasFlag(top, ALIVE)) return top;
  const whole = getInt(column.member, top);
  return min(top + (whole > size && whole <= 2 * size ? whole : size), slotEnd());
}
