// The third step of a query: the draw order of the nodes that were kept. No order is stored, so an
// edit rebuilds none: this walks just those nodes and their ancestors, and sorts just their siblings.
//
// The result is `shared.picks`: for each place in the order, a position in the list that was kept.

import {
  getByte,
  getFloat,
  getInt,
  getState,
  hasDrawFlag,
  parentOf,
  setInt,
  slotEnd,
  uses,
} from "../abi/access";
import { addBit, clearBits, getBits, hasBit } from "../abi/bits";
import {
  ARRIVAL_CLOCK,
  BY_ARRIVAL,
  BY_INDEX,
  BY_Y_ASCENDING,
  CHILD_ORDER,
  GROUP,
  HIDDEN,
  USES_GLOBAL_Z,
  USES_Z_INDEX,
} from "../abi/constants";
import { column, previous, scratch, shared } from "../abi/layout";
import { lowestSlot } from "../abi/masks";
import { arrivalKey } from "../graph/links";
import { displayedCoordinate } from "../local/ticks";
import { floatKey, keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import { isDrawnBehind, spanOf } from "./spans";

/** A parent of more children than this does not have them found by their links. */
const WIDE = 32;
/** Spans are worth measuring once one slot in this many is kept. */
const MEASURING_SHARE = 16;

const CONSECUTIVE = memory.data<i32>([0, 1, 2, 3, 4, 5, 6, 7], 16);


@inline
function childOrderOf(node: i32): i32 {
  return getByte(column.drawFlags, node) & CHILD_ORDER;
}

/** Sorts siblings of equal zIndex, which are in index order wherever their keys tie. */
function sortTie(start: usize, end: usize, order: i32): void {
  if (order == BY_INDEX || (order == BY_ARRIVAL && !getState(ARRIVAL_CLOCK))) return;
  if (order == BY_ARRIVAL) {
    for (let pair = start; pair < end; pair += PAIR_BYTES)
      store<u32>(pair, arrivalKey(load<i32>(pair)), 4);
  } else {
    const flip = order == BY_Y_ASCENDING ? 0 : -1;
    for (let pair = start; pair < end; pair += PAIR_BYTES) {
      store<u32>(
        pair,
        floatKey(displayedCoordinate(column.y, previous.y, load<i32>(pair))) ^ flip,
        4,
      );
    }
  }
  sortPairs(start, end);
}

function sortSiblings(start: usize, end: usize, order: i32): void {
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

/**
 * Lists the `wanted` children of wide parents in `shared.pairs`, each parent's together and sorted.
 * Such a parent is then in `shared.known`. Its entry of `shared.segments` is the address of its first
 * child's pair, and that pair's key the address past its last.
 */
function sortWideFamilies(wanted: usize, measures: bool): void {
  let end = shared.pairs;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    for (let slots = getBits(wanted, group); slots; slots &= slots - 1) {
      const node = lowestSlot(group, slots);
      const parent = parentOf(node);
      store<i32>(end, node);
      store<i32>(end, parent, 4);
      const span = measures && parent >= 0 ? spanOf(parent) : getInt(column.span, parent);
      end += ((<i32>(getInt(column.childCount, parent) > WIDE)) & (<i32>(span <= 0))) * PAIR_BYTES;
    }
  }
  sortPairs(shared.pairs, end);
  clearBits(shared.known);
  for (let start = shared.pairs, after = start; start < end; start = after) {
    const parent = <i32>keyOf(start);
    while (after < end && keyOf(after) == parent) after += PAIR_BYTES;
    sortSiblings(start, after, childOrderOf(parent));
    store<usize>(start, after, 4);
    setInt(shared.segments, parent, <i32>start);
    addBit(shared.known, parent);
  }
}

// The walk has a stack in `shared.work`. An entry is a node to visit, or the complement of one to draw.

function pushSorted(node: i32, start: usize, end: usize, depth: i32): i32 {
  const looks = uses(USES_Z_INDEX);
  for (; end > start && !(looks && isDrawnBehind(load<i32>(end - PAIR_BYTES))); end -= PAIR_BYTES) {
    setInt(shared.work, depth++, load<i32>(end - PAIR_BYTES));
  }
  setInt(shared.work, depth++, ~node);
  for (; end > start; end -= PAIR_BYTES) setInt(shared.work, depth++, load<i32>(end - PAIR_BYTES));
  return depth;
}

function pushFamily(node: i32, wanted: usize, depth: i32): i32 {
  const childCount = getInt(column.childCount, node);
  if (childCount > WIDE) {
    const start = hasBit(shared.known, node) ? <usize>getInt(shared.segments, node) : 0;
    return pushSorted(node, start, start ? <usize>keyOf(start) : 0, depth);
  }
  const order = childOrderOf(node);
  let child = getInt(column.firstChild, node);
  if (order == BY_ARRIVAL && !uses(USES_Z_INDEX)) {
    // The order of the links is that of the arrivals.
    for (let left = childCount; left; left--) {
      child = getInt(column.previousSibling, child);
      setInt(shared.work, depth, child);
      depth += <i32>hasBit(wanted, child);
    }
    setInt(shared.work, depth, ~node);
    return depth + 1;
  }
  const start = scratch.block;
  let end = start;
  for (; child; child = getInt(column.nextSibling, child)) {
    store<i32>(end, child);
    store<i32>(end, child, 4);
    end += <i32>hasBit(wanted, child) * PAIR_BYTES;
  }
  if (order != BY_ARRIVAL) sortPairs(start, end);
  sortSiblings(start, end, order);
  return pushSorted(node, start, end, depth);
}

/** How many of the kept nodes are below this slot. */
@inline
function rankOf(slot: i32): i32 {
  const below = getBits(shared.kept, slot & ~63) & ~(u64.MAX_VALUE << slot);
  return getInt(shared.ranks, slot >> 6) + <i32>popcnt(below);
}

/** How many nodes `orderKept` was given. */
export function keptCount(): i32 {
  return rankOf(slotEnd());
}

function walk(top: i32, wanted: usize, measures: bool): i32 {
  let out = shared.picks;
  setInt(shared.work, 0, top);
  for (let depth = 1; depth;) {
    let node = getInt(shared.work, --depth);
    let span = 1;
    if (node < 0) {
      node = ~node;
    } else if ((span = measures ? spanOf(node) : getInt(column.span, node)) <= 0) {
      if (!hasDrawFlag(node, HIDDEN)) depth = pushFamily(node, wanted, depth);
      continue;
    }
    // Eight are written at a time, so that no branch depends on the length of a short run.
    let rank = rankOf(node);
    const end = out + ((rankOf(node + span) - rank) << 2);
    do {
      v128.store(out, i32x4.add(i32x4.splat(rank), v128.load(CONSECUTIVE, 0)), 0);
      v128.store(out, i32x4.add(i32x4.splat(rank), v128.load(CONSECUTIVE, 16)), 16);
      rank += 8;
    } while ((out += 32) < end);
    out = end;
  }
  return <i32>((out - shared.picks) >> 2);
}

function sortByGlobalZ(count: i32): void {
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    setInt(shared.pairs, 2 * i, pick);
    setInt(
      shared.pairs,
      2 * i + 1,
      floatKey(getFloat(column.globalZIndex, getInt(shared.list, pick))),
    );
  }
  sortPairs(shared.pairs, shared.pairs + count * PAIR_BYTES);
  for (let i = 0; i < count; i++) setInt(shared.picks, i, getInt(shared.pairs, 2 * i));
}

/** Orders the `kept` nodes in `shared.list`. Returns how many of them are drawn under `top`. */
export function orderKept(top: i32, kept: i32, candidateCount: i32): i32 {
  for (let group = 0, rank = 0; group <= slotEnd(); group += GROUP) {
    setInt(shared.ranks, group >> 6, rank);
    rank += <i32>popcnt(getBits(shared.kept, group));
  }
  // The walk visits at least the kept nodes and their ancestors. The candidates include those.
  let wanted = shared.candidates;
  if (2 * kept < candidateCount) {
    clearBits((wanted = shared.wanted));
    for (let i = 0; i < kept; i++) {
      for (let node = getInt(shared.list, i); !hasBit(wanted, node); node = parentOf(node))
        addBit(wanted, node);
    }
  }
  const measures = kept * MEASURING_SHARE > slotEnd();
  sortWideFamilies(wanted, measures);
  const count = walk(top, wanted, measures);
  assert(count <= kept, "a node that is drawn twice");
  if (uses(USES_GLOBAL_Z)) sortByGlobalZ(count);
  return count;
}
