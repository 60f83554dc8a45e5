// What the formulas of a local matrix are written in.
//
// Twelve vectors do not fit in registers beside their operands, so the matrices of a block are built
// at an address `m`: four columns of three rows, each element a vector with a lane for each slot.

import { getLanes } from "../abi/access";
import { column, trait } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { tangents } from "../math/trig";
import { skewBits } from "./inputs";

export const X_AXIS = 0;
export const Y_AXIS = 48;
export const Z_AXIS = 96;
export const ORIGIN = 144;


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

/** Multiplies K into the first `rows` rows. */
export function applySkew(m: usize, first: i32, rows: i32): void {
  // How much of the other axis each one gains.
  const ofX = tangents(getLanes(trait.swapsSkews ? column.skewX : column.skewY, first));
  const ofY = tangents(getLanes(trait.swapsSkews ? column.skewY : column.skewX, first));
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
