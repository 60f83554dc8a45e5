// Local matrices in 3D, for a block of four slots at a time: T(p), the convention's formula, and A.

import { getLanes } from "../abi/access";
import { HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "../abi/constants";
import { column, scratch, trait, usesQuaternions } from "../abi/layout";
import { add, zero } from "../math/lanes";
import { storeBlockColumns } from "../math/mat4";
import { matrixAt } from "../math/matrices";
import { cos, sin, sincos, sincosBlocks, SINES_BYTES } from "../math/trig";
import { get, ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "./axes";
import { ABOUT_X, ABOUT_Y, composeTurns, skewAndPivot, TURN_OF_X, TURN_OF_Y } from "./formulas";
import {
  anchorOffsetX,
  anchorOffsetY,
  anyHas,
  applyAdditional,
  placed,
  skewBits,
  xAxisAngles,
} from "./inputs";
import { quaternionAxes } from "./quaternion";


@inline
function storeAxis(out: usize, axis: usize): void {
  storeBlockColumns(out, get(axis, 0), get(axis, 1), get(axis, 2), zero());
}

/** One coordinate of a block's positions. Adding 0 turns −0 into 0, as some of the formulas would. */
@inline
function coordinate(base: usize, posed: i32): v128 {
  return add(getLanes(base, posed), zero());
}

/** Moves what a formula has built to the position, and writes it out. */
@inline
function storeBlock(m: usize, first: i32, posed: i32): void {
  let x = coordinate(column.x, posed);
  let y = coordinate(column.y, posed);
  if (anyHas(first, IGNORES_ANCHOR)) {
    x = placed(first, x, anchorOffsetX(first));
    y = placed(first, y, anchorOffsetY(first));
  }
  x = add(x, get(m + ORIGIN, 0));
  y = add(y, get(m + ORIGIN, 1));
  const z = add(coordinate(column.z, posed), get(m + ORIGIN, 2));

  const local = matrixAt(column.local, first, true);
  storeAxis(local, m + X_AXIS);
  storeAxis(local + 16, m + Y_AXIS);
  storeAxis(local + 32, m + Z_AXIS);
  storeBlockColumns(local + 48, x, y, z, f32x4.splat(1));
  if (anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

/** Rewrites only a block's translations, if those are its positions. Returns whether they are. */
@inline
export function moveSolid(first: i32, posed: i32): bool {
  if (trait.pivotsAtAnchor || anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL)) return false;
  const x = coordinate(column.x, posed);
  const y = coordinate(column.y, posed);
  const z = coordinate(column.z, posed);
  storeBlockColumns(matrixAt(column.local, first, true) + 48, x, y, z, f32x4.splat(1));
  return true;
}

function composeQuaternions(start: i32, posed: i32, blocks: u64): void {
  // A plain block is written straight out, without which `update()` takes a quarter longer.
  for (let left = blocks; left; left &= left - 1) {
    const slot = <i32>ctz(left);
    if (v128.any_true(skewBits(start + slot)) || !moveSolid(start + slot, posed + slot)) continue;
    quaternionAxes(matrixAt(column.local, start + slot, true), posed + slot, true);
    blocks ^= left & -left;
  }
  for (; blocks; blocks &= blocks - 1) {
    const slot = <i32>ctz(blocks);
    quaternionAxes(scratch.axes, posed + slot, false);
    skewAndPivot(scratch.axes, start + slot);
    storeBlock(scratch.axes, start + slot, posed + slot);
  }
}

/** Recomputes the blocks at the bits of `blocks`, counted from `start`: at least one. */
export function composeSolid(start: i32, posed: i32, blocks: u64): void {
  if (usesQuaternions) return composeQuaternions(start, posed, blocks);
  const count = (67 - <i32>clz(blocks)) >> 2;
  sincosBlocks(scratch.groupSines + ABOUT_X, column.rotationX + (posed << 2), count);
  sincosBlocks(scratch.groupSines + ABOUT_Y, column.rotationY + (posed << 2), count);
  sincosBlocks(scratch.groupSines + TURN_OF_Y, column.angle + (posed << 2), count);
  do {
    const slot = <i32>ctz(blocks);
    const sines = scratch.groupSines + slot * (SINES_BYTES / 4);
    v128.store(sines + TURN_OF_X, sin(sines + TURN_OF_Y), 0);
    v128.store(sines + TURN_OF_X, cos(sines + TURN_OF_Y), 16);
    if (anyHas(start + slot, HAS_SPLIT))
      sincos(sines + TURN_OF_X, xAxisAngles(start + slot, posed + slot));
    composeTurns(scratch.axes, sines, start + slot, posed + slot);
    storeBlock(scratch.axes, start + slot, posed + slot);
  } while ((blocks &= blocks - 1));
}
