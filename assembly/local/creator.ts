// Cocos Creator in 3D: Ry·Z·Rx·S·K, where K leaves the z row alone.

import { cross, dot, mul, zero } from "../math/lanes";
import {
  ABOUT_X,
  ABOUT_Y,
  applySkew,
  cos,
  ORIGIN,
  putAxis,
  sin,
  TURN_OF_X,
  TURN_OF_Y,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from "./axes";
import { skewBits } from "./inputs";

/** `axis = Ry·(x, y, z)·scale`. */
@inline
function putYawed(axis: usize, sines: usize, x: v128, y: v128, z: v128, scale: v128): void {
  const yawedX = dot(cos(sines + ABOUT_Y), x, sin(sines + ABOUT_Y), z);
  const yawedZ = cross(cos(sines + ABOUT_Y), z, sin(sines + ABOUT_Y), x);
  putAxis(axis, mul(yawedX, scale), mul(y, scale), mul(yawedZ, scale));
}

/** The axes of Ry·Z·Rx·S. */
@inline
export function creatorAxes(
  m: usize,
  sines: usize,
  scaleX: v128,
  scaleY: v128,
  scaleZ: v128,
): void {
  const upX = f32x4.neg(sin(sines + TURN_OF_Y));
  const upY = cos(sines + TURN_OF_Y);
  const sinX = sin(sines + ABOUT_X);
  const cosX = cos(sines + ABOUT_X);
  putYawed(m + X_AXIS, sines, cos(sines + TURN_OF_X), sin(sines + TURN_OF_X), zero(), scaleX);
  putYawed(m + Y_AXIS, sines, mul(upX, cosX), mul(upY, cosX), sinX, scaleY);
  const forwardX = mul(sin(sines + TURN_OF_Y), sinX);
  putYawed(m + Z_AXIS, sines, forwardX, f32x4.neg(mul(upY, sinX)), cosX, scaleZ);
}

/** What follows the rotation and the scale. */
@inline
export function finishCreator(m: usize, first: i32): void {
  putAxis(m + ORIGIN, zero(), zero(), zero());
  if (v128.any_true(skewBits(first))) applySkew(m, first, 2);
}
