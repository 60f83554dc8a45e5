// One rotation, as a quaternion with x, y, z and w in the lanes.

import { add, mul, sub } from "../math/lanes";
import { basis, crossed, dot3, lengthOf, times, unit } from "../math/vector";

export function inverse(q: v128): v128 {
  return mul(q, f32x4(-1, -1, -1, 1));
}

/** `b`, and then `a`. */
export function product(a: v128, b: v128): v128 {
  const aw = f32x4.extract_lane(a, 3);
  const bw = f32x4.extract_lane(b, 3);
  const vector = add(add(times(b, aw), times(a, bw)), crossed(a, b));
  return f32x4.replace_lane(vector, 3, aw * bw - dot3(a, b));
}

/** Where `q` takes axis 0, 1 or 2, times the square of its length. */
export function turnedAxis(q: v128, axis: i32): v128 {
  return f32x4.replace_lane(product(product(q, basis(axis)), inverse(q)), 3, 0);
}

/** The rotation that takes +x along `first`, and +y as near `second` as it can. */
export function rotationOf(first: v128, second: v128): v128 {
  const x = unit(first);
  let y = unit(crossed(crossed(x, unit(second)), x));
  for (let axis = 1; axis < 3 && lengthOf(y) == 0; axis++) {
    y = unit(crossed(crossed(x, basis(axis)), x));
  }
  const z = crossed(x, y);
  // Each candidate is the quaternion times one of its parts, and the largest part is the most exact.
  const spin = add(add(crossed(basis(0), x), crossed(basis(1), y)), crossed(basis(2), z));
  const trace = f32x4.extract_lane(x, 0) + f32x4.extract_lane(y, 1) + f32x4.extract_lane(z, 2);
  let size = trace + 1;
  let q = f32x4.replace_lane(spin, 3, size);
  for (let axis = 0; axis < 3 && size < 1; axis++) {
    const along = basis(axis);
    const turned = axis == 0 ? x : axis == 1 ? y : z;
    const own = dot3(turned, along) * 2 - trace + 1;
    if (own <= size) continue;
    size = own;
    const row = f32x4(dot3(x, along), dot3(y, along), dot3(z, along), dot3(spin, along));
    q = sub(add(turned, row), times(along, trace - 1));
  }
  return f32x4.div(q, f32x4.splat(copysign<f32>(2 * sqrt(size), f32x4.extract_lane(q, 3))));
}
