// Local matrices of nodes that are far apart, from a list in `scratch.batch`.
//
// In 2D their poses are gathered into the spare slots, so that any four share a vector. That saves up to
// two fifths of an update with scattered edits. The bits are those of flat.ts, which takes over for a node
// that is not plain.

import { gather, gatherBytes, getByte, getInt, getLanes, getSplat, setLanes } from "../abi/access";
import { BLENDED, GROUP, STALE_LOCAL, TICK_REST } from "../abi/constants";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
import { blocksOf, listSlots } from "../abi/masks";
import {
  dot,
  highHalves,
  lanesHaving,
  lowHalves,
  mul,
  sub,
  zero,
  zipHigh,
  zipLow,
} from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { cos, sin, sincosBlocks, SINES_BYTES } from "../math/trig";
import { SPECIAL_FLAGS } from "./flat";
import { updateLocal, updateLocals } from "./stage";
import { angleBetween, isBetweenTicks, positionBetween, scaleBetween } from "./ticks";

/** The most nodes of a batch, which is the number of spare slots. */
export const BATCH = GROUP;
/** Up to this many slots of a group are computed together with those of other groups. */
const SCATTERED = 16;

/** Leaves the displayed poses in the spare slots. Returns a bit for each entry that is not plain. */
function gatherPoses(count: i32): u64 {
  let unusual: u64 = 0;
  for (let i = 0; i < count; i += 4) {
    const n0 = getInt(scratch.batch, i);
    const n1 = getInt(scratch.batch, i + 1);
    const n2 = getInt(scratch.batch, i + 2);
    const n3 = getInt(scratch.batch, i + 3);
    const flags = gatherBytes(column.flags, n0, n1, n2, n3);
    let x = gather(column.x, n0, n1, n2, n3);
    let y = gather(column.y, n0, n1, n2, n3);
    let angle = gather(column.angle, n0, n1, n2, n3);
    let scaleX = gather(column.scaleX, n0, n1, n2, n3);
    let scaleY = gather(column.scaleY, n0, n1, n2, n3);
    const skews = v128.or(
      gather(column.skewX, n0, n1, n2, n3),
      gather(column.skewY, n0, n1, n2, n3),
    );
    const special = v128.or(skews, v128.and(flags, i32x4.splat(SPECIAL_FLAGS)));
    unusual |= (<u64>i32x4.bitmask(i32x4.ne(special, zero()))) << i;
    if (isBetweenTicks() && i32x4.bitmask(lanesHaving(flags, BLENDED))) {
      const rests = v128.and(getSplat(column.state, TICK_REST), lanesHaving(flags, BLENDED));
      x = positionBetween(x, gather(previous.x, n0, n1, n2, n3), rests);
      y = positionBetween(y, gather(previous.y, n0, n1, n2, n3), rests);
      angle = angleBetween(angle, gather(previous.angle, n0, n1, n2, n3), rests);
      scaleX = scaleBetween(scaleX, gather(previous.scaleX, n0, n1, n2, n3), rests);
      scaleY = scaleBetween(scaleY, gather(previous.scaleY, n0, n1, n2, n3), rests);
    }
    const posed = scratch.poseSlot + i;
    setLanes(column.x, posed, x);
    setLanes(column.y, posed, y);
    setLanes(column.angle, posed, angle);
    setLanes(column.scaleX, posed, scaleX);
    setLanes(column.scaleY, posed, scaleY);
  }
  return unusual;
}


@inline
function storeTwo(first: i32, second: i32, xAxes: v128, yAxes: v128, origins: v128): void {
  v128.store(matrixAt(column.local, first, false), lowHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, first, false), origins, 0, 16);
  v128.store(matrixAt(column.local, second, false), highHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, second, false), origins, 1, 16);
}

function composeGathered(count: i32): void {
  sincosBlocks(scratch.groupSines, column.angle + (scratch.poseSlot << 2), (count + 3) >> 2);
  for (let i = 0, sines = scratch.groupSines; i < count; i += 4, sines += SINES_BYTES) {
    const n0 = getInt(scratch.batch, i);
    const n1 = getInt(scratch.batch, i + 1);
    const n2 = getInt(scratch.batch, i + 2);
    const n3 = getInt(scratch.batch, i + 3);
    const posed = scratch.poseSlot + i;
    const a = mul(cos(sines), getLanes(column.scaleX, posed));
    const b = mul(sin(sines), getLanes(column.scaleX, posed));
    const c = mul(sub(zero(), sin(sines)), getLanes(column.scaleY, posed));
    const d = mul(cos(sines), getLanes(column.scaleY, posed));
    let x = getLanes(column.x, posed);
    let y = getLanes(column.y, posed);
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
  }
}

/** Recomputes the local matrices of the marked nodes in the batch, up to the address `end`. */
export function updateBatch(end: usize): void {
  const count = (<i32>(end - scratch.batch)) >> 2;
  let marks = 0;
  for (let i = 0; i < count; i++) marks |= getByte(column.dirty, getInt(scratch.batch, i));
  const reshaped = (marks & STALE_LOCAL) != 0;
  // Gathering shares the trigonometry among four nodes. A move has nothing to gain from that.
  if (is3d || !reshaped) {
    for (let i = 0, block = -1; i < count; i++) {
      const first = getInt(scratch.batch, i) & ~3;
      if (first != block) updateLocals((block = first), 1, reshaped);
    }
    return;
  }
  v128.store(end, v128.load32_splat(end - 4));
  let unusual = gatherPoses(count);
  composeGathered(count);
  for (; unusual; unusual &= unusual - 1) updateLocal(getInt(scratch.batch, <i32>ctz(unusual)));
}

/**
 * Recomputes some marked slots of a 2D group, at least one: now, or with the batch that ends at `end`. Returns
 * its new end. The last step is `updateBatch`.
 */
export function updateSoon(group: i32, slots: u64, end: usize): usize {
  if (<i32>popcnt(slots) > SCATTERED) updateLocals(group, blocksOf(slots), true);
  else end = listSlots(end, group, slots);
  if (end <= scratch.batch + 4 * (BATCH - SCATTERED)) return end;
  updateBatch(end);
  return scratch.batch;
}
