// The per-entry arguments of `apply`, checked and in arrays of one type each.

import { refuse, refuseNumber } from "../checks.js";
import type { CheckedList, EntryValues } from "../store/lists.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";

/** Times are checked as float32 numbers are, but wrapped in float64. */
const MAX_TIME = 3.4028234663852886e38;

function spread({ values, constant }: EntryValues, into: Float64Array, count: number): void {
  if (values) into.set(values);
  else into.fill(constant, 0, count);
}

/** One of these serves call after call, and keeps its buffers. */
export class Timing {
  count = 0;
  tops = new Int32Array(0);
  /** From 0 to the clip's duration. */
  seconds = new Float64Array(0);
  weights = new Float64Array(0);

  take(tops: CheckedList, times: EntryValues, weights: EntryValues): void {
    const count = (this.count = tops.length);
    if (this.tops.length < count) {
      const length = count + (count >> 2);
      this.seconds = allocateValues("apply", Float64Array, length);
      this.weights = allocateValues("apply", Float64Array, length);
      this.tops = allocateValues("apply", Int32Array, length);
    }
    this.tops.set(tops);
    spread(times, this.seconds, count);
    spread(weights, this.weights, count);
  }

  /** Checks the entries, and brings their times into the clip. */
  settle(store: Store, duration: number, loop: boolean): void {
    const { count, seconds, weights } = this;
    const wraps = loop && duration > 0;
    for (let i = 0; i < count; i++) {
      let time = seconds[i];
      if (!(Math.abs(time) <= MAX_TIME && weights[i] >= 0 && weights[i] <= 1)) {
        this.#checkSkipped(store, i);
        time = 0;
      }
      if (wraps) {
        const near = time - Math.floor(time / duration) * duration;
        // `%` is exact, and slow.
        time = near >= 0 && near < duration ? near : ((time % duration) + duration) % duration;
      } else if (time < 0) time = 0;
      else if (time > duration) time = duration;
      seconds[i] = time;
    }
  }

  /** The values for skipped entries may be anything, as in a result by position. */
  #checkSkipped(store: Store, i: number): void {
    if (!store.isAlive(this.tops[i])) return;
    if (!(Math.abs(this.seconds[i]) <= MAX_TIME)) refuseNumber("apply", "time", this.seconds[i]);
    refuse("apply", "weight", "from 0 to 1", this.weights[i]);
  }
}
