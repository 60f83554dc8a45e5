// Creating nodes. The first node, or the first instance of a prefab, is built here from its defaults
// and its edits. The kernel copies it to the others, a column at a time.

import {
  ALIVE,
  ARRIVAL_CLOCK,
  USES_NESTING,
  USES_PREFABS,
  USES_Z_INDEX,
} from "../../assembly/abi/constants.js";
import { checkInteger, refuse, typedArrayKind } from "../checks.js";
import { SceneError } from "../errors.js";
import { indexOfParent } from "../store/handles.js";
import type { RigState } from "../store/rigs.js";
import { MAX_CAPACITY } from "../store/slots.js";
import { checkMaximum, type Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import { type Blueprint, captureBlueprint } from "./blueprint.js";
import { beginEdit, type Edit, finishEdit } from "./edit.js";
import { copyRig, rigOf } from "./rigs.js";
import { destroyListed, subtreeOf } from "./tree.js";

const PART = 1024;

/** The first slots of what is being created. Nothing runs the caller's code while this is in use. */
let starts = /* @__PURE__ */ new Int32Array(PART);

/** Takes `count` runs of slots into `starts`, or none if they do not fit. */
function takeRuns(store: Store, call: string, length: number, count: number): void {
  const { slots } = store;
  const before = slots.count;
  checkMaximum(call, before - 1 - slots.freeCount + length * count);
  if (starts.length < count) starts = new Int32Array(count);
  slots.take(length, count, starts);
  try {
    if (slots.count > before) store.ensureCapacity(call, slots.count - 1);
  } catch (error) {
    slots.giveBack(length, count, starts, before);
    throw error;
  }
  if (slots.count > before) store.noteSlotCount();
  store.slots.liveCount += length * count;
}

/** Makes a free slot a node with every default, and no parent. */
function reset(store: Store, index: number): void {
  const { defaults } = store.fields;
  const { words, columns } = store;
  for (let i = 0; i < defaults.length; i++) {
    const { first, step, bits } = defaults[i];
    const word = (first + Math.imul(step, index)) | 0;
    // Only what differs is written, so that the pages of an unused input stay untouched.
    if (words[word] !== bits) words[word] = bits;
  }
  const { all } = store.userColumns;
  for (let i = 0; i < all.length; i++) all[i].values[index] = 0;
  columns.flags[index] = ALIVE;
  if (columns.drawFlags[index] !== 0) columns.drawFlags[index] = 0;
  columns.parent[index] = -1;
}

/** A hole is a child of the top for now, so that the kernel can copy and link a whole run. */
function buildInstance(store: Store, start: number, blueprint: Blueprint): void {
  const { kernel, columns } = store;
  const { edits, parents, offsets, members, nested, lead, holes, arrivals } = blueprint;
  const top = start + lead;
  store.use(USES_PREFABS | (nested ? USES_NESTING : 0));
  for (let entry = 0; entry < edits.length; entry++) {
    const index = top + offsets[entry];
    reset(store, index);
    edits[entry].apply(store, index);
    columns.member[index] = members[entry];
    if (nested) columns.nested[index] = nested[entry];
    if (entry > 0) kernel.attach(index, top + offsets[parents[entry]]);
  }
  for (let i = 0; i < holes.length; i++) {
    reset(store, top + holes[i]);
    kernel.attach(top + holes[i], top);
  }
  if (arrivals === undefined) return;
  store.use(USES_Z_INDEX);
  arrivals.forEach((arrival, entry) => (columns.arrival[top + offsets[entry]] = arrival));
  columns.state[ARRIVAL_CLOCK] = Math.max(columns.state[ARRIVAL_CLOCK], edits.length);
}

function copyUserColumn(values: ColumnValues, size: number, count: number): void {
  const tops = starts;
  for (let entry = 0; entry < size; entry++) {
    const value = values[tops[0] + entry];
    for (let i = 1; i < count; i++) values[tops[i] + entry] = value;
  }
}

function copyFirst(store: Store, size: number, count: number): void {
  const { active } = store.fields;
  const { columns, kernel } = store;
  const list = store.shared.list.byteOffset;
  for (let i = 0; i < active.length; i++) {
    const { values, width } = active[i];
    kernel.copyToInstances(values.byteOffset, values.BYTES_PER_ELEMENT * width, size, list, count);
  }
  kernel.copyToInstances(columns.flags.byteOffset, 1, size, list, count);
  kernel.copyToInstances(columns.drawFlags.byteOffset, 1, size, list, count);
  const { all } = store.userColumns;
  for (let i = 0; i < all.length; i++) copyUserColumn(all[i].values, size, count);
}

function giveUserData(store: Store, edit: Edit, offset: number, count: number): void {
  for (let i = 0; edit.hasUserData && i < count; i++)
    store.objects.of(starts[i] + offset).userData = edit.userData;
}

/** The slots that one instance takes, or one node. */
function runLength(blueprint?: Blueprint): number {
  return blueprint ? blueprint.edits.length + blueprint.holes.length : 1;
}

/** Fills the `count` runs in `starts`, and leaves their tops there. */
function fill(
  store: Store,
  edit: Edit,
  parent: number,
  count: number,
  blueprint?: Blueprint,
): void {
  if (count === 0) return;
  const size = runLength(blueprint);
  const lead = blueprint?.lead ?? 0;
  if (blueprint) buildInstance(store, starts[0], blueprint);
  else reset(store, starts[0]);
  edit.apply(store, starts[0] + lead);

  const { list } = store.shared;
  const tops = starts;
  for (let i = 0; i < count; i++) list[i] = tops[i];
  if (count > 1) copyFirst(store, size, count);
  for (let i = 0; lead > 0 && i < count; i++) list[i] = tops[i] += lead;
  store.kernel.linkInstances(size, lead, list.byteOffset, count, parent);
  if (blueprint) finishInstances(store, blueprint, count);
  giveUserData(store, edit, 0, count);
}

function finishInstances(store: Store, { edits, offsets, holes }: Blueprint, count: number): void {
  for (let entry = 0; entry < edits.length; entry++)
    giveUserData(store, edits[entry], offsets[entry], count);
  if (holes.length === 0) return;
  const { list } = store.shared;
  let listed = 0;
  for (let i = 0; i < count; i++) for (const hole of holes) list[listed++] = starts[i] + hole;
  destroyListed(store, listed);
}

/** Checks an edit for new nodes, and returns their parent. */
function checkCreation(store: Store, call: string, edit: Edit, defaultParent = 0): number {
  edit.check(store, call);
  return edit.parent === undefined ? defaultParent : indexOfParent(store, call, edit.parent);
}

export function createNode(store: Store, call: string, props: unknown): number {
  const edit = beginEdit(call, props);
  const parent = checkCreation(store, call, edit);
  takeRuns(store, call, 1, 1);
  const index = starts[0];
  reset(store, index);
  edit.apply(store, index);
  store.kernel.linkNode(index, parent);
  if (edit.hasUserData) giveUserData(store, edit, 0, 1);
  finishEdit(edit);
  return index;
}

export function createNodes(store: Store, count: number, props: unknown): number {
  if (count === 1) return createNode(store, "createNodes", props);
  checkInteger("createNodes", "count", count, 0, Infinity);
  const edit = beginEdit("createNodes", props);
  const parent = checkCreation(store, "createNodes", edit);
  if (count > 0) takeRuns(store, "createNodes", count, 1);
  const start = count > 0 ? starts[0] : store.slots.count;
  // In parts, so that no list as long as the scene becomes resident.
  for (let done = 0; done < count; done += PART) {
    const part = Math.min(PART, count - done);
    for (let i = 0; i < part; i++) starts[i] = start + done + i;
    fill(store, edit, parent, part);
  }
  finishEdit(edit);
  return start;
}

/** Makes instances of a blueprint or, without one, single nodes. Returns the first top, if any. */
function createInstances(
  store: Store,
  call: string,
  count: number,
  edit: Edit,
  parent: number,
  blueprint?: Blueprint,
): number {
  const edits = blueprint?.edits;
  for (let entry = 0; edits && entry < edits.length; entry++) edits[entry].check(store, call);
  takeRuns(store, call, runLength(blueprint), count);
  fill(store, edit, parent, count, blueprint);
  finishEdit(edit);
  return starts[0];
}

/** `spawn` or, with a blueprint, `instantiate`. A `rig` gets room for the nodes before any is made. */
export function spawn(
  store: Store,
  call: string,
  count: number,
  props: unknown,
  out: Uint32Array | undefined,
  blueprint?: Blueprint,
  rig?: RigState,
): Uint32Array {
  checkInteger(call, "count", count, 0, Infinity);
  const edit = beginEdit(call, props);
  if (out !== undefined && (typedArrayKind(out) !== "Uint32Array" || out.length < count)) {
    refuse(call, "out", `a Uint32Array of at least ${count}`, out);
  }
  const parent = checkCreation(store, call, edit);
  if (rig && !store.rigs.all.includes(rig))
    throw new SceneError("DISPOSED", `${call}: the Rig has been disposed of`);
  rig?.makeRoom?.(call, Math.min(store.slots.count + count, MAX_CAPACITY + 1));
  createInstances(store, call, count, edit, parent, blueprint);
  const indices = out ?? new Uint32Array(count);
  const tops = starts;
  for (let i = 0; i < count; i++) indices[i] = tops[i];
  if (count > 64 * PART) starts = new Int32Array(PART);
  return indices.length === count ? indices : indices.subarray(0, count);
}

/** Copies the subtree of a live node, under the same parent unless `edit` names one. Returns its top. */
export function clone(store: Store, index: number, edit: Edit): number {
  const parent = checkCreation(store, "clone", edit, store.columns.parent[index]);
  const sources = subtreeOf(store, index);
  const blueprint = captureBlueprint(store, sources);
  for (const source of sources)
    rigOf(store, source)?.makeRoom?.("clone", store.slots.count + runLength(blueprint));
  const top = createInstances(store, "clone", 1, edit, parent, blueprint);
  sources.forEach((source, entry) => copyRig(store, source, top + blueprint.offsets[entry]));
  return top;
}

export function createRoot(store: Store): void {
  createInstances(store, "new Scene", 1, beginEdit("new Scene", undefined), -1);
}
