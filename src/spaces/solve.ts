// World setters and `lookAt`, for one node or a list. assembly/pose/ does the arithmetic for both.

import { LARGE_ANGLE } from "../../assembly/abi/constants.js";
import {
  checkChoice,
  checkNumber,
  checkOptions,
  isList,
  MAX_FLOAT32,
  readPoint,
  readVector,
  refuse,
  refuseIn2d,
} from "../checks.js";
import { readQuaternion, reduceAngle } from "../graph/rotation.js";
import { type CheckedList, EntryValues, listRoom, readList, uploadPart } from "../store/lists.js";
import type { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { ColumnValues, List, LookAtOptions, Point3, PointLike, Quaternion } from "../types.js";
import { refuseSingular } from "./points.js";

const AXES = ["+x", "-x", "+y", "-y", "+z", "-z"] as const;
const LOOK_OPTIONS = ["axis", "up"];
const UP = { x: 0, y: 1, z: 0 };

/** The arguments of one call. */
class Goal {
  readonly point = { x: 0, y: 0, z: 0 };
  readonly up = { x: 0, y: 1, z: 0 };
  axis: (typeof AXES)[number] | undefined;
  readonly points = new EntryValues();
  readonly rotations = new EntryValues();
}

let spare: Goal | undefined;
const turn = { x: 0, y: 0, z: 0, w: 1 };

/** A getter that makes such a call in its turn finds no spare, and so cannot overwrite this one. */
function takeGoal(): Goal {
  const goal = spare ?? new Goal();
  spare = undefined;
  return goal;
}

/** The bulk area holds the axis, `up`, the points, the rotations and then the kernel's spare space. */
function bulkStart(store: Store): number {
  return store.shared.bulk.byteOffset / 4;
}

const POINTS = 8;

function pointWidth(store: Store): number {
  return store.is3d ? 3 : 2;
}

function putVector(floats: Float32Array, start: number, { x, y, z }: Point3, w = 0): void {
  floats[start] = x;
  floats[start + 1] = y;
  floats[start + 2] = z;
  floats[start + 3] = w;
}

function readLook(call: string, options: LookAtOptions | undefined, goal: Goal): Goal {
  checkOptions(call, options, LOOK_OPTIONS);
  const axis = (goal.axis = options?.axis);
  const up = options?.up;
  if (axis !== undefined) checkChoice(call, "axis", axis, AXES);
  const { x, y, z } = readVector(call, up === undefined ? UP : up, goal.up);
  if (!Math.fround(x) && !Math.fround(y) && !Math.fround(z))
    refuse(call, "the length of up", "above 0, as in { x: 0, y: 1, z: 0 }", 0);
  return goal;
}

/** The place in AXES. */
function axisOf(store: Store, call: string, goal: Goal): number {
  const axis = AXES.indexOf(goal.axis ?? (store.is3d ? "+z" : "+x"));
  if (!store.is3d && axis >= 4) refuseIn2d(call, `a 2D node has no axis '${goal.axis}'`);
  if (store.is3d && axis >> 1 === 1)
    refuse(call, "axis", "'+z', '-z', '+x' or '-x' in 3D, where y points up", goal.axis);
  return axis;
}

/** The options of a `lookAt` that is carried out later, as two vectors. */
export function readAxes(store: Store, call: string, options: LookAtOptions) {
  const goal = readLook(call, options, takeGoal());
  const place = axisOf(store, call, goal);
  const axis = [0, 1, 2].map((i) => (i !== place >> 1 ? 0 : place & 1 ? -1 : 1));
  return { axis, up: [goal.up.x, goal.up.y, goal.up.z] };
}

/** `step` is the floats from one entry's point to the next, or 0 if all share that of `goal`. */
function look(store: Store, call: string, goal: Goal, count: number, step: number): number {
  const { floats, kernel } = store;
  const start = bulkStart(store);
  const place = axisOf(store, call, goal);
  for (let i = 0; i < 4; i++) floats[start + i] = (place & 1 ? -1 : 1) * +(i === place >> 1);
  putVector(floats, start + 4, goal.up);
  if (step === 0) putVector(floats, start + POINTS, goal.point);
  spare = goal;
  return kernel.lookAtListed(count, 4 * start, 4 * step, 4 * (start + POINTS + step * count + 4));
}

/** The first step of a Node's `lookAt`, which may run the caller's code. */
export function readLookAt(target: PointLike, options: LookAtOptions | undefined): Goal {
  const goal = takeGoal();
  readPoint("lookAt", target, goal.point);
  return readLook("lookAt", options, goal);
}

export function lookAt(store: Store, goal: Goal, index: number): void {
  store.shared.list[0] = index;
  if (look(store, "lookAt", goal, 1, 0)) refuseSingular(store, "lookAt", index);
}

/** `to` is an angle in a 2D scene, and a quaternion in a 3D one. */
export function setWorldRotation(
  store: Store,
  call: string,
  index: number,
  to: number | Quaternion,
) {
  const start = bulkStart(store);
  store.shared.list[0] = index;
  if (typeof to === "number") store.floats[start] = reduceAngle(to);
  else putVector(store.floats, start, to, to.w);
  if (store.kernel.placeListed(1, 0, 4 * start, 0)) refuseSingular(store, call, index);
}

function readArray(call: string, name: string, value: unknown, into: EntryValues): void {
  if (!isList(value)) refuse(call, name, "an array or typed array of numbers", value);
  into.read(call, name, value);
}

/** A list is too long for the kernel only if it has repeats. This gives each of its nodes one place. */
function placesOf(store: Store, list: CheckedList): Map<number, number> | undefined {
  if (list.length <= listRoom(store)) return undefined;
  const nodes = [...new Set(list)];
  store.shared.list.set(nodes);
  return new Map(nodes.map((index, place) => [index, place]));
}

/**
 * Checks an array, and copies it to `start`. An entry is an angle, a point or a quaternion, by its `width`.
 * The values of skipped entries may be anything.
 */
function upload(
  store: Store,
  call: string,
  entries: EntryValues,
  width: number,
  list: CheckedList,
  places: Map<number, number> | undefined,
  start: number,
): void {
  const { floats, kernel } = store;
  const values = entries.values as ColumnValues;
  entries.release();
  if (places === undefined) {
    floats.set(values, start);
    const areGood =
      width === 4
        ? kernel.areQuaternions(4 * start, list.length)
        : kernel.areWithin(4 * start, values.length, width === 1 ? LARGE_ANGLE : MAX_FLOAT32);
    if (areGood) return;
  }
  for (let i = 0, from = 0; i < list.length; i++, from += width) {
    if (!store.isAlive(list[i])) continue;
    const to = start + width * (places?.get(list[i]) ?? i);
    if (width === 4) {
      turn.x = values[from];
      turn.y = values[from + 1];
      turn.z = values[from + 2];
      turn.w = values[from + 3];
      putVector(floats, to, readQuaternion(call, turn, turn), turn.w);
      continue;
    }
    for (let k = 0; k < width; k++) {
      checkNumber(call, width === 1 ? "each angle" : "each coordinate", values[from + k]);
      floats[to + k] = width === 1 ? reduceAngle(values[from]) : values[from + k];
    }
  }
}

export function lookAtEach(
  store: Store,
  given: List,
  target: PointLike | ArrayLike<number>,
  options: LookAtOptions | undefined,
): number {
  const call = "lookAtEach";
  const goal = takeGoal();
  const isShared = !isList(target) || (!ArrayBuffer.isView(target) && "x" in target);
  if (isShared) readPoint(call, target as PointLike, goal.point);
  else readArray(call, "target", target, goal.points);
  readLook(call, options, goal);
  const list = readList(store, call, given);
  const places = placesOf(store, list);
  const step = isShared ? 0 : pointWidth(store);
  if (!isShared) {
    const points = goal.points.resolve(store, call, "target", list, step);
    upload(store, call, points, step, list, places, bulkStart(store) + POINTS);
  }
  return look(store, call, goal, places?.size ?? list.length, step);
}

export function setWorldPoses(
  store: Store,
  given: List,
  positions: ArrayLike<number>,
  rotations: ArrayLike<number> | undefined,
): number {
  const call = "setWorldPoses";
  const goal = takeGoal();
  readArray(call, "positions", positions, goal.points);
  if (rotations !== undefined) readArray(call, "rotations", rotations, goal.rotations);
  const list = readList(store, call, given);
  const places = placesOf(store, list);
  const count = places?.size ?? list.length;
  const width = pointWidth(store);
  const turnWidth = store.is3d ? 4 : 1;
  const points = bulkStart(store) + POINTS;
  const turns = points + width * count;
  goal.points.resolve(store, call, "positions", list, width);
  upload(store, call, goal.points, width, list, places, points);
  if (rotations !== undefined) {
    goal.rotations.resolve(store, call, "rotations", list, turnWidth);
    upload(store, call, goal.rotations, turnWidth, list, places, turns);
  }
  spare = goal;
  const end = turns + turnWidth * count;
  return store.kernel.placeListed(count, 4 * points, rotations ? 4 * turns : 0, 4 * end);
}

export function getWorldPositions(
  store: Store,
  given: List,
  result: Result<Float32Array>,
  out: Float32Array | undefined,
): Float32Array {
  const call = "getWorldPositions";
  const list = readList(store, call, given);
  const { floats, kernel, shared } = store;
  const width = pointWidth(store);
  const from = bulkStart(store);
  const positions = result.take(call, width * list.length, out);
  for (let start = 0; start < list.length; start += listRoom(store)) {
    const count = uploadPart(store, list, start);
    kernel.worldPositions(shared.list.byteOffset, count, 4 * from);
    for (let i = 0; i < width * count; i++) positions[width * start + i] = floats[from + i] + 0;
  }
  return positions;
}
