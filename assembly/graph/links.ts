// The links between parents and children. Nothing here checks its arguments.
//
// Siblings of equal zIndex are drawn by `arrival`, and then by index. A node that is attached takes
// the arrival clock, which advances only if a sibling would otherwise be drawn after it. So a scene
// that is built in index order never writes the column.

import {
  changeInt,
  getInt,
  getState,
  parentOf,
  setInt,
  setState,
  slotEnd,
  uses,
} from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import {
  ARRIVAL_CLOCK,
  LOST,
  MAX_ARRIVAL,
  ORDER_EDITS,
  RELINKED,
  USES_ORDER,
} from "../abi/constants";
import { column, shared } from "../abi/layout";
import { keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import { mark } from "../propagate/marks";
import { teleport } from "../propagate/ticks";

/** Notes that the order within the subtree of `node` may have changed: see draw/spans.ts. */
@inline
function forgetSpans(node: i32): void {
  // Shifting takes a run to 0, and a cached order to −1.
  for (let span: i32; (span = getInt(column.span, node)) != span >> 31; node = parentOf(node)) {
    setInt(column.span, node, span >> 31);
  }
  setState(ORDER_EDITS, getState(ORDER_EDITS) + 1);
}

/** The same, after an edit that may also have put the subtree back in slot order. */
export function reorder(node: i32): void {
  forgetSpans(node);
  forgetSpans(parentOf(node));
  changeInt(column.span, node, 0);
}


@inline
export function arrivalKey(node: i32): u32 {
  return getInt(column.arrival, node) ^ i32.MIN_VALUE;
}

/** Replaces every arrival with its rank among them all. */
export function rewindArrivals(): void {
  let end = shared.pairs;
  for (let slot = 0; slot < slotEnd(); slot++, end += PAIR_BYTES) {
    store<i32>(end, slot);
    store<u32>(end, arrivalKey(slot), 4);
  }
  sortPairs(shared.pairs, end);
  let rank = 0;
  for (let pair = shared.pairs; pair < end; pair += PAIR_BYTES) {
    if (pair > shared.pairs && keyOf(pair) != keyOf(pair - PAIR_BYTES)) rank++;
    setInt(column.arrival, load<i32>(pair), rank);
  }
  setState(ARRIVAL_CLOCK, rank + 1);
}

function advanceClock(): void {
  if (getState(ARRIVAL_CLOCK) >= MAX_ARRIVAL) rewindArrivals();
  setState(ARRIVAL_CLOCK, getState(ARRIVAL_CLOCK) + 1);
}


@inline
export function setParent(node: i32, parent: i32): void {
  setInt(column.parent, node, parent);
  setInt(column.parentView, node, parent);
}

/** Makes a node that has no parent the last child of `parent`, unless that is −1. */
export function attach(node: i32, parent: i32): void {
  assert(node > 0 || parent < 0, "a parent for the root");
  setParent(node, parent);
  if (parent < 0) return;
  const first = getInt(column.firstChild, parent);
  if (first) {
    const last = getInt(column.previousSibling, first);
    if (last > node && getInt(column.arrival, last) == getState(ARRIVAL_CLOCK)) advanceClock();
    setInt(column.previousSibling, node, last);
    setInt(column.nextSibling, last, node);
    setInt(column.previousSibling, first, node);
  } else {
    setInt(column.firstChild, parent, node);
    setInt(column.previousSibling, node, node);
  }
  changeInt(column.arrival, node, getState(ARRIVAL_CLOCK));
  setInt(column.childCount, parent, getInt(column.childCount, parent) + 1);
  forgetSpans(parent);
}

/** `attach` for a list of new nodes, at least one, in ascending order. */
export function attachAll(list: usize, count: i32, parent: i32): void {
  let last = getInt(list, 0);
  attach(last, parent);
  const clock = getState(ARRIVAL_CLOCK);
  for (let i = 1; i < count; i++) {
    const node = getInt(list, i);
    setParent(node, parent);
    if (parent < 0) continue;
    setInt(column.previousSibling, node, last);
    setInt(column.nextSibling, last, node);
    changeInt(column.arrival, (last = node), clock);
  }
  if (parent < 0) return;
  setInt(column.previousSibling, getInt(column.firstChild, parent), last);
  setInt(column.childCount, parent, getInt(column.childCount, parent) + count - 1);
}

export function detach(node: i32): void {
  const parent = parentOf(node);
  if (parent < 0) return;
  const first = getInt(column.firstChild, parent);
  const next = getInt(column.nextSibling, node);
  const before = getInt(column.previousSibling, node);
  assert(getInt(column.childCount, parent) > 0, "a child of a childless node");
  if (node == first) setInt(column.firstChild, parent, next);
  else setInt(column.nextSibling, before, next);
  setInt(column.previousSibling, next ? next : first, before);
  setInt(column.nextSibling, node, 0);
  setInt(column.childCount, parent, getInt(column.childCount, parent) - 1);
  setParent(node, -1);
  if (node == first && !next) reorder(parent);
  else forgetSpans(parent);
}

/** Makes a node the last child of `parent`, or detaches it for −1. */
export function move(node: i32, parent: i32): void {
  detach(node);
  attach(node, parent);
  if (uses(USES_ORDER) && getInt(column.firstChild, node)) setInt(column.offset, node, LOST);
  teleport(node);
  mark(node, RELINKED);
}

/** Puts a node at `place` among its siblings, or last, and makes their arrivals follow that order. */
export function placeAmongSiblings(node: i32, place: i32): void {
  const parent = parentOf(node);
  let count = 0;
  claim(shared.work, Holder.Siblings);
  for (let child: i32; (child = getInt(column.firstChild, parent)); detach(child)) {
    if (child == node) continue;
    if (count == place) setInt(shared.work, count++, node);
    setInt(shared.work, count++, child);
  }
  if (count <= place) setInt(shared.work, count++, node);
  for (let i = 0; i < count; i++) attach(getInt(claimed(shared.work, Holder.Siblings), i), parent);
}
