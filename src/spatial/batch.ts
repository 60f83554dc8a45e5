// The queries of a list. The grid of assembly/spatial/ takes a long one, and defers to the tree any query
// that meets a crowd or has far to look. The two give the same answers.

import { PAGE, PAIR_BATCH } from "../../assembly/spatial/constants.js";
import { spatialKernel } from "../kernel/extensions.js";
import type { Store } from "../store/store.js";
import { SizeClasses } from "./size-classes.js";
import type { Entries } from "./entries.js";
import { kernelPage } from "./pages.js";
import type { Pairs } from "./pairs.js";
import type { Queries } from "./queries.js";
import { radiusHolding, usualMotion } from "./scales.js";
import { best, circle, heading, radiusRange, type Search } from "./search.js";

/** A list this short is not worth a grid. */
const SHORT_LIST = 4;
/** A search for the nearest costs about as much as sorting this many entries into a grid. */
const GRID_SHARE = 128;
/** For each entry and each query, a grid's crowded probes may have this many candidates. */
const BUDGET = 16;
/** The grid looks for the nearest node in a circle that holds about this many. */
const NEAR_MEMBERS = 5;
/** The share that cells are wider by, since a leg's circle grows with the rounding of its centre. */
const ROUNDING = 1 / 32;

export class Batch {
  readonly #store: Store;
  readonly #entries: Entries;
  readonly #search: Search;
  readonly #indexed = new SizeClasses();
  readonly #listed = new SizeClasses();
  readonly #deferred: number[] = [];
  #deferredCount = 0;

  constructor(store: Store, entries: Entries, search: Search) {
    this.#store = store;
    this.#entries = entries;
    this.#search = search;
  }

  findPairs(queries: Queries, pairs: Pairs): void {
    pairs.count = 0;
    if (this.#suitsGrid(queries)) return this.#join("overlaps", queries, pairs);
    radiusRange[0] = -1;
    radiusRange[1] = Infinity;
    for (let i = 0; i < queries.length; i++) this.#searchPairs(queries, i, pairs);
  }

  /** Leaves the answers in the queries' hits and scores. */
  findSweeps(queries: Queries): void {
    queries.hits.load("sweepEach", queries.length, -1);
    queries.scores.load("sweepEach", queries.length, 1);
    if (this.#suitsGrid(queries)) return this.#join("sweepEach", queries);
    for (let i = 0; i < queries.length; i++) this.#searchSweep(queries, i);
  }

  /** Leaves the answers in the queries' hits. */
  findNearest(queries: Queries): void {
    const call = "nearestEach";
    const store = this.#store;
    const entries = this.#entries;
    const { length, hits } = queries;
    hits.load(call, length, -1);
    if (length * GRID_SHARE <= entries.count) {
      for (let i = 0; i < length; i++)
        hits.values[i] = this.#search.nearest(call, queries.circleOf(store, i, circle));
      return;
    }
    if (entries.count === 0) return;
    const kernel = spatialKernel(call, store.kernel);
    const current = kernelPage(store).hits;
    entries.upload();
    const reach = radiusHolding(entries, NEAR_MEMBERS);
    kernel.fillGrid(entries.room, false, entries.count, -1, 0, reach, entries.count);
    let left = 0;
    for (let page = 0; page * PAGE < length; page++) {
      left += kernel.findNearest(queries.locate(store, page), queries.countOn(page), reach);
      hits.pages[page].set(current);
    }
    if (left > 0) entries.growTree(call);
    for (let page = 0; left > 0 && page * PAGE < length; page++) {
      current.set(hits.pages[page]);
      kernel.searchNearest(queries.locate(store, page), queries.countOn(page));
      hits.pages[page].set(current);
    }
  }

  /** If so, it also divides the radii of both sides into size classes. */
  #suitsGrid({ length, radii: listed }: Queries): boolean {
    const { count, radii, floats, radius } = this.#entries;
    if (length <= SHORT_LIST || count === 0) return false;
    if (radius === undefined) this.#indexed.of(floats, radii, radii + count);
    else this.#indexed.ofOne(radius, count);
    if (listed.constant === undefined) this.#listed.of(listed.values, 0, length);
    else this.#listed.ofOne(listed.constant, length);
    return this.#listed.count > 0;
  }

  /** A grid is fast when its cells are about as wide as the circles, so each pair of size classes has its own. */
  #join(call: string, queries: Queries, pairs?: Pairs): void {
    const entries = this.#entries;
    const kernel = spatialKernel(call, this.#store.kernel);
    const { tops, members, count } = this.#listed;
    const { room, radius: only } = entries;
    const budget = Math.min(BUDGET * (entries.count + queries.length), 2 ** 29);
    entries.upload();
    const motion = pairs ? 0 : 1.001 * usualMotion(queries);
    const spacing = pairs ? 0 : radiusHolding(entries, 2);
    for (let indexed = 0; indexed < this.#indexed.count; indexed++) {
      const least = (radiusRange[0] = this.#indexed.floor(indexed));
      const most = (radiusRange[1] = this.#indexed.tops[indexed]);
      const size = this.#indexed.members[indexed];
      for (let first = 0, end = 0; first < count; first = end) {
        // A class that is only a little wider shares a grid. So does one so small that the budget covers it.
        while (end < count && most + tops[end] <= 2 * (most + tops[first])) end++;
        let radius = tops[end - 1];
        while (end < count && members[end] <= SHORT_LIST) end++;
        // A path is cut into equal legs, whose circles hold few entries besides those that they might hit.
        const longest = Math.max(2 * spacing, 4 * (most + radius));
        const leg = motion / Math.ceil(motion / longest) || longest / 4;
        if (!pairs) radius += leg / 2 + ROUNDING * (most + radius + leg);
        kernel.fillGrid(room, only === undefined, size, least, most, radius, budget);
        this.#deferredCount = 0;
        if (pairs) this.#pairUp(queries, this.#listed.floor(first), tops[end - 1], pairs);
        else this.#sweep(queries, this.#listed.floor(first), tops[end - 1], leg);
        for (let i = 0; i < this.#deferredCount; i++) {
          if (pairs) this.#searchPairs(queries, this.#deferred[i], pairs);
          else this.#searchSweep(queries, this.#deferred[i]);
        }
      }
    }
  }

  /** Puts to the grid the queries whose radius is above `least` and up to `most`. */
  #pairUp(queries: Queries, least: number, most: number, pairs: Pairs): void {
    const store = this.#store;
    const kernel = spatialKernel("overlaps", store.kernel);
    const { pairNodes, pairHits } = kernelPage(store);
    let waiting = 0;
    for (let page = 0; page * PAGE < queries.length; page++) {
      kernel.beginPairs(queries.locate(store, page), queries.countOn(page), least, most);
      while ((waiting = kernel.findPairs()) === PAIR_BATCH)
        pairs.addBatch(pairNodes, pairHits, waiting);
      this.#defer(page, kernel.countDeferred());
    }
    pairs.addBatch(pairNodes, pairHits, waiting);
  }

  #sweep(queries: Queries, least: number, most: number, leg: number): void {
    const store = this.#store;
    const kernel = spatialKernel("sweepEach", store.kernel);
    const { hits, scores } = kernelPage(store);
    for (let page = 0; page * PAGE < queries.length; page++) {
      hits.set(queries.hits.pages[page]);
      scores.set(queries.scores.pages[page]);
      kernel.findSweeps(queries.locate(store, page), queries.countOn(page), least, most, leg);
      queries.hits.pages[page].set(hits);
      queries.scores.pages[page].set(scores);
      this.#defer(page, kernel.countDeferred());
    }
    queries.located = -1;
  }

  /** They wait until the grid is done with, because the tree is built in its place. */
  #defer(page: number, count: number): void {
    const { deferred } = kernelPage(this.#store);
    for (let i = 0; i < count; i++)
      this.#deferred[this.#deferredCount++] = page * PAGE + deferred[i];
  }

  #searchPairs(queries: Queries, position: number, pairs: Pairs): void {
    const node = queries.circleOf(this.#store, position, circle);
    pairs.add(node, this.#search.within("overlaps", node));
  }

  #searchSweep(queries: Queries, position: number): void {
    const node = queries.circleOf(this.#store, position, circle);
    for (let axis = 0; axis < 3; axis++)
      heading[axis] = axis < this.#entries.axes ? queries.motions[axis].at(position) : 0;
    heading[3] = heading[0] * heading[0] + heading[1] * heading[1] + heading[2] * heading[2] || 1;
    best[0] = Number.isFinite(circle[0] + circle[1] + circle[2]) ? 1 : NaN;
    queries.hits.values[position] = this.#search.first("sweepEach", node);
    queries.scores.values[position] = best[0];
  }
}
