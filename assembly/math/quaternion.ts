// Four quaternions at an address: a vector of their x, then of their y, z and w.

import { scratch } from "../abi/layout";
import { add, dot, mul, sub, zero } from "./lanes";
import { directions, sincos } from "./trig";

export const QUATERNIONS_BYTES = 64;


@inline
export function part(q: usize, which: i32): v128 {
  return v128.load(q + (which << 4));
}


@inline
export function setPart(q: usize, which: i32, lanes: v128): void {
  v128.store(q + (which << 4), lanes);
}

function dot4(a: usize, b: usize): v128 {
  const low = dot(part(a, 0), part(b, 0), part(a, 1), part(b, 1));
  return add(low, dot(part(a, 2), part(b, 2), part(a, 3), part(b, 3)));
}

/** Zero stays zero. */
export function normalize(q: usize): void {
  const size = f32x4.pmax(f32x4.sqrt(dot4(q, q)), f32x4.splat(1e-30));
  for (let which = 0; which < 4; which++) setPart(q, which, f32x4.div(part(q, which), size));
}

/** Turns `from` a share of the shorter way to `to`. Both have unit length, and `to` is spoiled. */
export function slerp(from: usize, to: usize, share: v128): void {
  const sines = scratch.sines;
  const flip = v128.and(dot4(from, to), f32x4.splat(-0.0));
  const cos = f32x4.abs(dot4(from, to));
  // What is left of `to` at right angles to `from`. Its length is the sine of the arc.
  for (let which = 0; which < 4; which++) {
    setPart(to, which, sub(v128.xor(part(to, which), flip), mul(part(from, which), cos)));
  }
  const sin = f32x4.sqrt(dot4(to, to));
  sincos(sines, mul(directions(cos, sin), share));
  const across = v128.and(f32x4.div(v128.load(sines, 0), sin), f32x4.gt(sin, zero()));
  for (let which = 0; which < 4; which++) {
    setPart(from, which, dot(part(from, which), v128.load(sines, 16), part(to, which), across));
  }
}

/** Multiplies each quaternion, from the left, by a turn about axis 0, 1 or 2. */
export function turnAbout(q: usize, axis: i32, degrees: v128): void {
  const sines = scratch.sines;
  sincos(sines, mul(degrees, f32x4.splat(0.5)));
  const sin = v128.load(sines, 0);
  const cos = v128.load(sines, 16);
  const next = (axis + 1) % 3;
  const last = (axis + 2) % 3;
  const along = part(q, axis);
  const beside = part(q, next);
  setPart(q, axis, dot(cos, along, sin, part(q, 3)));
  setPart(q, 3, sub(mul(cos, part(q, 3)), mul(sin, along)));
  setPart(q, next, sub(mul(cos, beside), mul(sin, part(q, last))));
  setPart(q, last, dot(cos, part(q, last), sin, beside));
}
