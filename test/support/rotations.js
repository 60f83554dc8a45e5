// The specification of rotations and of ticks, by three.js in float64. Turns are in degrees, as
// `[rotationX, rotationY, angle]`.

import { Euler, MathUtils, Quaternion } from "three";

const orderOf = (convention) => (convention === "creator" ? "YZX" : "ZYX");
const middleOf = (convention) => (convention === "creator" ? 2 : 1);
const unit = ({ x, y, z, w }) => new Quaternion(x, y, z, w).normalize();
const plain = ({ x, y, z, w }) => ({ x, y, z, w });

/** From one angle to another, the shorter way. */
export const arc = (from, to) => MathUtils.euclideanModulo(to - from + 180, 360) - 180;

export const turnBetween = (a, b) => a.reduce((sum, from, i) => sum + Math.abs(arc(from, b[i])), 0);

export const turnsOf = (props) => [props.rotationX, props.rotationY, 0 - props.rotationSkewX];

export function quaternionOf(convention, turns) {
  const euler = new Euler(...turns.map(MathUtils.degToRad), orderOf(convention));
  return plain(new Quaternion().setFromEuler(euler));
}

/** The two sets of turns of a rotation, with the one nearer to `near` first. */
export function bothTurns(convention, quaternion, near = [0, 0, 0]) {
  const { x, y, z } = new Euler().setFromQuaternion(unit(quaternion), orderOf(convention));
  const one = [x, y, z].map(MathUtils.radToDeg);
  const other = one.map((turn, axis) => (axis === middleOf(convention) ? 180 - turn : turn + 180));
  return [one, other].sort((a, b) => turnBetween(a, near) - turnBetween(b, near));
}

/** Whether the outer turns are nearly about one axis, so that only their sum is sure. */
export const isNearLock = (convention, turns, within = 0.1) =>
  Math.abs(Math.cos(MathUtils.degToRad(turns[middleOf(convention)]))) < within;

const rotationOf = (convention, props) =>
  unit(props.quaternion ?? quaternionOf(convention, turnsOf(props)));

const slerp = (convention, from, to, t) =>
  plain(rotationOf(convention, from).slerp(rotationOf(convention, to), t));

const hasTurned = (from, to) => turnsOf(from).some((turn, axis) => turn !== turnsOf(to)[axis]);

function blendRotation({ convention, space }, from, to, t) {
  if (to.quaternion) return { quaternion: slerp(convention, from, to, t) };
  if (!hasTurned(from, to)) return {};
  const [rotationX, rotationY, angle] =
    space === "3d"
      ? bothTurns(convention, slerp(convention, from, to, t), turnsOf(to))[0]
      : [0, 0, t * arc(to.rotationSkewX, from.rotationSkewX) - from.rotationSkewX];
  const split = to.rotationSkewY - to.rotationSkewX;
  return { rotationX, rotationY, rotationSkewX: -angle, rotationSkewY: split - angle };
}

/** The props that are displayed the share `t` of the way from one pose to the next. */
export function blend(kind, from, to, t) {
  const shown = { ...to, ...blendRotation(kind, from, to, t) };
  for (const name of ["x", "y", "z", "scaleX", "scaleY", "scaleZ"]) {
    const flips = name.startsWith("scale") && from[name] * to[name] < 0;
    if (!flips) shown[name] = MathUtils.lerp(from[name], to[name], t);
  }
  return shown;
}

/** Whether rounding could choose between two right answers of `blend`. */
export function isUndecided({ convention, space }, from, to, t) {
  if (Math.abs(rotationOf(convention, from).dot(rotationOf(convention, to))) < 1e-3) return true;
  if (space === "2d" || to.quaternion || !hasTurned(from, to)) return false;
  const both = bothTurns(convention, slerp(convention, from, to, t), turnsOf(to));
  const [nearer, further] = both.map((turns) => turnBetween(turns, turnsOf(to)));
  // Elsewhere all sets of turns of one rotation give one matrix.
  const setMatters = convention === "cocos2d-x-3.2" || to.rotationSkewX !== to.rotationSkewY;
  return (
    isNearLock(convention, both[0], setMatters ? 0.1 : 1e-3) ||
    (setMatters && further - nearer < 0.1)
  );
}
