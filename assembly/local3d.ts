// Local matrices in 3D, for a block of four slots at a time. docs/spaces.md gives the formulas.
//
// Twelve vectors do not fit in registers beside their operands, so the matrix is built in a scratch
// area: four columns of three rows, each element a vector with one lane for each slot.

import { COCOS, CREATOR, GROUP, HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "./flags";
import {
  anchorOffsetX,
  anchorOffsetY,
  anyHas,
  applyAdditional,
  lanesWith,
  placed,
  shearOfX,
  shearOfY,
  skewBits,
  xAxisAngles,
} from "./inputs";
import { add, cross, dot, mul, sub, zero } from "./lanes";
import { at, convention, getFour, MAT4_BYTES } from "./layout";
import { storeFourColumns } from "./mat4";
import { matrixAt } from "./matrices";
import { GROUP_TURN_BYTES, sincos, sincosGroup, TURN_BYTES } from "./trig";

const ROW_BYTES = 16;
const X_AXIS = memory.data(48, 16);
const Y_AXIS = memory.data(48, 16);
const Z_AXIS = memory.data(48, 16);
const ORIGIN = memory.data(48, 16);

// A group's turns, of four kinds: by rotationX, by rotationY, and Z's turn of each axis. The
// functions below are given `turns`, the address of the first kind for their block.
const TURNS = memory.data(4 * GROUP_TURN_BYTES, 16);
const ABOUT_X = 0;
const ABOUT_Y = GROUP_TURN_BYTES;
const TURN_X = 2 * GROUP_TURN_BYTES;
const TURN_Y = 3 * GROUP_TURN_BYTES;


@inline
function sin(turn: usize): v128 {
  return v128.load(turn, 0);
}


@inline
function cos(turn: usize): v128 {
  return v128.load(turn, 16);
}


@inline
function get(column: usize, row: i32): v128 {
  return v128.load(column + row * ROW_BYTES);
}


@inline
function put(column: usize, row: i32, value: v128): void {
  v128.store(column + row * ROW_BYTES, value);
}


@inline
function putColumn(column: usize, x: v128, y: v128, z: v128): void {
  put(column, 0, x);
  put(column, 1, y);
  put(column, 2, z);
}

/** `column = Z·(x, y, z)`. */
@inline
function putTurned(turns: usize, column: usize, x: v128, y: v128, z: v128): void {
  putColumn(
    column,
    cross(cos(turns + TURN_X), x, sin(turns + TURN_Y), y),
    dot(sin(turns + TURN_X), x, cos(turns + TURN_Y), y),
    z,
  );
}

/** `column = Ry·(x, y, z)·scale`. */
@inline
function putYawed(turns: usize, column: usize, x: v128, y: v128, z: v128, scale: v128): void {
  const yawedX = dot(cos(turns + ABOUT_Y), x, sin(turns + ABOUT_Y), z);
  const yawedZ = cross(cos(turns + ABOUT_Y), z, sin(turns + ABOUT_Y), x);
  putColumn(column, mul(yawedX, scale), mul(y, scale), mul(yawedZ, scale));
}

/** The axes of Ry·Z·Rx·S. */
@inline
function creatorAxes(turns: usize, scaleX: v128, scaleY: v128, scaleZ: v128): void {
  const upX = f32x4.neg(sin(turns + TURN_Y));
  const upY = cos(turns + TURN_Y);
  const sinX = sin(turns + ABOUT_X);
  const cosX = cos(turns + ABOUT_X);
  putYawed(turns, X_AXIS, cos(turns + TURN_X), sin(turns + TURN_X), zero(), scaleX);
  putYawed(turns, Y_AXIS, mul(upX, cosX), mul(upY, cosX), sinX, scaleY);
  putYawed(turns, Z_AXIS, mul(sin(turns + TURN_Y), sinX), f32x4.neg(mul(upY, sinX)), cosX, scaleZ);
}

/** The axes of Ry·Rx, which both cocos2d-x conventions start from. */
function tiltedAxes(turns: usize): void {
  const sinX = sin(turns + ABOUT_X);
  const cosX = cos(turns + ABOUT_X);
  const sinY = sin(turns + ABOUT_Y);
  const cosY = cos(turns + ABOUT_Y);
  putColumn(X_AXIS, cosY, zero(), f32x4.neg(sinY));
  putColumn(Y_AXIS, mul(sinY, sinX), cosX, mul(cosY, sinX));
  putColumn(Z_AXIS, mul(sinY, cosX), f32x4.neg(sinX), mul(cosY, cosX));
}

/** `column = Z·diag(x, y, z)·column`. */
@inline
function scaleAndTurn(turns: usize, column: usize, x: v128, y: v128, z: v128): void {
  putTurned(turns, column, mul(get(column, 0), x), mul(get(column, 1), y), mul(get(column, 2), z));
}

/** Multiplies K into the first `rows` rows. */
function applySkew(first: i32, rows: i32): void {
  const ofX = shearOfX(first);
  const ofY = shearOfY(first);
  for (let row = 0; row < rows; row++) {
    const x = get(X_AXIS, row);
    const y = get(Y_AXIS, row);
    put(X_AXIS, row, add(x, mul(y, ofX)));
    put(Y_AXIS, row, add(y, mul(x, ofY)));
  }
}

/** One row of the linear part, applied to the point (x, y, 0). */
@inline
function along(row: i32, x: v128, y: v128): v128 {
  return dot(get(X_AXIS, row), x, get(Y_AXIS, row), y);
}

/** Multiplies T(−x, −y) into the first `rows` rows. */
@inline
function applyPivot(x: v128, y: v128, rows: i32): void {
  for (let row = 0; row < rows; row++) put(ORIGIN, row, sub(get(ORIGIN, row), along(row, x, y)));
}

function cocos(turns: usize, first: i32, scaleX: v128, scaleY: v128, scaleZ: v128): void {
  tiltedAxes(turns);
  scaleAndTurn(turns, X_AXIS, scaleX, scaleX, scaleX);
  scaleAndTurn(turns, Y_AXIS, scaleY, scaleY, scaleY);
  scaleAndTurn(turns, Z_AXIS, scaleZ, scaleZ, scaleZ);
  putColumn(ORIGIN, zero(), zero(), zero());
  if (v128.any_true(skewBits(first))) applySkew(first, 3);
  applyPivot(anchorOffsetX(first), anchorOffsetY(first), 3);
}

/** Version 3.2 tilts about the scaled anchor `b`, and applies the anchor later when it has skew. */
function cocos32(turns: usize, first: i32, scaleX: v128, scaleY: v128, scaleZ: v128): void {
  const anchorX = anchorOffsetX(first);
  const anchorY = anchorOffsetY(first);
  const ignores = lanesWith(first, IGNORES_ANCHOR);
  const bX = v128.andnot(mul(scaleX, anchorX), ignores);
  const bY = v128.andnot(mul(scaleY, anchorY), ignores);
  const skewed = f32x4.ne(f32x4.abs(skewBits(first)), zero());

  tiltedAxes(turns);
  putColumn(ORIGIN, bX, bY, zero());
  applyPivot(bX, bY, 3);
  put(ORIGIN, 0, sub(get(ORIGIN, 0), v128.andnot(anchorX, skewed)));
  put(ORIGIN, 1, sub(get(ORIGIN, 1), v128.andnot(anchorY, skewed)));
  scaleAndTurn(turns, X_AXIS, scaleX, scaleY, scaleZ);
  scaleAndTurn(turns, Y_AXIS, scaleX, scaleY, scaleZ);
  scaleAndTurn(turns, Z_AXIS, scaleX, scaleY, scaleZ);
  scaleAndTurn(turns, ORIGIN, scaleX, scaleY, scaleZ);
  if (v128.any_true(skewed)) {
    applySkew(first, 3);
    applyPivot(v128.and(anchorX, skewed), v128.and(anchorY, skewed), 2);
  }
}


@inline
function storeAxis(out: usize, axis: usize): void {
  storeFourColumns(out, get(axis, 0), get(axis, 1), get(axis, 2), zero());
}

function compose(first: i32, turns: usize): void {
  if (anyHas(first, HAS_SPLIT)) {
    sincos(turns + TURN_X, xAxisAngles(first));
  } else {
    v128.store(turns + TURN_X, sin(turns + TURN_Y), 0);
    v128.store(turns + TURN_X, cos(turns + TURN_Y), 16);
  }

  const scaleX = getFour(at.scaleX, first);
  const scaleY = getFour(at.scaleY, first);
  const scaleZ = getFour(at.scaleZ, first);
  if (convention == CREATOR) {
    creatorAxes(turns, scaleX, scaleY, scaleZ);
    putColumn(ORIGIN, zero(), zero(), zero());
    if (v128.any_true(skewBits(first))) applySkew(first, 2);
  } else if (convention == COCOS) {
    cocos(turns, first, scaleX, scaleY, scaleZ);
  } else {
    cocos32(turns, first, scaleX, scaleY, scaleZ);
  }

  let x = getFour(at.x, first);
  let y = getFour(at.y, first);
  if (anyHas(first, IGNORES_ANCHOR)) {
    x = placed(first, x, anchorOffsetX(first));
    y = placed(first, y, anchorOffsetY(first));
  }
  x = add(x, get(ORIGIN, 0));
  y = add(y, get(ORIGIN, 1));
  const z = add(getFour(at.z, first), get(ORIGIN, 2));

  const local = matrixAt(at.local, first, true);
  storeAxis(local, X_AXIS);
  storeAxis(local + 16, Y_AXIS);
  storeAxis(local + 32, Z_AXIS);
  storeFourColumns(local + 48, x, y, z, f32x4.splat(1));
  if (anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

export function fullBlock3d(first: i32): void {
  sincos(TURNS + ABOUT_X, getFour(at.rotationX, first));
  sincos(TURNS + ABOUT_Y, getFour(at.rotationY, first));
  sincos(TURNS + TURN_Y, getFour(at.angle, first));
  compose(first, TURNS);
}

export function wholeGroup3d(group: i32): void {
  let huge = sincosGroup(TURNS + ABOUT_X, at.rotationX + (group << 2));
  huge = v128.or(huge, sincosGroup(TURNS + ABOUT_Y, at.rotationY + (group << 2)));
  huge = v128.or(huge, sincosGroup(TURNS + TURN_Y, at.angle + (group << 2)));
  const anyHuge = v128.any_true(huge);
  for (let first = group, turns = TURNS; first < group + GROUP; first += 4, turns += TURN_BYTES) {
    if (anyHuge) fullBlock3d(first);
    else compose(first, turns);
  }
}

/** Rewrites only the translations, where they equal the position. Returns the other blocks. */
export function movedBlocks3d(group: i32, blocks: u32): u32 {
  if (convention != CREATOR) return blocks;
  let rest: u32 = 0;
  do {
    const first = group + (ctz(blocks) << 2);
    if (anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL)) {
      rest |= blocks & -blocks;
      continue;
    }
    storeFourColumns(
      at.local + first * MAT4_BYTES + 48,
      getFour(at.x, first),
      getFour(at.y, first),
      getFour(at.z, first),
      f32x4.splat(1),
    );
  } while ((blocks &= blocks - 1));
  return rest;
}
