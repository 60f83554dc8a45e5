// The local and world matrices of one part, for four nodes. The usual poses have formulas here, and
// the others go through spare slots, to be computed as nodes are.

import { getFloat, getFour, setByte, setFour, setInt } from "../abi/access";
import { ALIVE, HAS_ADDITIONAL, HAS_SPLIT, OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { column, is3d, scratch, trait, usesQuaternions } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { rotationAxes } from "../local/quaternion";
import { updateLocal } from "../local/stage";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { copyMatrix, matrixAt } from "../math/matrices";
import { isHuge, sincos, sincosUnlessHuge, tangents } from "../math/trig";
import { at, ones, put, transpose } from "./records";

/** T(p)·Z·S·K·T(−pivot). */
@inline
export function local2d(part: usize, isSkewed: bool): void {
  const local = part + R.LOCAL;
  if (v128.any_true(isHuge(at(part, R.TURN)))) sincos(local, at(part, R.TURN));
  else sincosUnlessHuge(local, at(part, R.TURN));
  const a = mul(at(local, 16), at(part, R.SCALE));
  const b = mul(at(local, 0), at(part, R.SCALE));
  const c = mul(sub(zero(), at(local, 0)), at(part, R.SCALE + 16));
  const d = mul(at(local, 16), at(part, R.SCALE + 16));
  put(local, X_AXIS, a);
  put(local, X_AXIS + 16, b);
  put(local, Y_AXIS, c);
  put(local, Y_AXIS + 16, d);
  put(local, ORIGIN, at(part, R.X));
  put(local, ORIGIN + 16, at(part, R.Y));
  if (isSkewed || trait.pivotsAtAnchor) finish2d(part, isSkewed);
}

function finish2d(part: usize, isSkewed: bool): void {
  const ofX = isSkewed ? tangents(at(part, trait.swapsSkews ? R.SKEW : R.SKEW + 16)) : zero();
  const ofY = isSkewed ? tangents(at(part, trait.swapsSkews ? R.SKEW + 16 : R.SKEW)) : zero();
  for (let row = part + R.LOCAL; row < part + R.LOCAL + 32; row += 16) {
    const x = at(row, X_AXIS);
    const y = at(row, Y_AXIS);
    put(row, X_AXIS, add(x, mul(y, ofX)));
    put(row, Y_AXIS, add(y, mul(x, ofY)));
    if (trait.pivotsAtAnchor) put(row, ORIGIN, sub(at(row, ORIGIN), anchorUnder(row, part)));
  }
}

/** One row of a matrix's axes, times the offset of a part's anchor. */
function anchorUnder(row: usize, part: usize): v128 {
  const x = mul(at(part, R.ANCHOR), at(part, R.SIZE));
  return dot(
    at(row, X_AXIS),
    x,
    at(row, Y_AXIS),
    mul(at(part, R.ANCHOR + 16), at(part, R.SIZE + 16)),
  );
}

/** T(p)·R(q)·S. */
@inline
export function local3d(part: usize): void {
  rotationAxes(
    part + R.LOCAL,
    at(part, R.TURN),
    at(part, R.TURN + 16),
    at(part, R.TURN + 32),
    at(part, R.TURN + 48),
    part + R.SCALE,
    part + R.SCALE + 16,
    part + R.SCALE + 32,
    false,
  );
  put(part, R.LOCAL + ORIGIN, at(part, R.X));
  put(part, R.LOCAL + ORIGIN + 16, at(part, R.Y));
  put(part, R.LOCAL + ORIGIN + 32, at(part, R.Z));
}

function exchange(base: usize, slot: i32, field: usize, isBack: bool): void {
  if (isBack) v128.store(field, getFour(base, slot));
  else setFour(base, slot, v128.load(field));
}

/** Copies a part's rotation to four slots, or back. */
export function exchangeTurns(part: usize, slot: i32, isBack: bool): void {
  exchange(usesQuaternions ? column.quaternionX : column.angle, slot, part + R.TURN, isBack);
  if (!is3d) return;
  exchange(
    usesQuaternions ? column.quaternionY : column.rotationX,
    slot,
    part + R.TURN + 16,
    isBack,
  );
  exchange(
    usesQuaternions ? column.quaternionZ : column.rotationY,
    slot,
    part + R.TURN + 32,
    isBack,
  );
  if (usesQuaternions) exchange(column.quaternionW, slot, part + R.TURN + 48, isBack);
}

/** Makes four spare slots nodes with a part's inputs, which inherit everything from the four after them. */
export function loadSlots(part: usize, slot: i32): void {
  exchange(column.x, slot, part + R.X, false);
  exchange(column.y, slot, part + R.Y, false);
  exchange(column.scaleX, slot, part + R.SCALE, false);
  exchange(column.scaleY, slot, part + R.SCALE + 16, false);
  exchange(column.skewX, slot, part + R.SKEW, false);
  exchange(column.skewY, slot, part + R.SKEW + 16, false);
  exchange(column.anchorX, slot, part + R.ANCHOR, false);
  exchange(column.anchorY, slot, part + R.ANCHOR + 16, false);
  exchange(column.width, slot, part + R.SIZE, false);
  exchange(column.height, slot, part + R.SIZE + 16, false);
  if (is3d) exchange(column.z, slot, part + R.Z, false);
  if (is3d) exchange(column.scaleZ, slot, part + R.SCALE + 32, false);
  exchangeTurns(part, slot, false);
  const flags = load<i32>(part, R.FLAGS) & ~(OWN_ROTATION | OWN_SCALE);
  for (let node = slot; node < slot + 4; node++) {
    setByte(column.flags, node, flags | ALIVE);
    setInt(column.parent, node, node + 4);
    if (flags & HAS_SPLIT) store<f64>(column.split + (node << 3), load<f64>(part, R.SPLIT));
    if (flags & HAS_ADDITIONAL)
      copyMatrix(matrixAt(column.additional, node, is3d), part + R.ADDITIONAL);
  }
}

/** Copies each lane of a record's matrix to a matrix in the scene's layout, or back. */
export function exchangeMatrices(field: usize, matrices: usize, isBack: bool): void {
  const rows = is3d ? 3 : 2;
  for (let lane = 0; lane < 4; lane++) {
    let matrix = matrixAt(matrices, lane, is3d);
    for (let axis = 0; axis < 4; axis++) {
      if (axis == 2 && !is3d) continue;
      for (let row = 0; row < rows; row++) {
        const entry = field + axis * Y_AXIS + (row << 4) + (lane << 2);
        if (isBack) store<f32>(entry, getFloat(matrix, row));
        else store<f32>(matrix + (row << 2), load<f32>(entry));
      }
      if (is3d && !isBack) store<f32>(matrix, <f32>(axis == 3), 12);
      matrix += is3d ? 16 : 8;
    }
  }
}

export function localAny(part: usize, slot: i32): void {
  loadSlots(part, slot);
  updateLocal(slot);
  const local = matrixAt(column.local, slot, is3d);
  if (!is3d) return exchangeMatrices(part + R.LOCAL, local, true);
  for (let axis = 0; axis < 4; axis++) {
    const to = part + R.LOCAL + axis * Y_AXIS;
    const from = local + (axis << 4);
    transpose(
      to,
      to + 16,
      to + 32,
      scratch.lanes,
      at(from, 0),
      at(from, 64),
      at(from, 128),
      at(from, 192),
    );
  }
}

/** Gives the record `out` the part of its parent's world matrix that `flags` leave: see docs/poses.md. */
export function inherit(out: usize, parent: usize, flags: i32): void {
  const rows = is3d ? 48 : 32;
  for (let axis = 0; axis < rows; axis += 16) {
    const from = parent + R.WORLD + 3 * axis;
    const to = out + R.WORLD + 3 * axis;
    let length = ones();
    if (flags != (OWN_ROTATION | OWN_SCALE)) {
      const flat = dot(at(from, 0), at(from, 0), at(from, 16), at(from, 16));
      length = f32x4.sqrt(is3d ? add(flat, mul(at(from, 32), at(from, 32))) : flat);
    }
    for (let row = 0; row < rows; row += 16) {
      if (flags & OWN_ROTATION) put(to, row, row == axis ? length : zero());
      else put(to, row, v128.andnot(f32x4.div(at(from, row), length), f32x4.eq(length, zero())));
    }
  }
  for (let row = R.WORLD; row < R.WORLD + rows; row += 16) {
    let origin = at(parent + row, ORIGIN);
    if (trait.pivotsAtAnchor)
      origin = add(origin, sub(anchorUnder(parent + row, parent), anchorUnder(out + row, parent)));
    put(out + row, ORIGIN, origin);
  }
}

/** One column of `above · local`, from the first two axes of `above`. */
@inline
function column2d(part: usize, axis: i32, a: v128, b: v128, c: v128, d: v128): void {
  const x = at(part, R.LOCAL + axis);
  const y = at(part, R.LOCAL + axis + 16);
  put(part, R.WORLD + axis, dot(a, x, c, y));
  put(part, R.WORLD + axis + 16, dot(b, x, d, y));
}


@inline
export function world2d(part: usize, above: usize): void {
  const a = at(above, R.WORLD + X_AXIS);
  const b = at(above, R.WORLD + X_AXIS + 16);
  const c = at(above, R.WORLD + Y_AXIS);
  const d = at(above, R.WORLD + Y_AXIS + 16);
  column2d(part, X_AXIS, a, b, c, d);
  column2d(part, Y_AXIS, a, b, c, d);
  const x = at(part, R.LOCAL + ORIGIN);
  const y = at(part, R.LOCAL + ORIGIN + 16);
  put(part, R.WORLD + ORIGIN, add(dot(a, x, c, y), at(above, R.WORLD + ORIGIN)));
  put(part, R.WORLD + ORIGIN + 16, add(dot(b, x, d, y), at(above, R.WORLD + ORIGIN + 16)));
}


@inline
export function world3d(part: usize, above: usize): void {
  const xx = at(above, R.WORLD + X_AXIS);
  const xy = at(above, R.WORLD + X_AXIS + 16);
  const xz = at(above, R.WORLD + X_AXIS + 32);
  const yx = at(above, R.WORLD + Y_AXIS);
  const yy = at(above, R.WORLD + Y_AXIS + 16);
  const yz = at(above, R.WORLD + Y_AXIS + 32);
  const zx = at(above, R.WORLD + Z_AXIS);
  const zy = at(above, R.WORLD + Z_AXIS + 16);
  const zz = at(above, R.WORLD + Z_AXIS + 32);
  for (let axis = part; ; axis += Y_AXIS) {
    const x = at(axis, R.LOCAL);
    const y = at(axis, R.LOCAL + 16);
    const z = at(axis, R.LOCAL + 32);
    const outX = add(dot(xx, x, yx, y), mul(zx, z));
    const outY = add(dot(xy, x, yy, y), mul(zy, z));
    const outZ = add(dot(xz, x, yz, y), mul(zz, z));
    if (axis == part + ORIGIN) {
      put(axis, R.WORLD, add(outX, at(above, R.WORLD + ORIGIN)));
      put(axis, R.WORLD + 16, add(outY, at(above, R.WORLD + ORIGIN + 16)));
      put(axis, R.WORLD + 32, add(outZ, at(above, R.WORLD + ORIGIN + 32)));
      break;
    }
    put(axis, R.WORLD, outX);
    put(axis, R.WORLD + 16, outY);
    put(axis, R.WORLD + 32, outZ);
  }
}

/** One row of `world · bind` for one lane. `row` is the address of its first element. */
@inline
function paletteRow(row: usize, b0: v128, b1: v128, b2: v128, b3: v128): v128 {
  const flat = dot(v128.load32_splat(row + X_AXIS), b0, v128.load32_splat(row + Y_AXIS), b1);
  return add(flat, dot(v128.load32_splat(row + Z_AXIS), b2, v128.load32_splat(row + ORIGIN), b3));
}

/** Writes the top three rows of `world · bind` at `offset` from each cursor. `bind` is row by row. */
@inline
export function writeJoint(part: usize, cursors: usize, offset: i32, bind: usize): void {
  const b0 = at(bind, 0);
  const b1 = at(bind, 16);
  const b2 = at(bind, 32);
  const b3 = at(bind, 48);
  let lane = 0;
  do {
    const out = load<usize>(cursors + lane) + offset;
    const world = part + lane;
    put(out, 0, paletteRow(world + R.WORLD, b0, b1, b2, b3));
    put(out, 16, paletteRow(world + R.WORLD + 16, b0, b1, b2, b3));
    put(out, 32, paletteRow(world + R.WORLD + 32, b0, b1, b2, b3));
  } while ((lane += 4) != 16);
}

/** Writes the world matrix to each cursor, in the scene's layout. */
export function writeMatrix(part: usize, cursors: usize): void {
  exchangeMatrices(part + R.WORLD, scratch.block, false);
  for (let lane = 0; lane < 4; lane++)
    copyMatrix(load<usize>(cursors + (lane << 2)), matrixAt(scratch.block, lane, is3d));
}
