// What `build` keeps. It outlives calls, so it is outside the kernel's memory.

import { ALIVE, GRID_ENTRIES, GRID_RADII, LIST_WINDOW } from "../../assembly/abi/constants.js";
import { spatialKernel } from "../kernel/spatial.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { Circles } from "./circles.js";

/** Four arrays in one buffer: the nodes, their positions, their radii unless all have one, and their generations. */
export class Entries {
  count = 0;
  /** The length of the arrays, a multiple of four. Beyond `count` the positions are NaN. */
  room = 0;
  /** Where those arrays start, in words. The positions start at `room`. */
  radii = 0;
  generations = 0;
  /** The radius of all, if they were given one. */
  radius: number | undefined = 0;
  words = new Int32Array(0);
  floats = new Float32Array(0);
  /** `store.purges` at the build. While the two agree, every entry lives. */
  #purges = 0;
  readonly #used = new LeadingView<Float32Array>();

  take(store: Store, circles: Circles): void {
    const { kernel, shared } = store;
    const { values, constant } = circles.radii;
    const axes = store.is3d ? 3 : 2;
    const room = (Math.min(circles.list.length, store.slots.count) + 3) & ~3;
    const radii = room + axes * room;
    const generations = values ? radii + room : radii;
    const length = generations + room;
    if (this.words.length < length) {
      this.words = allocateValues<Int32Array<ArrayBuffer>>(
        "build",
        Int32Array,
        length + (length >> 2),
      );
      this.floats = new Float32Array(this.words.buffer);
    }
    const start = shared.bulk.byteOffset + GRID_ENTRIES;
    const given = values ? shared.bulk.byteOffset + GRID_RADII : 0;
    let count = 0;
    for (let first = 0; first < circles.list.length; first += LIST_WINDOW) {
      const list = circles.upload(store, first);
      const added = circles.countFrom(first);
      count = spatialKernel("build", kernel).addEntries(
        start,
        start + 4 * generations,
        start + 4 * radii,
        count,
        list,
        added,
        given,
      );
    }
    kernel.worldPositions(start, count, start + 4 * room);
    this.floats.set(store.floats.subarray(start / 4, start / 4 + length));
    this.floats.fill(NaN, room + axes * count, radii);
    this.count = count;
    this.room = room;
    this.radii = radii;
    this.generations = generations;
    this.radius = values ? undefined : constant;
    this.#purges = store.purges;
  }

  /** Puts the entries where the kernel's grid takes them. Those that no longer live lose their position. */
  upload(store: Store): void {
    const { floats } = store;
    const start = (store.shared.bulk.byteOffset + GRID_ENTRIES) / 4;
    floats.set(this.#used.of(this.floats, this.generations), start);
    if (store.purges === this.#purges) return;
    const axes = store.is3d ? 3 : 2;
    for (let entry = 0, at = start + this.room; entry < this.count; entry++, at += axes)
      if (!this.lives(store, entry)) floats[at] = NaN;
  }

  /** Whether the entry's slot still holds the node that it was made for. */
  lives({ columns, purges }: Store, entry: number): boolean {
    if (purges === this.#purges) return true;
    const node = this.words[entry];
    const generation = this.words[this.generations + entry];
    return (columns.flags[node] & ALIVE) !== 0 && columns.generation[node] === generation;
  }
}
