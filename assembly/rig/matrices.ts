// The steps that give one part its local and world matrices, for the usual poses.
//
// Each loop keeps its bounds in locals, which V8 would otherwise load again after every store.

import { OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { is3d, trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { rotationAxes } from "../local/quaternion";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { beginSincos, finishSincos, isHuge, sincos, tangents } from "../math/trig";
import { at, Batch, firstOf, ones, operand, put, strideOf } from "./records";

/** Leaves the sine pair of each block's angle, from `first` up to `end`, this far from that. */
function findSines(first: usize, end: usize, stride: u32, toSines: i32): void {
  let huge = zero();
  let turn = first;
  // Two short loops, which overlap better than one long one.
  do {
    huge = v128.or(huge, isHuge(at(turn, 0)));
    beginSincos(turn + toSines, at(turn, 0));
  } while ((turn += stride) != end);
  turn = first;
  do finishSincos(turn + toSines);
  while ((turn += stride) != end);
  for (turn = v128.any_true(huge) ? first : end; turn != end; turn += stride)
    sincos(turn + toSines, at(turn, 0));
}

/**
 * The axes of Z·S·K and, in a convention that has a pivot, the origin. Operands: the part, where the matrix
 * goes, its SCALE for `firstOf`, whether it is skewed, and whether it has been AIMED.
 */
export function local2d(batch: Batch, step: usize): void {
  const first = batch.first + operand(step, 1);
  const end = batch.end + operand(step, 1);
  const toLocal = operand(step, 2) - operand(step, 1);
  const toSines = operand(step, 5) ? R.AIMED : toLocal;
  const stride = batch.stride;
  if (!operand(step, 5)) findSines(first + R.TURN, end + R.TURN, stride, toLocal - R.TURN);
  const scaleStride = strideOf(batch, step, 3);
  let scale = firstOf(batch, step, 3);
  let part = first;
  do {
    const sin = at(part + toSines, 0);
    const cos = at(part + toSines, 16);
    put(part + toLocal, X_AXIS, mul(cos, at(scale, 0)));
    put(part + toLocal, X_AXIS + 16, mul(sin, at(scale, 0)));
    put(part + toLocal, Y_AXIS, mul(sub(zero(), sin), at(scale, 16)));
    put(part + toLocal, Y_AXIS + 16, mul(cos, at(scale, 16)));
    scale += scaleStride;
  } while ((part += stride) != end);
  if (operand(step, 4) || trait.pivotsAtAnchor)
    for (part = first; part != end; part += stride)
      finish2d(part, part + toLocal, operand(step, 4) != 0);
}

/** Most parts that lean do so along one axis only. */
@inline
function shearOf(degrees: v128): v128 {
  return v128.any_true(degrees) ? tangents(degrees) : degrees;
}

function finish2d(part: usize, local: usize, isSkewed: bool): void {
  const ofX = isSkewed ? shearOf(at(part, trait.swapsSkews ? R.SKEW : R.SKEW + 16)) : zero();
  const ofY = isSkewed ? shearOf(at(part, trait.swapsSkews ? R.SKEW + 16 : R.SKEW)) : zero();
  for (let i = 0; i < 32; i += 16) {
    const row = local + i;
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

/** The axes of R(q)·S. Operands: as `local2d`. */
export function local3d(batch: Batch, step: usize): void {
  const end = batch.end + operand(step, 1);
  const toLocal = operand(step, 2) - operand(step, 1);
  const stride = batch.stride;
  const scaleStride = strideOf(batch, step, 3);
  let scale = firstOf(batch, step, 3);
  let part = batch.first + operand(step, 1);
  do {
    const x = at(part, R.TURN);
    const y = at(part, R.TURN + 16);
    const z = at(part, R.TURN + 32);
    const w = at(part, R.TURN + 48);
    rotationAxes(part + toLocal, x, y, z, w, scale, scale + 16, scale + 32, false);
    scale += scaleStride;
  } while ((part += stride) != end);
}

/** One axis of what a part inherits, for the blocks from that of `from`. */
function inheritAxis(
  from: usize,
  end: usize,
  stride: u32,
  toPart: i32,
  row: i32,
  flags: i32,
): void {
  do {
    const to = from + toPart;
    let length = ones();
    if (flags != (OWN_ROTATION | OWN_SCALE)) {
      const flat = dot(at(from, 0), at(from, 0), at(from, 16), at(from, 16));
      length = f32x4.sqrt(is3d ? add(flat, mul(at(from, 32), at(from, 32))) : flat);
    }
    if (flags & OWN_ROTATION) {
      put(to, 0, zero());
      put(to, 16, zero());
      put(to, 32, zero());
      put(to, row, length);
    } else {
      const isZero = f32x4.eq(length, zero());
      put(to, 0, v128.andnot(f32x4.div(at(from, 0), length), isZero));
      put(to, 16, v128.andnot(f32x4.div(at(from, 16), length), isZero));
      if (is3d) put(to, 32, v128.andnot(f32x4.div(at(from, 32), length), isZero));
    }
  } while ((from += stride) != end);
}

/**
 * Leaves in a part's world matrix what it inherits: see docs/poses.md. Operands: the part, its parent, and its
 * bits of OWN_ROTATION and OWN_SCALE.
 */
export function inherit(batch: Batch, step: usize): void {
  const first = batch.first + operand(step, 2);
  const end = batch.end + operand(step, 2);
  const stride = batch.stride;
  const toPart = operand(step, 1) - operand(step, 2);
  const pivots = trait.pivotsAtAnchor;
  for (let row = is3d ? 32 : 16; row >= 0; row -= 16) {
    const axis = R.WORLD + (row >> 4) * Y_AXIS;
    inheritAxis(first + axis, end + axis, stride, toPart, row, operand(step, 3));
  }
  for (let row = is3d ? 32 : 16; row >= 0; row -= 16) {
    let parent = first;
    do {
      const from = parent + R.WORLD + row;
      let origin = at(from, ORIGIN);
      if (pivots)
        origin = add(origin, sub(anchorUnder(from, parent), anchorUnder(from + toPart, parent)));
      put(from + toPart, ORIGIN, origin);
    } while ((parent += stride) != end);
  }
}


@inline
function axis2d(part: usize, local: usize, axis: i32, a: v128, b: v128, c: v128, d: v128): void {
  const x = at(local, axis);
  const y = at(local, axis + 16);
  put(part, R.WORLD + axis, dot(a, x, c, y));
  put(part, R.WORLD + axis + 16, dot(b, x, d, y));
}

/**
 * `above · local`. Operands: the part, the record above, which may be its own, and for `firstOf` the local
 * origin and axes.
 */
export function world2d(batch: Batch, step: usize): void {
  const end = batch.end + operand(step, 1);
  const stride = batch.stride;
  let part = batch.first + operand(step, 1);
  let above = batch.first + operand(step, 2);
  const originStride = strideOf(batch, step, 3);
  const localStride = strideOf(batch, step, 4);
  let origin = firstOf(batch, step, 3);
  let local = firstOf(batch, step, 4);
  do {
    const a = at(above, R.WORLD + X_AXIS);
    const b = at(above, R.WORLD + X_AXIS + 16);
    const c = at(above, R.WORLD + Y_AXIS);
    const d = at(above, R.WORLD + Y_AXIS + 16);
    axis2d(part, local, X_AXIS, a, b, c, d);
    axis2d(part, local, Y_AXIS, a, b, c, d);
    const x = at(origin, 0);
    const y = at(origin, 16);
    put(part, R.WORLD + ORIGIN, add(dot(a, x, c, y), at(above, R.WORLD + ORIGIN)));
    put(part, R.WORLD + ORIGIN + 16, add(dot(b, x, d, y), at(above, R.WORLD + ORIGIN + 16)));
    above += stride;
    origin += originStride;
    local += localStride;
  } while ((part += stride) != end);
}

/** A row of a matrix, times the vector at `vector`. */
@inline
function rowTimes(x: v128, y: v128, z: v128, vector: usize): v128 {
  return add(dot(x, at(vector, 0), y, at(vector, 16)), mul(z, at(vector, 32)));
}


@inline
function row3d(part: usize, above: usize, local: usize, origin: usize, row: i32): void {
  const x = at(above, R.WORLD + X_AXIS + row);
  const y = at(above, R.WORLD + Y_AXIS + row);
  const z = at(above, R.WORLD + Z_AXIS + row);
  put(part, R.WORLD + X_AXIS + row, rowTimes(x, y, z, local + X_AXIS));
  put(part, R.WORLD + Y_AXIS + row, rowTimes(x, y, z, local + Y_AXIS));
  put(part, R.WORLD + Z_AXIS + row, rowTimes(x, y, z, local + Z_AXIS));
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
  const originStride = strideOf(batch, step, 3);
  const localStride = strideOf(batch, step, 4);
  let origin = firstOf(batch, step, 3);
  let local = firstOf(batch, step, 4);
  do {
    row3d(part, above, local, origin, 0);
    row3d(part, above, local, origin, 16);
    row3d(part, above, local, origin, 32);
    above += stride;
    origin += originStride;
    local += localStride;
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
