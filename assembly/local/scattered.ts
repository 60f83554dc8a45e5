// Local matrices of nodes that are far apart. In 2D they are worked out in the records of abi/fours.ts.
// The numbers are those of flat.ts, which takes over for a node that is not plain.

import { gather, getInt, getSplat, setInt } from "../abi/access";
import { BLENDED, TICK_REST } from "../abi/constants";
import { Four } from "../abi/fours";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
import { dot, highHalves, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { isHuge, sincosUnlessHuge } from "../math/trig";
import { SPECIAL_FLAGS } from "./flat";
import { updateLocal } from "./stage";
import { angleBetween, positionBetween, scaleBetween } from "./ticks";

/** The most nodes of one call of `updateBatch`. `scratch.batch` has room for them. */
export const BATCH = 128;

/** `restsOf` for a record. */
@inline
function restsFor(four: Four): v128 {
  return v128.and(getSplat(column.state, TICK_REST), four.has(BLENDED));
}

/** Leaves the flags in each record, and the sines and cosines in its `a` and `b`. */
function findSines(first: Four, end: Four): void {
  let four = first;
  do {
    const flags = four.readBytes(column.flags);
    let angles = four.read(column.angle);
    four.flags = flags;
    const rests = restsFor(four);
    if (v128.any_true(f32x4.gt(rests, zero())))
      angles = angleBetween(angles, four.read(previous.angle), rests);
    four.a = angles;
  } while ((four = four.after()) != end);
  four = first;
  do {
    four.unusual = v128.or(isHuge(four.a), v128.and(four.flags, i32x4.splat(SPECIAL_FLAGS)));
    sincosUnlessHuge(four.address, four.a);
  } while ((four = four.after()) != end);
}


@inline
function storeTwo(first: i32, second: i32, xAxes: v128, yAxes: v128, origins: v128): void {
  v128.store(matrixAt(column.local, first, false), lowHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, first, false), origins, 0, 16);
  v128.store(matrixAt(column.local, second, false), highHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, second, false), origins, 1, 16);
}


@inline
function composePlainly(four: Four, stores: bool): void {
  const n0 = four.node(0);
  const n1 = four.node(1);
  const n2 = four.node(2);
  const n3 = four.node(3);
  const skews = v128.or(gather(column.skewX, n0, n1, n2, n3), gather(column.skewY, n0, n1, n2, n3));
  let x = gather(column.x, n0, n1, n2, n3);
  let y = gather(column.y, n0, n1, n2, n3);
  let scaleX = gather(column.scaleX, n0, n1, n2, n3);
  let scaleY = gather(column.scaleY, n0, n1, n2, n3);
  const rests = restsFor(four);
  if (v128.any_true(f32x4.gt(rests, zero()))) {
    x = positionBetween(x, gather(previous.x, n0, n1, n2, n3), rests);
    y = positionBetween(y, gather(previous.y, n0, n1, n2, n3), rests);
    scaleX = scaleBetween(scaleX, gather(previous.scaleX, n0, n1, n2, n3), rests);
    scaleY = scaleBetween(scaleY, gather(previous.scaleY, n0, n1, n2, n3), rests);
  }
  const a = mul(four.b, scaleX);
  const b = mul(four.a, scaleX);
  const c = mul(sub(zero(), four.a), scaleY);
  const d = mul(four.b, scaleY);
  if (trait.pivotsAtAnchor) {
    const across = mul(four.read(column.anchorX), four.read(column.width));
    const up = mul(four.read(column.anchorY), four.read(column.height));
    x = sub(x, dot(a, across, c, up));
    y = sub(y, dot(b, across, d, up));
  }
  four.unusual = v128.or(four.unusual, skews);
  if (stores) {
    storeTwo(n0, n1, zipLow(a, b), zipLow(c, d), zipLow(x, y));
    storeTwo(n2, n3, zipHigh(a, b), zipHigh(c, d), zipHigh(x, y));
    return;
  }
  four.setMatrices(a, b, c, d, x, y);
  four.lost = v128.or(f32x4.eq(scaleX, zero()), f32x4.eq(scaleY, zero()));
}

/** Computes the unusual nodes in the `local` column and, unless that is where it `stores`, takes them from there. */
function mendUnusual(four: Four, end: Four, stores: bool): void {
  let block = -1;
  do {
    for (let lanes = four.unusualLanes; lanes; lanes &= lanes - 1) {
      const node = four.node(ctz(lanes));
      if ((node & ~3) != block) updateLocal((block = node & ~3));
      if (stores) continue;
      const local = matrixAt(column.local, node, false);
      for (let i = 0; i < 6; i++) setInt(four.address, 4 * i + ctz(lanes), getInt(local, i));
    }
  } while ((four = four.after()) != end);
}

/**
 * Gives a row of records, not empty, the flags and local matrices of their nodes. Returns whether any is
 * unusual. `lost` is right for the others. If it `stores`, the matrices go to the `local` column instead.
 */
export function findLocals(first: Four, end: Four, stores: bool = false): bool {
  findSines(first, end);
  let unusual = zero();
  let four = first;
  do {
    composePlainly(four, stores);
    unusual = v128.or(unusual, four.unusual);
  } while ((four = four.after()) != end);
  if (!v128.any_true(unusual)) return false;
  mendUnusual(first, end, stores);
  return true;
}

/** Recomputes the local matrices of the nodes in `scratch.batch`, up to the address `end`. */
export function updateBatch(end: usize): void {
  let entry = scratch.batch;
  for (let block = -1; is3d && entry < end; entry += 4)
    if ((load<i32>(entry) & ~3) != block) updateLocal((block = load<i32>(entry) & ~3));
  if (entry == end) return;
  v128.store(end, v128.load32_splat(end - 4));
  let last = Four.at(0);
  do {
    last.nodes = v128.load(entry);
    last = last.after();
  } while ((entry += 16) < end);
  findLocals(Four.at(0), last, true);
}
