// One node's fresh matrices and their inverses. Each costs the node's depth at most.

import { HAS_SPLIT } from "../../assembly/flags.js";
import { getAdditional, hasFlag } from "../graph/fields.js";
import { isClean } from "../store/marks.js";
import type { Store } from "../store/store.js";
import type { MatrixOut } from "../types.js";
import {
  fitsFloat32,
  identity,
  invert,
  loadMatrix,
  type Matrix,
  product,
  relativeDeterminant,
} from "../algebra/matrix.js";

const SINGULAR_BELOW = 1e-6;
const ROUNDING_NOISE = 2e-7;

const forward = /* @__PURE__ */ identity();
const additional = /* @__PURE__ */ identity();

/** The address of the node's fresh local matrix. */
export function localAddress(store: Store, index: number): number {
  const { dirty, local } = store.columns;
  if (dirty[index] !== 0) store.kernel.updateLocal(index);
  return local.byteOffset + index * store.matrixLength * 4;
}

/** The address of the node's fresh world matrix, good until the next read. */
export function worldAddress(store: Store, index: number): number {
  if (isClean(store)) return store.columns.world.byteOffset + index * store.matrixLength * 4;
  store.kernel.readWorld(index);
  return store.buffers.matrix.byteOffset;
}

export function readLocal(store: Store, index: number, out: Matrix): Matrix {
  if (store.columns.dirty[index] !== 0) store.kernel.updateLocal(index);
  return loadMatrix(out, store.columns.local, index, store.is3d);
}

/** For an index of −1, the missing parent, this is the identity. */
export function readWorld(store: Store, index: number, out: Matrix): Matrix {
  if (index >= 0 && isClean(store)) return loadMatrix(out, store.columns.world, index, store.is3d);
  store.kernel.readWorld(index);
  return loadMatrix(out, store.buffers.matrix, 0, store.is3d);
}

/**
 * Where a matrix takes its input from: where the node's children start, the content's bottom-left
 * corner (node space), or the anchor (AR space).
 */
export type Origin = "children" | "corner" | "anchor";

/** Turns a node's local or world matrix into the one that starts at `origin`. */
export function startAt(store: Store, index: number, origin: Origin, m: Matrix): Matrix {
  if (origin === "children" || (origin === "corner") === store.startsAtCorner) return m;
  const { anchorX, anchorY, width, height } = store.columns;
  const sign = origin === "anchor" ? 1 : -1;
  const x = sign * anchorX[index] * width[index];
  const y = sign * anchorY[index] * height[index];
  for (let row = 0; row < 3; row++) m[12 + row] += m[row] * x + m[4 + row] * y;
  return m;
}

/** Judged from the inputs: rounding hides a zero determinant, and can also fake one. */
function isLocalSingular(store: Store, index: number): boolean {
  const { kernel, columns } = store;
  if (columns.scaleX[index] === 0 || columns.scaleY[index] === 0) return true;
  if (store.is3d && columns.scaleZ[index] === 0) return true;
  const skewX = columns.skewX[index];
  const skewY = columns.skewY[index];
  if (skewX !== 0 && skewY !== 0) {
    if (Math.abs(1 - kernel.tangent(skewX) * kernel.tangent(skewY)) <= SINGULAR_BELOW) return true;
  }
  if (hasFlag(store, index, HAS_SPLIT)) {
    if (Math.abs(kernel.cosine(columns.split[index])) <= SINGULAR_BELOW) return true;
  }
  if (getAdditional(store, index, additional) === null) return false;
  return Math.abs(relativeDeterminant(additional)) <= SINGULAR_BELOW;
}

function finiteOrNull(m: Matrix): Matrix | null {
  return fitsFloat32(m) ? m : null;
}

export function invertLocal(store: Store, index: number, out: Matrix): Matrix | null {
  if (isLocalSingular(store, index)) return null;
  return finiteOrNull(
    invert(out, startAt(store, index, "corner", readLocal(store, index, forward))),
  );
}

/** The inverse world matrix as a product of inverse local ones, which survives any stretch. */
function invertByParts(store: Store, index: number, origin: Origin): Matrix {
  let inverse = invert(identity(), startAt(store, index, origin, readLocal(store, index, forward)));
  const { parent } = store.columns;
  for (let node = parent[index]; node >= 0; node = parent[node]) {
    inverse = product(inverse, invert(identity(), readLocal(store, node, forward)));
  }
  return inverse;
}

export function invertWorld(
  store: Store,
  index: number,
  origin: Origin,
  out: Matrix,
): Matrix | null {
  for (let node = index; node >= 0; node = store.columns.parent[node]) {
    if (isLocalSingular(store, node)) return null;
  }
  // Inverting the float32 matrix undoes exactly what is drawn, unless rounding has flattened it.
  const world = startAt(store, index, origin, readWorld(store, index, forward));
  if (Math.abs(relativeDeterminant(world)) < ROUNDING_NOISE)
    out.set(invertByParts(store, index, origin));
  else invert(out, world);
  return finiteOrNull(out);
}

/** Copies a result out as float32 values, with no negative zeros. */
export function writeMatrix<T extends MatrixOut>(out: T, m: Matrix): T {
  for (let i = 0; i < 16; i++) out[i] = Math.fround(m[i]) + 0;
  return out;
}
