// Creating nodes. The first node, or the first instance of a prefab, is built here from its defaults
// and its edits. The kernel copies it to the others, a column at a time.

import * as K from "../../assembly/abi/constants.js";
import { checkInteger, fail, refuse, typedArrayKind } from "../checks.js";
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
    store.ensureCapacity(call, slots.count - 1);
  } catch (error) {
    slots.giveBack(length, count, starts, before);
    throw error;
  }
  store.noteSlotCount();
  slots.liveCount += length * count;
}

/** Makes a free slot a node with every default, and no parent. */
function reset({ fields, columns, userColumns }: Store, index: number): void {
  for (let i = 0; i < fields.active.length; i++) {
    const { values, width, initial } = fields.active[i];
    // Only what differs is written, so that the pages of an unused input stay untouched. A matrix
    // means nothing until its flag is set.
    if (width === 1 && !Object.is(values[index], initial)) values[index] = initial;
  }
  for (let i = 0; i < userColumns.all.length; i++) userColumns.all[i].values[index] = 0;
  columns.flags[index] = K.ALIVE;
  if (columns.drawFlags[index] !== 0) columns.drawFlags[index] = 0;
  columns.parent[index] = -1;
}

/** A hole is a child of the top for now, so that the kernel can copy and link a whole run. */
function buildInstance(store: Store, top: number, blueprint: Blueprint): void {
  const { kernel, columns } = store;
  const { edits, parents, offsets, members, nested, holes, arrivals } = blueprint;
  // A rigged node is no instance, and leaves the `member` column untouched.
  store.use((members[0] ? K.USES_PREFABS : 0) | (nested ? K.USES_NESTING : 0));
  for (let entry = 0; entry < edits.length; entry++) {
    const index = top + offsets[entry];
    reset(store, index);
    edits[entry].apply(store, index);
    if (members[entry] !== 0) columns.member[index] = members[entry];
    if (nested) columns.nested[index] = nested[entry];
    if (entry > 0) kernel.attach(index, top + offsets[parents[entry]]);
  }
  for (const hole of holes) {
    reset(store, top + hole);
    kernel.attach(top + hole, top);
  }
  if (arrivals === undefined) return;
  store.use(K.USES_Z_INDEX);
  arrivals.forEach((arrival, entry) => (columns.arrival[top + offsets[entry]] = arrival));
  columns.state[K.ARRIVAL_CLOCK] = Math.max(columns.state[K.ARRIVAL_CLOCK], edits.length);
}

/** Four at a time, so that the array's type is checked less often and the cache misses overlap. */
function copyUserColumn(values: ColumnValues, runs: Int32Array, size: number, count: number): void {
  for (let entry = 0; entry < size; entry++) {
    const value = values[runs[0] + entry];
    let i = 1;
    for (; i + 4 <= count; i += 4) {
      const a = (runs[i] + entry) | 0;
      const b = (runs[i + 1] + entry) | 0;
      const c = (runs[i + 2] + entry) | 0;
      const d = (runs[i + 3] + entry) | 0;
      values[a] = values[b] = values[c] = values[d] = value;
    }
    for (; i < count; i++) values[runs[i] + entry] = value;
  }
}

function copyFirst(
  { columns, fields, kernel, shared, userColumns }: Store,
  size: number,
  count: number,
) {
  const list = shared.list.byteOffset;
  for (const { values, width } of fields.active)
    kernel.copyToInstances(values.byteOffset, values.BYTES_PER_ELEMENT * width, size, list, count);
  kernel.copyToInstances(columns.flags.byteOffset, 1, size, list, count);
  kernel.copyToInstances(columns.drawFlags.byteOffset, 1, size, list, count);
  for (const { values } of userColumns.all) copyUserColumn(values, starts, size, count);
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
function fill(store: Store, edit: Edit, parent: number, count: number, blueprint?: Blueprint) {
  const size = runLength(blueprint);
  const lead = blueprint?.lead ?? 0;
  const tops = starts;
  if (blueprint) buildInstance(store, tops[0] + lead, blueprint);
  else reset(store, tops[0]);
  edit.apply(store, tops[0] + lead);

  const { list } = store.shared;
  for (let i = 0; i < count; i++) list[i] = tops[i];
  if (count > 1) copyFirst(store, size, count);
  for (let i = 0; lead > 0 && i < count; i++) list[i] = tops[i] += lead;
  store.kernel.linkInstances(size, lead, count, parent);
  if (blueprint) finishInstances(store, blueprint, count);
  giveUserData(store, edit, 0, count);
}

function finishInstances(store: Store, { edits, offsets, holes }: Blueprint, count: number): void {
  for (let entry = 0; entry < edits.length; entry++)
    giveUserData(store, edits[entry], offsets[entry], count);
  if (holes.length === 0) return;
  let listed = 0;
  for (let i = 0; i < count; i++)
    for (const hole of holes) store.shared.list[listed++] = starts[i] + hole;
  destroyListed(store, listed);
}

/** Makes nodes in one run of slots, and returns the first. `parent` serves if the props name none. */
export function createNodes(store: Store, call: string, count: number, props: unknown, parent = 0) {
  const edit = beginEdit(call, props);
  edit.check(store, call);
  parent = edit.parentIn(store, call) ?? parent;
  if (count > 0) takeRuns(store, call, count, 1);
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
  if (out !== undefined && (typedArrayKind(out) !== "Uint32Array" || out.length < count))
    refuse(call, "out", `a Uint32Array of at least ${count}`, out);
  edit.check(store, call);
  const parent = edit.parentIn(store, call) ?? 0;
  if (rig && !store.rigs.all.includes(rig)) fail("DISPOSED", call, "the Rig has been disposed of");
  if (blueprint) for (const each of blueprint.edits) each.check(store, call);
  rig?.makeRoom?.(call, Math.min(store.slots.count + count, MAX_CAPACITY + 1));
  takeRuns(store, call, runLength(blueprint), count);
  if (count > 0) fill(store, edit, parent, count, blueprint);
  finishEdit(edit);
  const indices = out ?? new Uint32Array(count);
  const tops = starts;
  for (let i = 0; i < count; i++) indices[i] = tops[i];
  if (count > 64 * PART) starts = new Int32Array(PART);
  return indices.length === count ? indices : indices.subarray(0, count);
}

/** Copies the subtree of a live node, under the same parent unless `edit` names one. Returns its top. */
export function clone(store: Store, index: number, edit: Edit): number {
  const call = "clone";
  edit.check(store, call);
  const parent = edit.parentIn(store, call) ?? store.columns.parent[index];
  const sources = subtreeOf(store, index);
  const blueprint = captureBlueprint(store, sources);
  for (const each of blueprint.edits) each.check(store, call);
  for (const source of sources)
    rigOf(store, source)?.makeRoom?.(call, store.slots.count + runLength(blueprint));
  takeRuns(store, call, runLength(blueprint), 1);
  fill(store, edit, parent, 1, blueprint);
  finishEdit(edit);
  const top = starts[0];
  sources.forEach((source, entry) => copyRig(store, source, top + blueprint.offsets[entry]));
  return top;
}
