// Replaces a scene's contents with a snapshot that has been checked. Only finding memory can still
// fail, and that comes first.

import {
  ARRIVAL_CLOCK,
  BOUNDED,
  HAS_SPLIT,
  ORDER_EDITS,
  RELINKED,
  RESHAPED,
  TICK_REST,
  USES_Z_INDEX,
} from "../../assembly/abi/constants.js";
import { type ArrayType, type Storage, SWITCHES } from "../schema/columns.js";
import { indexOfHandle, RETIRED } from "../store/handles.js";
import { isUniform } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { type Saved, savedColumns } from "./contents.js";
import { bytesOf, USER_COLUMN } from "./format.js";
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

function restoreColumn(store: Store, { sections, slotCount }: Snapshot, column: Saved): void {
  const { name, values, width, flag, initial, feature, listedIn } = column;
  const saved = sections.get(name);
  if (listedIn && !sections.get(listedIn)?.length) return;
  if (saved && (saved.length > 1 || saved[0] !== initial))
    store.use(name === "arrival" ? USES_Z_INDEX : feature);
  if (feature & ~store.features) return;
  if (!saved || saved.length === 1) return fill(store, values, saved?.[0] ?? initial, 0, slotCount);
  if (saved.length === slotCount * width) return values.set(saved);
  const { bulk } = store.shared;
  bulk.set(bytesOf(saved));
  store.kernel.unpackColumn(
    values.byteOffset,
    values.BYTES_PER_ELEMENT * width,
    flag,
    slotCount,
    bulk.byteOffset,
  );
}

/** Sets the bits that say that a column's entry is not zero. */
function restoreSummaries(store: Store, { sections, slotCount, live }: Snapshot): void {
  const { flags, drawFlags, split, cullRadius } = store.columns;
  for (const [name, values, bytes, bit] of [
    ["split", split, flags, HAS_SPLIT],
    ["cullRadius", cullRadius, drawFlags, BOUNDED],
  ] as const) {
    for (let slot = sections.has(name) ? 0 : slotCount; slot < slotCount; slot++) {
      if (live[slot] !== 0 && values[slot] !== 0) bytes[slot] |= bit;
    }
  }
}

function restoreUserColumns(
  store: Store,
  { sections, slotCount, live }: Snapshot,
  end: number,
): void {
  for (const { name, values } of store.userColumns.all) {
    const saved = sections.get(USER_COLUMN + name) ?? [0];
    values.fill(0, 0, end);
    if (saved.length === slotCount) values.set(saved);
    else
      for (let slot = 0, next = 0; slot < slotCount; slot++)
        if (live[slot] !== 0) values[slot] = saved[saved.length > 1 ? next++ : 0];
  }
}

function makeRoom(store: Store, { call, sections, slotCount, rigs }: Snapshot): void {
  const { userColumns } = store;
  makeRoomForRigs(store, call, slotCount, rigs);
  const missing = [...sections].filter(
    ([name]) => name.startsWith(USER_COLUMN) && !userColumns.find(name.slice(USER_COLUMN.length)),
  );
  store.ensureCapacity(call, slotCount - 1);
  const arrays = missing.map(([, saved]) =>
    userColumns.allocate(call, saved.constructor as ArrayType, store.capacity + 1),
  );
  missing.forEach(([name], i) =>
    userColumns.add(name.slice(USER_COLUMN.length), arrays[i].constructor as ArrayType, arrays[i]),
  );
}

export function restoreSnapshot(store: Store, snapshot: Snapshot): void {
  makeRoom(store, snapshot);
  const { kernel, columns } = store;
  const end = Math.max(store.slots.count, snapshot.slotCount);
  // Marks the nodes that are going, so that their slots are emptied, and later those that have come.
  kernel.markRange(0, store.slots.count, RESHAPED | RELINKED);
  restoreTree(store, snapshot, end);
  restoreSlots(store, snapshot, end);
  restoreSwitches(store, snapshot);
  for (const column of savedColumns(store)) restoreColumn(store, snapshot, column);
  restoreSummaries(store, snapshot);
  restoreUserColumns(store, snapshot, end);
  fill(store, columns.rig, 0, 0, end);
  restoreRigs(store, snapshot.rigs);
  store.names.replace(snapshot.names);
  columns.state[ARRIVAL_CLOCK] = snapshot.arrivalClock;
  columns.state[TICK_REST] = 0;
  columns.state[ORDER_EDITS]++;
  kernel.markRange(0, snapshot.slotCount, RESHAPED | RELINKED);
  store.objects.killUnless(({ handle }) => indexOfHandle(store, handle) >= 0);
}
