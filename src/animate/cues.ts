// The entries of one call of `apply`, as assembly/animate/cues.ts has them in the kernel's memory.

import { refuse, refuseNumber } from "../checks.js";
import { animateKernel } from "../kernel/animate.js";
import { type CheckedList, type EntryValues, uploadPart } from "../store/lists.js";
import type { Store } from "../store/store.js";

/** The cues of one part of a list. They take 16 bytes each, from the start of the bulk area. */
export class Cues {
  count = 0;
  /** From 0 to the clip's duration. */
  readonly seconds: Float64Array;
  // Places in the whole memory, in words.
  weights = 0;
  /** A word for each cue, for whatever plays them. */
  pages = 0;
  /** Where the rest of the bulk area starts, on a cache line. */
  end = 0;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.seconds = new Float64Array(buffer, byteOffset, length >> 3);
  }

  /** Brings in the part of the list from `start`. */
  load(store: Store, tops: CheckedList, start: number, times: EntryValues, weights: EntryValues) {
    const count = (this.count = uploadPart(store, tops, start));
    this.weights = (this.seconds.byteOffset >> 2) + 2 * count;
    this.pages = this.weights + count;
    this.end = (this.pages + count + 15) & ~15;
    this.#spread(times, start, this.seconds, 0);
    this.#spread(weights, start, store.floats, this.weights);
  }

  /** Checks the cues, and brings their times into the clip. */
  settle(store: Store, duration: number, loop: boolean): void {
    const { count, seconds, weights } = this;
    const loops = loop && duration > 0;
    const bad = animateKernel("apply", store.kernel).settleCues(
      count,
      seconds.byteOffset,
      4 * weights,
      duration,
      +loops,
    );
    if (bad < 0) return;
    const weight = store.floats[weights + bad];
    if (weight >= 0 && weight <= 1) refuseNumber("apply", "time", seconds[bad]);
    refuse("apply", "weight", "from 0 to 1", weight);
  }

  #spread(entries: EntryValues, start: number, into: Float32Array | Float64Array, at: number) {
    const { values } = entries;
    if (values === undefined) into.fill(entries.constant, at, at + this.count);
    else if (values.length === this.count) into.set(values, at);
    else into.set(values.subarray(start, start + this.count), at);
  }
}

/** By a scene's bulk area, which growth replaces. */
const CUES = /* @__PURE__ */ new WeakMap<object, Cues>();

export function cuesOf({ shared: { bulk } }: Store): Cues {
  let cues = CUES.get(bulk);
  if (!cues) CUES.set(bulk, (cues = new Cues(bulk)));
  return cues;
}
