// Adding to positions in the current and the previous pose, so that a glide between ticks carries on.

import { checkObject, checkOptions, refuse } from "../checks.js";
import { type CheckedList, EntryValues, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { ColumnValues, List, Point3 } from "../types.js";
import { checkFlat } from "./fields.js";

/** One for all, or one by position in the list. */
type Amounts = number | ColumnValues;

const AXES = ["x", "y", "z"] as const;
/** Adding this to a finite float32 leaves it finite, however often, so no sum needs a check. */
const MAX_AMOUNT = 1e30;

function checkAmount(call: string, axis: string, amount: unknown): asserts amount is number {
  if (!(typeof amount === "number" && Math.abs(amount) <= MAX_AMOUNT))
    refuse(call, axis, "a number within ±1e30", amount);
}

/** Another library's vector may have more keys than these, where a literal with more has a slip. */
function checkAxes(call: string, offset: unknown): void {
  checkObject(call, "the offset", offset);
  if (offset.constructor === Object) checkOptions(call, offset, AXES);
}

/** For the entries from `start` up to `end`, which are in `shared.list`. */
function shiftAxis(store: Store, axis: keyof Point3, amounts: Amounts, start: number, end: number) {
  if (amounts === 0) return;
  const { floats, shared, columns, previous } = store;
  const at = shared.bulk.byteOffset;
  const varies = typeof amounts !== "number";
  if (varies) floats.set(partOf(amounts, start, end), at / 4);
  else floats[at / 4] = amounts;
  const [current, before] = [columns[axis].byteOffset, previous[axis].byteOffset];
  store.kernel.shift(current, before, shared.list.byteOffset, end - start, at, varies ? 4 : 0);
}

function partOf(values: ColumnValues, start: number, end: number): ColumnValues {
  return end - start === values.length ? values : values.subarray(start, end);
}

/** Checks nothing, and overwrites `shared.list` and `shared.bulk`. In a 2D scene `z` is ignored. */
function shiftListed(store: Store, list: CheckedList, x: Amounts, y: Amounts, z: Amounts) {
  for (let start = 0; start < list.length; start += listRoom(store)) {
    const end = Math.min(start + listRoom(store), list.length);
    store.shared.list.set(partOf(list, start, end));
    shiftAxis(store, "x", x, start, end);
    shiftAxis(store, "y", y, start, end);
    if (store.is3d) shiftAxis(store, "z", z, start, end);
  }
}

/** The first step of a Node's `shift`, which may run the caller's code. */
export function readOffset(offset: Partial<Point3>, into: Point3): void {
  checkAxes("shift", offset);
  const { x = 0, y = 0, z = 0 } = offset;
  checkAmount("shift", "x", x);
  checkAmount("shift", "y", y);
  checkAmount("shift", "z", z);
  into.x = x;
  into.y = y;
  into.z = z;
}

const single = /* @__PURE__ */ new Int32Array(1);

export function shiftNode(store: Store, index: number, { x, y, z }: Point3): void {
  if (!store.is3d) checkFlat("shift", "z", z, 0);
  single[0] = index;
  shiftListed(store, single, x, y, z);
}

let spare: EntryValues[] | undefined;

export function shiftEach(store: Store, given: List, offset: { [Axis in keyof Point3]?: unknown }) {
  const call = "shiftEach";
  checkAxes(call, offset);
  // A getter that makes this call in its turn finds no spare, and so cannot overwrite this one.
  const entries = spare ?? AXES.map(() => new EntryValues());
  spare = undefined;
  AXES.forEach((axis, k) => {
    const { [axis]: amounts = 0 } = offset;
    entries[k].read(call, axis, amounts);
  });
  const list = readList(store, call, given);
  const [x, y, z] = AXES.map((axis, k) => {
    const { values, constant } = entries[k].resolve(store, call, axis, list);
    const limit = axis === "z" && !store.is3d ? 0 : MAX_AMOUNT;
    for (let i = 0, count = values?.length ?? 1; i < count; i++) {
      const amount = values ? values[i] : constant;
      // The values for skipped entries may be anything, as in a result by position.
      if (Math.abs(amount) <= limit || (values && !store.isAlive(list[i]))) continue;
      checkAmount(call, axis, amount);
      checkFlat(call, axis, amount, 0);
    }
    entries[k].release();
    return values ?? constant;
  });
  shiftListed(store, list, x, y, z);
  spare = entries;
}
