// Local matrices in 2D: T(p)·Z·S·K·T(−pivot)·A, for a block of four slots at a time.
//
// `blocks` has one bit for each block of the group. The loops here hold no call, which would spill
// their registers: they hand back the blocks that need more, for `fullBlock2d`.

import { storeFourAffine, storeFourOrigins } from "./affine";
import { HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "./flags";
import {
  anchorOffsetX,
  anchorOffsetY,
  anyHas,
  applyAdditional,
  placed,
  shearOfX,
  shearOfY,
  skewBits,
  xAxisAngles,
} from "./inputs";
import { add, dot, highHalves, lowHalves, mul, sub, zero, zipPairs } from "./lanes";
import { AFFINE_BYTES, at, getFour, startsAtCorner } from "./layout";
import { matrixAt } from "./matrices";
import { isHuge, sincos, sincosSmall } from "./trig";

const TURN = memory.data(32, 16);

/** One coordinate of the translation, given that row of the linear part. */
@inline
function pivoted(first: i32, position: v128, alongX: v128, alongY: v128): v128 {
  return sub(position, dot(alongX, anchorOffsetX(first), alongY, anchorOffsetY(first)));
}

/** `full` is a constant. Without it, the block has no skew, huge angle or flagged feature. */
@inline
function block(first: i32, full: bool, pivots: bool): void {
  const scaleX = getFour(at.scaleX, first);
  const scaleY = getFour(at.scaleY, first);
  if (full) sincos(TURN, getFour(at.angle, first));
  else sincosSmall(TURN, getFour(at.angle, first));
  let c = mul(sub(zero(), v128.load(TURN, 0)), scaleY);
  let d = mul(v128.load(TURN, 16), scaleY);
  if (full && anyHas(first, HAS_SPLIT)) sincos(TURN, xAxisAngles(first));
  let a = mul(v128.load(TURN, 16), scaleX);
  let b = mul(v128.load(TURN, 0), scaleX);

  if (full && v128.any_true(skewBits(first))) {
    const ofX = shearOfX(first);
    const ofY = shearOfY(first);
    const plainA = a;
    const plainB = b;
    a = add(a, mul(c, ofX));
    b = add(b, mul(d, ofX));
    c = add(c, mul(plainA, ofY));
    d = add(d, mul(plainB, ofY));
  }

  let tx = getFour(at.x, first);
  let ty = getFour(at.y, first);
  if (full && anyHas(first, IGNORES_ANCHOR)) {
    tx = placed(first, tx, anchorOffsetX(first));
    ty = placed(first, ty, anchorOffsetY(first));
  }
  if (pivots) {
    tx = pivoted(first, tx, a, c);
    ty = pivoted(first, ty, b, d);
  }
  storeFourAffine(matrixAt(at.local, first, false), a, b, c, d, tx, ty);
  if (full && anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

export function fullBlock2d(first: i32): void {
  block(first, true, startsAtCorner());
}

/** Computes the blocks that only turn, scale and move. Returns the others. */
export function plainBlocks2d(group: i32, blocks: u32): u32 {
  const pivots = startsAtCorner();
  let rest: u32 = 0;
  do {
    const first = group + (ctz(blocks) << 2);
    const unusual = v128.or(skewBits(first), isHuge(getFour(at.angle, first)));
    if (v128.any_true(unusual) || anyHas(first, IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL)) {
      rest |= blocks & -blocks;
    } else {
      block(first, false, pivots);
    }
  } while ((blocks &= blocks - 1));
  return rest;
}

/** Rewrites only the translations, for blocks whose linear parts are fresh. Returns the others. */
export function movedBlocks2d(group: i32, blocks: u32): u32 {
  const pivots = startsAtCorner();
  let rest: u32 = 0;
  do {
    const first = group + (ctz(blocks) << 2);
    if (anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL)) {
      rest |= blocks & -blocks;
      continue;
    }
    const local = matrixAt(at.local, first, false);
    let tx = getFour(at.x, first);
    let ty = getFour(at.y, first);
    if (pivots) {
      const abLow = zipPairs(local, AFFINE_BYTES);
      const cdLow = zipPairs(local + 8, AFFINE_BYTES);
      const abHigh = zipPairs(local + 2 * AFFINE_BYTES, AFFINE_BYTES);
      const cdHigh = zipPairs(local + 2 * AFFINE_BYTES + 8, AFFINE_BYTES);
      tx = pivoted(first, tx, lowHalves(abLow, abHigh), lowHalves(cdLow, cdHigh));
      ty = pivoted(first, ty, highHalves(abLow, abHigh), highHalves(cdLow, cdHigh));
    }
    storeFourOrigins(local, tx, ty);
  } while ((blocks &= blocks - 1));
  return rest;
}
