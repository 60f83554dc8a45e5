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

/** The arguments of one call. */
class Goal {
  readonly point = { x: 0, y: 0, z: 0 };
  readonly up = { x: 0, y: 1, z: 0 };
  axis: (typeof AXES)[number] | undefined;
  readonly points = new EntryValues();
  readonly rotations = new EntryValues();
}

let spare: Goal | undefined;

/** A getter that makes such a call in its turn finds no spare, and so cannot overwrite this one. */
function takeGoal(): Goal {
  const goal = spare ?? new Goal();
  spare = undefined;
  return goal;
}

function release(goal: Goal): void {
  goal.points.release();
  goal.rotations.release();
  spare = goal;
}

// The bulk area holds `up`, the points, the rotations and then the kernel's spare space. These give
// their starts in `store.floats`.

function upStart(store: Store): number {
  return store.shared.bulk.byteOffset / 4;
}

function pointsStart(store: Store): number {
  return upStart(store) + 4;
}

function rotationsStart(store: Store, count: number): number {
  return pointsStart(store) + (store.is3d ? 3 : 2) * count + 4;
}

function spareAddress(store: Store, count: number): number {
  return 4 * (rotationsStart(store, count) + (store.is3d ? 4 : 1) * count);
}

function putPoint({ floats }: Store, start: number, { x, y, z }: Point3): void {
  floats[start] = x;
  floats[start + 1] = y;
  floats[start + 2] = z;
  floats[start + 3] = 0;
}

function putQuaternion(store: Store, start: number, quaternion: Quaternion): void {
  putPoint(store, start, quaternion);
  store.floats[start + 3] = quaternion.w;
}

function readLook(call: string, options: LookAtOptions | undefined, goal: Goal): Goal {
  checkOptions(call, options, LOOK_OPTIONS);
  const axis = (goal.axis = options?.axis);
  const up = options?.up;
  if (axis !== undefined) checkChoice(call, "axis", axis, AXES);
  goal.up.x = goal.up.z = 0;
  goal.up.y = 1;
  if (up === undefined) return goal;
  const { x, y, z } = readVector(call, up, goal.up);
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

function look(store: Store, call: string, goal: Goal, count: number, step: number): number {
  const axis = axisOf(store, call, goal);
  putPoint(store, upStart(store), goal.up);
  if (step === 0) putPoint(store, pointsStart(store), goal.point);
  release(goal);
  return store.kernel.lookAtListed(
    count,
    4 * pointsStart(store),
    4 * step,
    axis >> 1,
    axis & 1 ? -1 : 1,
    4 * upStart(store),
    spareAddress(store, count),
  );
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

/** `rotation` is an angle in a 2D scene, and a quaternion in a 3D one. */
export function setWorldRotation(
  store: Store,
  call: string,
  index: number,
  rotation: number | Quaternion,
): void {
  const start = rotationsStart(store, 1);
  store.shared.list[0] = index;
  if (typeof rotation === "number") store.floats[start] = reduceAngle(rotation);
  else putQuaternion(store, start, rotation);
  if (store.kernel.placeListed(1, 0, 4 * start, 0)) refuseSingular(store, call, index);
}

function readArray(call: string, name: string, value: unknown, into: EntryValues): void {
  if (!isList(value)) refuse(call, name, "an array or typed array of numbers", value);
  into.read(call, name, value);
}

/** The last entry of each node in a list, which is too long for the kernel only if it has repeats. */
function lastEntries(store: Store, list: CheckedList): number[] | undefined {
  if (list.length <= listRoom(store)) return undefined;
  const last = new Map<number, number>();
  list.forEach((index, position) => last.set(index, position));
  store.shared.list.set([...last.keys()]);
  return [...last.values()];
}

/** What `upload` copies: how many numbers an entry has, and the quick check and the full one. */
interface Cargo {
  width(store: Store): number;
  arePlain(store: Store, address: number, count: number): unknown;
  put(store: Store, call: string, values: ColumnValues, from: number, to: number): void;
}

const POINTS: Cargo = {
  width: (store) => (store.is3d ? 3 : 2),
  arePlain: (store, address, count) =>
    store.kernel.areWithin(address, count * POINTS.width(store), MAX_FLOAT32),
  put(store, call, values, from, to) {
    for (let i = 0; i < POINTS.width(store); i++) {
      checkNumber(call, "each coordinate", values[from + i]);
      store.floats[to + i] = values[from + i];
    }
  },
};

const ANGLES: Cargo = {
  width: () => 1,
  arePlain: (store, address, count) => store.kernel.areWithin(address, count, LARGE_ANGLE),
  put(store, call, values, from, to) {
    checkNumber(call, "each angle", values[from]);
    store.floats[to] = reduceAngle(values[from]);
  },
};

const turn = { x: 0, y: 0, z: 0, w: 1 };

const QUATERNIONS: Cargo = {
  width: () => 4,
  arePlain: (store, address, count) => store.kernel.areQuaternions(address, count),
  put(store, call, values, from, to) {
    turn.x = values[from];
    turn.y = values[from + 1];
    turn.z = values[from + 2];
    turn.w = values[from + 3];
    putQuaternion(store, to, readQuaternion(call, turn, turn));
  },
};

/** Checks an array and copies it to `start`. The values of skipped entries may be anything. */
function upload(
  store: Store,
  call: string,
  cargo: Cargo,
  values: ColumnValues,
  list: CheckedList,
  kept: number[] | undefined,
  start: number,
): void {
  const width = cargo.width(store);
  if (kept === undefined) {
    store.floats.set(values, start);
    if (cargo.arePlain(store, 4 * start, list.length)) return;
  }
  for (let i = 0; i < list.length; i++) {
    if (store.isAlive(list[i]))
      cargo.put(store, call, values, i * width, start + (kept ? 0 : i * width));
  }
  kept?.forEach((position, i) => {
    if (store.isAlive(list[position]))
      cargo.put(store, call, values, position * width, start + i * width);
  });
}

function valuesOf(
  store: Store,
  call: string,
  name: string,
  entries: EntryValues,
  list: CheckedList,
  cargo: Cargo,
): ColumnValues {
  return entries.resolve(store, call, name, list, cargo.width(store)).values as ColumnValues;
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
  const kept = lastEntries(store, list);
  if (!isShared) {
    const values = valuesOf(store, call, "target", goal.points, list, POINTS);
    upload(store, call, POINTS, values, list, kept, pointsStart(store));
  }
  return look(store, call, goal, (kept ?? list).length, isShared ? 0 : POINTS.width(store));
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
  const kept = lastEntries(store, list);
  const count = (kept ?? list).length;
  const points = valuesOf(store, call, "positions", goal.points, list, POINTS);
  upload(store, call, POINTS, points, list, kept, pointsStart(store));
  const turns = rotations === undefined ? 0 : rotationsStart(store, count);
  if (turns) {
    const cargo = store.is3d ? QUATERNIONS : ANGLES;
    const values = valuesOf(store, call, "rotations", goal.rotations, list, cargo);
    upload(store, call, cargo, values, list, kept, turns);
  }
  release(goal);
  return store.kernel.placeListed(
    count,
    4 * pointsStart(store),
    4 * turns,
    spareAddress(store, count),
  );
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
  const width = POINTS.width(store);
  const from = shared.bulk.byteOffset / 4;
  const positions = result.take(call, width * list.length, out);
  for (let start = 0; start < list.length; start += listRoom(store)) {
    const count = uploadPart(store, list, start);
    kernel.worldPositions(shared.list.byteOffset, count, 4 * from);
    for (let i = 0; i < width * count; i++) positions[width * start + i] = floats[from + i] + 0;
  }
  return positions;
}
