// The world stage of the dense pass, for one group of slots.
//
// A child that directly follows its parent has to wait for that parent's result, and the processor
// cannot look far enough ahead to fill the gap. So a group that is wholly stale follows a plan: its
// slots, level by level. The plan lasts until a slot of the group is relinked. Without plans, `update()`
// takes a sixth longer. In 3D each product is long enough to fill the gap.

import { getByte, parentOf, setByte, setInt, uses } from "../abi/access";
import { GROUP, USES_INHERITANCE } from "../abi/constants";
import { column, is3d, team } from "../abi/layout";
import { lowestSlot, slotsWhere, slotsWith } from "../abi/masks";
import { AFFINE_BYTES, multiplyAffine, multiplyAxes } from "../math/affine";
import { matrixAt } from "../math/matrices";
import { INHERITS_PART, updatePartialAffine, updateWorld } from "./compose";

/** The address of a world matrix, then that of its parent's; or 0 and a node that inherits a part. */
const STEP_BYTES = 8;

// Values of the `planned` column.
const NO_PLAN = 0;
const PLAIN_PLAN = 1;
const MIXED_PLAN = 2;
/** All have one parent, and need no steps, which saves a flat scene a sixth. */
const SIBLINGS = 3;

/** Follows a change of a slot's parent. */
@inline
export function forgetPlan(slot: i32): void {
  setByte(column.planned, slot >> 6, NO_PLAN);
  if (team.threads > 1) setInt(team.farParents, slot >> 6, 0);
}

function makePlan(group: i32): void {
  const partial = slotsWith(column.flags + group, INHERITS_PART);
  const areSiblings = !(partial | ~slotsWhere(column.parent, group, parentOf(group)));
  setByte(column.planned, group >> 6, areSiblings ? SIBLINGS : partial ? MIXED_PLAN : PLAIN_PLAN);
  let step = column.plans + group * STEP_BYTES;
  for (let left = areSiblings ? 0 : u64.MAX_VALUE; left;) {
    for (let slots = left, waiting = left; slots; slots &= slots - 1) {
      const node = lowestSlot(group, slots);
      const parent = parentOf(node);
      if ((parent & ~63) == group && (waiting >> parent) & 1) continue;
      const isPlain = !((partial >> node) & 1);
      store<usize>(step, isPlain ? matrixAt(column.world, node, false) : 0, 0);
      store<usize>(step, isPlain ? matrixAt(column.world, parent, false) : node, 4);
      step += STEP_BYTES;
      left ^= slots & -slots;
    }
  }
}


@inline
function takeStep(step: usize, worldToLocal: usize): void {
  const world = load<usize>(step);
  multiplyAffine(world, load<usize>(step, 4), world + worldToLocal);
}

function followPlan(step: usize, end: usize): void {
  const worldToLocal = column.local - column.world;
  do {
    takeStep(step, worldToLocal);
    takeStep(step + STEP_BYTES, worldToLocal);
    takeStep(step + 2 * STEP_BYTES, worldToLocal);
    takeStep(step + 3 * STEP_BYTES, worldToLocal);
  } while ((step += 4 * STEP_BYTES) != end);
}

function followMixedPlan(step: usize, end: usize): void {
  const worldToLocal = column.local - column.world;
  do {
    if (load<usize>(step)) takeStep(step, worldToLocal);
    else updatePartialAffine(load<i32>(step, 4));
  } while ((step += STEP_BYTES) != end);
}

function composeSiblings(group: i32): void {
  const parent = matrixAt(column.world, parentOf(group), false);
  const xAxis = v128.load64_splat(parent, 0);
  const yAxis = v128.load64_splat(parent, 8);
  const origin = v128.load64_splat(parent, 16);
  let world = matrixAt(column.world, group, false);
  let local = matrixAt(column.local, group, false);
  const end = matrixAt(local, GROUP, false);
  do {
    multiplyAxes(world, xAxis, yAxis, origin, local);
    multiplyAxes(world + AFFINE_BYTES, xAxis, yAxis, origin, local + AFFINE_BYTES);
    world += 2 * AFFINE_BYTES;
  } while ((local += 2 * AFFINE_BYTES) != end);
}

// A function for each loop, or the optimizer would merge them and test the case inside.

function composeFlatSlots(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), false, true);
  while ((slots &= slots - 1));
}

function composeSolidSlots(group: i32, slots: u64): void {
  do updateWorld(lowestSlot(group, slots), true, true);
  while ((slots &= slots - 1));
}

/** The world matrices of some slots of a group, at least one, whose parents are fresh or among them. */
export function composeSlots(group: i32, slots: u64): void {
  if (!is3d && slots == u64.MAX_VALUE) {
    if (getByte(column.planned, group >> 6) == NO_PLAN) makePlan(group);
    const kind = getByte(column.planned, group >> 6);
    const steps = column.plans + group * STEP_BYTES;
    if (kind == SIBLINGS) composeSiblings(group);
    else if (kind == PLAIN_PLAN) followPlan(steps, steps + GROUP * STEP_BYTES);
    else followMixedPlan(steps, steps + GROUP * STEP_BYTES);
  } else if (uses(USES_INHERITANCE) && slots & slotsWith(column.flags + group, INHERITS_PART)) {
    for (; slots; slots &= slots - 1) updateWorld(lowestSlot(group, slots), is3d);
  } else if (is3d) composeSolidSlots(group, slots);
  else composeFlatSlots(group, slots);
}
