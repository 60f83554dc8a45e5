// Scene-wide queries: one pass over the draw order, four nodes at a time, keeps those that have area
// and whose world box meets `box`.

import { storeFourAffine } from "./affine";
import { covers, measure } from "./bounds";
import { add, cross, highHalves, lowHalves, mul, zipHigh, zipLow } from "./lanes";
import { at, getFour, getInt, is3d, setInt, startsAtCorner } from "./layout";
import { matrixAt } from "./matrices";
import { cornerFromAnchor, cornerOf, edgeU, edgeV, highest, lowest, PLUMP } from "./quad";

const CONSECUTIVE = memory.data<i32>([0, 1, 2, 3], 16);
const ALL_BUT_SIGN = memory.data<i32>([0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff], 16);
const PLUMP_SHARE = memory.data<f32>([PLUMP]);
const SIDES = memory.data(64, 16);


@inline
function gather(column: usize, n0: i32, n1: i32, n2: i32, n3: i32): v128 {
  let lanes = v128.load32_zero(column + (n0 << 2));
  lanes = v128.load32_lane(column + (n1 << 2), lanes, 1);
  lanes = v128.load32_lane(column + (n2 << 2), lanes, 2);
  return v128.load32_lane(column + (n3 << 2), lanes, 3);
}

/** `[c0, c1, d0, d1]` of two matrices. */
@inline
function zipYAxes(m0: usize, m1: usize, wide: bool): v128 {
  if (wide) return zipLow(v128.load(m0, 16), v128.load(m1, 16));
  return zipHigh(v128.load(m0), v128.load(m1));
}

/** `[tx0, tx1, ty0, ty1]` of two matrices. */
@inline
function zipOrigins(m0: usize, m1: usize, wide: bool): v128 {
  if (wide) return zipLow(v128.load(m0, 48), v128.load(m1, 48));
  return zipLow(v128.load(m0, 16), v128.load(m1, 16));
}


@inline
function meetsAlong(axis: i32, corner: v128, u: v128, v: v128): v128 {
  const reaches = f32x4.ge(highest(corner, u, v), v128.load(SIDES + (axis << 4), 0));
  return v128.and(reaches, f32x4.le(lowest(corner, u, v), v128.load(SIDES + (axis << 4), 32)));
}


@inline
function arePlump(ux: v128, uy: v128, vx: v128, vy: v128): v128 {
  const keep = v128.load(ALL_BUT_SIGN);
  const size = add(
    add(v128.and(ux, keep), v128.and(uy, keep)),
    add(v128.and(vx, keep), v128.and(vy, keep)),
  );
  const least = mul(mul(size, size), v128.load32_splat(PLUMP_SHARE));
  return f32x4.gt(v128.and(cross(ux, vy, uy, vx), keep), least);
}

function hasArea(node: i32): bool {
  // Most nodes that are not plump are mere groups, with no size.
  return getInt(at.width, node) != 0 && measure(matrixAt(at.world, node, is3d), node);
}

/** Of the four entries just written from position `count`, keeps those that meet and have area. */
function compact(indices: usize, quads: usize, count: i32, meets: i32, plump: i32): i32 {
  const first = count;
  do {
    const source = first + ctz(meets);
    const node = getInt(indices, source);
    if (!(plump & meets & -meets) && !hasArea(node)) continue;
    setInt(indices, count, node);
    if (quads) {
      const from = matrixAt(quads, source, false);
      const to = matrixAt(quads, count, false);
      v128.store(to, v128.load(from));
      store<u64>(to, load<u64>(from, 16), 16);
    }
    count++;
  } while ((meets &= meets - 1));
  return count;
}


@inline
function selectAs(drawnCount: i32, indices: usize, quads: usize, wide: bool): i32 {
  const atCorner = startsAtCorner();
  const end = at.order + (drawnCount << 2);
  let count = 0;
  let entry = at.order;
  do {
    const n0 = load<i32>(entry, 0);
    const m0 = matrixAt(at.world, n0, wide);
    let m1: usize, m2: usize, m3: usize;
    let width: v128, height: v128, anchorX: v128, anchorY: v128;
    const offsets = i32x4.sub(v128.load(entry), v128.load32_splat(entry));
    if (i32x4.bitmask(i32x4.eq(offsets, v128.load(CONSECUTIVE))) == 15) {
      m1 = matrixAt(m0, 1, wide);
      m2 = matrixAt(m0, 2, wide);
      m3 = matrixAt(m0, 3, wide);
      width = getFour(at.width, n0);
      height = getFour(at.height, n0);
      anchorX = getFour(at.anchorX, n0);
      anchorY = getFour(at.anchorY, n0);
    } else {
      const n1 = load<i32>(entry, 4);
      const n2 = load<i32>(entry, 8);
      const n3 = load<i32>(entry, 12);
      m1 = matrixAt(at.world, n1, wide);
      m2 = matrixAt(at.world, n2, wide);
      m3 = matrixAt(at.world, n3, wide);
      width = gather(at.width, n0, n1, n2, n3);
      height = gather(at.height, n0, n1, n2, n3);
      anchorX = gather(at.anchorX, n0, n1, n2, n3);
      anchorY = gather(at.anchorY, n0, n1, n2, n3);
    }
    const abLow = zipLow(v128.load(m0), v128.load(m1));
    const cdLow = zipYAxes(m0, m1, wide);
    const abHigh = zipLow(v128.load(m2), v128.load(m3));
    const cdHigh = zipYAxes(m2, m3, wide);
    const originLow = zipOrigins(m0, m1, wide);
    const originHigh = zipOrigins(m2, m3, wide);

    // Neighbours in the draw order tend to be near each other, so the branches are mostly predicted.
    const ux = mul(lowHalves(abLow, abHigh), width);
    const vx = mul(lowHalves(cdLow, cdHigh), height);
    let x = lowHalves(originLow, originHigh);
    if (!atCorner) x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
    let meets = meetsAlong(0, x, ux, vx);
    if (!i32x4.bitmask(meets)) continue;

    const uy = mul(highHalves(abLow, abHigh), width);
    const vy = mul(highHalves(cdLow, cdHigh), height);
    let y = highHalves(originLow, originHigh);
    if (!atCorner) y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
    meets = v128.and(meets, meetsAlong(1, y, uy, vy));
    if (!i32x4.bitmask(meets)) continue;

    v128.store(indices + (count << 2), v128.load(entry));
    if (quads) storeFourAffine(matrixAt(quads, count, false), ux, uy, vx, vy, x, y);
    const plump = arePlump(ux, uy, vx, vy);
    if (i32x4.bitmask(v128.and(meets, plump)) == 15) count += 4;
    else count = compact(indices, quads, count, i32x4.bitmask(meets), i32x4.bitmask(plump));
  } while ((entry += 16) < end);
  return count;
}

function selectAffine(drawnCount: i32, indices: usize, quads: usize): i32 {
  return selectAs(drawnCount, indices, quads, false);
}

function selectMat4(drawnCount: i32, indices: usize, quads: usize): i32 {
  return selectAs(drawnCount, indices, quads, true);
}

/**
 * Writes the nodes that are kept to `indices`, and returns how many. Unless `quads` is 0, the 2D
 * matrices that take the unit square to their world quads go there.
 */
export function selectDrawn(drawnCount: i32, indices: usize, quads: usize): i32 {
  for (let side = 0; side < 4; side++) {
    // A finite box also keeps out the quads whose corner is not finite.
    const value = max(min(load<f32>(at.box + (side << 2)), f32.MAX_VALUE), -f32.MAX_VALUE);
    v128.store(SIDES + (side << 4), f32x4.splat(value));
  }
  return is3d ? selectMat4(drawnCount, indices, quads) : selectAffine(drawnCount, indices, quads);
}

/** Drops the nodes of `list` that do not cover the point. Returns how many are left. */
export function keepCovering(list: usize, count: i32, x: f32, y: f32): i32 {
  let kept = 0;
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    if (covers(matrixAt(at.world, node, is3d), node, x, y)) setInt(list, kept++, node);
  }
  return kept;
}

/** Writes, for each node of `list`, the 4×4 matrix that takes the unit square to its world quad. */
export function packMat4(list: usize, count: i32, out: usize): void {
  const atCorner = startsAtCorner();
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    const world = matrixAt(at.world, node, is3d);
    const u = edgeU(world, node, is3d);
    const v = edgeV(world, node, is3d);
    const corner = cornerOf(world, node, u, v, is3d, atCorner);
    const quad = matrixAt(out, position, true);
    v128.store(quad, u, 0);
    v128.store(quad, v, 16);
    v128.store(quad, is3d ? v128.load(world, 32) : f32x4(0, 0, 1, 0), 32);
    v128.store(quad, is3d ? corner : lowHalves(corner, f32x4(0, 1, 0, 0)), 48);
  }
}
