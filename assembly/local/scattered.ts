// Local matrices of nodes that are far apart. In 2D any four of them share a vector, and their cache
// misses overlap. The numbers are those of flat.ts, which takes over for a node that is not plain.

import { gather, gatherBytes, getInt, getSplat } from "../abi/access";
import { BLENDED, TICK_REST } from "../abi/constants";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
import { dot, highHalves, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { sincos, SINES_BYTES } from "../math/trig";
import { SPECIAL_FLAGS } from "./flat";
import { updateLocal } from "./stage";
import { angleBetween, isBetweenTicks, positionBetween, scaleBetween } from "./ticks";

/** The most nodes of one call. `scratch.batch` has room for them. */
export const BATCH = 128;

/** `restsOf` for the lanes of these flags. */
@inline
function restsFor(flags: v128): v128 {
  const isBlended = i32x4.shr_s(i32x4.shl(flags, clz(BLENDED)), 31);
  return v128.and(getSplat(column.state, TICK_REST), isBlended);
}


@inline
function storeTwo(first: i32, second: i32, xAxes: v128, yAxes: v128, origins: v128): void {
  v128.store(matrixAt(column.local, first, false), lowHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, first, false), origins, 0, 16);
  v128.store(matrixAt(column.local, second, false), highHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, second, false), origins, 1, 16);
}

function findSines(list: usize, end: usize): void {
  let sines = scratch.groupSines;
  let entry = list;
  do {
    const n0 = getInt(entry, 0);
    const n1 = getInt(entry, 1);
    const n2 = getInt(entry, 2);
    const n3 = getInt(entry, 3);
    let angles = gather(column.angle, n0, n1, n2, n3);
    if (isBetweenTicks()) {
      const rests = restsFor(gatherBytes(column.flags, n0, n1, n2, n3));
      if (v128.any_true(rests))
        angles = angleBetween(angles, gather(previous.angle, n0, n1, n2, n3), rests);
    }
    v128.store(sines, angles);
    sines += SINES_BYTES;
  } while ((entry += 16) < end);
  for (let pair = scratch.groupSines; pair < sines; pair += SINES_BYTES)
    sincos(pair, v128.load(pair));
}

/** Returns non-zero lanes if a node has skew or a flagged feature. */
@inline
function composeFour(list: usize, sines: usize): v128 {
  const n0 = getInt(list, 0);
  const n1 = getInt(list, 1);
  const n2 = getInt(list, 2);
  const n3 = getInt(list, 3);
  const flags = gatherBytes(column.flags, n0, n1, n2, n3);
  let x = gather(column.x, n0, n1, n2, n3);
  let y = gather(column.y, n0, n1, n2, n3);
  let scaleX = gather(column.scaleX, n0, n1, n2, n3);
  let scaleY = gather(column.scaleY, n0, n1, n2, n3);
  const rests = restsFor(flags);
  if (v128.any_true(f32x4.gt(rests, zero()))) {
    x = positionBetween(x, gather(previous.x, n0, n1, n2, n3), rests);
    y = positionBetween(y, gather(previous.y, n0, n1, n2, n3), rests);
    scaleX = scaleBetween(scaleX, gather(previous.scaleX, n0, n1, n2, n3), rests);
    scaleY = scaleBetween(scaleY, gather(previous.scaleY, n0, n1, n2, n3), rests);
  }
  const a = mul(v128.load(sines, 16), scaleX);
  const b = mul(v128.load(sines, 0), scaleX);
  const c = mul(sub(zero(), v128.load(sines, 0)), scaleY);
  const d = mul(v128.load(sines, 16), scaleY);
  if (trait.pivotsAtAnchor) {
    const across = mul(
      gather(column.anchorX, n0, n1, n2, n3),
      gather(column.width, n0, n1, n2, n3),
    );
    const up = mul(gather(column.anchorY, n0, n1, n2, n3), gather(column.height, n0, n1, n2, n3));
    x = sub(x, dot(a, across, c, up));
    y = sub(y, dot(b, across, d, up));
  }
  storeTwo(n0, n1, zipLow(a, b), zipLow(c, d), zipLow(x, y));
  storeTwo(n2, n3, zipHigh(a, b), zipHigh(c, d), zipHigh(x, y));
  const skews = v128.or(gather(column.skewX, n0, n1, n2, n3), gather(column.skewY, n0, n1, n2, n3));
  return v128.or(skews, v128.and(flags, i32x4.splat(SPECIAL_FLAGS)));
}

/** Recomputes the local matrices of the nodes in `scratch.batch`, up to the address `end`. */
export function updateBatch(end: usize): void {
  const list = scratch.batch;
  if (end == list) return;
  v128.store(end, v128.load32_splat(end - 4));
  let found = i32x4.splat(<i32>is3d);
  if (!is3d) {
    findSines(list, end);
    let entry = list;
    let sines = scratch.groupSines;
    do {
      const unusual = composeFour(entry, sines);
      v128.store(sines, unusual);
      found = v128.or(found, unusual);
      sines += SINES_BYTES;
    } while ((entry += 16) < end);
  }
  if (!v128.any_true(found)) return;
  // All their blocks are noted before any is computed, since that overwrites the sines.
  let left = list;
  for (let entry = list, i = 0, last = -1; entry < end; entry += 4, i++) {
    const block = load<i32>(entry) & ~3;
    if (block == last || !(is3d || getInt(scratch.groupSines, 2 * (i & ~3) + (i & 3)))) continue;
    store<i32>(left, (last = block));
    left += 4;
  }
  for (let entry = list; entry < left; entry += 4) updateLocal(load<i32>(entry));
}
