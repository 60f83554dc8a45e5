// From what a node plays to its pose: fades, blends and layers.

import * as C from "../abi/curves";
import { FADING, LOOPS, STOPPED } from "../abi/plays";
import * as R from "../abi/rigs";
import { blendNumbers, blendQuaternions, one, prepareBlend } from "../animate/blend";
import {
  copyBundle,
  cubicsOf,
  evaluate,
  evaluateQuaternions,
  pieceAt,
  sample,
  shareAt,
} from "../animate/sample";
import { add, cross, dot, sub, zero } from "../math/lanes";
import { part, QUATERNIONS_BYTES, setPart } from "../math/quaternion";
import { Batch, put, valuesOf } from "./records";
import {
  Fade,
  fadeOf,
  highClip,
  highShare,
  lowClip,
  motionAt,
  periodOf,
  placeOf,
  Play,
  playAt,
  playsOf,
  resolve,
  secondsOf,
  shareOf,
  within,
} from "./state";

/** Shares that add up to this leave nothing for what is beneath them. */
const WHOLE: f32 = 0.99999;

/** Keeps rounding from taking a clip back past where it was, which at its start would wrap a loop. */
const SHORT: f64 = 0.9999998;

// What a block holds for its lanes while they are being sampled.
const LANE_NODES = R.SPACE_LANES;
const LANE_CLIPS = R.SPACE_LANES + 16;
const LANE_TIMES = R.SPACE_LANES + 32;

// The layer that is being mixed, and the block whose spare room that uses.
let rig: usize = 0;
let space: usize = 0;
let items: usize = 0;
let itemsEnd: usize = 0;


@inline
function bakedOf(clip: i32): usize {
  return load<usize>(motionAt(rig, clip), R.MOTION_CLIP);
}


@inline
function curveOf(baked: usize, item: usize): usize {
  const offset = baked ? load<u32>(baked + load<u32>(item, C.ITEM_CURVE)) : 0;
  return offset ? baked + offset : 0;
}

/** `out = a·b`, or with a `sign` of −0 in each lane, the conjugate of `a` times `b`. It may be either. */
function multiply(out: usize, a: usize, b: usize, sign: v128): void {
  const x = v128.xor(part(a, 0), sign);
  const y = v128.xor(part(a, 1), sign);
  const z = v128.xor(part(a, 2), sign);
  const w = part(a, 3);
  const outX = add(dot(w, part(b, 0), x, part(b, 3)), cross(y, part(b, 2), z, part(b, 1)));
  const outY = add(dot(w, part(b, 1), y, part(b, 3)), cross(z, part(b, 0), x, part(b, 2)));
  const outZ = add(dot(w, part(b, 2), z, part(b, 3)), cross(x, part(b, 1), y, part(b, 0)));
  setPart(out, 3, sub(cross(w, part(b, 3), x, part(b, 0)), dot(y, part(b, 1), z, part(b, 2))));
  setPart(out, 0, outX);
  setPart(out, 1, outY);
  setPart(out, 2, outZ);
}

/** Replaces the sample at `turns` by `base`, turned as that differs from the curve's first frame. */
function addTurns(turns: usize, base: usize, curve: usize): void {
  const first = turns + QUATERNIONS_BYTES;
  evaluateQuaternions(first, curve, cubicsOf(curve, 0), zero());
  multiply(turns, first, turns, f32x4.splat(-0.0));
  multiply(turns, base, turns, zero());
}

/**
 * Writes the pose that is `weight` of the way from `from` to a goal. The goal is `beneath`, overwritten by
 * the clip `baked` if there is one, or with that added if it `adds`. `out` may be either of those poses.
 * Where that clip has no track, those of the clip `other` say whether an input steps.
 */
function overlay(
  out: usize,
  from: usize,
  beneath: usize,
  baked: usize,
  other: usize,
  seconds: f64,
  weight: f32,
  adds: bool,
): void {
  const spare = space + R.SPACE_SPARE;
  let isPrepared = false;
  let timeline: u32 = 0;
  let piece = 0;
  let u = zero();
  for (let item = items; item != itemsEnd; item += C.ITEM_BYTES) {
    const at = load<u32>(item, C.ITEM_POSE);
    const kind = load<i32>(item, C.ITEM_KIND);
    const curve = curveOf(baked, item);
    if (!curve && (from == beneath || weight >= 1)) {
      if (out != beneath) copyBundle(out + at, beneath + at, kind);
      continue;
    }
    const before = curveOf(other, item);
    let steps = before ? v128.load(before, C.CURVE_STEPS) : zero();
    let lanes = zero();
    if (curve) {
      const own = load<u32>(curve, C.CURVE_TIMELINE);
      if (own != timeline && own) {
        piece = pieceAt(baked + (timeline = own), seconds);
        u = shareAt(baked + own, piece, seconds);
      }
      lanes = v128.and(v128.load(curve, C.CURVE_LANES), v128.load(item, C.ITEM_LANES));
      steps = v128.bitselect(v128.load(curve, C.CURVE_STEPS), steps, lanes);
    }
    if (kind == C.DISCRETE || weight >= 1) steps = i32x4.splat(-1);
    const takes = weight >= C.DECIDING_WEIGHT ? steps : zero();
    if (kind != C.QUATERNION) {
      let goal = v128.load(beneath + at);
      if (curve) {
        let value = evaluate(cubicsOf(curve, piece), u);
        if (adds) value = add(goal, sub(value, v128.load(cubicsOf(curve, 0))));
        goal = v128.bitselect(value, goal, lanes);
      }
      const now = v128.load(from + at);
      const blend = blendNumbers(now, goal, f32x4.splat(weight), adds ? C.NUMBER : kind);
      v128.store(out + at, v128.bitselect(v128.bitselect(goal, now, takes), blend, steps));
      continue;
    }
    let goal = beneath + at;
    if (curve) {
      evaluateQuaternions(spare, curve, cubicsOf(curve, piece), u);
      if (adds) addTurns(spare, goal, curve);
      if (!i32x4.all_true(lanes))
        for (let i = 0; i < 4; i++)
          setPart(spare, i, v128.bitselect(part(spare, i), part(goal, i), lanes));
      goal = spare;
    }
    if (weight >= 1) {
      copyBundle(out + at, goal, kind);
      continue;
    }
    if (!isPrepared) prepareBlend(space + R.SPACE_SERIES, weight);
    isPrepared = true;
    blendQuaternions(
      out + at,
      from + at,
      goal,
      space + R.SPACE_SERIES,
      one(),
      takes,
      v128.xor(steps, takes),
    );
  }
}

/** `overlay` at full weight. The rest pose needs no masks, since a curve's other lanes are at rest. */
function cover(out: usize, beneath: usize, baked: usize, seconds: f64): void {
  if (beneath == load<usize>(rig, R.RIG_REST))
    sample(out, baked, seconds, items, itemsEnd, beneath);
  else overlay(out, beneath, beneath, baked, 0, seconds, 1, false);
}

/** The displayed time of a play that goes this many periods a second. */
@inline
function timeOf(address: usize, play: Play, rate: f64): f64 {
  const lag = load<f64>(address, R.RIG_LAG);
  const time = play.time - play.speed * rate * (lag < play.age ? lag : play.age) * SHORT;
  return within(time, periodOf(motionAt(address, play.motion)), play.has(LOOPS));
}

/** Mixes one layer's plays over the pose `beneath`, into `pose`, which may be the same. */
function mixLayer(
  pose: usize,
  beneath: usize,
  play: Play,
  fade: Fade,
  rank: i32,
  adds: bool,
): void {
  const isFading = play.has(FADING);
  let progress: f32 = 1;
  if (isFading) {
    const elapsed = fade.elapsed - min(<f32>load<f64>(rig, R.RIG_LAG), play.age);
    progress = min<f32>(max<f32>(elapsed, 0) / fade.length, 1);
  }
  const poseBytes = load<u32>(rig, R.RIG_POSE_BYTES);
  const spare = space + load<u32>(rig, R.RIG_POSES) + 4 * poseBytes;
  // The mean of the plays so far, their shares, and the last of their clips.
  const mean = pose == beneath ? spare + poseBytes : pose;
  let total: f32 = 0;
  let last: usize = 0;
  for (let place = isFading ? 2 : 0; place >= 0; place--) {
    const share = shareOf(play, fade, place, progress);
    if (share == 0) continue;
    const each = placeOf(play, fade, place);
    const time = timeOf(rig, each, resolve(rig, each.motion, rank));
    const low = bakedOf(lowClip);
    const high = bakedOf(highClip);
    const lowTime = secondsOf(rig, each.motion, lowClip, time);
    const highTime = secondsOf(rig, each.motion, highClip, time);
    const weight = each.weight;
    if (adds) {
      overlay(pose, pose, pose, low, 0, lowTime, share * weight * (1 - highShare), true);
      if (highShare > 0)
        overlay(pose, pose, pose, high, 0, highTime, share * weight * highShare, true);
      continue;
    }
    if (highShare == 0 && !place && total == 0 && !play.has(STOPPED)) {
      overlay(pose, beneath, beneath, low, 0, lowTime, share * weight, false);
      return;
    }
    if (highShare == 0 && weight == 1 && total > 0) {
      overlay(mean, mean, beneath, low, last, lowTime, share / (total + share), false);
    } else {
      const own = total > 0 ? spare : mean;
      cover(own, beneath, low, lowTime);
      if (highShare > 0) overlay(own, own, beneath, high, low, highTime, highShare, false);
      if (weight < 1) overlay(own, beneath, own, 0, high, 0, weight, false);
      if (total > 0) overlay(mean, mean, own, 0, high, 0, share / (total + share), false);
    }
    total += share;
    last = high;
  }
  if (adds || (total >= WHOLE && mean == pose)) return;
  if (total == 0) overlay(pose, beneath, beneath, 0, 0, 0, 1, false);
  else if (play.has(STOPPED)) overlay(pose, mean, beneath, 0, last, 0, 1 - total, false);
  else overlay(pose, beneath, mean, 0, last, 0, total >= WHOLE ? 1 : total, false);
}

/** `mixLayer` for a node's layers from `first` on. */
function mixLayers(plan: usize, pose: usize, node: i32, rank: i32, first: i32): void {
  for (let layer = first; layer < load<i32>(rig, R.RIG_LAYER_COUNT); layer++) {
    const play = playAt(playsOf(rig, layer), node);
    if (layer && (!playsOf(rig, layer) || !play.bits)) continue;
    const entry = plan + R.PLAN_LAYERS + layer * R.LAYER_BYTES;
    items = load<usize>(entry, 0);
    itemsEnd = load<usize>(entry, 4);
    const beneath = layer ? pose : load<usize>(rig, R.RIG_REST);
    if (items != itemsEnd)
      mixLayer(pose, beneath, play, fadeOf(rig, layer, node), rank, load<bool>(entry, 8));
  }
}

/**
 * Leaves for each lane its node and, if that plays just one clip in full on the base layer, the baked clip and
 * its time; otherwise 0. The loop is short, so that the cache misses of several lanes overlap.
 */
function findClips(batch: Batch): void {
  const address = batch.rig;
  const nodes = load<usize>(batch.job, R.JOB_NODES);
  const plays = playsOf(address, 0);
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    const lanes = valuesOf(nodes, block + R.SPACE_ENTRIES, 4);
    put(block, LANE_NODES, lanes);
    put(
      block,
      LANE_CLIPS,
      valuesOf(plays + offsetof<Play>("bits"), block + LANE_NODES, R.PLAY_BYTES),
    );
  }
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    let i = 0;
    do {
      const play = playAt(plays, load<i32>(block + i, LANE_NODES));
      const isPlain =
        (play.bits & FADING) == 0 && reinterpret<i32>(play.weight) == reinterpret<i32>(<f32>1);
      store<usize>(
        block + i,
        isPlain ? load<usize>(motionAt(address, play.motion), R.MOTION_CLIP) : 0,
        LANE_CLIPS,
      );
      store<f64>(block + (i << 1), timeOf(address, play, 1), LANE_TIMES);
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
  const plays = playsOf(batch.rig, 0);
  const fades = changetype<usize>(fadeOf(batch.rig, 0, 0));
  let sum = 0;
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    for (let lane = block; lane < block + 16; lane += 4) {
      const node = load<i32>(lane, LANE_NODES);
      const isFading = playAt(plays, node).has(FADING);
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
  space = batch.first;
  fetchFades(batch);
  for (let block = batch.first; block != batch.end; block += batch.stride) {
    let pose = block + load<u32>(rig, R.RIG_POSES);
    for (let lane = block; lane < block + 16; lane += 4, pose += load<u32>(rig, R.RIG_POSE_BYTES)) {
      const first = <i32>(load<usize>(lane, LANE_CLIPS) != 0);
      if (first < load<i32>(rig, R.RIG_LAYER_COUNT))
        mixLayers(plan, pose, load<i32>(lane, LANE_NODES), load<i32>(lane, R.SPACE_RANKS), first);
    }
  }
}
