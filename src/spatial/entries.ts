// What `build` keeps. It outlives calls, so it is outside the kernel's memory.

import { ALIVE } from "../../assembly/abi/constants.js";
import { ENTRIES, PAGE, RADII } from "../../assembly/spatial/constants.js";
import { fail } from "../checks.js";
import { spatialKernel } from "../kernel/extensions.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { Queries } from "./queries.js";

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
  readonly axes: number;
  readonly #store: Store;
  /** `store.slots.purges` at the build. While the two agree, every entry lives. */
  #purges = 0;
  /** `store.slots.restores` at the build, if there has been one. */
  #restores: number | undefined;
  readonly #used = new LeadingView<Float32Array>();

  constructor(store: Store) {
    this.#store = store;
    this.axes = store.is3d ? 3 : 2;
  }

  take(queries: Queries): void {
    const store = this.#store;
    const kernel = spatialKernel("build", store.kernel);
    const { constant } = queries.radii;
    const room = (Math.min(queries.length, store.slots.count) + 3) & ~3;
    const radii = room + this.axes * room;
    const generations = constant === undefined ? radii + room : radii;
    const length = generations + room;
    if (this.words.length < length) {
      this.words = allocateValues<Int32Array<ArrayBuffer>>(
        "build",
        Int32Array,
        length + (length >> 2),
      );
      this.floats = new Float32Array(this.words.buffer);
    }
    const base = store.shared.bulk.byteOffset;
    const start = base + ENTRIES;
    const given = constant === undefined ? base + RADII : 0;
    const radiiAt = start + 4 * radii;
    const generationsAt = start + 4 * generations;
    let count = 0;
    for (let page = 0; page * PAGE < queries.length; page++) {
      const list = queries.upload(store, page);
      const added = queries.countOn(page);
      count = kernel.addEntries(start, generationsAt, radiiAt, count, list, added, given);
    }
    store.kernel.worldPositions(start, count, start + 4 * room);
    this.floats.set(store.floats.subarray(start / 4, start / 4 + length));
    this.floats.fill(NaN, room + this.axes * count, radii);
    this.count = count;
    this.room = room;
    this.radii = radii;
    this.generations = generations;
    this.radius = constant;
    this.#purges = store.slots.purges;
    this.#restores = store.slots.restores;
  }

  /** A restored scene hands out the same handles again, so the entries would stand for other nodes. */
  checkCurrent(call: string): void {
    this.#store.checkOpen(call);
    if (this.#restores === undefined || this.#restores === this.#store.slots.restores) return;
    const problem = "the scene has been restored since this index was built; call build() again";
    fail("INVALID_ARGUMENT", call, problem);
  }

  /** Puts the entries where the kernel's grid takes them. Those that no longer live lose their position. */
  upload(): void {
    const { floats, room, count, axes } = this;
    const store = this.#store;
    if (store.slots.purges !== this.#purges)
      for (let entry = 0; entry < count; entry++)
        if (!this.lives(entry)) floats[room + axes * entry] = NaN;
    store.floats.set(
      this.#used.of(floats, this.generations),
      (store.shared.bulk.byteOffset + ENTRIES) / 4,
    );
  }

  /** Has the kernel build the tree of the live entries, and returns a view of that. */
  growTree(call: string): Int32Array {
    const { kernel, shared, words } = this.#store;
    const { byteOffset, length } = shared.bulk;
    const start = byteOffset + ENTRIES + 4 * this.generations;
    this.upload();
    const end = spatialKernel(call, kernel).growTree(
      this.room,
      this.radius ?? -1,
      start,
      byteOffset + length,
    );
    return words.subarray(start / 4, end / 4);
  }

  /** Whether the entry's slot still holds the node that it was made for. */
  lives(entry: number): boolean {
    const { columns } = this.#store;
    const { purges } = this.#store.slots;
    if (purges === this.#purges) return true;
    const node = this.words[entry];
    const generation = this.words[this.generations + entry];
    return (columns.flags[node] & ALIVE) !== 0 && columns.generation[node] === generation;
  }
}
