// Local matrices of nodes that are far apart. In 2D any four share a record, with a lane for each. Each
// step is a short loop over the records, in which the cache misses overlap. The numbers are those of
// flat.ts, which takes over for a node that is not plain.

import { gather, gatherBytes, getByte, getInt, getSplat } from "../abi/access";
import { BLENDED, STALE_LOCAL, TICK_REST } from "../abi/constants";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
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
import { beginSincos, finishSincos, isHuge } from "../math/trig";
import { SPECIAL_FLAGS } from "./flat";
import { updateLocals } from "./stage";
import { angleBetween, isBetweenTicks, positionBetween, scaleBetween } from "./ticks";

/** The most nodes of one call of `updateBatch`. `scratch.batch` and `scratch.records` have room for them. */
export const BATCH = 128;

const ONE = memory.data<f32>([1]);


@unmanaged
export class Record {
  /** In the end the local matrices. At first the angles and the scales, and then `a` and `b` the sine pair. */
  a: v128;
  b: v128;
  c: v128;
  d: v128;
  x: v128;
  y: v128;
  flags: v128;
  /** Not zero where a node does more than move, turn and scale. */
  unusual: v128;
}

/** The record of the four entries of `scratch.batch` from this one. */
@inline
export function recordOf(entry: usize): Record {
  return changetype<Record>(scratch.records + (entry - scratch.batch) * (offsetof<Record>() / 16));
}

function gatherInputs(end: usize): void {
  let entry = scratch.batch;
  do {
    const record = recordOf(entry);
    const n0 = getInt(entry, 0);
    const n1 = getInt(entry, 1);
    const n2 = getInt(entry, 2);
    const n3 = getInt(entry, 3);
    record.flags = gatherBytes(column.flags, n0, n1, n2, n3);
    record.a = gather(column.angle, n0, n1, n2, n3);
    record.c = gather(column.scaleX, n0, n1, n2, n3);
    record.d = gather(column.scaleY, n0, n1, n2, n3);
    record.x = gather(column.x, n0, n1, n2, n3);
    record.y = gather(column.y, n0, n1, n2, n3);
    const skewX = gather(column.skewX, n0, n1, n2, n3);
    record.unusual = v128.or(skewX, gather(column.skewY, n0, n1, n2, n3));
  } while ((entry += 16) < end);
}

/** Puts the displayed poses in place of the current ones. */
function blendPoses(end: usize): void {
  const rest = getSplat(column.state, TICK_REST);
  let entry = scratch.batch;
  do {
    const record = recordOf(entry);
    const blended = lanesHaving(record.flags, BLENDED);
    if (!i32x4.bitmask(blended)) continue;
    const rests = v128.and(rest, blended);
    const n0 = getInt(entry, 0);
    const n1 = getInt(entry, 1);
    const n2 = getInt(entry, 2);
    const n3 = getInt(entry, 3);
    record.x = positionBetween(record.x, gather(previous.x, n0, n1, n2, n3), rests);
    record.y = positionBetween(record.y, gather(previous.y, n0, n1, n2, n3), rests);
    record.a = angleBetween(record.a, gather(previous.angle, n0, n1, n2, n3), rests);
    record.c = scaleBetween(record.c, gather(previous.scaleX, n0, n1, n2, n3), rests);
    record.d = scaleBetween(record.d, gather(previous.scaleY, n0, n1, n2, n3), rests);
  } while ((entry += 16) < end);
}

/** Returns whether any node is unusual. */
function findSines(end: usize, unusualFlags: i32): bool {
  let anyUnusual = zero();
  let entry = scratch.batch;
  do {
    const record = recordOf(entry);
    const special = v128.and(record.flags, i32x4.splat(unusualFlags));
    record.unusual = v128.or(record.unusual, v128.or(isHuge(record.a), special));
    anyUnusual = v128.or(anyUnusual, record.unusual);
    if (v128.any_true(record.a)) {
      beginSincos(changetype<usize>(record), record.a);
      finishSincos(changetype<usize>(record));
    } else {
      record.b = getSplat(ONE, 0);
    }
  } while ((entry += 16) < end);
  return v128.any_true(anyUnusual);
}


@inline
function storeTwo(first: i32, second: i32, xAxes: v128, yAxes: v128, origins: v128): void {
  v128.store(matrixAt(column.local, first, false), lowHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, first, false), origins, 0, 16);
  v128.store(matrixAt(column.local, second, false), highHalves(xAxes, yAxes));
  v128.store64_lane(matrixAt(column.local, second, false), origins, 1, 16);
}

function composePlainly(end: usize, stores: bool): void {
  let entry = scratch.batch;
  do {
    const record = recordOf(entry);
    const n0 = getInt(entry, 0);
    const n1 = getInt(entry, 1);
    const n2 = getInt(entry, 2);
    const n3 = getInt(entry, 3);
    const a = mul(record.b, record.c);
    const b = mul(record.a, record.c);
    const c = mul(sub(zero(), record.a), record.d);
    const d = mul(record.b, record.d);
    let x = record.x;
    let y = record.y;
    if (trait.pivotsAtAnchor) {
      const width = gather(column.width, n0, n1, n2, n3);
      const height = gather(column.height, n0, n1, n2, n3);
      const across = mul(gather(column.anchorX, n0, n1, n2, n3), width);
      const up = mul(gather(column.anchorY, n0, n1, n2, n3), height);
      x = sub(x, dot(a, across, c, up));
      y = sub(y, dot(b, across, d, up));
    }
    if (stores) {
      storeTwo(n0, n1, zipLow(a, b), zipLow(c, d), zipLow(x, y));
      storeTwo(n2, n3, zipHigh(a, b), zipHigh(c, d), zipHigh(x, y));
      continue;
    }
    record.a = a;
    record.b = b;
    record.c = c;
    record.d = d;
    record.x = x;
    record.y = y;
  } while ((entry += 16) < end);
}

/**
 * Leaves in the records, or if it `stores` in the `local` column, the plain 2D matrices of the nodes in
 * `scratch.batch`, up to the address `end`: at least one. Returns whether any node is unusual.
 */
export function findLocals(end: usize, unusualFlags: i32, stores: bool = false): bool {
  v128.store(end, v128.load32_splat(end - 4));
  gatherInputs(end);
  if (isBetweenTicks()) blendPoses(end);
  const anyUnusual = findSines(end, unusualFlags);
  composePlainly(end, stores);
  return anyUnusual;
}

/** Recomputes the local matrices of the marked nodes in `scratch.batch`, up to the address `end`. */
export function updateBatch(end: usize): void {
  let marks = 0;
  for (let entry = scratch.batch; entry < end; entry += 4)
    marks |= getByte(column.dirty, load<i32>(entry));
  const reshaped = (marks & STALE_LOCAL) != 0;
  // Records share the trigonometry among four nodes. A move has nothing to gain from that.
  const inRecords = !is3d && reshaped;
  if (inRecords && !findLocals(end, SPECIAL_FLAGS, true)) return;
  for (let entry = scratch.batch, block = -1; entry < end; entry += 4) {
    const lane = (entry - scratch.batch) & 15;
    const record = changetype<usize>(recordOf(entry - lane));
    if (inRecords && !load<i32>(record + lane, offsetof<Record>("unusual"))) continue;
    if ((load<i32>(entry) & ~3) != block)
      updateLocals((block = load<i32>(entry) & ~3), 1, reshaped);
  }
}
