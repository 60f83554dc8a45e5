// Keeping previous poses, and marking the nodes whose displayed pose depends on the tick's fraction.

import { getByte, getInt, getLanes, hasFlag, setByte, uses } from "../abi/access";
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
import { column, is3d, previous, shared } from "../abi/layout";
import { bitsOfLanes, dirtySlots, slotsWithBit } from "../abi/masks";
import { currentTurn, previousTurn, turnCount } from "../local/inputs";
import { isBetweenTicks } from "../local/ticks";
import { mark, markAll } from "./marks";
import { nextInSubtree } from "./subtrees";

/** Given one column of the pose, its previous values, and a range of slots. */
type Visitor = (current: usize, before: usize, start: i32, end: i32) => u64;

/** Visits each column of the position, and returns the union of the results. */
function visitPosition(visit: Visitor, start: i32, end: i32): u64 {
  const slots = visit(column.x, previous.x, start, end) | visit(column.y, previous.y, start, end);
  return is3d ? slots | visit(column.z, previous.z, start, end) : slots;
}

/** The same for the scale and the rotation. */
function visitShape(visit: Visitor, start: i32, end: i32): u64 {
  let slots = visit(column.scaleX, previous.scaleX, start, end);
  slots |= visit(column.scaleY, previous.scaleY, start, end);
  if (!is3d) return slots | visit(column.angle, previous.angle, start, end);
  for (let which = 0; which < turnCount(); which++)
    slots |= visit(currentTurn(which), previousTurn(which), start, end);
  return slots | visit(column.scaleZ, previous.scaleZ, start, end);
}

/** The slots of a group whose value is not its previous one. */
function changedSlots(current: usize, before: usize, first: i32, end: i32): u64 {
  let slots: u64 = 0;
  do {
    const sixteen = bitsOfLanes(
      f32x4.ne(getLanes(current, first), getLanes(before, first)),
      f32x4.ne(getLanes(current + 16, first), getLanes(before + 16, first)),
      f32x4.ne(getLanes(current + 32, first), getLanes(before + 32, first)),
      f32x4.ne(getLanes(current + 48, first), getLanes(before + 48, first)),
    );
    slots |= sixteen << first;
  } while ((first += 16) < end);
  return slots;
}

/** The slots of a group whose rotation or scale is not their previous one. */
export function turningSlots(group: i32): u64 {
  return visitShape(changedSlots, group, group + GROUP);
}

/** Marks the nodes of a range of groups that are on their way from one pose to another. */
export function markBlended(start: i32, end: i32): void {
  for (let group = start; group < end; group += GROUP) {
    let blended = slotsWithBit(column.flags + group, BLENDED);
    // Out of view, nodes stay stale from frame to frame, and need no comparing.
    if (blended) blended &= ~slotsWithBit(column.dirty + group, STALE_LOCAL);
    if (!blended) continue;
    const open = is3d ? blended : blended & ~dirtySlots(group);
    const moved = open ? open & visitPosition(changedSlots, group, group + GROUP) : 0;
    // In 2D, computing all of a plain local matrix costs no more than finding out that it has only moved.
    const doubtful = is3d ? open : open ^ moved;
    let reshaped = blended ^ doubtful;
    if (doubtful) reshaped |= doubtful & turningSlots(group);
    if (reshaped) markAll(group, reshaped, STALE_LOCAL);
    if (moved & ~reshaped) markAll(group, moved, STALE_ORIGIN);
  }
}

function keepRange(current: usize, before: usize, start: i32, end: i32): u64 {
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
    visitPosition(keepRange, start, group);
    visitShape(keepRange, start, group);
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
