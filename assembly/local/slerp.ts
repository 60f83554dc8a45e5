// The displayed rotations of a block in 3D. A lane that has not turned keeps its numbers exactly.

import { getLanes, setLanes } from "../abi/access";
import { column, previous, scratch } from "../abi/layout";
import { zero } from "../math/lanes";
import { normalize, part, QUATERNIONS_BYTES, setPart, slerp } from "../math/quaternion";
import { nearestTurns, quaternionsOfTurns, turnsOfQuaternions } from "./euler";

// Offsets in `scratch.block`.
const THEN = QUATERNIONS_BYTES;
const ANGLES = 2 * QUATERNIONS_BYTES;

/** Copies one column to the displayed pose. Returns the lanes in which it has changed. */
@inline
function copy(current: usize, before: usize, first: i32, posed: i32): v128 {
  setLanes(current, posed, getLanes(current, first));
  return f32x4.ne(getLanes(current, first), getLanes(before, first));
}


@inline
function replace(current: usize, posed: i32, blended: v128, lanes: v128): void {
  setLanes(current, posed, v128.bitselect(blended, getLanes(current, posed), lanes));
}

function loadUnit(q: usize, x: usize, y: usize, z: usize, w: usize, first: i32): void {
  setPart(q, 0, getLanes(x, first));
  setPart(q, 1, getLanes(y, first));
  setPart(q, 2, getLanes(z, first));
  setPart(q, 3, getLanes(w, first));
  normalize(q);
}

export function blendQuaternions(first: i32, posed: i32, rests: v128): void {
  let turned = copy(column.quaternionX, previous.quaternionX, first, posed);
  turned = v128.or(turned, copy(column.quaternionY, previous.quaternionY, first, posed));
  turned = v128.or(turned, copy(column.quaternionZ, previous.quaternionZ, first, posed));
  turned = v128.or(turned, copy(column.quaternionW, previous.quaternionW, first, posed));
  turned = v128.and(turned, f32x4.gt(rests, zero()));
  if (!v128.any_true(turned)) return;

  const q = scratch.block;
  loadUnit(
    q,
    column.quaternionX,
    column.quaternionY,
    column.quaternionZ,
    column.quaternionW,
    first,
  );
  loadUnit(
    q + THEN,
    previous.quaternionX,
    previous.quaternionY,
    previous.quaternionZ,
    previous.quaternionW,
    first,
  );
  slerp(q, q + THEN, rests, scratch.sines);
  replace(column.quaternionX, posed, part(q, 0), turned);
  replace(column.quaternionY, posed, part(q, 1), turned);
  replace(column.quaternionZ, posed, part(q, 2), turned);
  replace(column.quaternionW, posed, part(q, 3), turned);
}

function loadTurns(q: usize, aboutX: usize, aboutY: usize, aboutZ: usize, first: i32): void {
  const turns = scratch.block + ANGLES;
  setPart(turns, 0, getLanes(aboutX, first));
  setPart(turns, 1, getLanes(aboutY, first));
  setPart(turns, 2, getLanes(aboutZ, first));
  quaternionsOfTurns(q, turns);
}

export function blendEulers(first: i32, posed: i32, rests: v128): void {
  let turned = copy(column.rotationX, previous.rotationX, first, posed);
  turned = v128.or(turned, copy(column.rotationY, previous.rotationY, first, posed));
  turned = v128.or(turned, copy(column.angle, previous.angle, first, posed));
  turned = v128.and(turned, f32x4.gt(rests, zero()));
  if (!v128.any_true(turned)) return;

  const q = scratch.block;
  loadTurns(q, column.rotationX, column.rotationY, column.angle, first);
  loadTurns(q + THEN, previous.rotationX, previous.rotationY, previous.angle, first);
  slerp(q, q + THEN, rests, scratch.sines);
  turnsOfQuaternions(q + ANGLES, q);
  nearestTurns(
    q + ANGLES,
    getLanes(column.rotationX, first),
    getLanes(column.rotationY, first),
    getLanes(column.angle, first),
  );
  replace(column.rotationX, posed, part(q + ANGLES, 0), turned);
  replace(column.rotationY, posed, part(q + ANGLES, 1), turned);
  replace(column.angle, posed, part(q + ANGLES, 2), turned);
}
