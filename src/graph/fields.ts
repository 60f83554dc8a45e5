// The properties that are more than one number in one column. The values have been checked, and
// the caller marks the node dirty.

import * as K from "../../assembly/abi/constants.js";
import { AFFINE_ENTRIES, isPlanar, loadMatrix, type Matrix } from "../algebra/matrix.js";
import { checkNumber, isList, refuse, refuseIn2d } from "../checks.js";
import type { Store } from "../store/store.js";

/** Refuses a 3D value in a 2D scene, unless it is the default. */
export function checkFlat(call: string, name: string, value: number, initial: number): void {
  if (value !== initial) refuseIn2d(call, `${name} must be ${initial} in a 2D scene, not ${value}`);
}

export function hasFlag(store: Store, index: number, flag: number): boolean {
  return (store.columns.flags[index] & flag) !== 0;
}

/** Gives the bits of `mask` in a byte column the value `bits`. Returns whether that changed them. */
export function setBits(column: Uint8Array, index: number, mask: number, bits: number): boolean {
  const before = column[index];
  column[index] = (before & ~mask) | bits;
  return (before & mask) !== bits;
}

export function setZIndex(store: Store, index: number, value: number): void {
  const { zIndex, arrival, parent, span, state } = store.columns;
  const before = zIndex[index];
  const after = Math.fround(value);
  if (after === before) return;
  store.use(K.USES_Z_INDEX);
  zIndex[index] = after;
  const above = parent[index];
  if (above < 0) return;
  // The clock moves on past this time, so that no later arrival ties with it.
  const time = state[K.ARRIVAL_CLOCK] + 1;
  state[K.ARRIVAL_CLOCK] = time + 1;
  arrival[index] = after > before && store.settings.traits.raisedGoesFirst ? -time : time;
  if (time > K.MAX_ARRIVAL) store.kernel.rewindArrivals();
  state[K.ORDER_EDITS]++;
  if (span[above] !== span[above] >> 31) store.kernel.reorder(above);
}

/** Follows a write to the `cullRadius` column. */
export function noteCullRadius(store: Store, index: number): void {
  const { drawFlags, cullRadius } = store.columns;
  const toggled = setBits(drawFlags, index, K.BOUNDED, cullRadius[index] > 0 ? K.BOUNDED : 0);
  store.kernel.noteRadius(index, toggled);
}

export function checkName(call: string, value: unknown): asserts value is string {
  if (typeof value !== "string") refuse(call, "name", "a string", value);
}

export function getName(store: Store, index: number): string {
  return store.names.strings[store.columns.name[index]];
}

/** Drops the names that no live node has any more. */
function forgetNames(store: Store): void {
  const { name, flags } = store.columns;
  const ids = name.subarray(0, store.slots.count);
  for (let slot = 0; slot < ids.length; slot++) if (!(flags[slot] & K.ALIVE)) ids[slot] = 0;
  store.names = store.names.compacted(ids);
}

export function setName(store: Store, index: number, name: string): void {
  if (name === getName(store, index)) return;
  store.use(K.USES_NAMES);
  if (store.names.strings.length > 2 * store.slots.count + 64) forgetNames(store);
  store.columns.name[index] = store.names.add(name);
}

/** Reads 16 numbers that must be an affine matrix. */
export function readAffine(call: string, name: string, value: unknown): Matrix {
  if (!isList(value) || value.length !== 16) refuse(call, name, "16 numbers", value);
  const matrix = new Float64Array(16);
  for (let i = 0; i < 16; i++) {
    const entry = value[i];
    checkNumber(call, `each entry of ${name}`, entry);
    matrix[i] = Math.fround(entry);
  }
  for (let i = 3; i < 16; i += 4) {
    if (matrix[i] === +(i === 15)) continue;
    refuse(call, `${name}[${i}]`, `${+(i === 15)}, as in an affine column-major matrix`, matrix[i]);
  }
  return matrix;
}

/** Refuses, in a 2D scene, a matrix that does anything to z. */
export function checkFlatMatrix(store: Store, call: string, name: string, matrix: Matrix): void {
  if (store.is3d || isPlanar(matrix)) return;
  for (let i = 0; i < 15; i++) {
    if (!AFFINE_ENTRIES.includes(i)) checkFlat(call, `${name}[${i}]`, matrix[i], +(i === 10));
  }
}

export function setAdditional(store: Store, index: number, matrix: Matrix | null): void {
  const { additional, flags } = store.columns;
  setBits(flags, index, K.HAS_ADDITIONAL, matrix === null ? 0 : K.HAS_ADDITIONAL);
  if (matrix === null) return;
  store.use(K.USES_ADDITIONAL);
  if (store.is3d) additional.set(matrix, index * 16);
  else for (let i = 0; i < 6; i++) additional[index * 6 + i] = matrix[AFFINE_ENTRIES[i]];
}

/** Writes a node's `additionalTransform` to `out`, or returns `null` if it has none. */
export function getAdditional(store: Store, index: number, out: Matrix): Matrix | null {
  if (!hasFlag(store, index, K.HAS_ADDITIONAL)) return null;
  return loadMatrix(out, store.columns.additional, index * store.matrixLength, store.is3d);
}
