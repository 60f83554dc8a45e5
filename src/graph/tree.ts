// Moving, destroying and visiting nodes. The kernel edits the links; this checks, and reads them.

import { USES_RIGS } from "../../assembly/abi/constants.js";
import { fail } from "../checks.js";
import { handleOf, indexOfHandle, RETIRED } from "../store/handles.js";
import { listRoom, readList, uploadPart } from "../store/lists.js";
import type { NodeObject } from "../store/objects.js";
import type { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";
import { rigOf } from "./rigs.js";

/** Sorting a child costs about as much as looking at this many slots. */
const SORT_COST = 32;

/** In the order attached. */
export function childrenOf(store: Store, index: number): number[] {
  const { firstChild, nextSibling } = store.columns;
  const children = [];
  for (let child = firstChild[index]; child !== 0; child = nextSibling[child]) children.push(child);
  return children;
}

/** The first child of that name, or 0. */
export function childNamed(store: Store, index: number, name: string): number {
  const { firstChild, nextSibling, name: ids } = store.columns;
  const id = store.names.find(name);
  let child = firstChild[index];
  while (child !== 0 && ids[child] !== id) child = nextSibling[child];
  return child;
}

/** `scene.childrenOf`, which is ascending. */
export function listChildren(
  store: Store,
  index: number,
  result: Result<Uint32Array>,
  out?: Uint32Array,
) {
  const { childCount, firstChild, nextSibling, parent } = store.columns;
  const count = childCount[index];
  const children = result.take("childrenOf", count, out);
  if (count * SORT_COST >= store.slots.count) {
    for (let slot = 1, found = 0; found < count; slot++)
      if (parent[slot] === index) children[found++] = slot;
    return children;
  }
  for (let child = firstChild[index], i = 0; i < count; child = nextSibling[child])
    children[i++] = child;
  return children.sort();
}

/** A node and its descendants, depth first. */
export function subtreeOf(store: Store, top: number): number[] {
  const { firstChild, nextSibling, parent } = store.columns;
  const nodes = [top];
  for (let next = firstChild[top]; next !== 0;) {
    let index = next;
    nodes.push(index);
    for (next = firstChild[index]; next === 0 && index !== top; index = parent[index])
      next = nextSibling[index];
  }
  return nodes;
}

export function isBelow(store: Store, index: number, ancestor: number): boolean {
  const { parent, firstChild } = store.columns;
  if (firstChild[ancestor] === 0) return false;
  do index = parent[index];
  while (index >= 0 && index !== ancestor);
  return index === ancestor;
}

/** The node's place among its parent's children, or −1. */
export function placeOf(store: Store, index: number): number {
  const { parent, firstChild, nextSibling } = store.columns;
  if (parent[index] < 0) return -1;
  let place = 0;
  for (let child = firstChild[parent[index]]; child !== index; child = nextSibling[child]) place++;
  return place;
}

export function checkNotRoot(call: string, index: number): void {
  const problem = "the root (index 0) cannot be destroyed or reparented; use a node under it";
  if (index === 0) fail("INVALID_ARGUMENT", call, problem);
}

export function refuseCycle(call: string, index: number, parent: number): never {
  const problem =
    index === parent
      ? `node ${index} cannot be its own parent; choose another`
      : `node ${parent} is below node ${index}, so cannot be its parent; detach it first`;
  fail("CYCLE", call, problem);
}

export function checkMove(store: Store, call: string, index: number, parent: number): void {
  checkNotRoot(call, index);
  if (parent === index || (parent >= 0 && isBelow(store, parent, index)))
    refuseCycle(call, index, parent);
}

export function reparent(store: Store, call: string, index: number, parent: number): void {
  checkMove(store, call, index, parent);
  store.kernel.move(index, parent);
}

/** Destroys the subtrees of the first `count` entries of `shared.list`. */
export function destroyListed(store: Store, count: number): void {
  const { slots, objects, shared } = store;
  const { generation } = store.columns;
  const freed = store.kernel.destroyListed(count);
  const { work } = shared;
  const hasRigs = (store.features & USES_RIGS) !== 0;
  for (let i = 0; i < freed; i++) {
    const index = work[i];
    if (generation[index] !== RETIRED) slots.release(index);
    objects.kill(index);
    if (hasRigs) rigOf(store, index)?.forget(index);
  }
  slots.liveCount -= freed;
  slots.purges++;
}

export function destroyRange(store: Store, call: string, start: number, count: number): void {
  if (count > 0) checkNotRoot(call, start);
  const { list } = store.shared;
  for (let i = 0; i < count; i++) list[i] = start + i;
  destroyListed(store, count);
}

export function destroyChildren(store: Store, index: number): void {
  const children = childrenOf(store, index);
  store.shared.list.set(children);
  destroyListed(store, children.length);
}

export function despawn(store: Store, given: List): void {
  const list = readList(store, "despawn", given);
  for (let i = 0; i < list.length; i++) if (list[i] === 0) checkNotRoot("despawn", 0);
  for (let start = 0; start < list.length; start += listRoom(store))
    destroyListed(store, uploadPart(store, list, start));
}

export function walk(store: Store, top: number, visit: (node: NodeObject) => void): void {
  for (const handle of subtreeOf(store, top).map((index) => handleOf(store, index))) {
    if (store.disposed) return;
    const index = indexOfHandle(store, handle);
    if (index >= 0) visit(store.objects.of(index));
  }
}
