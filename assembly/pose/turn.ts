// Giving a node the rotation that draws its axes in given directions of its parent's frame.

import { getFloat, getSplat, hasFlag, setFloat } from "../abi/access";
import { BLENDED, COCOS_3_2, HAS_ADDITIONAL, HAS_SPLIT } from "../abi/constants";
import { column, is3d, previous, scratch, trait, usesQuaternions } from "../abi/layout";
import { turnsNear } from "../local/euler";
import { updateLocal } from "../local/stage";
import { displayedSlot, hasFraction } from "../local/ticks";
import { add, dot, mul, sub } from "../math/lanes";
import { applyAxes, matrixAt } from "../math/matrices";
import { QUATERNIONS_BYTES, setPart } from "../math/quaternion";
import { cosine, directions, sine } from "../math/trig";
import { basis, crossed, dot3, lengthOf, times, unit } from "../math/vector";
import { ownSigns } from "./frame";
import { inverse, product, rotationOf, turnedAxis } from "./rotation";

/** How often a rotation is corrected, where the formula does not just multiply it in. */
const MAX_CORRECTIONS = 48;

/** Whether a world setter writes the node's previous pose too. */
@inline
export function setsBothPoses(node: i32): bool {
  return hasFraction() && hasFlag(node, BLENDED);
}


@inline
export function setInput(current: usize, before: usize, node: i32, value: f32, both: bool): void {
  setFloat(current, node, value);
  if (both) setFloat(before, node, value);
}

/** Whether more than rotation and scale decides where the node's axes point. */
@inline
export function isSheared(node: i32): bool {
  const skews = load<u32>(column.skewX + (node << 2)) | load<u32>(column.skewY + (node << 2));
  return skews << 1 != 0 || hasFlag(node, HAS_SPLIT | HAS_ADDITIONAL);
}

/** Where the local matrix, made fresh, takes a direction. */
export function drawnAxis(node: i32, axis: v128): v128 {
  updateLocal(node);
  return unit(applyAxes(matrixAt(column.local, node, is3d), axis, is3d));
}

/** The direction of a 2D vector, in every lane. */
export function angleOf(vector: v128): v128 {
  return directions(
    f32x4.splat(f32x4.extract_lane(vector, 0)),
    f32x4.splat(f32x4.extract_lane(vector, 1)),
  );
}

/** In 2D: draws the node's `axis` along `forward`. */
export function turnFlat(node: i32, axis: v128, forward: v128): void {
  let own = mul(axis, ownSigns(node));
  if (isSheared(node)) {
    const drawn = drawnAxis(node, axis);
    const angle = getFloat(column.angle, displayedSlot(node));
    if (lengthOf(drawn) > 0) own = turnedBack(drawn, cosine(angle), sine(angle));
  }
  const rest = angleOf(turnedBack(forward, f32x4.extract_lane(own, 0), f32x4.extract_lane(own, 1)));
  setInput(column.angle, previous.angle, node, f32x4.extract_lane(rest, 0), setsBothPoses(node));
}

function turnedBack(vector: v128, cos: f32, sin: f32): v128 {
  return dot(vector, f32x4.splat(cos), crossed(vector, basis(2)), f32x4.splat(sin));
}


@inline
export function storeQuaternion(node: i32, q: v128, both: bool): void {
  setInput(column.quaternionX, previous.quaternionX, node, f32x4.extract_lane(q, 0), both);
  setInput(column.quaternionY, previous.quaternionY, node, f32x4.extract_lane(q, 1), both);
  setInput(column.quaternionZ, previous.quaternionZ, node, f32x4.extract_lane(q, 2), both);
  setInput(column.quaternionW, previous.quaternionW, node, f32x4.extract_lane(q, 3), both);
}

/** Writes one quaternion as the four that math/quaternion.ts works on. */
function spread(parts: usize, q: v128): void {
  v128.store(parts, q);
  for (let which = 3; which >= 0; which--) setPart(parts, which, getSplat(parts, which));
}

/** `rotationOf` the first two vectors at `parts`, for the wrapper, which gets the result there. */
export function quaternionOfAxes(parts: usize): void {
  spread(parts, rotationOf(v128.load(parts, 0), v128.load(parts, 16)));
}

/** Of the two sets of turns, this takes the one nearer to the node's, so that angles run on smoothly. */
export function setRotation(node: i32, q: v128): void {
  const both = setsBothPoses(node);
  if (usesQuaternions) return storeQuaternion(node, q, both);
  const parts = scratch.block;
  const turns = parts + QUATERNIONS_BYTES;
  spread(parts, q);
  // cocos2d-x 3.2 mirrors between its turns, which reverses the inner ones.
  const signs = trait.formula == COCOS_3_2 ? ownSigns(node) : f32x4.splat(1);
  const signX = f32x4.extract_lane(signs, 1) * f32x4.extract_lane(signs, 2);
  const signY = f32x4.extract_lane(signs, 0) * f32x4.extract_lane(signs, 2);
  const x = signX * getFloat(column.rotationX, node);
  const y = signY * getFloat(column.rotationY, node);
  turnsNear(turns, parts, x, y, getFloat(column.angle, node));
  setInput(column.rotationX, previous.rotationX, node, signX * load<f32>(turns, 0) + 0, both);
  setInput(column.rotationY, previous.rotationY, node, signY * load<f32>(turns, 16) + 0, both);
  setInput(column.angle, previous.angle, node, load<f32>(turns, 32) + 0, both);
}

/** Undoes the stretch that cocos2d-x 3.2 puts between its turns, for a node that is to end up as `q`. */
function unstretched(node: i32, q: v128, vector: v128): v128 {
  const posed = displayedSlot(node);
  const scaleX = abs(getFloat(column.scaleX, posed));
  const scaleY = abs(getFloat(column.scaleY, posed));
  const scaleZ = abs(getFloat(column.scaleZ, posed));
  if (min(min(scaleX, scaleY), scaleZ) == 0) return vector;
  const level = f32x4.replace_lane(turnedAxis(q, 0), 2, 0);
  const heading = lengthOf(level) < 6e-7 ? basis(0) : unit(level);
  const cos = f32x4.extract_lane(heading, 0);
  const sin = f32x4.extract_lane(heading, 1);
  const flat = f32x4.div(turnedBack(vector, cos, sin), f32x4(scaleX, scaleY, 1, 1));
  return f32x4.replace_lane(turnedBack(flat, cos, -sin), 2, f32x4.extract_lane(vector, 2) / scaleZ);
}

/** Turns a node that has no shear, so that `own`, a rotation in its space, is drawn as `goal`. */
function turnPlainly(node: i32, own: v128, goal: v128): void {
  if (trait.formula == COCOS_3_2) {
    const q = product(goal, inverse(own));
    const first = unstretched(node, q, turnedAxis(goal, 0));
    goal = rotationOf(first, unstretched(node, q, turnedAxis(goal, 1)));
  }
  setRotation(node, product(goal, inverse(own)));
}

/** In 3D: draws the node's `axis` along `forward`, and its `side` as near `toward` as it can. */
export function turn(node: i32, axis: v128, side: v128, forward: v128, toward: v128): void {
  const own = rotationOf(mul(axis, ownSigns(node)), mul(side, ownSigns(node)));
  const goal = rotationOf(forward, toward);
  turnPlainly(node, own, goal);
  if (!isSheared(node)) return;

  let aim = goal;
  let best = goal;
  let leastError: f32 = Infinity;
  let step: f32 = 1;
  let miss = basis(3);
  for (let round = 0; round < MAX_CORRECTIONS && leastError > 1e-13; round++) {
    const drawn = drawnAxis(node, axis);
    if (lengthOf(drawn) == 0) break;
    const left = product(goal, inverse(rotationOf(drawn, drawnAxis(node, side))));
    if (dot3(left, left) < leastError) {
      leastError = dot3(left, left);
      best = aim;
      miss = f32x4.extract_lane(left, 3) < 0 ? f32x4.neg(left) : left;
    } else {
      step /= 2;
    }
    // Only a share of the correction, once the whole of it has overshot.
    aim = product(add(basis(3), times(sub(miss, basis(3)), step)), best);
    aim = rotationOf(turnedAxis(aim, 0), turnedAxis(aim, 1));
    turnPlainly(node, own, aim);
  }
  turnPlainly(node, own, best);
}
