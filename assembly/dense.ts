// The pass for many changes: sweeps all slots, a group at a time, in the rounds of rounds.ts.
// Which slots of a group need a step is a 64-bit mask, so no branch depends on a single node.

import { recordChanged } from "./changes";
import { GROUP, INPUTS, LISTED, RELINKED, ROTATION } from "./flags";
import { zero } from "./lanes";
import { at, getByte, getInt, is3d, setByte } from "./layout";
import { updateLocals, updateWholeGroup } from "./locals";
import { dirtySlots, intersectionOf, liveSlots, lowestSlot, slotsEqualTo, unionOf } from "./masks";
import { clearWorld, updateWorld } from "./matrices";
import { assignRounds, LAST_ROUND } from "./rounds";
import { listSubtree, unlist } from "./subtrees";
import { updateWorlds } from "./worlds";

/** Empties the freed slots, and finds the rounds of everything that has a new place in the tree. */
function settleRelinked(slotCount: i32): void {
  let start = slotCount;
  for (let group = 0; group < slotCount; group += GROUP) {
    for (let slots = dirtySlots(group); slots; slots &= slots - 1) {
      const index = lowestSlot(group, slots);
      if ((getByte(at.dirty, index) & (RELINKED | LISTED)) != RELINKED) continue;
      start = listSubtree(index, start);
    }
    for (let freed = dirtySlots(group) & ~liveSlots(group); freed; freed &= freed - 1) {
      clearWorld(lowestSlot(group, freed));
    }
  }
  assignRounds(start, slotCount);
  unlist(start, slotCount);
}


@inline
function dirtyBlocks(marks: v128): u32 {
  return i32x4.bitmask(i32x4.eq(marks, zero())) ^ 15;
}


@inline
function updateGroupLocals(group: i32): void {
  const dirty = at.dirty + group;
  const inputs = i8x16.splat(<i8>INPUTS);
  const a = v128.and(v128.load(dirty, 0), inputs);
  const b = v128.and(v128.load(dirty, 16), inputs);
  const c = v128.and(v128.load(dirty, 32), inputs);
  const d = v128.and(v128.load(dirty, 48), inputs);
  const all = v128.or(v128.or(a, b), v128.or(c, d));
  const marks = i64x2.extract_lane(all, 0) | i64x2.extract_lane(all, 1);
  if (!marks) return;
  const blocks =
    dirtyBlocks(a) | (dirtyBlocks(b) << 4) | (dirtyBlocks(c) << 8) | (dirtyBlocks(d) << 12);
  updateLocals(group, blocks, <u32>(marks | (marks >> 32)));
}

/** Spreads staleness to `members`, whose parents are done or among them, and recomputes those. */
function propagate(group: i32, members: u64): void {
  let stale = members & dirtySlots(group);
  if (stale != members) {
    for (let clean = members ^ stale; clean; clean &= clean - 1) {
      const index = lowestSlot(group, clean);
      setByte(at.dirty, index, getByte(at.dirty, getInt(at.parent, index)));
    }
    stale = members & dirtySlots(group);
  }
  updateWorlds(group, stale);
}


@inline
function inRound(group: i32, round: i32): u64 {
  return slotsEqualTo(at.round + group, i8x16.splat(<i8>round));
}

/** The usual case in a busy scene: every slot is a node of round 0, and has been turned. */
@inline
function isAllTurned(group: i32): bool {
  // Each test ends in the top bit of a byte, where ALIVE already is.
  const turned = i16x8.shl(intersectionOf(at.dirty + group), 7 - ctz(ROTATION));
  const early = i8x16.eq(unionOf(at.round + group), zero());
  const all = v128.and(v128.and(turned, early), intersectionOf(at.flags + group));
  return i8x16.bitmask(all) == 0xffff;
}

/** Computes every stale local matrix, and round 0. Returns how many nodes are in later rounds. */
function firstSweep(slotCount: i32): i32 {
  let waiting = 0;
  for (let group = 0; group < slotCount; group += GROUP) {
    if (isAllTurned(group)) {
      updateWholeGroup(group);
      updateWorlds(group, u64.MAX_VALUE);
      continue;
    }
    updateGroupLocals(group);
    const live = liveSlots(group);
    const members = live & inRound(group, 0);
    waiting += <i32>popcnt(live ^ members);
    propagate(group, members);
  }
  return waiting;
}

/** Returns how many nodes the round has. A free slot is in round 0, as it has no parent. */
function laterSweep(slotCount: i32, round: i32): i32 {
  let count = 0;
  for (let group = 0; group < slotCount; group += GROUP) {
    const members = inRound(group, round);
    count += <i32>popcnt(members);
    if (members) propagate(group, members);
  }
  return count;
}

function followLastRound(slotCount: i32): void {
  let start = slotCount;
  for (let group = 0; group < slotCount; group += GROUP) {
    for (let slots = inRound(group, LAST_ROUND); slots; slots &= slots - 1) {
      const index = lowestSlot(group, slots);
      if (getByte(at.dirty, index) | getByte(at.dirty, getInt(at.parent, index))) {
        start = listSubtree(index, start);
      }
    }
  }
  for (; start < slotCount; start++) updateWorld(getInt(at.work, start), is3d);
}

export function densePass(slotCount: i32, relinked: bool): void {
  if (relinked) settleRelinked(slotCount);
  let waiting = firstSweep(slotCount);
  for (let round = 1; waiting && round < LAST_ROUND; round++) {
    waiting -= laterSweep(slotCount, round);
  }
  if (waiting) followLastRound(slotCount);

  for (let group = 0; group < slotCount; group += GROUP) {
    const changed = dirtySlots(group);
    if (!changed) continue;
    recordChanged(group, changed);
    for (let offset = 0; offset < GROUP; offset += 16) {
      v128.store(at.dirty + group + offset, zero());
    }
  }
}
