// The trial slot, where new properties are tried out by the kernel's own formulas. They reach a node
// only once they are known to be good.

import {
  HAS_SPLIT,
  IGNORES_ANCHOR,
  OWN_ROTATION,
  OWN_SCALE,
  RESHAPED,
} from "../../assembly/abi/constants.js";
import { identity, loadMatrix, type Matrix } from "../algebra/matrix.js";
import { hasFlag } from "../graph/fields.js";
import { clearSplit, getTurn, setTurns } from "../graph/rotation.js";
import { trialSlot } from "../schema/layout.js";
import type { Store } from "../store/store.js";
import type { Pose } from "./decompose.js";

/** Runs `action` with the trial slot, and leaves that empty. */
export function withTrial<T>(store: Store, action: (trial: number) => T): T {
  const trial = trialSlot(store.capacity);
  try {
    return action(trial);
  } finally {
    // Growth turns the trial slot into an ordinary one, and a slot with no node has no flags.
    store.columns.flags[trial] = 0;
    store.columns.parent[trial] = -1;
  }
}

/** Copies a node's inputs but for its `additionalTransform`, with the pose that is in the slot `posed`. */
export function loadTrial(store: Store, index: number, posed = index): void {
  const { flags, split } = store.columns;
  const trial = trialSlot(store.capacity);
  for (const { values, row } of store.fields.inputs)
    values[trial] = values[row.pose ? posed : index];
  if (hasFlag(store, index, HAS_SPLIT)) split[trial] = split[index];
  flags[trial] = flags[index] & (IGNORES_ANCHOR | HAS_SPLIT | OWN_ROTATION | OWN_SCALE);
}

export function commitTrial(store: Store, index: number): void {
  const trial = trialSlot(store.capacity);
  for (const { values } of store.fields.inputs) {
    if (values[index] !== values[trial]) values[index] = values[trial];
  }
  if (!hasFlag(store, trial, HAS_SPLIT)) clearSplit(store, index);
  store.marks.add(index, RESHAPED);
}

export function trialMatrix(store: Store): Matrix {
  const trial = trialSlot(store.capacity);
  store.kernel.updateLocal(trial);
  return loadMatrix(identity(), store.columns.local, trial * store.matrixLength, store.is3d);
}

export function trialPose(store: Store): Pose {
  const { scaleX, scaleY, scaleZ, skewX, skewY } = store.columns;
  const trial = trialSlot(store.capacity);
  return {
    rotationX: getTurn(store, trial, 0),
    rotationY: getTurn(store, trial, 1),
    angle: getTurn(store, trial, 2),
    scaleX: scaleX[trial],
    scaleY: scaleY[trial],
    scaleZ: store.is3d ? scaleZ[trial] : 1,
    skewX: skewX[trial],
    skewY: skewY[trial],
  };
}

export function tryPose(store: Store, pose: Pose): Matrix {
  const trial = trialSlot(store.capacity);
  clearSplit(store, trial);
  for (const { name, values } of store.fields.inputs) {
    if (name in pose) values[trial] = pose[name as keyof Pose] + 0;
  }
  if (store.settings.usesQuaternions)
    setTurns(store, trial, pose.rotationX, pose.rotationY, pose.angle);
  return trialMatrix(store);
}

/** Sets the position that gives the trial matrix the translation of `target`. */
export function tryOrigin(store: Store, target: Matrix): Matrix {
  const { x, y, z } = store.columns;
  const trial = trialSlot(store.capacity);
  const position = store.is3d ? [x, y, z] : [x, y];
  for (const column of position) column[trial] = 0;
  const atZero = trialMatrix(store);
  position.forEach((column, axis) => (column[trial] = target[12 + axis] - atZero[12 + axis]));
  return trialMatrix(store);
}
