// Turning the nodes of `shared.list` towards points of the world.

import { getInt, hasFlag } from "../abi/access";
import { ALIVE, GROUP, RESHAPED } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { lowestSlot } from "../abi/masks";
import { basis, times } from "../math/vector";
import { mark } from "../propagate/marks";
import { aimFlat } from "./aim";
import { runParentsFirst } from "./order";
import { turnTowards } from "./towards";

// The arguments of `lookAtListed`.
let targets: usize = 0;
let targetStep = 0;
let axisIndex = 0;
let axisSign: f32 = 1;
let up: usize = 0;

function lookSingly(start: i32, end: i32): i32 {
  let skipped = 0;
  for (let i = start; i < end; i++) {
    const node = getInt(shared.list, i);
    if (!hasFlag(node, ALIVE)) continue;
    const axis = times(basis(axisIndex), axisSign);
    const outcome = turnTowards(node, targets + i * targetStep, axis, v128.load(up));
    if (outcome > 0) mark(node, RESHAPED);
    if (outcome < 0) skipped++;
  }
  return skipped;
}

function lookFlat(start: i32, end: i32): i32 {
  let skipped = 0;
  for (; start < end; start += GROUP) {
    const list = shared.list + (start << 2);
    const points = targets + start * targetStep;
    let left = aimFlat(list, min(end - start, GROUP), points, targetStep, axisIndex, axisSign);
    for (; left; left &= left - 1)
      skipped += lookSingly(lowestSlot(start, left), lowestSlot(start, left) + 1);
  }
  return skipped;
}

/**
 * `step` is the bytes from one entry's point to the next, or 0. `axis` is 0, 1 or 2, and `sign` ±1.
 * `upVector` is four floats, the last 0. Returns how many nodes were under a singular parent.
 */
export function lookAtListed(
  count: i32,
  points: usize,
  step: i32,
  axis: i32,
  sign: f32,
  upVector: usize,
  spare: usize,
): i32 {
  v128.store(shared.list + (count << 2), i32x4.splat(-1));
  targets = points;
  targetStep = step;
  axisIndex = axis;
  axisSign = sign;
  up = upVector;
  return runParentsFirst(is3d ? lookSingly : lookFlat, count, spare);
}
