// The draw order of one node's children.
//
// Each is a pair of math/sort.ts. Its value is the child's complement or, for a child that is a run (see
// spans.ts), the position in `shared.list` of the run's first kept node, and above SLOT_BITS how many follow.

import { getByte, getFloat, getInt, getState, parentOf, uses } from "../abi/access";
import {
  ARRIVAL_CLOCK,
  BY_ARRIVAL,
  BY_INDEX,
  BY_Y_ASCENDING,
  CHILD_ORDER,
  SLOT_BITS,
  USES_Z_INDEX,
} from "../abi/constants";
import { column, previous, shared } from "../abi/layout";
import { arrivalKey } from "../graph/links";
import { displayedCoordinate } from "../local/ticks";
import { floatKey, keyOf, PAIR_BYTES, sortPairs } from "../math/sort";

export const POSITION = (1 << SLOT_BITS) - 1;

/** The child of `parent` that a pair stands for. */
export function childOf(pair: usize, parent: i32): i32 {
  const value = load<i32>(pair);
  let node = value < 0 ? ~value : getInt(shared.list, value & POSITION);
  while (parentOf(node) != parent) node = parentOf(node);
  return node;
}

/** Sorts children of equal zIndex, at least two, which are ascending and have themselves for keys. */
function sortTie(start: usize, end: usize, order: i32): void {
  if (order == BY_INDEX || (order == BY_ARRIVAL && !getState(ARRIVAL_CLOCK))) return;
  let pair = start;
  if (order == BY_ARRIVAL) {
    do store<u32>(pair, arrivalKey(keyOf(pair)), 4);
    while ((pair += PAIR_BYTES) != end);
  } else {
    const flip = order == BY_Y_ASCENDING ? 0 : -1;
    do store<u32>(pair, floatKey(displayedCoordinate(column.y, previous.y, keyOf(pair))) ^ flip, 4);
    while ((pair += PAIR_BYTES) != end);
  }
  sortPairs(start, end);
}

/** Puts the pairs of some of a node's children in draw order. Each has its child for a key. */
export function sortSiblings(node: i32, start: usize, end: usize): void {
  if (end <= start + PAIR_BYTES) return;
  const order = getByte(column.drawFlags, node) & CHILD_ORDER;
  // Ties go by index, and mostly the children are in that order already.
  sortPairs(start, end);
  if (!uses(USES_Z_INDEX)) return sortTie(start, end, order);
  for (let pair = start; pair < end; pair += PAIR_BYTES)
    store<u32>(pair, floatKey(getFloat(column.zIndex, keyOf(pair))), 4);
  sortPairs(start, end);
  for (let after = start; start < end; start = after) {
    do after += PAIR_BYTES;
    while (after < end && keyOf(after) == keyOf(start));
    if (after == start + PAIR_BYTES) continue;
    for (let pair = start; pair < after; pair += PAIR_BYTES)
      store<i32>(pair, childOf(pair, node), 4);
    sortTie(start, after, order);
  }
}
