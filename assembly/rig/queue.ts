// The work of mixing one layer for a batch. Samples wait here until those of one clip can be taken together,
// and the blends wait for them.

import { getInt, setInt } from "../abi/access";
import { SAMPLE_BYTES } from "../abi/curves";
import { MIX_BYTES } from "../abi/motions";
import { SERIES_BYTES } from "../animate/blend";
import { Sample, sampleEach } from "../animate/sample";
import { addChange, blend } from "./poses";

/** A sample is a bit of a word. Each brings at most two blends. */
export const MOST_SAMPLES = 32;

// A queue starts with the baked clip, the pose, the pose beneath and the float64 time of each sample.
export const CLIPS = 0;
export const POSES = CLIPS + 4 * MOST_SAMPLES;
export const BENEATH = POSES + 4 * MOST_SAMPLES;
export const TIMES = BENEATH + 4 * MOST_SAMPLES;
const GROUP = TIMES + 8 * MOST_SAMPLES;
export const BLENDS = GROUP + (MOST_SAMPLES + 1) * SAMPLE_BYTES;

/** The arguments of `blend`, or on an additive layer of `addChange`. */
@unmanaged
class Blend {
  out: usize;
  from: usize;
  to: usize;
  weight: f32;
  clip: usize;
  other: usize;
}


@inline
export function putSample(
  queue: usize,
  place: i32,
  pose: usize,
  beneath: usize,
  clip: usize,
  seconds: f64,
): void {
  setInt(queue + CLIPS, place, <i32>clip);
  setInt(queue + POSES, place, <i32>pose);
  setInt(queue + BENEATH, place, <i32>beneath);
  store<f64>(queue + (place << 3), seconds, TIMES);
}

/** Returns the address of the next. */
@inline
export function putBlend(
  at: usize,
  out: usize,
  from: usize,
  to: usize,
  weight: f32,
  clip: usize,
  other: usize,
): usize {
  const each = changetype<Blend>(at);
  each.out = out;
  each.from = from;
  each.to = to;
  each.weight = weight;
  each.clip = clip;
  each.other = other;
  return at + offsetof<Blend>();
}

/** A bit for each of the first `count` samples whose clip is this. */
@inline
function samplesOf(queue: usize, count: i32, clip: usize): u32 {
  const clips = i32x4.splat(<i32>clip);
  let found = 0;
  for (let first = 0; first < count; first += 4)
    found |= i32x4.bitmask(i32x4.eq(v128.load(queue + (first << 2), CLIPS), clips)) << first;
  return found & firstSamples(count);
}


@inline
export function firstSamples(count: i32): u32 {
  return <u32>(((<u64>1) << count) - 1);
}

/** Takes the first `count` samples, other than those of no clip, and then the blends up to `end`. */
export function runQueue(queue: usize, layer: usize, count: i32, end: usize, masks: bool): void {
  assert(count <= MOST_SAMPLES && end <= queue + MIX_BYTES);
  for (let left = firstSamples(count); left;) {
    const clip = <usize>getInt(queue + CLIPS, ctz(left));
    let group = samplesOf(queue, count, clip);
    left &= ~group;
    if (!clip) continue;
    let last = queue + GROUP;
    do {
      const place = ctz(group);
      const sample = changetype<Sample>(last);
      sample.seconds = load<f64>(queue + (place << 3), TIMES);
      sample.pose = load<usize>(queue + (place << 2), POSES);
      sample.beneath = load<usize>(queue + (place << 2), BENEATH);
      last += SAMPLE_BYTES;
    } while ((group &= group - 1));
    sampleEach(clip, load<usize>(layer, 0), load<usize>(layer, 4), queue + GROUP, last, masks);
  }
  // The first of the poses behind the queue is for this.
  const room = queue + MIX_BYTES - SERIES_BYTES;
  for (let at = queue + BLENDS; at != end; at += offsetof<Blend>()) {
    const each = changetype<Blend>(at);
    if (load<bool>(layer, 8)) addChange(each.out, each.to, layer, each.weight, each.clip, room);
    else blend(each.out, each.from, each.to, layer, each.weight, each.clip, each.other, room);
  }
}
