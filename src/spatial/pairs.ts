// The result of `overlaps`, as it grows.

import { PAIR_BATCH } from "../../assembly/spatial/constants.js";
import { fail } from "../checks.js";
import { LeadingView } from "../store/result.js";
import { allocateValues } from "../store/user-columns.js";
import type { Overlaps } from "../types.js";

const MAX_PAIRS = 16_000_000;

function resized(values: Uint32Array, length: number, kept: number): Uint32Array {
  const longer = allocateValues<Uint32Array>("overlaps", Uint32Array, length);
  longer.set(values.subarray(0, kept));
  return longer;
}

export class Pairs {
  count = 0;
  #nodes: Uint32Array = new Uint32Array(0);
  #hits = this.#nodes;
  readonly #views = [new LeadingView<Uint32Array>(), new LeadingView<Uint32Array>()];
  readonly #lent = { count: 0, nodes: this.#nodes, hits: this.#hits };

  holds({ buffer }: ArrayBufferView): boolean {
    return buffer === this.#nodes.buffer || buffer === this.#hits.buffer;
  }

  /** Adds the first pairs of a batch. It copies the whole, because a view of just those would be garbage. */
  addBatch(nodes: Uint32Array, hits: Uint32Array, count: number): void {
    const at = this.#extend(count);
    this.#nodes.set(nodes, at);
    this.#hits.set(hits, at);
  }

  /** Adds the pairs of one node. */
  add(node: number, hits: Uint32Array): void {
    const at = this.#extend(hits.length);
    this.#nodes.fill(node, at, this.count);
    this.#hits.set(hits, at);
  }

  copy(): Overlaps {
    const { count } = this;
    return {
      count,
      nodes: resized(this.#nodes, count, count),
      hits: resized(this.#hits, count, count),
    };
  }

  lend(): Overlaps {
    const lent = this.#lent;
    lent.count = this.count;
    lent.nodes = this.#views[0].of(this.#nodes, this.count);
    lent.hits = this.#views[1].of(this.#hits, this.count);
    return lent;
  }

  /** Makes room for more pairs and a batch beyond them, and returns where they go. */
  #extend(added: number): number {
    const at = this.count;
    const count = at + added;
    if (count > MAX_PAIRS) {
      const problem = `there are more than ${MAX_PAIRS} pairs; use smaller radii, or a shorter list`;
      fail("CAPACITY", "overlaps", problem);
    }
    if (count + PAIR_BATCH > this.#hits.length) {
      const length = Math.min(2 * count, MAX_PAIRS) + PAIR_BATCH;
      this.#nodes = resized(this.#nodes, length, at);
      this.#hits = resized(this.#hits, length, at);
    }
    this.count = count;
    return at;
  }
}
