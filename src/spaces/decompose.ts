// Guesses at the rotation, scale and skew that give a matrix its axes. Not every matrix has any in
// 3D, so these only propose; fit.ts has the kernel try each one.

import { COCOS_3_2, CREATOR } from "../../assembly/abi/constants.js";
import type { Kernel } from "../kernel/exports.js";
import type { Traits } from "../schema/conventions.js";
import { type Matrix, relativeDeterminant } from "../algebra/matrix.js";
import {
  axisOf,
  cross,
  dot,
  length,
  perpendicularTo,
  scaled,
  unit,
  type Vector,
} from "../algebra/vector.js";

export const SCALES = ["scaleX", "scaleY", "scaleZ"] as const;

export interface Pose {
  angle: number;
  rotationX: number;
  rotationY: number;
  scaleX: number;
  scaleY: number;
  scaleZ: number;
  skewX: number;
  skewY: number;
}

export interface Hints {
  kernel: Kernel;
  traits: Traits;
  /** The pose so far. Where a matrix leaves a choice, the nearest one wins. */
  current: Pose;
  /** The sign that each scale should have. */
  signs: Vector;
}

/** A shear or a length below this share of its axis is rounding noise. */
const NOISE = 1e-6;

/** The skew that adds `amount` of one axis to the other, which has the length `other`. */
function skewFor({ kernel }: Hints, amount: number, scale: number, other: number): number {
  if (scale === 0 || Math.abs(amount) <= NOISE * other) return 0;
  return kernel.direction(1, amount / scale);
}

/** The pose of the matrix's x-y part, with its shear in `skew`. */
export function flatPose(m: Matrix, hints: Hints, skew: "skewX" | "skewY"): Pose {
  const { kernel, current, signs } = hints;
  const x: Vector = [m[0], m[1], 0];
  const y: Vector = [m[4], m[5], 0];
  const shearsY = (skew === "skewX") !== hints.traits.swapsSkews;
  const fromX = unit(scaled(x, signs[0]));
  const fromY = unit(scaled([y[1], -y[0], 0], signs[1]));
  const right = shearsY ? (fromX ?? fromY) : (fromY ?? fromX);
  const pose = { ...current, rotationX: 0, rotationY: 0, scaleZ: m[10], skewX: 0, skewY: 0 };
  if (right === undefined) return { ...pose, scaleX: 0, scaleY: 0 };

  const up: Vector = [-right[1], right[0], 0];
  pose.angle = kernel.direction(right[0], right[1]);
  pose.scaleX = dot(x, right);
  pose.scaleY = dot(y, up);
  pose[skew] = shearsY
    ? skewFor(hints, dot(y, right), pose.scaleX, length(y))
    : skewFor(hints, dot(x, up), pose.scaleY, length(x));
  return pose;
}

/**
 * The x-y part by two skews, at an angle of 0 or, if `upright`, 90°. This scales rows, not axes, and
 * so undoes a parent's extreme stretch, for which any other angle is too coarse in float32.
 */
export function skewedPose(m: Matrix, { kernel, traits }: Hints, upright: boolean): Pose {
  const [a, b, c, d] = upright ? [m[1], -m[0], m[5], -m[4]] : [m[0], m[1], m[4], m[5]];
  const skews = [kernel.direction(1, c / a || 0), kernel.direction(1, b / d || 0)];
  const [skewX, skewY] = traits.swapsSkews ? skews.reverse() : skews;
  const angle = upright ? 90 : 0;
  return { angle, rotationX: 0, rotationY: 0, scaleX: a, scaleY: d, scaleZ: m[10], skewX, skewY };
}

/** The cosine and sine of the direction (x, y), or of `otherwise` where that is mere noise. */
function heading({ kernel }: Hints, x: number, y: number, otherwise: number): Vector {
  const size = length([x, y, 0]);
  if (size > NOISE) return [x / size, y / size, 0];
  return [kernel.cosine(otherwise), kernel.sine(otherwise), 0];
}

/** The turns of the rotation with these axes. `side`, 1 or −1, chooses between its two sets. */
function turnsOf(hints: Hints, x: Vector, y: Vector, z: Vector, side: number) {
  const { kernel, current } = hints;
  if (hints.traits.formula === CREATOR) {
    const [cos, sin] = scaled(heading(hints, x[0], -x[2], current.rotationY), side);
    return {
      rotationY: kernel.direction(cos, sin),
      angle: kernel.direction(cos * x[0] - sin * x[2], x[1]),
      rotationX: kernel.direction(sin * z[0] + cos * z[2], sin * y[0] + cos * y[2]),
    };
  }
  const [cos, sin] = scaled(heading(hints, x[0], x[1], current.angle), side);
  return {
    angle: kernel.direction(cos, sin),
    rotationY: kernel.direction(cos * x[0] + sin * x[1], -x[2]),
    rotationX: kernel.direction(cos * y[1] - sin * y[0], sin * z[0] - cos * z[1]),
  };
}

/** For a rotation, then scale, then skew. */
function rotatedPose(m: Matrix, hints: Hints, side: number): Pose {
  const axes = [axisOf(m, 0), axisOf(m, 1), axisOf(m, 2)];
  const [x, y, z] = axes.map((axis, i) => scaled(axis, hints.signs[i]));
  // A zero scale leaves its axis to be found from the others.
  const right = unit(x) ?? unit(cross(y, z)) ?? perpendicularTo(unit(y) ?? z);
  const up = unit(cross(z, right)) ?? unit(cross(cross(right, y), right)) ?? perpendicularTo(right);
  const forward = cross(right, up);

  const sheared: Vector = hints.traits.formula === CREATOR ? [m[0], m[1], 0] : axes[0];
  const skewX = skewFor(hints, dot(axes[1], right), dot(sheared, right), length(y));
  return {
    ...turnsOf(hints, right, up, forward, side),
    scaleX: dot(axes[0], right),
    scaleY: dot(axes[1], up) - hints.kernel.tangent(skewX) * dot(sheared, up),
    scaleZ: dot(axes[2], forward),
    skewX,
    skewY: 0,
  };
}

/** For version 3.2, which scales between its turn and its tilt, and so scales rows. */
function tiltedPose(m: Matrix, hints: Hints, side: number): Pose {
  const { kernel, signs, current } = hints;
  const x = unit(axisOf(m, 0)) ?? [0, 0, 0];
  const [cos, sin] = scaled(heading(hints, x[0], x[1], current.angle), side);
  const row = (of: Vector): Vector => [
    dot(axisOf(m, 0), of),
    dot(axisOf(m, 1), of),
    dot(axisOf(m, 2), of),
  ];
  const rows = [row([cos, sin, 0]), row([-sin, cos, 0]), row([0, 0, 1])];
  const [top, middle, bottom] = rows.map((r, i) => unit(scaled(r, signs[i])) ?? [0, 0, 0]);
  return {
    angle: kernel.direction(cos, sin),
    rotationX: kernel.direction(middle[1], -middle[2]),
    rotationY: kernel.direction(top[0], -bottom[0]),
    scaleX: signs[0] * length(rows[0]),
    scaleY: signs[1] * length(rows[1]),
    scaleZ: signs[2] * length(rows[2]),
    skewX: 0,
    skewY: 0,
  };
}

function turnBetween(a: Pose, b: Pose): number {
  let sum = 0;
  for (const name of ["angle", "rotationX", "rotationY"] as const) {
    const difference = Math.abs(a[name] - b[name]) % 360;
    sum += Math.min(difference, 360 - difference);
  }
  return sum;
}

/** A pose in 3D, with any shear in `skewX`. */
export function solidPose(m: Matrix, hints: Hints): Pose {
  const solve = hints.traits.formula === COCOS_3_2 ? tiltedPose : rotatedPose;
  const one = solve(m, hints, 1);
  const other = solve(m, hints, -1);
  return turnBetween(one, hints.current) <= turnBetween(other, hints.current) ? one : other;
}

/**
 * If the signs mirror wrongly for `m`, this reverses one: that of the first axis in the bits `preferred`, or
 * else the first that is negative, or else x.
 */
export function withHandedness(hints: Hints, m: Matrix, preferred = 0): Hints {
  const signs: [number, number, number] = [...hints.signs];
  if (!(relativeDeterminant(m) * signs[0] * signs[1] * signs[2] < 0)) return hints;
  const axis = [0, 1, 2].find((axis) => preferred & (1 << axis));
  signs[axis ?? Math.max(signs.indexOf(-1), 0)] *= -1;
  return { ...hints, signs };
}

/** A pose that keeps the current skews. It leaves out any further shear. */
export function poseWithSkews(m: Matrix, hints: Hints, is3d: boolean): Pose {
  const { kernel, traits, current } = hints;
  const { skewX, skewY } = current;
  const ofY = kernel.tangent(traits.swapsSkews ? skewY : skewX);
  const ofX = kernel.tangent(traits.swapsSkews ? skewX : skewY);
  const unskewed = m.slice();
  for (let row = 0; row < (traits.formula === CREATOR ? 2 : 3); row++) {
    unskewed[row] = (m[row] - ofX * m[4 + row]) / (1 - ofX * ofY);
    unskewed[4 + row] = (m[4 + row] - ofY * m[row]) / (1 - ofX * ofY);
  }
  // Skews that are strong enough to mirror the node leave its scales the other handedness.
  const within = withHandedness(hints, unskewed, 1);
  const pose = is3d ? solidPose(unskewed, within) : flatPose(unskewed, within, "skewX");
  return { ...pose, skewX, skewY };
}
