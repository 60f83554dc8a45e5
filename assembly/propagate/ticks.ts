// Keeping previous poses, and marking the nodes whose displayed pose depends on the tick's fraction.

import { getByte, getLanes, getInt, hasFlag, setByte, uses } from "../abi/access";
import { addBit, clearBits, hasBit } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import {
  ALIVE,
  BLENDED,
  GROUP,
  INTERPOLATED,
  RESHAPED,
  STALE_LOCAL,
  STALE_ORIGIN,
  USES_TICKS,
} from "../abi/constants";
import { column, is3d, previous, shared, usesQuaternions } from "../abi/layout";
import { bitsOfLanes, blocksOf, dirtySlots, lowestSlot, slotsWithBit } from "../abi/masks";
import { isBetweenTicks } from "../local/ticks";
import { mark, markAll } from "./marks";
import { nextInSubtree } from "./subtrees";

/** Given one column of the pose, its previous values, and two numbers of the caller's. */
type Visitor = (current: usize, before: usize, a: i32, b: i32) => i32;

/** Visits each column of the pose but the position, and returns the union of the results. */
function visitRest(visit: Visitor, a: i32, b: i32): i32 {
  let bits = visit(column.scaleX, previous.scaleX, a, b);
  bits |= visit(column.scaleY, previous.scaleY, a, b);
  if (!usesQuaternions) bits |= visit(column.angle, previous.angle, a, b);
  if (!is3d) return bits;
  bits |= visit(column.scaleZ, previous.scaleZ, a, b);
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
function changedLanes(current: usize, before: usize, first: i32, ahead: i32 = 0): v128 {
  return f32x4.ne(getLanes(current, first, ahead), getLanes(before, first, ahead));
}

/** A bit for each of `count` slots, 16 or 32, whose value is not its previous one. */
function changedSlots(current: usize, before: usize, first: i32, count: i32): i32 {
  let slots = 0;
  do {
    const at = first + (count -= 16);
    const sixteen = bitsOfLanes(
      changedLanes(current, before, at, 0),
      changedLanes(current, before, at, 4),
      changedLanes(current, before, at, 8),
      changedLanes(current, before, at, 12),
    );
    slots = (slots << 16) | (<i32>sixteen);
  } while (count);
  return slots;
}

/** Those of some slots of a group whose rotation or scale is not their previous one. */
function reshapedSlots(group: i32, slots: u64): u64 {
  let found: u64 = 0;
  if (<u32>slots) found = <u32>visitRest(changedSlots, group, 32);
  if (slots >> 32) found |= (<u64>visitRest(changedSlots, group + 32, 32)) << 32;
  return found & slots;
}

/** The same for the position. `slots` has at least one. */
@inline
function movedSlots(group: i32, slots: u64): u64 {
  let found: u64 = 0;
  let blocks = blocksOf(slots);
  do {
    const first = lowestSlot(group, blocks);
    let moved = v128.or(
      changedLanes(column.x, previous.x, first),
      changedLanes(column.y, previous.y, first),
    );
    if (is3d) moved = v128.or(moved, changedLanes(column.z, previous.z, first));
    found |= (<u64>i32x4.bitmask(moved)) << first;
  } while ((blocks &= blocks - 1));
  return found & slots;
}

/** Marks the nodes of a range of groups that are on their way from one pose to another. */
export function markBlended(start: i32, end: i32): void {
  for (let group = start; group < end; group += GROUP) {
    // Out of view, nodes stay stale from frame to frame, and need no comparing.
    let blended = slotsWithBit(column.flags + group, BLENDED);
    if (blended) blended &= ~slotsWithBit(column.dirty + group, STALE_LOCAL);
    if (!blended) continue;
    const open = is3d ? blended : blended & ~dirtySlots(group);
    const moved = open ? movedSlots(group, open) : 0;
    // In 2D, computing all of a plain local matrix costs no more than finding out that it has only moved.
    const doubtful = is3d ? open : open ^ moved;
    const reshaped = (blended ^ doubtful) | (doubtful ? reshapedSlots(group, doubtful) : 0);
    if (reshaped) markAll(group, reshaped, STALE_LOCAL);
    if (moved & ~reshaped) markAll(group, moved, STALE_ORIGIN);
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
    for (; group < end; group += GROUP) {
      const flags = column.flags + group;
      const interpolated = slotsWithBit(flags, INTERPOLATED);
      // `keepWorld` lends a previous pose to a node that is not interpolated, for one tick.
      for (let slots = interpolated ^ slotsWithBit(flags, BLENDED); slots; slots &= slots - 1)
        setByte(flags, <i32>ctz(slots), getByte(flags, <i32>ctz(slots)) ^ BLENDED);
      if (!interpolated) break;
    }
    if (group == start) continue;
    keepRange(column.x, previous.x, start, group);
    keepRange(column.y, previous.y, start, group);
    if (is3d) keepRange(column.z, previous.z, start, group);
    visitRest(keepRange, start, group);
  }
}

/** Displays a node at its current pose until the next tick. */
export function teleport(node: i32): void {
  if (!hasFlag(node, BLENDED)) return;
  setByte(column.flags, node, getByte(column.flags, node) & ~BLENDED);
  if (isBetweenTicks()) mark(node, RESHAPED);
}

/** The same for the subtrees of a list's nodes. Where those overlap, each node is visited once. */
export function teleportListed(list: usize, count: i32): void {
  if (!uses(USES_TICKS)) return;
  const visited = claim(shared.known, Holder.Visited);
  const mayOverlap = count > 1;
  if (mayOverlap) clearBits(visited);
  for (let i = 0; i < count; i++) {
    const top = getInt(list, i);
    if (!hasFlag(top, ALIVE)) continue;
    let node = top;
    let child: i32;
    do {
      teleport(node);
      child = getInt(column.firstChild, node);
      if (!child || !mayOverlap) continue;
      if (hasBit(claimed(visited, Holder.Visited), node)) child = 0;
      addBit(visited, node);
    } while ((node = nextInSubtree(child, node, top)));
  }
}
