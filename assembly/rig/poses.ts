// Blending whole poses. `layer` is a layer's entry in a plan, and only its bundles are written. `room` has
// space for a series, and then for a pose.
//
// Quaternions take several short loops, since the processor overlaps more of those than of one long one.

import * as C from "../abi/curves";
import {
  blendNumbers,
  findShares,
  mixQuaternions,
  one,
  prepareBlend,
  productOf,
  SERIES_BYTES,
  stepShares,
} from "../animate/blend";
import { copyBundle, cubicsOf, curveOf, lanesOf } from "../animate/sample";
import { add, cross, dot, mul, sub, zero } from "../math/lanes";
import { normalize, part, setPart } from "../math/quaternion";


@inline
function firstItem(layer: usize): usize {
  return load<usize>(layer, 0);
}


@inline
function itemsEnd(layer: usize): usize {
  return load<usize>(layer, 4);
}


@inline
function decides(weight: f32): v128 {
  return i32x4.splat(-(<i32>(weight >= C.DECIDING_WEIGHT)));
}

export function copyPose(out: usize, from: usize, layer: usize): void {
  for (let item = firstItem(layer); item != itemsEnd(layer); item += C.ITEM_BYTES) {
    const at = load<u32>(item, C.ITEM_POSE);
    copyBundle(out + at, from + at, load<i32>(item, C.ITEM_KIND));
  }
}

/**
 * Writes the pose that is `weight` of the way from `from` to `to`, and may be either. The tracks of `clip` say
 * whether an input steps, and where it has none, those of `other`.
 */
export function blend(
  out: usize,
  from: usize,
  to: usize,
  layer: usize,
  weight: f32,
  clip: usize,
  other: usize,
  room: usize,
): void {
  if (weight >= 1) return copyPose(out, to, layer);
  const hasSteps = (load<i32>(clip, C.CLIP_HAS_STEPS) | load<i32>(other, C.CLIP_HAS_STEPS)) != 0;
  const decided = weight >= C.DECIDING_WEIGHT ? to : from;
  const end = itemsEnd(layer);
  let item = firstItem(layer);
  do {
    const at = load<u32>(item, C.ITEM_POSE);
    const kind = load<i32>(item, C.ITEM_KIND);
    if (kind == C.QUATERNION) {
      item = blendTurns(out, from, to, item, end, weight, hasSteps ? clip : 0, other, room);
      continue;
    }
    let value = v128.load(decided + at);
    if (kind != C.DISCRETE) {
      const mixed = blendNumbers(
        v128.load(from + at),
        v128.load(to + at),
        f32x4.splat(weight),
        kind,
      );
      value = hasSteps ? v128.bitselect(value, mixed, stepsOf(item, clip, other)) : mixed;
    }
    v128.store(out + at, value);
    item += C.ITEM_BYTES;
  } while (item != end);
}

/** `blend` for the quaternions from `first` on. `clip` is 0 if none steps. Returns the next item. */
function blendTurns(
  out: usize,
  from: usize,
  to: usize,
  first: usize,
  end: usize,
  weight: f32,
  clip: usize,
  other: usize,
  room: usize,
): usize {
  prepareBlend(room, weight);
  let shares = room + SERIES_BYTES;
  let item = first;
  do {
    const at = load<u32>(item, C.ITEM_POSE);
    setPart(shares, 0, productOf(from + at, to + at));
    shares += 32;
  } while ((item += C.ITEM_BYTES) != end && load<i32>(item, C.ITEM_KIND) == C.QUATERNION);
  for (let each = room + SERIES_BYTES; each != shares; each += 32)
    findShares(each, part(each, 0), room);
  shares = room + SERIES_BYTES;
  do {
    const at = load<u32>(first, C.ITEM_POSE);
    if (clip) stepShares(shares, stepsOf(first, clip, other), decides(weight));
    mixQuaternions(out + at, from + at, to + at, part(shares, 0), part(shares, 1));
    shares += 32;
  } while ((first += C.ITEM_BYTES) != item);
  return item;
}


@inline
function stepsOf(item: usize, clip: usize, other: usize): v128 {
  const curve = curveOf(clip, item);
  const before = curveOf(other, item);
  const steps = before ? v128.load(before, C.CURVE_STEPS) : zero();
  return curve
    ? v128.bitselect(v128.load(curve, C.CURVE_STEPS), steps, lanesOf(curve, item))
    : steps;
}

/** Writes the product of the quaternions (a, b, c, d) and (x, y, z, w). */
@inline
function multiply(
  out: usize,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  x: v128,
  y: v128,
  z: v128,
  w: v128,
): void {
  setPart(out, 0, add(dot(d, x, a, w), cross(b, z, c, y)));
  setPart(out, 1, add(dot(d, y, b, w), cross(c, x, a, z)));
  setPart(out, 2, add(dot(d, z, c, w), cross(a, y, b, x)));
  setPart(out, 3, sub(cross(d, w, a, x), dot(b, y, c, z)));
}

/** All ones in the lanes to which a curve adds, and which an item may change. */
@inline
function addedLanes(curve: usize, item: usize): v128 {
  return v128.and(v128.load(curve, C.CURVE_ADDS), v128.load(item, C.ITEM_LANES));
}

/** Adds to a pose `weight` of how `sampled` differs from the clip's first frame. It overwrites `sampled`. */
export function addChange(
  pose: usize,
  sampled: usize,
  layer: usize,
  weight: f32,
  clip: usize,
  room: usize,
): void {
  const end = itemsEnd(layer);
  // For each bundle of quaternions: its shares, its place in a pose, and its item if any lane steps or is closed.
  const first = room + SERIES_BYTES;
  let last = first;
  let item = firstItem(layer);
  do {
    const curve = curveOf(clip, item);
    if (!curve) continue;
    const at = load<u32>(item, C.ITEM_POSE);
    const now = sampled + at;
    const start = cubicsOf(curve, 0);
    const lanes = addedLanes(curve, item);
    const glides = v128.andnot(lanes, v128.load(curve, C.CURVE_STEPS));
    if (load<i32>(item, C.ITEM_KIND) != C.QUATERNION) {
      const share = v128.bitselect(
        f32x4.splat(weight),
        v128.and(one(), v128.and(lanes, decides(weight))),
        glides,
      );
      v128.store(
        pose + at,
        add(v128.load(pose + at), mul(sub(v128.load(now), v128.load(start)), share)),
      );
      continue;
    }
    store<u32>(last, at, 32);
    store<usize>(last, i32x4.all_true(glides) ? 0 : item, 36);
    last += 48;
    const a = v128.load(start);
    const b = v128.load(start, C.CUBIC_BYTES);
    const c = v128.load(start, 2 * C.CUBIC_BYTES);
    // This is minus the conjugate, which is the same turn.
    const d = f32x4.neg(v128.load(start, 3 * C.CUBIC_BYTES));
    multiply(now, a, b, c, d, part(now, 0), part(now, 1), part(now, 2), part(now, 3));
    if (load<i32>(curve, C.CURVE_IS_RAW)) normalize(now);
  } while ((item += C.ITEM_BYTES) != end);
  if (last == first) return;
  prepareBlend(room, weight);
  for (let each = first; each != last; each += 48) {
    findShares(each, part(sampled + load<u32>(each, 32), 3), room);
    if (!(item = load<usize>(each, 36))) continue;
    const curve = curveOf(clip, item);
    const lanes = addedLanes(curve, item);
    stepShares(
      each,
      v128.or(v128.not(lanes), v128.load(curve, C.CURVE_STEPS)),
      v128.and(lanes, decides(weight)),
    );
  }
  for (let each = first; each != last; each += 48) {
    const out = pose + load<u32>(each, 32);
    const turn = sampled + load<u32>(each, 32);
    const comes = part(each, 1);
    multiply(
      out,
      part(out, 0),
      part(out, 1),
      part(out, 2),
      part(out, 3),
      mul(part(turn, 0), comes),
      mul(part(turn, 1), comes),
      mul(part(turn, 2), comes),
      add(mul(part(turn, 3), comes), part(each, 0)),
    );
  }
}
