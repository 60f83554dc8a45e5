// Axes that follow a flat set of points.
//
// A box along x, y and z is mostly empty around a slanted line, curve or plane, and a search that passes
// by would open the square root of all its cells. A box along such axes is as thin as the points are.

import { shared } from "../abi/layout";
import { PROBES } from "./constants";

export const SAMPLES = 8;
const VECTOR = 24;
/** The axes are this long, so that rounding never makes a distance along them longer than it is. */
const UNIT: f64 = 1 - 1e-10;

/** The `k`th of some points that are spread over a range, and keep in step with no regular layout. */
@inline
export function sampleOf(k: i32, start: usize, end: usize): usize {
  return start + ((<usize>((<u64>(<u32>(k + 1) * 0x9e3779b1) * (end - start)) >> 32)) & ~15);
}

/** The dot product of three float64s and three float32s. */
@inline
export function along(axis: usize, point: usize): f64 {
  const flat = load<f64>(axis) * load<f32>(point) + load<f64>(axis, 8) * load<f32>(point, 4);
  return flat + load<f64>(axis, 16) * load<f32>(point, 8);
}

function dot(a: usize, b: usize): f64 {
  const flat = load<f64>(a) * load<f64>(b) + load<f64>(a, 8) * load<f64>(b, 8);
  return flat + load<f64>(a, 16) * load<f64>(b, 16);
}

/**
 * Writes three axes at `frame`, by Gram–Schmidt on a few of the points. Returns whether their box is much
 * smaller than one of these `sides`.
 */
export function findFrame(frame: usize, start: usize, end: usize, sides: v128): bool {
  const width = <f64>f32x4.extract_lane(sides, 0);
  const height = <f64>f32x4.extract_lane(sides, 1);
  const depth = <f64>f32x4.extract_lane(sides, 2);
  // No side counts as thinner than this, and short vectors along x, y and z give any axes that are missing.
  const thinnest = (width + height + depth) / 1024;
  const size = abs(load<f32>(start)) + abs(load<f32>(start, 4)) + abs(load<f32>(start, 8));
  if (!(thinnest > 0 && thinnest + size < 1e30)) return false;
  const first = shared.bulk + PROBES;
  const last = first + VECTOR * (SAMPLES + 3);
  for (let k = 0, at = first; at < last; k++) {
    const point = sampleOf(k, start, end);
    for (let i = 0; i < 3; i++, at += 8) {
      const offset = <f64>load<f32>(point + 4 * i) - <f64>load<f32>(start + 4 * i);
      store<f64>(at, k < SAMPLES ? offset : k - SAMPLES == i ? thinnest : 0);
    }
  }
  let volume: f64 = 8;
  for (let axis = frame; axis < frame + 3 * VECTOR; axis += VECTOR) {
    let longest = first;
    for (let at = first; at < last; at += VECTOR)
      if (dot(at, at) > dot(longest, longest)) longest = at;
    const length = sqrt(dot(longest, longest));
    for (let i = 0; i < VECTOR; i += 8)
      store<f64>(axis + i, (UNIT * load<f64>(longest + i)) / length);
    for (let at = first; at < last; at += VECTOR) {
      const share = dot(at, axis) / (UNIT * UNIT);
      for (let i = 0; i < VECTOR; i += 8)
        store<f64>(at + i, load<f64>(at + i) - share * load<f64>(axis + i));
    }
    volume *= length;
  }
  return volume < max(width, thinnest) * max(height, thinnest) * max(depth, thinnest);
}
