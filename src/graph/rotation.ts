// A node's rotation, as three turns or as a quaternion, however the scene stores it. The values have
// been checked, and the caller marks the node.

import { HAS_SPLIT, LARGE_ANGLE, USES_SPLIT } from "../../assembly/abi/constants.js";
import { checkNumber, checkObject, fail, refuse, refuseIn2d } from "../checks.js";
import type { Store } from "../store/store.js";
import type { Quaternion } from "../types.js";

/**
 * Where `scratch.block` holds the turns, after the quaternions. The kernel converts four rotations at
 * once, of which the wrapper uses the first lane.
 */
export const TURNS = 16;
export const TURNS_BYTES = 4 * TURNS;

/** Takes the whole turns off a large angle before float32 rounds away what is left. */
export function reduceAngle(degrees: number): number {
  return Math.abs(degrees) > LARGE_ANGLE ? (degrees % 360) + 0 : degrees;
}

function setSplit(store: Store, index: number, split: number): void {
  const { columns } = store;
  // It is not finite if the angle was spoiled through its view.
  if (!Number.isFinite(split)) split = 0;
  if (split !== 0) store.use(USES_SPLIT);
  if (columns.split[index] !== split) columns.split[index] = split;
  columns.flags[index] = (columns.flags[index] & ~HAS_SPLIT) | (split === 0 ? 0 : HAS_SPLIT);
}

export function clearSplit(store: Store, index: number): void {
  if (store.columns.flags[index] & HAS_SPLIT) setSplit(store, index, 0);
}

/** Leaves the turns of a quaternion in `scratch.block`, which it returns. */
function convertToTurns(store: Store, x: number, y: number, z: number, w: number): Float32Array {
  const { block } = store.scratch;
  block[0] = x;
  block[4] = y;
  block[8] = z;
  block[12] = w;
  store.kernel.turnsNear(block.byteOffset + TURNS_BYTES, block.byteOffset, 0, 0, 0);
  return block;
}

function convertToQuaternion(store: Store, x: number, y: number, z: number): Float32Array {
  const { block } = store.scratch;
  block[TURNS] = x;
  block[TURNS + 4] = y;
  block[TURNS + 8] = z;
  store.kernel.quaternionsOfTurns(block.byteOffset, block.byteOffset + TURNS_BYTES);
  return block;
}

/** The turn about axis 0, 1 or 2: `rotationX`, `rotationY` or `angle`. */
export function getTurn(store: Store, index: number, axis: number): number {
  const { columns } = store;
  if (store.settings.usesQuaternions) {
    const { quaternionX: x, quaternionY: y, quaternionZ: z, quaternionW: w } = columns;
    return convertToTurns(store, x[index], y[index], z[index], w[index])[TURNS + 4 * axis] + 0;
  }
  if (axis === 2) return columns.angle[index];
  return store.is3d ? (axis === 0 ? columns.rotationX : columns.rotationY)[index] : 0;
}

/** Sets `rotationX`, `rotationY` and `angle` together. One that is NaN stays as it is. */
export function setTurns(store: Store, index: number, x: number, y: number, z: number): void {
  const { columns } = store;
  if (store.settings.usesQuaternions) {
    const q = convertToQuaternion(
      store,
      x === x ? reduceAngle(x) : getTurn(store, index, 0),
      y === y ? reduceAngle(y) : getTurn(store, index, 1),
      z === z ? reduceAngle(z) : getTurn(store, index, 2),
    );
    return setQuaternion(store, index, q[0] + 0, q[4] + 0, q[8] + 0, q[12] + 0);
  }
  if (store.is3d && x === x) columns.rotationX[index] = reduceAngle(x);
  if (store.is3d && y === y) columns.rotationY[index] = reduceAngle(y);
  if (z !== z) return;
  columns.angle[index] = reduceAngle(z);
  clearSplit(store, index);
}

export function getQuaternion(store: Store, index: number, out: Quaternion): Quaternion {
  const { columns } = store;
  if (store.settings.usesQuaternions) {
    const { quaternionX: x, quaternionY: y, quaternionZ: z, quaternionW: w } = columns;
    return writeQuaternion(out, x[index], y[index], z[index], w[index]);
  }
  const x = getTurn(store, index, 0);
  const y = getTurn(store, index, 1);
  return firstQuaternion(convertToQuaternion(store, x, y, getTurn(store, index, 2)), out);
}

/** The quaternion in the first lane of `scratch.block`. */
export function firstQuaternion(block: Float32Array, out: Quaternion): Quaternion {
  return writeQuaternion(out, block[0], block[4], block[8], block[12]);
}

/** The angle of a quaternion that turns about z. */
export function flatTurn(store: Store, z: number, w: number): number {
  return store.kernel.direction(w * w - z * z, 2 * w * z + 0);
}

export function setQuaternion(
  store: Store,
  index: number,
  x: number,
  y: number,
  z: number,
  w: number,
): void {
  const { columns } = store;
  if (store.settings.usesQuaternions) {
    columns.quaternionX[index] = x;
    columns.quaternionY[index] = y;
    columns.quaternionZ[index] = z;
    columns.quaternionW[index] = w;
  } else if (store.is3d) {
    const turns = convertToTurns(store, x, y, z, w);
    setTurns(store, index, turns[TURNS] + 0, turns[TURNS + 4] + 0, turns[TURNS + 8] + 0);
  } else {
    setTurns(store, index, NaN, NaN, flatTurn(store, z, w));
  }
}

export function writeQuaternion(
  out: Quaternion,
  x: number,
  y: number,
  z: number,
  w: number,
): Quaternion {
  out.x = x + 0;
  out.y = y + 0;
  out.z = z + 0;
  out.w = w + 0;
  return out;
}

/** Reads a quaternion argument. One whose square would not fit float32 is given unit length. */
export function readQuaternion(call: string, value: unknown, into: Quaternion): Quaternion {
  checkObject(call, "the quaternion", value);
  const { x, y, z, w } = value as Quaternion;
  checkNumber(call, "the quaternion's x", x);
  checkNumber(call, "the quaternion's y", y);
  checkNumber(call, "the quaternion's z", z);
  checkNumber(call, "the quaternion's w", w);
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  if (length === 0)
    refuse(call, "the quaternion's length", "above 0, as in { x: 0, y: 0, z: 0, w: 1 }", 0);
  const unit = length > 1e-15 && length < 1e15 ? 1 : length;
  return writeQuaternion(into, x / unit, y / unit, z / unit, w / unit);
}

/** Refuses, in a 2D scene, a turn about any axis but z. */
export function checkFlatQuaternion(store: Store, call: string, { x, y, z, w }: Quaternion): void {
  if (store.is3d || Math.abs(x) + Math.abs(y) <= 1e-6 * (Math.abs(z) + Math.abs(w))) return;
  refuseIn2d(call, `a quaternion's x and y must be 0 in a 2D scene, not ${x} and ${y}`);
}

/** Refuses `rotationSkewX` and `rotationSkewY` in quaternion mode. */
export function checkSplittable(store: Store, call: string): void {
  if (!store.settings.usesQuaternions) return;
  const problem =
    "a quaternion cannot hold split rotation; set angle, or use rotationMode: 'euler'";
  fail("INVALID_ARGUMENT", call, problem);
}

export function getRotationSkewY(store: Store, index: number): number {
  const split = store.settings.usesQuaternions ? 0 : store.columns.split[index];
  return Math.fround(split - getTurn(store, index, 2));
}

export function setRotationSkewX(store: Store, index: number, degrees: number): void {
  const { angle } = store.columns;
  const other = getRotationSkewY(store, index);
  angle[index] = 0 - reduceAngle(degrees);
  setSplit(store, index, reduceAngle(other) + angle[index]);
}

export function setRotationSkewY(store: Store, index: number, degrees: number): void {
  const { angle } = store.columns;
  const value = Math.fround(reduceAngle(degrees));
  // An angle from the view may be too large to hold a difference from, or not finite.
  angle[index] = Number.isFinite(angle[index]) ? reduceAngle(angle[index]) : 0 - value;
  setSplit(store, index, value + angle[index]);
}
