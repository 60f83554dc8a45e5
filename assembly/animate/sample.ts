// The sampler: from a baked clip and a time to a pose. abi/curves.ts gives the layouts.

import * as C from "../abi/curves";
import { add, mul, zero } from "../math/lanes";
import { inverseLength, one } from "./blend";

/** The last piece that starts by `seconds`. A time that rounds to a key's counts as that key's. */
@inline
export function pieceAt(timeline: usize, seconds: f64): i32 {
  const time = f32x4.splat(<f32>seconds);
  let low = 0;
  if (load<i32>(timeline, C.TIMELINE_RATE)) {
    // Adding 2²³ leaves the nearest whole number in the low bits.
    const cell =
      reinterpret<i32>(<f32>seconds * load<f32>(timeline, C.TIMELINE_RATE) + 8388608) & 0x7fffff;
    const bounds = timeline + load<u32>(timeline, C.TIMELINE_CELLS) + (cell << 2);
    let high = load<i32>(bounds, 4);
    if (high - (low = load<i32>(bounds, 0)) > 4) {
      do {
        const middle = (low + high) >> 1;
        if (load<f32>(timeline + (middle << 2), C.TIMELINE_STARTS) <= <f32>seconds) low = middle;
        else high = middle - 1;
      } while (high - low > 4);
    }
  }
  const later = v128.load(timeline + (low << 2), C.TIMELINE_STARTS + 4);
  return low + popcnt(i32x4.bitmask(f32x4.le(later, time)));
}

/** How far `seconds` is into a piece, from 0 to 1, in every lane. */
@inline
export function shareAt(timeline: usize, piece: i32, seconds: f64): v128 {
  const span = timeline + load<u32>(timeline, C.TIMELINE_SPANS) + (piece << 4);
  const share = f32x4.splat(<f32>((seconds - load<f64>(span, 0)) * load<f64>(span, 8)));
  return f32x4.pmin(f32x4.pmax(share, zero()), one());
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
    let each = first;
    if (!curve) {
      const at = load<u32>(item, C.ITEM_POSE);
      do copyBundle(sampleAt(each).pose + at, sampleAt(each).beneath + at, kind);
      while ((each += C.SAMPLE_BYTES) != last);
      continue;
    }
    const own = load<u32>(curve, C.CURVE_TIMELINE);
    if (own != timeline && own) {
      timeline = own;
      do {
        const sample = sampleAt(each);
        const piece = pieceAt(clip + own, sample.seconds);
        sample.u = f32x4.extract_lane(shareAt(clip + own, piece, sample.seconds), 0);
        sample.piece = piece;
      } while ((each += C.SAMPLE_BYTES) != last);
    }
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
