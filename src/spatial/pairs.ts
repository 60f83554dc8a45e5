// The result of `overlaps`, as it grows.

import { PAIR_BATCH } from "../../assembly/abi/constants.js";
import { SceneError } from "../errors.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { Overlaps } from "../types.js";

const MAX_PAIRS = 16_000_000;

/** A growing array of indices. */
class Side {
  values = new Uint32Array(0);
  readonly view = new LeadingView<Uint32Array>();
  #half: Uint32Array | undefined;

  resize(length: number, kept: number): void {
    const values = allocateValues<Uint32Array<ArrayBuffer>>("overlaps", Uint32Array, length);
    values.set(this.values.subarray(0, kept));
    this.values = values;
  }

  /** Copies a whole half of `shared.chunk`, because a view of just the right length would be garbage. */
  download({ shared: { chunk } }: Store, half: number, at: number): void {
    if (this.#half?.buffer !== chunk.buffer)
      this.#half = new Uint32Array(
        chunk.buffer,
        chunk.byteOffset + 4 * PAIR_BATCH * half,
        PAIR_BATCH,
      );
    this.values.set(this.#half, at);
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

  /** Adds the pairs that the kernel has collected. */
  download(store: Store, count: number): void {
    const at = this.#extend(count);
    this.#nodes.download(store, 0, at);
    this.#hits.download(store, 1, at);
  }

  /** Adds the pairs of one node. */
  add(node: number, hits: Uint32Array, count: number): void {
    const at = this.#extend(count);
    for (let i = 0; i < count; i++) {
      this.#nodes.values[at + i] = node;
      this.#hits.values[at + i] = hits[i];
    }
  }

  copy(): Overlaps {
    const { count } = this;
    const [nodes, hits] = [this.#nodes, this.#hits].map(({ values }) => values.slice(0, count));
    return { count, nodes, hits };
  }

  lend(): Overlaps {
    const result = this.#result;
    result.count = this.count;
    result.nodes = this.#nodes.view.of(this.#nodes.values, this.count);
    result.hits = this.#hits.view.of(this.#hits.values, this.count);
    return result;
  }

  /** Makes room for more pairs and a batch beyond them, and returns where they go. */
  #extend(added: number): number {
    const at = this.count;
    const count = at + added;
    if (count > MAX_PAIRS) {
      throw new SceneError(
        "CAPACITY",
        `overlaps: there are more than ${MAX_PAIRS} pairs; use smaller radii, or a shorter list`,
      );
    }
    if (count + PAIR_BATCH > this.#hits.values.length) {
      const length = Math.min(2 * count, MAX_PAIRS) + PAIR_BATCH;
      this.#nodes.resize(length, at);
      this.#hits.resize(length, at);
    }
    this.count = count;
    return at;
  }
}
