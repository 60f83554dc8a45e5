// Sampling baked clips into the inputs. abi/curves.ts gives the layouts.

import { getInt, hasFlag } from "../abi/access";
import { ALIVE } from "../abi/constants";
import {
  CUE_ELAPSED,
  CUE_PAGE,
  CUE_TIME,
  CUE_WEIGHT,
  CUE_WORDS,
  HEAD_PIECES,
  HEAD_RATES,
  HEAD_STARTS,
  HEAD_WORDS,
  PIECE_WORDS,
  RAW_QUATERNION,
  TARGET_KIND,
  TARGET_MARKS,
  TARGET_OFFSET,
  TARGET_WORDS,
  UNIT_QUATERNION,
} from "../abi/curves";
import { scratch, usesQuaternions } from "../abi/layout";
import { isMemberAt } from "../graph/lifetime";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { markSlot, noteMarks } from "../propagate/marks";
import { blend, prepareBlend, unit } from "./blend";


@inline
function sample(head: usize, time: v128, elapsed: v128, one: v128): v128 {
  const index = popcnt(i32x4.bitmask(f32x4.le(v128.load(head), time)));
  const start = v128.load32_splat(head + (index << 2), HEAD_STARTS * 4);
  const rate = v128.load32_splat(head + (index << 2), HEAD_RATES * 4);
  // Floats of one sign are ordered as their bits are, and those of the other are negative integers.
  const u = i32x4.min_s(i32x4.max_s(mul(sub(elapsed, start), rate), zero()), one);
  const piece = head + getInt(head, HEAD_PIECES) + index * (PIECE_WORDS * 4);
  const low = add(v128.load(piece, 0), mul(v128.load(piece, 16), u));
  const high = add(v128.load(piece, 32), mul(v128.load(piece, 48), u));
  return add(low, mul(high, mul(u, u)));
}

/** `at` is the slot's byte offset in a column. */
@inline
function readLanes(target: usize, at: usize, kind: i32): v128 {
  let lanes = v128.load32_zero(load<usize>(target, 0) + at);
  if (kind > 1) lanes = v128.load32_lane(load<usize>(target, 4) + at, lanes, 1);
  if (kind > 2) lanes = v128.load32_lane(load<usize>(target, 8) + at, lanes, 2);
  if (kind > 3) lanes = v128.load32_lane(load<usize>(target, 12) + at, lanes, 3);
  return lanes;
}


@inline
function writeLanes(target: usize, at: usize, kind: i32, lanes: v128): void {
  v128.store32_lane(load<usize>(target, 0) + at, lanes, 0);
  if (kind < 2) return;
  v128.store32_lane(load<usize>(target, 4) + at, lanes, 1);
  if (kind < 3) return;
  v128.store32_lane(load<usize>(target, 8) + at, lanes, 2);
  if (kind > 3) v128.store32_lane(load<usize>(target, 12) + at, lanes, 3);
}

/** `blends` is a constant. */
@inline
function pose(cue: usize, target: usize, end: usize, blends: bool): void {
  const top = load<i32>(cue);
  const time = v128.load32_splat(cue, CUE_TIME * 4);
  const elapsed = v128.load32_splat(cue, CUE_ELAPSED * 4);
  const weight = v128.load32_splat(cue, CUE_WEIGHT * 4);
  const one = f32x4.splat(1);
  let head = load<usize>(cue, CUE_PAGE * 4);
  for (; target < end; target += TARGET_WORDS * 4, head += HEAD_WORDS * 4) {
    const offset = load<i32>(target, TARGET_OFFSET * 4);
    const slot = top + offset;
    if (offset && !isMemberAt(slot, offset)) continue;
    const kind = load<i32>(target, TARGET_KIND * 4);
    let value = sample(head, time, elapsed, one);
    if (kind == RAW_QUATERNION) value = unit(value);
    if (blends) {
      const now = readLanes(target, slot << 2, kind);
      if (kind >= UNIT_QUATERNION) value = blend(unit(now), value, scratch.block);
      else value = dot(now, sub(one, weight), value, weight);
    }
    writeLanes(target, slot << 2, kind, value);
    markSlot(slot, load<i32>(target, TARGET_MARKS * 4));
  }
}

/** Poses an instance for each cue. Its top, if alive, has enough nodes. `marks` are all the targets'. */
export function playCues(cue: usize, count: i32, targets: usize, tracks: i32, marks: i32): void {
  const end = targets + tracks * (TARGET_WORDS * 4);
  let prepared: f32 = 0;
  for (; count--; cue += CUE_WORDS * 4) {
    const weight = load<f32>(cue, CUE_WEIGHT * 4);
    if (!hasFlag(load<i32>(cue), ALIVE) || weight == 0) continue;
    if (weight == 1) {
      pose(cue, targets, end, false);
      continue;
    }
    if (usesQuaternions && weight != prepared) prepareBlend(scratch.block, (prepared = weight));
    pose(cue, targets, end, true);
  }
  if (marks) noteMarks(marks);
}
