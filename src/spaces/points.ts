// Points between a node's spaces and the world. Each point here is the wrapper's own copy.

import { BLENDED, MOVED } from "../../assembly/abi/constants.js";
import { identity, type Matrix } from "../algebra/matrix.js";
import { axisOf, cross, length } from "../algebra/vector.js";
import { checkNumber, fail } from "../checks.js";
import { checkFlat, hasFlag } from "../graph/fields.js";
import { type Poses, setsBothPoses } from "../graph/ticks.js";
import type { Store } from "../store/store.js";
import type { Point, Point3 } from "../types.js";
import {
  invertInherited,
  invertWorld,
  type Origin,
  readInherited,
  readWorld,
  worldFrom,
} from "./reads.js";

/** A plane that shows less than this share of its area is edge-on, but for rounding. */
const EDGE_ON_BELOW = 5e-7;

const matrix = /* @__PURE__ */ identity();
const position = { x: 0, y: 0, z: 0 };
const goal = { x: 0, y: 0, z: 0 };
const solved = { x: 0, y: 0, z: 0 };

// Both results are worked out before either is written, since `out` may have setters.

/** Takes z as 0 and drops the resulting z. */
function applyFlat(m: Matrix, { x, y }: Point, out: Point): Point {
  const newY = m[1] * x + m[5] * y + m[13] + 0;
  out.x = m[0] * x + m[4] * y + m[12] + 0;
  out.y = newY;
  return out;
}

function apply(m: Matrix, { x, y, z }: Point3, out: Point3): Point3 {
  const newY = m[1] * x + m[5] * y + m[9] * z + m[13] + 0;
  const newZ = m[2] * x + m[6] * y + m[10] * z + m[14] + 0;
  out.x = m[0] * x + m[4] * y + m[8] * z + m[12] + 0;
  out.y = newY;
  out.z = newZ;
  return out;
}

export function toWorld(
  store: Store,
  index: number,
  origin: Origin,
  point: Point,
  out: Point,
): Point {
  return applyFlat(worldFrom(store, index, origin, matrix), point, out);
}

export function toNode(
  store: Store,
  index: number,
  origin: Origin,
  point: Point,
  out: Point,
): Point | null {
  return invertWorld(store, index, origin, matrix) && applyFlat(matrix, point, out);
}

export function transformPoint(store: Store, index: number, point: Point3, out: Point3): Point3 {
  return apply(readWorld(store, index, matrix), point, out);
}

export function inverseTransformPoint(
  store: Store,
  index: number,
  point: Point3,
  out: Point3,
): Point3 | null {
  return invertWorld(store, index, "children", matrix) && apply(matrix, point, out);
}

export function projectToNode(store: Store, index: number, point: Point, out: Point): Point | null {
  if (!store.is3d) return toNode(store, index, "corner", point, out);
  const m = worldFrom(store, index, "corner", matrix);
  const normal = cross(axisOf(m, 0), axisOf(m, 1));
  const area = normal[2];
  if (!(Math.abs(area) > EDGE_ON_BELOW * length(normal)) || store.kernel.isFlattened(index))
    return null;
  const x = point.x - m[12];
  const y = point.y - m[13];
  const newY = (m[0] * y - m[1] * x) / area + 0;
  out.x = (m[5] * x - m[4] * y) / area + 0;
  out.y = newY;
  return out;
}

/** The position in `slot`, through what the node inherits. */
function throughParent(store: Store, index: number, { x, y, z }: Poses, slot: number, out: Point3) {
  position.x = x[slot];
  position.y = y[slot];
  position.z = store.is3d ? z[slot] : 0;
  return apply(readInherited(store, index, matrix), position, out);
}

export function getWorldPosition(store: Store, index: number, out: Point3): Point3 {
  const posed = hasFlag(store, index, BLENDED) ? store.kernel.displayedSlot(index) : index;
  return throughParent(store, index, store.columns, posed, out);
}

/** The matrix from the world to the space that the node's position is in. */
export function intoParent(store: Store, call: string, index: number, out: Matrix): Matrix {
  return invertInherited(store, index, out) ?? refuseSingular(store, call, index);
}

export function refuseSingular(store: Store, call: string, index: number): never {
  fail(
    "SINGULAR",
    call,
    `the world matrix of the parent, node ${store.columns.parent[index]}, has no inverse; ` +
      "give it and its ancestors a scale that is not zero, and no skew that flattens them",
  );
}

/** The position that puts one of the node's poses at `goal`. A z of NaN keeps that pose's world z. */
function solvePosition(store: Store, poses: Poses, index: number, out: Point3): void {
  const call = "setWorldPosition";
  out.z = goal.z;
  if (goal.z !== goal.z) throughParent(store, index, poses, index, out);
  out.x = goal.x;
  out.y = goal.y;
  apply(intoParent(store, call, index, matrix), out, out);
  checkNumber(call, "the x that this gives in the parent", out.x);
  checkNumber(call, "the y that this gives in the parent", out.y);
  checkNumber(call, "the z that this gives in the parent", out.z);
}

function writePosition(store: Store, poses: Poses, index: number, { x, y, z }: Point3): void {
  poses.x[index] = x;
  poses.y[index] = y;
  if (store.is3d) poses.z[index] = z;
}

export function setWorldPosition(store: Store, index: number, x: number, y: number, z?: number) {
  const call = "setWorldPosition";
  checkNumber(call, "x", x);
  checkNumber(call, "y", y);
  if (z !== undefined) checkNumber(call, "z", z);
  if (!store.is3d) checkFlat(call, "z", z ?? 0, 0);
  goal.x = x;
  goal.y = y;
  goal.z = z ?? (store.is3d ? NaN : 0);
  solvePosition(store, store.columns, index, solved);
  if (setsBothPoses(store, index)) {
    solvePosition(store, store.previous, index, position);
    writePosition(store, store.previous, index, position);
  }
  writePosition(store, store.columns, index, solved);
  store.marks.add(index, MOVED);
}
