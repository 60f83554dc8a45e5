// Each convention's local matrix in 3D, between T(p) and A. docs/spaces.md gives the formulas.

import { getLanes } from "../abi/access";
import { COCOS_3_2, CREATOR, IGNORES_ANCHOR } from "../abi/constants";
import { column, trait } from "../abi/layout";
import { cross, dot, mul, sub, zero } from "../math/lanes";
import { cos, GROUP_SINES_BYTES, sin } from "../math/trig";
import { applyPivot, applySkew, get, ORIGIN, put, putAxis, X_AXIS, Y_AXIS, Z_AXIS } from "./axes";
import { anchorOffsetX, anchorOffsetY, lanesWith, skewBits } from "./inputs";

// Offsets from `sines`, to the block's sine pairs: of rotationX, rotationY, and Z's turn of each axis.
export const ABOUT_X = 0;
export const ABOUT_Y = GROUP_SINES_BYTES;
export const TURN_OF_X = 2 * GROUP_SINES_BYTES;
export const TURN_OF_Y = 3 * GROUP_SINES_BYTES;

/** `axis = Ry·(x, y, z)·scale`. */
@inline
function putYawed(axis: usize, sines: usize, x: v128, y: v128, z: v128, scale: v128): void {
  const yawedX = dot(cos(sines + ABOUT_Y), x, sin(sines + ABOUT_Y), z);
  const yawedZ = cross(cos(sines + ABOUT_Y), z, sin(sines + ABOUT_Y), x);
  putAxis(axis, mul(yawedX, scale), mul(y, scale), mul(yawedZ, scale));
}

/** The axes of Ry·Rx, which both cocos2d-x conventions start from. */
function tiltedAxes(m: usize, sines: usize): void {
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
function scaleAndTurn(axis: usize, sines: usize, scaleX: v128, scaleY: v128, scaleZ: v128): void {
  const x = mul(get(axis, 0), scaleX);
  const y = mul(get(axis, 1), scaleY);
  put(axis, 0, cross(cos(sines + TURN_OF_X), x, sin(sines + TURN_OF_Y), y));
  put(axis, 1, dot(sin(sines + TURN_OF_X), x, cos(sines + TURN_OF_Y), y));
  put(axis, 2, mul(get(axis, 2), scaleZ));
}

/** What follows the rotation and the scale: K, which in Creator leaves the z row alone, and T(−a). */
@inline
export function skewAndPivot(m: usize, first: i32): void {
  putAxis(m + ORIGIN, zero(), zero(), zero());
  if (v128.any_true(skewBits(first))) applySkew(m, first, trait.formula == CREATOR ? 2 : 3);
  if (trait.pivotsAtAnchor) applyPivot(m, anchorOffsetX(first), anchorOffsetY(first), 3);
}

/** cocos2d-x 3.2 tilts about the scaled anchor `b`, and applies the anchor later under skew. */
function finishCocos32(m: usize, sines: usize, first: i32, x: v128, y: v128, z: v128): void {
  const anchorX = anchorOffsetX(first);
  const anchorY = anchorOffsetY(first);
  const ignores = lanesWith(first, IGNORES_ANCHOR);
  const bX = v128.andnot(mul(x, anchorX), ignores);
  const bY = v128.andnot(mul(y, anchorY), ignores);
  const skewed = f32x4.ne(f32x4.abs(skewBits(first)), zero());

  putAxis(m + ORIGIN, bX, bY, zero());
  applyPivot(m, bX, bY, 3);
  put(m + ORIGIN, 0, sub(get(m + ORIGIN, 0), v128.andnot(anchorX, skewed)));
  put(m + ORIGIN, 1, sub(get(m + ORIGIN, 1), v128.andnot(anchorY, skewed)));
  for (let axis = X_AXIS; axis <= ORIGIN; axis += Y_AXIS) scaleAndTurn(m + axis, sines, x, y, z);
  if (!v128.any_true(skewed)) return;
  applySkew(m, first, 3);
  applyPivot(m, v128.and(anchorX, skewed), v128.and(anchorY, skewed), 2);
}

/** The whole formula, for a rotation of three turns. */
@inline
export function composeTurns(m: usize, sines: usize, first: i32, posed: i32): void {
  const scaleX = getLanes(column.scaleX, posed);
  const scaleY = getLanes(column.scaleY, posed);
  const scaleZ = getLanes(column.scaleZ, posed);
  if (trait.formula == CREATOR) {
    // Ry·Z·Rx·S.
    const upX = f32x4.neg(sin(sines + TURN_OF_Y));
    const upY = cos(sines + TURN_OF_Y);
    const sinX = sin(sines + ABOUT_X);
    const cosX = cos(sines + ABOUT_X);
    putYawed(m + X_AXIS, sines, cos(sines + TURN_OF_X), sin(sines + TURN_OF_X), zero(), scaleX);
    putYawed(m + Y_AXIS, sines, mul(upX, cosX), mul(upY, cosX), sinX, scaleY);
    const forwardX = mul(sin(sines + TURN_OF_Y), sinX);
    putYawed(m + Z_AXIS, sines, forwardX, f32x4.neg(mul(upY, sinX)), cosX, scaleZ);
  } else {
    tiltedAxes(m, sines);
    if (trait.formula == COCOS_3_2) return finishCocos32(m, sines, first, scaleX, scaleY, scaleZ);
    // Z·Ry·Rx·S.
    scaleAndTurn(m + X_AXIS, sines, scaleX, scaleX, scaleX);
    scaleAndTurn(m + Y_AXIS, sines, scaleY, scaleY, scaleY);
    scaleAndTurn(m + Z_AXIS, sines, scaleZ, scaleZ, scaleZ);
  }
  skewAndPivot(m, first);
}
