// Writes channels in the baked form of assembly/abi/curves.ts.

import * as C from "../../assembly/abi/curves.js";
import { allocateValues } from "../store/user-columns.js";
import { type Channel, kindOf } from "./channels.js";
import { constantSpline, joinedStarts, recut } from "./splines.js";

/** Up to four lanes of one bundle: a channel, the rest value of one that the clip lacks, or nothing. */
export type Lanes = readonly (Channel | readonly number[] | undefined)[];

/** Keeps the rate of the shortest piece finite. */
const MAX_RATE = 1e30;
/** The kernel finds a cell by adding this. */
const ROUNDER = 8_388_608;

export const aligned = (bytes: number): number => Math.ceil(bytes / 64) * 64;
export const bundleBytes = (kind: number): number => (kind === C.QUATERNION ? 64 : 16);

const isChannel = (lane: Lanes[number]): lane is Channel => lane !== undefined && "starts" in lane;

/** The words of an item. `lanes` has a bit for each. */
export function itemOf(curve: number, pose: number, kind: number, lanes = 15): number[] {
  return [
    ...[1, 2, 4, 8].map((bit) => (lanes & bit ? -1 : 0)),
    C.CLIP_CURVES + 4 * curve,
    pose,
    kind,
    0,
  ];
}

function timelineOf(starts: Float64Array, duration: number): Int32Array {
  const count = starts.length;
  const cellCount = count > 5 ? Math.min(count, ROUNDER / 2) : 0;
  const rate =
    cellCount && Math.fround(Math.min(Math.max(cellCount / duration, 2 ** -149), MAX_RATE));
  const cellsAt = C.TIMELINE_STARTS / 4 + count + 4;
  const spansAt = (cellsAt + cellCount + 4) & ~1;
  const words = new Int32Array(aligned(4 * spansAt + 16 * count) / 4);
  const floats = new Float32Array(words.buffer);
  const spans = new Float64Array(words.buffer, 4 * spansAt);
  floats[C.TIMELINE_RATE / 4] = rate;
  words[C.TIMELINE_CELLS / 4] = 4 * cellsAt;
  words[C.TIMELINE_SPANS / 4] = 4 * spansAt;
  floats.fill(Infinity, cellsAt - 4, cellsAt).set(starts, C.TIMELINE_STARTS / 4);
  let cell = 0;
  starts.forEach((start, piece) => {
    const own = Math.fround(Math.fround(Math.fround(start) * rate) + ROUNDER) - ROUNDER;
    for (; cell <= own; cell++) words[cellsAt + cell] = Math.max(piece - 1, 0);
    spans[2 * piece] = start;
    spans[2 * piece + 1] = Math.min(1 / ((starts[piece + 1] ?? Infinity) - start), MAX_RATE);
  });
  return words.fill(count - 1, cellsAt + cell, spansAt);
}

function curveOf(call: string, lanes: Lanes, starts: Float64Array): Int32Array {
  const width = (lanes.find(isChannel) as Channel).cubics.length;
  const stride = width * C.CUBIC_BYTES;
  const words = allocateValues<Int32Array>(
    call,
    Int32Array,
    (C.CURVE_PIECES + starts.length * stride) / 4,
  );
  const floats = new Float32Array(words.buffer, C.CURVE_PIECES);
  words[C.CURVE_STRIDE / 4] = starts.length > 1 ? stride : 0;
  lanes.forEach((given, lane) => {
    if (given === undefined) return;
    if (isChannel(given)) {
      words[C.CURVE_LANES / 4 + lane] = -1;
      words[C.CURVE_ADDS / 4 + lane] = given.isPicture ? 0 : -1;
      words[C.CURVE_STEPS / 4 + lane] = -given.steps;
      if (given.isRaw) words[C.CURVE_IS_RAW / 4] = 1;
    }
    recut(isChannel(given) ? given : constantSpline(given), starts).cubics.forEach(
      (terms, vector) => {
        for (let i = 0; i < terms.length; i++)
          floats[16 * ((i >> 2) * width + vector) + 4 * (i & 3) + lane] = terms[i];
      },
    );
  });
  return words;
}

/** A clip of these bundles, which may be sampled from 0 to `duration`. */
export function bake(call: string, bundles: readonly Lanes[], duration: number): Int32Array {
  const table = new Int32Array(aligned(C.CLIP_CURVES + 4 * bundles.length) / 4);
  const blocks: Int32Array[] = [table];
  let size = table.byteLength;
  const append = (block: Int32Array): number => (
    blocks.push(block),
    (size += block.byteLength) - block.byteLength
  );
  let last: Float64Array | undefined;
  let timeline = 0;
  bundles.forEach((lanes, bundle) => {
    if (!lanes.some(isChannel)) return;
    const starts = joinedStarts(lanes.filter(isChannel));
    const curve = curveOf(call, lanes, starts);
    if (starts.length > 1) {
      if (starts.length !== last?.length || last.some((start, i) => start !== starts[i]))
        timeline = append(timelineOf((last = starts), duration));
      curve[C.CURVE_TIMELINE / 4] = timeline;
    }
    table[C.CLIP_CURVES / 4 + bundle] = append(curve);
    if (lanes.filter(isChannel).some(({ steps, input }) => steps && kindOf(input) !== C.DISCRETE))
      table[C.CLIP_HAS_STEPS / 4] = 1;
  });
  const words = allocateValues<Int32Array>(call, Int32Array, size / 4);
  blocks.reduce((at, block) => (words.set(block, at), at + block.length), 0);
  return words;
}
