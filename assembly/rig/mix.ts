// From what a batch's nodes play to their poses: fades, blends and layers.

import { getInt } from "../abi/access";
import * as M from "../abi/motions";
import * as R from "../abi/rigs";
import { one, SERIES_BYTES } from "../animate/blend";
import { CONSECUTIVE, highHalves, zero } from "../math/lanes";
import {
  bakedOf,
  highOf,
  lowOf,
  motionAt,
  periodOf,
  resolveBlend,
  shareOf,
  tableOf,
} from "./motions";
import { copyPose } from "./poses";
import {
  BENEATH,
  BLENDS,
  CLIPS,
  firstSamples,
  MOST_SAMPLES,
  POSES,
  putBlend,
  putSample,
  runQueue,
  TIMES,
} from "./queue";
import { Batch, put, valuesOf } from "./records";
import {
  fadeOf,
  Head,
  headAt,
  headsOf,
  MOTION_SHIFT,
  placeOf,
  rewind,
  ROUNDING,
  shownTime,
  TICK_FLAGS,
  timesOf,
  weightOf,
  wordsOf,
} from "./state";

/** Weights that add up to this leave nothing for what is beneath them. */
const WHOLE: f32 = 0.99999;
/** The most samples of one node on one layer: three blends. */
const NODE_SAMPLES = 6;

// Behind the queue are these for each lane, and then the spare poses.
const NODES = M.MIX_BYTES - SERIES_BYTES - 16 * R.LANES;
const RANKS = NODES + 4 * R.LANES;
const OWN_POSES = RANKS + 4 * R.LANES;
const MOTIONS = OWN_POSES + 4 * R.LANES;

/** Lists each lane's node, rank and pose. Returns how many lanes there are. */
function listLanes(batch: Batch, room: usize): i32 {
  const nodes = load<usize>(batch.job, R.JOB_NODES);
  const poses = i32x4.add(
    i32x4.mul(v128.load(CONSECUTIVE), v128.load32_splat(batch.rig, R.RIG_POSE_BYTES)),
    v128.load32_splat(batch.rig, R.RIG_POSES),
  );
  let at = room;
  for (
    let block = batch.first, end = batch.end, stride = batch.stride;
    block != end;
    block += stride, at += 16
  ) {
    put(at, NODES, valuesOf(nodes, block + R.SPACE_ENTRIES, 4));
    put(at, RANKS, v128.load(block, R.SPACE_RANKS));
    put(at, OWN_POSES, i32x4.add(poses, i32x4.splat(<i32>block)));
  }
  // In a loop this short, the cache misses of many lanes overlap.
  const heads = headsOf(batch.rig, 0);
  let sum = 0;
  for (let lane = room; lane != at; lane += 4) {
    const head = headAt(heads, load<i32>(lane, NODES));
    sum += load<i32>(changetype<usize>(head)) + <i32>head.state;
  }
  store<i32>(room, sum, MOTIONS);
  return (<i32>(at - room)) >> 2;
}

/** `rewound` of state.ts, for two plays. */
@inline
function rewoundPair(times: v128, moved: v128, table: usize): v128 {
  const back = f64x2.mul(f64x2.promote_low_f32x4(moved), v128.load64_splat(table, M.CLOCK_REST));
  return f64x2.add(f64x2.sub(times, back), f64x2.mul(f64x2.abs(back), f64x2.splat(ROUNDING)));
}

/**
 * Queues a sample for each lane: of the one clip that it plays in full on the base layer, or else of none.
 * Returns a bit for each of the latter.
 */
function queuePlain(rig: usize, room: usize, count: i32): u32 {
  const table = tableOf(rig);
  const heads = headsOf(rig, 0);
  const motions = motionAt(table, 0);
  let mixed = 0;
  let unclear = 0;
  for (let lane = 0; lane < count; lane += 4) {
    const at = room + (lane << 2);
    const a = headAt(heads, load<i32>(at, NODES));
    const b = headAt(heads, load<i32>(at, NODES + 4));
    const c = headAt(heads, load<i32>(at, NODES + 8));
    const d = headAt(heads, load<i32>(at, NODES + 12));
    const words = wordsOf(a, b, c, d, offsetof<Head>("bits"));
    const moved = wordsOf(a, b, c, d, offsetof<Head>("moved"));
    const isWhole = f32x4.eq(wordsOf(a, b, c, d, offsetof<Head>("weight")), one());
    // The top two bits are those of FADING.
    const isFading = i32x4.shr_s(v128.and(words, i32x4.add(words, words)), 31);
    put(room + (lane << 3), TIMES, rewoundPair(timesOf(a, b), moved, table));
    put(
      room + (lane << 3),
      TIMES + 16,
      rewoundPair(timesOf(c, d), highHalves(moved, moved), table),
    );
    put(at, MOTIONS, i32x4.shl(v128.and(words, v128.andnot(isWhole, isFading)), 16));
  }
  for (let lane = 0; lane < count; lane += 4) {
    const at = room + (lane << 2);
    const bits = v128.load(at, MOTIONS);
    put(at, MOTIONS, i32x4.shr_u(bits, 16 + MOTION_SHIFT));
    const clips = valuesOf(motions + M.MOTION_CLIP, at + MOTIONS, M.MOTION_BYTES);
    // `isClear` of state.ts, on the upper words of the float64.
    const limits = valuesOf(motions + M.MOTION_PERIOD + 4, at + MOTIONS, M.MOTION_BYTES);
    const times = v128.shuffle<i32>(
      v128.load(room + (lane << 3), TIMES),
      v128.load(room + (lane << 3), TIMES + 16),
      1,
      3,
      5,
      7,
    );
    const isClear = v128.and(
      i32x4.lt_u(i32x4.add(times, i32x4.splat(8)), limits),
      i32x4.eq(v128.and(bits, i32x4.splat(TICK_FLAGS << 16)), zero()),
    );
    put(at, CLIPS, clips);
    put(at, POSES, v128.load(at, OWN_POSES));
    put(at, BENEATH, v128.load32_splat(rig, R.RIG_REST));
    mixed |= i32x4.bitmask(i32x4.eq(clips, zero())) << lane;
    unclear |= (i32x4.bitmask(isClear) ^ 15) << lane;
  }
  for (unclear &= ~mixed; unclear; unclear &= unclear - 1) {
    const head = headAt(heads, getInt(room + NODES, ctz(unclear)));
    store<f64>(room + (ctz(unclear) << 3), rewind(table, head, head.motion), TIMES);
  }
  return mixed;
}

/** Those of some lanes that play on a layer. The loop is so short that the misses of their fades overlap. */
function findPlaying(rig: usize, layer: i32, room: usize, lanes: u32): u32 {
  const heads = headsOf(rig, layer);
  const fades = changetype<usize>(fadeOf(rig, layer, 0));
  let playing = 0;
  let sum = 0;
  do {
    const node = getInt(room + NODES, ctz(lanes));
    const head = headAt(heads, node);
    playing |= (<i32>(head.bits != 0)) << ctz(lanes);
    sum += load<i32>(select<usize>(fades + node * R.FADE_BYTES, room, head.isFading));
  } while ((lanes &= lanes - 1));
  store<i32>(room, sum, MOTIONS);
  return playing;
}

/** Mixes a layer's plays into the poses of some lanes, until the queue is full. Returns the lanes that are left. */
function mixLayer(rig: usize, plan: usize, layer: i32, room: usize, lanes: u32): u32 {
  const entry = plan + R.PLAN_LAYERS + layer * R.LAYER_BYTES;
  const adds = load<bool>(entry, 8);
  const table = tableOf(rig);
  const lag = load<f64>(table, M.CLOCK_REST) * load<f64>(table, M.CLOCK_TICK);
  const size = load<u32>(rig, R.RIG_POSE_BYTES);
  const lastSpare = room + M.MIX_BYTES + (M.MIX_POSES - NODE_SAMPLES) * size;
  let spare = room + M.MIX_BYTES;
  let count = 0;
  let end = room + BLENDS;
  for (; lanes && count <= MOST_SAMPLES - NODE_SAMPLES && spare < lastSpare; lanes &= lanes - 1) {
    const lane = room + (ctz(lanes) << 2);
    const head = headAt(headsOf(rig, layer), load<i32>(lane, NODES));
    const fade = fadeOf(rig, layer, load<i32>(lane, NODES));
    const pose = load<usize>(lane, OWN_POSES);
    const beneath = layer ? pose : load<usize>(rig, R.RIG_REST);
    let place = 0;
    let progress: f32 = 1;
    let excess: f32 = 0;
    if (head.isFading) {
      place = 2;
      progress = fade.progressAt(table, lag);
      excess = fade.excessShareAt(table, lag);
    }
    // The mean of the plays so far, their weights, and the last of their clips.
    let mean = pose;
    let total: f32 = 0;
    let last: usize = 0;
    for (; place >= 0; place--) {
      const play = placeOf(head, fade, place);
      const motion = play.motion;
      if (!motion) continue;
      const weight = weightOf(head, fade, place, progress, excess);
      if (weight <= 0) continue;
      let low = bakedOf(table, motion);
      let high = low;
      let share: f32 = 0;
      let lowTime: f64;
      let highTime: f64 = 0;
      if (low) {
        lowTime = shownTime(table, play, motion);
      } else {
        const pair = resolveBlend(rig, table, motion, load<i32>(lane, RANKS));
        const time = shownTime(table, play, pair);
        low = bakedOf(table, lowOf(pair));
        high = bakedOf(table, highOf(pair));
        share = shareOf(pair);
        lowTime = time * periodOf(table, lowOf(pair));
        highTime = time * periodOf(table, highOf(pair));
      }
      // The pose itself serves, unless it is still needed as what is beneath.
      const isAlone = !place && weight == 1 && share == 0;
      const own = !last && !adds && (!layer || isAlone) ? pose : (spare += size);
      putSample(room, count++, own, beneath, low, lowTime);
      if (adds) end = putBlend(end, pose, 0, own, weight * (1 - share), low, 0);
      if (share > 0) {
        putSample(room, count++, (spare += size), beneath, high, highTime);
        end = putBlend(
          end,
          adds ? pose : own,
          own,
          spare,
          adds ? weight * share : share,
          high,
          low,
        );
      }
      if (adds) continue;
      total += weight;
      if (last) end = putBlend(end, mean, mean, own, weight / total, high, last);
      else mean = own;
      last = high;
    }
    if (!last) {
      if (!layer) copyPose(pose, beneath, entry);
    } else if (total >= WHOLE) {
      if (mean != pose) end = putBlend(end, pose, beneath, mean, 1, last, last);
    } else if (head.isStopping) {
      end = putBlend(end, pose, mean, beneath, 1 - total, last, last);
    } else {
      end = putBlend(end, pose, beneath, mean, total, last, last);
    }
  }
  runQueue(room, entry, count, end, layer != 0 && !adds);
  return lanes;
}

/** Writes the bundles of a plan, which has some, to each lane's pose. */
export function mixBatch(batch: Batch, plan: usize): void {
  assert(R.LANES <= MOST_SAMPLES);
  const rig = batch.rig;
  const thread = (batch.first - load<usize>(rig, R.RIG_SPACE)) / (R.BLOCKS * batch.stride);
  const room =
    load<usize>(tableOf(rig), M.TABLE_ROOM) + thread * load<u32>(tableOf(rig), M.TABLE_ROOM_BYTES);
  const count = listLanes(batch, room);
  let lanes = queuePlain(rig, room, count);
  runQueue(room, plan + R.PLAN_LAYERS, count, room + BLENDS, false);
  // On the base layer, this only fetches the fades.
  if (lanes) findPlaying(rig, 0, room, lanes);
  for (let layer = 0; layer < load<i32>(rig, R.RIG_LAYER_COUNT); layer++) {
    const entry = plan + R.PLAN_LAYERS + layer * R.LAYER_BYTES;
    if (layer && headsOf(rig, layer) && load<usize>(entry, 0) != load<usize>(entry, 4))
      lanes = findPlaying(rig, layer, room, firstSamples(count));
    while (lanes) lanes = mixLayer(rig, plan, layer, room, lanes);
  }
}
