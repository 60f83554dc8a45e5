// Sine, cosine and tangent of degrees, four at a time. Reducing in degrees keeps every multiple of
// 90° exact, and plain multiplies and adds give the same bits on every engine.

import { add, dot, mul, sub, zero } from "./lanes";

// V8 rebuilds a vector literal from scalar registers at each use; a splat from memory is one load.
// The polynomials are minimax fits on ±45°, moved by a few ulps to round 30° and 45° correctly.
const REDUCTION = memory.data<f32>([1.0 / 90.0, 12582912, 90, 1048576]);
const SINE = memory.data<f32>([0.0174532924, -8.86094483e-7, 1.34931701e-11, -9.60741562e-17]);
const COSINE = memory.data<f32>([1, -1.52308363e-4, 3.86534404e-9, -3.84319245e-14]);

const SCRATCH = memory.data(32, 16);
const RIGHT_ANGLE_TANGENT: f32 = 1e8;

/** The polynomial in `x` whose coefficients are the last three of the four. */
@inline
function tail(coefficients: usize, x: v128): v128 {
  const sum = add(mul(v128.load32_splat(coefficients, 12), x), v128.load32_splat(coefficients, 8));
  return add(mul(sum, x), v128.load32_splat(coefficients, 4));
}

/** The lanes that are too large for `sincosSmall` to reduce. */
@inline
export function isHuge(degrees: v128): v128 {
  return f32x4.gt(f32x4.abs(degrees), v128.load32_splat(REDUCTION, 12));
}

/** Writes the sines at `out` and the cosines 16 bytes on. No lane may be huge. */
@inline
export function sincosSmall(out: usize, degrees: v128): void {
  // Adding 1.5·2²³ rounds to a whole number of quarter turns, and leaves it in the low bits.
  const rounder = v128.load32_splat(REDUCTION, 4);
  const quarters = add(mul(degrees, v128.load32_splat(REDUCTION, 0)), rounder);
  const rest = sub(degrees, mul(sub(quarters, rounder), v128.load32_splat(REDUCTION, 8)));
  const square = mul(rest, rest);
  const sin = dot(rest, v128.load32_splat(SINE), mul(rest, square), tail(SINE, square));
  const cos = add(v128.load32_splat(COSINE), mul(square, tail(COSINE, square)));

  const odd = i32x4.shl(quarters, 31);
  const halfTurn = i32x4.shl(i32x4.shr_u(quarters, 1), 31);
  const swap = v128.and(v128.xor(sin, cos), i32x4.shr_s(odd, 31));
  v128.store(out, v128.xor(v128.xor(sin, halfTurn), swap), 0);
  v128.store(out, v128.xor(v128.xor(cos, v128.xor(halfTurn, odd)), swap), 16);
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

/** As `sincosSmall`, for any angle. */
export function sincos(out: usize, degrees: v128): void {
  sincosSmall(out, v128.any_true(isHuge(degrees)) ? wrapHuge(degrees) : degrees);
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
