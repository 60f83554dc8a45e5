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

/** Adding 1.5·2²³ rounds to a whole number of quarter turns, and leaves it in the low bits. */
@inline
function quartersOf(degrees: v128, perQuarter: v128, rounder: v128): v128 {
  return add(mul(degrees, perQuarter), rounder);
}

/** What those leave, within ±45°. */
@inline
function restOf(degrees: v128, quarters: v128, rounder: v128, quarter: v128): v128 {
  return sub(degrees, mul(sub(quarters, rounder), quarter));
}

/** Leaves both of those where the sine pair will go. Returns the squares of the angles. */
@inline
function reduce(pair: usize, degrees: v128, perQuarter: v128, rounder: v128, quarter: v128): v128 {
  const quarters = quartersOf(degrees, perQuarter, rounder);
  v128.store(pair, restOf(degrees, quarters, rounder, quarter), 0);
  v128.store(pair, quarters, 16);
  return mul(degrees, degrees);
}

/** Writes a sine pair, given the coefficients of each power of `x`. */
@inline
function evaluate(
  pair: usize,
  x: v128,
  quarters: v128,
  s1: v128,
  s3: v128,
  s5: v128,
  s7: v128,
  c0: v128,
  c2: v128,
  c4: v128,
  c6: v128,
): void {
  const x2 = mul(x, x);
  const sin = dot(x, s1, mul(x, x2), add(mul(add(mul(s7, x2), s5), x2), s3));
  const cos = add(c0, mul(x2, add(mul(add(mul(c6, x2), c4), x2), c2)));

  const odd = i32x4.shl(quarters, 31);
  const halfTurn = i32x4.shl(i32x4.shr_u(quarters, 1), 31);
  const swap = v128.and(v128.xor(sin, cos), i32x4.shr_s(odd, 31));
  v128.store(pair, v128.xor(v128.xor(sin, halfTurn), swap), 0);
  v128.store(pair, v128.xor(v128.xor(cos, v128.xor(halfTurn, odd)), swap), 16);
}

/**
 * Writes the sine pairs of a group of angles. Two short loops let the processor overlap more vectors than
 * one long one. Returns the lanes in which an angle may have been huge, and so its sines wrong.
 */
export function sincosGroup(pairs: usize, angles: usize): v128 {
  const end = pairs + GROUP_SINES_BYTES;
  // Many sprites never turn.
  let turned = angles;
  while (turned < angles + 4 * GROUP && !v128.any_true(v128.load(turned))) turned += 16;
  if (turned == angles + 4 * GROUP) {
    for (; pairs < end; pairs += SINES_BYTES) {
      v128.store(pairs, zero(), 0);
      v128.store(pairs, constant(COSINE, 0), 16);
    }
    return zero();
  }
  const perQuarter = constant(REDUCTION, 0);
  const rounder = constant(REDUCTION, 1);
  const quarter = constant(REDUCTION, 2);
  let pair = pairs;
  let squares = zero();
  do {
    const a = reduce(pair, v128.load(angles, 0), perQuarter, rounder, quarter);
    const b = reduce(pair + SINES_BYTES, v128.load(angles, 16), perQuarter, rounder, quarter);
    const c = reduce(pair + 2 * SINES_BYTES, v128.load(angles, 32), perQuarter, rounder, quarter);
    const d = reduce(pair + 3 * SINES_BYTES, v128.load(angles, 48), perQuarter, rounder, quarter);
    squares = add(squares, add(add(a, b), add(c, d)));
    angles += 64;
  } while ((pair += 4 * SINES_BYTES) != end);

  const s1 = constant(SINE, 0);
  const s3 = constant(SINE, 1);
  const s5 = constant(SINE, 2);
  const s7 = constant(SINE, 3);
  const c0 = constant(COSINE, 0);
  const c2 = constant(COSINE, 1);
  const c4 = constant(COSINE, 2);
  const c6 = constant(COSINE, 3);
  pair = pairs;
  do evaluate(pair, v128.load(pair, 0), v128.load(pair, 16), s1, s3, s5, s7, c0, c2, c4, c6);
  while ((pair += SINES_BYTES) != end);
  // Not "greater than", so that a NaN does not hide a huge angle in its lane.
  return v128.not(f32x4.lt(squares, mul(constant(REDUCTION, 3), constant(REDUCTION, 3))));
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
export function sincos(pair: usize, angles: v128): void {
  sincosUnlessHuge(pair, v128.any_true(isHuge(angles)) ? wrapHuge(angles) : angles);
}

/** The first half of a sine pair's work, for angles that are not huge. */
@inline
export function beginSincos(pair: usize, degrees: v128): void {
  reduce(pair, degrees, constant(REDUCTION, 0), constant(REDUCTION, 1), constant(REDUCTION, 2));
}


@inline
export function finishSincos(pair: usize): void {
  evaluate(
    pair,
    v128.load(pair, 0),
    v128.load(pair, 16),
    constant(SINE, 0),
    constant(SINE, 1),
    constant(SINE, 2),
    constant(SINE, 3),
    constant(COSINE, 0),
    constant(COSINE, 1),
    constant(COSINE, 2),
    constant(COSINE, 3),
  );
}


@inline
export function sincosUnlessHuge(pair: usize, degrees: v128): void {
  beginSincos(pair, degrees);
  finishSincos(pair);
}

export function tangents(degrees: v128): v128 {
  sincos(scratch.sines, degrees);
  const sin = v128.load(scratch.sines, 0);
  const cos = v128.load(scratch.sines, 16);
  const upright = mul(sin, f32x4.splat(RIGHT_ANGLE_TANGENT));
  return v128.bitselect(upright, f32x4.div(sin, cos), f32x4.eq(cos, zero()));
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
  let series = add(mul(constant(ARC_TANGENT, 8), t2), constant(ARC_TANGENT, 7));
  series = add(mul(series, t2), constant(ARC_TANGENT, 6));
  series = add(mul(series, t2), constant(ARC_TANGENT, 5));
  series = add(mul(series, t2), constant(ARC_TANGENT, 4));
  let degrees = add(mul(series, t), v128.and(constant(ARC_TANGENT, 1), far));
  degrees = v128.bitselect(sub(constant(ARC_TANGENT, 2), degrees), degrees, f32x4.gt(up, across));
  degrees = v128.bitselect(sub(constant(ARC_TANGENT, 3), degrees), degrees, f32x4.lt(x, zero()));
  return v128.bitselect(f32x4.neg(degrees), degrees, f32x4.lt(y, zero()));
}
