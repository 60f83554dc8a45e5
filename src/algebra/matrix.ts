// Affine 4×4 matrices in float64, column-major, for the single-node work that needs an inverse.

import { isFloat32 } from "../checks.js";

export type Matrix = Float64Array;

/** Where `[a, b, c, d, tx, ty]` are in a 4×4 matrix. */
export const AFFINE_ENTRIES: readonly number[] = [0, 1, 4, 5, 12, 13];

export function identity(): Matrix {
  return Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
}

/** Reads a matrix of either space, which starts at entry `start` of `column`. */
export function loadMatrix(
  out: Matrix,
  column: Float32Array,
  start: number,
  is3d: boolean,
): Matrix {
  if (is3d) {
    for (let i = 0; i < 16; i++) out[i] = column[start + i];
    return out;
  }
  out[0] = column[start];
  out[1] = column[start + 1];
  out[4] = column[start + 2];
  out[5] = column[start + 3];
  out[12] = column[start + 4];
  out[13] = column[start + 5];
  out[2] = out[3] = out[6] = out[7] = out[8] = out[9] = out[11] = out[14] = 0;
  out[10] = out[15] = 1;
  return out;
}

/** Whether the matrix leaves z alone. */
export function isPlanar(m: Matrix): boolean {
  return m[2] === 0 && m[6] === 0 && m[8] === 0 && m[9] === 0 && m[10] === 1 && m[14] === 0;
}

export function fitsFloat32(m: Matrix): boolean {
  let squares = 0;
  for (let i = 0; i < 16; i += 4)
    squares += m[i] * m[i] + m[i + 1] * m[i + 1] + m[i + 2] * m[i + 2];
  return squares < 1e76 || m.every(isFloat32);
}

/** The determinant, as a share of the size of its terms: rounding leaves about 1e-7 of a zero. */
export function relativeDeterminant(m: Matrix): number {
  let sum = 0;
  let size = 0;
  for (let row = 0, next = 1, last = 2; row < 3; next = last, last = row++) {
    const along = m[row] * m[4 + next] * m[8 + last];
    const against = m[row] * m[4 + last] * m[8 + next];
    sum += along - against;
    size += Math.abs(along) + Math.abs(against);
  }
  return size === 0 ? 0 : sum / size;
}

/** A singular matrix gives entries that are not finite. `out` may be `m`. */
export function invert(m: Matrix, out = identity()): Matrix {
  const { 0: a, 1: b, 2: c, 4: d, 5: e, 6: f, 8: g, 9: h, 10: i, 12: x, 13: y, 14: z } = m;
  const determinant = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g);
  out[0] = (e * i - f * h) / determinant;
  out[1] = (c * h - b * i) / determinant;
  out[2] = (b * f - c * e) / determinant;
  out[4] = (f * g - d * i) / determinant;
  out[5] = (a * i - c * g) / determinant;
  out[6] = (c * d - a * f) / determinant;
  out[8] = (d * h - e * g) / determinant;
  out[9] = (b * g - a * h) / determinant;
  out[10] = (a * e - b * d) / determinant;
  out[12] = -(out[0] * x + out[4] * y + out[8] * z);
  out[13] = -(out[1] * x + out[5] * y + out[9] * z);
  out[14] = -(out[2] * x + out[6] * y + out[10] * z);
  out[3] = out[7] = out[11] = 0;
  out[15] = 1;
  return out;
}

export function product(left: Matrix, right: Matrix): Matrix {
  const out = identity();
  for (let column = 0; column < 16; column += 4) {
    for (let row = 0; row < 3; row++) {
      out[column + row] =
        left[row] * right[column] +
        left[4 + row] * right[column + 1] +
        left[8 + row] * right[column + 2] +
        (column === 12 ? left[12 + row] : 0);
    }
  }
  return out;
}

export function isSame(a: Matrix, b: Matrix): boolean {
  return a.every((entry, i) => entry === b[i]);
}

/** Whether each axis of `m` is that of `target`, to within a share of the axis's length. */
export function hasSameAxes(m: Matrix, target: Matrix, share: number): boolean {
  for (let axis = 0; axis < 12; axis += 4) {
    const size = Math.abs(target[axis]) + Math.abs(target[axis + 1]) + Math.abs(target[axis + 2]);
    for (let i = axis; i < axis + 3; i++) {
      if (!(Math.abs(m[i] - target[i]) <= share * size)) return false;
    }
  }
  return true;
}
