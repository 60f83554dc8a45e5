// One node's scale and rotation in the world. docs/poses.md defines both.

import { BLENDED, OWN_ROTATION, RESHAPED } from "../../assembly/abi/constants.js";
import { identity, loadMatrix, type Matrix, product } from "../algebra/matrix.js";
import { axisLength, axisOf, cross, length, scaled, unit } from "../algebra/vector.js";
import { checkNumber } from "../checks.js";
import { checkFlat, hasFlag } from "../graph/fields.js";
import {
  checkFlatQuaternion,
  firstQuaternion,
  flatTurn,
  getTurn,
  reduceAngle,
  TURNS,
  TURNS_BYTES,
  writeQuaternion,
} from "../graph/rotation.js";
import { poseOf, setPose, setsBothPoses } from "../graph/ticks.js";
import type { Store } from "../store/store.js";
import type { Point3, Quaternion } from "../types.js";
import { SCALES } from "./decompose.js";
import { intoParent, refuseSingular } from "./points.js";
import { readInherited, readWorld } from "./reads.js";
import { setWorldRotation } from "./solve.js";

const matrix = /* @__PURE__ */ identity();
const local = /* @__PURE__ */ identity();
const turn = { x: 0, y: 0, z: 0, w: 1 };

/** The product of a scale's signs down the chain, from bits of `kernel.mirroredAxes`. */
function signOf(mirrored: number, axis: number): number {
  return mirrored & (1 << axis) ? -1 : 1;
}

function scaleOf({ columns, is3d }: Store, index: number): number[] {
  return SCALES.slice(0, is3d ? 3 : 2).map((name) => columns[name][index]);
}

/** The local matrix that the node would be displayed with at another scale. Nothing changes. */
function localAtScale(store: Store, index: number, scale: number[]): Matrix {
  const { columns, previous, kernel } = store;
  const poses = setsBothPoses(store, index) ? [columns, previous] : [columns];
  const kept = poses.map((pose) => scale.map((_, axis) => pose[SCALES[axis]][index]));
  for (const pose of poses) scale.forEach((value, axis) => (pose[SCALES[axis]][index] = value));
  kernel.updateLocal(index);
  loadMatrix(local, columns.local, index * store.matrixLength, store.is3d);
  poses.forEach((pose, k) => kept[k].forEach((value, axis) => (pose[SCALES[axis]][index] = value)));
  kernel.updateLocal(index);
  return local;
}

export function getWorldScale(store: Store, index: number, out: Point3): Point3 {
  const mirrored = store.kernel.mirroredAxes(index);
  readWorld(store, index, matrix);
  // All of it is worked out first, since `out` may have setters.
  const y = Math.fround(signOf(mirrored, 1) * axisLength(matrix, 1)) + 0;
  const z = Math.fround(signOf(mirrored, 2) * axisLength(matrix, 2)) + 0;
  out.x = Math.fround(signOf(mirrored, 0) * axisLength(matrix, 0)) + 0;
  out.y = y;
  out.z = z;
  return out;
}

/**
 * The scale with these signs that gives the world axes these lengths. Under skew an axis's length
 * depends on the other scales too, so the first estimate is corrected. It stands if no scale fits, or if the
 * corrections lead nowhere, as can happen under strong skew.
 */
function fitScale(store: Store, index: number, signs: number[], lengths: number[]): number[] {
  readInherited(store, index, matrix);
  let error = 0;
  const corrected = (scale: number[]): number[] => {
    const drawn = product(matrix, localAtScale(store, index, scale));
    const factors = lengths.map((goal, axis) => goal / (axisLength(drawn, axis) || 1));
    error = Math.max(...factors.map((factor) => factor && Math.abs(factor - 1)));
    return scale.map((value, axis) => value * factors[axis] + 0);
  };
  const estimate = corrected(signs);
  for (let scale = estimate, before = Infinity; ; before = error) {
    const next = corrected(scale);
    if (error < 2e-6) return scale;
    if (!(error < 0.999 * before)) return error < 1e-4 ? scale : estimate;
    scale = next;
  }
}

export function setWorldScale(store: Store, index: number, x: number, y: number, z?: number): void {
  const call = "setWorldScale";
  checkNumber(call, "x", x);
  checkNumber(call, "y", y);
  if (z !== undefined) checkNumber(call, "z", z);
  if (!store.is3d) checkFlat(call, "z", z ?? 1, 1);
  intoParent(store, call, index, matrix);

  const wanted = z === undefined || !store.is3d ? [x, y] : [x, y, z];
  const own = scaleOf(store, index);
  const mirrored = store.kernel.mirroredAxes(index);
  const signs = wanted.map(
    (value, axis) => (value < 0 === own[axis] < 0 ? 1 : -1) * signOf(mirrored, axis),
  );
  const scale = fitScale(store, index, signs, wanted.map(Math.abs));
  for (const value of scale) checkNumber(call, "the scale that this gives in the parent", value);
  const both = setsBothPoses(store, index);
  scale.forEach((value, axis) => {
    store.columns[SCALES[axis]][index] = value;
    if (both) store.previous[SCALES[axis]][index] = value;
  });
  store.marks.add(index, RESHAPED);
}

/** The world matrix, or where a scale of 0 has left it no rotation, what it would be with 1 for that. */
function turnedWorld(store: Store, index: number): Matrix {
  readWorld(store, index, matrix);
  const spread = store.is3d ? cross(axisOf(matrix, 0), axisOf(matrix, 1)) : axisOf(matrix, 0);
  if (length(spread) > 1e-7 * axisLength(matrix, 0) * (store.is3d ? axisLength(matrix, 1) : 0))
    return matrix;
  let world = identity();
  for (let node = index; node >= 0; node = store.columns.parent[node]) {
    const scale = scaleOf(store, node).map((value) => value || 1);
    world = product(localAtScale(store, node, scale), world);
    if (hasFlag(store, node, OWN_ROTATION)) break;
  }
  return world;
}

/** Leaves a 3D node's world rotation in `scratch.block`, which it returns. */
function findRotation(store: Store, index: number): Float32Array {
  const { kernel, scratch } = store;
  const mirrored = kernel.mirroredAxes(index);
  const world = turnedWorld(store, index);
  for (const axis of [0, 1]) {
    const direction = scaled(unit(axisOf(world, axis)) ?? [0, 0, 0], signOf(mirrored, axis));
    scratch.block.set([...direction, 0], 4 * axis);
  }
  kernel.quaternionOfAxes(scratch.block.byteOffset);
  return scratch.block;
}

/** Leaves its three turns there too: of the two sets, the one nearer to the node's own. */
function findTurns(store: Store, index: number): Float32Array {
  const [x, y, z] = [0, 1, 2].map((axis) => getTurn(store, index, axis));
  const block = findRotation(store, index);
  store.kernel.turnsNear(block.byteOffset + TURNS_BYTES, block.byteOffset, x, y, z);
  return block;
}

function flatAngle(store: Store, index: number): number {
  const sign = signOf(store.kernel.mirroredAxes(index), 0);
  const world = turnedWorld(store, index);
  return store.kernel.direction(sign * world[0] + 0, sign * world[1] + 0);
}

export function getWorldAngle(store: Store, index: number): number {
  const degrees = store.is3d ? findTurns(store, index)[TURNS + 8] : flatAngle(store, index);
  return Math.fround(degrees) === -180 ? 180 : Math.fround(degrees) + 0;
}

export function getWorldQuaternion(store: Store, index: number, out: Quaternion): Quaternion {
  if (store.is3d) return firstQuaternion(findRotation(store, index), out);
  const half = getWorldAngle(store, index) / 2;
  return writeQuaternion(out, 0, 0, store.kernel.sine(half), store.kernel.cosine(half));
}

/** In 3D: the displayed world rotation's other two turns stay. */
function setThirdTurn(store: Store, call: string, index: number, degrees: number): void {
  const q = findTurns(store, index);
  q[TURNS + 8] = reduceAngle(degrees);
  store.kernel.quaternionsOfTurns(q.byteOffset, q.byteOffset + TURNS_BYTES);
  setWorldRotation(store, call, index, firstQuaternion(q, turn));
}

export function setWorldAngle(store: Store, index: number, degrees: number): void {
  const call = "setWorldAngle";
  checkNumber(call, "the angle", degrees);
  if (!store.is3d) return setWorldRotation(store, call, index, degrees);
  if (!setsBothPoses(store, index)) return setThirdTurn(store, call, index, degrees);
  // Each pose keeps its own other turns, so each in its turn stands as the node's only one.
  const { columns, previous, marks, kernel } = store;
  // With nothing to place, the kernel only says whether it would refuse.
  store.shared.list[0] = index;
  if (kernel.placeListed(1, 0, 0, 0)) refuseSingular(store, call, index);
  columns.flags[index] &= ~BLENDED;
  const [now, then] = [columns, previous].map((poses) => {
    setPose(store, columns, index, poseOf(store, poses, index));
    marks.add(index, RESHAPED);
    setThirdTurn(store, call, index, degrees);
    return poseOf(store, columns, index);
  });
  setPose(store, columns, index, now);
  setPose(store, previous, index, then);
  columns.flags[index] |= BLENDED;
}

export function setWorldQuaternion(store: Store, index: number, quaternion: Quaternion): void {
  const call = "setWorldQuaternion";
  checkFlatQuaternion(store, call, quaternion);
  setWorldRotation(
    store,
    call,
    index,
    store.is3d ? quaternion : flatTurn(store, quaternion.z, quaternion.w),
  );
}
