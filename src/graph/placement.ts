// Which slots the nodes of an instance take. Indices carry meaning that a copy has to keep: a member
// is found at its offset from its top, and every `childOrder` but 'arrival' ends in index order.

import { CHILD_ORDER } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import { childrenOf } from "./tree.js";

export interface Placement {
  /** Of each entry, from the top. */
  readonly offsets: readonly number[];
  /** Of each entry, its value in the `member` column. */
  readonly members: readonly number[];
  /** The same for the `nested` column, if the copy has instances further down. */
  readonly nested?: readonly number[];
  /** How many slots come before the top. */
  readonly lead: number;
  /** The offsets among those of the entries that stay free. */
  readonly holes: readonly number[];
}

/** The slots of an instance, or of several that overlap. They are copied as they lie. */
interface Span {
  readonly start: number;
  end: number;
}

export function placeInOrder(count: number): Placement {
  const offsets = Array.from({ length: count }, (_, entry) => entry);
  return { offsets, members: offsets.map((offset) => -offset || count), lead: 0, holes: [] };
}

/** The span that each node lies in, if any. `sorted` ascends. */
function spansOf({ columns: { member } }: Store, sorted: number[]): Map<number, Span> {
  const spans = new Map<number, Span>();
  let span = { start: 0, end: 0 };
  for (const node of sorted) {
    if (member[node] > 1) {
      if (node >= span.end) span = { start: node, end: node };
      span.end = Math.max(span.end, node + member[node]);
    }
    if (node < span.end) spans.set(node, span);
  }
  return spans;
}

/** Gives out places from 0 in this order, and a whole span at its first node. */
function arrange(order: Iterable<number>, spanOf: (node: number) => Span | undefined) {
  const places = new Map<number, number>();
  const shifts = new Map<Span, number>();
  let length = 0;
  for (const node of order) {
    const span = spanOf(node);
    if (span && !shifts.has(span)) {
      shifts.set(span, length - span.start);
      length += span.end - span.start;
    }
    places.set(node, span ? node + (shifts.get(span) as number) : length++);
  }
  return { placeOf: (node: number) => places.get(node) as number, length };
}

/** For a copy of `nodes`, which is what `subtreeOf` gives. */
export function placeCopy(store: Store, nodes: readonly number[]): Placement {
  const { member, nested, drawFlags } = store.columns;
  const top = nodes[0];
  const copied = new Set(nodes);
  const sorted = [...nodes].sort((a, b) => a - b);
  const spans = spansOf(store, sorted);
  /** The top of the node's instance, if that is copied too; otherwise −1. */
  function ownerOf(node: number): number {
    const owner = node + Math.min(member[node], 0);
    return copied.has(owner) && member[owner] > Math.max(node - owner, 1) ? owner : -1;
  }

  const depthFirst = [];
  const families: number[][] = [];
  for (let stack = [top], node; (node = stack.pop()) !== undefined;) {
    depthFirst.push(node);
    const children = childrenOf(store, node);
    if (drawFlags[node] & CHILD_ORDER) families.push(children.sort((a, b) => a - b));
    for (let i = children.length - 1; i >= 0; i--) stack.push(children[i]);
  }
  // A node that was added to an instance leaves the hole that it may lie in, and becomes a member.
  let layout = arrange(depthFirst, (node) => (ownerOf(node) < 0 ? undefined : spans.get(node)));
  const isInOrder = (family: number[]): boolean =>
    family.every((node, i) => i === 0 || layout.placeOf(family[i - 1]) < layout.placeOf(node));
  if (!families.every(isInOrder)) {
    // Index order suits every family. The top is in none, so it goes first unless members tie it down.
    const others = sorted.filter((node) => node !== top);
    if (ownerOf(top) < 0) spans.delete(top);
    // What stays below the top is kept a slot apart from it, since an offset of −1 means no entry.
    const below = others.filter((node) => spans.has(top) && node < top);
    const order = [...below, ...(below.length ? [-1] : []), top, ...others.slice(below.length)];
    layout = arrange(order, (node) => spans.get(node));
  }

  const { placeOf, length } = layout;
  const lead = placeOf(top);
  const offsets = nodes.map((node) => placeOf(node) - lead);
  // A clip for a member that is gone must not find a stranger at its offset.
  const joined = (offset: number): number => (offset < Math.max(member[top], 0) ? 0 : offset);
  const members = nodes.map((node, entry) => {
    if (entry === 0) return length - lead;
    return ownerOf(node) < 0 ? -joined(offsets[entry]) : member[node];
  });
  const within = nodes.map((node, entry) => {
    if (entry === 0 || ownerOf(node) !== node) return 0;
    const offset = nested[node];
    const isKept = offset > 0 && copied.has(node - offset) && member[node - offset] > offset;
    return isKept ? offset : joined(offsets[entry]);
  });
  const taken = new Set(offsets);
  const holes = [];
  for (let offset = 0 - lead; offset < length - lead; offset++)
    if (!taken.has(offset)) holes.push(offset);
  return { offsets, members, nested: within.some(Boolean) ? within : undefined, lead, holes };
}
