// Testing the positions of a group against the view, four at a time. The view is first put in the space
// that they are in, so none of their own matrices is needed.
//
// In 2D a rectangle becomes two boxes there, one around it and one within it, and what is tested is the
// whole way from the previous position to the current one. Any other view becomes six planes.

import { getFloat, getLanes, setLanes } from "../abi/access";
import { BLENDED, GROUP, MATRIX_VIEW, RECT_VIEW } from "../abi/constants";
import { column, is3d, previous, scratch, shared } from "../abi/layout";
import { ALL_BLOCKS, anyWith, bitsOfLanes, blocksOf } from "../abi/masks";
import { displayed, isBetweenTicks } from "../local/ticks";
import { add, dot, mul } from "../math/lanes";
import { matrixBytes, worldOf } from "../math/matrices";
import { summaryAt } from "../propagate/summaries";
import { stretchOf } from "./spheres";
import { planesUnder, ROUNDING, ROW_BYTES } from "./view";

/**
 * The corner of a square around a rig's bound is √2 radii away. That also covers `stretchOf` a matrix, which is
 * at most the fourth root of 3 times its true largest stretch.
 */
const MARGIN: f32 = 1.42;

// The two boxes in `scratch.planes`, each minX, minY, maxX and maxY.
const AROUND = 0;
const WITHIN = 16;

/** The world matrix of the current space, or 0, and whether the view is in boxes. */
let space: usize = 0;
let hasBoxes = false;
/** What an extent is multiplied by to be safe, and the least for one that keeps its size. */
let growth: f32 = 0;
let leastGrowth: f32 = 0;
/** The planes have been moved outwards by what rounding may do. A position this deep is surely inside. */
let sureDepth: f32 = 0;

export function forgetSpace(): void {
  space = 0;
}

/** Whether the children of a fresh node are in the current space. */
export function isInSpace(parent: i32): bool {
  const world = worldOf(parent);
  if (world == space || !space) return world == space;
  for (let at = 0; at < matrixBytes(); at += 8)
    if (load<u64>(world + at) != load<u64>(space + at)) return false;
  return true;
}

function storeBox(offset: i32, x: f64, y: f64, across: f64, up: f64): void {
  const box = f32x4(<f32>(x - across), <f32>(y - up), <f32>(x + across), <f32>(y + up));
  v128.store(scratch.planes + offset, box);
}

/** Under a singular parent the boxes are not finite, which leaves every position near and none inside. */
function putBoxes(): void {
  const a = <f64>getFloat(space, 0);
  const b = <f64>getFloat(space, 1);
  const c = <f64>getFloat(space, 2);
  const d = <f64>getFloat(space, 3);
  const width = (<f64>getFloat(shared.view, 2) - getFloat(shared.view, 0)) / 2;
  const height = (<f64>getFloat(shared.view, 3) - getFloat(shared.view, 1)) / 2;
  const toX = getFloat(shared.view, 0) + width - getFloat(space, 4);
  const toY = getFloat(shared.view, 1) + height - getFloat(space, 5);
  const area = a * d - b * c;
  const x = (d * toX - c * toY) / area;
  const y = (a * toY - b * toX) / area;
  const across = (abs(d) * width + abs(c) * height) / abs(area);
  const up = (abs(b) * width + abs(a) * height) / abs(area);

  const shrink = stretchOf(space) / abs(area);
  // See `boundScale` in spheres.ts. No axis of the space is shorter than 1 / shrink.
  leastGrowth = <f32>max(shrink, 2 * shrink - 1);
  growth *= <f32>shrink;
  const size =
    abs(toX) + abs(toY) + width + height + abs(getFloat(space, 4)) + abs(getFloat(space, 5));
  const noise = 2 * <f64>ROUNDING * size * shrink * growth;
  const share = min(
    width / (abs(a) * across + abs(c) * up),
    height / (abs(b) * across + abs(d) * up),
  );
  const fit = share > 0 ? share : 0;
  storeBox(AROUND, x, y, across + noise, up + noise);
  storeBox(WITHIN, x, y, fit * across - noise, fit * up - noise);
}

/** Makes the space of a fresh node's children the current one. */
export function useSpaceUnder(parent: i32, kind: i32): void {
  space = worldOf(parent);
  if (kind != RECT_VIEW && kind != MATRIX_VIEW) return;
  growth = stretchOf(space) * MARGIN;
  leastGrowth = 2;
  hasBoxes = kind == RECT_VIEW && !is3d;
  if (hasBoxes) putBoxes();
  else sureDepth = 2 * planesUnder(scratch.planes, kind, space);
}

/** Where the way from `then` to `now` misses a range. Without the constant `blends` there is no way. */
@inline
function misses(now: usize, then: usize, ahead: i32, least: v128, most: v128, blends: bool): v128 {
  const here = v128.load(now + ahead);
  const there = blends ? v128.load(then + ahead) : here;
  const low = blends ? f32x4.pmin(here, there) : here;
  const high = blends ? f32x4.pmax(here, there) : here;
  return v128.or(f32x4.lt(high, least), f32x4.lt(most, low));
}

/** The slots that stay farther than `reach` outside the outer box, along one axis. */
@inline
function slotsBeyond(now: usize, then: usize, axis: i32, reach: f32, blends: bool): u64 {
  const least = f32x4.splat(getFloat(scratch.planes + AROUND, axis) - reach);
  const most = f32x4.splat(getFloat(scratch.planes + AROUND, axis + 2) + reach);
  let slots: u64 = 0;
  const end = now + 4 * GROUP;
  do {
    const sixteen = bitsOfLanes(
      misses(now, then, 0, least, most, blends),
      misses(now, then, 16, least, most, blends),
      misses(now, then, 32, least, most, blends),
      misses(now, then, 48, least, most, blends),
    );
    slots = (slots >> 16) | (sixteen << 48);
    then += 64;
  } while ((now += 64) != end);
  return slots;
}


@inline
function isBlending(group: i32): bool {
  return isBetweenTicks() && anyWith(column.flags + group, BLENDED);
}

/** A slot that is not blended may have any previous position, which can only bring it nearer. */
@inline
function nearBox(group: i32, slots: u64, reach: f32): u64 {
  const at = group << 2;
  if (isBlending(group)) {
    slots &= ~slotsBeyond(column.y + at, previous.y + at, 1, reach, true);
    return slots ? slots & ~slotsBeyond(column.x + at, previous.x + at, 0, reach, true) : 0;
  }
  slots &= ~slotsBeyond(column.y + at, 0, 1, reach, false);
  return slots ? slots & ~slotsBeyond(column.x + at, 0, 0, reach, false) : 0;
}


@inline
function isWithin(values: usize, first: i32, axis: i32): v128 {
  const box = scratch.planes + WITHIN + 4 * axis;
  const above = f32x4.le(v128.load32_splat(box, 0), getLanes(values, first));
  return v128.and(above, f32x4.le(getLanes(values, first), v128.load32_splat(box, 8)));
}

/**
 * Writes to `scratch.block` how far inside the nearest of three planes each position is, in world units,
 * or lowers what is there to that. Three are as many as fit in registers.
 */
function lowerDepths(planes: usize, posed: i32, isFirst: bool): void {
  const ax = v128.load32_splat(planes, 0);
  const bx = v128.load32_splat(planes, 4);
  const cx = v128.load32_splat(planes, 8);
  const ay = v128.load32_splat(planes, ROW_BYTES);
  const by = v128.load32_splat(planes, ROW_BYTES + 4);
  const cy = v128.load32_splat(planes, ROW_BYTES + 8);
  const az = v128.load32_splat(planes, 2 * ROW_BYTES);
  const bz = v128.load32_splat(planes, 2 * ROW_BYTES + 4);
  const cz = v128.load32_splat(planes, 2 * ROW_BYTES + 8);
  const offsets = planes + 3 * ROW_BYTES;
  const xs = column.x + (posed << 2);
  const ys = column.y + (posed << 2);
  // In 2D the normals have no z.
  const zs = is3d ? column.z + (posed << 2) : ys;
  const out = scratch.block;
  let first = 0;
  do {
    const x = getLanes(xs, first);
    const y = getLanes(ys, first);
    const z = getLanes(zs, first);
    const a = add(add(dot(ax, x, ay, y), mul(az, z)), v128.load32_splat(offsets, 0));
    const b = add(add(dot(bx, x, by, y), mul(bz, z)), v128.load32_splat(offsets, 4));
    const c = add(add(dot(cx, x, cy, y), mul(cz, z)), v128.load32_splat(offsets, 8));
    const least = f32x4.pmin(f32x4.pmin(a, b), c);
    setLanes(out, first, isFirst ? least : f32x4.pmin(getLanes(out, first), least));
  } while ((first += 4) < GROUP);
}

/** The slots whose number in `scratch.block` is above a limit, or with a `sign` of −0 below it. NaN is neither. */
export function slotsPast(limit: f32, sign: f32): u64 {
  const flip = f32x4.splat(sign);
  const bound = v128.xor(f32x4.splat(limit), flip);
  let slots: u64 = 0;
  let at = scratch.block;
  do {
    const sixteen = bitsOfLanes(
      f32x4.lt(bound, v128.xor(v128.load(at, 0), flip)),
      f32x4.lt(bound, v128.xor(v128.load(at, 16), flip)),
      f32x4.lt(bound, v128.xor(v128.load(at, 32), flip)),
      f32x4.lt(bound, v128.xor(v128.load(at, 48), flip)),
    );
    slots = (slots >> 16) | (sixteen << 48);
  } while ((at += 64) != scratch.block + 4 * GROUP);
  return slots;
}

/** Those of some plain slots, in the current space, that are within their group's extent of the view. */
export function nearSlots(group: i32, slots: u64): u64 {
  const summary = summaryAt(group);
  const reach = summary.extent * (summary.keepsSize ? max(growth, leastGrowth) : growth);
  if (hasBoxes) return nearBox(group, slots, reach);
  const posed = displayed(group, ALL_BLOCKS, false);
  lowerDepths(scratch.planes, posed, true);
  lowerDepths(scratch.planes + 12, posed, false);
  return slots & ~slotsPast(-reach, -0.0);
}

/**
 * Of some slots that `nearSlots` has just given, at least one, those that are surely inside the view. These
 * need no matrix, which makes `inView` up to three times as fast.
 */
export function insideSlots(group: i32, slots: u64): u64 {
  if (!hasBoxes) return slots & slotsPast(sureDepth, 0);
  const blends = isBlending(group);
  let inside: u64 = 0;
  let blocks = blocksOf(slots);
  do {
    const first = group + <i32>ctz(blocks);
    let stays = v128.and(isWithin(column.x, first, 0), isWithin(column.y, first, 1));
    if (blends)
      stays = v128.and(
        stays,
        v128.and(isWithin(previous.x, first, 0), isWithin(previous.y, first, 1)),
      );
    inside |= (<u64>i32x4.bitmask(stays)) << first;
  } while ((blocks &= blocks - 1));
  return slots & inside;
}
