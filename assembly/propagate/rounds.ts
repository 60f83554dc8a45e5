// What follows from a node's place in the tree, and is worked out again only when that changes.
//
// The dense pass sweeps the slots upwards, which reaches a parent before its child unless the child
// has the lower index. Such a child waits for the next sweep, or round. So a scene needs no order
// list: only a relinked subtree, which is stale anyway, changes rounds.

import {
  getByte,
  getInt,
  getState,
  hasDrawFlag,
  parentOf,
  setByte,
  setState,
  slotEnd,
  uses,
} from "../abi/access";
import {
  ANY_RELINKED,
  BOUNDED,
  ENCLOSED,
  GROUP,
  LISTED,
  RELINKED,
  USES_CULL_RADIUS,
  USES_SURVEYS,
} from "../abi/constants";
import { column, shared } from "../abi/layout";
import { liveSlots, lowestSlot, slotsWith } from "../abi/masks";
import { recordChanged } from "./changes";
import { clearWorld } from "./compose";
import { passOnEdits } from "./edits";
import { forgetPlan } from "./plans";
import { listSubtree, unlist } from "./subtrees";

/** Nodes that would need this many sweeps are followed through their links instead. */
export const LAST_ROUND = 16;

/** Sets the node's ENCLOSED bit from its parent's bits. */
@inline
export function inheritEnclosure(node: i32): void {
  const enclosed = <i32>hasDrawFlag(parentOf(node), BOUNDED | ENCLOSED) * ENCLOSED;
  setByte(column.drawFlags, node, (getByte(column.drawFlags, node) & ~ENCLOSED) | enclosed);
}

/** Settles one slot, after its parent. It `encloses` if any node has a `cullRadius`. */
@inline
function settle(slot: i32, encloses: bool): void {
  const parent = parentOf(slot);
  forgetPlan(slot);
  setByte(
    column.round,
    slot,
    min(getByte(column.round, parent) + <i32>(parent > slot), LAST_ROUND),
  );
  if (encloses) inheritEnclosure(slot);
}

/** Settles the nodes in `work`, which lists parents first. */
export function settleListed(start: i32, end: i32): void {
  const encloses = uses(USES_CULL_RADIUS);
  for (let position = start; position < end; position++)
    settle(getInt(shared.work, position), encloses);
}

/** Does all that a pass has to for some slots of a group that have been freed. */
function emptyFreed(group: i32, slots: u64): void {
  recordChanged(group, slots);
  do {
    const slot = lowestSlot(group, slots);
    clearWorld(slot);
    settle(slot, uses(USES_CULL_RADIUS));
    setByte(column.dirty, slot, 0);
  } while ((slots &= slots - 1));
}

/** Empties the freed slots, and settles all that has a new place in the tree, which stays stale. */
export function settleRelinked(): void {
  if (!getState(ANY_RELINKED)) return;
  const end = slotEnd();
  let start = end;
  for (let group = 0; group < end; group += GROUP) {
    if (!getByte(column.dirtyGroups, group >> 6)) continue;
    const relinked = slotsWith(column.dirty + group, RELINKED);
    if (relinked && uses(USES_SURVEYS)) passOnEdits(group);
    const freed = relinked ? relinked & ~liveSlots(group) : 0;
    if (freed) emptyFreed(group, freed);
    for (let slots = relinked ^ freed; slots; slots &= slots - 1) {
      const top = lowestSlot(group, slots);
      if (!(getByte(column.dirty, top) & LISTED)) start = listSubtree(top, start);
    }
  }
  settleListed(start, end);
  unlist(start, end, LISTED | RELINKED);
  setState(ANY_RELINKED, 0);
}
