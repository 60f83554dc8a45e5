// Matrices of either space. A hot loop passes `wide` as a constant, so its test is compiled away.

import { column, is3d } from "../abi/layout";
import { AFFINE_BYTES, copyAffine, multiplyAffine } from "./affine";
import { add, dot, mul } from "./lanes";
import { MAT4_BYTES, multiplyMat4 } from "./mat4";

export const ZEROS = memory.data(MAT4_BYTES, 16);


@inline
export function matrixBytes(): i32 {
  return is3d ? MAT4_BYTES : AFFINE_BYTES;
}


@inline
export function matrixAt(base: usize, index: i32, wide: bool): usize {
  return base + index * (wide ? MAT4_BYTES : AFFINE_BYTES);
}


@inline
export function worldOf(node: i32): usize {
  return matrixAt(column.world, node, is3d);
}


@inline
export function multiply(out: usize, left: usize, right: usize, wide: bool): void {
  if (wide) multiplyMat4(out, left, right);
  else multiplyAffine(out, left, right);
}

/** Axis 0, 1 or (if `wide`) 2, with x, y and z in the lanes. */
@inline
export function axisOf(matrix: usize, axis: i32, wide: bool): v128 {
  return wide ? v128.load(matrix + (axis << 4)) : v128.load64_zero(matrix + (axis << 3));
}


@inline
export function originOf(matrix: usize, wide: bool): v128 {
  return wide ? v128.load(matrix, 48) : v128.load64_zero(matrix, 16);
}

/** Where a matrix takes a direction. */
@inline
export function applyAxes(matrix: usize, vector: v128, wide: bool): v128 {
  const x = v128.shuffle<f32>(vector, vector, 0, 0, 0, 0);
  const y = v128.shuffle<f32>(vector, vector, 1, 1, 1, 1);
  const flat = dot(axisOf(matrix, 0, wide), x, axisOf(matrix, 1, wide), y);
  if (!wide) return flat;
  return add(flat, mul(axisOf(matrix, 2, true), v128.shuffle<f32>(vector, vector, 2, 2, 2, 2)));
}

export function copyMatrix(out: usize, source: usize): void {
  if (!is3d) return copyAffine(out, source);
  v128.store(out, v128.load(source));
  v128.store(out, v128.load(source, 16), 16);
  v128.store(out, v128.load(source, 32), 32);
  v128.store(out, v128.load(source, 48), 48);
}
