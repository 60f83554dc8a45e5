// The lists of nodes that a snapshot holds.

import { getInt, parentOf, setByte, setInt } from "../abi/access";
import { claim, Holder } from "../abi/claims";
import { ALIVE, GROUP } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { listSlots, liveSlots, lowestSlot, slotsHaving } from "../abi/masks";
import { writeRun } from "../math/lanes";
import { nextInSubtree } from "../propagate/subtrees";

/** Lists in `list` the live nodes whose byte in a column has `value` under `mask`. Returns how many. */
export function listFlagged(base: usize, mask: i32, value: i32, slotCount: i32): i32 {
  let end = shared.list;
  for (let group = 0; group < slotCount; group += GROUP) {
    const slots = slotsHaving(base + group, mask, value) & liveSlots(group);
    if (slots == u64.MAX_VALUE) end = writeRun(end, group, GROUP);
    else if (slots) end = listSlots(end, group, slots);
  }
  return (<i32>(end - shared.list)) >> 2;
}

/** Lists every live node in `work`, depth first, which in most scenes is close to index order. */
export function listNodes(slotCount: i32): void {
  let count = 0;
  for (let group = 0; group < slotCount; group += GROUP) {
    for (let slots = liveSlots(group); slots; slots &= slots - 1) {
      const top = lowestSlot(group, slots);
      if (parentOf(top) >= 0) continue;
      let node = top;
      do setInt(claim(shared.work, Holder.Result), count++, node);
      while ((node = nextInSubtree(getInt(column.firstChild, node), node, top)));
    }
  }
}

/** Makes the nodes in `work` live, and children of those in `list`, in a scene whose slots are all free. */
export function linkNodes(count: i32): void {
  // Going backwards, each node is put in front of its later siblings.
  do {
    const node = getInt(shared.work, --count);
    const parent = getInt(shared.list, count);
    setByte(column.flags, node, ALIVE);
    setInt(column.parent, node, parent);
    if (parent < 0) continue;
    const next = getInt(column.firstChild, parent);
    setInt(column.previousSibling, node, next ? getInt(column.previousSibling, next) : node);
    // Without a next sibling this is the root's entry, which is never read.
    setInt(column.previousSibling, next, node);
    setInt(column.nextSibling, node, next);
    setInt(column.firstChild, parent, node);
    setInt(column.childCount, parent, getInt(column.childCount, parent) + 1);
  } while (count);
}
