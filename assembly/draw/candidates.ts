// The first step of a query: the set `shared.candidates`, of the nodes that it has to look at, with
// their matrices made fresh. A subtree whose `cullRadius` misses the view is left out, and left stale.

import { getByte, getInt, hasDrawFlag, parentOf, slotEnd, uses } from "../abi/access";
import { addRun, clearBits, getBits, hasBit, removeBit, setBits } from "../abi/bits";
import {
  BOUNDED,
  ENCLOSED,
  GROUP,
  HIDDEN,
  INHERITED,
  NO_VIEW,
  RECT_VIEW,
  USES_CULL_RADIUS,
} from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { dirtySlots, listSlots, liveSlots, lowestSlot, slotsWithBit } from "../abi/masks";
import { surveyOf } from "../propagate/edits";
import { markAll, markSlot } from "../propagate/marks";
import { endSweep, refresh, refreshIfCheap, sweep } from "../propagate/refresh";
import { inheritEnclosure, settleRelinked } from "../propagate/rounds";
import { listUnknown, nextInSubtree } from "../propagate/subtrees";
import { chooseRuns } from "./runs";
import { sift } from "./sieve";
import { addSubtree } from "./spans";
import { dropFarLeaves, keepMeeting } from "./spheres";

/** Following a link costs about as much as looking at this many slots in order. */
const LINK_COST = 16;


@inline
function drawSlots(group: i32, flag: i32): u64 {
  return slotsWithBit(column.drawFlags + group, flag);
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
  const end = slotEnd();
  for (let group = 0; group < end; group += GROUP)
    setBits(shared.wanted, group, drawSlots(group, BOUNDED) & shownSlots(group));
  sift(kind, shared.wanted);
  for (let group = 0; group < end; group += GROUP)
    setBits(shared.wanted, group, getBits(shared.wanted, group) & ~surveyOf(group).outside);
  keepMeeting(kind, shared.wanted, parent);
  let out = shared.list;
  for (let group = 0; group < end; group += GROUP) {
    const slots = getBits(shared.wanted, group);
    if (slots) out = listSlots(out, group, slots);
  }
  return <i32>((out - shared.list) >> 2);
}

/** Tests the candidates that have a radius within another's. */
function dropNested(kind: i32): void {
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const slots = getBits(shared.candidates, group);
    const nested = slots & drawSlots(group, BOUNDED) & drawSlots(group, ENCLOSED);
    setBits(shared.wanted, group, nested & shownSlots(group) & ~surveyOf(group).outside);
    setBits(shared.candidates, group, slots ^ nested);
  }
  keepMeeting(kind, shared.wanted, -1);
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const slots = getBits(shared.candidates, group) | getBits(shared.wanted, group);
    setBits(shared.candidates, group, slots);
  }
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

/** Returns whether it has chosen runs for a direct pack. */
function chooseByRadius(top: i32, kind: i32, mayBeDirect: bool): bool {
  const end = slotEnd();
  let nested: u64 = 0;
  clearBits(shared.candidates);
  for (let group = 0; group < end; group += GROUP) {
    const live = liveSlots(group);
    const bounded = live & drawSlots(group, BOUNDED);
    const enclosed = drawSlots(group, ENCLOSED);
    const open = live & ~enclosed & ~surveyOf(group).outside;
    nested |= bounded & enclosed;
    setBits(shared.candidates, group, open & ~bounded);
    setBits(shared.wanted, group, open & bounded & ~drawSlots(group, HIDDEN));
  }
  keepMeeting(kind, shared.wanted, -1);
  if (mayBeDirect && !nested && chooseRuns(top)) return true;
  let budget = end / LINK_COST + GROUP;
  for (let group = 0; group < end; group += GROUP) {
    for (let tops = getBits(shared.wanted, group); tops; tops &= tops - 1) {
      const node = lowestSlot(group, tops);
      const span = getInt(column.span, node);
      addRun(shared.candidates, node, max(span, 1));
      if (span <= 0 && budget >= 0) budget = addSubtree(shared.candidates, node, budget);
    }
  }
  for (let group = 0; budget < 0 && group < end; group += GROUP) {
    const enclosed = liveSlots(group) & drawSlots(group, ENCLOSED);
    setBits(shared.candidates, group, getBits(shared.candidates, group) | enclosed);
  }
  if (nested) dropNested(kind);
  if (nested || budget < 0) dropOrphans();
  return false;
}

/** Computes the candidates. Each subtree that is left out is marked at its top, if it is stale. */
function refreshCandidates(): void {
  if (!sweep(shared.candidates)) return;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const survey = surveyOf(group);
    const left = ~getBits(shared.candidates, group);
    if (left & survey.members && getByte(column.dirty, survey.parent))
      markAll(group, left & survey.members, INHERITED);
    let others = left & drawSlots(group, BOUNDED) & ~survey.members;
    if (others) others &= liveSlots(group) & ~dirtySlots(group);
    for (; others; others &= others - 1) {
      const top = lowestSlot(group, others);
      if (getByte(column.dirty, parentOf(top))) markSlot(top, INHERITED);
    }
  }
  endSweep(shared.candidates);
}

/**
 * Chooses the candidates for the subtree of `top`: those that are not hidden themselves, and perhaps
 * others. `kind` is that of the view, if any. Only if the query `heedsRadii`, and the scene has some, is
 * anything left stale. Returns whether it has chosen runs for a direct pack instead, as `mayBeDirect` allows:
 * then the set is unfinished, and no pass has run.
 */
export function chooseCandidates(top: i32, kind: i32, heedsRadii: bool, mayBeDirect: bool): bool {
  const byRadius = heedsRadii && kind != NO_VIEW && uses(USES_CULL_RADIUS);
  const isSifted = kind == RECT_VIEW && !is3d;
  if (byRadius) {
    const isFresh = refreshIfCheap();
    settleRelinked();
    sift(kind, 0);
    mayBeDirect = mayBeDirect && isSifted && !isFresh && !hasDrawFlag(top, ENCLOSED);
    if (chooseByRadius(top, kind, mayBeDirect)) return true;
    if (!isFresh && !isSifted) dropFarLeaves(kind);
    if (!isFresh) refreshCandidates();
  } else {
    refresh();
  }
  let isNarrowed = top != 0 || getInt(column.span, 0) > 0;
  if (isNarrowed) {
    clearBits(shared.wanted);
    isNarrowed = addSubtree(shared.wanted, top, slotEnd() / LINK_COST + GROUP) >= 0;
  }
  if (isSifted && !byRadius) sift(kind, isNarrowed ? shared.wanted : 0);
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let slots = isNarrowed ? getBits(shared.wanted, group) : u64.MAX_VALUE;
    if (byRadius) slots &= getBits(shared.candidates, group);
    else if (slots && isSifted && surveyOf(group).outside)
      slots &= ~surveyOf(group).outside | drawSlots(group, BOUNDED);
    if (slots) slots &= shownSlots(group);
    setBits(shared.candidates, group, slots);
  }
  return false;
}
