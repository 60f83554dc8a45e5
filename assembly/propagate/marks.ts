// Marking slots stale. A mark is bits in the slot's `dirty` byte, a 1 in its group's byte of
// `dirtyGroups`, and ANY_DIRTY, which is set whenever a group has its 1. src/store/marks.ts does the
// same for the setters.

import { getByte, getInt, setByte, setState, slotEnd } from "../abi/access";
import { ALIVE, ANY_DIRTY, ANY_RELINKED, GROUP, MOVED, RELINKED, RESHAPED } from "../abi/constants";
import { column } from "../abi/layout";
import { bytesOf, dirtySlots, liveSlots, lowestSlot, unionOf } from "../abi/masks";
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

/** Marks some slots of a group. */
export function markAll(group: i32, slots: u64, marks: i32): void {
  const splat = i8x16.splat(<i8>marks);
  const dirty = column.dirty + group;
  v128.store(dirty, v128.or(v128.load(dirty, 0), v128.and(bytesOf(slots), splat)), 0);
  v128.store(dirty, v128.or(v128.load(dirty, 16), v128.and(bytesOf(slots >> 16), splat)), 16);
  v128.store(dirty, v128.or(v128.load(dirty, 32), v128.and(bytesOf(slots >> 32), splat)), 32);
  v128.store(dirty, v128.or(v128.load(dirty, 48), v128.and(bytesOf(slots >> 48), splat)), 48);
  setByte(column.dirtyGroups, group >> 6, 1);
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

/** A list with an entry for one slot in this many is marked without a look at each. */
const CROWDED = 16;

/** Marks the live nodes of a list, with MOVED or RESHAPED. */
export function markListed(list: usize, count: i32, marks: i32): void {
  noteMarks(marks);
  if (count * CROWDED < slotEnd()) {
    for (let i = 0; i < count; i++) markSlot(getInt(list, i), ifAlive(getInt(list, i), marks));
    return;
  }
  const dirty = column.dirty;
  const last = slotEnd();
  for (const end = list + (count << 2); list < end; list += 4) {
    const slot = min<u32>(load<u32>(list), last);
    setByte(dirty, slot, getByte(dirty, slot) | marks);
  }
  // One sweep then takes the marks off the free slots, and finds the groups.
  setByte(dirty, last, 0);
  for (let group = 0; group < last; group += GROUP) {
    if (!v128.any_true(unionOf(dirty + group))) continue;
    for (let free = dirtySlots(group) & ~liveSlots(group); free; free &= free - 1) {
      const slot = lowestSlot(group, free);
      setByte(dirty, slot, getByte(dirty, slot) & ~(MOVED | RESHAPED));
    }
    setByte(column.dirtyGroups, group >> 6, 1);
  }
}
