// The world matrices of one group of slots.
//
// A child that directly follows its parent has to wait for that parent's result, and the processor
// cannot look far enough ahead to fill the gap. So a group that is wholly stale follows a plan: its
// slots, level by level, as pairs of addresses. The plan lasts until a slot of the group is relinked.
// In 3D each product is long enough to fill the gap, and going in order serves the cache better.

import { multiplyAffine } from "./affine";
import { GROUP } from "./flags";
import { zero } from "./lanes";
import { at, getByte, getInt, is3d, setByte } from "./layout";
import { lowestSlot } from "./masks";
import { matrixAt, updateWorld } from "./matrices";

/** The address of a world matrix, then that of its parent's. */
const STEP_BYTES = 8;

const LEVELS = memory.data(GROUP, 16);
const LEVEL_STARTS = memory.data(GROUP, 16);


@inline
function planOf(group: i32): usize {
  return at.plans + group * STEP_BYTES;
}


@inline
export function forgetPlan(index: i32): void {
  setByte(at.planned, index >> 6, 0);
}

/** A counting sort of the group's slots by how many of their ancestors are in the group. */
function makePlan(group: i32): void {
  for (let level = 0; level < GROUP; level += 16) v128.store(LEVEL_STARTS + level, zero());
  for (let slot = 0; slot < GROUP; slot++) {
    const parent = getInt(at.parent, group + slot) - group;
    const level = <u32>parent < <u32>GROUP ? getByte(LEVELS, parent) + 1 : 0;
    setByte(LEVELS, slot, level);
    setByte(LEVEL_STARTS, level, getByte(LEVEL_STARTS, level) + 1);
  }
  for (let level = 0, start = 0; start < GROUP; level++) {
    const size = getByte(LEVEL_STARTS, level);
    setByte(LEVEL_STARTS, level, start);
    start += size;
  }
  for (let slot = 0; slot < GROUP; slot++) {
    const level = getByte(LEVELS, slot);
    const position = getByte(LEVEL_STARTS, level);
    setByte(LEVEL_STARTS, level, position + 1);
    const step = planOf(group) + position * STEP_BYTES;
    store<usize>(step, matrixAt(at.world, group + slot, false), 0);
    store<usize>(step, matrixAt(at.world, getInt(at.parent, group + slot), false), 4);
  }
  setByte(at.planned, group >> 6, 1);
}


@inline
function takeStep(world: usize, parentWorld: usize, worldToLocal: usize): void {
  multiplyAffine(world, parentWorld, world + worldToLocal);
}

function followPlan(group: i32): void {
  if (!getByte(at.planned, group >> 6)) makePlan(group);
  const worldToLocal = at.local - at.world;
  let step = planOf(group);
  const end = step + GROUP * STEP_BYTES;
  do {
    takeStep(load<usize>(step, 0), load<usize>(step, 4), worldToLocal);
    takeStep(load<usize>(step, 8), load<usize>(step, 12), worldToLocal);
    takeStep(load<usize>(step, 16), load<usize>(step, 20), worldToLocal);
    takeStep(load<usize>(step, 24), load<usize>(step, 28), worldToLocal);
  } while ((step += 4 * STEP_BYTES) != end);
}

// Two functions, or the optimizer would merge the two loops and test the space inside.

function updateAffine(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), false);
  while ((slots &= slots - 1));
}

function updateMat4(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), true);
  while ((slots &= slots - 1));
}

/** Recomputes `slots`, which are all of one round. */
@inline
export function updateWorlds(group: i32, slots: u64): void {
  if (!slots) return;
  if (is3d) updateMat4(group, slots);
  else if (slots == u64.MAX_VALUE) followPlan(group);
  else updateAffine(group, slots);
}
