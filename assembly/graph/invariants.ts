// What holds between any two calls. The debug kernel aborts where it does not; the release kernel
// has no assertions, and so checks nothing.

import { getByte, getInt, getState, hasDrawFlag, hasFlag, parentOf, slotEnd } from "../abi/access";
import {
  ALIVE,
  ANY_DIRTY,
  ANY_RELINKED,
  ARRIVAL_CLOCK,
  ENCLOSED,
  HOLDS_UNSCALED,
  LISTED,
  RELINKED,
} from "../abi/constants";
import { column } from "../abi/layout";
import { LAST_ROUND } from "../propagate/rounds";
import { cullsSubtree, isUnscaled } from "../propagate/subtrees";

function checkChildren(node: i32): void {
  const first = getInt(column.firstChild, node);
  let count = 0;
  let size = 1;
  let before = 0;
  for (let child = first; child; child = getInt(column.nextSibling, child)) {
    assert(++count <= getInt(column.childCount, node), "more children than childCount");
    assert(hasFlag(child, ALIVE) && parentOf(child) == node, "a child that has another parent");
    if (before) assert(getInt(column.previousSibling, child) == before, "siblings that disagree");
    if (getInt(column.span, node) > 0) assert(child == node + size, "a span that is out of order");
    size += getInt(column.span, child);
    before = child;
  }
  assert(count == getInt(column.childCount, node), "fewer children than childCount");
  if (first) assert(getInt(column.previousSibling, first) == before, "a wrong last child");
  if (getInt(column.span, node) > 0) assert(size == getInt(column.span, node), "a wrong span");
}

function checkMarks(slot: i32): void {
  const marks = getByte(column.dirty, slot);
  assert(!(marks & LISTED), "a node that was left listed");
  if (marks) assert(getByte(column.dirtyGroups, slot >> 6) && getState(ANY_DIRTY), "a lost mark");
  if (getByte(column.dirtyGroups, slot >> 6)) assert(getState(ANY_DIRTY), "a stray group mark");
  if (marks & RELINKED) assert(getState(ANY_RELINKED), "a lost relinking");
}

function checkClassified(node: i32): void {
  const parent = parentOf(node);
  const round = min(getByte(column.round, parent) + <i32>(parent > node), LAST_ROUND);
  assert(getByte(column.round, node) == round, "a wrong round");
  assert(
    hasDrawFlag(node, ENCLOSED) == (hasDrawFlag(parent, ENCLOSED) || cullsSubtree(parent)),
    "a wrong enclosure",
  );
  if (parent >= 0 && (isUnscaled(node) || hasDrawFlag(node, HOLDS_UNSCALED)))
    assert(
      hasDrawFlag(parent, HOLDS_UNSCALED),
      "an unscaled node that its parent does not know of",
    );
}

export function checkInvariants(): void {
  if (ASC_NO_ASSERT) return;
  assert(
    !hasFlag(-1, 255) && !getByte(column.dirty, -1) && parentOf(-1) == -1,
    "a write to slot -1",
  );
  let children = 0;
  for (let slot = 0; slot < slotEnd(); slot++) {
    checkMarks(slot);
    checkChildren(slot);
    children += getInt(column.childCount, slot) - <i32>(parentOf(slot) >= 0);
    if (!hasFlag(slot, ALIVE)) {
      assert(
        !hasFlag(slot, 255) && parentOf(slot) < 0 && !getInt(column.firstChild, slot),
        "a free slot in use",
      );
      continue;
    }
    assert(
      abs(getInt(column.arrival, slot)) <= getState(ARRIVAL_CLOCK),
      "an arrival in the future",
    );
    if (!getState(ANY_RELINKED)) checkClassified(slot);
  }
  assert(!children, "a node that its parent does not list");
}
