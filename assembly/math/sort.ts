// A stable sort of pairs: eight bytes each, a value and then an unsigned 32-bit key.
//
// It is a bucket sort. One pass deals the pairs into about as many buckets as there are pairs, which leaves
// each near its place, and an insertion sort finishes. A bucket that is too full for that is sorted first.

import { getInt, setInt, setLanes } from "../abi/access";
import { SORT_BUCKETS } from "../abi/constants";
import { shared } from "../abi/layout";
import { add, mul, sub, zero } from "./lanes";

export const PAIR_BYTES = 8;

/** Up to here, insertion beats dealing. */
const SHORT_BYTES: usize = 24 * PAIR_BYTES;
/** A sum with this has the nearest whole number in its low bits. */
const ROUNDER: f32 = 8388608;


@inline
export function keyOf(pair: usize): u32 {
  return load<u32>(pair, 4);
}

/** The bits of a float32, changed so that they compare as the numbers do. Both zeros are equal. */
@inline
export function floatKey(value: f32): u32 {
  const bits = reinterpret<i32>(value);
  return select<i32>(-bits, bits | i32.MIN_VALUE, bits < 0);
}

/** Undoes `floatKey`, to within an ulp. */
@inline
function floatsOf(keys: v128): v128 {
  return v128.xor(keys, v128.or(i32x4.ge_s(keys, zero()), i32x4.splat(i32.MIN_VALUE)));
}

/** Sorts at least one pair, from `pair` on, to `out`, which may be the same place. */
function insert(pair: usize, end: usize, out: usize): void {
  const start = out;
  // The last two so far. Only a pair that goes before both takes a branch.
  let last = load<u64>(pair);
  let floor: u32 = 0;
  while ((pair += PAIR_BYTES) != end) {
    const next = load<u64>(pair);
    const key = <u32>(next >> 32);
    const swaps = key < <u32>(last >> 32);
    const lower = select<u64>(next, last, swaps);
    last = select<u64>(last, next, swaps);
    let hole = out;
    if (key < floor) {
      do store<u64>(hole, load<u64>(hole - PAIR_BYTES));
      while ((hole -= PAIR_BYTES) > start && keyOf(hole - PAIR_BYTES) > key);
    } else floor = <u32>(lower >> 32);
    store<u64>(hole, lower);
    out += PAIR_BYTES;
  }
  store<u64>(out, last);
}

/**
 * Writes to `out` the address of each pair's bucket. The `top + 1` buckets divide the range of the floats that
 * the keys stand for, if `mayBeFloats` and that is finite, or else the range of the keys.
 */
function findBuckets(
  start: usize,
  count: i32,
  out: usize,
  least: u32,
  most: u32,
  top: u32,
  mayBeFloats: bool,
): void {
  const low = floatsOf(i32x4.splat(least));
  let scale = <f32>top / f32x4.extract_lane(sub(floatsOf(i32x4.splat(most)), low), 0);
  const areFloats = mayBeFloats && scale > 0 && scale < Infinity;
  if (!areFloats) scale = <f32>top / <f32>(most - least);
  const scales = f32x4.splat(scale);
  const leasts = i32x4.splat(least);
  const rounder = f32x4.splat(ROUNDER);
  const base = i32x4.splat(<i32>shared.buckets - (reinterpret<i32>(ROUNDER) << 2));
  let i = -4;
  do {
    i = min(i + 4, count - 4);
    const pairs = start + i * PAIR_BYTES;
    const keys = v128.shuffle<i32>(v128.load(pairs, 0), v128.load(pairs, 16), 1, 3, 5, 7);
    const above = areFloats
      ? sub(floatsOf(keys), low)
      : f32x4.convert_i32x4_u(i32x4.sub(keys, leasts));
    setLanes(out, i, i32x4.add(i32x4.shl(add(mul(above, scales), rounder), 2), base));
  } while (i != count - 4);
}

/** Returns what a bucket holds, and adds a pair's size to that. */
@inline
function advance(bucket: usize): usize {
  const before = load<usize>(bucket);
  store<usize>(bucket, before + PAIR_BYTES);
  return before;
}

/** Puts in `ranks` how far into its bucket each pair goes, and leaves the buckets' sizes in them. */
function rankPairs(buckets: usize, count: i32, ranks: usize): void {
  // Here and in `movePairs`, four at a time: a processor may hold each load until it knows where earlier stores go.
  let i = 0;
  for (; i + 4 <= count; i += 4) {
    const at = buckets + (i << 2);
    const b0 = getInt(at, 0);
    const b1 = getInt(at, 1);
    const b2 = getInt(at, 2);
    const b3 = getInt(at, 3);
    const to = ranks + (i << 2);
    store<usize>(to, advance(b0), 0);
    store<usize>(to, advance(b1), 4);
    store<usize>(to, advance(b2), 8);
    store<usize>(to, advance(b3), 12);
  }
  for (; i < count; i++) setInt(ranks, i, <i32>advance(getInt(buckets, i)));
}

function movePairs(start: usize, count: i32, places: usize): void {
  let i = 0;
  for (; i + 4 <= count; i += 4, start += 4 * PAIR_BYTES) {
    const at = places + (i << 2);
    const p0 = getInt(at, 0);
    const p1 = getInt(at, 1);
    const p2 = getInt(at, 2);
    const p3 = getInt(at, 3);
    store<u64>(p0, load<u64>(start, 0));
    store<u64>(p1, load<u64>(start, 8));
    store<u64>(p2, load<u64>(start, 16));
    store<u64>(p3, load<u64>(start, 24));
  }
  for (; i < count; i++, start += PAIR_BYTES) store<u64>(getInt(places, i), load<u64>(start));
}

/** `spare` has room for as many pairs, and `words` for as many integers. */
function sortRange(start: usize, end: usize, spare: usize, words: usize, mayBeFloats: bool): void {
  const bytes = end - start;
  // Lanes 1 and 3 hold the keys of two pairs. The last two may be seen twice.
  let lows = v128.load(start);
  let highs = lows;
  let rises = i32x4.splat(-1);
  const last = end - 3 * PAIR_BYTES;
  let pair = start - 2 * PAIR_BYTES;
  do {
    pair = min(pair + 2 * PAIR_BYTES, last);
    const keys = v128.load(pair, PAIR_BYTES);
    rises = v128.and(rises, i32x4.le_u(v128.load(pair), keys));
    lows = i32x4.min_u(lows, keys);
    highs = i32x4.max_u(highs, keys);
  } while (pair != last);
  if ((i32x4.bitmask(rises) & 10) == 10) return;
  const least = min<u32>(i32x4.extract_lane(lows, 1), i32x4.extract_lane(lows, 3));
  const most = max<u32>(i32x4.extract_lane(highs, 1), i32x4.extract_lane(highs, 3));

  const top = min<u32>(min<u32>(<u32>bytes / 4, SORT_BUCKETS - 2), most - least);
  // With a bucket for every key, dealing is all that it takes.
  const hasAllKeys = top == most - least;
  if (hasAllKeys) mayBeFloats = false;
  const count = <i32>bytes / PAIR_BYTES;
  const places = shared.buckets;
  memory.fill(places, 0, (top + 4) << 2);
  findBuckets(start, count, words, least, most, top, mayBeFloats);
  rankPairs(words, count, spare);

  let fullest = i32x4.splat(0);
  let place = i32x4.splat(<i32>spare);
  for (let bucket = places; bucket <= places + (top << 2); bucket += 16) {
    const sizes = v128.load(bucket);
    let sums = i32x4.add(sizes, i64x2.shl(sizes, 32));
    sums = i32x4.add(sums, v128.shuffle<i32>(i32x4.splat(0), sums, 0, 0, 5, 5));
    v128.store(bucket, i32x4.add(place, i32x4.sub(sums, sizes)));
    place = i32x4.add(place, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
    fullest = i32x4.max_u(fullest, sizes);
  }
  for (let i = 0; i < count; i++) setInt(words, i, getInt(spare, i) + load<i32>(getInt(words, i)));
  movePairs(start, count, words);
  if (hasAllKeys) return memory.copy(start, spare, bytes);

  if (v128.any_true(i32x4.gt_u(fullest, i32x4.splat(<i32>SHORT_BYTES)))) {
    // Each level takes five bits or more off the range of the keys, so this goes at most eight deep.
    findBuckets(spare, count, words, least, most, top, mayBeFloats);
    for (let from = 0, to = 0; from < count; from = to) {
      do to++;
      while (to < count && getInt(words, to) == getInt(words, from));
      if (<usize>(to - from) * PAIR_BYTES > SHORT_BYTES)
        sortRange(spare + from * PAIR_BYTES, spare + to * PAIR_BYTES, start, words, false);
    }
  }
  insert(spare, spare + bytes, start);
}

/** Overwrites `shared.sparePairs` and `shared.pairWords`. */
export function sortPairs(start: usize, end: usize): void {
  if (end - start > SHORT_BYTES) sortRange(start, end, shared.sparePairs, shared.pairWords, true);
  else if (end > start) insert(start, end, start);
}
