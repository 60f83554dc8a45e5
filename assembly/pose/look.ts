// Turning the nodes of `shared.list` towards points of the world.

import { getByte, getFloat, getFour, getInt, hasFlag, parentOf, setFour } from "../abi/access";
import { ALIVE, GROUP, IGNORES_ANCHOR, RESHAPED } from "../abi/constants";
import { column, is3d, previous, scratch, shared } from "../abi/layout";
import { inheritsSingular } from "../derive/singular";
import { displayedCoordinate } from "../local/ticks";
import { add, areFinite, sub } from "../math/lanes";
import { axisOf, matrixAt, originOf } from "../math/matrices";
import { part } from "../math/quaternion";
import { directions } from "../math/trig";
import { dot3, lengthOf } from "../math/vector";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { mark, markSlot, noteMarks } from "../propagate/marks";
import { directionInFrame, enterFrame, NOISE, PLAINLY_REGULAR, SINGULAR } from "./frame";
import { runParentsFirst } from "./order";
import { basis, crossed, times, unit } from "./rotation";
import { drawnAxis, isSheared, lessOwnAxis, setInput, setsBothPoses, turn } from "./turn";

// The arguments of `lookAtListed`.
let targets: usize = 0;
let targetStep = 0;
let axisIndex = 0;
let axisSign: f32 = 1;
let up: usize = 0;

/** The point that a node turns about, in its parent's frame. */
@inline
function pivotX(node: i32): f32 {
  const x = displayedCoordinate(column.x, previous.x, node);
  if (!hasFlag(node, IGNORES_ANCHOR)) return x;
  return x + getFloat(column.anchorX, node) * getFloat(column.width, node);
}


@inline
function pivotY(node: i32): f32 {
  const y = displayedCoordinate(column.y, previous.y, node);
  if (!hasFlag(node, IGNORES_ANCHOR)) return y;
  return y + getFloat(column.anchorY, node) * getFloat(column.height, node);
}

/**
 * Writes a vector whose direction is the node's new angle: x to `out`, and y a group of floats later.
 * Leaves x alone if the target is on the node. Returns false under a singular parent.
 */
@inline
function aimFlat(node: i32, target: usize, out: usize): bool {
  let m = matrixAt(column.world, parentOf(node), false);
  if (getByte(column.flags, node) & INHERITS_PART) m = inheritedMatrix(node);
  const xAxis = f64x2.promote_low_f32x4(v128.load64_zero(m, 0));
  const yAxis = f64x2.promote_low_f32x4(v128.load64_zero(m, 8));
  const origin = f64x2.promote_low_f32x4(v128.load64_zero(m, 16));
  const alongX = f64x2.mul(xAxis, f64x2.splat(pivotX(node)));
  const alongY = f64x2.mul(yAxis, f64x2.splat(pivotY(node)));
  const way = f64x2.sub(
    f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(target)), origin),
    f64x2.add(alongX, alongY),
  );
  const sizes = f64x2.add(f64x2.add(f64x2.abs(alongX), f64x2.abs(alongY)), f64x2.abs(origin));
  const isApart = v128.any_true(f64x2.gt(f64x2.abs(way), f64x2.mul(sizes, f64x2.splat(NOISE))));

  const a = f64x2.extract_lane(xAxis, 0);
  const b = f64x2.extract_lane(xAxis, 1);
  const c = f64x2.extract_lane(yAxis, 0);
  const d = f64x2.extract_lane(yAxis, 1);
  const area = a * d - b * c;
  if (!(abs(area) > PLAINLY_REGULAR * (a * a + b * b + c * c + d * d))) {
    if (!(abs(area) > 0) || inheritsSingular(node)) return false;
  }
  if (!isApart) return true;
  const x = d * f64x2.extract_lane(way, 0) - c * f64x2.extract_lane(way, 1);
  const y = a * f64x2.extract_lane(way, 1) - b * f64x2.extract_lane(way, 0);
  let factor = copysign<f64>(1, area) / (abs(x) + abs(y));
  if (isSheared(node)) {
    const axis = times(basis(axisIndex), axisSign);
    const rest = lessOwnAxis(node, axis, <f32>(x * factor), <f32>(y * factor));
    v128.store32_lane(out, rest, 0);
    v128.store32_lane(out, rest, 1, GROUP * 4);
    return true;
  }
  // Adding 0 makes a scale of −0 count as positive.
  factor *=
    copysign<f32>(1, getFloat(axisIndex ? column.scaleY : column.scaleX, node) + 0) * axisSign;
  store<f32>(out, <f32>((axisIndex ? y : x) * factor));
  store<f32>(out, <f32>((axisIndex ? -x : y) * factor), GROUP * 4);
  return true;
}

/** Finds the directions of a group of entries one by one, and then their angles four at a time. */
function lookFlat(start: i32, end: i32): i32 {
  const aims = scratch.block;
  let skipped = 0;
  for (; start < end; start += GROUP) {
    const count = min(end - start, GROUP);
    for (let i = 0; i < count; i++) {
      const node = getInt(shared.list, start + i);
      store<f32>(aims + (i << 2), NaN);
      if (!hasFlag(node, ALIVE)) continue;
      if (!aimFlat(node, targets + (start + i) * targetStep, aims + (i << 2))) skipped++;
    }
    for (let i = 0; i < count; i += 4) {
      setFour(aims, GROUP + i, directions(getFour(aims, i), getFour(aims, i, GROUP)));
    }
    for (let i = 0; i < count; i++) {
      if (isNaN(getFloat(aims, i))) continue;
      const node = getInt(shared.list, start + i);
      setInput(column.angle, previous.angle, node, getFloat(aims, GROUP + i), setsBothPoses(node));
      markSlot(node, RESHAPED);
    }
  }
  noteMarks(RESHAPED);
  return skipped;
}

/** Where the node's y axis goes if `axis` takes the shortest way to `forward`. */
function unrolled(node: i32, axis: v128, forward: v128): v128 {
  const before = drawnAxis(node, axis);
  const y = crossed(crossed(before, drawnAxis(node, basis(1))), before);
  const halfway = add(before, forward);
  if (lengthOf(halfway) < 1e-3) return f32x4.neg(y);
  return sub(y, times(halfway, (2 * dot3(forward, y)) / dot3(halfway, halfway)));
}

/** The node's frame has been entered. */
function aimSolid(node: i32, target: usize): void {
  const m = inheritedMatrix(node);
  const alongX = times(axisOf(m, 0, true), pivotX(node));
  const alongY = times(axisOf(m, 1, true), pivotY(node));
  const alongZ = times(axisOf(m, 2, true), displayedCoordinate(column.z, previous.z, node));
  const origin = originOf(m, true);
  const whole = sub(sub(v128.load(target), origin), add(add(alongX, alongY), alongZ));
  const way = f32x4.replace_lane(whole, 3, 0);
  const sizes = add(add(f32x4.abs(alongX), f32x4.abs(alongY)), f32x4.abs(alongZ));
  const noise = times(add(sizes, f32x4.abs(origin)), NOISE);
  if (!areFinite(way) || !v128.any_true(f32x4.gt(f32x4.abs(way), noise))) return;

  const axis = times(basis(axisIndex), axisSign);
  const forward = directionInFrame(way);
  // The y axis can be drawn anywhere in the plane that has this normal, and is nearest `up` in its shadow.
  const frame = scratch.frame;
  const normal = unit(
    f32x4(
      dot3(part(frame, 0), forward),
      dot3(part(frame, 1), forward),
      dot3(part(frame, 2), forward),
      0,
    ),
  );
  const upward = unit(v128.load(up));
  const shadow = crossed(crossed(normal, upward), normal);
  const aside = f32x4.abs(sub(way, times(upward, dot3(way, upward))));
  const slack = add(noise, f32x4.splat(NOISE * 4 * lengthOf(way)));
  const isUpright = !v128.any_true(f32x4.gt(aside, slack)) || lengthOf(shadow) < NOISE;
  const toward = isUpright ? unrolled(node, axis, forward) : directionInFrame(shadow);
  turn(node, axis, basis(1), forward, toward);
  mark(node, RESHAPED);
}

function lookSolid(start: i32, end: i32): i32 {
  let skipped = 0;
  for (let i = start; i < end; i++) {
    const node = getInt(shared.list, i);
    if (!hasFlag(node, ALIVE)) continue;
    if (enterFrame(node) == SINGULAR) skipped++;
    else aimSolid(node, targets + i * targetStep);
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
  targets = points;
  targetStep = step;
  axisIndex = axis;
  axisSign = sign;
  up = upVector;
  return runParentsFirst(is3d ? lookSolid : lookFlat, count, spare);
}
