// What `build` keeps. It outlives calls, so it is outside the kernel's memory.

import { ALIVE, LIST_WINDOW } from "../../assembly/abi/constants.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { Circles } from "./lists.js";

/** The arrays of assembly/spatial/entries.ts, in one buffer. */
export class Entries {
  count = 0;
  /** From one array to the next, in words. */
  stride = 0;
  /** The radius of all, if they were given one. */
  radius: number | undefined = 0;
  words = new Int32Array(0);
  floats = new Float32Array(0);
  readonly #used = new LeadingView<Float32Array>();

  take(store: Store, circles: Circles): void {
    const { kernel, shared } = store;
    const stride = (Math.min(circles.list.length, store.slots.count) + 3) & ~3;
    const length = stride * (store.is3d ? 6 : 5);
    if (this.words.length < length) {
      this.words = allocateValues<Int32Array<ArrayBuffer>>(
        "build",
        Int32Array,
        length + (length >> 2),
      );
      this.floats = new Float32Array(this.words.buffer);
    }
    const start = shared.bulk.byteOffset;
    // The positions come last, so the given radii can wait in their place.
    const points = start + 12 * stride;
    let count = 0;
    for (let first = 0; first < circles.list.length; first += LIST_WINDOW) {
      const list = circles.upload(store, first, points);
      count = kernel.addEntries(start, 4 * stride, count, list, circles.countFrom(first), points);
    }
    kernel.worldPositions(start, count, points);
    this.floats.set(store.floats.subarray(start / 4, start / 4 + length));
    this.count = count;
    this.stride = stride;
    this.radius = circles.radii.values ? undefined : circles.radii.constant;
  }

  upload(store: Store, address: number): void {
    store.floats.set(this.#used.of(this.floats, this.stride * (store.is3d ? 6 : 5)), address / 4);
  }

  /** Whether the entry's slot still holds the node that it was made for. */
  lives({ columns }: Store, entry: number): boolean {
    const node = this.words[entry];
    const generation = this.words[this.stride + entry];
    return (columns.flags[node] & ALIVE) !== 0 && columns.generation[node] === generation;
  }
}
