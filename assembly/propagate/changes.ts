// The report stage. A change set has a bit for each slot, and a list of the groups that have any, so
// that its cost follows what changed. The passes add to one set, RECENT. Each consumer has a set of
// its own, which `catchUp` adds those changes to, and which it empties when it likes.

import { getInt, getState, setInt, setState, uses } from "../abi/access";
import { CHANGE_SETS, RANGE_END, RANGE_START, SET_SIZES, USES_AREA } from "../abi/constants";
import { column } from "../abi/layout";
import { liveSlots, lowestSlot } from "../abi/masks";

const RECENT = 0;
/** What the next `update()` reports. */
const UNREPORTED = 1;
/** What the last one did. */
const REPORTED = 2;
/** What derive/singular.ts has still to look at. */
export const UNJUDGED = 3;


@inline
function bitsOf(set: i32, group: i32): usize {
  return column.changeBits + (group >> 3) * CHANGE_SETS + (set << 3);
}


@inline
export function addChanges(set: i32, group: i32, slots: u64): void {
  const before = load<u64>(bitsOf(set, group));
  store<u64>(bitsOf(set, group), before | slots);
  // Written either way and kept only for a new group: a branch here would be unpredictable.
  const size = getState(SET_SIZES + set);
  setInt(column.changeGroups, size * CHANGE_SETS + set, group);
  setState(SET_SIZES + set, size + <i32>(before == 0));
}

/** `slots` has at least one. */
@inline
export function recordChanged(group: i32, slots: u64): void {
  addChanges(RECENT, group, slots);
}

/** Takes a group off the list of a set, for `takeSlots`. Returns −1 if the set is empty. */
@inline
export function takeGroup(set: i32): i32 {
  const size = getState(SET_SIZES + set) - 1;
  if (size < 0) return -1;
  setState(SET_SIZES + set, size);
  return getInt(column.changeGroups, size * CHANGE_SETS + set);
}


@inline
export function takeSlots(set: i32, group: i32): u64 {
  const slots = load<u64>(bitsOf(set, group));
  store<u64>(bitsOf(set, group), 0);
  return slots;
}

/** Hands the recent changes to every consumer. */
export function catchUp(): void {
  const judges = uses(USES_AREA);
  for (let group: i32; (group = takeGroup(RECENT)) >= 0;) {
    const slots = takeSlots(RECENT, group);
    addChanges(UNREPORTED, group, slots);
    if (judges) addChanges(UNJUDGED, group, slots);
  }
}

/** Closes the change set. Returns how many live nodes it has; its range covers freed slots too. */
export function report(): i32 {
  let group: i32;
  while ((group = takeGroup(REPORTED)) >= 0) takeSlots(REPORTED, group);
  if (getState(SET_SIZES + RECENT)) catchUp();
  let nodeCount = 0;
  let start = i32.MAX_VALUE;
  let end = 0;
  while ((group = takeGroup(UNREPORTED)) >= 0) {
    const slots = takeSlots(UNREPORTED, group);
    const nodes = slots & liveSlots(group);
    if (nodes) addChanges(REPORTED, group, nodes);
    nodeCount += <i32>popcnt(nodes);
    start = min(start, lowestSlot(group, slots));
    end = max(end, group + 64 - <i32>clz(slots));
  }
  setState(RANGE_START, min(start, end));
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
