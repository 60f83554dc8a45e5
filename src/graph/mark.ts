// Announcing writes to the views, for a range or a list. `flags` are `Dirty` bits, and have been checked.

import { listRoom, readList, uploadPart } from "../store/lists.js";
import { marksOf } from "../store/marks.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";

export function markRange(store: Store, start: number, count: number, flags: number): void {
  const end = Math.min(start + count, store.slots.count);
  if (flags === 0 || start >= end) return;
  store.views.checkMark("markDirty", start, end);
  store.kernel.markRange(start, end, marksOf(flags));
}

export function markEach(store: Store, given: List, flags: number): void {
  const list = readList(store, "markEach", given);
  if (flags === 0) return;
  store.views.checkMark("markEach", 0, list.length, list);
  const address = store.shared.list.byteOffset;
  for (let start = 0; start < list.length; start += listRoom(store))
    store.kernel.markListed(address, uploadPart(store, list, start), marksOf(flags));
}
