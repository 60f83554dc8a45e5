// The report stage. A change set has a bit for each slot, and a list of the groups that have any, so
// that its cost follows what changed. Each consumer of changes has a set of its own, which the passes
// add to, and which it empties when it likes.

import { getInt, getState, setInt, setState, uses } from "../abi/access";
import { CHANGE_SETS, RANGE_END, RANGE_START, SET_SIZES, USES_AREA } from "../abi/constants";
import { column } from "../abi/layout";
import { liveSlots, lowestSlot } from "../abi/masks";

// The wrapper reads the sizes of the first two sets.
/** What the next `update()` reports. */
const UNREPORTED = 0;
/** What the last one did. */
const REPORTED = 1;
/** What derive/singular.ts has still to look at. */
export const UNJUDGED = 2;


@inline
function bitsOf(set: i32, group: i32): usize {
  return column.changeBits + (group >> 3) * CHANGE_SETS + (set << 3);
}


@inline
export function addChanges(set: i32, group: i32, slots: u64): void {
  const before = load<u64>(bitsOf(set, group));
  store<u64>(bitsOf(set, group), before | slots);
  // Written either way and kept only for a new group: a branch here would be unpredictable.
  const size = sizeOf(set);
  setInt(column.changeGroups, size * CHANGE_SETS + set, group);
  setState(SET_SIZES + set, size + <i32>(before == 0));
}

/** Tells every consumer. `slots` has at least one. */
@inline
export function recordChanged(group: i32, slots: u64): void {
  addChanges(UNREPORTED, group, slots);
  if (uses(USES_AREA)) addChanges(UNJUDGED, group, slots);
}

/** How many groups a set has. */
@inline
export function sizeOf(set: i32): i32 {
  return getState(SET_SIZES + set);
}

/** Starts to empty a set, and returns how many groups it has. `takeSlots` must then be given each. */
@inline
export function takeSize(set: i32): i32 {
  const size = sizeOf(set);
  setState(SET_SIZES + set, 0);
  return size;
}


@inline
export function groupAt(set: i32, position: i32): i32 {
  return getInt(column.changeGroups, position * CHANGE_SETS + set);
}


@inline
export function takeSlots(set: i32, group: i32): u64 {
  const slots = load<u64>(bitsOf(set, group));
  store<u64>(bitsOf(set, group), 0);
  return slots;
}

/** Closes the change set. Returns how many live nodes it has; its range covers freed slots too. */
export function report(): i32 {
  for (let i = takeSize(REPORTED); i--;) takeSlots(REPORTED, groupAt(REPORTED, i));
  const size = takeSize(UNREPORTED);
  let nodeCount = 0;
  let start = size ? i32.MAX_VALUE : 0;
  let end = 0;
  for (let i = 0; i < size; i++) {
    const group = groupAt(UNREPORTED, i);
    const slots = takeSlots(UNREPORTED, group);
    const nodes = slots & liveSlots(group);
    store<u64>(bitsOf(REPORTED, group), nodes);
    setInt(column.changeGroups, i * CHANGE_SETS + REPORTED, group);
    nodeCount += <i32>popcnt(nodes);
    start = min(start, lowestSlot(group, slots));
    end = max(end, group + 64 - <i32>clz(slots));
  }
  setState(SET_SIZES + REPORTED, size);
  setState(RANGE_START, start);
  setState(RANGE_END, end);
  return nodeCount;
}

/** Writes the reported nodes to `out` in ascending order. Returns how many. */
export function listReported(out: usize): i32 {
  const end = getState(RANGE_END);
  let count = 0;
  for (let group = getState(RANGE_START) & ~63; group < end; group += 64) {
    for (let slots = load<u64>(bitsOf(REPORTED, group)); slots; slots &= slots - 1) {
      setInt(out, count++, lowestSlot(group, slots));
    }
  }
  return count;
}
