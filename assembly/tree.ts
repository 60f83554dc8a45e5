// The whole tree as a list, and back, for snapshots.

import { ALIVE, GROUP, UNSORTED } from "./flags";
import { at, getInt, setByte, setInt } from "./layout";
import { liveSlots, lowestSlot } from "./masks";
import { nextInSubtree } from "./subtrees";

/** Lists every live node in `work`, depth first, which in most scenes is close to index order. */
export function listNodes(slotCount: i32): void {
  let count = 0;
  for (let group = 0; group < slotCount; group += GROUP) {
    for (let slots = liveSlots(group); slots; slots &= slots - 1) {
      const top = lowestSlot(group, slots);
      if (getInt(at.parent, top) >= 0) continue;
      let node = top;
      do setInt(at.work, count++, node);
      while ((node = nextInSubtree(getInt(at.firstChild, node), node, top)));
    }
  }
}

/** Makes the nodes in `work` live, and children of their `parent`. No slot has children yet. */
export function linkNodes(count: i32): void {
  // Going backwards, each node is put in front of its later siblings.
  do {
    const node = getInt(at.work, --count);
    const parent = getInt(at.parent, node);
    setByte(at.flags, node, ALIVE | UNSORTED);
    if (parent < 0) continue;
    const next = getInt(at.firstChild, parent);
    setInt(at.previousSibling, node, next ? getInt(at.previousSibling, next) : node);
    // Without a next sibling this is the root's entry, which is never read.
    setInt(at.previousSibling, next, node);
    setInt(at.nextSibling, node, next);
    setInt(at.firstChild, parent, node);
    setInt(at.childCount, parent, getInt(at.childCount, parent) + 1);
  } while (count);
}
