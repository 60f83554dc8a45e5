// Adding to positions in the current and the previous pose, so that a glide between ticks carries on.

import { checkObject, checkOptions, refuse } from "../checks.js";
import { EntryValues, listRoom, readList, uploadPart } from "../store/lists.js";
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

/** For the `count` entries in `shared.list`, which are those of the list from `start`. */
function shiftAxis(
  store: Store,
  axis: keyof Point3,
  amounts: Amounts,
  start: number,
  count: number,
) {
  if (amounts === 0 || (axis === "z" && !store.is3d)) return;
  const { floats, shared, columns, previous } = store;
  const at = shared.bulk.byteOffset;
  const varies = typeof amounts !== "number";
  if (!varies) floats[at / 4] = amounts;
  else
    floats.set(count < amounts.length ? amounts.subarray(start, start + count) : amounts, at / 4);
  const [current, before] = [columns[axis].byteOffset, previous[axis].byteOffset];
  store.kernel.shift(current, before, shared.list.byteOffset, count, at, varies ? 4 : 0);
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

export function shiftNode(store: Store, index: number, offset: Point3): void {
  if (!store.is3d) checkFlat("shift", "z", offset.z, 0);
  store.shared.list[0] = index;
  for (const axis of AXES) shiftAxis(store, axis, offset[axis], 0, 1);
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
  const amounts = AXES.map((axis, k) => {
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
  for (let start = 0; start < list.length; start += listRoom(store)) {
    const count = uploadPart(store, list, start);
    AXES.forEach((axis, k) => shiftAxis(store, axis, amounts[k], start, count));
  }
  spare = entries;
}
