// Between quaternions and a convention's three turns. Each convention turns about x first. Then
// Creator turns about z and about y, and cocos2d-x about y and about z.
//
// `turns` is the address of three vectors: of rotationX, rotationY and angle.

import { getLanes, setLanes } from "../abi/access";
import { CREATOR } from "../abi/constants";
import { scratch, trait } from "../abi/layout";
import { add, cross, dot, mul, sub, zero } from "../math/lanes";
import { normalize, part, setPart, turnAbout } from "../math/quaternion";
import { directions, shorterTurn } from "../math/trig";


@inline
function middleAxis(): i32 {
  return trait.formula == CREATOR ? 2 : 1;
}

export function quaternionsOfTurns(q: usize, turns: usize): void {
  for (let which = 0; which < 3; which++) setPart(q, which, zero());
  setPart(q, 3, f32x4.splat(1));
  const middle = middleAxis();
  turnAbout(q, 0, getLanes(turns, 0));
  turnAbout(q, middle, getLanes(turns, middle << 2));
  turnAbout(q, 3 - middle, getLanes(turns, (3 - middle) << 2));
}

/**
 * Takes the turns off a unit `q` from the outside in, so that near gimbal lock the inner ones make up
 * for any error in the outer one. At the lock the outer one is 0. The middle turn is within ±90°.
 */
export function turnsOfQuaternions(turns: usize, q: usize): void {
  const middle = middleAxis();
  for (let step = 0; step < 2; step++) {
    const axis = step ? middle : 3 - middle;
    const x = part(q, 0);
    const y = part(q, 1);
    const z = part(q, 2);
    const w = part(q, 3);
    // Where the x axis points, seen along `axis`.
    const forward = mul(sub(dot(w, w, x, x), dot(y, y, z, z)), f32x4.splat(0.5));
    const aside = axis == 2 ? dot(x, y, w, z) : cross(w, y, x, z);
    const isLocked = f32x4.lt(add(f32x4.abs(forward), f32x4.abs(aside)), f32x4.splat(3e-7));
    const degrees = v128.andnot(directions(forward, aside), isLocked);
    setLanes(turns, axis << 2, degrees);
    turnAbout(q, axis, f32x4.neg(degrees));
  }
  const x = part(q, 0);
  const w = part(q, 3);
  setLanes(turns, 0, directions(cross(w, w, x, x), mul(add(w, w), x)));
}

function distance(turns: usize, x: v128, y: v128, z: v128): v128 {
  const flat = add(
    f32x4.abs(shorterTurn(x, part(turns, 0))),
    f32x4.abs(shorterTurn(y, part(turns, 1))),
  );
  return add(flat, f32x4.abs(shorterTurn(z, part(turns, 2))));
}

/** Every rotation has two sets of turns. This leaves the one that is nearer to (x, y, z). */
export function nearestTurns(turns: usize, x: v128, y: v128, z: v128): void {
  const other = scratch.axes;
  const half = f32x4.splat(180);
  for (let axis = 0; axis < 3; axis++) {
    const degrees = axis == middleAxis() ? f32x4.neg(part(turns, axis)) : part(turns, axis);
    setPart(
      other,
      axis,
      v128.bitselect(sub(degrees, half), add(degrees, half), f32x4.gt(degrees, zero())),
    );
  }
  const nearer = f32x4.lt(distance(other, x, y, z), distance(turns, x, y, z));
  for (let axis = 0; axis < 3; axis++) {
    setPart(turns, axis, v128.bitselect(part(other, axis), part(turns, axis), nearer));
  }
}

/** The turns nearest to (x, y, z) that give the rotations `q`, which need not have unit length. */
export function turnsNear(turns: usize, q: usize, x: f32, y: f32, z: f32): void {
  normalize(q);
  turnsOfQuaternions(turns, q);
  nearestTurns(turns, f32x4.splat(x), f32x4.splat(y), f32x4.splat(z));
}
