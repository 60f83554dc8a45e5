// Filling in the summaries of propagate/summaries.ts.
//
// A node's *extent* is how far from its position it can draw, in its parent's space. That is its
// `cullRadius` if this stands for its subtree, and otherwise covers its quad and its rig's parts.

import { getByte, getLanes, getInt, parentOf, uses } from "../abi/access";
import {
  BLENDED,
  BOUNDED,
  COCOS_3_2,
  ENCLOSED,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  HOLDS_UNSCALED,
  IGNORES_ANCHOR,
  KEEPS_SIZE,
  NEW_SHAPE,
  RIGGED,
  USES_CULL_RADIUS,
} from "../abi/constants";
import { column, is3d, previous, trait } from "../abi/layout";
import { anyWith, blocksOf, liveSlots, lowestSlot, slotsWhere, slotsWith } from "../abi/masks";
import { lanesWith, skewBits } from "../local/inputs";
import { add, highHalves, mul, sub, zero } from "../math/lanes";
import { INHERITS_PART } from "../propagate/compose";
import { childSlots } from "../propagate/subtrees";
import { forgetExtents, Summary, summaryAt } from "../propagate/summaries";
import { ALL_BUT_SIGN } from "./quad";
import { SWING } from "./spheres";

/** The flags of nodes whose anchor is not at their position, or that stretch more than their scale. */
export const UNUSUAL = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL | INHERITS_PART;

const HALF = memory.data<f32>([0.5]);
const LANE_BITS = memory.data<i32>([1, 2, 4, 8], 16);

/** The leaves of a parent with fewer children than this are not worth testing by their positions. */
const CROWD = 32;


@inline
export function isCrowded(parent: i32): bool {
  return getInt(column.childCount, parent) >= CROWD;
}

function readTree(summary: Summary, group: i32): void {
  const flags = column.drawFlags + group;
  const leaves = (summary.leaves = slotsWhere(column.firstChild, group, 0) & liveSlots(group));
  summary.hasCrowd =
    leaves != 0 &&
    (isCrowded(parentOf(lowestSlot(group, leaves))) ||
      isCrowded(parentOf(group + 63 - <i32>clz(leaves))));
  summary.spheres = summary.enclosed = summary.siblings = 0;
  summary.knowsTree = true;
  if (!uses(USES_CULL_RADIUS)) return;
  summary.spheres = slotsWith(flags, BOUNDED) & ~slotsWith(flags, RIGGED);
  summary.enclosed = slotsWith(flags, ENCLOSED);
}

/** A group's summary, which knows the tree. What has been relinked must have been classified. */
@inline
export function summaryOf(group: i32): Summary {
  const summary = summaryAt(group);
  if (!summary.knowsTree) readTree(summary, group);
  return summary;
}

function findChildren(summary: Summary, group: i32, parent: i32): u64 {
  const children = childSlots(group, parent);
  if (popcnt(children) > popcnt(summary.siblings)) {
    summary.siblings = children;
    summary.parent = parent;
  }
  return children;
}


@inline
export function childrenIn(group: i32, parent: i32): u64 {
  const summary = summaryOf(group);
  if (summary.siblings && summary.parent == parent) return summary.siblings;
  return summary.siblings == u64.MAX_VALUE ? 0 : findChildren(summary, group, parent);
}

/** Without their signs, floats compare as integers do, and NaN is the largest. */
@inline
function larger(a: v128, b: v128): v128 {
  return i32x4.max_s(a, b);
}


@inline
export function largestLane(lanes: v128): f32 {
  const two = larger(lanes, highHalves(lanes, lanes));
  return f32x4.extract_lane(larger(two, i64x2.shr_u(two, 32)), 0);
}


@inline
function size(lanes: v128): v128 {
  return v128.and(lanes, v128.load32_splat(ALL_BUT_SIGN));
}


@inline
function largestScale(x: usize, y: usize, z: usize, first: i32): v128 {
  const flat = larger(size(getLanes(x, first)), size(getLanes(y, first)));
  return is3d ? larger(flat, size(getLanes(z, first))) : flat;
}

/** From the anchor to the farther side. */
@inline
function fartherSide(anchors: usize, lengths: usize, first: i32): v128 {
  const half = v128.load32_splat(HALF);
  return mul(add(size(sub(getLanes(anchors, first), half)), half), size(getLanes(lengths, first)));
}

/** Takes in some slots, at least one, that are all `spheres` or all not. It leaves out those that have skew. */
function measure(summary: Summary, group: i32, slots: u64, spheres: bool): void {
  const hasRigs = anyWith(column.drawFlags + group, RIGGED);
  const blends = anyWith(column.flags + group, BLENDED);
  // The most that `partsRadius` and `boundScale` in spheres.ts can ask for.
  const leastScale = f32x4.splat(summary.keepsSize ? 2 : 0);
  const swing = f32x4.splat(summary.keepsSize && trait.pivotsAtAnchor ? 1 + SWING : 1);
  let most = f32x4.splat(summary.extent);
  let skewed: u64 = 0;
  let blocks = blocksOf(slots);
  do {
    const first = lowestSlot(group, blocks);
    let scale = largestScale(column.scaleX, column.scaleY, column.scaleZ, first);
    if (blends) {
      const before = largestScale(previous.scaleX, previous.scaleY, previous.scaleZ, first);
      scale = larger(scale, v128.and(before, lanesWith(first, BLENDED)));
    }
    let reach = spheres
      ? getLanes(column.cullRadius, first)
      : add(
          fartherSide(column.anchorX, column.width, first),
          fartherSide(column.anchorY, column.height, first),
        );
    if (hasRigs) {
      reach = add(mul(reach, swing), getLanes(column.reach, first));
      reach = larger(reach, getLanes(column.cullRadius, first));
    }
    reach = size(mul(reach, larger(scale, leastScale)));
    const lanes = v128.and(i32x4.splat(<i32>(slots >> first)), v128.load(LANE_BITS));
    most = larger(most, v128.andnot(reach, i32x4.eq(lanes, zero())));
    if (v128.any_true(skewBits(first)))
      skewed |= (<u64>i32x4.bitmask(i32x4.ne(skewBits(first), zero()))) << first;
  } while ((blocks &= blocks - 1));
  summary.extent = largestLane(most);
  summary.measured |= slots & ~skewed;
}

/** A group's summary, less what is known of the slots that have been reshaped. */
@inline
export function noteShapes(group: i32): Summary {
  if (getByte(column.dirtyGroups, group >> 6) && anyWith(column.dirty + group, NEW_SHAPE))
    takeShapes(group);
  return summaryOf(group);
}

/** A node out of view may stay stale for ever, so NEW_SHAPE has to go before its other marks do. */
function takeShapes(group: i32): void {
  forgetExtents(group);
  for (let at = column.dirty + group, end = at + GROUP; at < end; at += 16)
    v128.store(at, v128.andnot(v128.load(at), i8x16.splat(<i8>NEW_SHAPE)));
}

function measureSlots(summary: Summary, group: i32, slots: u64): void {
  // Adding to the extent can only make it larger, so when most has changed it starts anew.
  if (popcnt(slots & ~summary.measured) >= popcnt(summary.measured))
    summary.extent = <f32>(summary.measured = 0);
  // That formula can shear any node.
  if (is3d && trait.formula == COCOS_3_2) return;
  summary.keepsSize = anyWith(column.drawFlags + group, KEEPS_SIZE | HOLDS_UNSCALED);
  slots &= ~summary.measured & ~slotsWith(column.flags + group, UNUSUAL);
  const spheres = slots & summary.spheres;
  if (slots != spheres) measure(summary, group, slots ^ spheres, false);
  if (spheres) measure(summary, group, spheres, true);
}

/** Measures some slots if need be, and returns those of them that the group's extent holds for. */
@inline
export function plainSlots(group: i32, slots: u64): u64 {
  const summary = noteShapes(group);
  if (slots & ~summary.measured) measureSlots(summary, group, slots);
  return slots & summary.measured;
}
