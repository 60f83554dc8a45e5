import { ANY_DIRTY, RANGE_END, RANGE_START, SET_SIZES } from "../../assembly/abi/constants.js";
import type { IndexRange } from "../types.js";
import { Result } from "./result.js";
import type { Store } from "./store.js";

/** What the last `update()` found to have changed. */
export class ChangeReport {
  readonly #result = new Result<Uint32Array>(Uint32Array);
  #updates = 0;

  update(store: Store): number {
    const { state } = store.columns;
    if (this.#updates < 2) this.#updates++;
    // With no mark, nothing to report and nothing reported, all stays as it is. Those are the first
    // two sets of assembly/propagate/changes.ts.
    if ((state[ANY_DIRTY] | state[SET_SIZES] | state[SET_SIZES + 1]) === 0) return 0;
    return store.kernel.update();
  }

  range(store: Store): IndexRange {
    const { state } = store.columns;
    // The root comes with the scene, so it is not counted, but its matrix is part of the first upload.
    const hasRoot = this.#updates === 1;
    return { start: hasRoot ? 0 : state[RANGE_START], end: Math.max(state[RANGE_END], +hasRoot) };
  }

  indices(store: Store, out: Uint32Array | undefined): Uint32Array {
    const { work } = store.shared;
    const count = store.kernel.listReported(work.byteOffset);
    return this.#result.copy("changedIndices", work, count, out);
  }
}
