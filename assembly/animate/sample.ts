// Sampling baked clips into the inputs. abi/curves.ts gives the layouts.
//
// A bundle's four slots are read and written as whole vectors. The lanes that have no track, or whose
// member is gone, get their own bits back.

import { getFloat, getFour, getInt, setByte } from "../abi/access";
import {
  CUBIC_WORDS,
  HEAD_PIECES,
  HEAD_RATES,
  HEAD_RESTS,
  HEAD_WORDS,
  RAW_QUATERNION,
  TARGET_KIND,
  TARGET_MARKS,
  TARGET_MEMBERS,
  TARGET_OFFSET,
  TARGET_PIECE_BYTES,
  TARGET_TOPS,
  TARGET_WORDS,
  UNIT_QUATERNION,
} from "../abi/curves";
import { column, scratch, shared, usesQuaternions } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { noteMarks } from "../propagate/marks";
import { inverseLength, one, prepareBlend, shareOf } from "./blend";

const CUBIC_BYTES = CUBIC_WORDS * 4;


@inline
function evaluate(cubic: usize, u: v128): v128 {
  const high = add(v128.load(cubic, 32), mul(v128.load(cubic, 48), u));
  return add(add(v128.load(cubic, 0), mul(v128.load(cubic, 16), u)), mul(high, mul(u, u)));
}


@inline
function write(address: usize, value: v128, lanes: v128): void {
  v128.store(address, v128.bitselect(value, v128.load(address), lanes));
}

/** `memberOf` for four lanes: all ones in those that have a track and a living member. */
@inline
function lanesToWrite(target: usize, first: i32): v128 {
  const flags = i32x4.extend_low_i16x8_s(v128.load8x8_s(column.flags + first));
  const members = i32x4.eq(getFour(column.member, first), v128.load(target, TARGET_MEMBERS * 4));
  return v128.or(v128.and(members, i32x4.shr_s(flags, 31)), v128.load(target, TARGET_TOPS * 4));
}


@inline
function markLanes(first: i32, lanes: v128, marks: u32): void {
  const halves = i16x8.narrow_i32x4_s(lanes, lanes);
  const bytes = <u32>i32x4.extract_lane(i8x16.narrow_i16x8_s(halves, halves), 0);
  store<u32>(column.dirty + first, load<u32>(column.dirty + first) | (bytes & marks));
  setByte(column.dirtyGroups, first >> 6, 1);
  setByte(column.dirtyGroups, (first + 3) >> 6, 1);
}

/** `at` is the first slot's byte offset in a column. */
@inline
function turn(target: usize, at: usize, piece: usize, u: v128, lanes: v128, blends: bool): void {
  let x = evaluate(piece, u);
  let y = evaluate(piece + CUBIC_BYTES, u);
  let z = evaluate(piece + 2 * CUBIC_BYTES, u);
  let w = evaluate(piece + 3 * CUBIC_BYTES, u);
  if (getInt(target, TARGET_KIND) == RAW_QUATERNION) {
    const factor = inverseLength(x, y, z, w);
    x = mul(x, factor);
    y = mul(y, factor);
    z = mul(z, factor);
    w = mul(w, factor);
  }
  const toX = load<usize>(target, 0) + at;
  const toY = load<usize>(target, 4) + at;
  const toZ = load<usize>(target, 8) + at;
  const toW = load<usize>(target, 12) + at;
  if (blends) {
    const nowX = v128.load(toX);
    const nowY = v128.load(toY);
    const nowZ = v128.load(toZ);
    const nowW = v128.load(toW);
    const factor = inverseLength(nowX, nowY, nowZ, nowW);
    const product = add(dot(nowX, x, nowY, y), dot(nowZ, z, nowW, w));
    const size = f32x4.abs(product);
    const below = sub(mul(size, factor), one());
    const stays = mul(shareOf(scratch.block, 0, below), factor);
    // The product's sign chooses the shorter arc.
    const comes = v128.xor(shareOf(scratch.block, 1, below), v128.xor(product, size));
    x = dot(nowX, stays, x, comes);
    y = dot(nowY, stays, y, comes);
    z = dot(nowZ, stays, z, comes);
    w = dot(nowW, stays, w, comes);
  }
  write(toX, x, lanes);
  write(toY, y, lanes);
  write(toZ, z, lanes);
  write(toW, w, lanes);
}

/** `blends` is a constant. */
@inline
function pose(
  top: i32,
  head: usize,
  seconds: f64,
  weight: v128,
  target: usize,
  end: usize,
  blends: bool,
): void {
  const time = f32x4.splat(<f32>seconds);
  const rest = f32x4.splat(<f32>(seconds - <f32>seconds));
  do {
    const index = popcnt(i32x4.bitmask(f32x4.le(v128.load(head, 4), time)));
    const entry = head + (index << 2);
    const roughly = sub(time, v128.load32_splat(entry));
    const elapsed = add(roughly, sub(rest, v128.load32_splat(entry, HEAD_RESTS * 4)));
    const share = mul(elapsed, v128.load32_splat(entry, HEAD_RATES * 4));
    const u = f32x4.pmin(f32x4.pmax(share, zero()), one());
    let piece = head + getInt(head, HEAD_PIECES) + index * getInt(target, TARGET_PIECE_BYTES);

    const first = top + getInt(target, TARGET_OFFSET);
    const lanes = lanesToWrite(target, first);
    markLanes(first, lanes, getInt(target, TARGET_MARKS));
    const kind = getInt(target, TARGET_KIND);
    if (kind >= UNIT_QUATERNION) {
      turn(target, first << 2, piece, u, lanes, blends);
    } else {
      let input = 0;
      do {
        const address = <usize>getInt(target, input) + (first << 2);
        let value = evaluate(piece, u);
        if (blends) {
          value = dot(v128.load(address), sub(one(), weight), value, weight);
        }
        write(address, value, lanes);
        piece += CUBIC_BYTES;
      } while (++input < kind);
    }
    head += HEAD_WORDS * 4;
  } while ((target += TARGET_WORDS * 4) < end);
}

/**
 * Plays a range of settled cues, whose tops have enough nodes, and marks their slots and groups.
 * The targets are from `targets` up to `end`.
 */
export function playCues(
  first: i32,
  last: i32,
  seconds: usize,
  weights: usize,
  pages: usize,
  targets: usize,
  end: usize,
  marks: i32,
): void {
  if (marks) noteMarks(marks);
  let prepared: f32 = 0;
  for (let i = first; i < last; i++) {
    const weight = getFloat(weights, i);
    const top = getInt(shared.list, i);
    const time = load<f64>(seconds + (i << 3));
    if (weight >= 1) {
      pose(top, getInt(pages, i), time, zero(), targets, end, false);
    } else if (weight > 0) {
      if (usesQuaternions && weight != prepared) prepareBlend(scratch.block, (prepared = weight));
      pose(top, getInt(pages, i), time, f32x4.splat(weight), targets, end, true);
    }
  }
}
