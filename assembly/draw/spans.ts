// Subtrees that are drawn in slot order, as a fresh scene or an instance of a prefab is.
//
// `span` is n for a node whose subtree is the n slots from it, drawn in that order, with nothing
// hidden but leaves. Queries then take it as one *run*. It is 0 while that is unknown, and below 0 once
// it is known to be false: ~n if the subtree's n entries in whole.ts's order are good, and otherwise
// SCATTERED. An edit takes the spans above it back to 0 or SCATTERED, and leaves all others.

import { getByte, getFloat, getInt, hasDrawFlag, parentOf, setInt, uses } from "../abi/access";
import { BY_Y_ASCENDING, CHILD_ORDER, HIDDEN, USES_Z_INDEX } from "../abi/constants";
import { column, trait } from "../abi/layout";

/** Most edits do not reset this. If one has made the subtree a run, that only costs a sort. */
export const SCATTERED = -1;


@inline
export function isDrawnBehind(child: i32): bool {
  return trait.drawsNegativeZBehind && getFloat(column.zIndex, child) < 0;
}


@inline
function drawsFirst(node: i32, child: i32): bool {
  const sortsByY = (getByte(column.drawFlags, node) & CHILD_ORDER) >= BY_Y_ASCENDING;
  return !sortsByY && !hasDrawFlag(node, HIDDEN) && !isDrawnBehind(child);
}


@inline
function areInOrder(sibling: i32, next: i32): bool {
  const before = getFloat(column.zIndex, sibling);
  const after = getFloat(column.zIndex, next);
  return (
    before < after ||
    (before == after && getInt(column.arrival, sibling) <= getInt(column.arrival, next))
  );
}

function scatterUpTo(top: i32, node: i32): i32 {
  for (; node != top; node = parentOf(node)) setInt(column.span, node, SCATTERED);
  setInt(column.span, top, SCATTERED);
  return SCATTERED;
}

function measureSpan(top: i32): i32 {
  const sorts = uses(USES_Z_INDEX);
  let node = top;
  while (true) {
    const known = getInt(column.span, node);
    if (known < 0) return scatterUpTo(top, parentOf(node));
    const end = node + max(known, 1);
    let next = known ? 0 : getInt(column.firstChild, node);
    if (next && !(next == end && drawsFirst(node, next))) return scatterUpTo(top, node);
    while (!next) {
      setInt(column.span, node, end - node);
      if (node == top) return end - node;
      next = getInt(column.nextSibling, node);
      if (!next) node = parentOf(node);
      else if (next != end || (sorts && !areInOrder(node, next)))
        return scatterUpTo(top, parentOf(node));
    }
    node = next;
  }
}

/** The node's span, which is measured if it is unknown. That costs what has been edited below it. */
@inline
export function spanOf(node: i32): i32 {
  const span = getInt(column.span, node);
  return span ? span : measureSpan(node);
}
