// Local matrices in 2D: T(p)·Z·S·K·T(−pivot)·A, for a block of four slots at a time.

import { getLanes } from "../abi/access";
import { BLENDED, GROUP, HAS_ADDITIONAL, HAS_SPLIT, IGNORES_ANCHOR } from "../abi/constants";
import { column, scratch, trait } from "../abi/layout";
import { ALL_BLOCKS, anyWith } from "../abi/masks";
import { AFFINE_BYTES, storeBlockAffine, storeBlockOrigins } from "../math/affine";
import { add, dot, highHalves, lowHalves, mul, sub, zero, zipPairs } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { isHuge, sincos, sincosGroup, SINES_BYTES } from "../math/trig";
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
import { blendPositions2d, displayed, isBetweenTicks } from "./ticks";

/** The flags that the plain formula knows nothing of. */
export const SPECIAL_FLAGS = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL;

/** One coordinate of the translation, given that row of the linear part. */
@inline
export function pivoted(first: i32, ahead: i32, position: v128, alongX: v128, alongY: v128): v128 {
  return sub(
    position,
    dot(alongX, anchorOffsetX(first, ahead), alongY, anchorOffsetY(first, ahead)),
  );
}

/**
 * Writes the block `ahead` slots after `first`, whose positions are read at `moved`. The last two
 * arguments are constants. Without `full`, skew and the flagged features are left out; with it, `ahead` is 0.
 */
@inline
function compose(
  first: i32,
  moved: i32,
  posed: i32,
  ahead: i32,
  sines: usize,
  full: bool,
  pivots: bool,
): void {
  const scaleX = getLanes(column.scaleX, posed, ahead);
  const scaleY = getLanes(column.scaleY, posed, ahead);
  let c = mul(sub(zero(), v128.load(sines, 0)), scaleY);
  let d = mul(v128.load(sines, 16), scaleY);
  if (full && anyHas(first, HAS_SPLIT)) sincos(sines, xAxisAngles(first, posed));
  let a = mul(v128.load(sines, 16), scaleX);
  let b = mul(v128.load(sines, 0), scaleX);

  if (full && v128.any_true(skewBits(first))) {
    const ofX = shearOfX(first);
    const ofY = shearOfY(first);
    const isPlain = i32x4.eq(skewBits(first), zero());
    const plainA = a;
    const plainB = b;
    a = v128.bitselect(a, add(a, mul(c, ofX)), isPlain);
    b = v128.bitselect(b, add(b, mul(d, ofX)), isPlain);
    c = v128.bitselect(c, add(c, mul(plainA, ofY)), isPlain);
    d = v128.bitselect(d, add(d, mul(plainB, ofY)), isPlain);
  }

  let tx = getLanes(column.x, moved, ahead);
  let ty = getLanes(column.y, moved, ahead);
  if (full && anyHas(first, IGNORES_ANCHOR)) {
    tx = placed(first, tx, anchorOffsetX(first));
    ty = placed(first, ty, anchorOffsetY(first));
  }
  if (pivots) {
    tx = pivoted(first, ahead, tx, a, c);
    ty = pivoted(first, ahead, ty, b, d);
  }
  storeBlockAffine(matrixAt(column.local, first, false) + ahead * AFFINE_BYTES, a, b, c, d, tx, ty);
  if (full && anyHas(first, HAS_ADDITIONAL)) applyAdditional(first);
}

export function fullBlock2d(first: i32, posed: i32): void {
  sincos(scratch.groupSines, getLanes(column.angle, posed));
  compose(first, posed, posed, 0, scratch.groupSines, true, trait.pivotsAtAnchor);
}

/** Composes a group as if every node only turned, scaled and moved. Returns its skew bits. */
@inline
function composeGroup(group: i32, moved: i32, posed: i32, pivots: bool): v128 {
  let skews = zero();
  let first = group;
  let sines = scratch.groupSines;
  do {
    skews = v128.or(skews, v128.or(skewBits(first, 0), skewBits(first, 4)));
    skews = v128.or(skews, v128.or(skewBits(first, 8), skewBits(first, 12)));
    compose(first, moved, posed, 0, sines, false, pivots);
    compose(first, moved, posed, 4, sines + SINES_BYTES, false, pivots);
    compose(first, moved, posed, 8, sines + 2 * SINES_BYTES, false, pivots);
    compose(first, moved, posed, 12, sines + 3 * SINES_BYTES, false, pivots);
    moved += 16;
    posed += 16;
    sines += 4 * SINES_BYTES;
  } while ((first += 16) != group + GROUP);
  return skews;
}

/** Computes a whole group the plain way, and then the blocks that need more once again. */
export function wholeGroup2d(group: i32): void {
  let moved = group;
  let posed = group;
  if (isBetweenTicks() && anyWith(column.flags + group, BLENDED)) {
    moved = scratch.poseSlot;
    if (blendPositions2d(group)) posed = displayed(group, ALL_BLOCKS, true);
  }
  let found = sincosGroup(scratch.groupSines, column.angle + (posed << 2));
  if (trait.pivotsAtAnchor) found = v128.or(found, composeGroup(group, moved, posed, true));
  else found = v128.or(found, composeGroup(group, moved, posed, false));

  if (!v128.any_true(found) && !anyWith(column.flags + group, SPECIAL_FLAGS)) return;
  if (moved != posed) posed = displayed(group, ALL_BLOCKS, true);
  for (let first = group; first < group + GROUP; first += 4, posed += 4) {
    const unusual = v128.or(skewBits(first), isHuge(getLanes(column.angle, posed)));
    if (v128.any_true(unusual) || anyHas(first, SPECIAL_FLAGS)) fullBlock2d(first, posed);
  }
}

/** Rewrites only the translations, for blocks whose linear parts are fresh. Returns the others. */
export function movedBlocks2d(group: i32, posedGroup: i32, blocks: u64): u64 {
  const pivots = trait.pivotsAtAnchor;
  let rest: u64 = 0;
  do {
    const first = group + <i32>ctz(blocks);
    const posed = posedGroup + <i32>ctz(blocks);
    if (anyHas(first, IGNORES_ANCHOR | HAS_ADDITIONAL)) {
      rest |= blocks & -blocks;
      continue;
    }
    const local = matrixAt(column.local, first, false);
    let tx = getLanes(column.x, posed);
    let ty = getLanes(column.y, posed);
    if (pivots) {
      const abLow = zipPairs(local, AFFINE_BYTES);
      const cdLow = zipPairs(local + 8, AFFINE_BYTES);
      const abHigh = zipPairs(local + 2 * AFFINE_BYTES, AFFINE_BYTES);
      const cdHigh = zipPairs(local + 2 * AFFINE_BYTES + 8, AFFINE_BYTES);
      tx = pivoted(first, 0, tx, lowHalves(abLow, abHigh), lowHalves(cdLow, cdHigh));
      ty = pivoted(first, 0, ty, highHalves(abLow, abHigh), highHalves(cdLow, cdHigh));
    }
    storeBlockOrigins(local, tx, ty);
  } while ((blocks &= blocks - 1));
  return rest;
}
