// Turning one node towards a point of the world. The caller marks it.

import { getFloat, hasFlag } from "../abi/access";
import { IGNORES_ANCHOR } from "../abi/constants";
import { column, is3d, scratch } from "../abi/layout";
import { displayedPosition } from "../local/ticks";
import { add, areFinite, sub, zero } from "../math/lanes";
import { axisOf, originOf } from "../math/matrices";
import { part } from "../math/quaternion";
import { basis, crossed, dot3, lengthOf, times, unit } from "../math/vector";
import { inheritedMatrix } from "../propagate/compose";
import { directionInFrame, enterFrame, NOISE, SINGULAR } from "./frame";
import { drawnAxis, turn, turnFlat } from "./turn";

/** Where the node's y axis goes if `axis` takes the shortest way to `forward`. */
function unrolled(node: i32, axis: v128, forward: v128): v128 {
  const before = drawnAxis(node, axis);
  const y = crossed(crossed(before, drawnAxis(node, basis(1))), before);
  const halfway = add(before, forward);
  if (lengthOf(halfway) < 1e-3) return f32x4.neg(y);
  return sub(y, times(halfway, (2 * dot3(forward, y)) / dot3(halfway, halfway)));
}

/** Draws the y axis as near `up` as it can be. `way` is in the world, and `noise` its rounding error. */
function aimSolid(node: i32, axis: v128, up: v128, way: v128, noise: v128): void {
  const forward = directionInFrame(way);
  // The y axis can be drawn anywhere in the plane that has this normal, and is nearest `up` in its shadow.
  const alongX = dot3(part(scratch.frame, 0), forward);
  const alongY = dot3(part(scratch.frame, 1), forward);
  const normal = unit(f32x4(alongX, alongY, dot3(part(scratch.frame, 2), forward), 0));
  const upward = unit(up);
  const shadow = crossed(crossed(normal, upward), normal);
  const aside = f32x4.abs(sub(way, times(upward, dot3(way, upward))));
  const slack = add(noise, f32x4.splat(NOISE * 4 * lengthOf(way)));
  const isUpright = !v128.any_true(f32x4.gt(aside, slack)) || lengthOf(shadow) < NOISE;
  const toward = isUpright ? unrolled(node, axis, forward) : directionInFrame(shadow);
  turn(node, axis, basis(1), forward, toward);
}

/** Returns 1 if the node has turned, 0 if not, and −1 under a singular parent. */
export function turnTowards(node: i32, target: usize, axis: v128, up: v128): i32 {
  if (enterFrame(node) == SINGULAR) return -1;
  const position = displayedPosition(node);
  let x = f32x4.extract_lane(position, 0);
  let y = f32x4.extract_lane(position, 1);
  if (hasFlag(node, IGNORES_ANCHOR)) {
    x += getFloat(column.anchorX, node) * getFloat(column.width, node);
    y += getFloat(column.anchorY, node) * getFloat(column.height, node);
  }
  const m = inheritedMatrix(node);
  const alongX = times(axisOf(m, 0, is3d), x);
  const alongY = times(axisOf(m, 1, is3d), y);
  const alongZ = is3d ? times(axisOf(m, 2, true), f32x4.extract_lane(position, 2)) : zero();
  const origin = originOf(m, is3d);
  const point = is3d ? f32x4.replace_lane(v128.load(target), 3, 1) : v128.load64_zero(target);
  const way = sub(sub(point, origin), add(add(alongX, alongY), alongZ));
  const sizes = add(add(f32x4.abs(alongX), f32x4.abs(alongY)), f32x4.abs(alongZ));
  const noise = times(add(sizes, f32x4.abs(origin)), NOISE);
  if (!areFinite(way) || !v128.any_true(f32x4.gt(f32x4.abs(way), noise))) return 0;
  if (is3d) aimSolid(node, axis, up, way, noise);
  else turnFlat(node, axis, directionInFrame(way));
  return 1;
}
