// Setting props on nodes that exist: on a range, or on a list.

import { ALIVE, LARGE_ANGLE, USES_SPLIT } from "../../assembly/abi/constants.js";
import { MAX_FLOAT32, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { indexOfParent } from "../store/handles.js";
import { type CheckedList, type EntryValues, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";
import { beginEdit, type Edit, finishEdit, type Setting } from "./edit.js";
import { checkFits, checkRange } from "./properties.js";
import { checkNotRoot, refuseCycle } from "./tree.js";

const SAME_PARENT = -2;

/** Reads the props of a call that cannot do without them. */
export function beginSetting(call: string, props: unknown, perEntry = false): Edit {
  if (props === undefined) refuse(call, "props", "an object", props);
  return beginEdit(call, props, perEntry);
}

function parentOf(store: Store, call: string, edit: Edit): number {
  edit.check(store, call);
  return edit.parent === undefined ? SAME_PARENT : indexOfParent(store, call, edit.parent);
}

function checkUserData(store: Store, call: string, index: number): void {
  const object = index < 0 ? undefined : store.objects.find(index);
  if (object === undefined || !Object.isFrozen(object)) return;
  throw new SceneError("INVALID_ARGUMENT", `${call}: node ${index} is frozen; leave userData out`);
}

function applyTo(store: Store, edit: Edit, index: number, position: number, parent: number): void {
  if (!store.isAlive(index)) return;
  edit.apply(store, index, position);
  if (edit.marks !== 0) store.marks.add(index, edit.marks);
  if (parent !== SAME_PARENT) store.kernel.move(index, parent);
  if (edit.hasUserData) store.objects.of(index).userData = edit.userData;
}

/** Applies an edit to the live nodes from `start` up to `end`, and ends it. */
export function setRange(store: Store, call: string, start: number, end: number, edit: Edit): void {
  const parent = parentOf(store, call, edit);
  if (parent !== SAME_PARENT) checkMoves(store, call, parent, start, end);
  for (let index = start; edit.hasUserData && index < end; index++)
    checkUserData(store, call, index);
  for (let index = start; index < end; index++) applyTo(store, edit, index, 0, parent);
  finishEdit(edit);
}

/** Checks the move of the nodes from `start` up to `end`: of `list` if there is one, or else of the slots. */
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
    if (ancestors === undefined) {
      ancestors = new Set();
      for (let above = parent; above >= 0; above = parents[above]) ancestors.add(above);
    }
    if (ancestors.has(index)) refuseCycle(call, index, parent);
  }
}

/** The column that is all there is to a setting, if it has one. */
function inputOf(store: Store, { property }: Setting): Float32Array | undefined {
  const column = property?.input && (store.columns[property.input] as Float32Array);
  return column?.length && !(property?.axis === 2 && store.features & USES_SPLIT)
    ? column
    : undefined;
}

/** Puts a setting's values in the kernel, and returns how many there are. */
function upload(store: Store, setting: Setting, count: number): number {
  const { floats, shared } = store;
  const values = setting.varies ? setting.entries?.values : undefined;
  if (values) floats.set(values, shared.bulk.byteOffset / 4);
  else floats[shared.bulk.byteOffset / 4] = setting.value;
  return values ? count : 1;
}

/** Does the whole edit in the kernel, if it only has plain inputs and no doubtful value. */
function scatterInputs(store: Store, edit: Edit, count: number): boolean {
  const { kernel, shared } = store;
  const { settings } = edit;
  const values = shared.bulk.byteOffset;
  const isPlain = !edit.quaternion && edit.additional === undefined && edit.name === undefined;
  if (!isPlain || edit.hasUserData || count > listRoom(store)) return false;
  for (let i = 0; i < edit.count; i++) {
    const limit = settings[i].property?.axis === -1 ? MAX_FLOAT32 : LARGE_ANGLE;
    if (
      !inputOf(store, settings[i]) ||
      !kernel.areWithin(values, upload(store, settings[i], count), limit)
    )
      return false;
  }
  for (let i = edit.count - 1; i >= 0; i--) {
    // The last setting is still there from its check.
    if (i < edit.count - 1) upload(store, settings[i], count);
    const column = inputOf(store, settings[i]) as Float32Array;
    kernel.scatter(
      column.byteOffset,
      shared.list.byteOffset,
      count,
      values,
      settings[i].varies ? 4 : 0,
    );
  }
  if (edit.marks !== 0) kernel.markListed(shared.list.byteOffset, count, edit.marks);
  return true;
}

/** The values for skipped entries may be anything, as in a result by position. */
function checkEntries(
  store: Store,
  call: string,
  list: CheckedList,
  { property, entries }: Setting,
): void {
  if (property === undefined) return;
  const { flags } = store.columns;
  for (let i = 0; i < list.length; i++) {
    if (list[i] < 0 || !(flags[list[i]] & ALIVE)) continue;
    const value = (entries as EntryValues).at(i);
    checkRange(call, property.name, property.range, value);
    checkFits(store, call, property, value);
  }
}

export function setEach(store: Store, given: List, props: unknown): void {
  const call = "setEach";
  const edit = beginSetting(call, props, true);
  const list = readList(store, call, given);
  const parent = parentOf(store, call, edit);
  const { settings } = edit;
  for (let i = 0; i < edit.count; i++) {
    const { varies, entries, property, columnName } = settings[i];
    if (varies) entries?.resolve(store, call, property?.name ?? columnName, list);
  }
  if (parent !== SAME_PARENT || !scatterInputs(store, edit, list.length)) {
    for (let i = 0; i < edit.count; i++)
      if (settings[i].varies) checkEntries(store, call, list, settings[i]);
    if (parent !== SAME_PARENT) checkMoves(store, call, parent, 0, list.length, list);
    for (let i = 0; edit.hasUserData && i < list.length; i++) checkUserData(store, call, list[i]);
    for (let i = 0; i < list.length; i++) applyTo(store, edit, list[i], i, parent);
  }
  finishEdit(edit);
}
