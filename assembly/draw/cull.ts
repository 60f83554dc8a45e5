// The broad phase of a query. It narrows the candidates to those that may meet the view, and refreshes
// them. What it leaves out stays stale, and so do the leaves that it hands to the stream.
//
// It judges two kinds of node, by their positions where it can: one whose `cullRadius` stands for its
// subtree, and a leaf that has many siblings, such as a bullet.

import { getInt, hasDrawFlag, parentOf, slotEnd, uses } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, removeBit, setBits } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import {
  ENCLOSED,
  GROUP,
  HEEDS_RADII,
  HIDDEN,
  MATRIX_VIEW,
  NO_VIEW,
  RECT_VIEW,
  RIGGED,
  STREAMS,
  USES_CULL_RADIUS,
  USES_HIDDEN,
  USES_RIGS,
} from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { anyWith, dirtySlots, listSlots, lowestSlot, slotsWith } from "../abi/masks";
import { updateBatch } from "../local/scattered";
import { endSweep, isClean, refreshGroups, refreshIfCheap, sweep } from "../propagate/refresh";
import { classifyRelinked } from "../propagate/rounds";
import { refreshNode } from "../propagate/sparse";
import { cullsSubtree, listUnknown } from "../propagate/subtrees";
import {
  addAll,
  addChildren,
  addSubtree,
  candidatesIn,
  clearCandidates,
  groupAfter,
  keepCandidates,
  removeSubtree,
} from "./candidates";
import { forgetSpace, insideSlots, isInSpace, nearSlots, useSpaceUnder } from "./positions";
import { meetsBound } from "./spheres";
import { prepareLeaves } from "./stream";
import { childrenIn, isCrowded, plainSlots, summaryOf, UNUSUAL } from "./summaries";

/** In one group, the leaves of no more than this many parents are worth judging. */
const MOST_PARENTS = 8;

const NOBODY = -2;
/** A drawn node whose children are in the current space. */
let lastParent = NOBODY;

function drawSlots(group: i32, flags: i32): u64 {
  return slotsWith(column.drawFlags + group, flags);
}

/** Refreshes a node and its ancestors, each once a query. Returns whether it is drawn. */
function enter(parent: i32): bool {
  for (let count = listUnknown(parent, Holder.Cull); count;) {
    const node = getInt(claimed(shared.work, Holder.Cull), --count);
    refreshNode(node);
    const isAttached = !node || hasBit(shared.kept, parentOf(node));
    if (isAttached && !hasDrawFlag(node, HIDDEN)) addBit(shared.kept, node);
    else removeBit(shared.kept, node);
  }
  return hasBit(shared.kept, parent);
}

function begin(top: i32): void {
  if (!top) refreshIfCheap();
  classifyRelinked();
  clearBits(claim(shared.known, Holder.Cull));
  removeBit(shared.kept, -1);
  clearCandidates();
  forgetSpace();
  lastParent = NOBODY;
}

/** Those of some slots, all in the current space, that may meet the view. For `spheres` it is sure. */
function meetingSlots(group: i32, slots: u64, spheres: u64, kind: i32): u64 {
  if (!slots || (kind != RECT_VIEW && kind != MATRIX_VIEW)) return slots;
  const plain = plainSlots(group, slots);
  const near = plain ? nearSlots(group, plain) : 0;
  slots ^= plain ^ near;
  let unsure = spheres & slots;
  if (unsure & near) unsure ^= insideSlots(group, unsure & near);
  for (; unsure; unsure &= unsure - 1) {
    if (!meetsBound(kind, lowestSlot(group, unsure))) slots ^= unsure & -unsure;
  }
  return slots;
}

/**
 * Judges the `spheres` of a group, and those of its `leaves` that are in a crowd. Returns the slots that
 * miss the view, and adds to `shared.streamed` the leaves that it has judged.
 */
function missingInFamilies(group: i32, spheres: u64, leaves: u64, kind: i32): u64 {
  let judged: u64 = 0;
  let meeting: u64 = 0;
  // Layers often have the same matrix, and then their children are tested together.
  let together: u64 = 0;
  for (let left = spheres | leaves, parents = 0; left; parents++) {
    const first = lowestSlot(group, left);
    const summary = summaryOf(group);
    const parent = (summary.siblings >> first) & 1 ? summary.parent : parentOf(first);
    const isCrowd = isCrowded(parent) && parents < MOST_PARENTS;
    if (!isCrowd && !((spheres >> first) & 1)) {
      left &= spheres;
      continue;
    }
    const siblings = first ? left & childrenIn(group, parent) : 1;
    left ^= siblings;
    judged |= siblings;
    if (parent != lastParent) {
      if (first && !enter(parent)) continue;
      if (!isInSpace(parent)) {
        meeting |= meetingSlots(group, together, spheres, kind);
        together = 0;
        useSpaceUnder(parent, kind);
      }
      lastParent = first ? parent : NOBODY;
    }
    together |= siblings;
  }
  meeting |= meetingSlots(group, together, spheres, kind);
  setBits(shared.streamed, group, getBits(shared.streamed, group) | (judged & leaves));
  return judged ^ meeting;
}

/** The same, with a short cut for a group of the last parent's children. */
@inline
function missingSlots(group: i32, spheres: u64, leaves: u64, kind: i32): u64 {
  const summary = summaryOf(group);
  const slots = spheres | leaves;
  if (summary.parent != lastParent || slots & ~summary.siblings)
    return missingInFamilies(group, spheres, leaves, kind);
  setBits(shared.streamed, group, getBits(shared.streamed, group) | leaves);
  return slots ^ meetingSlots(group, slots, spheres, kind);
}

/** Judges the candidates that are `enclosed` by a radius, or those that are not. */
function judge(kind: i32, heedsRadii: bool, enclosed: bool): void {
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    const summary = summaryOf(group);
    let slots = candidatesIn(group);
    if (heedsRadii) slots &= enclosed ? summary.enclosed : ~summary.enclosed;
    if (!slots) continue;
    const spheres = heedsRadii ? slots & summary.spheres : 0;
    // The extent of a node with a radius is that radius, which says nothing unless it is heeded.
    let leaves = slots & summary.leaves & ~(heedsRadii || kind == NO_VIEW ? 0 : summary.spheres);
    if (!summary.hasCrowd) leaves &= spheres;
    if (!(spheres | leaves)) continue;
    const missing = missingSlots(group, spheres, leaves, kind);
    let tops = spheres & ~summary.leaves & (enclosed ? missing : ~missing);
    for (; tops; tops &= tops - 1) {
      if (enclosed) removeSubtree(lowestSlot(group, tops));
      else addSubtree(lowestSlot(group, tops), false, claim(shared.work, Holder.Stack));
    }
    keepCandidates(group, ~missing);
  }
}

/** Refreshes the candidates. If it `streams`, the plain leaves that were judged stay stale. */
function refreshCandidates(isWholeScene: bool, streams: bool): void {
  let anyStale = false;
  let batchEnd = scratch.batch;
  if (isWholeScene) clearBits(shared.wanted);
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    let slots = candidatesIn(group);
    const leaves = slots & getBits(shared.streamed, group);
    // One stale leaf has the whole group streamed, which an unusual node cannot be.
    if (
      streams &&
      leaves &&
      !(anyWith(column.flags + group, UNUSUAL) && slots & slotsWith(column.flags + group, UNUSUAL))
    ) {
      slots ^= leaves;
      batchEnd = prepareLeaves(group, leaves, batchEnd);
    }
    setBits(shared.wanted, group, slots);
    if (slots && !anyStale) anyStale = (slots & dirtySlots(group)) != 0;
  }
  updateBatch(batchEnd);
  if (!anyStale) return;
  if (!isWholeScene) refreshGroups(shared.wanted, shared.groups);
  else if (sweep(shared.wanted)) endSweep(shared.wanted);
}

/**
 * Chooses the candidates in the subtree of `top`, for a view of this kind. Some may not be drawn. Under the
 * root of a clean scene, the groups before `first` can be left out.
 */
export function chooseCandidates(top: i32, kind: i32, options: i32, first: i32): void {
  const heedsRadii = (options & HEEDS_RADII) != 0 && kind != NO_VIEW && uses(USES_CULL_RADIUS);
  begin(top);
  if (!enter(top)) return;
  const isEnclosed = heedsRadii && hasDrawFlag(top, ENCLOSED);
  for (let above = isEnclosed ? parentOf(top) : -1; above >= 0; above = parentOf(above)) {
    if (cullsSubtree(above) && !meetsBound(kind, above)) return;
  }
  // Detached trees are left for the order to drop, unless the root's subtree is known to be a run.
  const span = getInt(column.span, 0);
  const isWholeScene = !top && (first > 0 || span <= 0 || span == slotEnd());
  if (isWholeScene) addAll(first, heedsRadii);
  else addSubtree(top, heedsRadii, claim(shared.work, Holder.Stack));
  if (heedsRadii && !isEnclosed && !isWholeScene) {
    for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group))
      keepCandidates(group, ~summaryOf(group).enclosed);
  }
  if (kind != NO_VIEW || !isClean()) judge(kind, heedsRadii, false);
  if (heedsRadii) judge(kind, true, true);
  if (!isClean()) refreshCandidates(isWholeScene, (options & STREAMS) != 0);
}

/** `inView`: lists the nodes at `out`, and returns how many. `parent` is −1 for any. */
export function listInView(kind: i32, parent: i32, out: usize): i32 {
  begin(max(parent, 0));
  if (parent < 0) addAll(0, false);
  else addChildren(parent, false, 0);
  let end = out;
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    const rigged = uses(USES_RIGS) ? drawSlots(group, RIGGED) : 0;
    let slots = candidatesIn(group) & (summaryOf(group).spheres | rigged);
    if (slots && uses(USES_HIDDEN)) slots &= ~drawSlots(group, HIDDEN);
    if (slots) slots ^= missingSlots(group, slots, 0, kind);
    if (slots) end = listSlots(end, group, slots);
  }
  return <i32>((end - out) >> 2);
}
