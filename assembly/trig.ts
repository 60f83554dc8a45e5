// Sine, cosine and tangent of degrees, four at a time. Reducing in degrees keeps every multiple of
// 90° exact, and plain multiplies and adds give the same bits on every engine.

import { GROUP } from "./flags";
import { add, dot, mul, sub, zero } from "./lanes";

// V8 rebuilds a vector literal from scalar registers at each use; a splat from memory is one load.
// The polynomials are minimax fits on ±45°, moved by a few ulps to round 30° and 45° correctly.
const REDUCTION = memory.data<f32>([1.0 / 90.0, 12582912, 90, 1048576]);
const SINE = memory.data<f32>([0.0174532924, -8.86094483e-7, 1.34931701e-11, -9.60741562e-17]);
const COSINE = memory.data<f32>([1, -1.52308363e-4, 3.86534404e-9, -3.84319245e-14]);

/** A turn is a vector of sines, then one of cosines. */
export const TURN_BYTES = 32;
export const GROUP_TURN_BYTES = (GROUP / 4) * TURN_BYTES;

const SCRATCH = memory.data(TURN_BYTES, 16);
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

/** Writes a turn, given the coefficients of each power of `x`. */
@inline
function evaluate(
  turn: usize,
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
  v128.store(turn, v128.xor(v128.xor(sin, halfTurn), swap), 0);
  v128.store(turn, v128.xor(v128.xor(cos, v128.xor(halfTurn, odd)), swap), 16);
}

/**
 * Writes the turns of a group of angles. Two short loops let the processor overlap more vectors than
 * one long one. Returns the lanes in which an angle may have been huge, and so its turn wrong.
 */
@inline
export function sincosGroup(turns: usize, angles: usize): v128 {
  const end = turns + GROUP_TURN_BYTES;
  const perQuarter = constant(REDUCTION, 0);
  const rounder = constant(REDUCTION, 1);
  const quarter = constant(REDUCTION, 2);
  let turn = turns;
  let squares = zero();
  do {
    const degrees = v128.load(angles);
    squares = add(squares, mul(degrees, degrees));
    const quarters = quartersOf(degrees, perQuarter, rounder);
    v128.store(turn, restOf(degrees, quarters, rounder, quarter), 0);
    v128.store(turn, quarters, 16);
    angles += 16;
  } while ((turn += TURN_BYTES) != end);

  const s1 = constant(SINE, 0);
  const s3 = constant(SINE, 1);
  const s5 = constant(SINE, 2);
  const s7 = constant(SINE, 3);
  const c0 = constant(COSINE, 0);
  const c2 = constant(COSINE, 1);
  const c4 = constant(COSINE, 2);
  const c6 = constant(COSINE, 3);
  turn = turns;
  do evaluate(turn, v128.load(turn, 0), v128.load(turn, 16), s1, s3, s5, s7, c0, c2, c4, c6);
  while ((turn += TURN_BYTES) != end);
  // Not "greater than", so that a NaN does not hide a huge angle in its lane.
  return v128.not(f32x4.lt(squares, mul(constant(REDUCTION, 3), constant(REDUCTION, 3))));
}

/** The same turn within ±180°, exactly. */
export function wrapDegrees(degrees: f64): f64 {
  const near = abs(degrees) < 1e15 ? degrees : degrees % 360;
  return near - 360 * nearest(near / 360);
}

function wrapHuge(degrees: v128): v128 {
  v128.store(SCRATCH, degrees);
  for (let lane = SCRATCH; lane < SCRATCH + 16; lane += 4) {
    store<f32>(lane, <f32>wrapDegrees(load<f32>(lane)));
  }
  return v128.bitselect(v128.load(SCRATCH), degrees, isHuge(degrees));
}

/** One turn, for any angles. */
export function sincos(turn: usize, angles: v128): void {
  const degrees = v128.any_true(isHuge(angles)) ? wrapHuge(angles) : angles;
  const rounder = constant(REDUCTION, 1);
  const quarters = quartersOf(degrees, constant(REDUCTION, 0), rounder);
  evaluate(
    turn,
    restOf(degrees, quarters, rounder, constant(REDUCTION, 2)),
    quarters,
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

export function tangents(degrees: v128): v128 {
  sincos(SCRATCH, degrees);
  const sin = v128.load(SCRATCH, 0);
  const cos = v128.load(SCRATCH, 16);
  const upright = mul(sin, f32x4.splat(RIGHT_ANGLE_TANGENT));
  return v128.bitselect(upright, f32x4.div(sin, cos), f32x4.eq(cos, zero()));
}

// The wrapper takes its trigonometry from here too: `Math` rounds differently between engines.

export function tangent(degrees: f32): f32 {
  return f32x4.extract_lane(tangents(f32x4.splat(degrees)), 0);
}

export function cosine(degrees: f64): f32 {
  sincos(SCRATCH, f32x4.splat(<f32>wrapDegrees(degrees)));
  return load<f32>(SCRATCH, 16);
}

export function sine(degrees: f64): f32 {
  sincos(SCRATCH, f32x4.splat(<f32>wrapDegrees(degrees)));
  return load<f32>(SCRATCH, 0);
}

/** The direction of (x, y), in degrees counter-clockwise from the x axis. */
export function direction(x: f64, y: f64): f64 {
  return NativeMath.atan2(y, x) * (180 / NativeMath.PI);
}
