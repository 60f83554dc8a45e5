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
  setInt,
  slotEnd,
} from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import {
  BLENDED,
  COCOS_3_2,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  HIDDEN,
  IGNORES_ANCHOR,
  MOVED,
  RECT_VIEW,
  RESHAPED,
} from "../abi/constants";
import { column, is3d, previous, scratch, shared, trait } from "../abi/layout";
import { blocksOf, dirtySlots, lowestSlot, slotsWith } from "../abi/masks";
import { skewBits } from "../local/inputs";
import { updateLocal } from "../local/stage";
import { blendPosition, isBetweenTicks, restsOf } from "../local/ticks";
import { add, dot, mul, zero } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { INHERITS_PART, updateWorld } from "../propagate/compose";
import { isClean } from "../propagate/refresh";
import { listUnknown } from "../propagate/subtrees";
import { depthsBehind, meetsSphere, planesUnder } from "./view";

/** `stretchOf` a matrix is at most the fourth root of 3 times its true largest stretch. */
const OVERSTATEMENT: f32 = 1.32;
/** The flags of nodes whose anchor is not at their position, or that stretch more than their scale. */
const UNUSUAL = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL | INHERITS_PART;


@inline
function product(a: v128, b: v128): f64 {
  const x = <f64>f32x4.extract_lane(a, 0) * f32x4.extract_lane(b, 0);
  const y = <f64>f32x4.extract_lane(a, 1) * f32x4.extract_lane(b, 1);
  return abs(x + y + <f64>f32x4.extract_lane(a, 2) * f32x4.extract_lane(b, 2));
}

/** The square root of the largest absolute row sum of MᵀM, which no vector is stretched more than. */
function stretchOf(matrix: usize): f32 {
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

/** Makes a parent's matrices fresh, and returns whether it is drawn. `shared.kept` remembers that. */
function enter(parent: i32): bool {
  for (let count = listUnknown(parent); count;) {
    const node = getInt(shared.work, --count);
    freshenChild(node);
    const above = parentOf(node);
    const isAttached = above < 0 ? node == 0 : hasBit(shared.kept, above);
    if (isAttached && !hasDrawFlag(node, HIDDEN)) addBit(shared.kept, node);
  }
  return parent >= 0 && hasBit(shared.kept, parent);
}

const ALL_BUT_SIGN = memory.data<i32>([0x7fffffff]);
const ONE = memory.data<f32>([1]);
/** Fewer leaves of one parent in a group than this are computed, not judged. */
const CROWD: u64 = 16;


@inline
function size(base: usize, first: i32): v128 {
  return v128.and(getFour(base, first), v128.load32_splat(ALL_BUT_SIGN));
}

/** The largest size of each lane's scales. Without their signs, floats compare as integers do. */
@inline
function largestScale(x: usize, y: usize, z: usize, first: i32, wide: bool): v128 {
  const flat = i32x4.max_s(size(x, first), size(y, first));
  return wide ? i32x4.max_s(flat, size(z, first)) : flat;
}

/** How far from its anchor each lane's quad can reach, before scale, with room for rounding. */
@inline
function quadRadii(first: i32): v128 {
  const one = v128.load32_splat(ONE);
  const across = add(size(column.anchorX, first), one);
  return dot(
    across,
    size(column.width, first),
    add(size(column.anchorY, first), one),
    size(column.height, first),
  );
}

/**
 * Of some slots of a group, returns those whose position is in view, and leaves at `scratch.lanes` those
 * that are plainly too far from it. The view has been put in their parent's space.
 */
@inline
function judgeAs(
  group: i32,
  slots: u64,
  stretch: f32,
  hasEnds: bool,
  ofQuads: bool,
  wide: bool,
): u64 {
  const planes = scratch.planes;
  const blends = isBetweenTicks() && (slots & slotsWith(column.flags + group, BLENDED)) != 0;
  const stretches = f32x4.splat(-stretch);
  let inside: u64 = 0;
  let far: u64 = 0;
  let skews = zero();
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1) {
    const first = lowestSlot(group, blocks);
    let scale = largestScale(column.scaleX, column.scaleY, column.scaleZ, first, wide);
    let x = getFour(column.x, first);
    let y = getFour(column.y, first);
    let z = wide ? getFour(column.z, first) : zero();
    if (blends) {
      const rests = restsOf(first);
      x = blendPosition(column.x, previous.x, first, rests);
      y = blendPosition(column.y, previous.y, first, rests);
      if (wide) z = blendPosition(column.z, previous.z, first, rests);
      const before = largestScale(previous.scaleX, previous.scaleY, previous.scaleZ, first, wide);
      scale = i32x4.max_s(scale, v128.and(before, f32x4.gt(rests, zero())));
    }
    const depths = depthsBehind(planes, x, y, z, hasEnds, wide);
    const reach = mul(
      mul(ofQuads ? quadRadii(first) : getFour(column.cullRadius, first), scale),
      stretches,
    );
    inside |= (<u64>i32x4.bitmask(f32x4.ge(depths, zero()))) << first;
    far |= (<u64>i32x4.bitmask(f32x4.lt(depths, reach))) << first;
    skews = v128.or(skews, skewBits(first));
  }
  for (let blocks = v128.any_true(skews) ? blocksOf(slots) : 0; blocks; blocks &= blocks - 1) {
    const first = lowestSlot(group, blocks);
    far &= ~((<u64>i32x4.bitmask(i32x4.ne(skewBits(first), zero()))) << first);
  }
  store<u64>(scratch.lanes, far);
  return inside;
}

function judgeFlat(group: i32, slots: u64, stretch: f32, kind: i32, ofQuads: bool): u64 {
  return judgeAs(group, slots, stretch, kind != RECT_VIEW, ofQuads, false);
}

function judgeSolid(group: i32, slots: u64, stretch: f32, ofQuads: bool): u64 {
  return judgeAs(group, slots, stretch, true, ofQuads, true);
}

/** The slots of a group whose entry in a column is `value`. */
function slotsWhere(base: usize, group: i32, value: i32): u64 {
  const values = i32x4.splat(value);
  let slots: u64 = 0;
  for (let first = group; first < group + GROUP; first += 16) {
    const low = i16x8.narrow_i32x4_s(
      i32x4.eq(getFour(base, first, 0), values),
      i32x4.eq(getFour(base, first, 4), values),
    );
    const high = i16x8.narrow_i32x4_s(
      i32x4.eq(getFour(base, first, 8), values),
      i32x4.eq(getFour(base, first, 12), values),
    );
    slots |= (<u64>i8x16.bitmask(i8x16.narrow_i16x8_s(low, high))) << first;
  }
  return slots;
}

/** As `judgeAs`, which passes over the unusual nodes. */
function judge(group: i32, slots: u64, stretch: f32, kind: i32, ofQuads: bool): u64 {
  const usual =
    is3d && trait.formula == COCOS_3_2 ? 0 : slots & ~slotsWith(column.flags + group, UNUSUAL);
  const inside = is3d
    ? judgeSolid(group, usual, stretch, ofQuads)
    : judgeFlat(group, usual, stretch, kind, ofQuads);
  store<u64>(scratch.lanes, load<u64>(scratch.lanes) & usual);
  return inside & usual;
}

/** Puts the view in the space under a parent whose matrices are fresh. Returns its stretch for `judge`. */
function lookUnder(parent: i32, kind: i32): f32 {
  planesUnder(scratch.planes, kind, worldOf(parent));
  return stretchOf(worldOf(parent)) * OVERSTATEMENT;
}

/**
 * Takes out of `shared.candidates` the marked leaves, such as bullets, that are plainly too far from
 * the view for their quads to meet it. They can stay marked, since nothing depends on them.
 */
export function dropFarLeaves(kind: i32): void {
  clearBits(shared.known);
  clearBits(shared.kept);
  let parent = -1;
  let stretch: f32 = 0;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const candidates = getBits(shared.candidates, group);
    if (popcnt(candidates) < CROWD) continue;
    let leaves = candidates & dirtySlots(group) & slotsWhere(column.childCount, group, 0);
    const above = leaves ? parentOf(lowestSlot(group, leaves)) : -1;
    if (above < 0 || popcnt((leaves &= slotsWhere(column.parent, group, above))) < CROWD) continue;
    if (above != parent) {
      enter((parent = above));
      stretch = lookUnder(parent, kind);
    }
    judge(group, leaves, stretch, kind, true);
    setBits(shared.candidates, group, candidates & ~load<u64>(scratch.lanes));
  }
}

/**
 * Lists in `shared.list`, ascending, the drawn nodes of `set` that meet the view, and returns how many.
 * Each node of the set has a `cullRadius` and is not hidden. Unless `only` is −1, just its children count.
 */
export function listMeeting(kind: i32, set: usize, only: i32): i32 {
  clearBits(shared.known);
  clearBits(shared.kept);
  let count = 0;
  let parent = -1;
  let counts = false;
  let stretch: f32 = 0;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    let meeting: u64 = 0;
    for (let left = getBits(set, group); left;) {
      const above = parentOf(lowestSlot(group, left));
      if (above != parent) {
        parent = above;
        counts = (only < 0 || parent == only) && enter(parent);
        if (counts) stretch = lookUnder(parent, kind);
      }
      const siblings = left & slotsWhere(column.parent, group, parent);
      left ^= siblings;
      // The root has no parent, and is drawn all the same.
      let unsure: u64 = group == 0 && only < 0 ? siblings & 1 : 0;
      if (counts) {
        const inside = judge(group, siblings, stretch, kind, false);
        meeting |= inside;
        unsure = siblings & ~inside & ~load<u64>(scratch.lanes);
      }
      for (; unsure; unsure &= unsure - 1) {
        if (meetsExactly(kind, lowestSlot(group, unsure))) meeting |= unsure & -unsure;
      }
    }
    for (; meeting; meeting &= meeting - 1)
      setInt(shared.list, count++, lowestSlot(group, meeting));
  }
  return count;
}
