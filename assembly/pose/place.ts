// Giving the nodes of `shared.list` positions and rotations of the world.

import { getByte, getInt, getSplat, hasFlag, parentOf, setFloat } from "../abi/access";
import { ALIVE, BLENDED, COCOS_3_2, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, previous, scratch, shared, trait, usesQuaternions } from "../abi/layout";
import { hasFraction } from "../local/ticks";
import { add, areFinite, dot, mul, sub, zero } from "../math/lanes";
import { applyAxes, axisOf } from "../math/matrices";
import { part, setPart } from "../math/quaternion";
import { cosine, shorterTurn, sine } from "../math/trig";
import { basis, crossed, dot3, rolled, times, unit } from "../math/vector";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { mark, markSlot } from "../propagate/marks";
import {
  directionInFrame,
  enterFrame,
  forgetSigns,
  inheritedSigns,
  ownSigns,
  RIGID,
  SINGULAR,
  STRETCHED,
} from "./frame";
import { runParentsFirst } from "./order";
import { inverse, product, rotationOf, turnedAxis } from "./rotation";
import {
  angleOf,
  isSheared,
  setInput,
  setRotation,
  setsBothPoses,
  storeQuaternion,
  turn,
  turnFlat,
} from "./turn";

// The arguments of `placeListed`.
let positions: usize = 0;
let rotations: usize = 0;

/**
 * In a rigid frame, a world rotation becomes a local one by a linear map, which this writes after the
 * frame: in 2D an angle to take off and a sign, and in 3D four columns. Returns the frame's kind.
 */
function enterForTurning(node: i32): i32 {
  const kind = enterFrame(node);
  if (kind != RIGID || !rotations) return kind;
  const m = inheritedMatrix(node);
  const signs = inheritedSigns(node);
  const x = unit(times(axisOf(m, 0, is3d), f32x4.extract_lane(signs, 0)));
  const y = unit(axisOf(m, 1, is3d));
  if (!is3d) {
    setPart(scratch.frame, 4, angleOf(x));
    const area = dot3(crossed(x, y), basis(2)) * f32x4.extract_lane(signs, 0);
    setPart(scratch.frame, 5, f32x4.splat(copysign<f32>(1, area)));
    return RIGID;
  }
  const up = times(y, f32x4.extract_lane(signs, 1));
  const handedness = dot3(crossed(x, up), axisOf(m, 2, true)) * f32x4.extract_lane(signs, 2);
  if (handedness < 0 || trait.formula == COCOS_3_2) return STRETCHED;
  const back = inverse(rotationOf(x, up));
  // A mirror reverses the turns about the other two axes.
  const flips = mul(rolled(signs), rolled(rolled(signs)));
  for (let lane = 0; lane < 4; lane++) {
    setPart(scratch.frame, 4 + lane, mul(product(back, basis(lane)), flips));
  }
  return RIGID;
}


@inline
function rigidAngle(entry: i32): f32 {
  const change = shorterTurn(part(scratch.frame, 4), getSplat(rotations, entry));
  return f32x4.extract_lane(add(mul(change, part(scratch.frame, 5)), zero()), 0);
}


@inline
function rigidQuaternion(entry: i32): v128 {
  const frame = scratch.frame;
  const given = rotations + (entry << 4);
  return add(
    dot(part(frame, 4), getSplat(given, 0), part(frame, 5), getSplat(given, 1)),
    dot(part(frame, 6), getSplat(given, 2), part(frame, 7), getSplat(given, 3)),
  );
}

function turnAnyhow(node: i32, entry: i32): void {
  const signs = mul(inheritedSigns(node), ownSigns(node));
  const x = mul(basis(0), signs);
  if (is3d) {
    const q = v128.load(rotations + (entry << 4));
    const forward = directionInFrame(turnedAxis(q, 0));
    return turn(node, x, mul(basis(1), signs), forward, directionInFrame(turnedAxis(q, 1)));
  }
  const degrees = load<f32>(rotations + (entry << 2));
  turnFlat(node, x, directionInFrame(f32x4(cosine(degrees), sine(degrees), 0, 0)));
}

/** Returns false if float32 cannot hold the node's position in the frame that was entered last. */
@inline
function setPosition(node: i32, entry: i32, both: bool, wide: bool): bool {
  const point = v128.load(positions + entry * (wide ? 12 : 8));
  const position = add(applyAxes(scratch.frame, sub(point, part(scratch.frame, 3)), wide), zero());
  if (!areFinite(position)) return false;
  setInput(column.x, previous.x, node, f32x4.extract_lane(position, 0), both);
  setInput(column.y, previous.y, node, f32x4.extract_lane(position, 1), both);
  if (wide) setInput(column.z, previous.z, node, f32x4.extract_lane(position, 2), both);
  return true;
}

/**
 * The usual case, in a loop that makes no call, and so is half again as fast: whole poses for plain children
 * of `parent`, whose rigid frame has been entered. Returns the first entry that is anything else.
 */
@inline
function placeSiblings(i: i32, end: i32, parent: i32, wide: bool): i32 {
  const telling = ALIVE | INHERITS_PART | (hasFraction() ? BLENDED : 0);
  for (; i < end; i++) {
    const node = getInt(shared.list, i);
    if ((getByte(column.flags, node) & telling) != ALIVE || parentOf(node) != parent) break;
    if (isSheared(node) || !setPosition(node, i, false, wide)) break;
    if (wide) storeQuaternion(node, rigidQuaternion(i), false);
    else setFloat(column.angle, node, rigidAngle(i));
    markSlot(node, RESHAPED);
  }
  return i;
}

function placeFlatSiblings(start: i32, end: i32, parent: i32): i32 {
  return placeSiblings(start, end, parent, false);
}

function placeSolidSiblings(start: i32, end: i32, parent: i32): i32 {
  return placeSiblings(start, end, parent, true);
}

/** Returns false if float32 cannot hold the node's position. */
function placeOne(node: i32, entry: i32, kind: i32): bool {
  const both = setsBothPoses(node);
  if (positions && !setPosition(node, entry, both, is3d)) return false;
  mark(node, rotations ? RESHAPED : MOVED);
  if (!rotations) return true;
  if (kind != RIGID || isSheared(node)) turnAnyhow(node, entry);
  else if (is3d) setRotation(node, rigidQuaternion(entry));
  else setInput(column.angle, previous.angle, node, rigidAngle(entry), both);
  return true;
}

function place(start: i32, end: i32): i32 {
  const isWhole = positions != 0 && rotations != 0 && (usesQuaternions || !is3d);
  let skipped = 0;
  let kind = SINGULAR;
  let entered = i32.MIN_VALUE;
  for (let i = start; i < end;) {
    const node = getInt(shared.list, i++);
    if (!hasFlag(node, ALIVE)) continue;
    // Siblings that inherit alike share a frame.
    const parent = parentOf(node);
    const frame = (parent << 8) | (getByte(column.flags, node) & INHERITS_PART);
    if (frame != entered) kind = enterForTurning(node);
    entered = frame;
    if (kind == SINGULAR || !placeOne(node, i - 1, kind)) skipped++;
    else if (isWhole && kind == RIGID && frame == parent << 8)
      i = is3d ? placeSolidSiblings(i, end, parent) : placeFlatSiblings(i, end, parent);
  }
  return skipped;
}

/**
 * Either address may be 0, to leave that alone. Returns how many nodes were skipped, because their
 * parent is singular or float32 cannot hold their position.
 */
export function placeListed(count: i32, points: usize, turns: usize, spare: usize): i32 {
  positions = points;
  rotations = turns;
  forgetSigns();
  return runParentsFirst(place, count, spare);
}

/** Whether each quaternion has a length whose square float32 holds with room to spare. */
export function areQuaternions(values: usize, count: i32): bool {
  for (const end = values + (count << 4); values < end; values += 16) {
    const sizes = f32x4.abs(v128.load(values));
    if (!i32x4.all_true(f32x4.lt(sizes, f32x4.splat(1e15)))) return false;
    if (!v128.any_true(f32x4.gt(sizes, f32x4.splat(1e-15)))) return false;
  }
  return true;
}
