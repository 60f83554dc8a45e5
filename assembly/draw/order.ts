// The third step of a query: the draw order of the nodes that were kept. If they are few, this walks
// just them and their ancestors, and sorts just their siblings. If many, it filters the whole order.
//
// The result is `shared.picks`: for each place in the order, a position in the list that was kept.

import { getFloat, getInt, hasDrawFlag, parentOf, setInt, slotEnd, uses } from "../abi/access";
import { addBit, clearBits, getBits, hasBit } from "../abi/bits";
import {
  EDITS_AT_QUERY,
  GROUP,
  HIDDEN,
  USES_GLOBAL_Z,
  USES_HIDDEN,
  WORK_PER_EDIT,
} from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { lowestSlot } from "../abi/masks";
import { floatKey, keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import { childOrderOf, listLinked, pushSorted, sortSiblings, writeRun } from "./siblings";
import { spanOf } from "./spans";
import { editsSince, updateWholeOrder } from "./whole";

/** A parent of more children than this does not have them found by their links. */
const WIDE = 32;
/** Ordering one kept node costs as much as filtering this many slots, or measuring their spans. */
const KEPT_COST = 16;
/** The same, for a child that bringing the whole order up to date has to place. */
const PLACING_COST = 6;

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

function pushFamily(node: i32, wanted: usize, depth: i32): i32 {
  if (getInt(column.childCount, node) <= WIDE)
    return pushSorted(node, scratch.block, listLinked(node, wanted, scratch.block), depth);
  const start = hasBit(shared.known, node) ? <usize>getInt(shared.segments, node) : 0;
  return pushSorted(node, start, start ? <usize>keyOf(start) : 0, depth);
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
    const rank = rankOf(node);
    out = writeRun(out, rank, rankOf(node + span) - rank);
  }
  return <i32>((out - shared.picks) >> 2);
}

function orderFew(top: i32, kept: i32): i32 {
  clearBits(shared.wanted);
  for (let i = 0; i < kept; i++) {
    for (let node = getInt(shared.list, i); !hasBit(shared.wanted, node); node = parentOf(node))
      addBit(shared.wanted, node);
  }
  const measures = kept * KEPT_COST > slotEnd();
  sortWideFamilies(shared.wanted, measures);
  return walk(top, shared.wanted, measures);
}

function orderMany(): i32 {
  const end = column.order + (updateWholeOrder() << 2);
  const kept = shared.kept;
  const ranks = shared.ranks;
  let out = shared.picks;
  for (let entry = column.order; entry < end; entry += 4) {
    const node = load<i32>(entry);
    // The node's own bit goes to the top, and those above it fall off.
    const upTo = load<u64>(kept + ((node >> 6) << 3)) << ~node;
    store<i32>(out, getInt(ranks, node >> 6) + <i32>popcnt(upTo) - 1);
    out += (<i32>(upTo >> 63)) << 2;
  }
  return <i32>((out - shared.picks) >> 2);
}

/** Sorts the picks. `nodes` is the list that they are positions in, or 0 if they are nodes themselves. */
function sortByGlobalZ(count: i32, nodes: usize): i32 {
  if (!uses(USES_GLOBAL_Z)) return count;
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    setInt(shared.pairs, 2 * i, pick);
    setInt(
      shared.pairs,
      2 * i + 1,
      floatKey(getFloat(column.globalZIndex, nodes ? getInt(nodes, pick) : pick)),
    );
  }
  sortPairs(shared.pairs, shared.pairs + count * PAIR_BYTES);
  for (let i = 0; i < count; i++) setInt(shared.picks, i, getInt(shared.pairs, 2 * i));
  return count;
}

/** Orders the `kept` nodes in `shared.list`. Returns how many of them are drawn under `top`. */
export function orderKept(top: i32, kept: i32): i32 {
  for (let group = 0, rank = 0; group <= slotEnd(); group += GROUP) {
    setInt(shared.ranks, group >> 6, rank);
    rank += <i32>popcnt(getBits(shared.kept, group));
  }
  const work = getFloat(column.state, WORK_PER_EDIT) * editsSince(EDITS_AT_QUERY);
  const cost = slotEnd() + PLACING_COST * <i32>min(work, <f32>slotEnd());
  const count = top == 0 && kept * KEPT_COST > cost ? orderMany() : orderFew(top, kept);
  assert(count <= kept, "a node that is drawn twice");
  return sortByGlobalZ(count, shared.list);
}

/** `drawOrder`: lists in `shared.picks` every node that is drawn, and returns how many. */
export function listDrawn(): i32 {
  const length = updateWholeOrder();
  let count = uses(USES_HIDDEN) ? 0 : length;
  memory.copy(shared.picks, column.order, count << 2);
  for (let i = count; i < length; i++) {
    const node = getInt(column.order, i);
    setInt(shared.picks, count, node);
    count += <i32>!hasDrawFlag(node, HIDDEN);
  }
  return sortByGlobalZ(count, 0);
}
