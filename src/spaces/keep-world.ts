// Reparenting that keeps the world matrix. The new properties are worked out in the trial slot, by
// the kernel's own formulas, and reach the node only once they are known to be good.

import {
  HAS_SPLIT,
  IGNORES_ANCHOR,
  OWN_ROTATION,
  OWN_SCALE,
  RESHAPED,
} from "../../assembly/abi/constants.js";
import {
  fitsFloat32,
  hasSameAxes,
  identity,
  invert,
  loadMatrix,
  type Matrix,
  product,
  relativeDeterminant,
} from "../algebra/matrix.js";
import type { Vector } from "../algebra/vector.js";
import { SceneError } from "../errors.js";
import { getAdditional, hasFlag, setAdditional } from "../graph/fields.js";
import { clearSplit, getTurn, setTurns } from "../graph/rotation.js";
import { checkMove } from "../graph/tree.js";
import { trialSlot } from "../schema/layout.js";
import type { Store } from "../store/store.js";
import { flatPose, type Hints, type Pose, solidPose, solidPoseWithSkews } from "./decompose.js";
import { intoParent } from "./points.js";
import { readInherited } from "./reads.js";

const CALL = "setParent";
const POSITION_NAMES = ["x", "y", "z"] as const;
const SCALE_NAMES = ["scaleX", "scaleY", "scaleZ"] as const;
const FLAT_POSE = { rotationX: 0, rotationY: 0, scaleZ: 1 };

// How near the axes must come, as a share of their length.
const UNCHANGED = 1e-7;
const FITS_3D = 1e-5;
/** Only a skew within a tenth of a degree of 90° is too coarse in float32 to meet this. */
const FITS_2D = 1e-4;

/** The local matrix of the trial slot, which has no `additionalTransform`. */
function trialMatrix(store: Store): Matrix {
  const trial = trialSlot(store.capacity);
  store.kernel.updateLocal(trial);
  return loadMatrix(identity(), store.columns.local, trial * store.matrixLength, store.is3d);
}

function tryPose(store: Store, pose: Pose): Matrix {
  const trial = trialSlot(store.capacity);
  clearSplit(store, trial);
  for (const { name } of store.inputs) {
    if (name in pose) store.columns[name][trial] = pose[name as keyof Pose] + 0;
  }
  if (store.usesQuaternions) setTurns(store, trial, pose.rotationX, pose.rotationY, pose.angle);
  return trialMatrix(store);
}

/** The node's own signs. If those mirror wrongly, the axis that its ancestors mirror is flipped. */
function signsFor(store: Store, index: number, parent: number, target: Matrix): Vector {
  const { columns } = store;
  const names = SCALE_NAMES.slice(0, store.is3d ? 3 : 2);
  const signs = SCALE_NAMES.map((name): number => (columns[name][index] < 0 ? -1 : 1));
  if (relativeDeterminant(target) * signs[0] * signs[1] * signs[2] < 0) {
    const axis = names.findIndex((name) => {
      let mirrored = false;
      for (let node of [columns.parent[index], parent]) {
        for (; node >= 0; node = columns.parent[node])
          mirrored = mirrored !== columns[name][node] < 0;
      }
      return mirrored;
    });
    signs[Math.max(axis, 0)] *= -1;
  }
  return [signs[0], signs[1], signs[2]];
}

function hintsFor(store: Store, index: number, parent: number, target: Matrix): Hints {
  const current = { ...FLAT_POSE, angle: 0, scaleX: 1, scaleY: 1, skewX: 0, skewY: 0 };
  for (const { name } of store.inputs) {
    if (name in current) current[name as keyof Pose] = store.columns[name][index];
  }
  [current.rotationX, current.rotationY, current.angle] = [0, 1, 2].map((axis) =>
    getTurn(store, index, axis),
  );
  const signs = signsFor(store, index, parent, target);
  return { kernel: store.kernel, traits: store.traits, current, signs };
}

/** Leaves the best pose in the trial slot. Returns false if that needs a remainder. */
function fitAxes(store: Store, target: Matrix, hints: Hints): boolean {
  const fits = (pose: Pose): boolean =>
    hasSameAxes(tryPose(store, pose), target, store.is3d ? FITS_3D : FITS_2D);
  const flat = flatPose(target, hints, "skewX");
  if (!store.is3d) {
    // Measured from the longer axis, a shear is never more than 45°.
    if (!fits(flat) && !fits(flatPose(target, hints, "skewY"))) tryPose(store, flat);
    return true;
  }

  const solid = solidPose(target, hints);
  const tilted = hints.current.rotationX !== 0 || hints.current.rotationY !== 0;
  const poses = tilted ? [solid, flat] : [flat, solid];
  if ([...poses, solidPoseWithSkews(target, hints), flatPose(target, hints, "skewY")].some(fits)) {
    return true;
  }
  // The remainder is found through this pose's inverse, which has to be well clear of singular.
  const largest = Math.fround(Math.max(...SCALE_NAMES.map((name) => Math.abs(solid[name])))) || 1;
  for (const name of SCALE_NAMES)
    if (!(Math.abs(solid[name]) > largest / 100)) solid[name] = largest;
  tryPose(store, { ...solid, skewX: 0 });
  return false;
}

function fitPosition(store: Store, target: Matrix): void {
  const trial = trialSlot(store.capacity);
  const columns = POSITION_NAMES.slice(0, store.is3d ? 3 : 2).map((name) => store.columns[name]);
  for (const column of columns) column[trial] = 0;
  const atZero = trialMatrix(store);
  columns.forEach((column, axis) => (column[trial] = target[12 + axis] - atZero[12 + axis]));
}

export function moveKeepingWorld(store: Store, index: number, parent: number): void {
  checkMove(store, CALL, index, parent);
  const { columns } = store;
  const trial = trialSlot(store.capacity);
  try {
    columns.parent[trial] = parent;
    columns.flags[trial] = columns.flags[index] & (OWN_ROTATION | OWN_SCALE);
    const fromWorld = intoParent(store, CALL, trial, identity());
    if (parent !== store.columns.parent[index]) refit(store, index, parent, fromWorld);
  } finally {
    // Growth turns the trial slot into an ordinary one, and a slot with no node has no flags.
    columns.flags[trial] = 0;
    columns.parent[trial] = -1;
  }
  store.kernel.move(index, parent);
}

function refit(store: Store, index: number, parent: number, fromWorld: Matrix): void {
  const { columns } = store;
  const inputColumns = store.inputs.map(({ values }) => values);
  const trial = trialSlot(store.capacity);
  for (const column of inputColumns) column[trial] = column[index];
  if (hasFlag(store, index, HAS_SPLIT)) columns.split[trial] = columns.split[index];
  columns.flags[trial] = columns.flags[index] & (IGNORES_ANCHOR | HAS_SPLIT);

  const change = product(fromWorld, readInherited(store, index, identity()));
  const target = product(change, trialMatrix(store));
  const fitted =
    hasSameAxes(change, identity(), UNCHANGED) ||
    fitAxes(store, target, hintsFor(store, index, parent, target));
  fitPosition(store, target);

  const reached = trialMatrix(store);
  const additional = getAdditional(store, index, identity()) ?? identity();
  const remainder = fitted
    ? null
    : product(product(invert(identity(), reached), target), additional);
  if (!fitsFloat32(reached) || (remainder !== null && !fitsFloat32(remainder))) {
    throw new SceneError(
      "INVALID_ARGUMENT",
      `${CALL}: node ${index} would need values that are not finite in float32 to keep its world ` +
        `matrix under node ${parent}; check the scales of both, and validate() the scene`,
    );
  }

  for (const column of inputColumns) {
    if (column[index] !== column[trial]) column[index] = column[trial];
  }
  if (!hasFlag(store, trial, HAS_SPLIT)) clearSplit(store, index);
  if (remainder !== null) setAdditional(store, index, remainder);
  store.marks.add(index, RESHAPED);
}
