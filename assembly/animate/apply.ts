// The scene's side of `Clip.apply`: checking its times, and writing sampled poses to instances.

import { getFloat, getLanes, getInt, hasFlag, setByte, setFloat } from "../abi/access";
import { ALIVE } from "../abi/constants";
import {
  DECIDING_WEIGHT,
  QUATERNION,
  TARGET_BYTES,
  TARGET_COLUMNS,
  TARGET_KIND,
  TARGET_LANES,
  TARGET_MARKS,
  TARGET_OFFSET,
  TARGET_STEPS,
} from "../abi/curves";
import { column, scratch, usesQuaternions } from "../abi/layout";
import { mul } from "../math/lanes";
import { part, setPart } from "../math/quaternion";
import { noteMarks } from "../propagate/marks";
import {
  blendNumbers,
  findShares,
  inverseLength,
  mixQuaternions,
  prepareBlend,
  productOf,
  SERIES_BYTES,
  stepShares,
} from "./blend";
import { findPresent, isIntact } from "./members";

const ONE_BITS: u32 = 0x3f800000;

/**
 * Brings the float64 times into the clip, and gives the entries that are to be skipped a weight of 0.
 * Returns the first entry of a live top whose time or weight is bad, or −1.
 */
export function wrapTimes(
  tops: usize,
  count: i32,
  times: usize,
  weights: usize,
  duration: f64,
  loops: bool,
): i32 {
  for (let i = 0; i < count; i++, times += 8) {
    let time = load<f64>(times);
    const weight = getFloat(weights, i);
    const isWeight = load<u32>(weights + (i << 2)) <= ONE_BITS;
    if (!hasFlag(getInt(tops, i), ALIVE)) {
      store<f64>(times, 0);
      setFloat(weights, i, 0);
      continue;
    }
    // Without a sign, floats compare as integers do.
    if (isWeight && load<u64>(times) < reinterpret<u64>(duration)) continue;
    if (!(abs(time) <= f32.MAX_VALUE && weight >= 0 && weight <= 1)) return i;
    if (loops) time -= floor(time / duration) * duration;
    // Rounding can leave a wrapped time just outside too. A time that is not a number becomes 0.
    const within = f64x2.pmin(f64x2.splat(duration), f64x2.pmax(f64x2.splat(0), f64x2.splat(time)));
    v128.store64_lane(times, within, 0);
  }
  return -1;
}


@inline
function markLanes(first: i32, marks: u32): void {
  store<u32>(column.dirty + first, load<u32>(column.dirty + first) | marks);
  setByte(column.dirtyGroups, first >> 6, 1);
  setByte(column.dirtyGroups, (first + 3) >> 6, 1);
}

/** `scratch.block` starts with the series of the weight, if it `blends`, which is a constant. */
@inline
function writeTurns(
  target: usize,
  tops: usize,
  last: usize,
  samples: usize,
  poseBytes: i32,
  lanes: v128,
  blends: bool,
): void {
  const steps = v128.load(target, TARGET_STEPS);
  const toX = load<usize>(target, TARGET_COLUMNS);
  const toY = load<usize>(target, TARGET_COLUMNS + 4);
  const toZ = load<usize>(target, TARGET_COLUMNS + 8);
  const toW = load<usize>(target, TARGET_COLUMNS + 12);
  do {
    const at = load<i32>(tops) << 2;
    const x = v128.load(toX + at);
    const y = v128.load(toY + at);
    const z = v128.load(toZ + at);
    const w = v128.load(toW + at);
    if (blends) {
      const now = scratch.block + SERIES_BYTES;
      const shares = now + 64;
      setPart(now, 0, x);
      setPart(now, 1, y);
      setPart(now, 2, z);
      setPart(now, 3, w);
      const factor = inverseLength(x, y, z, w);
      findShares(shares, mul(productOf(now, samples), factor), scratch.block);
      setPart(shares, 0, mul(part(shares, 0), factor));
      if (v128.any_true(steps)) stepShares(shares, steps, steps);
      mixQuaternions(samples, now, samples, part(shares, 0), part(shares, 1));
    }
    v128.store(toX + at, v128.bitselect(v128.load(samples, 0), x, lanes));
    v128.store(toY + at, v128.bitselect(v128.load(samples, 16), y, lanes));
    v128.store(toZ + at, v128.bitselect(v128.load(samples, 32), z, lanes));
    v128.store(toW + at, v128.bitselect(v128.load(samples, 48), w, lanes));
    samples += poseBytes;
  } while ((tops += 4) != last);
}

/**
 * Writes one target of the tops from `tops` up to `last`, which have one weight. `present` is 0 if they are
 * intact, and otherwise there is one. The lanes that are not written get their own bits back.
 */
@inline
function writeTarget(
  target: usize,
  tops: usize,
  last: usize,
  samples: usize,
  poseBytes: i32,
  weight: f32,
  present: usize,
): void {
  const offset = load<i32>(target, TARGET_OFFSET);
  const kind = load<i32>(target, TARGET_KIND);
  const steps = v128.load(target, TARGET_STEPS);
  let lanes = v128.load(target, TARGET_LANES);
  if (present) lanes = v128.and(lanes, getLanes(present, offset));
  if (weight < DECIDING_WEIGHT) lanes = v128.andnot(lanes, steps);
  const halves = i16x8.narrow_i32x4_s(lanes, lanes);
  const marks =
    load<u32>(target, TARGET_MARKS) & i32x4.extract_lane(i8x16.narrow_i16x8_s(halves, halves), 0);
  if (marks) for (let at = tops; at != last; at += 4) markLanes(load<i32>(at) + offset, marks);
  if (kind == QUATERNION) {
    if (weight == 1) writeTurns(target, tops, last, samples, poseBytes, lanes, false);
    else writeTurns(target, tops, last, samples, poseBytes, lanes, true);
    return;
  }
  const to = load<usize>(target, TARGET_COLUMNS);
  const blends = weight != 1;
  do {
    const entry = to + (load<i32>(tops) << 2);
    const now = v128.load(entry);
    let value = v128.load(samples);
    if (blends)
      value = v128.bitselect(value, blendNumbers(now, value, f32x4.splat(weight), kind), steps);
    v128.store(entry, v128.bitselect(value, now, lanes));
    samples += poseBytes;
  } while ((tops += 4) != last);
}

/**
 * Moves each top's members towards its pose by its weight, and marks them. The targets, from `targets` up
 * to `end`, lie below offset `size`, and have these `marks` among them. `spare` has a word for each offset.
 */
export function writePoses(
  tops: usize,
  count: i32,
  weights: usize,
  poses: usize,
  poseBytes: i32,
  targets: usize,
  end: usize,
  size: i32,
  marks: i32,
  spare: usize,
): void {
  if (marks) noteMarks(marks);
  for (let first = 0, next = 0; first < count; first = next) {
    // Intact instances of one weight are written together, a target at a time.
    const weight = getFloat(weights, first);
    if (weight != 0)
      while (
        next < count &&
        getFloat(weights, next) == weight &&
        isIntact(getInt(tops, next), size)
      )
        next++;
    const present: usize = next == first ? spare : 0;
    if (present) next++;
    if (weight == 0) continue;
    if (present) findPresent(present, getInt(tops, first), size);
    if (usesQuaternions && weight != 1) prepareBlend(scratch.block, weight);
    const start = tops + (first << 2);
    const last = tops + (next << 2);
    let samples = poses + first * poseBytes;
    for (let target = targets; target != end; target += TARGET_BYTES) {
      writeTarget(target, start, last, samples, poseBytes, weight, present);
      samples += load<i32>(target, TARGET_KIND) == QUATERNION ? 64 : 16;
    }
  }
}
