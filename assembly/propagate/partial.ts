// Refreshing a part of the scene, while the rest stays stale.
//
// A node is stale if it or an ancestor is marked. So a node may lose its mark only once each of its
// children has been computed too, or has been given a mark of its own.

import { getByte, getInt, parentOf, setByte, slotEnd } from "../abi/access";
import { nextGroup } from "../abi/bits";
import { GROUP, INHERITED, MOVED, NEW_SHAPE, RESHAPED } from "../abi/constants";
import { column } from "../abi/layout";
import { updateLocal } from "../local/stage";
import { recordChanged } from "./changes";
import { composeNode } from "./compose";
import { commit, firstSweep, laterSweep } from "./dense";
import { markAll, markSlot } from "./marks";
import { refresh } from "./refresh";
import { LAST_ROUND } from "./rounds";
import { childSlots, hasManyChildren } from "./subtrees";
import { forgetExtent } from "./summaries";

/** Computes a node whose parent is fresh, and leaves its marks. */
export function computeNode(node: i32): void {
  const marks = getByte(column.dirty, node);
  if (marks & (MOVED | RESHAPED)) updateLocal(node);
  if (marks) composeNode(node);
}

function markChildren(node: i32): void {
  if (!hasManyChildren(node)) {
    let child = getInt(column.firstChild, node);
    for (; child; child = getInt(column.nextSibling, child)) markSlot(child, INHERITED);
    return;
  }
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const children = childSlots(group, node);
    if (children) markAll(group, children, INHERITED);
  }
}

/** Refreshes a node that has no marked ancestor, and hands its mark down to its children. */
export function refreshNode(node: i32): void {
  const marks = getByte(column.dirty, node);
  if (!marks) return;
  assert(!getByte(column.dirty, parentOf(node)), "a node that is refreshed before its parent");
  computeNode(node);
  markChildren(node);
  if (marks & NEW_SHAPE) forgetExtent(node);
  setByte(column.dirty, node, 0);
  recordChanged(node & ~63, (<u64>1) << node);
}

/**
 * Refreshes a set of nodes, at the cost of its `groups`. The parent of each is in the set or clean, and
 * so are the children of each stale one.
 */
export function refreshGroups(set: usize, groups: usize): void {
  let waiting = 0;
  for (let round = 0; !round || (waiting && round < LAST_ROUND); round++) {
    for (let group = -GROUP; (group = nextGroup(groups, group)) >= 0;) {
      if (round) waiting -= laterSweep(group, group + GROUP, set, round);
      else waiting += firstSweep(group, group + GROUP, set);
    }
  }
  if (waiting) refresh();
  for (let group = -GROUP; (group = nextGroup(groups, group)) >= 0;)
    commit(group, group + GROUP, set);
}
