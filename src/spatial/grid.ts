// Many queries at once, through the grid of assembly/spatial/grid.ts.
//
// Overlaps are fast when its cells are about as wide as the circles. So the radii of each side are divided
// into bands, and a grid is made for each pair of bands. Usually there is one.

import { LIST_WINDOW, PAIR_BATCH, UNANSWERED } from "../../assembly/abi/constants.js";
import { spatialKernel } from "../kernel/spatial.js";
import type { Store } from "../store/store.js";
import { Bands } from "./bands.js";
import type { Circles } from "./circles.js";
import type { Entries } from "./entries.js";
import type { Pairs } from "./pairs.js";

/** The tree takes about as long for each entry or listed node as the grid does for this many steps. */
const STEPS_A_POINT = 32;
/** A cell this many times a query's reach leaves room for rounding, within two cells each way. */
const CELL_SHARE = 2.005;
/** Trying every entry for this many listed nodes costs less than another grid. */
const FEW = 2;
const SAMPLES = 15;
/** How many entries each sample is compared with, to tell how far apart they are. */
const NEIGHBOURS = 256;

export class Grid {
  readonly #store: Store;
  readonly #entries: Entries;
  readonly #indexed = new Bands();
  readonly #listed = new Bands();
  readonly #samples = new Float32Array(SAMPLES);
  #credit = 0;

  constructor(store: Store, entries: Entries) {
    this.#store = store;
    this.#entries = entries;
  }

  /** Returns false, with only some of the pairs, if the grid does badly on this input. */
  findPairs(circles: Circles, pairs: Pairs): boolean {
    const { count, radii, floats, radius } = this.#entries;
    const { values, constant } = circles.radii;
    const indexed = this.#indexed;
    const listed = this.#listed;
    if (radius === undefined) indexed.of(floats, radii, radii + count);
    else indexed.ofOne(radius, count);
    if (values) listed.of(values, 0, values.length);
    else listed.ofOne(constant, circles.list.length);
    this.#entries.upload(this.#store);
    this.#credit = Math.min(STEPS_A_POINT * (count + circles.list.length), 2 ** 29);
    for (let band = 0; band < indexed.count; band++) {
      const widest = indexed.tops[band];
      for (let first = 0, end = 0; first < listed.count; first = end) {
        // Listed circles that cover a few more cells, or are very few, are not worth a grid of their own.
        const limit = 4 * (widest + listed.tops[first]);
        for (; end < listed.count; end++)
          if (widest + listed.tops[end] > limit && listed.members[end] > FEW) break;
        if (!this.#join(circles, pairs, band, first, end)) return false;
      }
    }
    return true;
  }

  /** Writes the nearest node to each of the list's, or UNANSWERED where the tree would do better. */
  findNearest(circles: Circles, found: Int32Array): void {
    const store = this.#store;
    const { room, count } = this.#entries;
    const { words, shared } = store;
    const kernel = spatialKernel("nearestEach", store.kernel);
    const size = Math.max(2.5 * this.#spacing(), this.#leastSize());
    this.#entries.upload(store);
    kernel.fillGrid(room, false, count, size, -1, 0);
    const answers = shared.chunk.byteOffset / 4;
    let start = 0;
    for (let missed = 0; start < found.length && 2 * missed <= start; start += LIST_WINDOW) {
      const length = circles.countFrom(start);
      kernel.findNearest(circles.locate(store, start), length);
      for (let i = 0; i < length; i++)
        missed += +((found[start + i] = words[answers + i]) === UNANSWERED);
    }
    found.fill(UNANSWERED, start);
  }

  /** Where the position of one of some evenly spaced entries is. */
  #sample(number: number, of: number): number {
    const { room, count } = this.#entries;
    return room + (this.#store.is3d ? 3 : 2) * Math.floor((number * count) / of);
  }

  /** The smallest cell that is still wider than the gaps between float32s, at a typical position. */
  #leastSize(): number {
    const { floats } = this.#entries;
    const last = this.#store.is3d ? 2 : 1;
    for (let i = 0; i < SAMPLES; i++) {
      const at = this.#sample(i, SAMPLES);
      const size = Math.abs(floats[at]) + Math.abs(floats[at + 1]) + Math.abs(floats[at + last]);
      this.#samples[i] = size < Infinity ? size : 0;
    }
    return this.#samples.sort()[SAMPLES >> 1] / 2 ** 20;
  }

  /** About how far a typical entry is from the next. It decides only how fast a search is. */
  #spacing(): number {
    const { floats, count } = this.#entries;
    const { is3d } = this.#store;
    const others = Math.min(count, NEIGHBOURS);
    for (let i = 0; i < SAMPLES; i++) {
      const at = this.#sample(i, SAMPLES);
      let least = Infinity;
      for (let k = 0; k < others; k++) {
        const other = this.#sample(k, others);
        const x = floats[other] - floats[at];
        const y = floats[other + 1] - floats[at + 1];
        const z = is3d ? floats[other + 2] - floats[at + 2] : 0;
        const squared = x * x + y * y + z * z;
        if (squared > 0 && squared < least) least = squared;
      }
      this.#samples[i] = Math.sqrt(least);
    }
    return this.#samples.sort()[SAMPLES >> 1] * (others / count) ** (is3d ? 1 / 3 : 1 / 2);
  }

  /** Finds the pairs of one band of the entries, and the list's bands from `first` up to `end`. */
  #join(circles: Circles, pairs: Pairs, band: number, first: number, end: number): boolean {
    const store = this.#store;
    const kernel = spatialKernel("overlaps", store.kernel);
    const indexed = this.#indexed;
    const listed = this.#listed;
    const widest = indexed.tops[band];
    const size = Math.max(CELL_SHARE * (widest + listed.tops[first]), this.#leastSize());
    const { room, radius } = this.#entries;
    kernel.fillGrid(
      room,
      radius === undefined,
      indexed.members[band],
      size,
      indexed.floor(band),
      widest,
    );
    const areAlike =
      indexed.bottoms[band] === widest && listed.bottoms[first] === listed.tops[end - 1];
    kernel.beginPairs(areAlike, listed.floor(first), listed.tops[end - 1], this.#credit);
    const report = store.shared.work;
    for (let start = 0; start < circles.list.length; start += LIST_WINDOW) {
      const list = circles.locate(store, start);
      while (kernel.findPairs(list, circles.countFrom(start))) pairs.download(store, PAIR_BATCH);
      if ((this.#credit = report[1]) < 0) return false;
    }
    pairs.download(store, report[0]);
    return true;
  }
}
