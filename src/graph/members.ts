// The members of a prefab's instances.

import { fail } from "../checks.js";
import { type CheckedList, listRoom, readList, uploadPart } from "../store/lists.js";
import type { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";

/** Refuses a live node that is not the top of an instance with an entry at `offset`, for `user`. */
export function checkInstances(
  store: Store,
  call: string,
  tops: CheckedList,
  offset: number,
  user = "",
): void {
  const { member } = store.columns;
  for (let i = 0; offset > 0 && i < tops.length; i++) {
    if (tops[i] < 0 || member[tops[i]] > offset || !store.isAlive(tops[i])) continue;
    const problem =
      `node ${tops[i]} is not the top of an instance that has offset ${offset}` +
      `${user && `, which ${user} needs`}; ` +
      "pass what instantiate() or clone() gave, for a prefab with that many nodes";
    fail("INVALID_ARGUMENT", call, problem);
  }
}

export function members(
  store: Store,
  given: List,
  offset: number,
  result: Result<Int32Array>,
  out?: Int32Array,
): Int32Array {
  const tops = readList(store, "members", given);
  checkInstances(store, "members", tops, offset);
  const { list } = store.shared;
  const found = result.take("members", tops.length, out);
  for (let start = 0; start < tops.length; start += listRoom(store)) {
    const count = uploadPart(store, tops, start);
    store.kernel.replaceWithMembers(count, offset);
    for (let i = 0; i < count; i++) found[start + i] = list[i];
  }
  return found;
}
