// Local matrices of nodes that are far apart. In 2D they are worked out in the records of abi/fours.ts.
// The numbers are those of flat.ts, which takes over for a node that is not plain.

import { gather, gatherBytes, getInt, getSplat, setInt } from "../abi/access";
import { BLENDED, TICK_REST } from "../abi/constants";
import { Four } from "../abi/fours";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
import { dot, highHalves, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { isHuge, sincosUnlessHuge } from "../math/trig";
import { SPECIAL_FLAGS } from "./flat";
import { updateLocal } from "./stage";
import { angleBetween, isBetweenTicks, positionBetween, scaleBetween } from "./ticks";

/** The most nodes of one call of `updateBatch`. `scratch.batch` has room for them. */
export const BATCH = 128;

/** The second is the bits of 1. */
const CONSTANTS = memory.data<i32>([SPECIAL_FLAGS, 0x3f800000]);

/** Gives a row of records, not empty, what `findLocals` needs of their nodes. */
export function gatherInputs(four: Four, end: Four): void {
  do {
    const n0 = four.node(0);
    const n1 = four.node(1);
    const n2 = four.node(2);
    const n3 = four.node(3);
    four.flags = gatherBytes(column.flags, n0, n1, n2, n3);
    four.a = gather(column.angle, n0, n1, n2, n3);
    four.c = gather(column.scaleX, n0, n1, n2, n3);
    four.d = gather(column.scaleY, n0, n1, n2, n3);
    four.x = gather(column.x, n0, n1, n2, n3);
    four.y = gather(column.y, n0, n1, n2, n3);
    four.unusual = gather(column.skewX, n0, n1, n2, n3);
    four.lost = gather(column.skewY, n0, n1, n2, n3);
    if (!trait.pivotsAtAnchor) continue;
    four.width = four.read(column.width);
    four.height = four.read(column.height);
    four.anchorX = four.read(column.anchorX);
    four.anchorY = four.read(column.anchorY);
  } while ((four = four.after()) != end);
}

/** Puts the displayed poses in place of the current ones. */
function blendPoses(four: Four, end: Four): void {
  const rest = getSplat(column.state, TICK_REST);
  do {
    const blended = four.has(BLENDED);
    if (!i32x4.bitmask(blended)) continue;
    const rests = v128.and(rest, blended);
    const n0 = four.node(0);
    const n1 = four.node(1);
    const n2 = four.node(2);
    const n3 = four.node(3);
    four.x = positionBetween(four.x, gather(previous.x, n0, n1, n2, n3), rests);
    four.y = positionBetween(four.y, gather(previous.y, n0, n1, n2, n3), rests);
    const angle = gather(previous.angle, n0, n1, n2, n3);
    const scaleX = gather(previous.scaleX, n0, n1, n2, n3);
    const scaleY = gather(previous.scaleY, n0, n1, n2, n3);
    const scales = v128.or(f32x4.ne(scaleX, four.c), f32x4.ne(scaleY, four.d));
    if (!i32x4.bitmask(v128.and(v128.or(scales, f32x4.ne(angle, four.a)), blended))) continue;
    four.a = angleBetween(four.a, angle, rests);
    four.c = scaleBetween(four.c, scaleX, rests);
    four.d = scaleBetween(four.d, scaleY, rests);
  } while ((four = four.after()) != end);
}

/** Leaves the sines and cosines in `a` and `b`. */
function findSines(four: Four, end: Four): void {
  do {
    const special = v128.and(four.flags, getSplat(CONSTANTS, 0));
    four.unusual = v128.or(v128.or(four.unusual, four.lost), v128.or(isHuge(four.a), special));
    if (v128.any_true(four.a)) sincosUnlessHuge(four.address, four.a);
    else four.b = getSplat(CONSTANTS, 1);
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
  let x = four.x;
  let y = four.y;
  const scaleX = four.c;
  const scaleY = four.d;
  const a = mul(four.b, scaleX);
  const b = mul(four.a, scaleX);
  const c = mul(sub(zero(), four.a), scaleY);
  const d = mul(four.b, scaleY);
  if (trait.pivotsAtAnchor) {
    const across = mul(four.anchorX, four.width);
    const up = mul(four.anchorY, four.height);
    x = sub(x, dot(a, across, c, up));
    y = sub(y, dot(b, across, d, up));
  }
  if (stores) {
    storeTwo(four.node(0), four.node(1), zipLow(a, b), zipLow(c, d), zipLow(x, y));
    storeTwo(four.node(2), four.node(3), zipHigh(a, b), zipHigh(c, d), zipHigh(x, y));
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
 * Turns the inputs in a row of records, not empty, into local matrices. Returns whether any is
 * unusual. `lost` is right for the others. If it `stores`, the matrices go to the `local` column instead.
 */
export function findLocals(first: Four, end: Four, stores: bool = false): bool {
  if (isBetweenTicks()) blendPoses(first, end);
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
  gatherInputs(Four.at(0), last);
  findLocals(Four.at(0), last, true);
}
