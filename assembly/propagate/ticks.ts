// Keeping previous poses, and marking the nodes whose displayed pose depends on the tick's fraction.

import { getByte, getFour, getInt, hasFlag, setByte, setFour } from "../abi/access";
import { BLENDED, GROUP, INTERPOLATED, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, previous, usesQuaternions } from "../abi/layout";
import { unionOf } from "../abi/masks";
import { isBetweenTicks } from "../local/ticks";
import { zero } from "../math/lanes";
import { mark, noteMarks } from "./marks";

/** With the constant `keeps`, also makes the current values the previous ones. */
@inline
function changedFour(current: usize, before: usize, first: i32, keeps: bool): v128 {
  const now = getFour(current, first);
  const changed = f32x4.ne(now, getFour(before, first));
  if (keeps) setFour(before, first, now);
  return changed;
}

/** All ones in the byte of each of sixteen slots whose value is not its previous one. */
@inline
function changed(current: usize, before: usize, first: i32, keeps: bool): v128 {
  const low = i16x8.narrow_i32x4_s(
    changedFour(current, before, first, keeps),
    changedFour(current, before, first + 4, keeps),
  );
  const high = i16x8.narrow_i32x4_s(
    changedFour(current, before, first + 8, keeps),
    changedFour(current, before, first + 12, keeps),
  );
  return i8x16.narrow_i16x8_s(low, high);
}

function compareColumn(current: usize, before: usize, first: i32, keeps: bool): v128 {
  return changed(current, before, first, keeps);
}

/** The marks that sixteen slots need when the fraction changes. */
@inline
function compare(first: i32, keeps: bool): v128 {
  let moved = v128.or(
    changed(column.x, previous.x, first, keeps),
    changed(column.y, previous.y, first, keeps),
  );
  let reshaped = changed(column.scaleX, previous.scaleX, first, keeps);
  reshaped = v128.or(reshaped, changed(column.scaleY, previous.scaleY, first, keeps));
  if (!usesQuaternions)
    reshaped = v128.or(reshaped, changed(column.angle, previous.angle, first, keeps));
  if (is3d) {
    moved = v128.or(moved, compareColumn(column.z, previous.z, first, keeps));
    reshaped = v128.or(reshaped, compareColumn(column.scaleZ, previous.scaleZ, first, keeps));
    if (usesQuaternions) {
      reshaped = v128.or(
        reshaped,
        compareColumn(column.quaternionX, previous.quaternionX, first, keeps),
      );
      reshaped = v128.or(
        reshaped,
        compareColumn(column.quaternionY, previous.quaternionY, first, keeps),
      );
      reshaped = v128.or(
        reshaped,
        compareColumn(column.quaternionZ, previous.quaternionZ, first, keeps),
      );
      reshaped = v128.or(
        reshaped,
        compareColumn(column.quaternionW, previous.quaternionW, first, keeps),
      );
    } else {
      reshaped = v128.or(
        reshaped,
        compareColumn(column.rotationX, previous.rotationX, first, keeps),
      );
      reshaped = v128.or(
        reshaped,
        compareColumn(column.rotationY, previous.rotationY, first, keeps),
      );
    }
  }
  return v128.or(
    v128.and(moved, i8x16.splat(<i8>MOVED)),
    v128.and(reshaped, i8x16.splat(<i8>RESHAPED)),
  );
}


@inline
function visit(start: i32, end: i32, keeps: bool, marksThem: bool): void {
  const blended = i8x16.splat(<i8>BLENDED);
  const interpolated = i8x16.splat(<i8>INTERPOLATED);
  for (let group = start; group < end; group += GROUP) {
    if (!v128.any_true(v128.and(unionOf(column.flags + group), interpolated))) continue;
    let all = zero();
    for (let first = group; first < group + GROUP; first += 16) {
      const flags = v128.load(column.flags + first);
      if (!keeps) {
        // Out of view, nodes stay stale from frame to frame, and need no more marks.
        const isFresh = i8x16.eq(
          v128.and(v128.load(column.dirty + first), i8x16.splat(<i8>RESHAPED)),
          zero(),
        );
        if (!v128.any_true(v128.and(v128.and(flags, blended), isFresh))) continue;
      }
      const marks = v128.and(compare(first, keeps), i8x16.eq(v128.and(flags, blended), blended));
      if (keeps) {
        const kept = v128.and(i8x16.eq(v128.and(flags, interpolated), interpolated), blended);
        v128.store(column.flags + first, v128.or(flags, kept));
      }
      if (!marksThem) continue;
      v128.store(column.dirty + first, v128.or(v128.load(column.dirty + first), marks));
      all = v128.or(all, marks);
    }
    if (!v128.any_true(all)) continue;
    setByte(column.dirtyGroups, group >> 6, 1);
    noteMarks(MOVED);
  }
}

/** Marks the nodes of a range of groups that are on their way from one pose to another. */
export function markBlended(start: i32, end: i32): void {
  visit(start, end, false, true);
}

/** Makes the poses of a range of groups the previous ones. The fraction is about to become 1. */
export function keepPoses(start: i32, end: i32): void {
  visit(start, end, true, isBetweenTicks());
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
