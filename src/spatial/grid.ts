// Many overlaps at once, through the grid of assembly/spatial/grid.ts.
//
// A grid is fast when its cells are about as wide as the circles. So the radii of each side are divided
// into bands, and a grid is made for each pair of bands. Usually there is one.

import { LIST_WINDOW } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import type { Entries } from "./entries.js";
import type { Circles } from "./lists.js";
import type { Pairs } from "./pairs.js";

/** The tree takes about as long for each entry or listed node as the grid does for this many steps. */
const STEPS_A_POINT = 32;
const OCTAVES = 256;
const SAMPLES = 15;

/** Divides radii so that no band's largest is more than four times its median. */
class Bands {
  count = 0;
  /** The largest radius of each band, ascending. */
  readonly tops = new Float32Array(OCTAVES);
  readonly #sizes = new Int32Array(OCTAVES);
  readonly #largest = new Float32Array(OCTAVES);
  readonly #radius = new Float32Array(1);
  readonly #bits = new Int32Array(this.#radius.buffer);

  ofOne(radius: number): this {
    this.count = 1;
    this.tops[0] = radius;
    return this;
  }

  of(radii: ColumnValues, start: number, end: number): this {
    const sizes = this.#sizes.fill(0);
    const largest = this.#largest.fill(0);
    let left = 0;
    for (let i = start; i < end; i++) {
      const radius = (this.#radius[0] = Math.fround(radii[i]));
      if (!(radius >= 0 && radius < Infinity)) continue;
      const octave = (this.#bits[0] >> 23) & (OCTAVES - 1);
      sizes[octave]++;
      if (radius > largest[octave]) largest[octave] = radius;
      left++;
    }
    this.count = 0;
    for (let octave = 0; left > 0; octave++) {
      const half = left / 2;
      while (left >= half && left > 0) left -= sizes[octave++];
      left -= sizes[octave];
      this.tops[this.count++] = Math.max(largest[octave - 1], largest[octave]);
    }
    return this;
  }
}

export class Grid {
  readonly #indexed = new Bands();
  readonly #listed = new Bands();
  readonly #samples = new Float32Array(SAMPLES);
  #credit = 0;

  /** Returns false, with only some of the pairs, if the grid does badly on this input. */
  findPairs(store: Store, entries: Entries, circles: Circles, pairs: Pairs): boolean {
    const { count, stride, floats, radius } = entries;
    const { values, constant } = circles.radii;
    const indexed = this.#indexed;
    const listed = this.#listed;
    if (radius === undefined) indexed.of(floats, 2 * stride, 2 * stride + count);
    else indexed.ofOne(radius);
    if (values) listed.of(values, 0, values.length);
    else listed.ofOne(constant);
    this.#credit = Math.min(STEPS_A_POINT * (count + circles.list.length), 2 ** 29);
    for (let band = 0; band < indexed.count; band++) {
      const widest = indexed.tops[band];
      for (let first = 0, end = 0; first < listed.count; first = end) {
        // Listed circles that cover a few more cells are not worth a grid of their own.
        const limit = 4 * (widest + listed.tops[first]);
        while (end < listed.count && widest + listed.tops[end] <= limit) end++;
        if (!this.#join(store, entries, circles, pairs, band, first, end)) return false;
      }
    }
    return true;
  }

  /** The size of a typical coordinate. */
  #magnitude({ floats, stride, count }: Entries, axes: number): number {
    for (let i = 0; i < SAMPLES; i++) {
      const at = 3 * stride + axes * Math.floor((i * count) / SAMPLES);
      const size =
        Math.abs(floats[at]) + Math.abs(floats[at + 1]) + Math.abs(floats[at + axes - 1]);
      this.#samples[i] = size < Infinity ? size : 0;
    }
    return this.#samples.sort()[SAMPLES >> 1];
  }

  /** Finds the pairs of one band of the entries, and the list's bands from `first` up to `end`. */
  #join(
    store: Store,
    entries: Entries,
    circles: Circles,
    pairs: Pairs,
    band: number,
    first: number,
    end: number,
  ): boolean {
    const { kernel } = store;
    const axes = store.is3d ? 3 : 2;
    const indexed = this.#indexed.tops;
    const listed = this.#listed.tops;
    const widest = indexed[band];
    // A circle then covers two cells each way, and the grid counts far enough for most positions.
    const size = Math.max(
      2.001 * (widest + listed[first]),
      this.#magnitude(entries, axes) / 2 ** 20,
    );
    const least = first > 0 ? listed[first - 1] : -1;
    entries.upload(
      store,
      kernel.planGrid(entries.count, size, least, listed[end - 1], this.#credit),
    );
    kernel.fillGrid(4 * entries.stride, band > 0 ? indexed[band - 1] : -1, widest);
    const report = store.shared.work;
    for (let start = 0; start < circles.list.length; start += LIST_WINDOW) {
      const list = circles.upload(store, start, kernel.windowRadii());
      for (let next = 0, count = circles.countFrom(start); next < count;) {
        next = kernel.findPairs(list, next, count);
        this.#credit = report[3];
        if (this.#credit < 0) return false;
        pairs.download(store, report[0], report[1], report[2]);
      }
    }
    return true;
  }
}
