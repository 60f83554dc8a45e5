// One vector, with x, y and z in the first three lanes.

import { mul } from "./lanes";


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

/** `[y, z, x]`. */
@inline
export function rolled(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 1, 2, 0, 3);
}
