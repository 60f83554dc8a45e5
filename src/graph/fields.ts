// The properties that are more than one number in one column. The values have been checked, and
// the caller marks the node dirty.

import { HAS_ADDITIONAL, HAS_SPLIT, HIDDEN, IGNORES_ANCHOR } from "../../assembly/flags.js";
import { checkNumber, isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { AFFINE_ENTRIES, isPlanar, loadMatrix } from "../algebra/matrix.js";
import type { Store } from "../store/store.js";
import { markUnsorted } from "./links.js";

/** Takes the whole turns off a large angle before float32 rounds away what is left. */
export function reduceAngle(degrees: number): number {
  return Math.abs(degrees) > 3600 ? (degrees % 360) + 0 : degrees;
}

/** Refuses a 3D value in a 2D scene, unless it is the default. */
export function checkFlat(call: string, name: string, value: number, initial: number): void {
  if (value === initial) return;
  throw new SceneError(
    "NEEDS_3D",
    `${call}: ${name} must be ${initial} in a 2D scene, not ${value}; ` +
      "create the scene with space: '3d'",
  );
}

export function hasFlag(store: Store, index: number, flag: number): boolean {
  return (store.columns.flags[index] & flag) !== 0;
}

function setFlag(store: Store, index: number, flag: number, on: boolean): void {
  const { flags } = store.columns;
  flags[index] = on ? flags[index] | flag : flags[index] & ~flag;
}

export function clearSplit(store: Store, index: number): void {
  if (hasFlag(store, index, HAS_SPLIT)) setSplit(store, index, 0);
}

export function setAngle(store: Store, index: number, degrees: number): void {
  store.columns.angle[index] = reduceAngle(degrees);
  clearSplit(store, index);
}

function setSplit(store: Store, index: number, split: number): void {
  const { columns } = store;
  // It is not finite if the angle was spoiled through its view.
  if (!Number.isFinite(split)) split = 0;
  if (columns.split[index] !== split) columns.split[index] = split;
  setFlag(store, index, HAS_SPLIT, split !== 0);
  store.hasSplits ||= split !== 0;
}

export function getRotationSkewY(store: Store, index: number): number {
  const { split, angle } = store.columns;
  return Math.fround(split[index] - angle[index]);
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

export function setIgnoresAnchor(store: Store, index: number, ignores: boolean): void {
  setFlag(store, index, IGNORES_ANCHOR, ignores);
}

export function setVisible(store: Store, index: number, visible: boolean): void {
  if (hasFlag(store, index, HIDDEN) !== visible) return;
  setFlag(store, index, HIDDEN, !visible);
  store.drawnCount = -1;
}

export function setZIndex(store: Store, index: number, value: number): void {
  const { zIndex, arrival, parent } = store.columns;
  const before = zIndex[index];
  const after = Math.fround(value);
  if (after === before) return;
  zIndex[index] = after;
  if (parent[index] < 0) return;
  // Creator's stable sort leaves a raised node in front of its new equals.
  const goesFirst = after > before && !store.startsAtCorner;
  const time = ++store.arrivalClock;
  arrival[index] = goesFirst ? -time : time;
  markUnsorted(store, parent[index]);
}

/** Checks a value for `additionalTransform`, and copies it to `out`. */
export function readAdditional(
  store: Store,
  call: string,
  value: unknown,
  out: Float64Array,
): void {
  const name = "additionalTransform";
  if (!isList(value) || value.length !== 16) refuse(call, name, "16 numbers or null", value);
  for (let i = 0; i < 16; i++) {
    const entry = value[i];
    checkNumber(call, "each entry of additionalTransform", entry);
    out[i] = Math.fround(entry);
  }
  for (let i = 3; i < 16; i += 4) {
    if (out[i] === +(i === 15)) continue;
    refuse(call, `${name}[${i}]`, `${+(i === 15)}, as in an affine column-major matrix`, out[i]);
  }
  if (store.is3d || isPlanar(out)) return;
  for (let i = 0; i < 15; i++) {
    if (!AFFINE_ENTRIES.includes(i)) checkFlat(call, `${name}[${i}]`, out[i], +(i === 10));
  }
}

export function setAdditional(store: Store, index: number, matrix: Float64Array | null): void {
  setFlag(store, index, HAS_ADDITIONAL, matrix !== null);
  if (matrix === null) return;
  const { additional } = store.columns;
  if (store.is3d) additional.set(matrix, index * 16);
  else for (let i = 0; i < 6; i++) additional[index * 6 + i] = matrix[AFFINE_ENTRIES[i]];
}

/** Writes a node's `additionalTransform` to `out`, or returns `null` if it has none. */
export function getAdditional(store: Store, index: number, out: Float64Array): Float64Array | null {
  if (!hasFlag(store, index, HAS_ADDITIONAL)) return null;
  return loadMatrix(out, store.columns.additional, index, store.is3d);
}
