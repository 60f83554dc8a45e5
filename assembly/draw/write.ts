// Writing the quads of up to 64 nodes, and testing them against a rectangle, four at a time.

import { getLanes, getSplat, setLanes } from "../abi/access";
import { scratch, shared, trait } from "../abi/layout";
import { AFFINE_BYTES, storeBlockAffine } from "../math/affine";
import { add, dot, highHalves, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import * as operand from "./operands";
import { arePlainlyOpen, cornerFromAnchor, meetsAlong } from "./quad";

/** The nodes of the last call that meet the view, but are not plainly open. */
export let thin: u64 = 0;

/** Puts each side of a RECT_VIEW in all lanes of a vector. */
export function putSides(): void {
  for (let side = 0; side < 4; side++)
    setLanes(scratch.sides, 4 * side, getSplat(shared.view, side));
}


@inline
function liesAlong(sides: usize, corner: v128): v128 {
  return v128.and(f32x4.le(v128.load(sides, 0), corner), f32x4.le(corner, v128.load(sides, 32)));
}

/** `streams` is a constant. */
@inline
function writeBlocks(quads: usize, blocks: u64, streams: bool): u64 {
  let missing: u64 = (thin = 0);
  const matrices = operand.matrices;
  const xs = operand.xs;
  const ys = operand.ys;
  const widths = operand.widths;
  const heights = operand.heights;
  const anchorsX = operand.anchorsX;
  const anchorsY = operand.anchorsY;
  do {
    const first = <i32>ctz(blocks);
    const m = matrices + first * AFFINE_BYTES;
    const axes0 = v128.load(m, 0);
    const axes1 = v128.load(m, 24);
    const axes2 = v128.load(m, 48);
    const axes3 = v128.load(m, 72);
    let a = lowHalves(zipLow(axes0, axes1), zipLow(axes2, axes3));
    let b = highHalves(zipLow(axes0, axes1), zipLow(axes2, axes3));
    let c = lowHalves(zipHigh(axes0, axes1), zipHigh(axes2, axes3));
    let d = highHalves(zipHigh(axes0, axes1), zipHigh(axes2, axes3));
    let x: v128;
    let y: v128;
    if (streams) {
      x = getLanes(xs, first);
      y = getLanes(ys, first);
      if (trait.pivotsAtAnchor) {
        const across = mul(getLanes(anchorsX, first), getLanes(widths, first));
        const up = mul(getLanes(anchorsY, first), getLanes(heights, first));
        x = sub(x, dot(a, across, c, up));
        y = sub(y, dot(b, across, d, up));
      }
      const above = operand.parentMatrices + (first >> 2) * operand.parentStep;
      const parentA = v128.load(above, 0);
      const parentB = v128.load(above, 16);
      const parentC = v128.load(above, 32);
      const parentD = v128.load(above, 48);
      const localA = a;
      a = dot(parentA, localA, parentC, b);
      b = dot(parentB, localA, parentD, b);
      const localC = c;
      c = dot(parentA, localC, parentC, d);
      d = dot(parentB, localC, parentD, d);
      const localX = x;
      x = add(dot(parentA, localX, parentC, y), v128.load(above, 64));
      y = add(dot(parentB, localX, parentD, y), v128.load(above, 80));
    } else {
      const low = zipLow(v128.load(m, 16), v128.load(m, 40));
      const high = zipLow(v128.load(m, 64), v128.load(m, 88));
      x = lowHalves(low, high);
      y = highHalves(low, high);
    }
    const width = getLanes(widths, first);
    const height = getLanes(heights, first);
    const ux = mul(a, width);
    const uy = mul(b, width);
    const vx = mul(c, height);
    const vy = mul(d, height);
    if (!trait.pivotsAtAnchor) {
      const anchorX = getLanes(anchorsX, first);
      const anchorY = getLanes(anchorsY, first);
      x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
      y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
    }

    const sides = scratch.sides;
    const open = arePlainlyOpen(ux, uy, vx, vy);
    const inside = v128.and(liesAlong(sides, x), liesAlong(sides + 16, y));
    storeBlockAffine(quads + first * AFFINE_BYTES, ux, uy, vx, vy, x, y);
    if (i32x4.bitmask(v128.and(open, inside)) == 15) continue;
    let meets = v128.and(meetsAlong(sides, x, ux, vx), meetsAlong(sides + 16, y, uy, vy));
    // Most quads that are not plainly open are mere groups, with no size.
    meets = v128.and(meets, f32x4.ne(getLanes(widths, first), zero()));
    missing |= (<u64>(i32x4.bitmask(meets) ^ 15)) << first;
    thin |= (<u64>i32x4.bitmask(v128.andnot(meets, open))) << first;
  } while ((blocks &= blocks - 1));
  return ~missing;
}

/** For the blocks that start at the bits of `blocks`: at least one. Returns the nodes that meet the view. */
export function writeFresh(quads: usize, blocks: u64): u64 {
  return writeBlocks(quads, blocks, false);
}

export function writeStreamed(quads: usize, blocks: u64): u64 {
  return writeBlocks(quads, blocks, true);
}
