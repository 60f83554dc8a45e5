// A list argument with a radius or a greatest distance for each entry, as the kernel takes it.

import { GRID_POINTS, GRID_RADII, LIST_WINDOW } from "../../assembly/abi/constants.js";
import { checkLength, refuse } from "../checks.js";
import { type CheckedList, EntryValues, listRoom, readList } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";

const PLAINLY_FINITE = 3e38;

export function checkDistance(call: string, value: unknown): asserts value is number {
  if (!(typeof value === "number" && value >= 0)) refuse(call, "maxDistance", "0 or more", value);
}

export class Circles {
  list!: CheckedList;
  readonly radii = new EntryValues();

  /** Reads and checks both arguments. A "maxDistance" may be infinite. */
  read(store: Store, call: string, list: List, name: "radius" | "maxDistance", given: unknown) {
    const { radii } = this;
    const isRadius = name === "radius";
    if (typeof given === "object" && given !== null) radii.read(call, name, given);
    else {
      if (isRadius) checkLength(call, name, given);
      else checkDistance(call, given);
      radii.read(call, name, 0).constant = Math.fround(given as number);
    }
    const checked = (this.list = readList(store, call, list));
    const { values } = radii.resolve(store, call, name, checked);
    if (values === undefined) return this;
    for (let i = 0, { length } = values; i < length; i++) {
      const value = values[i];
      if (value >= 0 && value < PLAINLY_FINITE) continue;
      // The values for skipped entries may be anything, as in a result by position.
      if ((value >= 0 && Math.fround(value) < Infinity) || !store.isAlive(checked[i])) continue;
      if (isRadius) checkLength(call, "each radius", values[i]);
      else checkDistance(call, values[i]);
    }
    return this;
  }

  /** How many entries the window from `start` has. Windows have one size, so that no order depends on the capacity. */
  countFrom(start: number): number {
    return Math.min(LIST_WINDOW, this.list.length - start);
  }

  /** Puts the radii of that window at GRID_RADII, which keeps them for the next. Returns where its nodes are. */
  upload(store: Store, start: number): number {
    const { floats, shared } = store;
    const { list } = this;
    const { values, constant } = this.radii;
    const count = this.countFrom(start);
    const at = (shared.bulk.byteOffset + GRID_RADII) / 4;
    const fits = list.length <= listRoom(store);
    if (!values) {
      if (start === 0) floats.fill(constant, at, at + count);
    } else if (fits) {
      // They wait at the end of the bulk area, which no grid reaches.
      const all = (shared.bulk.byteOffset + shared.bulk.length) / 4 - list.length;
      if (start === 0) floats.set(values, all);
      floats.copyWithin(at, all + start, all + start + count);
    } else for (let i = 0; i < count; i++) floats[at + i] = values[start + i];
    if (fits) return shared.list.byteOffset + 4 * start;
    for (let i = 0; i < count; i++) shared.list[i] = list[start + i];
    return shared.list.byteOffset;
  }

  /** The same, and puts the positions at GRID_POINTS. That of a skipped entry is NaN. */
  locate(store: Store, start: number): number {
    const list = this.upload(store, start);
    store.kernel.worldPositions(
      list,
      this.countFrom(start),
      store.shared.bulk.byteOffset + GRID_POINTS,
    );
    return list;
  }
}
