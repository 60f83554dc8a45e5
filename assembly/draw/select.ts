// The second step of a query: one pass in slot order keeps the candidates that meet the view. It
// lists them, and notes them in the set `shared.kept`.

import { getFour, getInt, setInt } from "../abi/access";
import { getBits, setBits } from "../abi/bits";
import { GROUP, MATRIX_VIEW, RECT_VIEW } from "../abi/constants";
import { column, is3d, scratch, shared, trait } from "../abi/layout";
import { blocksOf, lowestSlot } from "../abi/masks";
import { storeFourAffine } from "../math/affine";
import {
  add,
  areFinite,
  cross,
  highHalves,
  lowHalves,
  mul,
  zero,
  zipHigh,
  zipLow,
} from "../math/lanes";
import { matrixAt } from "../math/matrices";
import {
  cornerFromAnchor,
  cornerOf,
  edgeU,
  edgeV,
  highest,
  isFiniteQuad,
  lowest,
  spansArea,
} from "./quad";
import { distanceOnRay, isInFrustum, side } from "./view";

const CONSECUTIVE = memory.data<i32>([0, 1, 2, 3], 16);
const ALL_BUT_SIGN = memory.data<i32>([0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff], 16);
/**
 * A quad whose area is more than this share of the square of its edges' summed lengths is plainly
 * open. Anything thinner is left to `spansArea`.
 */
const PLAINLY_OPEN = memory.data<f32>([1e-3]);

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

/** The view's sides are finite, which also keeps out the quads whose corner is not. */
@inline
function meetsAlong(sides: usize, corner: v128, u: v128, v: v128): v128 {
  const reaches = f32x4.ge(highest(corner, u, v), v128.load(sides, 0));
  return v128.and(reaches, f32x4.le(lowest(corner, u, v), v128.load(sides, 32)));
}


@inline
function arePlainlyOpen(ux: v128, uy: v128, vx: v128, vy: v128): i32 {
  const keep = v128.load(ALL_BUT_SIGN);
  const size = add(
    add(v128.and(ux, keep), v128.and(uy, keep)),
    add(v128.and(vx, keep), v128.and(vy, keep)),
  );
  const least = mul(mul(size, size), v128.load32_splat(PLAINLY_OPEN));
  return i32x4.bitmask(f32x4.gt(v128.and(cross(ux, vy, uy, vx), keep), least));
}

/** Whether the z axes and the origins of four 3D matrices are finite, which their boxes do not show. */
@inline
function areDeepFinite(m: usize): bool {
  const low = add(
    add(v128.load(m, 32), v128.load(m, 48)),
    add(v128.load(m, 96), v128.load(m, 112)),
  );
  const high = add(
    add(v128.load(m, 160), v128.load(m, 176)),
    add(v128.load(m, 224), v128.load(m, 240)),
  );
  return areFinite(add(low, high));
}

/** Inlined, though rare: a call would have the loop save its vectors for every block. */
@inline
function isOpen(node: i32, wide: bool): bool {
  const world = matrixAt(column.world, node, wide);
  const u = edgeU(world, node, wide);
  const v = edgeV(world, node, wide);
  return (
    isFiniteQuad(world, cornerOf(world, node, u, v, wide), u, v, wide) &&
    inline.always(spansArea(u, v))
  );
}

/** Writes two quads and their nodes at position `count`, and returns it past those that are kept. */
@inline
function keepTwo(
  indices: usize,
  quads: usize,
  count: i32,
  node: i32,
  lanes: i32,
  us: v128,
  vs: v128,
  corners: v128,
): i32 {
  const next = count + (lanes & 1);
  setInt(indices, count, node);
  setInt(indices, next, node + 1);
  if (quads) {
    v128.store(matrixAt(quads, count, false), lowHalves(us, vs));
    v128.store64_lane(matrixAt(quads, count, false), corners, 0, 16);
    v128.store(matrixAt(quads, next, false), highHalves(us, vs));
    v128.store64_lane(matrixAt(quads, next, false), corners, 1, 16);
  }
  return next + ((lanes >> 1) & 1);
}


@inline
function selectBoxesAs(start: i32, end: i32, indices: usize, quads: usize, wide: bool): i32 {
  const atCorner = trait.pivotsAtAnchor;
  const sides = scratch.axes;
  for (let which = 0; which < 4; which++) v128.store(sides + (which << 4), side(which));
  let count = 0;
  for (let group = start; group < end; group += GROUP) {
    const candidates = getBits(shared.candidates, group);
    let kept: u64 = 0;
    for (let blocks = blocksOf(candidates); blocks; blocks &= blocks - 1) {
      const first = lowestSlot(group, blocks);
      const m0 = matrixAt(column.world, first, wide);
      const m1 = matrixAt(m0, 1, wide);
      const m2 = matrixAt(m0, 2, wide);
      const m3 = matrixAt(m0, 3, wide);
      const width = getFour(column.width, first);
      const height = getFour(column.height, first);
      const abLow = zipLow(v128.load(m0), v128.load(m1));
      const cdLow = zipYAxes(m0, m1, wide);
      const abHigh = zipLow(v128.load(m2), v128.load(m3));
      const cdHigh = zipYAxes(m2, m3, wide);
      const originLow = zipOrigins(m0, m1, wide);
      const originHigh = zipOrigins(m2, m3, wide);

      // Neighbouring slots tend to be near each other, so the branches are mostly predicted.
      const ux = mul(lowHalves(abLow, abHigh), width);
      const vx = mul(lowHalves(cdLow, cdHigh), height);
      let x = lowHalves(originLow, originHigh);
      if (!atCorner)
        x = cornerFromAnchor(
          x,
          ux,
          vx,
          getFour(column.anchorX, first),
          getFour(column.anchorY, first),
        );
      const across = meetsAlong(sides, x, ux, vx);
      if (!i32x4.bitmask(across)) continue;

      const uy = mul(highHalves(abLow, abHigh), width);
      const vy = mul(highHalves(cdLow, cdHigh), height);
      let y = highHalves(originLow, originHigh);
      if (!atCorner)
        y = cornerFromAnchor(
          y,
          uy,
          vy,
          getFour(column.anchorX, first),
          getFour(column.anchorY, first),
        );
      const meets = v128.and(across, meetsAlong(sides + 16, y, uy, vy));
      let lanes = i32x4.bitmask(meets) & (<i32>(candidates >> first));
      if (!lanes) continue;

      let open = arePlainlyOpen(ux, uy, vx, vy);
      if (wide && !areDeepFinite(m0)) open = 0;
      if ((lanes & open) == 15) {
        kept |= (<u64>15) << first;
        v128.store(indices + (count << 2), i32x4.add(i32x4.splat(first), v128.load(CONSECUTIVE)));
        if (quads) storeFourAffine(matrixAt(quads, count, false), ux, uy, vx, vy, x, y);
        count += 4;
      } else {
        // Most quads that are not plainly open are mere groups, with no size.
        const doubtful = lanes & ~open & i32x4.bitmask(f32x4.ne(width, zero()));
        lanes &= open;
        for (let rest = doubtful; rest; rest &= rest - 1)
          if (isOpen(first + ctz(rest), wide)) lanes |= rest & -rest;
        kept |= (<u64>lanes) << first;
        count = keepTwo(
          indices,
          quads,
          count,
          first,
          lanes,
          zipLow(ux, uy),
          zipLow(vx, vy),
          zipLow(x, y),
        );
        count = keepTwo(
          indices,
          quads,
          count,
          first + 2,
          lanes >> 2,
          zipHigh(ux, uy),
          zipHigh(vx, vy),
          zipHigh(x, y),
        );
      }
    }
    setBits(shared.kept, group, kept);
  }
  return count;
}

function selectAffine(start: i32, end: i32, indices: usize, quads: usize): i32 {
  return selectBoxesAs(start, end, indices, quads, false);
}

function selectMat4(start: i32, end: i32, indices: usize, quads: usize): i32 {
  return selectBoxesAs(start, end, indices, quads, true);
}

function selectOneByOne(start: i32, end: i32, kind: i32, indices: usize): i32 {
  let count = 0;
  for (let group = start; group < end; group += GROUP) {
    let kept = getBits(shared.candidates, group);
    for (let slots = kept; slots; slots &= slots - 1) {
      const node = lowestSlot(group, slots);
      const meets =
        getInt(column.width, node) &&
        (kind == MATRIX_VIEW ? isInFrustum(node) : distanceOnRay(node) >= 0);
      if (meets) setInt(indices, count++, node);
      else kept ^= slots & -slots;
    }
    setBits(shared.kept, group, kept);
  }
  return count;
}

/**
 * Writes the nodes of a range of groups that are kept to `indices`, and returns how many. For a RECT_VIEW, unless `quads` is 0, the 2D matrices that take the unit
 * square to their world quads go there.
 */
export function selectCandidates(
  start: i32,
  end: i32,
  kind: i32,
  indices: usize,
  quads: usize,
): i32 {
  if (kind != RECT_VIEW) return selectOneByOne(start, end, kind, indices);
  return is3d ? selectMat4(start, end, indices, quads) : selectAffine(start, end, indices, quads);
}
