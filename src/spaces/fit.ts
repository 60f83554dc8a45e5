// Gives a node the properties that make a given matrix. A fit is judged in the world, because a
// stretched parent can magnify an error that looks like nothing in the local matrix.

import {
  fitsFloat32,
  hasSameAxes,
  identity,
  invert,
  type Matrix,
  product,
} from "../algebra/matrix.js";
import { axisLength, axisOf, dot, length } from "../algebra/vector.js";
import { fail } from "../checks.js";
import { setAdditional } from "../graph/fields.js";
import type { Store } from "../store/store.js";
import {
  flatPose,
  type Hints,
  type Pose,
  poseWithSkews,
  SCALES,
  skewedPose,
  solidPose,
  withHandedness,
} from "./decompose.js";
import { snapped } from "./snap.js";
import { commitTrial, trialPose, tryOrigin, tryPose } from "./trial.js";

// How near the axes must come, as a share of their length.
export const UNCHANGED = 1e-7;
const FITS_3D = 1e-5;
/** Only a skew within a tenth of a degree of 90° is too coarse in float32 to meet this. */
const FITS = 1e-4;

export interface Goal {
  readonly call: string;
  readonly index: number;
  /** The node's parent from now on, and what it inherits from that one. */
  readonly parent: number;
  readonly inherited: Matrix;
  /** The local matrix is to be `target · additional`, and the second stays the node's if it can. */
  readonly target: Matrix;
  readonly additional: Matrix | null;
  /** Whether the axes are right as they are. */
  readonly keepsAxes?: boolean;
  /** A bit for each axis that only one of the two parents mirrors. */
  readonly flipped?: number;
  /** Whether to try without `additional` first. */
  readonly prefersWhole?: boolean;
}

export function isSheared(m: Matrix): boolean {
  return [0, 1, 2].some((axis) => {
    const [a, b] = [axisOf(m, axis), axisOf(m, (axis + 1) % 3)];
    return Math.abs(dot(a, b)) > 1e-6 * length(a) * length(b);
  });
}

/** Whether an `additionalTransform` is such as a fit leaves: a shear, which shifts by rounding at most. */
export function isRemainder(store: Store, additional: Matrix, target: Matrix): boolean {
  const rounding = 0.01 + 1e-6 * axisLength(target, 3);
  return store.is3d && isSheared(additional) && axisLength(additional, 3) <= rounding;
}

/** For the pose in the trial slot. */
export function hintsFor(store: Store): Hints {
  const current = trialPose(store);
  const [x, y, z] = SCALES.map((name) => (current[name] < 0 ? -1 : 1));
  return { kernel: store.kernel, traits: store.settings.traits, current, signs: [x, y, z] };
}

/** The product as the kernel makes it, with each step rounded. */
function roundedProduct(left: Matrix, right: Matrix): Matrix {
  return left.map((_, i) => {
    let sum = 0;
    for (let k = 0; k < 4; k++)
      sum = Math.fround(sum + Math.fround(left[4 * k + (i & 3)] * right[(i & 12) + k]));
    return sum;
  });
}

function holdsAxes({ inherited }: Goal, local: Matrix, target: Matrix): boolean {
  return hasSameAxes(roundedProduct(inherited, local), product(inherited, target), FITS);
}

/** The origin may be off by a share of the distances that lead to it, or of one unit. */
function holdsOrigin(store: Store, { index, inherited }: Goal, local: Matrix, target: Matrix) {
  const { anchorX, anchorY, width, height } = store.columns;
  const [reached, world] = [roundedProduct(inherited, local), product(inherited, target)];
  const size =
    1 +
    axisLength(inherited, 3) +
    axisLength(world, 3) +
    axisLength(world, 0) * Math.abs(anchorX[index] * width[index]) +
    axisLength(world, 1) * Math.abs(anchorY[index] * height[index]);
  return [12, 13, 14].every((i) => Math.abs(reached[i] - world[i]) <= FITS * size);
}

/** Poses that may have the axes of `target`, the most natural first. */
function* guesses(store: Store, target: Matrix, hints: Hints): Generator<Pose> {
  const isTilted = hints.current.rotationX !== 0 || hints.current.rotationY !== 0;
  if (isTilted) yield solidPose(target, hints);
  yield flatPose(target, hints, "skewX");
  if (store.is3d && !isTilted) yield solidPose(target, hints);
  if (store.is3d) yield poseWithSkews(target, hints, true);
  // Measured from the longer axis, a shear is never more than 45°.
  yield flatPose(target, hints, "skewY");
  yield skewedPose(target, hints, false);
  yield skewedPose(target, hints, true);
}

/** Leaves a pose with the axes of `target` in the trial slot, if it finds one. */
function fitAxes(store: Store, goal: Goal, target: Matrix, hints: Hints): boolean {
  const fits = (pose: Pose): boolean => {
    const local = tryPose(store, pose);
    return (
      hasSameAxes(local, target, store.is3d ? FITS_3D : FITS) && holdsAxes(goal, local, target)
    );
  };
  for (const pose of guesses(store, target, hints)) {
    const round = snapped(pose, hints.current);
    if (fits(round) || (round !== pose && fits(pose))) return true;
  }
  return false;
}

/** The remainder is found through this pose's inverse, which has to be well clear of singular. */
function regularPose(target: Matrix, hints: Hints): Pose {
  const pose = solidPose(target, hints);
  const largest = Math.fround(Math.max(...SCALES.map((name) => Math.abs(pose[name])))) || 1;
  for (const name of SCALES) if (!(Math.abs(pose[name]) > largest / 100)) pose[name] = largest;
  return { ...pose, skewX: 0 };
}

function checkFinite({ call, index }: Goal, m: Matrix): Matrix {
  if (fitsFloat32(m)) return m;
  fail(
    "INVALID_ARGUMENT",
    call,
    `node ${index} would need values that are not finite in float32 to have that ` +
      "matrix; check its scales and its parent's, and validate() the scene",
  );
}

function refuseDistortion({ call, index, parent }: Goal): never {
  fail(
    "SINGULAR",
    call,
    `the world matrix of the parent, node ${parent}, is so near to singular that float32 ` +
      `cannot give node ${index} that matrix under it; stretch or skew it and its ancestors less`,
  );
}

/** Leaves the best properties in the trial slot, and returns the `additionalTransform` for them. */
function solve(store: Store, goal: Goal): Matrix | null {
  const { target, additional } = goal;
  const whole = additional ? product(target, additional) : target;
  const hints = hintsFor(store);

  const aims = [target];
  if (additional && !goal.keepsAxes && isRemainder(store, additional, target))
    aims.splice(goal.prefersWhole ? 0 : 1, 0, whole);
  for (const aim of aims) {
    if (!goal.keepsAxes && !fitAxes(store, goal, aim, withHandedness(hints, aim, goal.flipped)))
      continue;
    if (!holdsOrigin(store, goal, checkFinite(goal, tryOrigin(store, aim)), aim))
      refuseDistortion(goal);
    return aim === target ? additional : null;
  }
  if (!store.is3d) refuseDistortion(goal);

  // An earlier remainder is decomposed with the rest, so that shear does not pile up in both halves.
  const aim = additional && isSheared(additional) ? whole : target;
  tryPose(store, regularPose(aim, withHandedness(hints, aim, goal.flipped)));
  const reached = checkFinite(goal, tryOrigin(store, target));
  const rest = product(product(invert(reached), target), additional ?? identity());
  const local = roundedProduct(reached, checkFinite(goal, rest).map(Math.fround));
  if (!holdsAxes(goal, local, whole) || !holdsOrigin(store, goal, local, whole))
    refuseDistortion(goal);
  return rest;
}

/** The trial slot holds the node as it is. A refusal changes nothing. */
export function fit(store: Store, goal: Goal): void {
  checkFinite(goal, goal.target);
  const additional = solve(store, goal);
  commitTrial(store, goal.index);
  setAdditional(store, goal.index, additional);
}
