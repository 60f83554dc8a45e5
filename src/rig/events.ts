// What a rig's nodes passed in its last `advance`. A code is an event's number, or minus a motion that ended.

import { emptyBlock, type Heap } from "../animate/heap.js";
import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";

export class EventLog {
  /** A node and a code for each entry. It is not in the heap, which might be full halfway through an `advance`. */
  #entries = new Int32Array(128);
  #length = 0;
  /** A bit for each slot whose node has been destroyed since. */
  readonly gone = emptyBlock();
  #isAnyGone = false;
  readonly #heap: Heap;
  readonly #found = new Result<Uint32Array>(Uint32Array);

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  clear(): void {
    const { address, size } = this.gone;
    if (this.#isAnyGone) this.#heap.bytes.fill(0, address, address + size);
    this.#isAnyGone = false;
    this.#length = 0;
  }

  /** Takes the entries from `start` up to `end`. */
  add(from: Int32Array, start: number, end: number): void {
    const shift = this.#length - start;
    this.#length = end + shift;
    if (this.#length > this.#entries.length) {
      const old = this.#entries;
      (this.#entries = new Int32Array(2 * this.#length)).set(old);
    }
    const entries = this.#entries;
    for (let at = start; at < end; at += 2) {
      entries[(at + shift) | 0] = from[at];
      entries[(at + shift + 1) | 0] = from[at + 1];
    }
  }

  forget(node: number): void {
    if (this.#length === 0) return;
    this.#heap.bytes[this.gone.address + (node >> 3)] |= 1 << (node & 7);
    this.#isAnyGone = true;
  }

  /** The live nodes that have a code, ascending and each once. */
  find(store: Store, call: string, code: number, out: Uint32Array | undefined): Uint32Array {
    const entries = this.#entries;
    const nodes = store.shared.list;
    let count = 0;
    let ascends = true;
    const room = nodes.length;
    for (let at = 0, last = 0, end = this.#length; at < end; at += 2) {
      const node = entries[at];
      if (entries[at + 1] !== code || this.#isGone(node)) continue;
      // Each layer has logged in order, so only what is passed twice needs sorting.
      if (node === last) continue;
      if (node < last) ascends = false;
      nodes[count++] = last = node;
      if (count === room) count = sortOnce(nodes, count);
    }
    return this.#found.copy(call, nodes, ascends ? count : sortOnce(nodes, count), out);
  }

  save(): Int32Array {
    const pairs = this.#entries.subarray(0, this.#length);
    return pairs.filter((_, i) => !this.#isGone(pairs[i & ~1]));
  }

  /** `codeOf` gives this rig's code for a saved one, if it has one. */
  load(saved: Int32Array, codeOf: (code: number) => number | undefined): void {
    for (let at = 0; at < saved.length; at += 2) {
      const code = codeOf(saved[at + 1]);
      if (code !== undefined) this.add(Int32Array.of(saved[at], code), 0, 2);
    }
  }

  #isGone(node: number): boolean {
    return (
      this.#isAnyGone &&
      ((this.#heap.bytes[this.gone.address + (node >> 3)] >> (node & 7)) & 1) !== 0
    );
  }
}

/** Sorts the first nodes and drops the repeats. Returns how many are left. */
function sortOnce(nodes: Int32Array, count: number): number {
  nodes.subarray(0, count).sort();
  let kept = 0;
  for (let i = 0; i < count; i++)
    if (kept === 0 || nodes[i] !== nodes[kept - 1]) nodes[kept++] = nodes[i];
  return kept;
}
