// A node's content rectangle under a matrix: the parallelogram `corner + s·u + t·v`, for s and t
// from 0 to 1. These formulas work lane by lane, so they serve both one node (a lane for each
// coordinate) and four nodes (a lane for each node), and the two agree to the bit.

import { getSplat } from "../abi/access";
import { column, trait } from "../abi/layout";
import { add, areFinite, dot, mul, sub, zero } from "../math/lanes";
import { axisOf, originOf } from "../math/matrices";

/** Edges that are parallel to within this share are rounding noise on a line. */
const FLAT: f64 = 4.8e-7;
export const ALL_BUT_SIGN = memory.data<i32>([0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff], 16);
/** Edges that are not parallel to within this share, nor tiny, are plainly open. The rest is left to `spansArea`. */
const PLAINLY_OPEN = memory.data<f32>([1e-3, 1e-30]);


@inline
export function cornerFromAnchor(origin: v128, u: v128, v: v128, ax: v128, ay: v128): v128 {
  return sub(origin, dot(u, ax, v, ay));
}


@inline
export function lowest(corner: v128, u: v128, v: v128): v128 {
  return add(corner, add(f32x4.pmin(u, zero()), f32x4.pmin(v, zero())));
}


@inline
export function highest(corner: v128, u: v128, v: v128): v128 {
  return add(corner, add(f32x4.pmax(u, zero()), f32x4.pmax(v, zero())));
}

/** The view's sides are finite, which also keeps out the quads whose corner is not. */
@inline
export function meetsAlong(sides: usize, corner: v128, u: v128, v: v128): v128 {
  const reaches = f32x4.ge(highest(corner, u, v), v128.load(sides, 0));
  return v128.and(reaches, f32x4.le(lowest(corner, u, v), v128.load(sides, 32)));
}


@inline
export function arePlainlyOpen(ux: v128, uy: v128, vx: v128, vy: v128): v128 {
  const keep = v128.load(ALL_BUT_SIGN);
  const along = mul(ux, vy);
  const against = mul(uy, vx);
  const share = mul(v128.and(add(along, against), keep), v128.load32_splat(PLAINLY_OPEN, 0));
  return f32x4.gt(
    v128.and(sub(along, against), keep),
    add(share, v128.load32_splat(PLAINLY_OPEN, 4)),
  );
}

// One node's quad, with x, y and (if `wide`) z in the lanes.

@inline
export function edgeU(matrix: usize, index: i32, wide: bool): v128 {
  return mul(axisOf(matrix, 0, wide), getSplat(column.width, index));
}


@inline
export function edgeV(matrix: usize, index: i32, wide: bool): v128 {
  return mul(axisOf(matrix, 1, wide), getSplat(column.height, index));
}


@inline
export function cornerOf(matrix: usize, index: i32, u: v128, v: v128, wide: bool): v128 {
  const origin = originOf(matrix, wide);
  if (trait.pivotsAtAnchor) return origin;
  return cornerFromAnchor(
    origin,
    u,
    v,
    getSplat(column.anchorX, index),
    getSplat(column.anchorY, index),
  );
}

/** Whether all that `pack` would write of a quad is finite. */
@inline
export function isFiniteQuad(matrix: usize, corner: v128, u: v128, v: v128, wide: bool): bool {
  const flat = add(add(sub(corner, corner), sub(u, u)), sub(v, v));
  return areFinite(wide ? add(flat, axisOf(matrix, 2, true)) : flat);
}

/** Whether the first two lanes of the edges span an area. In float64 the products are exact. */
export function spansArea(u: v128, v: v128): bool {
  const along = <f64>f32x4.extract_lane(u, 0) * f32x4.extract_lane(v, 1);
  const against = <f64>f32x4.extract_lane(u, 1) * f32x4.extract_lane(v, 0);
  return abs(along - against) > (FLAT / 2) * abs(along + against);
}
