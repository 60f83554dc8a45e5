// Moving, destroying and visiting nodes.

import { ALIVE } from "../../assembly/flags.js";
import { checkInteger, isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { handleOf, indexOfHandle, killObject, objectOf } from "../store/handles.js";
import { markRelinked } from "../store/marks.js";
import { offerSlot } from "../store/slots.js";
import type { NodeObject, Store } from "../store/store.js";
import { isBelow, link, nextInSubtree, unlink } from "./links.js";

export function checkNotRoot(call: string, index: number): void {
  if (index !== 0) return;
  throw new SceneError(
    "INVALID_ARGUMENT",
    `${call}: the root (index 0) cannot be destroyed or reparented; use a node under it`,
  );
}

export function refuseCycle(call: string, index: number, parent: number): never {
  const problem =
    index === parent
      ? `node ${index} cannot be its own parent; choose another`
      : `node ${parent} is below node ${index}, so cannot be its parent; detach it first`;
  throw new SceneError("CYCLE", `${call}: ${problem}`);
}

export function checkMove(store: Store, call: string, index: number, parent: number): void {
  checkNotRoot(call, index);
  if (parent === index || (parent >= 0 && isBelow(store, parent, index))) {
    refuseCycle(call, index, parent);
  }
}

/** Makes a node the last child of `parent`, or detaches it for −1. `checkMove` has passed. */
export function move(store: Store, index: number, parent: number): void {
  unlink(store, index);
  link(store, index, parent);
  markRelinked(store, index, 0);
}

export function reparent(store: Store, call: string, index: number, parent: number): void {
  checkMove(store, call, index, parent);
  move(store, index, parent);
}

export function detachChildren(store: Store, index: number): void {
  const { firstChild } = store.columns;
  while (firstChild[index] !== 0) move(store, firstChild[index], -1);
}

function destroyLeaf(store: Store, index: number): void {
  const { flags, generation } = store.columns;
  unlink(store, index);
  flags[index] = 0;
  generation[index]++;
  killObject(store, index);
  offerSlot(store, index);
  markRelinked(store, index, 0);
  store.nodeCount--;
}

/** Destroys a subtree. A free slot is ignored. */
export function destroy(store: Store, top: number): void {
  const { flags, firstChild, parent } = store.columns;
  for (let index = top; flags[top] & ALIVE;) {
    while (firstChild[index] !== 0) index = firstChild[index];
    const above = parent[index];
    destroyLeaf(store, index);
    index = above;
  }
}

export function despawn(store: Store, indices: ArrayLike<number>): void {
  if (!isList(indices)) refuse("despawn", "indices", "an array or typed array", indices);
  // Copied while they are checked: `indices` may be a view that destroying changes.
  const { length } = indices;
  const { work } = store.buffers;
  const checked = length <= work.length ? work : [];
  for (let i = 0; i < length; i++) {
    const index = indices[i];
    checkInteger("despawn", "each index", index, 0, store.capacity);
    checkNotRoot("despawn", index);
    checked[i] = index;
  }
  for (let i = 0; i < length; i++) destroy(store, checked[i]);
}

export function walk(store: Store, top: number, visit: (node: NodeObject) => void): void {
  const handles = [];
  let index = top;
  do handles.push(handleOf(store, index));
  while ((index = nextInSubtree(store, index, top)) !== 0);

  for (const handle of handles) {
    if (store.disposed) return;
    index = indexOfHandle(store, handle);
    if (index >= 0) visit(objectOf(store, index));
  }
}
