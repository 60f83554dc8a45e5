// Turning the nodes of `shared.list` towards points of the world.

import { getFloat, getInt, getLanes, hasFlag, setLanes } from "../abi/access";
import { ALIVE, BLENDED, GROUP, RESHAPED } from "../abi/constants";
import { column, is3d, previous, scratch, shared } from "../abi/layout";
import { hasFraction } from "../local/ticks";
import { directions } from "../math/trig";
import { mark, markSlot, noteMarks } from "../propagate/marks";
import { findDirections } from "./aim";
import { runParentsFirst } from "./order";
import { turnTowards } from "./towards";
import { setInput } from "./turn";

// Offsets from `goal`: two vectors, and then the points.
const AXIS = 0;
const UP = 16;
const POINTS = 32;

// The arguments of `lookAtListed`.
let goal: usize = 0;
let step = 0;

function lookSingly(start: i32, end: i32): i32 {
  let skipped = 0;
  for (let i = start; i < end; i++) {
    const node = getInt(shared.list, i);
    if (!hasFlag(node, ALIVE)) continue;
    const target = goal + POINTS + i * step;
    const outcome = turnTowards(node, target, v128.load(goal, AXIS), v128.load(goal, UP));
    if (outcome > 0) mark(node, RESHAPED);
    if (outcome < 0) skipped++;
  }
  return skipped;
}

/** Each step is a short loop over a group of entries, so that the processor overlaps them. */
function lookFlat(start: i32, end: i32): i32 {
  const aims = scratch.block;
  const blended = hasFraction() ? BLENDED : 0;
  let skipped = 0;
  for (; start < end; start += GROUP) {
    const list = shared.list + (start << 2);
    const count = min(end - start, GROUP);
    for (let i = 0; i < count; i += 4)
      findDirections(
        list + (i << 2),
        goal + POINTS + (start + i) * step,
        step,
        goal + AXIS,
        aims + (i << 2),
      );
    for (let i = 0; i < count; i += 4)
      setLanes(aims, GROUP + i, directions(getLanes(aims, i), getLanes(aims, i, GROUP)));
    let unusual: u64 = 0;
    for (let i = 0; i < count; i++) {
      const node = getInt(list, i);
      if (getInt(aims, i) == -1) {
        unusual |= (<u64>1) << i;
        continue;
      }
      setInput(
        column.angle,
        previous.angle,
        node,
        getFloat(aims, GROUP + i),
        hasFlag(node, blended),
      );
      markSlot(node, RESHAPED);
    }
    noteMarks(RESHAPED);
    for (; unusual; unusual &= unusual - 1)
      skipped += lookSingly(start + <i32>ctz(unusual), start + <i32>ctz(unusual) + 1);
  }
  return skipped;
}

/** `pointBytes` is from one entry's point to the next, or 0. Returns how many were under a singular parent. */
export function lookAtListed(count: i32, address: usize, pointBytes: i32, spare: usize): i32 {
  v128.store(shared.list + (count << 2), i32x4.splat(-1));
  goal = address;
  step = pointBytes;
  return runParentsFirst(is3d ? lookSingly : lookFlat, count, spare);
}
