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
import { column, usesQuaternions } from "../abi/layout";
import { add, dot, mul, zero } from "../math/lanes";
import { part } from "../math/quaternion";
import { noteMarks } from "../propagate/marks";
import {
  blendNumbers,
  findShares,
  inverseLength,
  mixQuaternions,
  prepareBlend,
  SERIES_BYTES,
  stepShares,
} from "./blend";
import { findPresent, firstBroken } from "./members";

const ONE_BITS: u32 = 0x3f800000;

/**
 * Brings the float64 times into the clip, and gives the entries that are to be skipped a weight of 0.
 * Returns the first entry of a live top whose time or weight is bad, or whose instance lacks the offset
 * `furthest`; or −1.
 */
export function wrapTimes(
  tops: usize,
  count: i32,
  times: usize,
  weights: usize,
  duration: f64,
  loops: bool,
  furthest: i32,
): i32 {
  const members = column.member;
  for (let i = 0; i < count; i++, times += 8) {
    let time = load<f64>(times);
    const weight = getFloat(weights, i);
    const isWeight = load<u32>(weights + (i << 2)) <= ONE_BITS;
    if (!hasFlag(getInt(tops, i), ALIVE)) {
      store<f64>(times, 0);
      setFloat(weights, i, 0);
      continue;
    }
    if (furthest > 0 && getInt(members, getInt(tops, i)) <= furthest) return i;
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

/** A top that is being written. A batch of these is taken a target at a time, in short loops that overlap. */
@unmanaged
class Instance {
  /** While it is blended: the members' quaternions, their shares, and 1 over their lengths. */
  x: v128;
  y: v128;
  z: v128;
  w: v128;
  stays: v128;
  comes: v128;
  factor: v128;
  top: i32;
  weight: f32;
  pose: usize;
  series: usize;
}

const BATCH = 32;
const INSTANCE_BYTES = 128;


@inline
function instanceAt(address: usize): Instance {
  return changetype<Instance>(address);
}

function markLanes(first: usize, last: usize, offset: i32, marks: u32): void {
  const dirty = column.dirty + offset;
  do {
    const at = dirty + instanceAt(first).top;
    store<u32>(at, load<u32>(at) | marks);
  } while ((first += INSTANCE_BYTES) != last);
}

function markGroups(first: usize, last: usize, offset: i32): void {
  const groups = column.dirtyGroups;
  do setByte(groups, (instanceAt(first).top + offset) >> 6, 1);
  while ((first += INSTANCE_BYTES) != last);
}

/** The series lie behind a full batch. Neighbours of one weight share one. */
function prepareSeries(first: usize, last: usize): void {
  let series = first + BATCH * INSTANCE_BYTES;
  for (let address = first, weight: f32 = 0; address != last; address += INSTANCE_BYTES) {
    const each = instanceAt(address);
    if (each.weight != weight) prepareBlend((series += SERIES_BYTES), (weight = each.weight));
    each.series = series;
  }
}

/** The first weight after `i` on the other side of DECIDING_WEIGHT, or `limit`. A batch is all on one side. */
function endOfSide(weights: usize, i: i32, limit: i32): i32 {
  const takes = getFloat(weights, i) >= DECIDING_WEIGHT;
  while (++i < limit && getFloat(weights, i) >= DECIDING_WEIGHT == takes);
  return i;
}

/** The first entry after `first` that blends and repeats a top from there on, or `limit`. */
function endOfDistinct(tops: usize, weights: usize, first: i32, limit: i32): i32 {
  for (let i = first + 1, highest = getInt(tops, first); i < limit; i++) {
    const top = getInt(tops, i);
    if (top > highest) highest = top;
    else if (getFloat(weights, i) != 1 && getFloat(weights, i) != 0)
      for (let k = first; k < i; k += 4) {
        const same = i32x4.bitmask(i32x4.eq(getLanes(tops, k), i32x4.splat(top)));
        if (same && k + ctz(same) < i) return i;
      }
  }
  return limit;
}

/** Writes the vector at `at` in each pose to a column. The lanes that are not written get their own bits back. */
function writeLanes(first: usize, last: usize, to: usize, at: usize, lanes: v128): void {
  if (i32x4.all_true(lanes)) {
    do v128.store(to + (instanceAt(first).top << 2), v128.load(instanceAt(first).pose + at));
    while ((first += INSTANCE_BYTES) != last);
    return;
  }
  do {
    const entry = to + (instanceAt(first).top << 2);
    v128.store(
      entry,
      v128.bitselect(v128.load(instanceAt(first).pose + at), v128.load(entry), lanes),
    );
  } while ((first += INSTANCE_BYTES) != last);
}

/** Changes the bundle at `at` in each pose to its blend with what the members have. */
function blendTarget(first: usize, last: usize, target: usize, at: usize): void {
  const kind = load<i32>(target, TARGET_KIND);
  const steps = v128.load(target, TARGET_STEPS);
  const toX = load<usize>(target, TARGET_COLUMNS);
  for (let address = first; address != last; address += INSTANCE_BYTES) {
    const each = instanceAt(address);
    const sample = each.pose + at;
    const entry = each.top << 2;
    const x = v128.load(toX + entry);
    if (kind != QUATERNION) {
      const blend = blendNumbers(x, v128.load(sample), f32x4.splat(each.weight), kind);
      if (each.weight != 1) v128.store(sample, v128.bitselect(v128.load(sample), blend, steps));
      continue;
    }
    const y = v128.load(load<usize>(target, TARGET_COLUMNS + 4) + entry);
    const z = v128.load(load<usize>(target, TARGET_COLUMNS + 8) + entry);
    const w = v128.load(load<usize>(target, TARGET_COLUMNS + 12) + entry);
    each.x = x;
    each.y = y;
    each.z = z;
    each.w = w;
    each.stays = add(
      dot(x, part(sample, 0), y, part(sample, 1)),
      dot(z, part(sample, 2), w, part(sample, 3)),
    );
    each.factor = inverseLength(x, y, z, w);
  }
  if (kind != QUATERNION) return;
  const hasSteps = v128.any_true(steps);
  for (let address = first; address != last; address += INSTANCE_BYTES) {
    const each = instanceAt(address);
    const shares = address + offsetof<Instance>("stays");
    findShares(shares, mul(each.stays, each.factor), each.series);
    each.stays = mul(each.stays, each.factor);
    if (hasSteps) stepShares(shares, steps, steps);
  }
  for (let address = first; address != last; address += INSTANCE_BYTES) {
    const each = instanceAt(address);
    if (each.weight != 1)
      mixQuaternions(each.pose + at, address, each.pose + at, each.stays, each.comes);
  }
}

/** `present` is 0 for intact instances, or else what `findPresent` gave for the only one. */
function writeBatch(
  first: usize,
  last: usize,
  target: usize,
  end: usize,
  blends: bool,
  present: usize,
): void {
  for (let at: usize = 0; target != end; target += TARGET_BYTES) {
    const offset = load<i32>(target, TARGET_OFFSET);
    let lanes = v128.load(target, TARGET_LANES);
    if (present) lanes = v128.and(lanes, getLanes(present, offset));
    if (instanceAt(first).weight < DECIDING_WEIGHT)
      lanes = v128.andnot(lanes, v128.load(target, TARGET_STEPS));
    const halves = i16x8.narrow_i32x4_s(lanes, lanes);
    const marks =
      load<u32>(target, TARGET_MARKS) & i32x4.extract_lane(i8x16.narrow_i16x8_s(halves, halves), 0);
    if (marks) markLanes(first, last, offset, marks);
    if (blends) blendTarget(first, last, target, at);
    const width = load<i32>(target, TARGET_KIND) == QUATERNION ? 16 : 4;
    for (let i = 0; i < width; i += 4, at += 16) {
      const to = load<usize>(target + i, TARGET_COLUMNS);
      writeLanes(first, last, to, at, lanes);
    }
  }
}

/**
 * Moves each top's members towards its pose by its weight, and marks them. The targets, from `targets` up
 * to `end`, lie below offset `size`, and have these `marks` among them. `room` has 8 KiB, and then a word for
 * each offset.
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
  room: usize,
): void {
  if (marks) noteMarks(marks);
  let steps = zero();
  for (let target = targets; target != end; target += TARGET_BYTES)
    steps = v128.or(steps, v128.load(target, TARGET_STEPS));
  for (let i = 0; i < count;) {
    let limit = min(i + BATCH, count);
    if (v128.any_true(steps)) limit = endOfSide(weights, i, limit);
    limit = (<i32>(firstBroken(tops + (i << 2), tops + (limit << 2), size) - tops)) >> 2;
    const present: usize = limit == i ? room + 8192 : 0;
    if (present) limit++;
    // A blend starts from what an earlier entry of the same top has written.
    limit = endOfDistinct(tops, weights, i, limit);
    let last = room;
    let blends = 0;
    do {
      const weight = getInt(weights, i);
      if (!(weight << 1)) continue;
      const each = instanceAt(last);
      each.top = getInt(tops, i);
      each.weight = reinterpret<f32>(weight);
      each.pose = poses + i * poseBytes;
      blends |= weight ^ (<i32>ONE_BITS);
      last += INSTANCE_BYTES;
    } while (++i < limit);
    if (last == room) continue;
    if (present) findPresent(present, instanceAt(room).top, size);
    if (blends && usesQuaternions) prepareSeries(room, last);
    writeBatch(room, last, targets, end, blends != 0, present);
    for (let offset = 0; marks && offset < size + 63; offset += 64)
      markGroups(room, last, min(offset, size - 1));
  }
}
