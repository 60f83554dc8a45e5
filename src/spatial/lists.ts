// A list with a length for each entry, as the kernel takes it.

import { checkLength, refuse } from "../checks.js";
import { type CheckedList, EntryValues, listRoom, readList, uploadPart } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";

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
    for (let i = 0; values !== undefined && i < values.length; i++) {
      // The values for skipped entries may be anything, as in a result by position.
      if ((values[i] >= 0 && Math.fround(values[i]) < Infinity) || !store.isAlive(checked[i]))
        continue;
      if (isRadius) checkLength(call, "each radius", values[i]);
      else checkDistance(call, values[i]);
    }
    return this;
  }

  /** How many entries the longest part has. */
  partLength(store: Store): number {
    return Math.min(this.list.length, listRoom(store));
  }

  /** Puts the part from `start` in `shared.list`, and its radii at an address. Returns its length. */
  upload(store: Store, start: number, address: number): number {
    const count = uploadPart(store, this.list, start);
    const { values, constant } = this.radii;
    const at = address / 4;
    if (values === undefined) store.floats.fill(constant, at, at + count);
    else
      store.floats.set(count < values.length ? values.subarray(start, start + count) : values, at);
    return count;
  }

  /** The same, and the part's world positions follow the radii, `partLength` floats on. */
  uploadWithPositions(store: Store, start: number, address: number): number {
    const count = this.upload(store, start, address);
    const points = address + 4 * this.partLength(store);
    store.kernel.worldPositions(store.shared.list.byteOffset, count, points);
    return count;
  }
}
