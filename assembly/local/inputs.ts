// What the 2D and 3D formulas both take from the inputs of a block: four slots from `first`.
// A feature that only some lanes use must leave the numbers of the others as they are.
//
// Position, rotation and scale are read from the slots at `posed`: see ticks.ts.

import { getLanes, hasFlag } from "../abi/access";
import { HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "../abi/constants";
import { column, is3d, previous, scratch, usesQuaternions } from "../abi/layout";
import { add, lanesHaving, mul, widenBytes } from "../math/lanes";
import { matrixAt, multiply } from "../math/matrices";
import { wrapDegrees } from "../math/trig";

/** How many columns hold a rotation in 3D: x, y, z and w, or rotationX, rotationY and angle. */
@inline
export function turnCount(): i32 {
  return usesQuaternions ? 4 : 3;
}

export function currentTurn(which: i32): usize {
  if (which == 0) return usesQuaternions ? column.quaternionX : column.rotationX;
  if (which == 1) return usesQuaternions ? column.quaternionY : column.rotationY;
  return which == 3 ? column.quaternionW : usesQuaternions ? column.quaternionZ : column.angle;
}

export function previousTurn(which: i32): usize {
  if (which == 0) return usesQuaternions ? previous.quaternionX : previous.rotationX;
  if (which == 1) return usesQuaternions ? previous.quaternionY : previous.rotationY;
  return which == 3
    ? previous.quaternionW
    : usesQuaternions
      ? previous.quaternionZ
      : previous.angle;
}

/** Whether any of the four has one of `flags`. */
@inline
export function anyHas(first: i32, flags: i32): bool {
  return (load<u32>(column.flags + first) & (flags * 0x01010101)) != 0;
}


@inline
export function lanesWith(first: i32, flag: i32): v128 {
  return lanesHaving(widenBytes(column.flags + first), flag);
}

/** Non-zero in the lanes that have skew. */
@inline
export function skewBits(first: i32, ahead: i32 = 0): v128 {
  return v128.or(getLanes(column.skewX, first, ahead), getLanes(column.skewY, first, ahead));
}

/** The counter-clockwise turn of the x axis, −rotationSkewY. The y axis turns by `angle`. */
export function xAxisAngles(first: i32, posed: i32): v128 {
  v128.store(scratch.lanes, getLanes(column.angle, posed));
  for (let lane = 0; lane < 4; lane++) {
    if (!hasFlag(first + lane, HAS_SPLIT)) continue;
    const address = scratch.lanes + (lane << 2);
    const split = load<f64>(column.split + ((first + lane) << 3));
    store<f32>(address, <f32>wrapDegrees(wrapDegrees(load<f32>(address)) - split));
  }
  return v128.load(scratch.lanes);
}


@inline
export function anchorOffsetX(first: i32, ahead: i32 = 0): v128 {
  return mul(getLanes(column.anchorX, first, ahead), getLanes(column.width, first, ahead));
}


@inline
export function anchorOffsetY(first: i32, ahead: i32 = 0): v128 {
  return mul(getLanes(column.anchorY, first, ahead), getLanes(column.height, first, ahead));
}

/** One coordinate of the position, plus the anchor's offset in the lanes that ignore it. */
@inline
export function placed(first: i32, position: v128, anchorOffset: v128): v128 {
  return v128.bitselect(add(position, anchorOffset), position, lanesWith(first, IGNORES_ANCHOR));
}

/** Multiplies `additionalTransform` into the local matrices that have one. */
export function applyAdditional(first: i32): void {
  for (let index = first; index < first + 4; index++) {
    if (!hasFlag(index, HAS_ADDITIONAL)) continue;
    const local = matrixAt(column.local, index, is3d);
    multiply(local, local, matrixAt(column.additional, index, is3d), is3d);
  }
}
