// The pass for many changes: sweeps the slots, a group at a time, in the rounds of rounds.ts.
// Which slots of a group need a step is a 64-bit mask, so no branch depends on a single node.
//
// Each job takes a range of whole groups, and `only`: a set of slots that holds the ancestors of each
// of its nodes, or 0 for all.

import { getByte, parentOf, setByte } from "../abi/access";
import { getBits } from "../abi/bits";
import { claim, Holder } from "../abi/claims";
import { GROUP, INHERITED, STALE_LOCAL, STALE_ORIGIN } from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import {
  ALL_BLOCKS,
  anyWith,
  blocksOf,
  bytesOf,
  dirtySlots,
  liveSlots,
  lowestSlot,
  slotsEqualTo,
  slotsWhere,
  slotsWith,
  slotsWithBit,
} from "../abi/masks";
import { updateBatch, updateSoon } from "../local/scattered";
import { updateLocals } from "../local/stage";
import { zero } from "../math/lanes";
import { recordChanged } from "./changes";
import { computeList } from "./compose";
import { markAll } from "./marks";
import { composeSlots } from "./plans";
import { LAST_ROUND } from "./rounds";
import { listSubtree } from "./subtrees";
import { forgetExtents } from "./summaries";


@inline
function chosen(only: usize, group: i32): u64 {
  return only ? getBits(only, group) : u64.MAX_VALUE;
}

/** How many slots a sweep passes before it computes a batch that is not full, while that is in the cache. */
const PATIENCE = 64 * GROUP;

/** Computes the stale local matrices of one group, or of as many as fill a batch. Returns where it stopped. */
function sweepLocals(group: i32, end: i32, only: usize): i32 {
  let batchEnd = scratch.batch;
  end = min(end, group + PATIENCE);
  do {
    if (!getByte(column.dirtyGroups, group >> 6)) continue;
    const dirty = column.dirty + group;
    const stale = chosen(only, group) & slotsWith(dirty, STALE_LOCAL | STALE_ORIGIN);
    if (!stale) continue;
    const reshaped = anyWith(dirty, STALE_LOCAL);
    if (reshaped && !is3d) batchEnd = updateSoon(group, stale, batchEnd);
    else updateLocals(group, blocksOf(stale), reshaped);
  } while ((group += GROUP) < end && batchEnd > scratch.batch);
  if (batchEnd > scratch.batch) updateBatch(batchEnd);
  return group;
}

/** More clean slots than this are marked at once if they are siblings: a third off moving a layer. */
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


@inline
function inRound(group: i32, round: i32): u64 {
  return slotsEqualTo(column.round + group, i8x16.splat(<i8>round));
}

/** Whether every slot is reshaped and in round 0, as in a busy scene. The short cut saves a twentieth. */
@inline
function isAllReshaped(group: i32): bool {
  return !~slotsWithBit(column.dirty + group, STALE_LOCAL) && !anyWith(column.round + group, -1);
}

/**
 * Spreads the marks to the nodes of a round, and computes the marked ones. Round 0 computes every stale local
 * matrix too. Returns how many nodes the round has, or for round 0, how many the later ones have.
 */
export function sweepRange(start: i32, end: i32, only: usize, round: i32): i32 {
  assert(!(start & 63), "a range that starts within a group");
  let count = 0;
  for (let group = start, ready = round ? end : start; group < end; group += GROUP) {
    const wanted = chosen(only, group);
    if (!wanted) continue;
    if (group >= ready && wanted == u64.MAX_VALUE && isAllReshaped(group)) {
      updateLocals(group, ALL_BLOCKS, true);
      composeSlots(group, wanted);
      continue;
    }
    if (group >= ready) ready = sweepLocals(group, end, only);
    // A free slot is in round 0, as it has no parent.
    const members = wanted & inRound(group, round);
    count += <i32>popcnt(round ? members : wanted ^ members);
    if (!members) continue;
    let stale = members & dirtySlots(group);
    const clean = stale == members ? 0 : (members ^ stale) & liveSlots(group);
    if (clean) stale |= spreadMarks(group, clean);
    assert(!(stale & ~liveSlots(group)), "a free slot that is still marked");
    if (stale) composeSlots(group, stale);
  }
  return count;
}

/** Computes the stale nodes below `end` that are too deep for rounds, by following their links. */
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
  computeList(shared.work + (start << 2), shared.work + (end << 2));
}

/** Turns the marks of what was swept into changes. Returns whether any are left. */
export function commit(start: i32, end: i32, only: usize): bool {
  let anyLeft = false;
  for (let group = start; group < end; group += GROUP) {
    const stale = dirtySlots(group);
    const left = stale & ~chosen(only, group);
    setByte(column.dirtyGroups, group >> 6, <i32>(left != 0));
    if (left) anyLeft = true;
    if (stale == left) continue;
    forgetExtents(group);
    recordChanged(group, stale ^ left);
    for (let first = 0; first < GROUP; first += 16) {
      const dirty = column.dirty + group + first;
      v128.store(dirty, left ? v128.and(v128.load(dirty), bytesOf(left >> first)) : zero());
    }
  }
  return anyLeft;
}
