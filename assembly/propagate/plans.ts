// The world stage, for one group of slots.
//
// A child that directly follows its parent has to wait for that parent's result, and the processor
// cannot look far enough ahead to fill the gap. So a group that is wholly stale follows a plan: its
// slots, level by level, as pairs of addresses. The plan lasts until a slot of the group is relinked.
// In 3D each product is long enough to fill the gap, and going in order serves the cache better.

import { getByte, hasFlag, parentOf, setByte, uses } from "../abi/access";
import { GROUP, USES_INHERITANCE } from "../abi/constants";
import { column, is3d, scratch } from "../abi/layout";
import { lowestSlot, slotsWhere, slotsWith } from "../abi/masks";
import { zero } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { forgetFarParent } from "../threads/team";
import {
  composeAt,
  composeSiblings,
  INHERITS_PART,
  updatePartialAffine,
  updateWorld,
} from "./compose";

/** The address of a world matrix, then that of its parent's; or 0 and a node that inherits a part. */
const STEP_BYTES = 8;

// Values of the `planned` column.
const NO_PLAN = 0;
const PLAIN_PLAN = 1;
const MIXED_PLAN = 2;
/** All have one parent, and need no steps. */
const SIBLINGS = 3;


@inline
function planOf(group: i32): usize {
  return column.plans + group * STEP_BYTES;
}


@inline
export function forgetPlan(index: i32): void {
  setByte(column.planned, index >> 6, NO_PLAN);
  forgetFarParent(index);
}

/** A counting sort of the group's slots by how many of their ancestors are in the group. */
function makePlan(group: i32): void {
  const partial = slotsWith(column.flags + group, INHERITS_PART);
  if (!partial && slotsWhere(column.parent, group, parentOf(group)) == u64.MAX_VALUE)
    return setByte(column.planned, group >> 6, SIBLINGS);
  const levels = scratch.levels;
  const starts = levels + GROUP;
  for (let level = 0; level < GROUP; level += 16) v128.store(starts + level, zero());
  for (let slot = 0; slot < GROUP; slot++) {
    const parent = parentOf(group + slot) - group;
    assert(parent < slot || parent >= GROUP, "a plan for a group of more than one round");
    const level = <u32>parent < <u32>GROUP ? getByte(levels, parent) + 1 : 0;
    setByte(levels, slot, level);
    setByte(starts, level, getByte(starts, level) + 1);
  }
  for (let level = 0, start = 0; start < GROUP; level++) {
    const size = getByte(starts, level);
    setByte(starts, level, start);
    start += size;
  }
  // In each level the nodes that inherit a part come first, since their children wait longest.
  for (let first = partial, rest = ~partial; first | rest;) {
    const isPlain = first == 0;
    const slot = <i32>ctz(isPlain ? rest : first);
    if (isPlain) rest &= rest - 1;
    else first &= first - 1;
    const node = group + slot;
    const level = getByte(levels, slot);
    const position = getByte(starts, level);
    setByte(starts, level, position + 1);
    const step = planOf(group) + position * STEP_BYTES;
    store<usize>(step, isPlain ? matrixAt(column.world, node, false) : 0, 0);
    store<usize>(step, isPlain ? matrixAt(column.world, parentOf(node), false) : node, 4);
  }
  setByte(column.planned, group >> 6, partial ? MIXED_PLAN : PLAIN_PLAN);
}


@inline
function takeStep(world: usize, parentWorld: usize, worldToLocal: usize): void {
  composeAt(world, parentWorld, world + worldToLocal, false);
}

function followMixedPlan(step: usize, end: usize): void {
  const worldToLocal = column.local - column.world;
  do {
    if (load<usize>(step)) takeStep(load<usize>(step, 0), load<usize>(step, 4), worldToLocal);
    else updatePartialAffine(load<i32>(step, 4));
  } while ((step += STEP_BYTES) != end);
}

function followPlan(group: i32): void {
  if (getByte(column.planned, group >> 6) == NO_PLAN) makePlan(group);
  if (getByte(column.planned, group >> 6) == SIBLINGS) return composeSiblings(group, GROUP);
  let step = planOf(group);
  const end = step + GROUP * STEP_BYTES;
  if (getByte(column.planned, group >> 6) == MIXED_PLAN) return followMixedPlan(step, end);
  const worldToLocal = column.local - column.world;
  do {
    takeStep(load<usize>(step, 0), load<usize>(step, 4), worldToLocal);
    takeStep(load<usize>(step, 8), load<usize>(step, 12), worldToLocal);
    takeStep(load<usize>(step, 16), load<usize>(step, 20), worldToLocal);
    takeStep(load<usize>(step, 24), load<usize>(step, 28), worldToLocal);
  } while ((step += 4 * STEP_BYTES) != end);
}

// A function for each loop, or the optimizer would merge them and test the case inside.

function updateAffine(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), false, true);
  while ((slots &= slots - 1));
}

function updateMat4(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), true, true);
  while ((slots &= slots - 1));
}

function updateMixed(group: i32, slots: u64): void {
  do {
    const node = lowestSlot(group, slots);
    if (is3d) updateWorld(node, true);
    else if (hasFlag(node, INHERITS_PART)) updatePartialAffine(node);
    else updateWorld(node, false, true);
  } while ((slots &= slots - 1));
}

/** Recomputes `slots`, which are all of one round. */
@inline
export function updateWorlds(group: i32, slots: u64): void {
  if (!slots) return;
  if (!is3d && slots == u64.MAX_VALUE) followPlan(group);
  else if (uses(USES_INHERITANCE) && slots & slotsWith(column.flags + group, INHERITS_PART))
    updateMixed(group, slots);
  else if (is3d) updateMat4(group, slots);
  else updateAffine(group, slots);
}
