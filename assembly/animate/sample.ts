// The sampler: from a baked clip and a time to a pose. abi/curves.ts gives the layouts.

import * as C from "../abi/curves";
import { add, mul } from "../math/lanes";
import { inverseLength } from "./blend";

/** A time within a clip, and the pose that gets its values. */
@unmanaged
export class Sample {
  seconds: f64;
  pose: usize;
  /** The pose that gives what the clip does not. It may be `pose`. */
  beneath: usize;
  /** The sampler's: the piece that the time is in, and how far. */
  piece: i32;
  u: f32;
}


@inline
function sampleAt(address: usize): Sample {
  return changetype<Sample>(address);
}

/** Gives each sample its piece: the last that starts by its time. One that rounds to a key's counts as that. */
export function locate(timeline: usize, first: usize, last: usize): void {
  const rate = load<f32>(timeline, C.TIMELINE_RATE);
  const cells = timeline + load<u32>(timeline, C.TIMELINE_CELLS);
  const spans = timeline + load<u32>(timeline, C.TIMELINE_SPANS);
  let each = first;
  do {
    const time = <f32>sampleAt(each).seconds;
    let low = 0;
    if (reinterpret<i32>(rate)) {
      // Adding 2²³ leaves the nearest whole number in the low bits.
      const bounds = cells + ((reinterpret<i32>(time * rate + 8388608) & 0x7fffff) << 2);
      low = load<i32>(bounds, 0);
      for (let high = load<i32>(bounds, 4); high - low > 4;) {
        const middle = (low + high) >> 1;
        if (load<f32>(timeline + (middle << 2), C.TIMELINE_STARTS) <= time) low = middle;
        else high = middle - 1;
      }
    }
    const later = v128.load(timeline + (low << 2), C.TIMELINE_STARTS + 4);
    sampleAt(each).piece = low + popcnt(i32x4.bitmask(f32x4.le(later, f32x4.splat(time))));
  } while ((each += C.SAMPLE_BYTES) != last);
  do {
    const sample = sampleAt(first);
    const span = spans + (sample.piece << 4);
    const u = <f32>((sample.seconds - load<f64>(span, 0)) * load<f64>(span, 8));
    // From 0 to 1. Floats without a sign compare as integers do.
    sample.u = reinterpret<f32>(min(max(reinterpret<i32>(u), 0), reinterpret<i32>(<f32>1)));
  } while ((first += C.SAMPLE_BYTES) != last);
}

/** A clip's curve for an item, or 0. */
@inline
export function curveOf(clip: usize, item: usize): usize {
  const offset = load<u32>(clip + load<u32>(item, C.ITEM_CURVE));
  return offset ? clip + offset : 0;
}

/** All ones in the lanes that a curve animates, and an item may change. */
@inline
export function lanesOf(curve: usize, item: usize): v128 {
  return v128.and(v128.load(curve, C.CURVE_LANES), v128.load(item, C.ITEM_LANES));
}


@inline
export function cubicsOf(curve: usize, piece: i32): usize {
  return curve + C.CURVE_PIECES + piece * load<i32>(curve, C.CURVE_STRIDE);
}


@inline
export function evaluate(cubic: usize, u: v128): v128 {
  const high = add(v128.load(cubic, 32), mul(v128.load(cubic, 48), u));
  return add(add(v128.load(cubic, 0), mul(v128.load(cubic, 16), u)), mul(high, mul(u, u)));
}


@inline
export function copyBundle(out: usize, from: usize, kind: i32): void {
  v128.store(out, v128.load(from));
  if (kind != C.QUATERNION) return;
  v128.store(out, v128.load(from, 16), 16);
  v128.store(out, v128.load(from, 32), 32);
  v128.store(out, v128.load(from, 48), 48);
}

/** Stores the lanes of a vector that are in `lanes`, or all unless it `masks`, which is a constant. */
@inline
function put(
  out: usize,
  beneath: usize,
  offset: usize,
  value: v128,
  lanes: v128,
  masks: bool,
): void {
  v128.store(
    out + offset,
    masks ? v128.bitselect(value, v128.load(beneath + offset), lanes) : value,
  );
}

/** One curve for each sample. `isQuaternion` and `masks` are constants. */
@inline
function evaluateEach(
  curve: usize,
  item: usize,
  each: usize,
  last: usize,
  isQuaternion: bool,
  masks: bool,
): void {
  const at = load<u32>(item, C.ITEM_POSE);
  const lanes = lanesOf(curve, item);
  const first = cubicsOf(curve, 0);
  const stride = load<i32>(curve, C.CURVE_STRIDE);
  const isRaw = load<i32>(curve, C.CURVE_IS_RAW);
  // Some processors hold a load back until the address of every earlier store is known, so that is read ahead.
  let next = sampleAt(each).pose;
  do {
    const out = next + at;
    const beneath = sampleAt(each).beneath + at;
    next = load<usize>(each, C.SAMPLE_BYTES + offsetof<Sample>("pose"));
    // A curve with no timeline has a stride of 0 and no slope, so any finite place does.
    const cubics = first + sampleAt(each).piece * stride;
    const u = f32x4.splat(sampleAt(each).u);
    let x = evaluate(cubics, u);
    if (isQuaternion) {
      let y = evaluate(cubics + C.CUBIC_BYTES, u);
      let z = evaluate(cubics + 2 * C.CUBIC_BYTES, u);
      let w = evaluate(cubics + 3 * C.CUBIC_BYTES, u);
      if (isRaw) {
        const factor = inverseLength(x, y, z, w);
        x = mul(x, factor);
        y = mul(y, factor);
        z = mul(z, factor);
        w = mul(w, factor);
      }
      put(out, beneath, 16, y, lanes, masks);
      put(out, beneath, 32, z, lanes, masks);
      put(out, beneath, 48, w, lanes, masks);
    }
    put(out, beneath, 0, x, lanes, masks);
  } while ((each += C.SAMPLE_BYTES) != last);
}

/**
 * Writes the bundles of the items from `item` up to `end` for the samples from `first` up to `last`: at least
 * one of each. Only if it `masks` do the lanes outside `lanesOf` come from beneath; otherwise they are at rest.
 */
export function sampleEach(
  clip: usize,
  item: usize,
  end: usize,
  first: usize,
  last: usize,
  masks: bool,
): void {
  let timeline: u32 = 0;
  do {
    const curve = curveOf(clip, item);
    const kind = load<i32>(item, C.ITEM_KIND);
    if (!curve) {
      let each = first;
      const at = load<u32>(item, C.ITEM_POSE);
      do copyBundle(sampleAt(each).pose + at, sampleAt(each).beneath + at, kind);
      while ((each += C.SAMPLE_BYTES) != last);
      continue;
    }
    const own = load<u32>(curve, C.CURVE_TIMELINE);
    if (own != timeline && own) locate(clip + (timeline = own), first, last);
    if (masks && !i32x4.all_true(lanesOf(curve, item))) {
      if (kind == C.QUATERNION) evaluateEach(curve, item, first, last, true, true);
      else evaluateEach(curve, item, first, last, false, true);
    } else if (kind == C.QUATERNION) evaluateEach(curve, item, first, last, true, false);
    else evaluateEach(curve, item, first, last, false, false);
  } while ((item += C.ITEM_BYTES) != end);
}

/** `sampleEach` for poses in a row, and float64 times. The clip has a curve for every item. */
export function sampleTimes(
  poses: usize,
  poseBytes: i32,
  clip: usize,
  times: usize,
  count: i32,
  item: usize,
  end: usize,
  room: usize,
): void {
  let each = room;
  do {
    sampleAt(each).seconds = load<f64>(times);
    sampleAt(each).pose = poses;
    each += C.SAMPLE_BYTES;
    poses += poseBytes;
    times += 8;
  } while (--count);
  sampleEach(clip, item, end, room, each, false);
}
