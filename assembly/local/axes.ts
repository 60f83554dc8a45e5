// What the 3D formulas are written in. docs/spaces.md gives the formulas themselves.
//
// Twelve vectors do not fit in registers beside their operands, so the matrices of a block are built
// at an address `m`: four columns of three rows, each element a vector with a lane for each slot.

import { add, cross, dot, mul, sub, zero } from "../math/lanes";
import { GROUP_SINES_BYTES } from "../math/trig";
import { shearOfX, shearOfY, skewBits } from "./inputs";

export const X_AXIS = 0;
export const Y_AXIS = 48;
export const Z_AXIS = 96;
export const ORIGIN = 144;

// Offsets from `sines`, to the block's sine pairs: of rotationX, rotationY, and Z's turn of each axis.
export const ABOUT_X = 0;
export const ABOUT_Y = GROUP_SINES_BYTES;
export const TURN_OF_X = 2 * GROUP_SINES_BYTES;
export const TURN_OF_Y = 3 * GROUP_SINES_BYTES;


@inline
export function sin(pair: usize): v128 {
  return v128.load(pair, 0);
}


@inline
export function cos(pair: usize): v128 {
  return v128.load(pair, 16);
}


@inline
export function get(axis: usize, row: i32): v128 {
  return v128.load(axis + (row << 4));
}


@inline
export function put(axis: usize, row: i32, value: v128): void {
  v128.store(axis + (row << 4), value);
}


@inline
export function putAxis(axis: usize, x: v128, y: v128, z: v128): void {
  put(axis, 0, x);
  put(axis, 1, y);
  put(axis, 2, z);
}

/** The axes of Ry·Rx, which both cocos2d-x conventions start from. */
export function tiltedAxes(m: usize, sines: usize): void {
  const sinX = sin(sines + ABOUT_X);
  const cosX = cos(sines + ABOUT_X);
  const sinY = sin(sines + ABOUT_Y);
  const cosY = cos(sines + ABOUT_Y);
  putAxis(m + X_AXIS, cosY, zero(), f32x4.neg(sinY));
  putAxis(m + Y_AXIS, mul(sinY, sinX), cosX, mul(cosY, sinX));
  putAxis(m + Z_AXIS, mul(sinY, cosX), f32x4.neg(sinX), mul(cosY, cosX));
}

/** `axis = Z·diag(scaleX, scaleY, scaleZ)·axis`. */
@inline
export function scaleAndTurn(
  axis: usize,
  sines: usize,
  scaleX: v128,
  scaleY: v128,
  scaleZ: v128,
): void {
  const x = mul(get(axis, 0), scaleX);
  const y = mul(get(axis, 1), scaleY);
  putAxis(
    axis,
    cross(cos(sines + TURN_OF_X), x, sin(sines + TURN_OF_Y), y),
    dot(sin(sines + TURN_OF_X), x, cos(sines + TURN_OF_Y), y),
    mul(get(axis, 2), scaleZ),
  );
}

/** Multiplies K into the first `rows` rows. */
export function applySkew(m: usize, first: i32, rows: i32): void {
  const ofX = shearOfX(first);
  const ofY = shearOfY(first);
  const isPlain = i32x4.eq(skewBits(first), zero());
  for (let row = 0; row < rows; row++) {
    const x = get(m + X_AXIS, row);
    const y = get(m + Y_AXIS, row);
    put(m + X_AXIS, row, v128.bitselect(x, add(x, mul(y, ofX)), isPlain));
    put(m + Y_AXIS, row, v128.bitselect(y, add(y, mul(x, ofY)), isPlain));
  }
}

/** Multiplies T(−x, −y) into the first `rows` rows. */
@inline
export function applyPivot(m: usize, x: v128, y: v128, rows: i32): void {
  for (let row = 0; row < rows; row++) {
    const along = dot(get(m + X_AXIS, row), x, get(m + Y_AXIS, row), y);
    put(m + ORIGIN, row, sub(get(m + ORIGIN, row), along));
  }
}
