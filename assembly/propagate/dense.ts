// The pass for many changes: sweeps the slots, a group at a time, in the rounds of rounds.ts.
// Which slots of a group need a step is a 64-bit mask, so no branch depends on a single node.
//
// Each job takes a range of whole groups, and `only`: a set of slots that holds the ancestors of each
// of its nodes, or 0 for all.

import { getByte, getInt, parentOf, setByte } from "../abi/access";
import { getBits } from "../abi/bits";
import { GROUP, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import {
  blocksOf,
  dirtySlots,
  intersectionOf,
  liveSlots,
  lowestSlot,
  slotsEqualTo,
  slotsWith,
  unionOf,
} from "../abi/masks";
import { updateLocals, updateWholeGroup } from "../local/stage";
import { zero } from "../math/lanes";
import { recordChanged } from "./changes";
import { updateWorld } from "./compose";
import { updateWorlds } from "./plans";
import { LAST_ROUND } from "./rounds";
import { listSubtree } from "./subtrees";


@inline
function chosen(only: usize, group: i32): u64 {
  return only ? getBits(only, group) : u64.MAX_VALUE;
}


@inline
function updateGroupLocals(group: i32, slots: u64): void {
  const dirty = column.dirty + group;
  const blocks = blocksOf(slots & slotsWith(dirty, MOVED | RESHAPED));
  if (!blocks) return;
  updateLocals(group, blocks, v128.any_true(v128.and(unionOf(dirty), i8x16.splat(<i8>RESHAPED))));
}

/** Spreads staleness to `members`, whose parents are done or among them, and recomputes those. */
function propagate(group: i32, members: u64): void {
  let stale = members & dirtySlots(group);
  if (stale != members) {
    for (let clean = members ^ stale; clean; clean &= clean - 1) {
      const index = lowestSlot(group, clean);
      setByte(column.dirty, index, getByte(column.dirty, parentOf(index)));
    }
    stale = members & dirtySlots(group);
  }
  updateWorlds(group, stale);
}


@inline
function inRound(group: i32, round: i32): u64 {
  return slotsEqualTo(column.round + group, i8x16.splat(<i8>round));
}

/** The usual case in a busy scene: every slot is a node of round 0, and has been reshaped. */
@inline
function isAllReshaped(group: i32): bool {
  // Each test ends in the top bit of a byte, where ALIVE already is.
  const reshaped = i16x8.shl(intersectionOf(column.dirty + group), 7 - ctz(RESHAPED));
  const early = i8x16.eq(unionOf(column.round + group), zero());
  const all = v128.and(v128.and(reshaped, early), intersectionOf(column.flags + group));
  return i8x16.bitmask(all) == 0xffff;
}

/** Computes the stale local matrices, and round 0. Returns how many nodes are in later rounds. */
export function firstSweep(start: i32, end: i32, only: usize): i32 {
  assert(!(start & 63), "a range that starts within a group");
  let waiting = 0;
  for (let group = start; group < end; group += GROUP) {
    const slots = chosen(only, group);
    if (!slots) continue;
    if (slots == u64.MAX_VALUE && isAllReshaped(group)) {
      updateWholeGroup(group);
      updateWorlds(group, slots);
      continue;
    }
    const live = slots & liveSlots(group);
    if (getByte(column.dirtyGroups, group >> 6)) updateGroupLocals(group, live);
    const members = live & inRound(group, 0);
    waiting += <i32>popcnt(live ^ members);
    propagate(group, members);
  }
  return waiting;
}

/** Returns how many nodes the round has. A free slot is in round 0, as it has no parent. */
export function laterSweep(start: i32, end: i32, only: usize, round: i32): i32 {
  let count = 0;
  for (let group = start; group < end; group += GROUP) {
    const members = inRound(group, round) & chosen(only, group);
    count += <i32>popcnt(members);
    if (members) propagate(group, members);
  }
  return count;
}

/** Not a ranged job: it follows links, through all slots below `end`. */
export function followLastRound(end: i32): void {
  let start = end;
  for (let group = 0; group < end; group += GROUP) {
    for (let slots = inRound(group, LAST_ROUND); slots; slots &= slots - 1) {
      const index = lowestSlot(group, slots);
      if (getByte(column.dirty, index) | getByte(column.dirty, parentOf(index))) {
        start = listSubtree(index, start);
      }
    }
  }
  for (; start < end; start++) updateWorld(getInt(shared.work, start), is3d);
}

/** Clears the dirty bytes of all but the slots `left`. */
@inline
function clearMarks(group: i32, left: u64): void {
  const bitOfByte = i64x2.splat(0x8040201008040201);
  for (let offset = 0; offset < GROUP; offset += 16, left >>= 16) {
    const halves = i16x8.splat(<i16>left);
    const spread = v128.shuffle<u8>(halves, halves, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    const stays = i8x16.eq(v128.and(spread, bitOfByte), bitOfByte);
    v128.store(
      column.dirty + group + offset,
      v128.and(v128.load(column.dirty + group + offset), stays),
    );
  }
}

/** Turns the marks of what was swept, and of free slots, into changes. Returns whether any are left. */
export function commit(start: i32, end: i32, only: usize): bool {
  let anyLeft = false;
  for (let group = start; group < end; group += GROUP) {
    const stale = dirtySlots(group);
    const left = only ? stale & liveSlots(group) & ~getBits(only, group) : 0;
    setByte(column.dirtyGroups, group >> 6, <i32>(left != 0));
    if (left) anyLeft = true;
    if (stale == left) continue;
    recordChanged(group, stale ^ left);
    if (left) clearMarks(group, left);
    else
      for (let offset = 0; offset < GROUP; offset += 16)
        v128.store(column.dirty + group + offset, zero());
  }
  return anyLeft;
}
