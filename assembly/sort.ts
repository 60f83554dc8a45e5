// A stable sort of pairs: eight bytes each, a node's index and then an unsigned 32-bit key.

import { at } from "./layout";

export const PAIR_BYTES = 8;

/** Up to here, insertion beats clearing and summing the histograms. */
const SHORT_BYTES: usize = 48 * PAIR_BYTES;
const HISTOGRAM_BYTES = 256 * 4;


@inline
export function keyOf(pair: usize): u32 {
  return load<u32>(pair, 4);
}

function isSorted(start: usize, end: usize): bool {
  for (let pair = start + PAIR_BYTES; pair < end; pair += PAIR_BYTES) {
    if (keyOf(pair - PAIR_BYTES) > keyOf(pair)) return false;
  }
  return true;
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


@inline
function bucketOf(pair: usize, digit: i32): usize {
  return at.histograms + digit * HISTOGRAM_BYTES + (load<u8>(pair + digit, 4) << 2);
}


@inline
function tally(pair: usize, digit: i32): void {
  const bucket = bucketOf(pair, digit);
  store<usize>(bucket, load<usize>(bucket) + PAIR_BYTES);
}

/** Moves the pairs to `to`, ordered by one byte of the key. */
function scatter(from: usize, to: usize, bytes: usize, digit: i32): void {
  const histogram = at.histograms + digit * HISTOGRAM_BYTES;
  for (let bucket = histogram; bucket < histogram + HISTOGRAM_BYTES; bucket += 4) {
    const size = load<usize>(bucket);
    store<usize>(bucket, to);
    to += size;
  }
  for (let pair = from; pair < from + bytes; pair += PAIR_BYTES) {
    const bucket = bucketOf(pair, digit);
    const place = load<usize>(bucket);
    store<usize>(bucket, place + PAIR_BYTES);
    store<u64>(place, load<u64>(pair));
  }
}

function radixSort(start: usize, end: usize): void {
  memory.fill(at.histograms, 0, 4 * HISTOGRAM_BYTES);
  for (let pair = start; pair < end; pair += PAIR_BYTES) {
    tally(pair, 0);
    tally(pair, 1);
    tally(pair, 2);
    tally(pair, 3);
  }
  const bytes = end - start;
  let from = start;
  for (let digit = 0; digit < 4; digit++) {
    if (load<usize>(bucketOf(from, digit)) == bytes) continue;
    const to = from == start ? at.sparePairs : start;
    scatter(from, to, bytes, digit);
    from = to;
  }
  if (from != start) memory.copy(start, from, bytes);
}

export function sortPairs(start: usize, end: usize): void {
  if (end - start <= SHORT_BYTES) insertionSort(start, end);
  else if (!isSorted(start, end)) radixSort(start, end);
}
