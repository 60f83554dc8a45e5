// The scene's side of `Clip.apply`: checking its times, and writing sampled poses to instances.

import { getFloat, getLanes, getInt, hasFlag, setByte, setFloat } from "../abi/access";
import { ALIVE } from "../abi/constants";
import {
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
import { zero } from "../math/lanes";
import { noteMarks } from "../propagate/marks";
import {
  blendNumbers,
  blendQuaternions,
  DECIDING_WEIGHT,
  inverseLength,
  prepareBlend,
  SERIES_BYTES,
} from "./blend";
import { findPresent, isIntact } from "./members";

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
    if (!hasFlag(getInt(tops, i), ALIVE)) {
      store<f64>(times, 0);
      setFloat(weights, i, 0);
      continue;
    }
    const weight = getFloat(weights, i);
    if (!(abs(time) <= f32.MAX_VALUE && weight >= 0 && weight <= 1)) return i;
    if (loops) time -= floor(time / duration) * duration;
    // Rounding can leave a wrapped time just outside too. A time that is not a number becomes 0.
    const within = f64x2.pmin(f64x2.splat(duration), f64x2.pmax(f64x2.splat(0), f64x2.splat(time)));
    v128.store64_lane(times, within, 0);
  }
  return -1;
}

/** The lanes that are not written get their own bits back. */
@inline
function write(address: usize, value: v128, lanes: v128): void {
  v128.store(address, v128.bitselect(value, v128.load(address), lanes));
}


@inline
function entryOf(target: usize, vector: i32, top: i32): usize {
  return load<usize>(target + (vector << 2), TARGET_COLUMNS) + (top << 2);
}

/** Leaves the blend in the sample's place. `scratch.block` starts with the weight's series. */
function blendTurns(sample: usize, target: usize, top: i32, takes: v128): void {
  const now = scratch.block + SERIES_BYTES;
  for (let i = 0; i < 4; i++) v128.store(now + (i << 4), v128.load(entryOf(target, i, top)));
  const factor = inverseLength(
    v128.load(now, 0),
    v128.load(now, 16),
    v128.load(now, 32),
    v128.load(now, 48),
  );
  blendQuaternions(sample, now, sample, scratch.block, factor, takes, zero());
}

/** `present` is 0 for an intact instance, and `blends` is a constant. */
@inline
function writePose(
  top: i32,
  sample: usize,
  weight: f32,
  target: usize,
  end: usize,
  present: usize,
  blends: bool,
): void {
  do {
    const offset = load<i32>(target, TARGET_OFFSET);
    const steps = v128.load(target, TARGET_STEPS);
    let lanes = v128.load(target, TARGET_LANES);
    let marks = load<u32>(target, TARGET_MARKS);
    if (present || (blends && weight < DECIDING_WEIGHT)) {
      if (present) lanes = v128.and(lanes, getLanes(present, offset));
      if (blends && weight < DECIDING_WEIGHT) lanes = v128.andnot(lanes, steps);
      const halves = i16x8.narrow_i32x4_s(lanes, lanes);
      marks &= i32x4.extract_lane(i8x16.narrow_i16x8_s(halves, halves), 0);
    }
    if (marks) {
      const first = top + offset;
      store<u32>(column.dirty + first, load<u32>(column.dirty + first) | marks);
      setByte(column.dirtyGroups, first >> 6, 1);
      setByte(column.dirtyGroups, (first + 3) >> 6, 1);
    }
    const kind = load<i32>(target, TARGET_KIND);
    const entry = entryOf(target, 0, top);
    if (kind == QUATERNION) {
      if (blends) blendTurns(sample, target, top, steps);
      write(entry, v128.load(sample, 0), lanes);
      write(entryOf(target, 1, top), v128.load(sample, 16), lanes);
      write(entryOf(target, 2, top), v128.load(sample, 32), lanes);
      write(entryOf(target, 3, top), v128.load(sample, 48), lanes);
      sample += 64;
    } else {
      let value = v128.load(sample);
      if (blends)
        value = v128.bitselect(
          value,
          blendNumbers(v128.load(entry), value, f32x4.splat(weight), kind),
          steps,
        );
      write(entry, value, lanes);
      sample += 16;
    }
  } while ((target += TARGET_BYTES) != end);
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
  let prepared: f32 = 0;
  for (let i = 0; i < count; i++, poses += poseBytes) {
    const weight = getFloat(weights, i);
    if (weight == 0) continue;
    const top = getInt(tops, i);
    const present: usize = isIntact(top, size) ? 0 : spare;
    if (present) findPresent(present, top, size);
    if (weight == 1) {
      writePose(top, poses, 1, targets, end, present, false);
    } else {
      if (usesQuaternions && weight != prepared) prepareBlend(scratch.block, (prepared = weight));
      writePose(top, poses, weight, targets, end, present, true);
    }
  }
}
