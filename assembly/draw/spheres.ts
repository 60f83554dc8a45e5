// Which nodes' circles or spheres, of their `cullRadius`, meet a view.
//
// Four nodes at a time are placed by their positions alone, and given a radius that is never too
// small. Only for one near the view's edge are its matrices computed, so stale nodes far from the
// view stay stale.

import {
  getByte,
  getFloat,
  getFour,
  getInt,
  getSplat,
  hasDrawFlag,
  parentOf,
  slotEnd,
} from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import { BOUNDED, GROUP, HIDDEN, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, scratch, shared, trait } from "../abi/layout";
import { bitsOfLanes, blocksOf, dirtySlots, lowestSlot, slotsWhere, slotsWith } from "../abi/masks";
import { skewBits } from "../local/inputs";
import { updateLocal } from "../local/stage";
import { displayed } from "../local/ticks";
import { add, dot, mul, zero } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { updateWorld } from "../propagate/compose";
import { surveyOf } from "../propagate/edits";
import { isClean } from "../propagate/refresh";
import { listUnknown } from "../propagate/subtrees";
import { OVERSTATEMENT, reachOf, stretchOf, usualSlots } from "./survey";
import { findDepths, meetsSphere, planesUnder } from "./view";


@inline
function freshenChild(node: i32): void {
  if (isClean()) return;
  if (getByte(column.dirty, node) & (MOVED | RESHAPED)) updateLocal(node);
  updateWorld(node, is3d);
}

function meetsExactly(kind: i32, node: i32): bool {
  freshenChild(node);
  const world = worldOf(node);
  let centre = originOf(world, is3d);
  if (trait.pivotsAtAnchor) {
    const x = mul(getSplat(column.anchorX, node), getSplat(column.width, node));
    const y = mul(getSplat(column.anchorY, node), getSplat(column.height, node));
    centre = add(centre, dot(axisOf(world, 0, is3d), x, axisOf(world, 1, is3d), y));
  }
  return meetsSphere(kind, centre, getFloat(column.cullRadius, node) * stretchOf(world));
}

/**
 * Makes a parent's matrices fresh, and returns whether it is drawn in the subtree of `top`. `shared.kept`
 * remembers that, since it and `shared.known` were cleared.
 */
export function enter(parent: i32, top: i32 = 0): bool {
  for (let count = listUnknown(parent); count;) {
    const node = getInt(shared.work, --count);
    freshenChild(node);
    const above = parentOf(node);
    const isAttached = node == top || (above >= 0 && hasBit(shared.kept, above));
    if (isAttached && !hasDrawFlag(node, HIDDEN)) addBit(shared.kept, node);
  }
  return parent >= 0 && hasBit(shared.kept, parent);
}

/** The slots of the group that was last placed that are at least this far inside the view. */
@inline
function slotsDeeper(depth: f32, orNaN: bool): u64 {
  const limit = f32x4.splat(depth);
  let slots: u64 = 0;
  let at = scratch.block;
  do {
    const a = v128.load(at, 0);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const sixteen = orNaN
      ? ~bitsOfLanes(f32x4.lt(a, limit), f32x4.lt(b, limit), f32x4.lt(c, limit), f32x4.lt(d, limit))
      : bitsOfLanes(f32x4.ge(a, limit), f32x4.ge(b, limit), f32x4.ge(c, limit), f32x4.ge(d, limit));
    slots = (slots >> 16) | (sixteen << 48);
  } while ((at += 64) != scratch.block + 4 * GROUP);
  return slots;
}

/**
 * Leaves in `scratch.block` how far inside the view the positions of some slots are, and returns those
 * that may be within `reach` of it. The view has been put in their parent's space.
 */
function place(group: i32, slots: u64, reach: f32): u64 {
  const blocks = blocksOf(slots);
  findDepths(scratch.planes, displayed(group, blocks, false), blocks, scratch.block);
  return slots & slotsDeeper(-reach, true);
}

/** Those of the slots that were last placed whose own radius plainly misses the view. */
function farSlots(group: i32, slots: u64, stretch: f32): u64 {
  let far: u64 = 0;
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1) {
    const first = lowestSlot(group, blocks);
    const limit = mul(reachOf(first, false), f32x4.splat(-stretch));
    const misses = f32x4.lt(getFour(scratch.block, first - group), limit);
    far |= (<u64>i32x4.bitmask(v128.and(misses, i32x4.eq(skewBits(first), zero())))) << first;
  }
  return far & slots;
}

/** Those of some siblings that meet the view, which has been put in their parent's space. */
function meetingSlots(group: i32, siblings: u64, stretch: f32, kind: i32): u64 {
  const survey = surveyOf(group);
  const areMembers = !(siblings & ~survey.members);
  const usual = areMembers ? siblings : usualSlots(group, siblings);
  let meeting: u64 = 0;
  let unsure = siblings;
  if (usual) {
    const near = place(group, usual, areMembers ? survey.reach * stretch : Infinity);
    if (near) meeting = near & slotsDeeper(0, false);
    unsure ^= usual ^ near ^ meeting;
    if (unsure) unsure ^= farSlots(group, unsure & usual, stretch);
  }
  for (; unsure; unsure &= unsure - 1) {
    if (meetsExactly(kind, lowestSlot(group, unsure))) meeting |= unsure & -unsure;
  }
  return meeting;
}

/** Puts the view in the space under a parent whose matrices are fresh. Returns a stretch that is not too small. */
function putViewUnder(parent: i32, kind: i32): f32 {
  planesUnder(scratch.planes, kind, worldOf(parent));
  return stretchOf(worldOf(parent)) * OVERSTATEMENT;
}

/**
 * For the views that sieve.ts cannot take: drops from `shared.candidates` the marked leaves, such as
 * bullets, that are plainly too far from the view. They can stay marked, since nothing depends on them.
 */
export function dropFarLeaves(kind: i32): void {
  clearBits(shared.known);
  clearBits(shared.kept);
  let parent = -1;
  let stretch: f32 = 0;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const survey = surveyOf(group);
    const candidates = getBits(shared.candidates, group);
    const bounded = slotsWith(column.drawFlags + group, BOUNDED);
    const leaves = candidates & survey.members & dirtySlots(group) & ~bounded;
    if (!leaves) continue;
    if (survey.parent != parent) {
      enter((parent = survey.parent));
      stretch = putViewUnder(parent, kind);
    }
    const near = place(group, leaves, survey.reach * stretch);
    setBits(shared.candidates, group, candidates ^ leaves ^ near);
  }
}

/**
 * Leaves in a set, which follows `sift`, the drawn nodes that meet the view. Each node of the set has a
 * `cullRadius` and is not hidden. Unless `only` is −1, just its children count.
 */
export function keepMeeting(kind: i32, set: usize, only: i32): void {
  clearBits(shared.known);
  clearBits(shared.kept);
  let parent = -1;
  let counts = false;
  let stretch: f32 = 0;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let left = getBits(set, group);
    if (!left) continue;
    const survey = surveyOf(group);
    let meeting: u64 = 0;
    // The root has no parent, and is drawn all the same.
    if (group == 0 && left & 1 && only < 0) meeting = <u64>meetsExactly(kind, 0);
    do {
      let siblings = left & survey.members;
      const above = siblings ? survey.parent : parentOf(lowestSlot(group, left));
      if (!siblings) siblings = left & slotsWhere(column.parent, group, above);
      left ^= siblings;
      if (above != parent) {
        parent = above;
        counts = (only < 0 || parent == only) && enter(parent);
        if (counts) stretch = putViewUnder(parent, kind);
      }
      if (!counts) continue;
      meeting |= siblings & survey.inside;
      if ((siblings &= ~survey.inside)) meeting |= meetingSlots(group, siblings, stretch, kind);
    } while (left);
    setBits(set, group, meeting);
  }
}
