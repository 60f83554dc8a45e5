// How far from its position a node can draw, and the survey that keeps one such bound for a group.
//
// The members of a survey are siblings that either have a `cullRadius` or are leaves. While they only
// move, a query needs nothing of them but their positions.

import { getByte, getFour, parentOf } from "../abi/access";
import {
  BLENDED,
  BOUNDED,
  COCOS_3_2,
  ENCLOSED,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  IGNORES_ANCHOR,
} from "../abi/constants";
import { column, is3d, previous, trait } from "../abi/layout";
import { blocksOf, liveSlots, lowestSlot, slotsWhere, slotsWith, slotsWithBit } from "../abi/masks";
import { anyHas, lanesWith, skewBits } from "../local/inputs";
import { add, dot, highHalves, mul, zero } from "../math/lanes";
import { axisOf } from "../math/matrices";
import { INHERITS_PART } from "../propagate/compose";
import { passOnEdits, Survey, surveyOf } from "../propagate/edits";

/** `stretchOf` a matrix is at most the fourth root of 3 times its true largest stretch. */
export const OVERSTATEMENT: f32 = 1.32;
/** The flags of nodes whose anchor is not at their position, or that stretch more than their scale. */
const UNUSUAL = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL | INHERITS_PART;
/** Fewer leaves of one parent in a group than this are not worth judging. */
const CROWD: u64 = 8;

const ALL_BUT_SIGN = memory.data<i32>([0x7fffffff]);
const ONE = memory.data<f32>([1]);
const LANE_BITS = memory.data<i32>([1, 2, 4, 8], 16);


@inline
function product(a: v128, b: v128): f64 {
  const x = <f64>f32x4.extract_lane(a, 0) * f32x4.extract_lane(b, 0);
  const y = <f64>f32x4.extract_lane(a, 1) * f32x4.extract_lane(b, 1);
  return abs(x + y + <f64>f32x4.extract_lane(a, 2) * f32x4.extract_lane(b, 2));
}

/** The square root of the largest absolute row sum of MᵀM, which no vector is stretched more than. */
export function stretchOf(matrix: usize): f32 {
  const x = axisOf(matrix, 0, is3d);
  const y = axisOf(matrix, 1, is3d);
  const z = is3d ? axisOf(matrix, 2, true) : zero();
  const xy = product(x, y);
  const xz = product(x, z);
  const yz = product(y, z);
  return <f32>(
    sqrt(max(max(product(x, x) + xy + xz, product(y, y) + xy + yz), product(z, z) + xz + yz))
  );
}

/** Those of some slots whose position and `reachOf` say where they draw, unless they have skew. */
export function usualSlots(group: i32, slots: u64): u64 {
  return is3d && trait.formula == COCOS_3_2 ? 0 : slots & ~slotsWith(column.flags + group, UNUSUAL);
}

/** Without their signs, floats compare as integers do, and NaN is the largest. */
@inline
function size(base: usize, first: i32): v128 {
  return v128.and(getFour(base, first), v128.load32_splat(ALL_BUT_SIGN));
}


@inline
function largestScale(x: usize, y: usize, z: usize, first: i32): v128 {
  const flat = i32x4.max_s(size(x, first), size(y, first));
  return is3d ? i32x4.max_s(flat, size(z, first)) : flat;
}

/** In its parent's space, how far each lane's circle or else quad can reach, with room for rounding. */
@inline
export function reachOf(first: i32, ofQuads: bool): v128 {
  let scale = largestScale(column.scaleX, column.scaleY, column.scaleZ, first);
  if (anyHas(first, BLENDED)) {
    const before = largestScale(previous.scaleX, previous.scaleY, previous.scaleZ, first);
    scale = i32x4.max_s(scale, v128.and(before, lanesWith(first, BLENDED)));
  }
  if (!ofQuads) return mul(getFour(column.cullRadius, first), scale);
  const one = v128.load32_splat(ONE);
  const across = add(size(column.anchorX, first), one);
  const up = add(size(column.anchorY, first), one);
  return mul(dot(across, size(column.width, first), up, size(column.height, first)), scale);
}

/** Makes members of those of some slots that have no skew. */
function admit(group: i32, slots: u64, ofQuads: bool): void {
  if (!slots) return;
  const survey = surveyOf(group);
  let most = f32x4.splat(survey.reach);
  let skewed: u64 = 0;
  let blocks = blocksOf(slots);
  do {
    const first = lowestSlot(group, blocks);
    const others = i32x4.eq(
      v128.and(i32x4.splat(<i32>(slots >> first)), v128.load(LANE_BITS)),
      zero(),
    );
    const reach = v128.and(reachOf(first, ofQuads), v128.load32_splat(ALL_BUT_SIGN));
    most = i32x4.max_s(most, v128.andnot(reach, others));
    if (v128.any_true(skewBits(first)))
      skewed |= (<u64>i32x4.bitmask(i32x4.ne(skewBits(first), zero()))) << first;
  } while ((blocks &= blocks - 1));
  most = i32x4.max_s(most, highHalves(most, most));
  survey.reach = reinterpret<f32>(max(i32x4.extract_lane(most, 0), i32x4.extract_lane(most, 1)));
  survey.members |= slots & ~skewed;
  survey.isSifted = false;
}

/** Of some slots, the children of the first one's parent or the last one's: whichever are more. */
function chooseFamily(survey: Survey, group: i32, slots: u64): u64 {
  survey.parent = parentOf(lowestSlot(group, slots));
  const first = slots & slotsWhere(column.parent, group, survey.parent);
  if (2 * popcnt(first) >= popcnt(slots)) return first;
  const parent = parentOf(group + 63 - <i32>clz(slots));
  const last = slots & slotsWhere(column.parent, group, parent);
  if (popcnt(first) >= popcnt(last)) return first;
  survey.parent = parent;
  return last;
}

function resurvey(survey: Survey, group: i32, isUrgent: bool): void {
  const lost = survey.members & ~survey.surveyed;
  survey.members ^= lost;
  survey.outside &= ~lost;
  survey.inside &= ~lost;
  // What is reshaped for every query would cost more to survey than that saves, once it is computed.
  const waits = survey.isBusy && !isUrgent;
  survey.isBusy = false;
  if (waits) return;

  // The reach only grows, until most members have changed.
  const startsAgain = popcnt(lost) >= popcnt(survey.members);
  const bounded = slotsWithBit(column.drawFlags + group, BOUNDED);
  let slots = liveSlots(group) & (bounded | ~slotsWithBit(column.drawFlags + group, ENCLOSED));
  if (!startsAgain) slots &= ~survey.surveyed;
  survey.surveyed = u64.MAX_VALUE;
  if (slots & ~bounded) slots &= bounded | slotsWhere(column.childCount, group, 0);
  if (slots) slots = usualSlots(group, slots);
  if (startsAgain) {
    survey.members = survey.outside = survey.inside = 0;
    survey.reach = 0;
    if (slots) slots = chooseFamily(survey, group, slots);
    if (survey.parent < 0 || (!(slots & bounded) && popcnt(slots) < CROWD)) return;
  } else if (slots) {
    slots &= slotsWhere(column.parent, group, survey.parent);
  }
  admit(group, slots & bounded, false);
  admit(group, slots & ~bounded, true);
}

/** A group's survey, which is true of its members as they are now. It `isUrgent` while they may be stale. */
@inline
export function freshSurvey(group: i32, isUrgent: bool): Survey {
  const survey = surveyOf(group);
  if (getByte(column.dirtyGroups, group >> 6)) passOnEdits(group);
  if (survey.isBusy && !isUrgent && !survey.members) survey.isBusy = false;
  else if (survey.surveyed != u64.MAX_VALUE) resurvey(survey, group, isUrgent);
  return survey;
}
