// The draw order of a few kept nodes: a walk that visits and sorts only their runs and those runs' ancestors.
//
// A sibling that is a run is replaced by its *stretch*: the position of its first kept node, and above
// SLOT_BITS how many it has, plus 1. No node is so large, so the two can share a list or the stack.

import { getInt, hasDrawFlag, parentOf, setInt, slotEnd, uses } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import { GROUP, HIDDEN, SLOT_BITS, USES_Z_INDEX } from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { lowestSlot, slotsWhere } from "../abi/masks";
import { firstFrom, keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import {
  childOrderOf,
  findTieKeys,
  listLinked,
  pushSorted,
  sortSiblings,
  writeRun,
} from "./siblings";
import { isDrawnBehind, spanOf } from "./spans";

/** A parent of more children than this does not have them found by their links. */
export const WIDE = 32;
/** With more kept nodes than this, a group is searched for siblings as whole vectors. */
const CROWD: u64 = 6;
/** A longer one would not be a positive i32. */
const LONGEST_STRETCH: u32 = 500;

/** The span of a node, if that is known or worth measuring, and otherwise 0. */
@inline
function knownSpan(node: i32, measures: bool): i32 {
  const span = getInt(column.span, node);
  return span || !(measures || !getInt(column.firstChild, node)) ? span : spanOf(node);
}

/** The top of the longest run that a node is in, or the node itself. */
@inline
export function headOf(node: i32, measures: bool): i32 {
  for (let above: i32; (above = parentOf(node)) >= 0 && knownSpan(above, measures) > 0;)
    node = above;
  return node;
}


@inline
function wantWithAncestors(node: i32): void {
  for (; !hasBit(shared.wanted, node); node = parentOf(node)) addBit(shared.wanted, node);
}

/** Puts in `shared.wanted` what the walk has to visit: the heads of the kept nodes, and their ancestors. */
function chooseHeads(measures: bool): void {
  clearBits(shared.wanted);
  let parent = -1;
  // The slots below this are in a run that has been seen.
  let next = 0;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let slots = getBits(shared.kept, group);
    if (!slots || next >= group + GROUP) continue;
    if (next > group) slots &= u64.MAX_VALUE << next;
    // The children of a parent that is no run, such as bullets, are heads all at once.
    if (popcnt(slots) > CROWD && parentOf(lowestSlot(group, slots)) == parent) {
      const heads = slots & slotsWhere(column.parent, group, parent);
      setBits(shared.wanted, group, getBits(shared.wanted, group) | heads);
      slots ^= heads;
    }
    while (slots) {
      const node = lowestSlot(group, slots);
      const head = headOf(node, measures);
      addBit(shared.wanted, head);
      wantWithAncestors((parent = parentOf(head)));
      next = max(head + getInt(column.span, head), node + 1);
      slots = next - group >= GROUP ? 0 : slots & (u64.MAX_VALUE << next);
    }
  }
}

/** Lists the wanted children of wide parents in `shared.pairs`, with their parents. Returns the end. */
function listWideChildren(): usize {
  let out = shared.pairs;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let slots = getBits(shared.wanted, group);
    if (!slots) continue;
    const parents = column.parent;
    const counts = column.childCount;
    do {
      const node = lowestSlot(group, slots);
      const parent = getInt(parents, node);
      store<i32>(out, node);
      store<i32>(out, parent, 4);
      out += <i32>(getInt(counts, parent) > WIDE) * PAIR_BYTES;
    } while ((slots &= slots - 1));
  }
  return out;
}

/**
 * Sorts those pairs by parent, and lists the families as pairs in `shared.queue`: the address of the first
 * child's pair, and the parent. One more closes the last. Returns the address of that one.
 */
function listWideFamilies(): usize {
  const end = listWideChildren();
  sortPairs(shared.pairs, end);
  let family = shared.queue;
  for (let pair = shared.pairs; pair < end; family += PAIR_BYTES) {
    const parent = keyOf(pair);
    store<usize>(family, pair);
    store<u32>(family, parent, 4);
    pair = firstFrom(parent + 1, pair, end);
  }
  store<usize>(family, end);
  return family;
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

/** Writes the positions of the kept nodes of a run. */
@inline
function writeKept(out: usize, first: i32, span: i32): usize {
  const rank = rankOf(first);
  return writeRun(out, rank, rankOf(first + span) - rank);
}

/** Replaces the siblings that are short runs with their stretches. */
function findStretches(pair: usize, end: usize, measures: bool): void {
  for (; pair < end; pair += PAIR_BYTES) {
    const node = load<i32>(pair);
    const span = knownSpan(node, measures);
    if (<u32>(span - 1) >= LONGEST_STRETCH) continue;
    const from = getBits(shared.kept, node & ~63) >> node;
    // The rank of the next group's first slot, less the kept nodes from this one up to there.
    const rank = getInt(shared.ranks + 4, node >> 6) - <i32>popcnt(from);
    const count = span == 1 ? (<i32>from) & 1 : rankOf(node + span) - rank;
    store<i32>(pair, rank + ((count + 1) << SLOT_BITS));
  }
}


@inline
function isStretch(entry: i32): bool {
  return entry >= 1 << SLOT_BITS;
}


@inline
function writeStretch(out: usize, stretch: i32): usize {
  return writeRun(out, stretch & ((1 << SLOT_BITS) - 1), (stretch >> SLOT_BITS) - 1);
}

/** Writes sorted siblings for as long as they are stretches, and leaves in `scratch.lanes` where that stopped. */
function writeStretches(out: usize, pair: usize, end: usize): usize {
  for (; pair < end && isStretch(load<i32>(pair)); pair += PAIR_BYTES)
    out = writeStretch(out, load<i32>(pair));
  store<usize>(scratch.lanes, pair);
  return out;
}

/** Writes `shared.picks`, and returns how many. If it `measures`, it looks for runs that are not yet known. */
export function orderFew(top: i32, measures: bool): i32 {
  chooseHeads(measures);
  const families = listWideFamilies();
  let out = shared.picks;
  setInt(shared.work, 0, top);
  for (let depth = 1; depth;) {
    const node = getInt(shared.work, --depth);
    if (isStretch(node)) {
      out = writeStretch(out, node);
      continue;
    }
    const span = node < 0 ? 1 : knownSpan(node, measures);
    if (span > 0) {
      out = writeKept(out, node < 0 ? ~node : node, span);
      continue;
    }
    if (hasDrawFlag(node, HIDDEN)) continue;
    let start = scratch.block;
    let end = start;
    if (getInt(column.childCount, node) <= WIDE) {
      end = listLinked(node, shared.wanted, start);
    } else {
      const family = firstFrom(node, shared.queue, families);
      if (family < families && keyOf(family) == node) {
        start = load<usize>(family);
        end = load<usize>(family, PAIR_BYTES);
      }
      if (uses(USES_Z_INDEX)) {
        sortSiblings(start, end, childOrderOf(node));
      } else {
        // Until they are sorted, the children are in slot order, which is far kinder to the cache.
        const hasKeys = findTieKeys(start, end, childOrderOf(node));
        findStretches(start, end, measures);
        if (hasKeys) sortPairs(start, end);
      }
    }
    if (uses(USES_Z_INDEX) && start < end && isDrawnBehind(load<i32>(start))) {
      depth = pushSorted(node, start, end, depth);
      continue;
    }
    // Most children are runs, which need no turn on the stack.
    out = writeKept(out, node, 1);
    if (start == scratch.block || uses(USES_Z_INDEX)) findStretches(start, end, measures);
    out = writeStretches(out, start, end);
    for (start = load<usize>(scratch.lanes); end > start;)
      setInt(shared.work, depth++, load<i32>((end -= PAIR_BYTES)));
  }
  return <i32>((out - shared.picks) >> 2);
}
