// A node's identity: its index, its handle and its one object.

import { ALIVE } from "../../assembly/flags.js";
import { checkInteger, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import type { NodeObject, Store } from "./store.js";

/** A handle is `(generation + 1) · HANDLE_STEP + index`. Snapshots keep handles, so this is fixed. */
const HANDLE_STEP = 2 ** 22;

export function isAlive(store: Store, index: number): boolean {
  return index >= 0 && index < store.slotCount && (store.columns.flags[index] & ALIVE) !== 0;
}

export function handleFrom(generation: number, index: number): number {
  return (generation + 1) * HANDLE_STEP + index;
}

export function handleOf(store: Store, index: number): number {
  return handleFrom(store.columns.generation[index], index);
}

/** −1 unless the handle is that of a live node. */
export function indexOfHandle(store: Store, handle: number): number {
  const index = handle & (HANDLE_STEP - 1);
  return isAlive(store, index) && handleOf(store, index) === handle ? index : -1;
}

export function objectOf(store: Store, index: number): NodeObject {
  return (store.objects[index] ??= store.settings.createObject(index));
}

export function killObject(store: Store, index: number): void {
  const { objects } = store;
  const object = index < objects.length ? objects[index] : undefined;
  if (object === undefined) return;
  object._slot = ~index;
  objects[index] = undefined;
}

export function refuseDead(store: Store, call: string, node: NodeObject): never {
  store.checkOpen(call);
  throw new SceneError(
    "DESTROYED",
    `${call}: the node with handle ${node.handle} has been destroyed; check node.destroyed first`,
  );
}

/** Refuses an index that does not hold a live node. */
export function checkLive(store: Store, call: string, name: string, index: number): void {
  checkInteger(call, name, index, 0, store.capacity);
  if (isAlive(store, index)) return;
  if (index >= store.slotCount) {
    refuse(call, name, `that of a node, so below the slotCount of ${store.slotCount}`, index);
  }
  throw new SceneError(
    "DESTROYED",
    `${call}: the node at index ${index} has been destroyed; check isAlive(${index}) first`,
  );
}

/** The index of `value`, which must be a live Node of this scene. */
export function indexOfNode(store: Store, call: string, name: string, value: unknown): number {
  const node = value as NodeObject | null | undefined;
  if (typeof node?._slot !== "number" || node.scene === undefined) {
    refuse(call, name, "a Node", value);
  }
  if (node.scene !== store.settings.owner) {
    throw new SceneError(
      "FOREIGN_NODE",
      `${call}: ${name} (handle ${node.handle}) belongs to another scene; create one in this scene`,
    );
  }
  if (node._slot < 0) refuseDead(store, call, node);
  return node._slot;
}

/** The index of a parent given as a Node or an index, or −1 for `null`. */
export function indexOfParent(store: Store, call: string, value: unknown): number {
  if (value === null) return -1;
  if (typeof value !== "number") return indexOfNode(store, call, "the parent", value);
  checkLive(store, call, "the parent's index (null detaches)", value);
  return value;
}
