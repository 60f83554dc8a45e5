// One node's fresh matrices and their inverses. Each costs the node's depth at most.

import { MOVED, OWN_ROTATION, OWN_SCALE, RESHAPED } from "../../assembly/abi/constants.js";
import {
  fitsFloat32,
  identity,
  invert,
  loadMatrix,
  type Matrix,
  product,
  relativeDeterminant,
} from "../algebra/matrix.js";
import { hasFlag } from "../graph/fields.js";
import type { Store } from "../store/store.js";
import type { MatrixOut } from "../types.js";

const ROUNDING_NOISE = 2e-7;

/** The address of the node's fresh local matrix. */
export function localAddress(store: Store, index: number): number {
  const { dirty, local } = store.columns;
  if (dirty[index] & (MOVED | RESHAPED)) store.kernel.updateLocal(index);
  return local.byteOffset + index * store.matrixLength * 4;
}

/** The address of the node's world matrix, which is made fresh, with those of its ancestors. */
export function worldAddress(store: Store, index: number): number {
  if (!store.marks.isClean) store.kernel.freshen(index);
  return store.columns.world.byteOffset + index * store.matrixLength * 4;
}

function readAt(store: Store, address: number, out: Matrix): Matrix {
  return loadMatrix(out, store.floats, address >>> 2, store.is3d);
}

export function readLocal(store: Store, index: number, out: Matrix): Matrix {
  return readAt(store, localAddress(store, index), out);
}

/** For an index of −1, the missing parent, this is the identity. */
export function readWorld(store: Store, index: number, out: Matrix): Matrix {
  return readAt(store, worldAddress(store, index), out);
}

/** What the node's local matrix is multiplied into: as much of its parent's world matrix as it inherits. */
export function readInherited(store: Store, index: number, out: Matrix): Matrix {
  const whole = worldAddress(store, store.columns.parent[index]);
  const isWhole = !hasFlag(store, index, OWN_ROTATION | OWN_SCALE);
  return readAt(store, isWhole ? whole : store.kernel.inheritedMatrix(index), out);
}

/**
 * Where a matrix takes its input from: where the node's children start, the content's bottom-left
 * corner (node space), or the anchor (AR space).
 */
export type Origin = "children" | "corner" | "anchor";

/** Turns a node's local or world matrix into the one that starts at `origin`. */
function startAt(store: Store, index: number, origin: Origin, m: Matrix): Matrix {
  if (origin === "children" || (origin === "corner") === store.settings.traits.pivotsAtAnchor)
    return m;
  const { anchorX, anchorY, width, height } = store.columns;
  const sign = origin === "anchor" ? 1 : -1;
  const x = sign * anchorX[index] * width[index];
  const y = sign * anchorY[index] * height[index];
  for (let row = 0; row < 3; row++) m[12 + row] += m[row] * x + m[4 + row] * y;
  return m;
}

export function localFrom(store: Store, index: number, origin: Origin, out: Matrix): Matrix {
  return startAt(store, index, origin, readLocal(store, index, out));
}

export function worldFrom(store: Store, index: number, origin: Origin, out: Matrix): Matrix {
  return startAt(store, index, origin, readWorld(store, index, out));
}

function finiteOrNull(m: Matrix): Matrix | null {
  return fitsFloat32(m) ? m : null;
}

export function invertLocal(store: Store, index: number, origin: Origin, out: Matrix) {
  if (store.kernel.isCollapsed(index)) return null;
  return finiteOrNull(invert(localFrom(store, index, origin, out), out));
}

/** The inverse of `readInherited`, as a product of inverse local matrices, which survives any stretch. */
function invertByParts(store: Store, index: number): Matrix {
  const { parent } = store.columns;
  let inverse = identity();
  while (parent[index] >= 0 && !hasFlag(store, index, OWN_ROTATION | OWN_SCALE)) {
    index = parent[index];
    inverse = product(inverse, invert(readLocal(store, index, identity())));
  }
  return product(inverse, invert(readInherited(store, index, identity())));
}

/** Inverting a float32 matrix undoes exactly what is drawn, unless rounding has flattened it. */
function isNearSingular(m: Matrix): boolean {
  return Math.abs(relativeDeterminant(m)) < ROUNDING_NOISE;
}

export function invertWorld(store: Store, index: number, origin: Origin, out: Matrix) {
  worldFrom(store, index, origin, out);
  if (store.kernel.isSingular(index)) return null;
  if (!isNearSingular(out)) invert(out, out);
  else out.set(product(invert(localFrom(store, index, origin, out)), invertByParts(store, index)));
  return finiteOrNull(out);
}

/** The inverse of `readInherited`, or `null`. */
export function invertInherited(store: Store, index: number, out: Matrix): Matrix | null {
  readInherited(store, index, out);
  if (store.kernel.inheritsSingular(index)) return null;
  if (!isNearSingular(out)) invert(out, out);
  else out.set(invertByParts(store, index));
  return finiteOrNull(out);
}

/** Copies a result out as float32 values, with no negative zeros. */
export function writeMatrix<T extends MatrixOut>(out: T, m: Matrix): T {
  for (let i = 0; i < 16; i++) out[i] = Math.fround(m[i]) + 0;
  return out;
}
