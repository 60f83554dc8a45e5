// Marking slots stale. A mark is bits in the slot's `dirty` byte, a 1 in its group's byte of
// `dirtyGroups`, and ANY_DIRTY, which is set whenever a group has its 1. src/store/marks.ts does the
// same for the setters.

import { getByte, getInt, hasFlag, setByte, setState, slotEnd } from "../abi/access";
import { ALIVE, ANY_DIRTY, ANY_RELINKED, GROUP, MOVED, RELINKED, RESHAPED } from "../abi/constants";
import { column } from "../abi/layout";
import { bytesOf, dirtySlots, liveSlots, lowestSlot } from "../abi/masks";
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
  for (let first = 0; first < GROUP; first += 16) {
    const dirty = column.dirty + group + first;
    const added = v128.and(bytesOf(slots >> first), i8x16.splat(<i8>marks));
    v128.store(dirty, v128.or(v128.load(dirty), added));
  }
  setByte(column.dirtyGroups, group >> 6, 1);
  noteMarks(marks);
}

/** Marks the live slots of a range. */
export function markRange(start: i32, end: i32, marks: i32): void {
  for (; start < end; start = (start | 63) + 1) {
    const slots = (u64.MAX_VALUE >> (GROUP - min(end - start, GROUP))) << start;
    markAll(start & ~63, slots & liveSlots(start & ~63), marks);
  }
}

/** A list with an entry for one slot in this many is marked without a look at each, in 0.6 of the time. */
const CROWDED = 16;

/** Marks the live nodes of a list, with MOVED or RESHAPED. */
export function markListed(list: usize, count: i32, marks: i32): void {
  noteMarks(marks);
  if (count * CROWDED < slotEnd()) {
    for (let i = 0; i < count; i++)
      if (hasFlag(getInt(list, i), ALIVE)) markSlot(getInt(list, i), marks);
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
    const marked = dirtySlots(group);
    if (!marked) continue;
    for (let free = marked & ~liveSlots(group); free; free &= free - 1) {
      const slot = lowestSlot(group, free);
      setByte(dirty, slot, getByte(dirty, slot) & ~(MOVED | RESHAPED));
    }
    setByte(column.dirtyGroups, group >> 6, 1);
  }
}

/** The first group after this one that may have a mark, or −1. */
@inline
export function nextMarked(group: i32): i32 {
  for (group += GROUP; group < slotEnd(); group += 16 * GROUP) {
    const groups = i8x16.bitmask(i8x16.ne(v128.load(column.dirtyGroups + (group >> 6)), zero()));
    if (groups) return group + ctz(groups) * GROUP;
  }
  return -1;
}
