// Sine, cosine and tangent of degrees, four at a time. Reducing in degrees keeps every multiple of
// 90° exact, and plain multiplies and adds give the same bits on every engine.

import { GROUP } from "../abi/constants";
import { scratch } from "../abi/layout";
import { add, dot, mul, sub, zero } from "./lanes";

// V8 rebuilds a vector literal from scalar registers at each use; a splat from memory is one load.
// The polynomials are minimax fits on ±45°, moved by a few ulps to round 30° and 45° correctly.
const REDUCTION = memory.data<f32>([1.0 / 90.0, 12582912, 90, 1048576]);
const SINE = memory.data<f32>([0.0174532924, -8.86094483e-7, 1.34931701e-11, -9.60741562e-17]);
const COSINE = memory.data<f32>([1, -1.52308363e-4, 3.86534404e-9, -3.84319245e-14]);
const WHOLE_TURN = memory.data<f32>([1.0 / 360.0, 360]);
/** tan 22.5°, three angles, and the odd terms of the arc tangent in degrees. */
const ARC_TANGENT = memory.data<f32>([
  0.41421356, 45, 90, 180, 57.2957784, -19.0982794, 11.4443062, -7.93460042, 4.57007857,
]);

/** A "sine pair" is a vector of sines, then one of the cosines of the same angles. */
export const SINES_BYTES = 32;
export const GROUP_SINES_BYTES = (GROUP / 4) * SINES_BYTES;

const RIGHT_ANGLE_TANGENT: f32 = 1e8;


@inline
function constant(table: usize, position: i32): v128 {
  return v128.load32_splat(table + (position << 2));
}

/** The lanes that are too large to reduce exactly in float32. */
@inline
export function isHuge(degrees: v128): v128 {
  return f32x4.gt(f32x4.abs(degrees), constant(REDUCTION, 3));
}


@inline
export function sin(pair: usize): v128 {
  return v128.load(pair, 0);
}


@inline
export function cos(pair: usize): v128 {
  return v128.load(pair, 16);
}

/**
 * The first half of a sine pair's work, for angles that are not huge. Where the pair will go, it leaves
 * the angles within ±45°, and the quarter turns that they have lost.
 */
@inline
export function beginSincos(pair: usize, degrees: v128): void {
  // Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits.
  const rounder = constant(REDUCTION, 1);
  const quarters = add(mul(degrees, constant(REDUCTION, 0)), rounder);
  v128.store(pair, sub(degrees, mul(sub(quarters, rounder), constant(REDUCTION, 2))), 0);
  v128.store(pair, quarters, 16);
}

/** The second half, for one pair, or for those up to `end`. */
@inline
export function finishSincos(pair: usize, end: usize = 0): void {
  const s1 = constant(SINE, 0);
  const s3 = constant(SINE, 1);
  const s5 = constant(SINE, 2);
  const s7 = constant(SINE, 3);
  const c0 = constant(COSINE, 0);
  const c2 = constant(COSINE, 1);
  const c4 = constant(COSINE, 2);
  const c6 = constant(COSINE, 3);
  do {
    const x = v128.load(pair, 0);
    const quarters = v128.load(pair, 16);
    const x2 = mul(x, x);
    const sines = dot(x, s1, mul(x, x2), add(mul(add(mul(s7, x2), s5), x2), s3));
    const cosines = add(c0, mul(x2, add(mul(add(mul(c6, x2), c4), x2), c2)));

    const odd = i32x4.shl(quarters, 31);
    const halfTurn = i32x4.shl(i32x4.shr_u(quarters, 1), 31);
    const swap = v128.and(v128.xor(sines, cosines), i32x4.shr_s(odd, 31));
    v128.store(pair, v128.xor(v128.xor(sines, halfTurn), swap), 0);
    v128.store(pair, v128.xor(v128.xor(cosines, v128.xor(halfTurn, odd)), swap), 16);
  } while ((pair += SINES_BYTES) < end);
}

/**
 * Writes the sine pairs of `count` blocks of angles in a row: at least one. Two short loops let the processor
 * overlap more vectors than one long one.
 */
export function sincosBlocks(pairs: usize, angles: usize, count: i32): void {
  const end = pairs + count * SINES_BYTES;
  let pair = pairs;
  // Many sprites never turn.
  for (; !v128.any_true(v128.load(angles)); angles += 16) {
    v128.store(pair, zero(), 0);
    v128.store(pair, constant(COSINE, 0), 16);
    if ((pair += SINES_BYTES) == end) return;
  }
  pairs = pair;
  let squares = zero();
  let at = angles;
  do {
    const degrees = v128.load(at);
    squares = add(squares, mul(degrees, degrees));
    beginSincos(pair, degrees);
    at += 16;
  } while ((pair += SINES_BYTES) != end);
  finishSincos(pairs, end);
  // Not "greater than", so that a NaN does not hide a huge angle in its lane.
  if (i32x4.all_true(f32x4.lt(squares, mul(constant(REDUCTION, 3), constant(REDUCTION, 3)))))
    return;
  for (; pairs < end; pairs += SINES_BYTES, angles += 16) sincos(pairs, v128.load(angles));
}

/** The same turn within ±180°, exactly. */
export function wrapDegrees(degrees: f64): f64 {
  let near = degrees;
  // Each step takes off up to 2³³ times 360·2ⁿ, a product that is exact.
  while (abs(near) >= 1e15) {
    const power = reinterpret<f64>(reinterpret<u64>(near) & 0x7ff0000000000000);
    const turns = power * (360.0 / 1099511627776.0);
    near -= turns * trunc(near / turns);
  }
  return near - 360 * nearest(near / 360);
}

function wrapHuge(degrees: v128): v128 {
  v128.store(scratch.sines, degrees);
  for (let lane = scratch.sines; lane < scratch.sines + 16; lane += 4) {
    store<f32>(lane, <f32>wrapDegrees(load<f32>(lane)));
  }
  return v128.bitselect(v128.load(scratch.sines), degrees, isHuge(degrees));
}

/** One sine pair, for any angles. */
export function sincos(pair: usize, degrees: v128): void {
  beginSincos(pair, v128.any_true(isHuge(degrees)) ? wrapHuge(degrees) : degrees);
  finishSincos(pair);
}

export function tangents(degrees: v128): v128 {
  sincos(scratch.sines, degrees);
  const pair = scratch.sines;
  const upright = mul(sin(pair), f32x4.splat(RIGHT_ANGLE_TANGENT));
  return v128.bitselect(upright, f32x4.div(sin(pair), cos(pair)), f32x4.eq(cos(pair), zero()));
}

// The wrapper takes its trigonometry from here too: `Math` rounds differently between engines.

export function tangent(degrees: f32): f32 {
  return f32x4.extract_lane(tangents(f32x4.splat(degrees)), 0);
}

export function cosine(degrees: f64): f32 {
  sincos(scratch.sines, f32x4.splat(<f32>wrapDegrees(degrees)));
  return load<f32>(scratch.sines, 16);
}

export function sine(degrees: f64): f32 {
  sincos(scratch.sines, f32x4.splat(<f32>wrapDegrees(degrees)));
  return load<f32>(scratch.sines, 0);
}

/** The direction of (x, y), in degrees counter-clockwise from the x axis. */
export function direction(x: f64, y: f64): f64 {
  return NativeMath.atan2(y, x) * (180 / NativeMath.PI);
}

/** The turn of least size that leads from the angles `from` to the angles `to`. */
@inline
export function shorterTurn(from: v128, to: v128): v128 {
  const change = sub(to, from);
  const turns = f32x4.nearest(mul(change, constant(WHOLE_TURN, 0)));
  return sub(change, mul(turns, constant(WHOLE_TURN, 1)));
}

/** The directions of four vectors, in degrees within ±180 and to 2e-5°. That of zero is 0. */
export function directions(x: v128, y: v128): v128 {
  const across = f32x4.abs(x);
  const up = f32x4.abs(y);
  const longer = f32x4.pmax(across, up);
  const shorter = f32x4.pmin(across, up);
  // Beyond 22.5° the angle is measured back from 45°, which keeps the series short and 45° exact.
  const far = f32x4.gt(shorter, mul(longer, constant(ARC_TANGENT, 0)));
  const quotient = f32x4.div(
    sub(shorter, v128.and(longer, far)),
    add(longer, v128.and(shorter, far)),
  );
  const t = v128.andnot(quotient, f32x4.eq(longer, zero()));
  const t2 = mul(t, t);
  let terms = add(mul(constant(ARC_TANGENT, 8), t2), constant(ARC_TANGENT, 7));
  terms = add(mul(terms, t2), constant(ARC_TANGENT, 6));
  terms = add(mul(terms, t2), constant(ARC_TANGENT, 5));
  terms = add(mul(terms, t2), constant(ARC_TANGENT, 4));
  let degrees = add(mul(terms, t), v128.and(constant(ARC_TANGENT, 1), far));
  degrees = v128.bitselect(sub(constant(ARC_TANGENT, 2), degrees), degrees, f32x4.gt(up, across));
  degrees = v128.bitselect(sub(constant(ARC_TANGENT, 3), degrees), degrees, f32x4.lt(x, zero()));
  return v128.bitselect(f32x4.neg(degrees), degrees, f32x4.lt(y, zero()));
}
