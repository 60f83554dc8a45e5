// Draw order. Siblings go by zIndex, then by `arrival`, then as attached. Each parent keeps its
// sorted children in a second list, which is rebuilt only while the parent is flagged UNSORTED.

import { HIDDEN, UNSORTED } from "./flags";
import { at, getByte, getInt, setByte, setInt, startsAtCorner } from "./layout";
import { keyOf, PAIR_BYTES, sortPairs } from "./sort";


@inline
function zOf(node: i32): f32 {
  return load<f32>(at.zIndex + (node << 2));
}

/** The bits of a zIndex, changed so that they compare as the numbers do. */
@inline
function zKey(node: i32): u32 {
  const bits = getInt(at.zIndex, node);
  return bits < 0 ? -bits : bits | i32.MIN_VALUE;
}

/** Sorts siblings of equal zIndex by the two halves of their 64-bit arrival. */
function sortTie(start: usize, end: usize): void {
  for (let shift: u64 = 0; shift <= 32; shift += 32) {
    for (let pair = start; pair < end; pair += PAIR_BYTES) {
      const arrival = <i64>load<f64>(at.arrival + (load<i32>(pair) << 3));
      store<u32>(pair, <u32>((arrival ^ i64.MIN_VALUE) >>> shift), 4);
    }
    sortPairs(start, end);
  }
}

function sortChildren(parent: i32, hasArrivals: bool): void {
  let end = at.pairs;
  for (let child = getInt(at.firstChild, parent); child; child = getInt(at.nextSibling, child)) {
    store<i32>(end, child);
    store<u32>(end, zKey(child), 4);
    end += PAIR_BYTES;
  }
  sortPairs(at.pairs, end);

  for (let start = at.pairs; hasArrivals && start < end;) {
    let after = start + PAIR_BYTES;
    while (after < end && keyOf(after) == keyOf(start)) after += PAIR_BYTES;
    if (after > start + PAIR_BYTES) sortTie(start, after);
    start = after;
  }

  let next = 0;
  while (end > at.pairs) {
    end -= PAIR_BYTES;
    const child = load<i32>(end);
    setInt(at.nextDrawn, child, next);
    next = child;
  }
  setInt(at.firstDrawn, parent, next);
  setByte(at.flags, parent, getByte(at.flags, parent) & ~UNSORTED);
}

/**
 * Writes the root and what is visible under it to `order`. Returns how many. Without
 * `hasArrivals`, every arrival is 0.
 */
export function buildOrder(hasArrivals: bool): i32 {
  // The cocos2d-x conventions draw a parent after its children of negative zIndex.
  const drawsBehind = startsAtCorner();
  let count = 0;
  let node = 0;
  do {
    const flags = getByte(at.flags, node);
    let next = 0;
    if (!(flags & HIDDEN)) {
      if (flags & UNSORTED) sortChildren(node, hasArrivals);
      next = getInt(at.firstDrawn, node);
      if (!(drawsBehind && next && zOf(next) < 0)) setInt(at.order, count++, node);
    }
    while (!next && node) {
      next = getInt(at.nextDrawn, node);
      if (drawsBehind && zOf(node) < 0 && !(next && zOf(next) < 0)) {
        setInt(at.order, count++, getInt(at.parent, node));
      }
      if (!next) node = getInt(at.parent, node);
    }
    node = next;
  } while (node);
  // Queries read four entries at a time. Slot −1 has no size, so it is never kept.
  v128.store(at.order + (count << 2), i32x4.splat(-1));
  return count;
}
