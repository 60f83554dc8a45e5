// Replaces a scene's contents with a snapshot that has been checked. Only finding memory can still
// fail, and that comes first.

import * as K from "../../assembly/abi/constants.js";
import { type ArrayType, type Storage, SWITCHES } from "../schema/columns.js";
import { indexOfHandle, RETIRED } from "../store/handles.js";
import { isUniform } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { listFlagged, savedColumns, transfer } from "./contents.js";
import { USER_COLUMN } from "./format.js";
import type { Snapshot } from "./read.js";
import { makeRoomForRigs, restoreRigs } from "./rigs.js";

/** Leaves a column that already has the value alone, so that unused pages stay untouched. */
function fill(store: Store, column: Storage, value: number, start: number, end: number): void {
  const part = column.subarray(start, end);
  if (!Object.is(part[0], value) || !isUniform(store.kernel, part, part.length)) part.fill(value);
}

function restoreTree(store: Store, { nodes, parents }: Snapshot, end: number): void {
  const { columns, kernel } = store;
  const { flags, drawFlags, firstChild, nextSibling, childCount, span, parent } = columns;
  for (const column of [flags, drawFlags, firstChild, nextSibling, childCount, span])
    fill(store, column, 0, 0, end);
  if (nodes.length < end) parent.fill(-1, 0, end);
  store.shared.work.set(nodes);
  store.shared.list.set(parents);
  kernel.linkNodes(nodes.length);
  columns.parentView.set(parent.subarray(0, end));
  store.slots.liveCount = nodes.length;
}

function restoreSlots(store: Store, { sections, slotCount, live }: Snapshot, end: number): void {
  const { generation } = store.columns;
  const runs = sections.get("generationRuns");
  if (!runs) generation.set(sections.get("generations") ?? []);
  else if (runs.length === 2) fill(store, generation, 0, 0, slotCount);
  else
    for (let i = 0; i < runs.length; i += 2)
      generation.fill(runs[i], i && runs[i - 1], runs[i + 1]);
  fill(store, generation, 0, slotCount, end);

  store.slots.reset(slotCount);
  store.slots.purges++;
  store.slots.restores++;
  for (let slot = store.slots.liveCount < slotCount ? 1 : slotCount; slot < slotCount; slot++) {
    if (live[slot] === 0 && generation[slot] !== RETIRED) store.slots.release(slot);
  }
  store.noteSlotCount();
}

function restoreSwitches(store: Store, { sections }: Snapshot): void {
  for (const [name, { column, mask, value = mask, feature = 0 }] of Object.entries(SWITCHES)) {
    const nodes = sections.get(name) ?? [];
    const bytes = store.columns[column];
    if (nodes.length > 0) store.use(feature);
    for (let i = 0; i < nodes.length; i++) bytes[nodes[i]] |= value;
  }
}

function restoreColumns(store: Store, { sections, slotCount }: Snapshot, live: Int32Array): void {
  for (const { name, values, initial, feature, listedIn } of savedColumns(store)) {
    const saved = sections.get(name);
    const nodes = listedIn ? (sections.get(listedIn) as Int32Array | undefined) : live;
    if (!nodes?.length) continue;
    if (saved && (saved.length > 1 || saved[0] !== initial))
      store.use(name === "arrival" ? K.USES_Z_INDEX : feature);
    if (feature & ~store.features) continue;
    if (saved && saved.length > 1) transfer(values, saved, nodes, false);
    else fill(store, values, saved?.[0] ?? initial, 0, slotCount);
  }
  // These bits say that a column's entry is not zero.
  const { flags, drawFlags, split, cullRadius } = store.columns;
  if (sections.has("split")) for (const node of live) if (split[node]) flags[node] |= K.HAS_SPLIT;
  if (sections.has("cullRadius"))
    for (const node of live) if (cullRadius[node]) drawFlags[node] |= K.BOUNDED;
}

function restoreUserColumns(store: Store, { sections }: Snapshot, live: Int32Array, end: number) {
  for (const { name, values } of store.userColumns.all) {
    const saved = sections.get(USER_COLUMN + name) ?? [0];
    values.fill(0, 0, end);
    if (saved.length > 1) transfer(values, saved as Storage, live, false);
    else if (!Object.is(saved[0], 0)) for (const node of live) values[node] = saved[0];
  }
}

function makeRoom(store: Store, { call, sections, slotCount, rigs }: Snapshot): void {
  makeRoomForRigs(store, call, slotCount, rigs);
  store.ensureCapacity(call, slotCount - 1);
  const wanted = new Map<string, ArrayType>();
  for (const [name, saved] of sections)
    if (name.startsWith(USER_COLUMN))
      wanted.set(name.slice(USER_COLUMN.length), saved.constructor as ArrayType);
  store.userColumns.addMissing(call, [...wanted], store.capacity + 1);
}

export function restoreSnapshot(store: Store, snapshot: Snapshot): void {
  makeRoom(store, snapshot);
  const { kernel, columns } = store;
  const end = Math.max(store.slots.count, snapshot.slotCount);
  // Marks the nodes that are going, so that their slots are emptied, and later those that have come.
  kernel.markRange(0, store.slots.count, K.RESHAPED | K.RELINKED);
  restoreTree(store, snapshot, end);
  restoreSlots(store, snapshot, end);
  restoreSwitches(store, snapshot);
  const live = listFlagged(store);
  restoreColumns(store, snapshot, live);
  restoreUserColumns(store, snapshot, live, end);
  if (store.features & K.USES_RIGS) fill(store, columns.rig, 0, 0, end);
  restoreRigs(store, snapshot.rigs);
  store.names.replace(snapshot.names);
  columns.state[K.ARRIVAL_CLOCK] = snapshot.arrivalClock;
  columns.state[K.TICK_REST] = 0;
  columns.state[K.ORDER_EDITS]++;
  kernel.markRange(0, snapshot.slotCount, K.RESHAPED | K.RELINKED);
  store.objects.killUnless(({ handle }) => indexOfHandle(store, handle) >= 0);
}
