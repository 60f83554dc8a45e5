// What a rig's nodes passed in its last `advance`. A code is an event's number, or minus a motion that ended.

import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";

export class EventLog {
  /** A node, its slot's generation and a code for each entry. */
  #entries = new Int32Array(3 * 64);
  #length = 0;
  readonly #found = new Result<Uint32Array>(Uint32Array);

  clear(): void {
    this.#length = 0;
  }

  /** Takes the pairs of a node and a code from `start` up to `end`. */
  add(
    { columns: { generation } }: Store,
    pairs: ArrayLike<number>,
    start: number,
    end: number,
  ): void {
    const needed = this.#length + 1.5 * (end - start);
    if (needed > this.#entries.length) {
      const old = this.#entries;
      (this.#entries = new Int32Array(2 * needed)).set(old);
    }
    const entries = this.#entries;
    for (let at = start; at < end; at += 2) {
      entries[this.#length++] = pairs[at];
      entries[this.#length++] = generation[pairs[at]];
      entries[this.#length++] = pairs[at + 1];
    }
  }

  /** The live nodes that have a code, ascending and each once. */
  find(store: Store, call: string, code: number, out: Uint32Array | undefined): Uint32Array {
    const { generation } = store.columns;
    const entries = this.#entries;
    const nodes = store.shared.list;
    let count = 0;
    let ascends = true;
    for (let at = 0; at < this.#length; at += 3) {
      const node = entries[at];
      if (
        entries[at + 2] !== code ||
        entries[at + 1] !== generation[node] ||
        (count > 0 && nodes[count - 1] === node)
      )
        continue;
      // Each layer has logged in order, so only what two of them pass needs sorting.
      ascends &&= count === 0 || nodes[count - 1] < node;
      nodes[count++] = node;
      if (count === nodes.length) count = sortOnce(nodes, count);
    }
    return this.#found.copy(call, nodes, ascends ? count : sortOnce(nodes, count), out);
  }

  save({ columns: { generation } }: Store): Int32Array {
    const pairs = [];
    for (let at = 0; at < this.#length; at += 3)
      if (this.#entries[at + 1] === generation[this.#entries[at]])
        pairs.push(this.#entries[at], this.#entries[at + 2]);
    return Int32Array.from(pairs);
  }

  /** `codeOf` gives this rig's code for a saved one, if it has one. */
  load(store: Store, saved: Int32Array, codeOf: (code: number) => number | undefined): void {
    for (let at = 0; at < saved.length; at += 2) {
      const code = codeOf(saved[at + 1]);
      if (code !== undefined) this.add(store, [saved[at], code], 0, 2);
    }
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
