import { ANY_DIRTY, RANGE_END, RANGE_START, SET_SIZES } from "../../assembly/abi/constants.js";
import type { IndexRange } from "../types.js";
import { Result } from "./result.js";
import type { Store } from "./store.js";

/** What the last `update()` found to have changed. */
export class ChangeReport {
  readonly #result = new Result<Uint32Array>(Uint32Array);
  readonly #range = { start: 0, end: 0 };
  #indices: Uint32Array | undefined;
  #updates = 0;

  update(store: Store): number {
    const { state } = store.columns;
    if (this.#updates < 2) this.#updates++;
    // With no mark, nothing to report and nothing reported, all stays as it is. Those are the first
    // two sets of assembly/propagate/changes.ts.
    if ((state[ANY_DIRTY] | state[SET_SIZES] | state[SET_SIZES + 1]) === 0) return 0;
    this.#indices = undefined;
    return store.kernel.update();
  }

  range(store: Store): IndexRange {
    const { state } = store.columns;
    // The root comes with the scene, so it is not counted, but its matrix is part of the first upload.
    const hasRoot = this.#updates === 1;
    this.#range.start = hasRoot ? 0 : state[RANGE_START];
    this.#range.end = Math.max(state[RANGE_END], +hasRoot);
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
