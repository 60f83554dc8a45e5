// Root motion: how far a play takes its node in one step.

import { CURVE_TIMELINE, SAMPLE_BYTES } from "../abi/curves";
import { scratch } from "../abi/layout";
import * as R from "../abi/rigs";
import { cubicsOf, curveOf, evaluate, locate, Sample } from "../animate/sample";
import { add, mul, sub } from "../math/lanes";
import { bakedOf, highOf, lowOf, Pair, periodOf, secondsOf, shareOf, tableOf } from "./motions";

function valueAt(curve: usize, timeline: usize, seconds: f64): v128 {
  const sample = changetype<Sample>(scratch.block);
  sample.seconds = seconds;
  locate(timeline, scratch.block, scratch.block + SAMPLE_BYTES);
  return evaluate(cubicsOf(curve, sample.piece), f32x4.splat(sample.u));
}

/** Adds to the vector at `sum` the way of a motion between two of its times, and whole laps, at a weight. */
export function addTravel(
  sum: usize,
  rig: usize,
  motion: i32,
  pair: Pair,
  from: f64,
  to: f64,
  laps: f64,
  weight: f32,
): void {
  const table = tableOf(rig);
  for (let side = 0; side < 2; side++) {
    const clip = side ? highOf(pair) : lowOf(pair);
    const share = weight * (side ? shareOf(pair) : 1 - shareOf(pair));
    if (share == 0) continue;
    const curve = curveOf(bakedOf(table, clip), load<usize>(rig, R.RIG_TRAVEL));
    if (!curve || !load<u32>(curve, CURVE_TIMELINE)) continue;
    const timeline = bakedOf(table, clip) + load<u32>(curve, CURVE_TIMELINE);
    const start = valueAt(curve, timeline, secondsOf(table, motion, clip, from));
    let way = sub(valueAt(curve, timeline, secondsOf(table, motion, clip, to)), start);
    if (laps != 0)
      way = add(way, mul(valueAt(curve, timeline, periodOf(table, clip)), f32x4.splat(<f32>laps)));
    v128.store(sum, add(v128.load(sum), mul(way, f32x4.splat(share))));
  }
}
