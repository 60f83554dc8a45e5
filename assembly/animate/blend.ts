// Blending quaternions that each fill one vector, without trigonometry.
//
// Slerp weighs its ends by sin(tθ)/sin θ, for t = 1 − weight and t = weight. That is a power series in
// cos θ − 1 whose coefficients depend on t alone, so all the tracks of an instance share them.

import { add, dot, mul, sub } from "../math/lanes";

const TERMS = 7;
/** The last term stands for the rest too, which about halve each time at the widest arc. */
const TAIL: f32 = 1.87;

/** The sum of the four lanes, in each of them. */
@inline
function total(lanes: v128): v128 {
  const pairs = add(lanes, v128.shuffle<f32>(lanes, lanes, 1, 0, 3, 2));
  return add(pairs, v128.shuffle<f32>(pairs, pairs, 2, 3, 0, 1));
}

/** Zero is no turn, as it is in a local matrix. */
@inline
export function unit(q: v128): v128 {
  const square = total(mul(q, q));
  if (f32x4.extract_lane(square, 0) < 1e-37) return f32x4(0, 0, 0, 1);
  return f32x4.div(q, f32x4.sqrt(square));
}

/** Writes the series for a weight: lane 0 is that of the start, and lane 1 that of the end. */
export function prepareBlend(series: usize, weight: f32): void {
  const t = f32x4.replace_lane(f32x4.splat(weight), 0, 1 - weight);
  let term = t;
  v128.store(series, term);
  for (let i = 1; i < TERMS; i++) {
    const factor = (i == TERMS - 1 ? TAIL : 1) / <f32>(i * (2 * i + 1));
    term = mul(term, mul(sub(mul(t, t), f32x4.splat(<f32>(i * i))), f32x4.splat(factor)));
    v128.store(series + (i << 4), term);
  }
}

/** Slerp along the shorter arc. Both ends have unit length. */
@inline
export function blend(from: v128, to: v128, series: usize): v128 {
  const cos = total(mul(from, to));
  const size = f32x4.abs(cos);
  const x = sub(size, f32x4.splat(1));
  const x2 = mul(x, x);
  const low = add(v128.load(series, 0), dot(v128.load(series, 16), x, v128.load(series, 32), x2));
  const middle = add(v128.load(series, 48), mul(v128.load(series, 64), x));
  const high = add(v128.load(series, 80), mul(v128.load(series, 96), x));
  const shares = add(low, mul(mul(x2, x), add(middle, mul(high, x2))));
  const nearer = v128.xor(to, v128.xor(cos, size));
  const ofFrom = v128.shuffle<f32>(shares, shares, 0, 0, 0, 0);
  return dot(from, ofFrom, nearer, v128.shuffle<f32>(shares, shares, 1, 1, 1, 1));
}
