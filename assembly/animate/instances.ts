// Choosing the slots of some instances for the core's `sweep`, so that the rest of the scene stays stale.

import { getLanes, getInt, parentOf, slotEnd } from "../abi/access";
import { addBit, addRun, clearBits, getBits, hasBit } from "../abi/bits";
import { GROUP, INHERITED } from "../abi/constants";
import { column } from "../abi/layout";
import { dirtySlots, lowestSlot } from "../abi/masks";
import { highHalves, zero } from "../math/lanes";
import { markSlot } from "../propagate/marks";
import { instanceEnd } from "../propagate/subtrees";

/** Whether the slots from `top` to `end` are exactly its subtree. */
function isSubtree(top: i32, end: i32): bool {
  const size = i32x4.splat(end - top);
  let offsets = i32x4(0, 1, 2, 3);
  let children = zero();
  let inside = 0;
  for (let first = top; first < end; first += 4) {
    const counted = i32x4.lt_s(offsets, size);
    const parents = i32x4.sub(getLanes(column.parent, first), i32x4.splat(top));
    inside += popcnt(i32x4.bitmask(v128.and(i32x4.lt_u(parents, size), counted)));
    children = i32x4.add(children, v128.and(getLanes(column.childCount, first), counted));
    offsets = i32x4.add(offsets, i32x4.splat(4));
  }
  children = i32x4.add(children, highHalves(children, children));
  const childCount = i32x4.extract_lane(children, 0) + i32x4.extract_lane(children, 1);
  return (
    childCount == inside &&
    inside == end - top - 1 &&
    <u32>(parentOf(top) - top) >= <u32>(end - top)
  );
}

/**
 * Puts in `set` the first `size` slots from each live top, and all their ancestors, even if a member has been
 * reparented. Puts in `open` those of them that may have children outside it.
 */
export function chooseInstances(set: usize, open: usize, tops: usize, count: i32, size: i32): void {
  clearBits(set);
  clearBits(open);
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    let end = instanceEnd(top, size);
    if (end == top) continue;
    addRun(set, top, end - top);
    if (isSubtree(top, end)) end = top + 1;
    else addRun(open, top, end - top);
    for (let slot = top; slot < end; slot++) {
      for (let above = parentOf(slot); !hasBit(set, above); above = parentOf(above)) {
        addBit(set, above);
        addBit(open, above);
      }
    }
  }
}

/** What `endSweep` asks for: marks the children of swept nodes that the set leaves out. */
export function markLeftOut(set: usize, open: usize): void {
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const chosen = getBits(open, group);
    for (let slots = chosen ? chosen & dirtySlots(group) : 0; slots; slots &= slots - 1) {
      let child = getInt(column.firstChild, lowestSlot(group, slots));
      for (; child; child = getInt(column.nextSibling, child))
        if (!hasBit(set, child)) markSlot(child, INHERITED);
    }
  }
}
