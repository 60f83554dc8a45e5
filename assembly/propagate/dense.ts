// The pass for many changes: sweeps the slots, a group at a time, in the rounds of rounds.ts.
// Which slots of a group need a step is a 64-bit mask, so no branch depends on a single node.
//
// Each job takes a range of whole groups, and `only`: a set of slots that holds the ancestors of each
// of its nodes, or 0 for all.

import { getByte, getInt, parentOf, setByte } from "../abi/access";
import { getBits } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import { GROUP, INHERITED, STALE_LOCAL, STALE_ORIGIN } from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import {
  anyWith,
  blocksOf,
  bytesOf,
  dirtySlots,
  intersectionOf,
  listSlots,
  liveSlots,
  lowestSlot,
  slotsEqualTo,
  slotsWhere,
  slotsWithBit,
  unionOf,
} from "../abi/masks";
import { BATCH, updateBatch } from "../local/scattered";
import { updateLocals, updateWholeGroup } from "../local/stage";
import { zero } from "../math/lanes";
import { recordChanged } from "./changes";
import { composeNode } from "./compose";
import { markAll } from "./marks";
import { updateWorlds } from "./plans";
import { LAST_ROUND } from "./rounds";
import { listSubtree } from "./subtrees";
import { forgetExtents } from "./summaries";


@inline
function chosen(only: usize, group: i32): u64 {
  return only ? getBits(only, group) : u64.MAX_VALUE;
}

/** Up to this many stale slots of a 2D group are computed together with those of other groups. */
const SCATTERED: u64 = 16;
/** How many slots a sweep passes before it computes a batch that is not full, while that is in the cache. */
const PATIENCE = 64 * GROUP;

/** Computes the stale ones of some slots, or adds them to the batch. Returns where that now ends. */
@inline
function updateGroupLocals(group: i32, slots: u64, batchEnd: usize): usize {
  const dirty = column.dirty + group;
  const reshaped = slots & slotsWithBit(dirty, STALE_LOCAL);
  const stale = reshaped | (slots & slotsWithBit(dirty, STALE_ORIGIN));
  if (!stale) return batchEnd;
  if (is3d || !reshaped || popcnt(stale) > SCATTERED) {
    updateLocals(group, blocksOf(stale), anyWith(dirty, STALE_LOCAL));
    return batchEnd;
  }
  return listSlots(batchEnd, group, stale);
}

/** With more clean slots than this, it pays to ask whether they are siblings. */
const CROWD: u64 = 12;

/** Marks those of some clean slots whose parents are stale, and returns them. */
@inline
function spreadMarks(group: i32, clean: u64): u64 {
  const parent = parentOf(lowestSlot(group, clean));
  const areSiblings =
    popcnt(clean) > CROWD &&
    parent == parentOf(group + 63 - <i32>clz(clean)) &&
    !(clean & ~slotsWhere(column.parent, group, parent));
  if (areSiblings) {
    if (!getByte(column.dirty, parent)) return 0;
    markAll(group, clean, INHERITED);
    return clean;
  }
  let slots = clean;
  do {
    const index = lowestSlot(group, slots);
    setByte(column.dirty, index, getByte(column.dirty, parentOf(index)));
  } while ((slots &= slots - 1));
  return clean & dirtySlots(group);
}

/** Spreads staleness to `members`, whose parents are done or among them, and recomputes those. */
function propagate(group: i32, members: u64): void {
  const stale = members & dirtySlots(group);
  updateWorlds(group, stale == members ? stale : stale | spreadMarks(group, members ^ stale));
}


@inline
function inRound(group: i32, round: i32): u64 {
  return slotsEqualTo(column.round + group, i8x16.splat(<i8>round));
}

/** The usual case in a busy scene: every slot is a node of round 0, and has been reshaped. */
@inline
function isAllReshaped(group: i32): bool {
  // Each test ends in the top bit of a byte, where ALIVE already is.
  const reshaped = i16x8.shl(intersectionOf(column.dirty + group), 7 - ctz(STALE_LOCAL));
  const early = i8x16.eq(unionOf(column.round + group), zero());
  const all = v128.and(v128.and(reshaped, early), intersectionOf(column.flags + group));
  return i8x16.bitmask(all) == 0xffff;
}

/** Computes the stale local matrices, and round 0. Returns how many nodes are in later rounds. */
export function firstSweep(start: i32, end: i32, only: usize): i32 {
  assert(!(start & 63), "a range that starts within a group");
  let waiting = 0;
  let batchEnd = scratch.batch;
  // The world matrices from `start` on wait for the batch.
  for (let group = start; group < end; group += GROUP) {
    const slots = chosen(only, group);
    if (start == group && slots == u64.MAX_VALUE && isAllReshaped(group)) {
      updateWholeGroup(group);
      updateWorlds(group, slots);
      start += GROUP;
      continue;
    }
    if (slots && getByte(column.dirtyGroups, group >> 6))
      batchEnd = updateGroupLocals(group, slots & liveSlots(group), batchEnd);
    const pending = (<i32>(batchEnd - scratch.batch)) >> 2;
    if (pending) {
      const hasRoom = pending <= BATCH - <i32>SCATTERED;
      if (hasRoom && group + GROUP < min(start + PATIENCE, end)) continue;
      updateBatch(batchEnd);
    }
    batchEnd = scratch.batch;
    for (; start <= group; start += GROUP) {
      const wanted = chosen(only, start);
      if (!wanted) continue;
      const live = wanted & liveSlots(start);
      const members = live & inRound(start, 0);
      waiting += <i32>popcnt(live ^ members);
      propagate(start, members);
    }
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
  claim(shared.work, Holder.Subtrees);
  for (let group = 0; group < end; group += GROUP) {
    for (let slots = inRound(group, LAST_ROUND); slots; slots &= slots - 1) {
      const index = lowestSlot(group, slots);
      if (getByte(column.dirty, index) | getByte(column.dirty, parentOf(index))) {
        start = listSubtree(index, start);
      }
    }
  }
  for (; start < end; start++) composeNode(getInt(claimed(shared.work, Holder.Subtrees), start));
}

/** Clears the dirty bytes of sixteen slots, but for those at the low bits of `left`. */
@inline
function clearMarks(dirty: usize, left: u64): void {
  v128.store(dirty, left ? v128.and(v128.load(dirty), bytesOf(left)) : zero());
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
    forgetExtents(group);
    recordChanged(group, stale ^ left);
    const dirty = column.dirty + group;
    clearMarks(dirty, left);
    clearMarks(dirty + 16, left >> 16);
    clearMarks(dirty + 32, left >> 32);
    clearMarks(dirty + 48, left >> 48);
  }
  return anyLeft;
}
