// Local matrices in 2D: T(p)·Z·S·K·T(−pivot)·A, for a block of four slots at a time.

import { storeFourAffine, storeFourOrigins } from "./affine";
import { GROUP, HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "./flags";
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
import { unionOf } from "./masks";
import { matrixAt } from "./matrices";
import { GROUP_TURN_BYTES, isHuge, sincos, sincosGroup, TURN_BYTES } from "./trig";

const FEATURES = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL;
const TURNS = memory.data(GROUP_TURN_BYTES, 16);

/** One coordinate of the translation, given that row of the linear part. */
@inline
function pivoted(first: i32, ahead: i32, position: v128, alongX: v128, alongY: v128): v128 {
  return sub(
    position,
    dot(alongX, anchorOffsetX(first, ahead), alongY, anchorOffsetY(first, ahead)),
  );
}

/**
 * Writes the block `ahead` slots after `first`. The last two arguments are constants. Without `full`,
 * skew and the flagged features are left out; with it, `ahead` is 0.
 */
@inline
function compose(first: i32, ahead: i32, turn: usize, full: bool, pivots: bool): void {
  const scaleX = getFour(at.scaleX, first, ahead);
  const scaleY = getFour(at.scaleY, first, ahead);
  let c = mul(sub(zero(), v128.load(turn, 0)), scaleY);
  let d = mul(v128.load(turn, 16), scaleY);
  if (full && anyHas(first, HAS_SPLIT)) sincos(turn, xAxisAngles(first));
  let a = mul(v128.load(turn, 16), scaleX);
  let b = mul(v128.load(turn, 0), scaleX);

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

  let tx = getFour(at.x, first, ahead);
  let ty = getFour(at.y, first, ahead);
  if (full && anyHas(first, IGNORES_ANCHOR)) {
    tx = placed(first, tx, anchorOffsetX(first));
    ty = placed(first, ty, anchorOffsetY(first));
  }
  if (pivots) {
    tx = pivoted(first, ahead, tx, a, c);
    ty = pivoted(first, ahead, ty, b, d);
  }
  storeFourAffine(matrixAt(at.local, first, false) + ahead * AFFINE_BYTES, a, b, c, d, tx, ty);
  if (full && anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

export function fullBlock2d(first: i32): void {
  sincos(TURNS, getFour(at.angle, first));
  compose(first, 0, TURNS, true, startsAtCorner());
}

/** Composes a group as if every node only turned, scaled and moved. Returns its skew bits. */
@inline
function composeGroup(group: i32, pivots: bool): v128 {
  let skews = zero();
  let first = group;
  let turn = TURNS;
  do {
    skews = v128.or(skews, v128.or(skewBits(first, 0), skewBits(first, 4)));
    skews = v128.or(skews, v128.or(skewBits(first, 8), skewBits(first, 12)));
    compose(first, 0, turn, false, pivots);
    compose(first, 4, turn + TURN_BYTES, false, pivots);
    compose(first, 8, turn + 2 * TURN_BYTES, false, pivots);
    compose(first, 12, turn + 3 * TURN_BYTES, false, pivots);
    turn += 4 * TURN_BYTES;
  } while ((first += 16) != group + GROUP);
  return skews;
}

/** Computes a whole group the plain way, and then the blocks that need more once again. */
export function wholeGroup2d(group: i32): void {
  let found = sincosGroup(TURNS, at.angle + (group << 2));
  if (startsAtCorner()) found = v128.or(found, composeGroup(group, true));
  else found = v128.or(found, composeGroup(group, false));

  const features = v128.and(unionOf(at.flags + group), i8x16.splat(<i8>FEATURES));
  if (!v128.any_true(v128.or(found, features))) return;
  for (let first = group; first < group + GROUP; first += 4) {
    const unusual = v128.or(skewBits(first), isHuge(getFour(at.angle, first)));
    if (v128.any_true(unusual) || anyHas(first, FEATURES)) fullBlock2d(first);
  }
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
      tx = pivoted(first, 0, tx, lowHalves(abLow, abHigh), lowHalves(cdLow, cdHigh));
      ty = pivoted(first, 0, ty, highHalves(abLow, abHigh), highHalves(cdLow, cdHigh));
    }
    storeFourOrigins(local, tx, ty);
  } while ((blocks &= blocks - 1));
  return rest;
}
