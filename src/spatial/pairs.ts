// The result of `overlaps`, as it grows.

import { SceneError } from "../errors.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { Overlaps } from "../types.js";

const MAX_PAIRS = 16_000_000;

/** A growing array of indices. */
class Side {
  values = new Uint32Array(0);
  /** The same bits, since the kernel's memory is read as floats. */
  floats = new Float32Array(0);
  readonly view = new LeadingView<Uint32Array>();

  resize(length: number, kept: number): void {
    const values = allocateValues<Uint32Array<ArrayBuffer>>("overlaps", Uint32Array, length);
    values.set(this.values.subarray(0, kept));
    this.values = values;
    this.floats = new Float32Array(values.buffer);
  }

  /** Goes through `shared.chunk`, because a view of just the right length would be garbage. */
  download({ floats, shared: { chunk } }: Store, address: number, count: number, at: number): void {
    for (let done = 0; done < count; done += chunk.length) {
      const from = address / 4 + done;
      floats.copyWithin(chunk.byteOffset / 4, from, from + Math.min(chunk.length, count - done));
      this.floats.set(chunk, at + done);
    }
  }
}

export class Pairs {
  count = 0;
  readonly #nodes = new Side();
  readonly #hits = new Side();
  readonly #result = {
    count: 0,
    nodes: this.#nodes.values as Uint32Array,
    hits: this.#hits.values as Uint32Array,
  };

  /** Whether an argument is a view of the last result, which the next would overwrite. */
  holds(values: ArrayBufferView | undefined): boolean {
    const buffer = values?.buffer;
    return buffer === this.#nodes.values.buffer || buffer === this.#hits.values.buffer;
  }

  /** Adds pairs from two arrays in the kernel's memory. */
  download(store: Store, nodes: number, hits: number, count: number): void {
    const at = this.#extend(store, count);
    this.#nodes.download(store, nodes, count, at);
    this.#hits.download(store, hits, count, at);
  }

  /** Adds the pairs of one node. */
  add(store: Store, node: number, hits: Uint32Array, count: number): void {
    const at = this.#extend(store, count);
    for (let i = 0; i < count; i++) {
      this.#nodes.values[at + i] = node;
      this.#hits.values[at + i] = hits[i];
    }
  }

  finish(): Overlaps {
    const result = this.#result;
    result.count = this.count;
    result.nodes = this.#nodes.view.of(this.#nodes.values, this.count);
    result.hits = this.#hits.view.of(this.#hits.values, this.count);
    return result;
  }

  /** Makes room for more pairs and a chunk beyond them, and returns where they go. */
  #extend(store: Store, added: number): number {
    const at = this.count;
    const count = at + added;
    if (count > MAX_PAIRS) {
      throw new SceneError(
        "CAPACITY",
        `overlaps: there are more than ${MAX_PAIRS} pairs; use smaller radii, or a shorter list`,
      );
    }
    const slack = store.shared.chunk.length;
    if (count + slack > this.#hits.values.length) {
      const length = Math.min(2 * count, MAX_PAIRS) + slack;
      this.#nodes.resize(length, at);
      this.#hits.resize(length, at);
    }
    this.count = count;
    return at;
  }
}
