// The steps that give one part its local and world matrices, for the usual poses.
//
// Each loop keeps its bounds in locals, which V8 would otherwise load again after every store.

import { OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { is3d, trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { rotationAxes } from "../local/quaternion";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { isHuge, sincos, sincosUnlessHuge, tangents } from "../math/trig";
import { at, Batch, ones, operand, put } from "./records";

/** Z·S, from the sine pair at the start of the local matrix. */
@inline
function scaleAxes(part: usize): void {
  const sin = at(part, R.LOCAL);
  const cos = at(part, R.LOCAL + 16);
  put(part, R.LOCAL + X_AXIS, mul(cos, at(part, R.SCALE)));
  put(part, R.LOCAL + X_AXIS + 16, mul(sin, at(part, R.SCALE)));
  put(part, R.LOCAL + Y_AXIS, mul(sub(zero(), sin), at(part, R.SCALE + 16)));
  put(part, R.LOCAL + Y_AXIS + 16, mul(cos, at(part, R.SCALE + 16)));
}

/** The axes of Z·S·K and, in a convention that has a pivot, the origin. */
export function local2d(batch: Batch, record: i32, isSkewed: bool): void {
  const first = batch.first + record;
  const end = batch.end + record;
  const stride = batch.stride;
  let huge = zero();
  let part = first;
  do {
    huge = v128.or(huge, isHuge(at(part, R.TURN)));
    sincosUnlessHuge(part + R.LOCAL, at(part, R.TURN));
    scaleAxes(part);
  } while ((part += stride) != end);
  for (part = v128.any_true(huge) ? first : end; part != end; part += stride) {
    sincos(part + R.LOCAL, at(part, R.TURN));
    scaleAxes(part);
  }
  if (isSkewed || trait.pivotsAtAnchor)
    for (part = first; part != end; part += stride) finish2d(part, isSkewed);
}

/** Most parts that lean do so along one axis only. */
@inline
function shearOf(degrees: v128): v128 {
  return v128.any_true(degrees) ? tangents(degrees) : degrees;
}

function finish2d(part: usize, isSkewed: bool): void {
  const ofX = isSkewed ? shearOf(at(part, trait.swapsSkews ? R.SKEW : R.SKEW + 16)) : zero();
  const ofY = isSkewed ? shearOf(at(part, trait.swapsSkews ? R.SKEW + 16 : R.SKEW)) : zero();
  for (let i = 0; i < 32; i += 16) {
    const row = part + R.LOCAL + i;
    const x = at(row, X_AXIS);
    const y = at(row, Y_AXIS);
    put(row, X_AXIS, add(x, mul(y, ofX)));
    put(row, Y_AXIS, add(y, mul(x, ofY)));
    if (trait.pivotsAtAnchor) put(row, ORIGIN, sub(at(part + i, R.X), anchorUnder(row, part)));
  }
}

/** One row of a matrix's axes, times the offset of a part's anchor. */
function anchorUnder(row: usize, part: usize): v128 {
  const x = mul(at(part, R.ANCHOR), at(part, R.SIZE));
  const y = mul(at(part, R.ANCHOR + 16), at(part, R.SIZE + 16));
  return dot(at(row, X_AXIS), x, at(row, Y_AXIS), y);
}

/** The axes of R(q)·S. */
export function local3d(batch: Batch, record: i32): void {
  const end = batch.end + record;
  const stride = batch.stride;
  let part = batch.first + record;
  do {
    const x = at(part, R.TURN);
    const y = at(part, R.TURN + 16);
    const z = at(part, R.TURN + 32);
    const w = at(part, R.TURN + 48);
    rotationAxes(
      part + R.LOCAL,
      x,
      y,
      z,
      w,
      part + R.SCALE,
      part + R.SCALE + 16,
      part + R.SCALE + 32,
      false,
    );
  } while ((part += stride) != end);
}

/** One axis of what a part inherits, which is `length` long if it has its own rotation. */
@inline
function inheritAxis(to: usize, from: usize, axis: i32, flags: i32): void {
  let length = ones();
  if (flags != (OWN_ROTATION | OWN_SCALE)) {
    const flat = dot(at(from, 0), at(from, 0), at(from, 16), at(from, 16));
    length = f32x4.sqrt(is3d ? add(flat, mul(at(from, 32), at(from, 32))) : flat);
  }
  if (flags & OWN_ROTATION) {
    put(to, 0, zero());
    put(to, 16, zero());
    put(to, 32, zero());
    put(to, axis << 4, length);
  } else {
    const isZero = f32x4.eq(length, zero());
    put(to, 0, v128.andnot(f32x4.div(at(from, 0), length), isZero));
    put(to, 16, v128.andnot(f32x4.div(at(from, 16), length), isZero));
    if (is3d) put(to, 32, v128.andnot(f32x4.div(at(from, 32), length), isZero));
  }
}

/**
 * Leaves in a part's world matrix what it inherits: see docs/poses.md. Operands: the part, its parent, and its
 * bits of OWN_ROTATION and OWN_SCALE.
 */
export function inherit(batch: Batch, step: usize): void {
  const flags = operand(step, 3);
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const to = space + operand(step, 1) + R.WORLD;
    const parent = space + operand(step, 2);
    const from = parent + R.WORLD;
    inheritAxis(to + X_AXIS, from + X_AXIS, 0, flags);
    inheritAxis(to + Y_AXIS, from + Y_AXIS, 1, flags);
    if (is3d) inheritAxis(to + Z_AXIS, from + Z_AXIS, 2, flags);
    for (let row = is3d ? 32 : 16; row >= 0; row -= 16) {
      let origin = at(from + row, ORIGIN);
      if (trait.pivotsAtAnchor)
        origin = add(origin, sub(anchorUnder(from + row, parent), anchorUnder(to + row, parent)));
      put(to + row, ORIGIN, origin);
    }
  }
}


@inline
function axis2d(part: usize, axis: i32, a: v128, b: v128, c: v128, d: v128): void {
  const x = at(part, R.LOCAL + axis);
  const y = at(part, R.LOCAL + axis + 16);
  put(part, R.WORLD + axis, dot(a, x, c, y));
  put(part, R.WORLD + axis + 16, dot(b, x, d, y));
}

/** `above · local`. Operands: the part, the record above, which may be its own, and the field of the local origin. */
export function world2d(batch: Batch, step: usize): void {
  const end = batch.end + operand(step, 1);
  const stride = batch.stride;
  let part = batch.first + operand(step, 1);
  let above = batch.first + operand(step, 2);
  let origin = batch.first + operand(step, 3);
  do {
    const a = at(above, R.WORLD + X_AXIS);
    const b = at(above, R.WORLD + X_AXIS + 16);
    const c = at(above, R.WORLD + Y_AXIS);
    const d = at(above, R.WORLD + Y_AXIS + 16);
    axis2d(part, X_AXIS, a, b, c, d);
    axis2d(part, Y_AXIS, a, b, c, d);
    const x = at(origin, 0);
    const y = at(origin, 16);
    put(part, R.WORLD + ORIGIN, add(dot(a, x, c, y), at(above, R.WORLD + ORIGIN)));
    put(part, R.WORLD + ORIGIN + 16, add(dot(b, x, d, y), at(above, R.WORLD + ORIGIN + 16)));
    above += stride;
    origin += stride;
  } while ((part += stride) != end);
}

/** A row of a matrix, times the vector at `vector`. */
@inline
function rowTimes(x: v128, y: v128, z: v128, vector: usize): v128 {
  return add(dot(x, at(vector, 0), y, at(vector, 16)), mul(z, at(vector, 32)));
}


@inline
function row3d(part: usize, above: usize, origin: usize, row: i32): void {
  const x = at(above, R.WORLD + X_AXIS + row);
  const y = at(above, R.WORLD + Y_AXIS + row);
  const z = at(above, R.WORLD + Z_AXIS + row);
  put(part, R.WORLD + X_AXIS + row, rowTimes(x, y, z, part + R.LOCAL + X_AXIS));
  put(part, R.WORLD + Y_AXIS + row, rowTimes(x, y, z, part + R.LOCAL + Y_AXIS));
  put(part, R.WORLD + Z_AXIS + row, rowTimes(x, y, z, part + R.LOCAL + Z_AXIS));
  put(
    part,
    R.WORLD + ORIGIN + row,
    add(rowTimes(x, y, z, origin), at(above, R.WORLD + ORIGIN + row)),
  );
}

/** As `world2d`. */
export function world3d(batch: Batch, step: usize): void {
  const end = batch.end + operand(step, 1);
  const stride = batch.stride;
  let part = batch.first + operand(step, 1);
  let above = batch.first + operand(step, 2);
  let origin = batch.first + operand(step, 3);
  do {
    row3d(part, above, origin, 0);
    row3d(part, above, origin, 16);
    row3d(part, above, origin, 32);
    above += stride;
    origin += stride;
  } while ((part += stride) != end);
}

/** One row of `world · bind` for one lane. `row` is the address of its first element. */
@inline
function paletteRow(row: usize, b0: v128, b1: v128, b2: v128, b3: v128): v128 {
  const flat = dot(v128.load32_splat(row + X_AXIS), b0, v128.load32_splat(row + Y_AXIS), b1);
  return add(flat, dot(v128.load32_splat(row + Z_AXIS), b2, v128.load32_splat(row + ORIGIN), b3));
}


@inline
function writeLane(out: usize, lane: usize, b0: v128, b1: v128, b2: v128, b3: v128): void {
  put(out, 0, paletteRow(lane + R.WORLD, b0, b1, b2, b3));
  put(out, 16, paletteRow(lane + R.WORLD + 16, b0, b1, b2, b3));
  put(out, 32, paletteRow(lane + R.WORLD + 32, b0, b1, b2, b3));
}

/** Writes the top three rows of `world · bind`. Operands: the part, the offset from each cursor, and `bind` by rows. */
export function writeJoint(batch: Batch, step: usize): void {
  const b0 = at(step, 12);
  const b1 = at(step, 28);
  const b2 = at(step, 44);
  const b3 = at(step, 60);
  const record = operand(step, 1);
  const offset = operand(step, 2);
  const end = batch.end;
  const stride = batch.stride;
  let space = batch.first;
  do {
    const part = space + record;
    writeLane(load<usize>(space, R.SPACE_CURSORS) + offset, part, b0, b1, b2, b3);
    writeLane(load<usize>(space, R.SPACE_CURSORS + 4) + offset, part + 4, b0, b1, b2, b3);
    writeLane(load<usize>(space, R.SPACE_CURSORS + 8) + offset, part + 8, b0, b1, b2, b3);
    writeLane(load<usize>(space, R.SPACE_CURSORS + 12) + offset, part + 12, b0, b1, b2, b3);
  } while ((space += stride) != end);
}
