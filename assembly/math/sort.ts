// A stable sort of pairs: eight bytes each, a value and then an unsigned 32-bit key.

import { shared } from "../abi/layout";

export const PAIR_BYTES = 8;

/** Up to here, insertion beats clearing and summing the histograms. */
const SHORT_BYTES: usize = 40 * PAIR_BYTES;
const MAX_DIGIT_BITS = 12;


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

function insertionSort(start: usize, end: usize): void {
  for (let pair = start + PAIR_BYTES; pair < end; pair += PAIR_BYTES) {
    const moving = load<u64>(pair);
    const key = keyOf(pair);
    let hole = pair;
    for (; hole > start && keyOf(hole - PAIR_BYTES) > key; hole -= PAIR_BYTES) {
      store<u64>(hole, load<u64>(hole - PAIR_BYTES));
    }
    store<u64>(hole, moving);
  }
}

/** Adds up in `sizes` the bytes that have each value of a digit. */
function countDigits(
  pair: usize,
  end: usize,
  sizes: usize,
  least: u32,
  shift: i32,
  mask: u32,
): void {
  memory.fill(sizes, 0, (mask + 1) << 2);
  do {
    const bucket = sizes + ((((keyOf(pair) - least) >> shift) & mask) << 2);
    store<usize>(bucket, load<usize>(bucket) + PAIR_BYTES);
  } while ((pair += PAIR_BYTES) != end);
}

function movePairs(
  pair: usize,
  end: usize,
  places: usize,
  least: u32,
  shift: i32,
  mask: u32,
): void {
  do {
    const bucket = places + ((((keyOf(pair) - least) >> shift) & mask) << 2);
    const place = load<usize>(bucket);
    store<usize>(bucket, place + PAIR_BYTES);
    store<u64>(place, load<u64>(pair));
  } while ((pair += PAIR_BYTES) != end);
}

/** Sorts by the `bits` low bits of each key's distance from `least`, a digit at a time. */
function radixSort(start: usize, end: usize, least: u32, bits: i32): void {
  const bytes = end - start;
  const widest = min(29 - <i32>clz(bytes), MAX_DIGIT_BITS);
  const digits = (bits + widest - 1) / widest;
  const width = (bits + digits - 1) / digits;
  const mask = (1 << width) - 1;
  const places = shared.histograms;
  let from = start;
  for (let shift = 0; shift < bits; shift += width) {
    const to = from == start ? shared.sparePairs : start;
    countDigits(from, from + bytes, places, least, shift, mask);
    for (let bucket = places, place = to; place < to + bytes; bucket += 4) {
      const size = load<usize>(bucket);
      store<usize>(bucket, place);
      place += size;
    }
    movePairs(from, from + bytes, places, least, shift, mask);
    from = to;
  }
  if (from != start) memory.copy(start, from, bytes);
}

/** Overwrites `shared.sparePairs`. */
export function sortPairs(start: usize, end: usize): void {
  if (end - start <= SHORT_BYTES) return insertionSort(start, end);
  // Lanes 1 and 3 hold the keys of two pairs. The last two may be seen twice.
  let least = v128.load(start);
  let most = least;
  let rises = i32x4.splat(-1);
  const last = end - 3 * PAIR_BYTES;
  let pair = start - 2 * PAIR_BYTES;
  do {
    pair = min(pair + 2 * PAIR_BYTES, last);
    const keys = v128.load(pair, PAIR_BYTES);
    rises = v128.and(rises, i32x4.le_u(v128.load(pair), keys));
    least = i32x4.min_u(least, keys);
    most = i32x4.max_u(most, keys);
  } while (pair != last);
  if ((i32x4.bitmask(rises) & 10) == 10) return;
  const low = min<u32>(i32x4.extract_lane(least, 1), i32x4.extract_lane(least, 3));
  const high = max<u32>(i32x4.extract_lane(most, 1), i32x4.extract_lane(most, 3));
  radixSort(start, end, low, 32 - <i32>clz(high - low));
}
