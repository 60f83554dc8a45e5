// Replaces a scene's contents with a snapshot that has been checked. Only growth can still fail,
// and that comes first.

import {
  ALIVE,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  HIDDEN,
  IGNORES_ANCHOR,
  INPUTS,
  RELINKED,
} from "../../assembly/flags.js";
import { indexOfHandle, killObject } from "../store/handles.js";
import type { Column } from "../store/layout.js";
import { markUnqueued } from "../store/marks.js";
import { ensureCapacity, offerSlot, resetSlots } from "../store/slots.js";
import type { Store } from "../store/store.js";
import { slotArrayNames, STATE_HIDDEN, STATE_IGNORES_ANCHOR } from "./format.js";
import type { Snapshot } from "./read.js";

/** Leaves a column that already has the value alone, so that unused pages stay untouched. */
function fill(store: Store, column: Column, value: number, start: number, end: number): void {
  const part = column.subarray(start, end);
  if (!Object.is(part[0], value) || !store.isUniform(part, part.length)) part.fill(value);
}

/** Marks the slots that will be live, and those that have been since the last pass. */
function markAll(store: Store): void {
  markUnqueued(store, 0, store.slotCount, INPUTS | RELINKED);
  store.relinked = true;
  store.vacatedCount = Math.max(store.vacatedCount, store.slotCount);
}

function restoreValues(store: Store, snapshot: Snapshot, oldSlotCount: number): void {
  const { columns } = store;
  const { slotCount } = snapshot;
  for (const name of slotArrayNames(store.is3d)) {
    const values = snapshot.slotArrays[name];
    if (values.length === slotCount) columns[name].set(values);
    else fill(store, columns[name], values[0], 0, slotCount);
    fill(store, columns[name], 0, slotCount, oldSlotCount);
  }
  store.arrivalClock = snapshot.arrivalClock;
}

function restoreTree(store: Store, snapshot: Snapshot, oldSlotCount: number): void {
  const { columns } = store;
  const { parent, nodes, slotCount } = snapshot;
  const { flags } = columns;
  for (const column of [flags, columns.firstChild, columns.nextSibling, columns.childCount]) {
    column.fill(0, 0, oldSlotCount);
  }
  for (const column of [columns.parent, columns.parentView]) {
    column.set(parent);
    column.fill(-1, slotCount, oldSlotCount);
  }
  store.buffers.work.set(nodes);
  store.kernel.linkNodes(nodes.length);
  store.nodeCount = nodes.length - 1;
  store.drawnCount = -1;
}

function restoreState(flags: Uint8Array, state: Uint8Array, slotCount: number): void {
  const indexMask = state.length === 1 ? 0 : -1;
  for (let index = 0; index < slotCount; index++) {
    const bits = state[index & indexMask];
    if (bits === 0 || flags[index] === 0) continue;
    if (bits & STATE_HIDDEN) flags[index] |= HIDDEN;
    if (bits & STATE_IGNORES_ANCHOR) flags[index] |= IGNORES_ANCHOR;
  }
}

function restoreFeatures(store: Store, snapshot: Snapshot): void {
  const { flags, split, additional } = store.columns;
  const { slotCount, state, additionalIndices, additionalMatrices } = snapshot;
  if (state[0] !== 0 || state.length > 1) restoreState(flags, state, slotCount);
  store.hasSplits = split[0] !== 0 || snapshot.slotArrays.split.length > 1;
  if (store.hasSplits) {
    for (let index = 0; index < slotCount; index++) {
      if (split[index] !== 0 && flags[index] & ALIVE) flags[index] |= HAS_SPLIT;
    }
  }
  const size = store.matrixLength;
  additionalIndices.forEach((index, i) => {
    flags[index] |= HAS_ADDITIONAL;
    for (let k = 0; k < size; k++) additional[index * size + k] = additionalMatrices[i * size + k];
  });
}

export function restoreSnapshot(store: Store, snapshot: Snapshot): void {
  const { slotCount } = snapshot;
  ensureCapacity(store, snapshot.call, slotCount - 1);
  const oldSlotCount = store.slotCount;
  markAll(store);
  restoreValues(store, snapshot, oldSlotCount);
  restoreTree(store, snapshot, oldSlotCount);
  restoreFeatures(store, snapshot);

  resetSlots(store, slotCount);
  const { flags } = store.columns;
  if (snapshot.nodes.length < slotCount) {
    for (let index = 1; index < slotCount; index++) if (flags[index] === 0) offerSlot(store, index);
  }
  markAll(store);
  store.objects.forEach((object, index) => {
    if (object && indexOfHandle(store, object.handle) < 0) killObject(store, index);
  });
}
