// Local matrices in 3D, for a block of four slots at a time: T(p), the convention's formula, and A.

import { getLanes } from "../abi/access";
import {
  COCOS,
  COCOS_3_2,
  CREATOR,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  IGNORES_ANCHOR,
} from "../abi/constants";
import { column, scratch, trait, usesQuaternions } from "../abi/layout";
import { ALL_BLOCKS } from "../abi/masks";
import { add, zero } from "../math/lanes";
import { storeBlockColumns } from "../math/mat4";
import { matrixAt } from "../math/matrices";
import { sincos, sincosGroup, SINES_BYTES } from "../math/trig";
import {
  ABOUT_X,
  ABOUT_Y,
  cos,
  get,
  ORIGIN,
  sin,
  TURN_OF_X,
  TURN_OF_Y,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from "./axes";
import { cocosAxes, finishCocos } from "./cocos";
import { cocos32 } from "./cocos32";
import { creatorAxes, finishCreator } from "./creator";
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

function composeEuler(first: i32, posed: i32, sines: usize): void {
  if (anyHas(first, HAS_SPLIT)) {
    sincos(sines + TURN_OF_X, xAxisAngles(first, posed));
  } else {
    v128.store(sines + TURN_OF_X, sin(sines + TURN_OF_Y), 0);
    v128.store(sines + TURN_OF_X, cos(sines + TURN_OF_Y), 16);
  }

  const m = scratch.axes;
  const scaleX = getLanes(column.scaleX, posed);
  const scaleY = getLanes(column.scaleY, posed);
  const scaleZ = getLanes(column.scaleZ, posed);
  switch (trait.formula) {
    case CREATOR:
      creatorAxes(m, sines, scaleX, scaleY, scaleZ);
      finishCreator(m, first);
      break;
    case COCOS:
      cocosAxes(m, sines, scaleX, scaleY, scaleZ);
      finishCocos(m, first);
      break;
    case COCOS_3_2:
      cocos32(m, sines, first, scaleX, scaleY, scaleZ);
      break;
    default:
      assert(false, "an unknown formula");
  }
  storeBlock(m, first, posed);
}

function composeQuaternion(first: i32, posed: i32): void {
  const m = scratch.axes;
  quaternionAxes(m, posed, false);
  switch (trait.formula) {
    case CREATOR:
      finishCreator(m, first);
      break;
    case COCOS:
      finishCocos(m, first);
      break;
    default:
      assert(false, "a formula that has no quaternion mode");
  }
  storeBlock(m, first, posed);
}

/** Whether the translations of a block are its positions. */
@inline
function isPlaced(first: i32): bool {
  return !trait.pivotsAtAnchor && !anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL);
}


@inline
function storePositions(first: i32, posed: i32): void {
  storeBlockColumns(
    matrixAt(column.local, first, true) + 48,
    coordinate(column.x, posed),
    coordinate(column.y, posed),
    coordinate(column.z, posed),
    f32x4.splat(1),
  );
}

/** In quaternion mode, recomputes the blocks at the bits of `blocks`, counted from `start`: at least one. */
export function quaternionBlocks(start: i32, posed: i32, blocks: u64): void {
  do {
    const slot = <i32>ctz(blocks);
    const first = start + slot;
    if (isPlaced(first) && !v128.any_true(skewBits(first))) {
      quaternionAxes(matrixAt(column.local, first, true), posed + slot, true);
      storePositions(first, posed + slot);
    } else {
      composeQuaternion(first, posed + slot);
    }
  } while ((blocks &= blocks - 1));
}

export function fullBlock3d(first: i32, posed: i32): void {
  if (usesQuaternions) return quaternionBlocks(first, posed, 1);
  const sines = scratch.groupSines;
  sincos(sines + ABOUT_X, getLanes(column.rotationX, posed));
  sincos(sines + ABOUT_Y, getLanes(column.rotationY, posed));
  sincos(sines + TURN_OF_Y, getLanes(column.angle, posed));
  composeEuler(first, posed, sines);
}

export function wholeGroup3d(group: i32, posed: i32): void {
  if (usesQuaternions) return quaternionBlocks(group, posed, ALL_BLOCKS);
  let sines = scratch.groupSines;
  let huge = sincosGroup(sines + ABOUT_X, column.rotationX + (posed << 2));
  huge = v128.or(huge, sincosGroup(sines + ABOUT_Y, column.rotationY + (posed << 2)));
  huge = v128.or(huge, sincosGroup(sines + TURN_OF_Y, column.angle + (posed << 2)));
  const anyHuge = v128.any_true(huge);
  for (let slot = 0; slot < GROUP; slot += 4, sines += SINES_BYTES) {
    if (anyHuge) fullBlock3d(group + slot, posed + slot);
    else composeEuler(group + slot, posed + slot, sines);
  }
}

/** Rewrites only the translations, where they equal the position. Returns the other blocks. */
export function movedBlocks3d(group: i32, posed: i32, blocks: u64): u64 {
  let rest: u64 = 0;
  do {
    const slot = <i32>ctz(blocks);
    if (isPlaced(group + slot)) storePositions(group + slot, posed + slot);
    else rest |= blocks & -blocks;
  } while ((blocks &= blocks - 1));
  return rest;
}
