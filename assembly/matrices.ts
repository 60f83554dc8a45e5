// Matrices of either space. A hot loop passes `wide` as a constant, so its test is compiled away.

import { multiplyAffine } from "./affine";
import { AFFINE_BYTES, at, getInt, is3d, MAT4_BYTES } from "./layout";
import { multiplyMat4 } from "./mat4";


@inline
export function matrixAt(column: usize, index: i32, wide: bool): usize {
  return column + index * (wide ? MAT4_BYTES : AFFINE_BYTES);
}


@inline
export function multiply(out: usize, left: usize, right: usize, wide: bool): void {
  if (wide) multiplyMat4(out, left, right);
  else multiplyAffine(out, left, right);
}

/** `world = parentWorld · local`. A parent of −1 finds the identity that `prepare` put there. */
@inline
export function updateWorld(index: i32, wide: bool): void {
  const parentWorld = matrixAt(at.world, getInt(at.parent, index), wide);
  multiply(matrixAt(at.world, index, wide), parentWorld, matrixAt(at.local, index, wide), wide);
}

export function copyMatrix(out: usize, source: usize): void {
  v128.store(out, v128.load(source));
  if (is3d) {
    v128.store(out, v128.load(source, 16), 16);
    v128.store(out, v128.load(source, 32), 32);
    v128.store(out, v128.load(source, 48), 48);
  } else {
    store<u64>(out, load<u64>(source, 16), 16);
  }
}

const ZEROS = memory.data(MAT4_BYTES, 16);

export function clearWorld(index: i32): void {
  copyMatrix(matrixAt(at.world, index, is3d), ZEROS);
}

/** Called once for each instance. */
export function prepare(): void {
  const identity = matrixAt(at.world, -1, is3d);
  if (is3d) for (let i = 0; i < 4; i++) store<f32>(identity + i * 20, 1);
  else v128.store(identity, f32x4(1, 0, 0, 1));
}
