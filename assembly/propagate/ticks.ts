// Keeping previous poses, and marking the nodes whose displayed pose depends on the tick's fraction.

import { getByte, getFour, getInt, hasFlag, setByte } from "../abi/access";
import { BLENDED, GROUP, INTERPOLATED, RESHAPED, STALE_LOCAL } from "../abi/constants";
import { column, is3d, previous, usesQuaternions } from "../abi/layout";
import { anyWith, blocksOf, dirtySlots, lowestSlot, slotsWithBit } from "../abi/masks";
import { isBetweenTicks } from "../local/ticks";
import { mark, markAll } from "./marks";

/** Given one column of the pose, its previous values, and two numbers of the caller's. */
type Visitor = (current: usize, before: usize, a: i32, b: i32) => i32;

/** Visits each column of the pose but x and y, and returns the union of the results. */
function visitRest(visit: Visitor, a: i32, b: i32): i32 {
  let bits = visit(column.scaleX, previous.scaleX, a, b);
  bits |= visit(column.scaleY, previous.scaleY, a, b);
  if (!usesQuaternions) bits |= visit(column.angle, previous.angle, a, b);
  if (!is3d) return bits;
  bits |= visit(column.z, previous.z, a, b) | visit(column.scaleZ, previous.scaleZ, a, b);
  if (!usesQuaternions) {
    bits |= visit(column.rotationX, previous.rotationX, a, b);
    return bits | visit(column.rotationY, previous.rotationY, a, b);
  }
  bits |= visit(column.quaternionX, previous.quaternionX, a, b);
  bits |= visit(column.quaternionY, previous.quaternionY, a, b);
  bits |= visit(column.quaternionZ, previous.quaternionZ, a, b);
  return bits | visit(column.quaternionW, previous.quaternionW, a, b);
}


@inline
function changedLanes(current: usize, before: usize, first: i32): v128 {
  return f32x4.ne(getFour(current, first), getFour(before, first));
}

/** A bit for each of `count` slots, up to 32, whose value is not its previous one. */
function changedSlots(current: usize, before: usize, first: i32, count: i32): i32 {
  let slots = 0;
  do slots = (slots << 4) | i32x4.bitmask(changedLanes(current, before, first + (count -= 4)));
  while (count);
  return slots;
}

/** Those of some slots of a group whose pose is not their previous one. */
@inline
function slotsUnderWay(group: i32, slots: u64): u64 {
  let found: u64 = 0;
  let blocks = blocksOf(slots);
  do {
    const first = lowestSlot(group, blocks);
    const moved = v128.or(
      changedLanes(column.x, previous.x, first),
      changedLanes(column.y, previous.y, first),
    );
    found |= (<u64>i32x4.bitmask(moved)) << first;
  } while ((blocks &= blocks - 1));
  // Most have moved, which spares a look at the other columns.
  const still = slots & ~found;
  if (<u32>still) found |= <u32>visitRest(changedSlots, group, 32);
  if (still >> 32) found |= (<u64>visitRest(changedSlots, group + 32, 32)) << 32;
  return found & slots;
}

/** Marks the nodes of a range of groups that are on their way from one pose to another. */
export function markBlended(start: i32, end: i32): void {
  for (let group = start; group < end; group += GROUP) {
    const blended = slotsWithBit(column.flags + group, BLENDED);
    if (!blended) continue;
    // Out of view, nodes stay stale from frame to frame, and need no comparing.
    const fresh = blended & ~dirtySlots(group);
    const slots = fresh ? (blended ^ fresh) | slotsUnderWay(group, fresh) : blended;
    if (slots) markAll(group, slots, STALE_LOCAL);
  }
}

function keepRange(current: usize, before: usize, start: i32, end: i32): i32 {
  memory.copy(before + (start << 2), current + (start << 2), (end - start) << 2);
  return 0;
}

/** Makes the poses of a range of groups the previous ones. The fraction is about to become 1. */
export function keepPoses(start: i32, end: i32): void {
  if (isBetweenTicks()) markBlended(start, end);
  for (let group = start; start < end; start = group += GROUP) {
    for (; group < end && anyWith(column.flags + group, INTERPOLATED); group += GROUP) {
      for (let flags = column.flags + group; flags < column.flags + group + GROUP; flags += 16) {
        const kept = v128.and(v128.load(flags), i8x16.splat(<i8>INTERPOLATED));
        v128.store(flags, v128.or(v128.load(flags), i16x8.shl(kept, ctz(BLENDED / INTERPOLATED))));
      }
    }
    if (group == start) continue;
    keepRange(column.x, previous.x, start, group);
    keepRange(column.y, previous.y, start, group);
    visitRest(keepRange, start, group);
  }
}

/** Displays a node at its current pose until the next tick. */
export function teleport(node: i32): void {
  if (!hasFlag(node, BLENDED)) return;
  setByte(column.flags, node, getByte(column.flags, node) & ~BLENDED);
  if (isBetweenTicks()) mark(node, RESHAPED);
}

export function teleportListed(list: usize, count: i32): void {
  for (let i = 0; i < count; i++) teleport(getInt(list, i));
}
