import { RANGE_END, RANGE_START } from "../../assembly/flags.js";
import type { IndexRange } from "../types.js";
import { refresh } from "./marks.js";
import { Prefix } from "./prefix.js";
import type { Store } from "./store.js";

/** What the last `update()` found to have changed. */
export class ChangeReport {
  readonly #store: Store;
  readonly #indices = new Prefix<Uint32Array>();
  readonly #range = { start: 0, end: 0 };
  #listed = false;

  constructor(store: Store) {
    this.#store = store;
  }

  update(): number {
    refresh(this.#store);
    this.#listed = false;
    return this.#store.kernel.report();
  }

  range(): IndexRange {
    const { counters } = this.#store.columns;
    this.#range.start = counters[RANGE_START];
    this.#range.end = counters[RANGE_END];
    return this.#range;
  }

  indices(): Uint32Array {
    const { kernel, buffers } = this.#store;
    const known = this.#listed ? this.#indices.current(buffers.changed) : undefined;
    this.#listed = true;
    return (
      known ?? this.#indices.of(buffers.changed, kernel.listReported(buffers.changed.byteOffset))
    );
  }
}
