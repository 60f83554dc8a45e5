// The order of the whole tree, hidden leaves included, which is kept in the `order` column.
//
// Bringing it up to date copies every subtree that has not been edited from the old order, and sorts
// again only the children of the nodes above an edit. For such a subtree `span` says how long it is
// (see spans.ts), and `offset` how far from the start of its parent's it starts.

import {
  getFloat,
  getFour,
  getInt,
  getState,
  hasDrawFlag,
  parentOf,
  setFloat,
  setInt,
  setState,
  slotEnd,
  uses,
} from "../abi/access";
import { addBit, clearBits, hasBit } from "../abi/bits";
import {
  BY_Y_ASCENDING,
  EDITS_AT_QUERY,
  EDITS_AT_UPDATE,
  FEATURES,
  HIDDEN,
  LOST,
  ORDER_EDITS,
  USES_ORDER,
  WORK_BY_Y,
  WORK_PER_EDIT,
} from "../abi/constants";
import { column, shared } from "../abi/layout";
import { PAIR_BYTES } from "../math/sort";
import { childOrderOf, listLinked, pushSorted, sortSiblings, writeRun } from "./siblings";
import { isDrawnBehind, SCATTERED, spanOf } from "./spans";

/** The children of a parent of one slot in this many are found faster by a scan than by their links. */
const SCANNING_SHARE = 16;

/** The edits since an entry of the state was last given to this. */
function editsSince(entry: i32): f32 {
  const edits = <u32>(getState(ORDER_EDITS) - getState(entry));
  setState(entry, getState(ORDER_EDITS));
  return <f32>edits;
}

/** How many children `updateWholeOrder` would place, if it ran for every query. */
export function expectedWork(): f32 {
  const edited = getFloat(column.state, WORK_PER_EDIT) * editsSince(EDITS_AT_QUERY);
  return min(edited + <f32>getState(WORK_BY_Y), <f32>slotEnd());
}

/** Lists the children of a parent of many in `shared.pairs`, ascending. Returns the address after them. */
function scanChildren(node: i32): usize {
  let end = shared.pairs;
  const parents = column.parent;
  for (let slot = 0, left = getInt(column.childCount, node); left; slot++) {
    if (!(slot & 3))
      while (!v128.any_true(i32x4.eq(getFour(parents, slot), i32x4.splat(node)))) slot += 4;
    store<i32>(end, slot);
    const isChild = <i32>(getInt(parents, slot) == node);
    end += isChild * PAIR_BYTES;
    left -= isChild;
  }
  return end;
}

/** Asked before the pairs are sorted, while their spans can still be read in slot order. */
function areLeaves(end: usize): bool {
  let pair = shared.pairs;
  while (pair < end && spanOf(load<i32>(pair)) == 1) pair += PAIR_BYTES;
  return pair == end;
}

/** Ends the walk below a node. An order that follows positions is never kept, nor one that holds it. */
function close(node: i32, count: i32): void {
  const parent = parentOf(node);
  const start = getInt(column.offset, node);
  const isFleeting = childOrderOf(node) >= BY_Y_ASCENDING || hasBit(shared.known, node);
  if (isFleeting) addBit(shared.known, parent);
  setInt(column.span, node, isFleeting ? SCATTERED : ~(count - start));
  setInt(column.offset, node, start - getInt(column.offset, parent));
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
 * Returns the length of the order. While a node is open, its `offset` is its start in the new order,
 * and its entry of `shared.segments` that in the old one, or LOST.
 */
export function updateWholeOrder(): i32 {
  const rootSpan = getInt(column.span, 0);
  if (rootSpan < SCATTERED) return ~rootSpan;
  clearBits(shared.known);
  setInt(shared.segments, -1, 0);
  setInt(shared.work, 0, 0);
  let out = shared.picks;
  let open = -1;
  let work = 0;
  let workByY = 0;
  for (let depth = 1; depth;) {
    const entry = getInt(shared.work, --depth);
    const count = <i32>((out - shared.picks) >> 2);
    for (const owner = entry < 0 ? ~entry : parentOf(entry); open != owner; open = parentOf(open))
      close(open, count);
    if (entry < 0) {
      store<i32>(out, ~entry);
      out += 4;
      continue;
    }
    const span = spanOf(entry);
    if (span > 0) {
      out = writeRun(out, entry, span);
      continue;
    }
    const base = getInt(shared.segments, open);
    const offset = getInt(column.offset, entry);
    const old = base == LOST || offset == LOST ? LOST : base + offset;
    if (hasDrawFlag(entry, HIDDEN)) {
      setInt(column.offset, entry, LOST);
    } else if (span < SCATTERED && old != LOST) {
      setInt(column.offset, entry, count - getInt(column.offset, open));
      out = copyOld(out, old, ~span);
    } else {
      setInt(column.offset, entry, count);
      setInt(shared.segments, (open = entry), old);
      if (childOrderOf(entry) >= BY_Y_ASCENDING) workByY += getInt(column.childCount, entry);
      else work += getInt(column.childCount, entry);
      const isCrowd = getInt(column.childCount, entry) * SCANNING_SHARE >= slotEnd();
      const end = isCrowd ? scanChildren(entry) : listLinked(entry, 0, shared.pairs);
      const hasOnlyLeaves = isCrowd && areLeaves(end);
      if (isCrowd) sortSiblings(shared.pairs, end, childOrderOf(entry));
      let pair = shared.pairs;
      if (pair < end && isDrawnBehind(load<i32>(pair))) {
        depth = pushSorted(entry, pair, end, depth);
        continue;
      }
      // Most children are runs, which need no turn on the stack.
      out = writeRun(out, entry, 1);
      for (; hasOnlyLeaves && pair < end; pair += PAIR_BYTES, out += 4)
        store<i32>(out, load<i32>(pair));
      for (let run: i32; pair < end && (run = spanOf(load<i32>(pair))) > 0; pair += PAIR_BYTES) {
        out = writeRun(out, load<i32>(pair), run);
      }
      for (let last = end; last > pair;)
        setInt(shared.work, depth++, load<i32>((last -= PAIR_BYTES)));
    }
  }
  const count = <i32>((out - shared.picks) >> 2);
  for (; open >= 0; open = parentOf(open)) close(open, count);
  // Building the first order says nothing of what keeping it up will cost.
  const edits = max<f32>(editsSince(EDITS_AT_UPDATE), 1);
  if (uses(USES_ORDER)) setFloat(column.state, WORK_PER_EDIT, <f32>work / edits);
  setState(WORK_BY_Y, workByY);
  setState(FEATURES, getState(FEATURES) | USES_ORDER);
  memory.copy(column.order, shared.picks, count << 2);
  return count;
}
