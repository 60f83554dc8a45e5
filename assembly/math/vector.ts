// One vector, with x, y and z in the first three lanes, and 0 in the last.

import { cross, mul, zero, zipLow } from "./lanes";


@inline
export function dot3(a: v128, b: v128): f32 {
  const terms = mul(a, b);
  return f32x4.extract_lane(terms, 0) + f32x4.extract_lane(terms, 1) + f32x4.extract_lane(terms, 2);
}

/** In float64, where the square of no float32 overflows or vanishes. */
@inline
export function lengthOf(vector: v128): f32 {
  const x = <f64>f32x4.extract_lane(vector, 0);
  const y = <f64>f32x4.extract_lane(vector, 1);
  const z = <f64>f32x4.extract_lane(vector, 2);
  return <f32>sqrt(x * x + y * y + z * z);
}

/** The same for two 2D vectors, each length in both lanes of its vector. */
@inline
export function lengthsOfPairs(pairs: v128): v128 {
  const x = f64x2.promote_low_f32x4(v128.shuffle<f32>(pairs, pairs, 0, 2, 0, 2));
  const y = f64x2.promote_low_f32x4(v128.shuffle<f32>(pairs, pairs, 1, 3, 1, 3));
  const lengths = f32x4.demote_f64x2_zero(f64x2.sqrt(f64x2.add(f64x2.mul(x, x), f64x2.mul(y, y))));
  return zipLow(lengths, lengths);
}

/** `[y, z, x]`. */
@inline
export function rolled(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 1, 2, 0, 3);
}

export function crossed(a: v128, b: v128): v128 {
  return rolled(cross(a, rolled(b), rolled(a), b));
}


@inline
export function times(vector: v128, factor: f32): v128 {
  return mul(vector, f32x4.splat(factor));
}

/** Zero stays zero. */
export function unit(vector: v128): v128 {
  const length = lengthOf(vector);
  return length > 0 ? f32x4.div(vector, f32x4.splat(length)) : zero();
}

/** The unit vector along axis 0, 1 or 2, or the quaternion that is 1 in lane 3. */
export function basis(lane: i32): v128 {
  return v128.and(i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(lane)), f32x4.splat(1));
}
