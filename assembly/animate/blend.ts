// Blending two bundles by a weight. Quaternions need no trigonometry for it.
//
// Slerp weighs its ends by sin(tθ)/sin θ, for t = 1 − weight and t = weight. That is a power series in
// cos θ − 1 whose coefficients depend on t alone, so all the tracks of an instance share them.

import { ANGLE } from "../abi/curves";
import { add, dot, mul, sub } from "../math/lanes";
import { part, setPart } from "../math/quaternion";
import { shorterTurn } from "../math/trig";

const TERMS = 7;
export const SERIES_BYTES = 16 * TERMS;

/**
 * For each term i after the first: i², and 1/(i(2i + 1)). The last also stands for the rest, which
 * about halve each time at the widest arc. Then 1, a floor for squared lengths, and 180°.
 */
// prettier-ignore
const CONSTANTS = memory.data<f32>([
  1, 1.0 / 3, 4, 1.0 / 10, 9, 1.0 / 21, 16, 1.0 / 36, 25, 1.0 / 55, 36, 1.87 / 78, 1, 1e-37, 180,
]);

/** Writes the series for a weight: lane 0 is that of the start, and lane 1 that of the end. */
export function prepareBlend(series: usize, weight: f32): void {
  const t = f32x4.replace_lane(f32x4.splat(weight), 0, 1 - weight);
  let term = t;
  v128.store(series, term);
  for (let i = 1, pair = CONSTANTS; i < TERMS; i++, pair += 8) {
    term = mul(term, mul(sub(mul(t, t), v128.load32_splat(pair, 0)), v128.load32_splat(pair, 4)));
    v128.store(series + (i << 4), term);
  }
}


@inline
export function one(): v128 {
  return v128.load32_splat(CONSTANTS, 48);
}

/** 1 over the length of each quaternion. Zero stays zero when multiplied by it. */
@inline
export function inverseLength(x: v128, y: v128, z: v128, w: v128): v128 {
  const square = f32x4.pmax(
    add(dot(x, x, y, y), dot(z, z, w, w)),
    v128.load32_splat(CONSTANTS, 52),
  );
  return f32x4.div(one(), f32x4.sqrt(square));
}


@inline
function line(series: usize, x: v128): v128 {
  return add(v128.load32_splat(series, 0), mul(v128.load32_splat(series, 16), x));
}

/** The share of the start (`end` is 0) or of the end (1), for arcs whose cosines are `x` + 1. */
@inline
function shareOf(series: usize, end: i32, x: v128): v128 {
  const terms = series + (end << 2);
  const x2 = mul(x, x);
  const low = add(line(terms, x), mul(line(terms + 32, x), x2));
  const high = add(line(terms + 64, x), mul(v128.load32_splat(terms, 96), x2));
  return add(low, mul(high, mul(x2, x2)));
}

/** Numbers or angles, as `kind` says, `weight` of the way from `from` to `to`. */
@inline
export function blendNumbers(from: v128, to: v128, weight: v128, kind: i32): v128 {
  const plain = dot(from, sub(one(), weight), to, weight);
  if (kind != ANGLE) return plain;
  const wraps = f32x4.gt(f32x4.abs(sub(to, from)), v128.load32_splat(CONSTANTS, 56));
  if (!v128.any_true(wraps)) return plain;
  const turned = add(from, mul(shorterTurn(from, to), weight));
  return v128.bitselect(shorterTurn(i32x4.splat(0), turned), plain, wraps);
}

/** The dot products of two bundles of quaternions. */
@inline
export function productOf(a: usize, b: usize): v128 {
  return add(
    dot(part(a, 0), part(b, 0), part(a, 1), part(b, 1)),
    dot(part(a, 2), part(b, 2), part(a, 3), part(b, 3)),
  );
}

/**
 * Writes two vectors at `shares`: what slerp multiplies its start and its end by, along the shorter arc and for
 * the weight of `series`. The ends have this dot `product` once they have unit length.
 */
@inline
export function findShares(shares: usize, product: v128, series: usize): void {
  const size = f32x4.abs(product);
  const below = sub(size, one());
  setPart(shares, 0, shareOf(series, 0, below));
  setPart(shares, 1, v128.xor(shareOf(series, 1, below), v128.xor(product, size)));
}

/** Changes them, so that the lanes of `steps` get the end exactly where it `takes`, and otherwise the start. */
@inline
export function stepShares(shares: usize, steps: v128, takes: v128): void {
  setPart(shares, 0, v128.bitselect(v128.andnot(one(), takes), part(shares, 0), steps));
  setPart(shares, 1, v128.bitselect(v128.and(one(), takes), part(shares, 1), steps));
}

/** `out` may be either end. */
@inline
export function mixQuaternions(out: usize, from: usize, to: usize, stays: v128, comes: v128): void {
  setPart(out, 0, dot(part(from, 0), stays, part(to, 0), comes));
  setPart(out, 1, dot(part(from, 1), stays, part(to, 1), comes));
  setPart(out, 2, dot(part(from, 2), stays, part(to, 2), comes));
  setPart(out, 3, dot(part(from, 3), stays, part(to, 3), comes));
}
