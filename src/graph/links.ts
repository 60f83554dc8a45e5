// The links between parents and children. Nothing here checks its arguments.

import { UNSORTED } from "../../assembly/flags.js";
import type { Columns } from "../store/layout.js";
import type { Store } from "../store/store.js";

/** Notes that the draw order of a parent's children may have changed. */
export function markUnsorted(store: Store, parent: number): void {
  store.columns.flags[parent] |= UNSORTED;
  store.drawnCount = -1;
}

/** Appends `index` to the children of `parent`. */
function append(columns: Columns, index: number, parent: number): void {
  const { firstChild, nextSibling, previousSibling } = columns;
  const first = firstChild[parent];
  if (first === 0) {
    firstChild[parent] = previousSibling[index] = index;
  } else {
    const last = previousSibling[first];
    previousSibling[index] = last;
    nextSibling[last] = previousSibling[first] = index;
  }
  columns.childCount[parent]++;
}

/** Gives a parent, or −1, to a node that has none. It is drawn last among its equals. */
export function link(store: Store, index: number, parent: number): void {
  const { columns, arrivalClock } = store;
  columns.parent[index] = columns.parentView[index] = parent;
  if (parent < 0) return;
  append(columns, index, parent);
  if (arrivalClock !== 0) columns.arrival[index] = arrivalClock;
  markUnsorted(store, parent);
}

export function unlink(store: Store, index: number): void {
  const { columns } = store;
  const parent = columns.parent[index];
  if (parent < 0) return;
  const { firstChild, nextSibling, previousSibling } = columns;
  const first = firstChild[parent];
  const next = nextSibling[index];
  const previous = previousSibling[index];
  if (index === first) firstChild[parent] = next;
  else nextSibling[previous] = next;
  previousSibling[next === 0 ? first : next] = previous;
  nextSibling[index] = 0;
  columns.childCount[parent]--;
  columns.parent[index] = columns.parentView[index] = -1;
  markUnsorted(store, parent);
}

export function childrenOf(store: Store, index: number): number[] {
  const { firstChild, nextSibling } = store.columns;
  const children = [];
  for (let child = firstChild[index]; child !== 0; child = nextSibling[child]) children.push(child);
  return children;
}

/** The node after `index` when the subtree of `top` is visited parents first, or 0 at the end. */
export function nextInSubtree(store: Store, index: number, top: number): number {
  const { firstChild, nextSibling, parent } = store.columns;
  let next = firstChild[index];
  for (; next === 0 && index !== top; index = parent[index]) next = nextSibling[index];
  return next;
}

export function isBelow(store: Store, index: number, ancestor: number): boolean {
  const { parent, firstChild } = store.columns;
  if (firstChild[ancestor] === 0) return false;
  do index = parent[index];
  while (index >= 0 && index !== ancestor);
  return index === ancestor;
}
