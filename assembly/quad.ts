// A node's content rectangle under a matrix: the parallelogram `corner + s·u + t·v`, for s and t
// from 0 to 1. These formulas work lane by lane, so they serve both one node (a lane for each
// coordinate) and four nodes (a lane for each node), and the two agree to the bit.

import { add, dot, mul, sub, zero } from "./lanes";
import { at, getSplat } from "./layout";

/**
 * A quad whose area is more than this share of the square of its edges' summed lengths plainly has
 * area. Anything thinner is left to `measure`.
 */
export const PLUMP: f32 = 1e-3;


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
