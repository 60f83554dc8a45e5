// From what a node plays to its pose: fades, blends and layers.

import * as M from "../abi/motions";
import * as R from "../abi/rigs";
import { sample } from "../animate/sample";
import { bakedOf, highClip, highShare, lowClip, resolve, secondsOf, tableOf } from "./motions";
import { chooseLayer, items, itemsEnd, overlay } from "./overlay";
import { Batch, put, valuesOf } from "./records";
import { Fade, fadeOf, Head, headAt, headsOf, placeOf, shownTime, weightOf } from "./state";

/** Weights that add up to this leave nothing for what is beneath them. */
const WHOLE: f32 = 0.99999;

// What a block holds for its lanes while they are being sampled.
const LANE_NODES = R.SPACE_LANES;
const LANE_CLIPS = R.SPACE_LANES + 16;
const LANE_TIMES = R.SPACE_LANES + 32;

let rig: usize = 0;
/** The first of the two spare poses. */
let spare: usize = 0;

/** `overlay` at full weight. The rest pose needs no masks, since a curve's other lanes are at rest. */
function cover(out: usize, beneath: usize, baked: usize, seconds: f64): void {
  if (beneath == load<usize>(rig, R.RIG_REST))
    sample(out, baked, seconds, items, itemsEnd, beneath);
  else overlay(out, beneath, beneath, baked, 0, seconds, 1, false);
}

/** Mixes one layer's plays over the pose `beneath`, into `pose`, which may be the same. */
function mixLayer(
  pose: usize,
  beneath: usize,
  head: Head,
  fade: Fade,
  rank: i32,
  adds: bool,
): void {
  const table = tableOf(rig);
  const isFading = head.isFading;
  const lag = load<f64>(table, M.CLOCK_REST) * load<f64>(table, M.CLOCK_TICK);
  const progress = isFading ? fade.progressAt(table, lag) : <f32>1;
  const share = isFading ? fade.excessShareAt(table, lag) : <f32>0;
  // The mean of the plays so far, their weights, and the last of their clips.
  const mean = pose == beneath ? spare + load<u32>(rig, R.RIG_POSE_BYTES) : pose;
  let total: f32 = 0;
  let last: usize = 0;
  for (let place = isFading ? 2 : 0; place >= 0; place--) {
    const play = placeOf(head, fade, place);
    if (!play.bits) continue;
    const weight = weightOf(head, fade, place, progress, share);
    if (weight <= 0) continue;
    const time = shownTime(table, play, resolve(rig, play.motion, rank));
    const low = bakedOf(table, lowClip);
    const high = bakedOf(table, highClip);
    const lowTime = secondsOf(table, play.motion, lowClip, time);
    const highTime = secondsOf(table, play.motion, highClip, time);
    if (adds) {
      overlay(pose, pose, pose, low, 0, lowTime, weight * (1 - highShare), true);
      if (highShare > 0) overlay(pose, pose, pose, high, 0, highTime, weight * highShare, true);
      continue;
    }
    if (highShare == 0 && !place && total == 0 && !head.isStopping) {
      overlay(pose, beneath, beneath, low, 0, lowTime, weight, false);
      return;
    }
    if (highShare == 0 && total > 0) {
      overlay(mean, mean, beneath, low, last, lowTime, weight / (total + weight), false);
    } else {
      const own = total > 0 ? spare : mean;
      cover(own, beneath, low, lowTime);
      if (highShare > 0) overlay(own, own, beneath, high, low, highTime, highShare, false);
      if (total > 0) overlay(mean, mean, own, 0, high, 0, weight / (total + weight), false);
    }
    total += weight;
    last = high;
  }
  if (adds || (total >= WHOLE && mean == pose)) return;
  if (total == 0) overlay(pose, beneath, beneath, 0, 0, 0, 1, false);
  else if (head.isStopping) overlay(pose, mean, beneath, 0, last, 0, 1 - total, false);
  else overlay(pose, beneath, mean, 0, last, 0, total >= WHOLE ? 1 : total, false);
}

/** `mixLayer` for a node's layers from `first` on. */
function mixLayers(plan: usize, block: usize, pose: usize, node: i32, rank: i32, first: i32): void {
  for (let layer = first; layer < load<i32>(rig, R.RIG_LAYER_COUNT); layer++) {
    const head = headAt(headsOf(rig, layer), node);
    if (layer && (!headsOf(rig, layer) || !head.bits)) continue;
    const entry = plan + R.PLAN_LAYERS + layer * R.LAYER_BYTES;
    chooseLayer(entry, block);
    const beneath = layer ? pose : load<usize>(rig, R.RIG_REST);
    if (items != itemsEnd)
      mixLayer(pose, beneath, head, fadeOf(rig, layer, node), rank, load<bool>(entry, 8));
  }
}

/**
 * Leaves for each lane its node and, if that plays just one clip in full on the base layer, the baked clip and
 * its time; otherwise 0. The loop is short, so that the cache misses of several lanes overlap.
 */
function findClips(batch: Batch): void {
  const table = tableOf(batch.rig);
  const nodes = load<usize>(batch.job, R.JOB_NODES);
  const heads = headsOf(batch.rig, 0);
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    const lanes = valuesOf(nodes, block + R.SPACE_ENTRIES, 4);
    put(block, LANE_NODES, lanes);
    put(
      block,
      LANE_CLIPS,
      valuesOf(heads + offsetof<Head>("bits"), block + LANE_NODES, R.PLAY_BYTES),
    );
  }
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    let i = 0;
    do {
      const head = headAt(heads, load<i32>(block + i, LANE_NODES));
      const isPlain = !head.isFading && head.weight == 1;
      store<usize>(block + i, isPlain ? bakedOf(table, head.motion) : 0, LANE_CLIPS);
      store<f64>(block + (i << 1), shownTime(table, head, 1), LANE_TIMES);
    } while ((i += 4) != 16);
  }
}

/** Samples those clips. Returns whether any lane has none. */
function sampleClips(batch: Batch, plan: usize): bool {
  const first = load<usize>(plan, R.PLAN_LAYERS);
  const last = load<usize>(plan, R.PLAN_LAYERS + 4);
  let isMixed = false;
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    let pose = block + load<u32>(batch.rig, R.RIG_POSES);
    let i = 0;
    do {
      const baked = load<usize>(block + i, LANE_CLIPS);
      if (baked)
        sample(
          pose,
          baked,
          load<f64>(block + (i << 1), LANE_TIMES),
          first,
          last,
          load<usize>(batch.rig, R.RIG_REST),
        );
      else isMixed = true;
      pose += load<u32>(batch.rig, R.RIG_POSE_BYTES);
    } while ((i += 4) != 16);
  }
  return isMixed;
}

/** Brings the base layer's fades into the cache, in a loop so short that their misses overlap. */
function fetchFades(batch: Batch): void {
  const heads = headsOf(batch.rig, 0);
  const fades = changetype<usize>(fadeOf(batch.rig, 0, 0));
  let sum = 0;
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    for (let lane = block; lane < block + 16; lane += 4) {
      const node = load<i32>(lane, LANE_NODES);
      const isFading = headAt(heads, node).isFading;
      sum += load<i32>(select<usize>(fades + node * R.FADE_BYTES, lane, isFading));
    }
  }
  store<i32>(batch.first, sum, R.SPACE_TRASH);
}

/** Writes the bundles of a plan, which has some, to each lane's pose. */
export function mixBatch(batch: Batch, plan: usize): void {
  findClips(batch);
  rig = batch.rig;
  if (!sampleClips(batch, plan) && load<i32>(rig, R.RIG_LAYER_COUNT) == 1) return;
  spare = batch.first + load<u32>(rig, R.RIG_POSES) + 4 * load<u32>(rig, R.RIG_POSE_BYTES);
  fetchFades(batch);
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    let pose = block + load<u32>(rig, R.RIG_POSES);
    for (let lane = block; lane < block + 16; lane += 4, pose += load<u32>(rig, R.RIG_POSE_BYTES)) {
      const first = <i32>(load<usize>(lane, LANE_CLIPS) != 0);
      if (first < load<i32>(rig, R.RIG_LAYER_COUNT))
        mixLayers(
          plan,
          batch.first,
          pose,
          load<i32>(lane, LANE_NODES),
          load<i32>(lane, R.SPACE_RANKS),
          first,
        );
    }
  }
}
