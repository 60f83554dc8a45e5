// cocos2d-x after version 3.2, in 3D: Z·Ry·Rx·S·K·T(−a).

import { zero } from "../math/lanes";
import {
  applyPivot,
  applySkew,
  ORIGIN,
  putAxis,
  scaleAndTurn,
  tiltedAxes,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from "./axes";
import { anchorOffsetX, anchorOffsetY, skewBits } from "./inputs";

/** The axes of Z·Ry·Rx·S. */
export function cocosAxes(m: usize, sines: usize, scaleX: v128, scaleY: v128, scaleZ: v128): void {
  tiltedAxes(m, sines);
  scaleAndTurn(m + X_AXIS, sines, scaleX, scaleX, scaleX);
  scaleAndTurn(m + Y_AXIS, sines, scaleY, scaleY, scaleY);
  scaleAndTurn(m + Z_AXIS, sines, scaleZ, scaleZ, scaleZ);
}

/** What follows the rotation and the scale. */
export function finishCocos(m: usize, first: i32): void {
  putAxis(m + ORIGIN, zero(), zero(), zero());
  if (v128.any_true(skewBits(first))) applySkew(m, first, 3);
  applyPivot(m, anchorOffsetX(first), anchorOffsetY(first), 3);
}
