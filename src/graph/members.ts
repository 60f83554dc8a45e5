// The members of a prefab's instances.

import { SceneError } from "../errors.js";
import { type CheckedList, listRoom, readList, uploadPart } from "../store/lists.js";
import type { Result } from "../store/result.js";
import { MAX_CAPACITY } from "../store/slots.js";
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
  for (let start = 0; offset > 0 && start < tops.length; start += listRoom(store)) {
    const size = Math.min(offset, MAX_CAPACITY) + 1;
    const top = store.kernel.findSmallerInstance(
      store.shared.list.byteOffset,
      uploadPart(store, tops, start),
      size,
    );
    if (top < 0) continue;
    throw new SceneError(
      "INVALID_ARGUMENT",
      `${call}: node ${top} is not the top of an instance that has offset ${offset}` +
        `${user && `, which ${user} needs`}; ` +
        "pass what instantiate() or clone() gave, for a prefab with that many nodes",
    );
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
    store.kernel.replaceWithMembers(list.byteOffset, count, offset);
    for (let i = 0; i < count; i++) found[start + i] = list[i];
  }
  return found;
}
