// Scene-wide queries, in three steps: test every slot's box in index order, four at a time; keep
// the drawn nodes that passed, in draw order; then hit-test or pack only those.

import { covers } from "./bounds";
import { highHalves, lowHalves, mul, sub, zipPairs } from "./lanes";
import {
  AFFINE_BYTES,
  at,
  getByte,
  getFour,
  getInt,
  is3d,
  MAT4_BYTES,
  setByte,
  setInt,
  startsAtCorner,
} from "./layout";
import { matrixAt } from "./matrices";
import { cornerFromAnchor, cornerOf, edgeU, edgeV, hasArea, highest, lowest } from "./quad";

/** One bit for each of four slots: whether it has area and its world box meets `box`. */
@inline
function overlapsOfBlock(first: i32, wide: bool, atCorner: bool): i32 {
  const size = wide ? MAT4_BYTES : AFFINE_BYTES;
  const yAxis = wide ? 16 : 8;
  const origin = wide ? 48 : 16;
  const low = matrixAt(at.world, first, wide);
  const high = low + 2 * size;

  const width = getFour(at.width, first);
  const abLow = zipPairs(low, size);
  const abHigh = zipPairs(high, size);
  const ux = mul(lowHalves(abLow, abHigh), width);
  const uy = mul(highHalves(abLow, abHigh), width);
  const height = getFour(at.height, first);
  const cdLow = zipPairs(low + yAxis, size);
  const cdHigh = zipPairs(high + yAxis, size);
  const vx = mul(lowHalves(cdLow, cdHigh), height);
  const vy = mul(highHalves(cdLow, cdHigh), height);
  const originLow = zipPairs(low + origin, size);
  const originHigh = zipPairs(high + origin, size);
  let x = lowHalves(originLow, originHigh);
  let y = highHalves(originLow, originHigh);
  if (!atCorner) {
    const anchorX = getFour(at.anchorX, first);
    const anchorY = getFour(at.anchorY, first);
    x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
    y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
  }

  const minX = lowest(x, ux, vx);
  const maxX = highest(x, ux, vx);
  const minY = lowest(y, uy, vy);
  const maxY = highest(y, uy, vy);
  const meets = v128.and(
    v128.and(f32x4.ge(maxX, edge(0)), f32x4.ge(maxY, edge(1))),
    v128.and(f32x4.le(minX, edge(2)), f32x4.le(minY, edge(3))),
  );
  return i32x4.bitmask(v128.and(meets, hasArea(ux, uy, vx, vy, sub(maxX, minX), sub(maxY, minY))));
}


@inline
function edge(which: i32): v128 {
  return v128.load32_splat(at.box + (which << 2));
}


@inline
function markBlocks(slotCount: i32, wide: bool): bool {
  const atCorner = startsAtCorner();
  let any = 0;
  for (let first = 0; first < slotCount; first += 4) {
    const bits = overlapsOfBlock(first, wide, atCorner);
    setByte(at.overlaps, first >> 2, bits);
    any |= bits;
  }
  return any != 0;
}

/** Notes which slots have area and meet `box`. Returns whether any does. */
export function markOverlaps(slotCount: i32): bool {
  return is3d ? markBlocks(slotCount, true) : markBlocks(slotCount, false);
}

/** Writes the marked nodes of the draw order to `out`. Returns how many. */
export function selectMarked(drawnCount: i32, out: usize): i32 {
  let count = 0;
  for (let position = 0; position < drawnCount; position++) {
    const node = getInt(at.order, position);
    setInt(out, count, node);
    count += (getByte(at.overlaps, node >> 2) >> (node & 3)) & 1;
  }
  return count;
}

/** Drops the nodes of `list` that do not cover the point. Returns how many are left. */
export function keepCovering(list: usize, count: i32, x: f32, y: f32): i32 {
  let kept = 0;
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    if (covers(matrixAt(at.world, node, is3d), node, x, y)) setInt(list, kept++, node);
  }
  return kept;
}


@inline
function packAs(list: usize, count: i32, out: usize, wide: bool, outWide: bool): void {
  const atCorner = startsAtCorner();
  for (let position = 0; position < count; position++) {
    const node = getInt(list, position);
    const world = matrixAt(at.world, node, wide);
    const u = edgeU(world, node, wide);
    const v = edgeV(world, node, wide);
    const corner = cornerOf(world, node, u, v, wide, atCorner);
    const quad = matrixAt(out, position, outWide);
    if (outWide) {
      v128.store(quad, u, 0);
      v128.store(quad, v, 16);
      v128.store(quad, wide ? v128.load(world, 32) : f32x4(0, 0, 1, 0), 32);
      v128.store(quad, wide ? corner : lowHalves(corner, f32x4(0, 1, 0, 0)), 48);
    } else {
      v128.store(quad, lowHalves(u, v));
      v128.store64_lane(quad, corner, 0, 16);
    }
  }
}

/** Writes, for each node of `list`, the matrix that takes the unit square to its world quad. */
export function packQuads(list: usize, count: i32, out: usize, asMat4: bool): void {
  if (is3d) packAs(list, count, out, true, asMat4);
  else if (asMat4) packAs(list, count, out, false, true);
  else packAs(list, count, out, false, false);
}
