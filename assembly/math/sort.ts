// A stable sort of pairs: eight bytes each, a value and then an unsigned 32-bit key.

import { shared } from "../abi/layout";

export const PAIR_BYTES = 8;

/** Up to here, insertion beats clearing and summing the histograms. */
const SHORT_BYTES: usize = 40 * PAIR_BYTES;
const MAX_DIGIT_BITS = 11;
const HISTOGRAM_BYTES = 4 << MAX_DIGIT_BITS;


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

/** Sorts by the `bits` low bits of each key's distance from `least`, a digit at a time. */
function radixSort(start: usize, end: usize, least: u32, bits: i32): void {
  const bytes = end - start;
  const widest = min(29 - <i32>clz(bytes), MAX_DIGIT_BITS);
  const digits = (bits + widest - 1) / widest;
  const width = (bits + digits - 1) / digits;
  const mask = (1 << width) - 1;
  let places = shared.histograms;
  let sizes = places + HISTOGRAM_BYTES;
  memory.fill(places, 0, 4 << width);
  for (let pair = start; pair < end; pair += PAIR_BYTES) {
    const bucket = places + (((keyOf(pair) - least) & mask) << 2);
    store<usize>(bucket, load<usize>(bucket) + PAIR_BYTES);
  }

  let from = start;
  for (let shift = 0; shift < bits; shift += width) {
    const to = from == start ? shared.sparePairs : start;
    for (let offset = 0, place = to; offset <= mask << 2; offset += 4) {
      const size = load<usize>(places + offset);
      store<usize>(places + offset, place);
      store<usize>(sizes + offset, 0);
      place += size;
    }
    // Moving the pairs by this digit also counts the next.
    for (let pair = from, last = from + bytes; pair < last; pair += PAIR_BYTES) {
      const rest = (keyOf(pair) - least) >> shift;
      const bucket = places + ((rest & mask) << 2);
      const place = load<usize>(bucket);
      store<usize>(bucket, place + PAIR_BYTES);
      store<u64>(place, load<u64>(pair));
      if (shift + width >= bits) continue;
      const next = sizes + (((rest >> width) & mask) << 2);
      store<usize>(next, load<usize>(next) + PAIR_BYTES);
    }
    const spent = places;
    places = sizes;
    sizes = spent;
    from = to;
  }
  if (from != start) memory.copy(start, from, bytes);
}

/** Overwrites `shared.sparePairs`. */
export function sortPairs(start: usize, end: usize): void {
  if (end - start <= SHORT_BYTES) return insertionSort(start, end);
  let least = keyOf(start);
  let most = least;
  let falls = false;
  for (let pair = start + PAIR_BYTES; pair < end; pair += PAIR_BYTES) {
    const key = keyOf(pair);
    falls = <bool>((<i32>falls) | (<i32>(key < most)));
    least = min(least, key);
    most = max(most, key);
  }
  if (falls) radixSort(start, end, least, 32 - <i32>clz(most - least));
}
