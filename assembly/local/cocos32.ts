// cocos2d-x 3.2 in 3D. It tilts about the scaled anchor `b`, and applies the anchor later under skew.

import { IGNORES_ANCHOR } from "../abi/constants";
import { mul, sub, zero } from "../math/lanes";
import {
  applyPivot,
  applySkew,
  get,
  ORIGIN,
  put,
  putAxis,
  scaleAndTurn,
  tiltedAxes,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from "./axes";
import { anchorOffsetX, anchorOffsetY, lanesWith, skewBits } from "./inputs";

export function cocos32(
  m: usize,
  sines: usize,
  first: i32,
  scaleX: v128,
  scaleY: v128,
  scaleZ: v128,
): void {
  const anchorX = anchorOffsetX(first);
  const anchorY = anchorOffsetY(first);
  const ignores = lanesWith(first, IGNORES_ANCHOR);
  const bX = v128.andnot(mul(scaleX, anchorX), ignores);
  const bY = v128.andnot(mul(scaleY, anchorY), ignores);
  const skewed = f32x4.ne(f32x4.abs(skewBits(first)), zero());

  tiltedAxes(m, sines);
  putAxis(m + ORIGIN, bX, bY, zero());
  applyPivot(m, bX, bY, 3);
  put(m + ORIGIN, 0, sub(get(m + ORIGIN, 0), v128.andnot(anchorX, skewed)));
  put(m + ORIGIN, 1, sub(get(m + ORIGIN, 1), v128.andnot(anchorY, skewed)));
  scaleAndTurn(m + X_AXIS, sines, scaleX, scaleY, scaleZ);
  scaleAndTurn(m + Y_AXIS, sines, scaleX, scaleY, scaleZ);
  scaleAndTurn(m + Z_AXIS, sines, scaleX, scaleY, scaleZ);
  scaleAndTurn(m + ORIGIN, sines, scaleX, scaleY, scaleZ);
  if (v128.any_true(skewed)) {
    applySkew(m, first, 3);
    applyPivot(m, v128.and(anchorX, skewed), v128.and(anchorY, skewed), 2);
  }
}
