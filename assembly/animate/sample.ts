// The sampler: from a baked clip and a time to a pose. abi/curves.ts gives the layouts.

import {
  CUBIC_BYTES,
  CURVE_IS_RAW,
  CURVE_PIECES,
  CURVE_STRIDE,
  CURVE_TIMELINE,
  ITEM_BYTES,
  ITEM_CURVE,
  ITEM_KIND,
  ITEM_POSE,
  QUATERNION,
  TIMELINE_CELLS,
  TIMELINE_RATE,
  TIMELINE_SPANS,
  TIMELINE_STARTS,
} from "../abi/curves";
import { add, mul, zero } from "../math/lanes";
import { inverseLength, one } from "./blend";

/** The last piece that starts by `seconds`. A time that rounds to a key's counts as that key's. */
@inline
export function pieceAt(timeline: usize, seconds: f64): i32 {
  const time = f32x4.splat(<f32>seconds);
  let low = 0;
  if (load<i32>(timeline, TIMELINE_RATE)) {
    // Adding 2²³ leaves the nearest whole number in the low bits.
    const cell =
      reinterpret<i32>(<f32>seconds * load<f32>(timeline, TIMELINE_RATE) + 8388608) & 0x7fffff;
    const bounds = timeline + load<u32>(timeline, TIMELINE_CELLS) + (cell << 2);
    let high = load<i32>(bounds, 4);
    if (high - (low = load<i32>(bounds, 0)) > 4) {
      do {
        const middle = (low + high) >> 1;
        if (load<f32>(timeline + (middle << 2), TIMELINE_STARTS) <= <f32>seconds) low = middle;
        else high = middle - 1;
      } while (high - low > 4);
    }
  }
  const later = v128.load(timeline + (low << 2), TIMELINE_STARTS + 4);
  return low + popcnt(i32x4.bitmask(f32x4.le(later, time)));
}

/** How far `seconds` is into a piece, from 0 to 1, in every lane. */
@inline
export function shareAt(timeline: usize, piece: i32, seconds: f64): v128 {
  const span = timeline + load<u32>(timeline, TIMELINE_SPANS) + (piece << 4);
  const share = f32x4.splat(<f32>((seconds - load<f64>(span, 0)) * load<f64>(span, 8)));
  return f32x4.pmin(f32x4.pmax(share, zero()), one());
}


@inline
export function cubicsOf(curve: usize, piece: i32): usize {
  return curve + CURVE_PIECES + piece * load<i32>(curve, CURVE_STRIDE);
}


@inline
export function evaluate(cubic: usize, u: v128): v128 {
  const high = add(v128.load(cubic, 32), mul(v128.load(cubic, 48), u));
  return add(add(v128.load(cubic, 0), mul(v128.load(cubic, 16), u)), mul(high, mul(u, u)));
}

/** Writes four unit quaternions. */
@inline
export function evaluateQuaternions(out: usize, curve: usize, cubics: usize, u: v128): void {
  let x = evaluate(cubics, u);
  let y = evaluate(cubics + CUBIC_BYTES, u);
  let z = evaluate(cubics + 2 * CUBIC_BYTES, u);
  let w = evaluate(cubics + 3 * CUBIC_BYTES, u);
  if (load<i32>(curve, CURVE_IS_RAW)) {
    const factor = inverseLength(x, y, z, w);
    x = mul(x, factor);
    y = mul(y, factor);
    z = mul(z, factor);
    w = mul(w, factor);
  }
  v128.store(out, x, 0);
  v128.store(out, y, 16);
  v128.store(out, z, 32);
  v128.store(out, w, 48);
}


@inline
export function copyBundle(out: usize, from: usize, kind: i32): void {
  v128.store(out, v128.load(from));
  if (kind != QUATERNION) return;
  v128.store(out, v128.load(from, 16), 16);
  v128.store(out, v128.load(from, 32), 32);
  v128.store(out, v128.load(from, 48), 48);
}

/**
 * Writes the bundles of the items from `item` up to `end`, at least one, as the clip has them at a time
 * within it. Those that it has no curve for come from the pose `rest`.
 */
@inline
export function sample(
  pose: usize,
  clip: usize,
  seconds: f64,
  item: usize,
  end: usize,
  rest: usize,
): void {
  let timeline: u32 = 0;
  let piece = 0;
  let u = zero();
  do {
    const at = load<u32>(item, ITEM_POSE);
    const kind = load<i32>(item, ITEM_KIND);
    const offset = load<u32>(clip + load<u32>(item, ITEM_CURVE));
    if (!offset) {
      copyBundle(pose + at, rest + at, kind);
      continue;
    }
    const curve = clip + offset;
    const own = load<u32>(curve, CURVE_TIMELINE);
    if (own != timeline && own) {
      piece = pieceAt(clip + (timeline = own), seconds);
      u = shareAt(clip + own, piece, seconds);
    }
    if (kind == QUATERNION) evaluateQuaternions(pose + at, curve, cubicsOf(curve, piece), u);
    else v128.store(pose + at, evaluate(cubicsOf(curve, piece), u));
  } while ((item += ITEM_BYTES) != end);
}

/**
 * `sample` for each of `count` float64 times, at least one, a curve at a time. The clip has a curve for every
 * item. `places` has room for two words for each time: its piece, and how far it is into that.
 */
export function sampleEach(
  poses: usize,
  poseBytes: i32,
  clip: usize,
  times: usize,
  count: i32,
  item: usize,
  end: usize,
  places: usize,
): void {
  const last = places + (count << 3);
  let timeline: u32 = 0;
  do {
    const curve = clip + load<u32>(clip + load<u32>(item, ITEM_CURVE));
    const own = load<u32>(curve, CURVE_TIMELINE);
    if (own != timeline && own) {
      timeline = own;
      for (let place = places, time = times; place != last; place += 8, time += 8) {
        const piece = pieceAt(clip + own, load<f64>(time));
        store<i32>(place, piece);
        v128.store32_lane(place, shareAt(clip + own, piece, load<f64>(time)), 0, 4);
      }
    }
    const isQuaternion = load<i32>(item, ITEM_KIND) == QUATERNION;
    let out = poses + load<u32>(item, ITEM_POSE);
    let place = places;
    do {
      // A curve with no timeline has a stride of 0 and no slope, so any finite place does.
      const cubics = cubicsOf(curve, load<i32>(place));
      const u = v128.load32_splat(place, 4);
      if (isQuaternion) evaluateQuaternions(out, curve, cubics, u);
      else v128.store(out, evaluate(cubics, u));
      out += poseBytes;
    } while ((place += 8) != last);
  } while ((item += ITEM_BYTES) != end);
}
