// Reparenting that keeps the world matrix.

import { OWN_ROTATION, OWN_SCALE } from "../../assembly/abi/constants.js";
import { hasSameAxes, identity, type Matrix, product } from "../algebra/matrix.js";
import { axisOf, length } from "../algebra/vector.js";
import { getAdditional } from "../graph/fields.js";
import { checkMove } from "../graph/tree.js";
import type { Store } from "../store/store.js";
import { fit, isSheared, UNCHANGED } from "./fit.js";
import { intoParent } from "./points.js";
import { readInherited } from "./reads.js";
import { loadTrial, trialMatrix, withTrial } from "./trial.js";

const CALL = "setParent";

/** Whether a matrix does more than turn, mirror and scale evenly. */
function distorts(m: Matrix): boolean {
  const lengths = [0, 1, 2].map((axis) => length(axisOf(m, axis)));
  return isSheared(m) || Math.max(...lengths) > (1 + 2e-6) * Math.min(...lengths);
}

export function moveKeepingWorld(store: Store, index: number, parent: number): void {
  checkMove(store, CALL, index, parent);
  const { columns, kernel } = store;
  withTrial(store, (trial) => {
    columns.parent[trial] = parent;
    columns.flags[trial] = columns.flags[index] & (OWN_ROTATION | OWN_SCALE);
    const fromWorld = intoParent(store, CALL, trial, identity());
    // A move ends the node's blend, so the pose that is displayed has to become its own.
    const isBlending = kernel.displayedSlot(index) !== index;
    if (parent === columns.parent[index] && !isBlending) return;

    const inherited = readInherited(store, trial, identity());
    const before = readInherited(store, index, identity());
    const change = product(fromWorld, before);
    loadTrial(store, index, kernel.displayedSlot(index));
    fit(store, {
      call: CALL,
      index,
      parent,
      inherited,
      target: product(change, trialMatrix(store)),
      additional: getAdditional(store, index, identity()),
      keepsAxes:
        hasSameAxes(change, identity(), UNCHANGED) &&
        hasSameAxes(inherited, before, 10 * UNCHANGED),
      prefersWhole: distorts(change),
    });
  });
  kernel.move(index, parent);
}
