// The draw order of one node's children, and the stack that the two walks over the tree share.
// That is in `shared.work`. An entry is a node to visit, the complement of one to draw, or
// a stretch of few.ts.

import { getByte, getFloat, getInt, getState, setInt, uses } from "../abi/access";
import { hasBit } from "../abi/bits";
import {
  ARRIVAL_CLOCK,
  BY_ARRIVAL,
  BY_INDEX,
  BY_Y_ASCENDING,
  CHILD_ORDER,
  USES_Z_INDEX,
} from "../abi/constants";
import { column, previous, shared } from "../abi/layout";
import { arrivalKey } from "../graph/links";
import { displayedCoordinate } from "../local/ticks";
import { CONSECUTIVE } from "../math/lanes";
import { floatKey, keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import { isDrawnBehind } from "./spans";


@inline
export function childOrderOf(node: i32): i32 {
  return getByte(column.drawFlags, node) & CHILD_ORDER;
}

/**
 * Gives keys to siblings of equal zIndex, which are in index order. Returns false if that is their order.
 * Each sibling is at this `offset` in its pair.
 */
export function findTieKeys(start: usize, end: usize, order: i32, offset: i32 = 0): bool {
  if (start == end || order == BY_INDEX || (order == BY_ARRIVAL && !getState(ARRIVAL_CLOCK)))
    return false;
  let pair = start;
  if (order == BY_ARRIVAL) {
    do store<u32>(pair, arrivalKey(load<i32>(pair + offset)), 4);
    while ((pair += PAIR_BYTES) != end);
  } else {
    const flip = order == BY_Y_ASCENDING ? 0 : -1;
    do {
      const y = displayedCoordinate(column.y, previous.y, load<i32>(pair + offset));
      store<u32>(pair, floatKey(y) ^ flip, 4);
    } while ((pair += PAIR_BYTES) != end);
  }
  return true;
}

function sortTie(start: usize, end: usize, order: i32): void {
  if (findTieKeys(start, end, order)) sortPairs(start, end);
}

export function sortSiblings(start: usize, end: usize, order: i32): void {
  if (!uses(USES_Z_INDEX)) return sortTie(start, end, order);
  for (let pair = start; pair < end; pair += PAIR_BYTES) {
    store<u32>(pair, floatKey(getFloat(column.zIndex, load<i32>(pair))), 4);
  }
  sortPairs(start, end);
  while (start < end) {
    let after = start + PAIR_BYTES;
    while (after < end && keyOf(after) == keyOf(start)) after += PAIR_BYTES;
    if (after > start + PAIR_BYTES) sortTie(start, after, order);
    start = after;
  }
}

/** Pushes a node and its sorted children. Returns the new depth of the stack. */
export function pushSorted(node: i32, start: usize, end: usize, depth: i32): i32 {
  const looks = uses(USES_Z_INDEX);
  for (; end > start && !(looks && isDrawnBehind(load<i32>(end - PAIR_BYTES))); end -= PAIR_BYTES) {
    setInt(shared.work, depth++, load<i32>(end - PAIR_BYTES));
  }
  setInt(shared.work, depth++, ~node);
  for (; end > start; end -= PAIR_BYTES) setInt(shared.work, depth++, load<i32>(end - PAIR_BYTES));
  return depth;
}

/** Lists at `pairs`, in draw order, a node's children in the set `wanted`, or all for 0. Returns their end. */
@inline
export function listLinked(node: i32, wanted: usize, pairs: usize): usize {
  let end = pairs;
  for (
    let child = getInt(column.firstChild, node);
    child;
    child = getInt(column.nextSibling, child)
  ) {
    store<i32>(end, child);
    store<i32>(end, child, 4);
    end += <i32>(!wanted || hasBit(wanted, child)) * PAIR_BYTES;
  }
  const order = childOrderOf(node);
  if (order != BY_ARRIVAL) sortPairs(pairs, end);
  // The order of the links is that of the arrivals, until a zIndex changes.
  if (order != BY_ARRIVAL || uses(USES_Z_INDEX)) sortSiblings(pairs, end, order);
  return end;
}

/**
 * Writes `count` numbers from `first` on, and returns the address after them. It writes eight at a
 * time, so that no branch depends on the length of a short run.
 */
@inline
export function writeRun(out: usize, first: i32, count: i32): usize {
  const end = out + (count << 2);
  do {
    v128.store(out, i32x4.add(i32x4.splat(first), v128.load(CONSECUTIVE, 0)), 0);
    v128.store(out, i32x4.add(i32x4.splat(first), v128.load(CONSECUTIVE, 16)), 16);
    first += 8;
  } while ((out += 32) < end);
  return end;
}
