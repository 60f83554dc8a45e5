// A node's identity: its index, its handle and its one object.

import { checkInteger, fail, refuse } from "../checks.js";
import type { NodeObject } from "./objects.js";
import type { Store } from "./store.js";

/** A handle is `(generation + 1) · HANDLE_STEP + index`. Snapshots keep handles, so this is fixed. */
const HANDLE_STEP = 2 ** 22;

/** A slot of this generation is never used again, since its next handle would not be safe. */
export const RETIRED = 2 ** 31 - 1;

export function handleFrom(generation: number, index: number): number {
  return (generation + 1) * HANDLE_STEP + index;
}

export function handleOf(store: Store, index: number): number {
  return handleFrom(store.columns.generation[index], index);
}

/** −1 unless the handle is that of a live node. */
export function indexOfHandle(store: Store, handle: number): number {
  const index = handle & (HANDLE_STEP - 1);
  return store.isAlive(index) && handleOf(store, index) === handle ? index : -1;
}

/** Refuses an index that does not hold a live node. */
export function checkLive(store: Store, call: string, name: string, index: number): void {
  checkInteger(call, name, index, 0, store.capacity);
  if (store.isAlive(index)) return;
  const { count } = store.slots;
  if (index >= count)
    refuse(call, name, `that of a node, so below the slotCount of ${count}`, index);
  const problem = `the node at index ${index} has been destroyed; check isAlive(${index}) first`;
  fail("DESTROYED", call, problem);
}

/** The index of `value`, which must be a live Node of this scene. */
export function indexOfNode(store: Store, call: string, name: string, value: unknown): number {
  const { nodeClass } = store.settings;
  const home = nodeClass.storeOf(value) ?? refuse(call, name, "a Node", value);
  if (home === store) return nodeClass.live(value as NodeObject, call);
  const which = `${name} (handle ${(value as NodeObject).handle})`;
  fail("FOREIGN_NODE", call, `${which} belongs to another scene; create one in this scene`);
}

/** The index of a parent given as a Node or an index, or −1 for `null`. */
export function indexOfParent(store: Store, call: string, value: unknown): number {
  if (value === null) return -1;
  if (typeof value !== "number") return indexOfNode(store, call, "the parent", value);
  checkLive(store, call, "the parent's index (null detaches)", value);
  return value;
}
