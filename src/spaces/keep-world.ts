// Reparenting that keeps the world matrix: the current one, and the one that the tick started from.

import { BLENDED, HAS_SPLIT, RESHAPED } from "../../assembly/abi/constants.js";
import {
  fitsFloat32,
  hasSameAxes,
  identity,
  invert,
  isSame,
  type Matrix,
  product,
} from "../algebra/matrix.js";
import { axisLength } from "../algebra/vector.js";
import { getAdditional, hasFlag } from "../graph/fields.js";
import { atFraction, isGliding, poseOf, setPose } from "../graph/ticks.js";
import { checkMove } from "../graph/tree.js";
import type { Store } from "../store/store.js";
import { poseWithSkews } from "./decompose.js";
import { fit, type Goal, hintsFor, isSheared, UNCHANGED } from "./fit.js";
import { refuseSingular } from "./points.js";
import { invertInherited, readInherited } from "./reads.js";
import { snapped } from "./snap.js";
import { loadTrial, trialMatrix, tryOrigin, tryPose, withTrial } from "./trial.js";

const CALL = "setParent";

/** What a move asks of one of the node's two poses, and that pose before the move. */
type Move = Goal & { readonly pose: number[] };

/** Whether a matrix does more than turn, mirror and scale evenly. */
function distorts(m: Matrix): boolean {
  const lengths = [0, 1, 2].map((axis) => axisLength(m, axis));
  return isSheared(m) || Math.max(...lengths) > (1 + 2e-6) * Math.min(...lengths);
}

/** For the displayed pose, which it leaves in the trial slot. `null` under a singular parent. */
function measure(store: Store, index: number, parent: number, trial: number): Move | null {
  const { columns, kernel } = store;
  loadTrial(store, index, kernel.displayedSlot(index));
  columns.parent[trial] = parent;
  const fromWorld = invertInherited(store, trial, identity());
  if (fromWorld === null) return null;
  const inherited = readInherited(store, trial, identity());
  const before = readInherited(store, index, identity());
  const change = product(fromWorld, before);
  return {
    call: CALL,
    index,
    parent,
    inherited,
    additional: getAdditional(store, index, identity()),
    flipped: kernel.mirroredAxes(index) ^ kernel.mirroredAxes(trial),
    target: product(change, trialMatrix(store)),
    keepsAxes:
      hasSameAxes(change, identity(), UNCHANGED) && hasSameAxes(inherited, before, 10 * UNCHANGED),
    prefersWhole: distorts(change),
    pose: poseOf(store, columns, trial),
  };
}

/**
 * The previous pose of a node that has just been given its current one. The two share the skews and the
 * `additionalTransform`, so where `then` needs another shear, only its origin and one axis are exact.
 */
function previousPose(store: Store, index: number, trial: number, then: Move): number[] | null {
  loadTrial(store, index);
  if (then.keepsAxes) {
    setPose(store, store.columns, trial, then.pose);
  } else {
    const hints = hintsFor(store);
    tryPose(store, snapped(poseWithSkews(then.target, hints, store.is3d), hints.current));
  }
  // An `additionalTransform` moves the origin along the axes, as they have come out.
  const aim = then.target.slice();
  const own = getAdditional(store, index, identity()) ?? identity();
  const [wanted, reached] = [aim, tryOrigin(store, aim)].map((m) => product(m, own));
  for (let i = 12; i < 15; i++) aim[i] += wanted[i] - reached[i];
  return fitsFloat32(tryOrigin(store, aim)) ? poseOf(store, store.columns, trial) : null;
}

/** Fits the node to its new parent. Returns its previous pose there, if it is to have one. */
function solve(store: Store, index: number, parent: number, trial: number): number[] | null {
  const { columns } = store;
  const parents = [columns.parent[index], parent];
  const glides = isGliding(store, index) || isGliding(store, parent);
  const measureAt = (fraction: number): Move | null =>
    atFraction(store, fraction, parents, () => measure(store, index, parent, trial));
  const then = glides ? measureAt(0) : null;
  const now = measureAt(1) ?? refuseSingular(store, CALL, trial);
  const isBlended = hasFlag(store, index, BLENDED);
  if (parent === parents[0]) return isBlended ? poseOf(store, store.previous, index) : null;

  // A previous pose that has to turn cannot be found beside a split, so that becomes a skew.
  const losesSplit = then?.keepsAxes === false && hasFlag(store, index, HAS_SPLIT);
  const keepsAxes = now.keepsAxes && !losesSplit;
  fit(store, { ...now, keepsAxes });
  if (then === null) return null;
  if (isSame(then.target, now.target)) return isBlended ? poseOf(store, columns, index) : null;

  const before = now.additional ?? identity();
  const after = getAdditional(store, index, identity()) ?? identity();
  const target = isSame(before, after)
    ? then.target
    : product(product(then.target, before), invert(after));
  return previousPose(store, index, trial, {
    ...then,
    target,
    keepsAxes: keepsAxes && then.keepsAxes,
  });
}

export function moveKeepingWorld(store: Store, index: number, parent: number): void {
  checkMove(store, CALL, index, parent);
  const pose = withTrial(store, (trial) => solve(store, index, parent, trial));
  store.kernel.move(index, parent);
  if (pose === null) return;
  setPose(store, store.previous, index, pose);
  store.columns.flags[index] |= BLENDED;
  store.marks.add(index, RESHAPED);
}
