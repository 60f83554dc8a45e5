// The change set: one bit for each slot, with a list of the groups that have any, so that the cost
// follows what changed. Every pass adds to `pending`; only `report` moves that to `reported`.

import { PENDING_GROUPS, RANGE_END, RANGE_START, REPORTED_GROUPS } from "./flags";
import { at, getInt, setInt } from "./layout";
import { liveSlots, lowestSlot } from "./masks";


@inline
function bitsOf(column: usize, group: i32): usize {
  return column + (group >> 3);
}


@inline
export function recordChanged(group: i32, slots: u64): void {
  const before = load<u64>(bitsOf(at.pending, group));
  store<u64>(bitsOf(at.pending, group), before | slots);
  // Written either way and kept only for a new group: a branch here would be unpredictable.
  const count = getInt(at.counters, PENDING_GROUPS);
  setInt(at.pendingGroups, count, group);
  setInt(at.counters, PENDING_GROUPS, count + <i32>(before == 0));
}

/** Closes the change set. Returns how many live nodes it has; its range covers freed slots too. */
export function report(): i32 {
  for (let i = getInt(at.counters, REPORTED_GROUPS) - 1; i >= 0; i--) {
    store<u64>(bitsOf(at.reported, getInt(at.reportedGroups, i)), 0);
  }
  const groupCount = getInt(at.counters, PENDING_GROUPS);
  let nodeCount = 0;
  let start = groupCount ? i32.MAX_VALUE : 0;
  let end = 0;
  for (let i = 0; i < groupCount; i++) {
    const group = getInt(at.pendingGroups, i);
    const slots = load<u64>(bitsOf(at.pending, group));
    const nodes = slots & liveSlots(group);
    store<u64>(bitsOf(at.pending, group), 0);
    store<u64>(bitsOf(at.reported, group), nodes);
    setInt(at.reportedGroups, i, group);
    nodeCount += <i32>popcnt(nodes);
    start = min(start, lowestSlot(group, slots));
    end = max(end, group + 64 - <i32>clz(slots));
  }
  setInt(at.counters, PENDING_GROUPS, 0);
  setInt(at.counters, REPORTED_GROUPS, groupCount);
  setInt(at.counters, RANGE_START, start);
  setInt(at.counters, RANGE_END, end);
  return nodeCount;
}

/** Writes the reported nodes to `out` in ascending order. Returns how many. */
export function listReported(out: usize): i32 {
  const end = getInt(at.counters, RANGE_END);
  let count = 0;
  for (let group = getInt(at.counters, RANGE_START) & ~63; group < end; group += 64) {
    for (let slots = load<u64>(bitsOf(at.reported, group)); slots; slots &= slots - 1) {
      setInt(out, count++, lowestSlot(group, slots));
    }
  }
  return count;
}
