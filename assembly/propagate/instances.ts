// Making the matrices of some instances fresh, while the rest of the scene stays stale.

import { getLanes, getInt, hasFlag, parentOf, slotEnd } from "../abi/access";
import { addBit, addRun, clearBits, getBits, hasBit } from "../abi/bits";
import { claim, Holder } from "../abi/claims";
import { ALIVE, GROUP, INHERITED } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { dirtySlots, lowestSlot } from "../abi/masks";
import { highHalves, zero } from "../math/lanes";
import { markSlot } from "./marks";
import { freshenOnce } from "./read";
import { endSweep, isClean, refresh, sweep } from "./refresh";

/** A sweep that skips this many slots costs about as much as reading one node by itself. */
const READ_SHARE = 512;
/** From this share of the scene, choosing costs more than it saves. */
const MOST: f64 = 0.875;

/**
 * Where the slots to compute end. They take in the rest of an instance if that is small, since a whole
 * one is quicker to choose. Destroying its last members may have freed some.
 */
function endOf(top: i32, size: i32): i32 {
  if (!hasFlag(top, ALIVE)) return top;
  const whole = getInt(column.member, top);
  return min(top + (whole > size && whole <= 2 * size ? whole : size), slotEnd());
}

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
 * Puts in `set` the instances' slots and all their ancestors, wherever a member may have been moved to.
 * Puts in `open` those of them that may have children outside it.
 */
function choose(set: usize, open: usize, tops: usize, count: i32, size: i32): void {
  clearBits(set);
  clearBits(open);
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    let end = endOf(top, size);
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
function markLeftOut(set: usize, open: usize): void {
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const chosen = getBits(open, group);
    for (let slots = chosen ? chosen & dirtySlots(group) : 0; slots; slots &= slots - 1) {
      let child = getInt(column.firstChild, lowestSlot(group, slots));
      for (; child; child = getInt(column.nextSibling, child))
        if (!hasBit(set, child)) markSlot(child, INHERITED);
    }
  }
}

/** Makes the matrices fresh of the first `size` slots from each live top of a list. */
export function freshenInstances(tops: usize, count: i32, size: i32): void {
  if (isClean()) return;
  const share = (<f64>count * size) / slotEnd();
  if (share * READ_SHARE < 1) {
    clearBits(claim(shared.known, Holder.Fresh));
    for (let i = 0; i < count; i++) {
      const top = getInt(tops, i);
      for (let slot = endOf(top, size); slot-- > top;) if (hasFlag(slot, ALIVE)) freshenOnce(slot);
    }
    return;
  }
  if (share >= MOST) {
    refresh();
    return;
  }
  const set = shared.candidates;
  choose(set, shared.wanted, tops, count, size);
  if (!sweep(set)) return;
  markLeftOut(set, shared.wanted);
  endSweep(set);
}
