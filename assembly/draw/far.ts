// A quick test of a fresh group against a rectangle, by the origins of its world matrices. It about halves
// the pack of a still scene that has no radii and is mostly out of view.

import { getLanes } from "../abi/access";
import { column, is3d, scratch } from "../abi/layout";
import { AFFINE_BYTES } from "../math/affine";
import { highHalves, lowHalves, sub, zero, zipLow } from "../math/lanes";
import { MAT4_BYTES } from "../math/mat4";
import { matrixAt } from "../math/matrices";
import { slotsPast } from "./positions";
import { largestLane } from "./summaries";

/** Rounding at most doubles how far a corner is from its origin. */
const MARGIN: f32 = 2.01;

/** The largest in size, as bits that are moved up one place, which drops the sign. */
@inline
function largest(most: v128, a: v128, b: v128): v128 {
  return i32x4.max_u(most, i32x4.max_u(i32x4.add(a, a), i32x4.add(b, b)));
}


@inline
function sizeOf(most: v128): f32 {
  return largestLane(i32x4.shr_u(most, 1));
}


@inline
function axesAt(matrix: usize, wide: bool): v128 {
  return wide ? lowHalves(v128.load(matrix, 0), v128.load(matrix, 16)) : v128.load(matrix);
}

/**
 * Writes to `scratch.block` how far outside the view each origin is, and returns how far a quad can reach from
 * its own. `wide` is a constant.
 */
@inline
function findGaps(first: i32, wide: bool): f32 {
  const step = wide ? MAT4_BYTES : AFFINE_BYTES;
  const minX = v128.load(scratch.sides, 0);
  const minY = v128.load(scratch.sides, 16);
  const maxX = v128.load(scratch.sides, 32);
  const maxY = v128.load(scratch.sides, 48);
  let axes = zero();
  let lengths = zero();
  let anchors = zero();
  let m = matrixAt(column.world, first, wide);
  let out = scratch.block;
  do {
    const origin = wide ? 48 : 16;
    const low = zipLow(v128.load(m + origin), v128.load(m + (origin + step)));
    const high = zipLow(v128.load(m + (origin + 2 * step)), v128.load(m + (origin + 3 * step)));
    const x = lowHalves(low, high);
    const y = highHalves(low, high);
    const across = f32x4.pmax(sub(minX, x), sub(x, maxX));
    const gaps = f32x4.pmax(across, f32x4.pmax(sub(minY, y), sub(y, maxY)));
    axes = largest(axes, axesAt(m, wide), axesAt(m + step, wide));
    axes = largest(axes, axesAt(m + 2 * step, wide), axesAt(m + 3 * step, wide));
    lengths = largest(lengths, getLanes(column.width, first), getLanes(column.height, first));
    anchors = largest(anchors, getLanes(column.anchorX, first), getLanes(column.anchorY, first));
    v128.store(out, gaps);
    m += 4 * step;
    out += 16;
  } while ((first += 4) & 63);
  return 2 * sizeOf(axes) * sizeOf(lengths) * (sizeOf(anchors) + 1);
}

function findGaps2d(group: i32): f32 {
  return findGaps(group, false);
}

function findGaps3d(group: i32): f32 {
  return findGaps(group, true);
}

/** The slots that are farther from the view than any quad of the group reaches. */
export function farSlots(group: i32): u64 {
  return slotsPast(MARGIN * (is3d ? findGaps3d(group) : findGaps2d(group)), 0);
}
