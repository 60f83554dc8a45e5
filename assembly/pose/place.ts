// Giving the nodes of `shared.list` positions and rotations of the world.

import { getByte, getInt, getSplat, parentOf } from "../abi/access";
import { ALIVE, BLENDED, COCOS_3_2, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, previous, scratch, shared, trait, usesQuaternions } from "../abi/layout";
import { hasFraction } from "../local/ticks";
import { add, areFinite, dot, mul, sub, zero } from "../math/lanes";
import { axisOf } from "../math/matrices";
import { part, setPart } from "../math/quaternion";
import { cosine, directions, shorterTurn, sine } from "../math/trig";
import { dot3, rolled } from "../math/vector";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { markSlot, noteMarks } from "../propagate/marks";
import {
  directionInFrame,
  enterFrame,
  forgetSigns,
  inheritedSigns,
  intoFrame,
  ownSigns,
  RIGID,
  SINGULAR,
  STRETCHED,
} from "./frame";
import { runParentsFirst } from "./order";
import { basis, crossed, inverse, product, rotationOf, times, turnedAxis, unit } from "./rotation";
import {
  isSheared,
  lessOwnAxis,
  setInput,
  setRotation,
  setsBothPoses,
  storeQuaternion,
  turn,
} from "./turn";

// The arguments of `placeListed`.
let positions: usize = 0;
let rotations: usize = 0;

function angleOf(vector: v128): v128 {
  return directions(
    f32x4.splat(f32x4.extract_lane(vector, 0)),
    f32x4.splat(f32x4.extract_lane(vector, 1)),
  );
}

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
function turnRigidly(node: i32, entry: i32, both: bool): void {
  const frame = scratch.frame;
  if (!is3d) {
    const angle = mul(shorterTurn(part(frame, 4), getSplat(rotations, entry)), part(frame, 5));
    return setInput(column.angle, previous.angle, node, f32x4.extract_lane(angle, 0) + 0, both);
  }
  const given = rotations + (entry << 4);
  const q = add(
    dot(part(frame, 4), getSplat(given, 0), part(frame, 5), getSplat(given, 1)),
    dot(part(frame, 6), getSplat(given, 2), part(frame, 7), getSplat(given, 3)),
  );
  if (usesQuaternions) storeQuaternion(node, q, both);
  else setRotation(node, q);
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
  const way = directionInFrame(f32x4(cosine(degrees), sine(degrees), 0, 0));
  const angle = angleOf(
    lessOwnAxis(node, x, f32x4.extract_lane(way, 0), f32x4.extract_lane(way, 1)),
  );
  setInput(column.angle, previous.angle, node, f32x4.extract_lane(angle, 0), setsBothPoses(node));
}

function place(start: i32, end: i32): i32 {
  const points = positions;
  const stride = is3d ? 12 : 8;
  const marks = rotations ? RESHAPED : MOVED;
  const blended = hasFraction() ? BLENDED : 0;
  let skipped = 0;
  let kind = SINGULAR;
  let entered = i32.MIN_VALUE;
  for (let i = start; i < end; i++) {
    const node = getInt(shared.list, i);
    const flags = getByte(column.flags, node);
    if (!(flags & ALIVE)) continue;
    // Siblings that inherit alike share a frame.
    const frame = (parentOf(node) << 8) | (flags & INHERITS_PART);
    if (frame != entered) kind = enterForTurning(node);
    entered = frame;
    let position = zero();
    if (points) position = intoFrame(sub(v128.load(points + i * stride), part(scratch.frame, 3)));
    if (kind == SINGULAR || !areFinite(position)) {
      skipped++;
      continue;
    }
    const both = (flags & blended) != 0;
    if (points) {
      position = add(position, zero());
      setInput(column.x, previous.x, node, f32x4.extract_lane(position, 0), both);
      setInput(column.y, previous.y, node, f32x4.extract_lane(position, 1), both);
      if (is3d) setInput(column.z, previous.z, node, f32x4.extract_lane(position, 2), both);
    }
    markSlot(node, marks);
    if (marks == MOVED) continue;
    if (kind == RIGID && !isSheared(node)) turnRigidly(node, i, both);
    else turnAnyhow(node, i);
  }
  noteMarks(marks);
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
  let good = i32x4.splat(-1);
  let anyLarge = true;
  for (const end = values + (count << 4); values < end; values += 16) {
    const sizes = f32x4.abs(v128.load(values));
    good = v128.and(good, f32x4.lt(sizes, f32x4.splat(1e15)));
    anyLarge = <bool>((<i32>anyLarge) & (<i32>v128.any_true(f32x4.gt(sizes, f32x4.splat(1e-15)))));
  }
  return anyLarge && i32x4.all_true(good);
}
