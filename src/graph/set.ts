// Setting props on nodes that exist: on a range, or on a list.

import { ALIVE, LARGE_ANGLE, USES_SPLIT } from "../../assembly/abi/constants.js";
import { fail, MAX_FLOAT32, refuse } from "../checks.js";
import { type CheckedList, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";
import { beginEdit, type Edit, finishEdit, type Setting } from "./edit.js";
import { checkNotRoot, refuseCycle } from "./tree.js";

/** Reads the props of a call that cannot do without them. */
export function beginSetting(call: string, props: unknown, perEntry = false): Edit {
  if (props === undefined) refuse(call, "props", "an object", props);
  return beginEdit(call, props, perEntry);
}

function checkUserData({ objects }: Store, call: string, index: number): void {
  if (index >= 0 && Object.isFrozen(objects.find(index) ?? {}))
    fail("INVALID_ARGUMENT", call, `node ${index} is frozen; leave userData out`);
}

function checkMoves(
  store: Store,
  call: string,
  parent: number,
  start: number,
  end: number,
  list?: CheckedList,
) {
  const { parent: parents, childCount } = store.columns;
  let ancestors: Set<number> | undefined;
  for (let i = start; i < end; i++) {
    const index = list ? list[i] : i;
    checkNotRoot(call, index);
    if (index < 0 || (index !== parent && childCount[index] === 0)) continue;
    ancestors ??= new Set();
    for (let above = parent; above >= 0 && !ancestors.has(above); above = parents[above])
      ancestors.add(above);
    if (ancestors.has(index)) refuseCycle(call, index, parent);
  }
}

/** Applies an edit to the live nodes from `start` up to `end`, and ends it. They count in `list` if there is one. */
export function setNodes(
  store: Store,
  call: string,
  edit: Edit,
  start: number,
  end: number,
  list?: CheckedList,
): void {
  edit.check(store, call);
  const parent = edit.parentIn(store, call);
  for (let i = start; edit.hasUserData && i < end; i++) checkUserData(store, call, list?.[i] ?? i);
  if (parent !== undefined) checkMoves(store, call, parent, start, end, list);
  for (let i = start; i < end; i++) {
    const index = list ? list[i] : i;
    if (!store.isAlive(index)) continue;
    edit.apply(store, index, i);
    if (edit.marks !== 0) store.marks.add(index, edit.marks);
    if (parent !== undefined) store.kernel.move(index, parent);
    if (edit.hasUserData) store.objects.of(index).userData = edit.userData;
  }
  finishEdit(edit);
}

/** The column that is all there is to a setting, if it has one. */
function inputOf(store: Store, { property }: Setting): Float32Array | undefined {
  if (!property || (property.axis === 2 && store.features & USES_SPLIT)) return undefined;
  return store.marks.inputs[property.input];
}

/** Puts a setting's values in the kernel, and returns how many there are. */
function upload({ floats, shared }: Store, { entries, value }: Setting): number {
  const values = entries?.values;
  if (values) floats.set(values, shared.bulk.byteOffset / 4);
  else floats[shared.bulk.byteOffset / 4] = value;
  return values?.length ?? 1;
}

/** Does the whole edit in the kernel, if it only has plain inputs and no doubtful value. */
function scatterInputs(store: Store, edit: Edit, count: number): boolean {
  const { kernel, shared } = store;
  const values = shared.bulk.byteOffset;
  const list = shared.list.byteOffset;
  if (edit.hasOthers || count > listRoom(store)) return false;
  for (let i = 0; i < edit.count; i++) {
    const setting = edit.settings[i];
    const limit = setting.property?.axis === -1 ? MAX_FLOAT32 : LARGE_ANGLE;
    if (!inputOf(store, setting) || !kernel.areWithin(values, upload(store, setting), limit))
      return false;
  }
  for (let i = edit.count - 1; i >= 0; i--) {
    const setting = edit.settings[i];
    // The last setting is still there from its check.
    if (i < edit.count - 1) upload(store, setting);
    const column = inputOf(store, setting) as Float32Array;
    kernel.scatter(column.byteOffset, list, count, values, setting.entries ? 4 : 0);
  }
  if (edit.marks !== 0) kernel.markListed(list, count, edit.marks);
  return true;
}

function checkEntries(store: Store, call: string, list: CheckedList, setting: Setting): void {
  const { property, entries } = setting;
  const values = entries?.values;
  const { flags } = store.columns;
  for (let i = 0; property && values && i < list.length; i++) {
    // The values for skipped entries may be anything, as in a result by position.
    if (list[i] < 0 || !(flags[list[i]] & ALIVE)) continue;
    property.checkRange(call, property.name, values[i]);
    property.checkFits(store, call, values[i]);
  }
}

export function setEach(store: Store, given: List, props: unknown): void {
  const call = "setEach";
  const edit = beginSetting(call, props, true);
  const list = readList(store, call, given);
  for (let i = 0; i < edit.count; i++) {
    const { entries, property, columnName } = edit.settings[i];
    entries?.resolve(store, call, property?.name ?? columnName, list);
  }
  if (scatterInputs(store, edit, list.length)) return finishEdit(edit);
  for (let i = 0; i < edit.count; i++) checkEntries(store, call, list, edit.settings[i]);
  setNodes(store, call, edit, 0, list.length, list);
}
