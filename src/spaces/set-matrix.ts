// Setting a node's local or world matrix. The matrix has been checked.

import {
  hasSameAxes,
  identity,
  invert,
  type Matrix,
  product,
  relativeDeterminant,
} from "../algebra/matrix.js";
import { getAdditional } from "../graph/fields.js";
import { poseOf, setPose, setsBothPoses } from "../graph/ticks.js";
import type { Store } from "../store/store.js";
import { fit, isRemainder, UNCHANGED } from "./fit.js";
import { intoParent } from "./points.js";
import { readInherited } from "./reads.js";
import { loadTrial, trialMatrix, withTrial } from "./trial.js";

/** The game's own `additionalTransform` stays, if float32 can make up for it. */
function keptAdditional(store: Store, index: number, local: Matrix): Matrix | null {
  const additional = getAdditional(store, index, identity());
  if (additional === null || isRemainder(store, additional, local)) return null;
  return Math.abs(relativeDeterminant(additional)) > 0.01 ? additional : null;
}

export function setLocalMatrix(
  store: Store,
  call: string,
  index: number,
  local: Matrix,
  inherited = identity(),
): void {
  const additional = keptAdditional(store, index, local);
  const target = additional ? product(local, invert(additional)) : local;
  const parent = store.columns.parent[index];
  withTrial(store, () => {
    loadTrial(store, index);
    const now = trialMatrix(store);
    const keepsAxes =
      hasSameAxes(now, target, UNCHANGED) &&
      hasSameAxes(product(inherited, now), product(inherited, target), 10 * UNCHANGED);
    fit(store, { call, index, parent, inherited, target, additional, keepsAxes });
  });
}

export function setWorldMatrix(store: Store, call: string, index: number, world: Matrix): void {
  const local = product(intoParent(store, call, index, identity()), world);
  setLocalMatrix(store, call, index, local, readInherited(store, index, identity()));
  if (setsBothPoses(store, index))
    setPose(store, store.previous, index, poseOf(store, store.columns, index));
}
