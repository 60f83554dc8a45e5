// Lists overlapping subtrees so that every node appears once, after its parent.
//
// The list is filled from its end towards its start, children before parents. A later subtree is
// never below an earlier one, or it would have been listed with it, so it may safely go in front.

import { INHERITED, LISTED } from "./flags";
import { at, getByte, getInt, setByte, setInt } from "./layout";

/** What `listSubtree` returns when the list is full. */
export const NO_ROOM = -1;


@inline
function skipListed(sibling: i32): i32 {
  while (sibling && getByte(at.dirty, sibling) & LISTED) sibling = getInt(at.nextSibling, sibling);
  return sibling;
}

/**
 * Puts what is not yet listed of the subtree of `top` in `work`, before position `start`, and
 * marks it stale. Returns the new start. If there is no room, `unlist` must be given the whole list.
 */
export function listSubtree(top: i32, start: i32): i32 {
  if (getByte(at.dirty, top) & LISTED) return start;
  let unvisited = start;
  let node = top;
  while (--unvisited >= 0) {
    let next = skipListed(getInt(at.firstChild, node));
    while (!next) {
      setInt(at.work, --start, node);
      setByte(at.dirty, node, getByte(at.dirty, node) | LISTED | INHERITED);
      if (node == top) return start;
      next = skipListed(getInt(at.nextSibling, node));
      if (!next) node = getInt(at.parent, node);
    }
    node = next;
  }
  // Pads the list with an entry that is harmless to unlist.
  while (start) setInt(at.work, --start, top);
  return NO_ROOM;
}

/** Lets the listed nodes be listed again. They stay stale. */
export function unlist(start: i32, end: i32): void {
  for (let position = start; position < end; position++) {
    const node = getInt(at.work, position);
    setByte(at.dirty, node, getByte(at.dirty, node) & ~LISTED);
  }
}

/** `child` if there is one, or else the node that follows the subtree of `node`; 0 after the last. */
@inline
export function nextInSubtree(child: i32, node: i32, top: i32): i32 {
  while (!child && node != top) {
    child = getInt(at.nextSibling, node);
    if (!child) node = getInt(at.parent, node);
  }
  return child;
}
