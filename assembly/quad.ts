// A node's content rectangle under a matrix: the parallelogram `corner + s·u + t·v`, for s and t
// from 0 to 1. These formulas work lane by lane, so they serve both one node (a lane for each
// coordinate) and four nodes (a lane for each node), and the two agree to the bit.

import { add, dot, mul, sub, zero } from "./lanes";
import { at, getSplat } from "./layout";

const ALL_BUT_SIGN = 0x7fffffff;
/** The bits of 2⁻²². Edges that are parallel to about twice this are rounding noise on a line. */
const FLAT = 0x34800000;
const CONSTANTS = memory.data<i32>(
  [ALL_BUT_SIGN, ALL_BUT_SIGN, ALL_BUT_SIGN, ALL_BUT_SIGN, FLAT, FLAT, FLAT, FLAT],
  16,
);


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


@inline
function magnitude(x: v128): v128 {
  return v128.and(x, v128.load(CONSTANTS, 0));
}

/** Whether these edges are finite and span an area. */
@inline
export function hasArea(ux: v128, uy: v128, vx: v128, vy: v128): v128 {
  // With `u` scaled to about unit length, the products neither overflow nor underflow. An infinite
  // edge makes both sides infinite or NaN, and so fails the comparison.
  const length = add(magnitude(ux), magnitude(uy));
  const along = mul(f32x4.div(ux, length), vy);
  const against = mul(f32x4.div(uy, length), vx);
  const noise = mul(magnitude(add(along, against)), v128.load(CONSTANTS, 16));
  return f32x4.gt(magnitude(sub(along, against)), noise);
}

// One node's quad, with x, y and (if `wide`) z in the lanes.

@inline
function columnOf(matrix: usize, affineOffset: i32, mat4Offset: i32, wide: bool): v128 {
  return wide ? v128.load(matrix + mat4Offset) : v128.load64_zero(matrix + affineOffset);
}


@inline
export function edgeU(matrix: usize, index: i32, wide: bool): v128 {
  return mul(columnOf(matrix, 0, 0, wide), getSplat(at.width, index));
}


@inline
export function edgeV(matrix: usize, index: i32, wide: bool): v128 {
  return mul(columnOf(matrix, 8, 16, wide), getSplat(at.height, index));
}


@inline
export function cornerOf(
  matrix: usize,
  index: i32,
  u: v128,
  v: v128,
  wide: bool,
  atCorner: bool,
): v128 {
  const origin = columnOf(matrix, 16, 48, wide);
  if (atCorner) return origin;
  return cornerFromAnchor(origin, u, v, getSplat(at.anchorX, index), getSplat(at.anchorY, index));
}
