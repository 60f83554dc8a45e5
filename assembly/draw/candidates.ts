// The first step of a query: the set `shared.candidates`, of the nodes that it has to look at, with
// their matrices made fresh. A subtree whose `cullRadius` misses the view is left out, and left stale.

import { getByte, getInt, hasDrawFlag, parentOf, slotEnd, uses } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, removeBit, setBits } from "../abi/bits";
import {
  BOUNDED,
  ENCLOSED,
  GROUP,
  HIDDEN,
  INHERITED,
  NO_VIEW,
  USES_CULL_RADIUS,
} from "../abi/constants";
import { column, shared } from "../abi/layout";
import { dirtySlots, liveSlots, lowestSlot, slotsWith } from "../abi/masks";
import { markSlot } from "../propagate/marks";
import { endSweep, refresh, refreshIfCheap, sweep } from "../propagate/refresh";
import { inheritEnclosure, settleRelinked } from "../propagate/rounds";
import { listUnknown, nextInSubtree } from "../propagate/subtrees";
import { addSubtree } from "./spans";
import { dropFarLeaves, listMeeting } from "./spheres";

/** Following a link costs about as much as looking at this many slots in order. */
const LINK_COST = 16;


@inline
function drawSlots(group: i32, flags: i32): u64 {
  return slotsWith(column.drawFlags + group, flags);
}


@inline
function shownSlots(group: i32): u64 {
  return liveSlots(group) & ~drawSlots(group, HIDDEN);
}

/** Follows a change of a node's BOUNDED bit. */
export function encloseSubtree(top: i32): void {
  if (hasDrawFlag(top, ENCLOSED)) return;
  for (let node = getInt(column.firstChild, top); node;) {
    inheritEnclosure(node);
    node = nextInSubtree(
      hasDrawFlag(node, BOUNDED) ? 0 : getInt(column.firstChild, node),
      node,
      top,
    );
  }
}

/** `inView`: lists in `shared.list`, and counts. `parent` is −1 for any. */
export function listInView(kind: i32, parent: i32): i32 {
  for (let group = 0; group < slotEnd(); group += GROUP) {
    setBits(shared.wanted, group, shownSlots(group) & drawSlots(group, BOUNDED));
  }
  return listMeeting(kind, shared.wanted, parent);
}

/** Tests the candidates that have a radius within another's. Returns whether there were any. */
function dropNested(kind: i32): bool {
  let any: u64 = 0;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const slots = getBits(shared.candidates, group);
    const nested = slots ? slots & drawSlots(group, BOUNDED) & drawSlots(group, ENCLOSED) : 0;
    setBits(shared.wanted, group, nested ? nested & shownSlots(group) : 0);
    setBits(shared.candidates, group, slots ^ nested);
    any |= nested;
  }
  if (!any) return false;
  for (let i = listMeeting(kind, shared.wanted, -1); i--;)
    addBit(shared.candidates, getInt(shared.list, i));
  return true;
}

/** Drops each enclosed candidate that has an ancestor which is not one. */
function dropOrphans(): void {
  clearBits(shared.known);
  for (let group = 0; group < slotEnd(); group += GROUP) {
    for (
      let slots = getBits(shared.candidates, group) & drawSlots(group, ENCLOSED);
      slots;
      slots &= slots - 1
    ) {
      for (let count = listUnknown(lowestSlot(group, slots)); count;) {
        const node = getInt(shared.work, --count);
        if (!hasBit(shared.candidates, parentOf(node))) removeBit(shared.candidates, node);
      }
    }
  }
}

function chooseByRadius(kind: i32): void {
  settleRelinked();
  clearBits(shared.candidates);
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const open = liveSlots(group) & ~drawSlots(group, ENCLOSED);
    const bounded = open & drawSlots(group, BOUNDED);
    setBits(shared.candidates, group, open ^ bounded);
    setBits(shared.wanted, group, bounded & ~drawSlots(group, HIDDEN));
  }
  let budget = slotEnd() / LINK_COST + GROUP;
  for (let i = 0, count = listMeeting(kind, shared.wanted, -1); i < count; i++) {
    const top = getInt(shared.list, i);
    addBit(shared.candidates, top);
    if (budget >= 0) budget = addSubtree(shared.candidates, top, budget);
  }
  for (let group = 0; budget < 0 && group < slotEnd(); group += GROUP) {
    setBits(
      shared.candidates,
      group,
      getBits(shared.candidates, group) | (liveSlots(group) & drawSlots(group, ENCLOSED)),
    );
  }
  if (dropNested(kind) || budget < 0) dropOrphans();
}

/** Computes the candidates. Each subtree that is left out is marked at its top, if it is stale. */
function refreshCandidates(): void {
  if (!sweep(shared.candidates)) {
    refresh();
    return;
  }
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const left = liveSlots(group) & drawSlots(group, BOUNDED) & ~getBits(shared.candidates, group);
    for (let slots = left & ~dirtySlots(group); slots; slots &= slots - 1) {
      const top = lowestSlot(group, slots);
      if (getByte(column.dirty, parentOf(top))) markSlot(top, INHERITED);
    }
  }
  endSweep(shared.candidates);
}

/**
 * Chooses the candidates for the subtree of `top`: those that are not hidden themselves, and perhaps
 * others. `kind` is that of the view to cull by, if any. Only a scene that uses `cullRadius` is left stale.
 */
export function chooseCandidates(top: i32, kind: i32): void {
  const byRadius = kind != NO_VIEW && uses(USES_CULL_RADIUS);
  if (byRadius) {
    const isFresh = refreshIfCheap();
    chooseByRadius(kind);
    if (!isFresh) {
      dropFarLeaves(kind);
      refreshCandidates();
    }
  } else {
    refresh();
  }
  let isNarrowed = top != 0 || getInt(column.span, 0) > 0;
  if (isNarrowed) {
    clearBits(shared.wanted);
    isNarrowed = addSubtree(shared.wanted, top, slotEnd() / LINK_COST + GROUP) >= 0;
  }
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let slots = byRadius ? getBits(shared.candidates, group) : u64.MAX_VALUE;
    if (isNarrowed) slots &= getBits(shared.wanted, group);
    if (slots) slots &= shownSlots(group);
    setBits(shared.candidates, group, slots);
  }
}
