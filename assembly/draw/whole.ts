// The draw order of the whole tree, hidden leaves included, cached in the `order` column. A query that
// keeps most of the scene filters this, and so sorts only the children of the nodes above an edit.
//
// Bringing it up to date copies each subtree that has not been edited from the old order. For such a
// subtree `span` says how long it is (see spans.ts), and `offset` how far into its parent's it starts.

import {
  getInt,
  getState,
  hasDrawFlag,
  parentOf,
  setInt,
  setState,
  slotEnd,
  uses,
} from "../abi/access";
import { FEATURES, GROUP, HIDDEN, LOST, USES_ORDER, USES_Z_INDEX } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { lowestSlot } from "../abi/masks";
import { writeRun } from "../math/lanes";
import { PAIR_BYTES } from "../math/sort";
import { childSlots, hasManyChildren } from "../propagate/subtrees";
import { sortSiblings } from "./siblings";
import { isDrawnBehind, SCATTERED, spanOf } from "./spans";


@inline
function addPair(end: usize, child: i32): usize {
  store<i32>(end, ~child);
  store<i32>(end, child, 4);
  return end + PAIR_BYTES;
}

/** Lists the complements of a node's children in `shared.pairs`, in draw order. Returns their end. */
function listChildren(node: i32): usize {
  let end = shared.pairs;
  const scans = hasManyChildren(node);
  for (let group = 0; scans && group < slotEnd(); group += GROUP) {
    for (let slots = childSlots(group, node); slots; slots &= slots - 1)
      end = addPair(end, lowestSlot(group, slots));
  }
  let child = scans ? 0 : getInt(column.firstChild, node);
  for (; child; child = getInt(column.nextSibling, child)) end = addPair(end, child);
  // The order of the links is that of the arrivals, until a zIndex changes.
  if (scans || uses(USES_Z_INDEX)) sortSiblings(node, shared.pairs, end);
  return end;
}

/** Ends the walk below a node. */
@inline
function close(node: i32, count: i32): void {
  const start = getInt(column.offset, node);
  setInt(column.span, node, ~(count - start));
  setInt(column.offset, node, start - getInt(column.offset, parentOf(node)));
}

/** `memory.copy` leaves the kernel, which costs more than a short copy. */
@inline
function copyOld(out: usize, start: i32, count: i32): usize {
  const end = out + (count << 2);
  let source = column.order + (start << 2);
  do {
    v128.store(out, v128.load(source, 0), 0);
    v128.store(out, v128.load(source, 16), 16);
    source += 32;
  } while ((out += 32) < end);
  return end;
}

/**
 * Returns the length of the order. An entry of the `stack` is a node to visit, or the complement of one to
 * draw. While a node is open, its `offset` is its start in the new order, and its entry of `oldStarts`
 * that in the old one, or LOST.
 */
function updateOrder(stack: usize, oldStarts: usize): i32 {
  const rootSpan = getInt(column.span, 0);
  if (rootSpan < SCATTERED) return ~rootSpan;
  setState(FEATURES, getState(FEATURES) | USES_ORDER);
  setInt(oldStarts, -1, 0);
  setInt(stack, 0, 0);
  let out = shared.picks;
  let open = -1;
  for (let depth = 1; depth;) {
    const entry = getInt(stack, --depth);
    const count = <i32>((out - shared.picks) >> 2);
    for (const owner = entry < 0 ? ~entry : parentOf(entry); open != owner; open = parentOf(open))
      close(open, count);
    const span = entry < 0 ? 1 : spanOf(entry);
    if (span > 0) {
      out = writeRun(out, entry < 0 ? ~entry : entry, span);
      continue;
    }
    const base = getInt(oldStarts, open);
    const offset = getInt(column.offset, entry);
    const old = base == LOST || offset == LOST ? LOST : base + offset;
    if (hasDrawFlag(entry, HIDDEN)) {
      setInt(column.offset, entry, LOST);
    } else if (span < SCATTERED && old != LOST) {
      setInt(column.offset, entry, count - getInt(column.offset, open));
      out = copyOld(out, old, ~span);
    } else {
      setInt(column.offset, entry, count);
      setInt(oldStarts, (open = entry), old);
      let end = listChildren(entry);
      let pair = shared.pairs;
      let isWritten = pair == end || !isDrawnBehind(~load<i32>(pair));
      if (isWritten) out = writeRun(out, entry, 1);
      // Most children are runs, which need no turn on the stack.
      for (let run: i32; isWritten && pair < end && (run = spanOf(~load<i32>(pair))) > 0;) {
        out = writeRun(out, ~load<i32>(pair), run);
        pair += PAIR_BYTES;
      }
      while (end > pair) {
        const child = ~load<i32>((end -= PAIR_BYTES));
        if (!isWritten && (isWritten = isDrawnBehind(child))) setInt(stack, depth++, ~entry);
        setInt(stack, depth++, child);
      }
    }
  }
  const count = <i32>((out - shared.picks) >> 2);
  for (; open >= 0; open = parentOf(open)) close(open, count);
  memory.copy(column.order, shared.picks, count << 2);
  return count;
}

/** Writes the picks of `count` kept nodes, in a scene that has no `childOrder`. Returns their end. */
export function filterWholeOrder(count: i32, stack: usize): usize {
  const end = column.order + (updateOrder(stack, shared.families + 4) << 2);
  const positions = shared.familyOf;
  memory.fill(positions, 255, slotEnd() << 2);
  for (let i = 0; i < count; i++) setInt(positions, getInt(shared.list, i), i);
  let out = shared.picks;
  let entry = column.order;
  do {
    const position = getInt(positions, load<i32>(entry));
    store<i32>(out, position);
    out += (~position >>> 31) << 2;
  } while ((entry += 4) < end);
  return out;
}
