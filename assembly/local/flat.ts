// Local matrices in 2D: T(p)·Z·S·K·T(−pivot)·A, for a block of four slots at a time.

import { getLanes } from "../abi/access";
import { GROUP, HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "../abi/constants";
import { column, scratch, trait } from "../abi/layout";
import { anyWith } from "../abi/masks";
import { AFFINE_BYTES, storeBlockAffine, storeBlockOrigins } from "../math/affine";
import { dot, highHalves, lowHalves, mul, sub, zero, zipPairs } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { cos, sin, sincos, sincosBlocks, SINES_BYTES } from "../math/trig";
import { applySkew, get, putAxis, X_AXIS, Y_AXIS } from "./axes";
import {
  anchorOffsetX,
  anchorOffsetY,
  anyHas,
  applyAdditional,
  placed,
  skewBits,
  xAxisAngles,
} from "./inputs";

/** The flags that the plain formula knows nothing of. */
export const SPECIAL_FLAGS = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL;

/**
 * Writes the block `ahead` slots after `first`. `full` and `pivots` are constants. Without `full`, skew and
 * SPECIAL_FLAGS are left out; with it, `ahead` is 0.
 */
@inline
function compose(first: i32, posed: i32, ahead: i32, sines: usize, full: bool, pivots: bool): void {
  const scaleX = getLanes(column.scaleX, posed, ahead);
  const scaleY = getLanes(column.scaleY, posed, ahead);
  let c = mul(sub(zero(), sin(sines)), scaleY);
  let d = mul(cos(sines), scaleY);
  if (full && anyHas(first, HAS_SPLIT)) sincos(sines, xAxisAngles(first, posed));
  let a = mul(cos(sines), scaleX);
  let b = mul(sin(sines), scaleX);
  if (full && v128.any_true(skewBits(first))) {
    const m = scratch.axes;
    putAxis(m + X_AXIS, a, b, zero());
    putAxis(m + Y_AXIS, c, d, zero());
    applySkew(m, first, 2);
    a = get(m + X_AXIS, 0);
    b = get(m + X_AXIS, 1);
    c = get(m + Y_AXIS, 0);
    d = get(m + Y_AXIS, 1);
  }

  let tx = getLanes(column.x, posed, ahead);
  let ty = getLanes(column.y, posed, ahead);
  if (full && anyHas(first, IGNORES_ANCHOR)) {
    tx = placed(first, tx, anchorOffsetX(first));
    ty = placed(first, ty, anchorOffsetY(first));
  }
  if (pivots) {
    const across = anchorOffsetX(first, ahead);
    const up = anchorOffsetY(first, ahead);
    tx = sub(tx, dot(a, across, c, up));
    ty = sub(ty, dot(b, across, d, up));
  }
  storeBlockAffine(matrixAt(column.local, first, false) + ahead * AFFINE_BYTES, a, b, c, d, tx, ty);
  if (full && anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

export function composeFlat(first: i32, posed: i32): void {
  sincos(scratch.groupSines, getLanes(column.angle, posed));
  compose(first, posed, 0, scratch.groupSines, true, trait.pivotsAtAnchor);
}

/** Composes a group as if every node only turned, scaled and moved. Returns its skew bits. */
@inline
function composePlainly(group: i32, posed: i32, pivots: bool): v128 {
  let skews = zero();
  let first = group;
  let sines = scratch.groupSines;
  do {
    skews = v128.or(skews, v128.or(skewBits(first, 0), skewBits(first, 4)));
    skews = v128.or(skews, v128.or(skewBits(first, 8), skewBits(first, 12)));
    compose(first, posed, 0, sines, false, pivots);
    compose(first, posed, 4, sines + SINES_BYTES, false, pivots);
    compose(first, posed, 8, sines + 2 * SINES_BYTES, false, pivots);
    compose(first, posed, 12, sines + 3 * SINES_BYTES, false, pivots);
    posed += 16;
    sines += 4 * SINES_BYTES;
  } while ((first += 16) != group + GROUP);
  return skews;
}

function composePivoted(group: i32, posed: i32): v128 {
  return composePlainly(group, posed, true);
}

/** Computes a whole group the plain way. Returns the blocks that need more than that. */
export function composeFlatGroup(group: i32, posed: i32): u64 {
  sincosBlocks(scratch.groupSines, column.angle + (posed << 2), GROUP / 4);
  const skews = trait.pivotsAtAnchor
    ? composePivoted(group, posed)
    : composePlainly(group, posed, false);
  if (!v128.any_true(skews) && !anyWith(column.flags + group, SPECIAL_FLAGS)) return 0;
  let blocks: u64 = 0;
  for (let first = group; first < group + GROUP; first += 4)
    if (v128.any_true(skewBits(first)) || anyHas(first, SPECIAL_FLAGS)) blocks |= (<u64>1) << first;
  return blocks;
}

/** Rewrites only the translations of a block whose linear parts are fresh. Returns false if it cannot. */
@inline
export function moveFlat(first: i32, posed: i32): bool {
  if (anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL)) return false;
  const local = matrixAt(column.local, first, false);
  let tx = getLanes(column.x, posed);
  let ty = getLanes(column.y, posed);
  if (trait.pivotsAtAnchor) {
    const abLow = zipPairs(local, local + AFFINE_BYTES);
    const cdLow = zipPairs(local + 8, local + AFFINE_BYTES + 8);
    const abHigh = zipPairs(local + 2 * AFFINE_BYTES, local + 3 * AFFINE_BYTES);
    const cdHigh = zipPairs(local + 2 * AFFINE_BYTES + 8, local + 3 * AFFINE_BYTES + 8);
    const across = anchorOffsetX(first);
    const up = anchorOffsetY(first);
    tx = sub(tx, dot(lowHalves(abLow, abHigh), across, lowHalves(cdLow, cdHigh), up));
    ty = sub(ty, dot(highHalves(abLow, abHigh), across, highHalves(cdLow, cdHigh), up));
  }
  storeBlockOrigins(local, tx, ty);
  return true;
}
