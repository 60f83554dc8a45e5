// Creating nodes and setting their properties, singly or in bulk.

import { ALIVE, INPUTS, UNSORTED } from "../../assembly/flags.js";
import { checkInteger, refuse, typedArrayKind } from "../checks.js";
import { checkLive, isAlive } from "../store/handles.js";
import { markRelinked } from "../store/marks.js";
import { ensureSlots, takeRun, takeSlot } from "../store/slots.js";
import type { Store } from "../store/store.js";
import { beginEdit, type Edit, finishEdit, SAME_PARENT } from "./edit.js";
import { link } from "./links.js";
import { checkNotRoot, move, refuseCycle } from "./tree.js";

/** Reads the props of new nodes, and fills in the rest of their inputs. */
function beginCreation(store: Store, call: string, props: unknown): Edit {
  const edit = beginEdit(store, call, props);
  const { inputs, startsAtCorner } = store;
  for (let id = 0; id < inputs.length; id++) {
    if (edit.inputs & (1 << id)) continue;
    const { initial } = inputs[id];
    edit.values[id] = initial !== "anchor" ? initial : startsAtCorner ? 0 : 0.5;
  }
  if (edit.parent === SAME_PARENT) edit.parent = 0;
  else if (edit.parent > 0) checkLive(store, call, "the parent's index", edit.parent);
  return edit;
}

function initialize(store: Store, index: number, edit: Edit): void {
  const { columns, inputColumns } = store;
  const { values } = edit;
  // Only what differs is written, so that the pages of an unused feature stay untouched.
  for (let id = 0; id < inputColumns.length; id++) {
    const column = inputColumns[id];
    if (!Object.is(column[index], values[id])) column[index] = values[id];
  }
  if (columns.split[index] !== 0) columns.split[index] = 0;
  if (columns.zIndex[index] !== 0) columns.zIndex[index] = 0;
  columns.flags[index] = ALIVE | UNSORTED;
  columns.parent[index] = -1;
  edit.applyOthers(store, index);
  link(store, index, edit.parent);
  markRelinked(store, index, INPUTS);
}

export function createRoot(store: Store): void {
  const edit = beginCreation(store, "new Scene", { parent: null });
  initialize(store, takeSlot(store), edit);
  finishEdit(store, edit);
}

export function createNode(store: Store, props: unknown): number {
  const edit = beginCreation(store, "createNode", props);
  ensureSlots(store, "createNode", 1);
  const index = takeSlot(store);
  initialize(store, index, edit);
  store.nodeCount++;
  finishEdit(store, edit);
  return index;
}

export function createNodes(store: Store, count: number, props: unknown): number {
  checkInteger("createNodes", "count", count, 0, Infinity);
  const edit = beginCreation(store, "createNodes", props);
  const start = count === 0 ? store.slotCount : takeRun(store, "createNodes", count);
  for (let index = start; index < start + count; index++) initialize(store, index, edit);
  store.nodeCount += count;
  finishEdit(store, edit);
  return start;
}

export function spawn(store: Store, count: number, props: unknown, out?: Uint32Array): Uint32Array {
  checkInteger("spawn", "count", count, 0, Infinity);
  if (out !== undefined && (typedArrayKind(out) !== "Uint32Array" || out.length < count)) {
    refuse("spawn", "out", `a Uint32Array of at least ${count}`, out);
  }
  const edit = beginCreation(store, "spawn", props);
  ensureSlots(store, "spawn", count);
  const indices = out ?? new Uint32Array(count);
  for (let i = 0; i < count; i++) initialize(store, (indices[i] = takeSlot(store)), edit);
  store.nodeCount += count;
  finishEdit(store, edit);
  return indices.length === count ? indices : indices.subarray(0, count);
}

function checkMoveRange(store: Store, call: string, start: number, end: number, parent: number) {
  if (parent > 0) checkLive(store, call, "the parent's index", parent);
  if (start < end) checkNotRoot(call, start);
  // Nodes without children can only be a cycle of one.
  let mayCycle = parent >= start && parent < end;
  for (let index = start; index < end && !mayCycle; index++)
    mayCycle = store.columns.childCount[index] > 0;
  if (!mayCycle) return;
  for (let above = parent; above >= 0; above = store.columns.parent[above]) {
    if (above >= start && above < end) refuseCycle(call, above, parent);
  }
}

/** Sets `props` on the live nodes from `start` up to `end`. */
export function setNodes(store: Store, call: string, start: number, end: number, props: unknown) {
  if (props === undefined) refuse(call, "props", "an object", props);
  const edit = beginEdit(store, call, props);
  const { parent, marks } = edit;
  if (parent !== SAME_PARENT) checkMoveRange(store, call, start, end, parent);
  for (let index = start; index < end; index++) {
    if (!isAlive(store, index)) continue;
    edit.apply(store, index);
    if (marks !== 0) store.mark(index, marks);
    if (parent !== SAME_PARENT) move(store, index, parent);
  }
  finishEdit(store, edit);
}
