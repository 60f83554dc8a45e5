// Points between a node's spaces and the world.

import { POSITION } from "../../assembly/flags.js";
import { checkNumber, checkOut, checkPoint, pointOut } from "../checks.js";
import { SceneError } from "../errors.js";
import { checkFlat } from "../graph/fields.js";
import type { Store } from "../store/store.js";
import type { Point, Point3 } from "../types.js";
import { identity, type Matrix } from "../algebra/matrix.js";
import { invertWorld, type Origin, readWorld, startAt } from "./reads.js";

const matrix = /* @__PURE__ */ identity();
const position = { x: 0, y: 0, z: 0 };

/** Takes z as 0 and drops the resulting z. `out` may be `point`. */
function applyFlat(m: Matrix, point: Point, out: Point): Point {
  const { x, y } = point;
  out.x = m[0] * x + m[4] * y + m[12] + 0;
  out.y = m[1] * x + m[5] * y + m[13] + 0;
  return out;
}

function apply(m: Matrix, out: Point3): Point3 {
  const { x, y, z } = out;
  out.x = m[0] * x + m[4] * y + m[8] * z + m[12] + 0;
  out.y = m[1] * x + m[5] * y + m[9] * z + m[13] + 0;
  out.z = m[2] * x + m[6] * y + m[10] * z + m[14] + 0;
  return out;
}

export function toWorld(
  store: Store,
  call: string,
  index: number,
  origin: Origin,
  point: Point,
  out: Point | undefined,
): Point {
  checkPoint(call, point);
  const result = pointOut(call, out);
  return applyFlat(startAt(store, index, origin, readWorld(store, index, matrix)), point, result);
}

export function toNode(
  store: Store,
  call: string,
  index: number,
  origin: Origin,
  point: Point,
  out: Point | undefined,
): Point | null {
  checkPoint(call, point);
  const result = pointOut(call, out);
  return invertWorld(store, index, origin, matrix) && applyFlat(matrix, point, result);
}

export function getWorldPosition(store: Store, index: number, out: Point3): Point3 {
  checkOut("getWorldPosition", out);
  const { x, y, z, parent } = store.columns;
  out.x = x[index];
  out.y = y[index];
  out.z = store.is3d ? z[index] : 0;
  return apply(readWorld(store, parent[index], matrix), out);
}

/** The matrix from the world to where the children of `parent`, or of −1, start. */
export function intoParent(store: Store, call: string, parent: number, out: Matrix): Matrix {
  if (invertWorld(store, parent, "children", out) !== null) return out;
  throw new SceneError(
    "SINGULAR",
    `${call}: the world matrix of the parent, node ${parent}, has no inverse; ` +
      "give it and its ancestors a scale that is not zero, and no skew that flattens them",
  );
}

export function setWorldPosition(store: Store, index: number, x: number, y: number, z?: number) {
  const call = "setWorldPosition";
  checkNumber(call, "x", x);
  checkNumber(call, "y", y);
  if (z !== undefined) checkNumber(call, "z", z);
  if (!store.is3d) checkFlat(call, "z", z ?? 0, 0);
  const { columns } = store;
  position.z = z ?? (store.is3d ? getWorldPosition(store, index, position).z : 0);
  position.x = x;
  position.y = y;
  apply(intoParent(store, call, columns.parent[index], matrix), position);
  checkNumber(call, "the x that this gives in the parent", position.x);
  checkNumber(call, "the y that this gives in the parent", position.y);
  checkNumber(call, "the z that this gives in the parent", position.z);
  columns.x[index] = position.x;
  columns.y[index] = position.y;
  if (store.is3d) columns.z[index] = position.z;
  store.mark(index, POSITION);
}
