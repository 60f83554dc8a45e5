// Blending sampled quaternions into the scene's, four at a time and without trigonometry.
//
// Slerp weighs its ends by sin(tθ)/sin θ, for t = 1 − weight and t = weight. That is a power series in
// cos θ − 1 whose coefficients depend on t alone, so all the tracks of an instance share them.

import { add, dot, mul, sub } from "../math/lanes";

const TERMS = 7;
/**
 * For each term i after the first: i², and 1/(i(2i + 1)). The last also stands for the rest, which
 * about halve each time at the widest arc. Then 1, and a floor for squared lengths.
 */
// prettier-ignore
const CONSTANTS = memory.data<f32>([
  1, 1.0 / 3, 4, 1.0 / 10, 9, 1.0 / 21, 16, 1.0 / 36, 25, 1.0 / 55, 36, 1.87 / 78, 1, 1e-37,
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
export function shareOf(series: usize, end: i32, x: v128): v128 {
  const terms = series + (end << 2);
  const x2 = mul(x, x);
  const low = add(line(terms, x), mul(line(terms + 32, x), x2));
  const high = add(line(terms + 64, x), mul(v128.load32_splat(terms, 96), x2));
  return add(low, mul(high, mul(x2, x2)));
}
