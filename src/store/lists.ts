// List and per-entry arguments.
//
// Reading a plain array can run the caller's code, which may edit the scene or dispose of it. So a
// call reads its other arguments first, then its list, and only then looks at the scene.

import { checkInteger, checkNumber, isList, isObject, refuse, typedArrayKind } from "../checks.js";
import type { ColumnValues, List } from "../types.js";
import { LeadingView } from "./result.js";
import type { Store } from "./store.js";
import { looksLikeColumn } from "./user-columns.js";

/** A list whose every entry is −1 or a slot of the scene. It is to read only. */
export type CheckedList = Int32Array | Uint32Array;

/** More entries than this are a mistake, such as an object that only has a `length`. */
const MAX_LENGTH = 2 ** 28;

let spare: Int32Array | undefined;
const spareView = /* @__PURE__ */ new LeadingView<Int32Array>();

function copyList(call: string, list: List): Int32Array {
  if (!isList(list)) refuse(call, "the list", "an array or typed array of indices", list);
  const { length } = list;
  checkInteger(call, "the list's length", length, 0, MAX_LENGTH);
  // A getter that passes a list in its turn finds no spare, and so cannot overwrite this one.
  const copy = spare && spare.length >= length ? spare : new Int32Array(length);
  spare = undefined;
  for (let i = 0; i < length; i++) {
    const index = list[i];
    if (typeof index !== "number" || (index | 0) !== index)
      refuse(call, "each index", "a whole number", index);
    copy[i] = index;
  }
  spare = copy;
  return spareView.of(copy, length);
}

/** How many entries of a list the kernel takes at a time. Only one with many repeats is longer. */
export function listRoom(store: Store): number {
  return store.shared.list.length - 4;
}

/**
 * Puts the part of a list from `start`, a multiple of `listRoom`, in `shared.list`. Returns how many
 * entries that is. A list that fits is there already, from `readList` until the kernel reuses the space.
 */
export function uploadPart(store: Store, list: CheckedList, start: number): number {
  const room = listRoom(store);
  if (list.length <= room) return list.length;
  store.shared.list.set(list.subarray(start, start + room));
  return Math.min(room, list.length - start);
}

/** Whether every entry is from `least` to `most`. A list that fits is left in `shared.list`. */
export function isListWithin(
  store: Store,
  list: CheckedList,
  least: number,
  most: number,
): boolean {
  const { kernel, shared } = store;
  if (list.length <= listRoom(store)) shared.list.set(list);
  for (let start = 0; start < list.length; start += listRoom(store)) {
    if (!kernel.isWithin(shared.list.byteOffset, uploadPart(store, list, start), least, most))
      return false;
  }
  return true;
}

/** Checks a list argument. The result lasts until the next call of this. */
export function readList(store: Store, call: string, value: List): CheckedList {
  const kind = typedArrayKind(value);
  let list = value as CheckedList;
  // The call may change a view, such as `views.parent`, or a Column. It leaves the lent results alone.
  const isSafe =
    (kind === "Uint32Array" || kind === "Int32Array") &&
    (list.buffer === store.floats.buffer
      ? list.byteOffset >= store.results.indices.byteOffset
      : !store.holds(list.buffer));
  if (!isSafe) list = copyList(call, value);
  store.checkOpen(call);
  if (!isListWithin(store, list, kind === "Uint32Array" ? 0 : -1, store.capacity)) {
    for (const index of list) checkInteger(call, "each index", index, -1, store.capacity);
  }
  return list;
}

/** A per-entry argument. One of these serves call after call, and keeps its buffer. */
export class EntryValues {
  /** By position in the list, after `resolve`; or `undefined` if `constant` is every entry's. */
  values: ColumnValues | undefined;
  constant = 0;
  #given: unknown;
  #buffer = new Float64Array(0);
  readonly #view = new LeadingView<Float64Array>();

  /** The first step, which may run the caller's code. With `takesBooleans`, those count as 0 and 1. */
  read(call: string, name: string, value: unknown, takesBooleans = false): this {
    this.values = this.#given = undefined;
    if (!isObject(value)) {
      checkNumber(call, name, value);
      this.constant = value;
    } else if (looksLikeColumn(value) || /^(Int|Uint|Float)/.test(typedArrayKind(value) ?? "")) {
      this.#given = value;
    } else {
      if (!isList(value)) refuse(call, name, "one value, an array of them or a Column", value);
      const { length } = value;
      checkInteger(call, `the length of ${name}`, length, 0, MAX_LENGTH);
      const copy = (this.#given = this.#take(length));
      const expected = takesBooleans ? "true or false" : "a number";
      for (let i = 0; i < length; i++) {
        const entry = value[i];
        const isGood = typeof entry === "number" || (takesBooleans && typeof entry === "boolean");
        if (!isGood) refuse(call, `each entry of ${name}`, expected, entry);
        copy[i] = +entry;
      }
    }
    return this;
  }

  /** The second step, once the list has been read. The values, `width` an entry, are not checked. */
  resolve(store: Store, call: string, name: string, list: CheckedList, width = 1): this {
    const given = this.#given;
    this.#given = undefined;
    if (given === undefined) return this;
    if (!ArrayBuffer.isView(given)) {
      const { values } = store.userColumns.behind(call, name, given);
      const copy = (this.values = this.#take(list.length));
      for (let i = 0; i < list.length; i++) copy[i] = list[i] < 0 ? 0 : values[list[i]];
      return this;
    }
    this.values = given as ColumnValues;
    const length = width * list.length;
    if (this.values.length !== length) {
      const times = width === 1 ? "" : ` ${width} times`;
      refuse(call, name, `exactly${times} as long as the list, ${length}`, given);
    }
    if (!store.holds(given.buffer)) return this;
    // Part of a view or a Column, which the call may change.
    this.values = this.#take(length);
    this.values.set(given as ColumnValues);
    return this;
  }

  at(position: number): number {
    return this.values === undefined ? this.constant : this.values[position];
  }

  /** Lets go of the caller's array. */
  release(): void {
    this.values = this.#given = undefined;
  }

  #take(length: number): Float64Array {
    if (this.#buffer.length < length) this.#buffer = new Float64Array(length + (length >> 2));
    return this.#view.of(this.#buffer, length);
  }
}
