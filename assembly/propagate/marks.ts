// Marking slots stale. A mark is bits in the slot's `dirty` byte, a 1 in its group's byte of
// `dirtyGroups`, and ANY_DIRTY, which is set whenever a group has its 1. src/store/marks.ts does the
// same for the setters.

import { getByte, getInt, setByte, setState } from "../abi/access";
import { ALIVE, ANY_DIRTY, ANY_RELINKED, RELINKED } from "../abi/constants";
import { column } from "../abi/layout";
import { zero } from "../math/lanes";

/** Follows the calls of `markSlot` in a loop. */
@inline
export function noteMarks(marks: i32): void {
  setState(ANY_DIRTY, 1);
  if (marks & RELINKED) setState(ANY_RELINKED, 1);
}


@inline
export function markSlot(slot: i32, marks: i32): void {
  setByte(column.dirty, slot, getByte(column.dirty, slot) | marks);
  setByte(column.dirtyGroups, slot >> 6, 1);
}

export function mark(slot: i32, marks: i32): void {
  markSlot(slot, marks);
  noteMarks(marks);
}

/** `marks` for a live node, and none for a free slot. */
@inline
function ifAlive(slot: i32, marks: i32): i32 {
  return marks & (load<i8>(column.flags + slot) >> ctz(ALIVE));
}

/** Marks the live slots of a range. */
export function markRange(start: i32, end: i32, marks: i32): void {
  const splat = i8x16.splat(<i8>marks);
  for (; start < end && start & 15; start++) markSlot(start, ifAlive(start, marks));
  for (; start + 16 <= end; start += 16) {
    const live = i8x16.lt_s(v128.load(column.flags + start), zero());
    v128.store(
      column.dirty + start,
      v128.or(v128.load(column.dirty + start), v128.and(splat, live)),
    );
    setByte(column.dirtyGroups, start >> 6, 1);
  }
  for (; start < end; start++) markSlot(start, ifAlive(start, marks));
  noteMarks(marks);
}

/** Marks the live nodes of a list. */
export function markListed(list: usize, count: i32, marks: i32): void {
  for (let i = 0; i < count; i++) {
    const slot = getInt(list, i);
    markSlot(slot, ifAlive(slot, marks));
  }
  noteMarks(marks);
}
