// What follows from a node's place in the tree: its round and whether a radius encloses it. A node
// is classified again only when that place changes.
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
import { claim, claimed, Holder } from "../abi/claims";
import {
  ANY_RELINKED,
  ENCLOSED,
  GROUP,
  HOLDS_UNSCALED,
  LISTED,
  RELINKED,
  USES_CULL_RADIUS,
  USES_INHERITANCE,
  USES_RIGS,
} from "../abi/constants";
import { column, shared } from "../abi/layout";
import { liveSlots, lowestSlot, slotsWith } from "../abi/masks";
import { copyMatrix, worldOf, ZEROS } from "../math/matrices";
import { recordChanged } from "./changes";
import { nextMarked } from "./marks";
import { forgetPlan } from "./plans";
import { cullsSubtree, isUnscaled, listSubtree, nextInSubtree, unlist } from "./subtrees";
import { forgetExtent, forgetPlace, summaryAt } from "./summaries";

/** Nodes that would need this many sweeps are followed through their links instead. */
export const LAST_ROUND = 16;

/** The features that give the bits ENCLOSED and HOLDS_UNSCALED a meaning. */
const BOUNDING = USES_CULL_RADIUS | USES_INHERITANCE | USES_RIGS;

/** Clears some bits of a node's `drawFlags`, and sets its ENCLOSED bit from its parent's. */
@inline
function inheritEnclosure(node: i32, cleared: i32): void {
  const parent = parentOf(node);
  const enclosed = hasDrawFlag(parent, ENCLOSED) || cullsSubtree(parent) ? ENCLOSED : 0;
  const flags = getByte(column.drawFlags, node);
  setByte(column.drawFlags, node, (flags & ~(ENCLOSED | cleared)) | enclosed);
}

/** Follows a change of a node's `cullRadius`, which has `toggled` if it was 0 before or is now. */
export function noteRadius(top: i32, toggled: bool): void {
  forgetPlace(top);
  if (!toggled || hasDrawFlag(top, ENCLOSED)) return;
  for (let node = getInt(column.firstChild, top); node;) {
    inheritEnclosure(node, 0);
    forgetPlace(node);
    node = nextInSubtree(cullsSubtree(node) ? 0 : getInt(column.firstChild, node), node, top);
  }
}

/** The node's descendants are classified after it, and give HOLDS_UNSCALED back if it is due. */
function classifyBounds(node: i32): void {
  inheritEnclosure(node, HOLDS_UNSCALED);
  if (!isUnscaled(node)) return;
  while ((node = parentOf(node)) >= 0 && !hasDrawFlag(node, HOLDS_UNSCALED)) {
    setByte(column.drawFlags, node, getByte(column.drawFlags, node) | HOLDS_UNSCALED);
    forgetExtent(node);
  }
}

/** Classifies one slot, after its parent. */
@inline
function classify(slot: i32): void {
  const parent = parentOf(slot);
  forgetPlan(slot);
  forgetPlace(slot);
  if ((summaryAt(parent).leaves >> parent) & 1) forgetPlace(parent);
  const round = getByte(column.round, parent) + <i32>(parent > slot);
  setByte(column.round, slot, min(round, LAST_ROUND));
  if (uses(BOUNDING)) classifyBounds(slot);
}

/** Does all that a pass has to for some slots of a group that have been freed. */
function emptyFreed(group: i32, slots: u64): void {
  recordChanged(group, slots);
  do {
    const slot = lowestSlot(group, slots);
    copyMatrix(worldOf(slot), ZEROS);
    classify(slot);
    setByte(column.dirty, slot, 0);
  } while ((slots &= slots - 1));
}

/** Empties the freed slots, and classifies all that has a new place in the tree, which stays stale. */
export function classifyRelinked(): void {
  if (!getState(ANY_RELINKED)) return;
  const end = slotEnd();
  let start = end;
  claim(shared.work, Holder.Subtrees);
  for (let group = -GROUP; (group = nextMarked(group)) >= 0;) {
    const relinked = slotsWith(column.dirty + group, RELINKED);
    const freed = relinked ? relinked & ~liveSlots(group) : 0;
    if (freed) emptyFreed(group, freed);
    for (let slots = relinked ^ freed; slots; slots &= slots - 1)
      start = listSubtree(lowestSlot(group, slots), start);
  }
  for (let position = start; position < end; position++)
    classify(getInt(claimed(shared.work, Holder.Subtrees), position));
  unlist(start, end, LISTED | RELINKED);
  setState(ANY_RELINKED, 0);
}
