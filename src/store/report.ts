import { PASSES, RANGE_END, RANGE_START } from "../../assembly/abi/constants.js";
import type { IndexRange } from "../types.js";
import { Result } from "./result.js";
import type { Store } from "./store.js";

/** What the last `update()` found to have changed. */
export class ChangeReport {
  readonly #result = new Result<Uint32Array>(Uint32Array);
  readonly #range = { start: 0, end: 0 };
  #indices: Uint32Array | undefined;
  /** The root comes with the scene, so it is not counted, but its matrix is part of the first upload. */
  #isFirst = true;
  #startsAtRoot = false;
  /** The count of passes at the last update, and whether that one had nothing to report. */
  #passes = -1;
  #wasIdle = false;

  update(store: Store): number {
    store.refresh();
    const passes = store.columns.state[PASSES];
    if (this.#wasIdle && passes === this.#passes) return 0;
    this.#wasIdle = passes === this.#passes;
    this.#passes = passes;
    this.#indices = undefined;
    this.#startsAtRoot = this.#isFirst;
    this.#isFirst = false;
    return store.kernel.report();
  }

  range(store: Store): IndexRange {
    const { state } = store.columns;
    this.#range.start = this.#startsAtRoot ? 0 : state[RANGE_START];
    this.#range.end = Math.max(state[RANGE_END], +this.#startsAtRoot);
    return this.#range;
  }

  indices(store: Store, out: Uint32Array | undefined): Uint32Array {
    if (out === undefined && this.#indices) return this.#indices;
    const { work } = store.shared;
    const count = store.kernel.listReported(work.byteOffset);
    const indices = this.#result.copy("changedIndices", work, count, out);
    if (out === undefined) this.#indices = indices;
    return indices;
  }
}
