// The public class, which checks and hands on.

import {
  checkLength,
  readFlatPoint,
  readFlatVector,
  readVector,
  readPoint,
  refuse,
} from "../checks.js";
import { type AnyScene, storeOfScene } from "../scene/scene.js";
import { readReuse, Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { List, Motion, Overlaps, PerEntry, PointLike, ReuseOptions } from "../types.js";
import { Batch } from "./batch.js";
import { Entries } from "./entries.js";
import { Pairs } from "./pairs.js";
import { checkDistance, Queries } from "./queries.js";
import { best, circle, heading, radiusRange, Search } from "./search.js";

/** Where a ray first meets an indexed node. */
export interface SpatialHit {
  index: number;
  /** From the origin, in world units: 0 from inside. */
  distance: number;
}

/** What each listed node first meets on its way, by position in the list. */
export interface Sweeps {
  /** An indexed node, or −1. */
  readonly hits: Int32Array;
  /** The share of the motion until then: 0 from inside, 1 for a miss, and NaN for a skipped entry. */
  readonly shares: Float64Array;
}

/** Finds circles, or spheres in 3D, among nodes that all move. Radii are in world units, and touching counts. */
export class SpatialIndex {
  readonly #store: Store;
  readonly #entries: Entries;
  readonly #search: Search;
  readonly #batch: Batch;
  readonly #within = new Result<Uint32Array>(Uint32Array);
  readonly #nearest = new Result<Int32Array>(Int32Array);
  readonly #hits = new Result<Int32Array>(Int32Array);
  readonly #shares = new Result<Float64Array>(Float64Array);
  readonly #pairs = new Pairs();
  #lentPairs = new Pairs();
  readonly #point = { x: 0, y: 0, z: 0 };
  #spare: Queries | undefined;

  /** It is empty until `build`. */
  constructor(scene: AnyScene) {
    this.#store = storeOfScene("new SpatialIndex", scene);
    this.#entries = new Entries(this.#store);
    this.#search = new Search(this.#entries);
    this.#batch = new Batch(this.#store, this.#entries, this.#search);
  }

  /** Replaces the contents with these nodes, at their world positions of now. Costs a pass over the list. */
  build(list: List, radius: PerEntry = 0): void {
    const queries = this.#takeQueries();
    queries.read(this.#store, "build", list, "radius", radius);
    this.#spare = queries;
    this.#entries.take(queries);
    this.#search.isStale = true;
  }

  /** The nodes that meet a circle, ascending. */
  within(point: PointLike, radius = 0, out?: Uint32Array): Uint32Array {
    checkLength("within", "radius", radius);
    this.#aim("within", point, radius);
    radiusRange[0] = -1;
    radiusRange[1] = Infinity;
    const found = this.#search.within("within");
    return this.#within.copy("within", found, found.length, out);
  }

  /** The node with the nearest centre, the lower index in a tie, or −1. */
  nearest(point: PointLike, maxDistance = Infinity): number {
    checkDistance("nearest", "maxDistance", maxDistance);
    this.#aim("nearest", point, maxDistance);
    return this.#search.nearest("nearest");
  }

  /** The first circle or sphere on a ray, the lower index in a tie, or `null`. */
  raycast(origin: PointLike, direction: PointLike, maxDistance = Infinity): SpatialHit | null {
    checkDistance("raycast", "maxDistance", maxDistance);
    (this.#store.is3d ? readVector : readFlatVector)("raycast", direction, this.#point);
    const { x, y, z } = this.#point;
    const length = Math.sqrt(x * x + y * y + z * z);
    if (Math.fround(length) === 0) refuse("raycast", "the direction's length", "above 0", length);
    this.#aim("raycast", origin, 0);
    heading[0] = x;
    heading[1] = y;
    heading[2] = z;
    heading[3] = length;
    best[0] = maxDistance;
    const index = this.#search.first("raycast");
    return index < 0 ? null : { index, distance: best[0] };
  }

  /**
   * Every pair of a listed node, where it is now, and another, indexed node that meet. The cost follows
   * the nodes plus the pairs.
   */
  overlaps(list: List, radius: PerEntry = 0, options?: ReuseOptions): Overlaps {
    const reuse = readReuse("overlaps", options);
    const queries = this.#ask("overlaps", this.#takeQueries(), list, "radius", radius);
    // The list may be a view of the pairs that were lent last.
    if (reuse && this.#lentPairs.holds(queries.list)) this.#lentPairs = new Pairs();
    const pairs = reuse ? this.#lentPairs : this.#pairs;
    this.#batch.findPairs(queries, pairs);
    return reuse ? pairs.lend() : pairs.copy();
  }

  /** For each listed node, where it is now, the nearest other one or −1. */
  nearestEach(list: List, maxDistance: PerEntry = Infinity, out?: Int32Array): Int32Array {
    const queries = this.#ask("nearestEach", this.#takeQueries(), list, "maxDistance", maxDistance);
    this.#batch.findNearest(queries);
    return this.#nearest.copy("nearestEach", queries.hits.values, queries.length, out);
  }

  /** Moves a circle from each listed node, where it is now, and finds the first other node that it meets. */
  sweepEach(list: List, motion: Motion, radius: PerEntry = 0, options?: ReuseOptions): Sweeps {
    const call = "sweepEach";
    const reuse = readReuse(call, options);
    const queries = this.#takeQueries();
    queries.readMotion(this.#store, call, motion);
    const { length, hits, scores } = this.#ask(call, queries, list, "radius", radius);
    this.#batch.findSweeps(queries);
    return {
      hits: this.#hits.copy(call, hits.values, length, undefined, reuse),
      shares: this.#shares.copy(call, scores.values, length, undefined, reuse),
    };
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "SpatialIndex";
  }

  #aim(call: string, point: PointLike, radius: number): void {
    (this.#store.is3d ? readPoint : readFlatPoint)(call, point, this.#point);
    this.#entries.checkCurrent(call);
    circle[0] = this.#point.x;
    circle[1] = this.#point.y;
    circle[2] = this.#point.z;
    circle[3] = radius;
  }

  /** A getter that calls this index in its turn finds no spare, and so cannot overwrite these. */
  #takeQueries(): Queries {
    const queries = this.#spare ?? new Queries();
    this.#spare = undefined;
    queries.axes = 0;
    return queries;
  }

  #ask(call: string, queries: Queries, list: List, name: "radius" | "maxDistance", given: unknown) {
    queries.read(this.#store, call, list, name, given);
    this.#entries.checkCurrent(call);
    return (this.#spare = queries);
  }
}
