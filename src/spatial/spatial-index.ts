// The public class, which checks and hands on.

import { GRID_POINTS, LIST_WINDOW, UNANSWERED } from "../../assembly/abi/constants.js";
import {
  checkBoolean,
  checkLength,
  checkOptions,
  readFlatPoint,
  readPoint,
  refuse,
} from "../checks.js";
import { type AnyScene, storeOfScene } from "../scene/core.js";
import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { List, Overlaps, PerEntry, Point3, PointLike } from "../types.js";
import { checkDistance, Circles } from "./circles.js";
import { Entries } from "./entries.js";
import { Grid } from "./grid.js";
import { Pairs } from "./pairs.js";
import { NEAREST, ON_RAY, Search, WITHIN } from "./search.js";

/** Where a ray first meets an indexed node. */
export interface SpatialHit {
  index: number;
  /** From the origin, in world units: 0 from inside. */
  distance: number;
}

const OPTIONS = ["reuse"];
/** A list this short is not worth a grid. */
const SHORT_LIST = 4;
/** A search of the tree costs about as much as sorting this many entries into a grid. */
const GRID_SHARE = 128;

/** Finds circles, or spheres in 3D, among nodes that all move. Radii are in world units, and touching counts. */
export class SpatialIndex {
  readonly #store: Store;
  readonly #entries = new Entries();
  readonly #grid: Grid;
  readonly #search: Search;
  readonly #within = new Result<Uint32Array>(Uint32Array);
  readonly #nearest = new Result<Int32Array>(Int32Array);
  readonly #point = { x: 0, y: 0, z: 0 };
  readonly #pairs = new Pairs();
  #lent = new Pairs();
  #spare: Circles | undefined;
  /** The start of the window of the list that the tree's searches have located. */
  #window = -1;

  /** It is empty until `build`. */
  constructor(scene: AnyScene) {
    this.#store = storeOfScene("new SpatialIndex", scene);
    this.#grid = new Grid(this.#store, this.#entries);
    this.#search = new Search(this.#store, this.#entries);
  }

  /** Replaces the contents with these nodes, at their world positions of now. Costs a pass over the list. */
  build(list: List, radius: PerEntry = 0): void {
    const circles = this.#begin("build", list, "radius", radius);
    this.#entries.take(this.#store, circles);
    this.#search.isStale = true;
    this.#end(circles);
  }

  /** The nodes that meet a circle, ascending. */
  within(point: PointLike, radius = 0, out?: Uint32Array): Uint32Array {
    checkLength("within", "radius", radius);
    this.#aim("within", point, radius);
    const count = this.#search.run("within", WITHIN);
    return this.#within.copy("within", this.#search.found, count, out);
  }

  /** The node with the nearest centre, the lower index in a tie, or −1. */
  nearest(point: PointLike, maxDistance = Infinity): number {
    checkDistance("nearest", maxDistance);
    this.#aim("nearest", point, maxDistance);
    return this.#search.run("nearest", NEAREST);
  }

  /**
   * Every pair of a listed node, where it is now, and another, indexed node that meet. The cost follows
   * the nodes plus the pairs. With `reuse`, the result is lent until the next such call.
   */
  overlaps(list: List, radius: PerEntry = 0, options?: { reuse?: boolean }): Overlaps {
    checkOptions("overlaps", options, OPTIONS);
    const reuse = options?.reuse ?? false;
    checkBoolean("overlaps", "reuse", reuse);
    const search = this.#search;
    const circles = this.#begin("overlaps", list, "radius", radius);
    if (reuse && (this.#lent.holds(circles.list) || this.#lent.holds(circles.radii.values)))
      this.#lent = new Pairs();
    const pairs = reuse ? this.#lent : this.#pairs;
    pairs.count = 0;
    const suitsGrid = circles.list.length > SHORT_LIST && this.#entries.count > 0;
    if (!suitsGrid || !this.#grid.findPairs(circles, pairs)) {
      pairs.count = 0;
      for (let i = 0; i < circles.list.length; i++) {
        const node = this.#aimAtListed(circles, i);
        const count = search.run("overlaps", WITHIN, node);
        pairs.add(node, search.found, count);
      }
    }
    this.#end(circles);
    return reuse ? pairs.lend() : pairs.copy();
  }

  /** For each listed node, where it is now, the nearest other one or −1. */
  nearestEach(list: List, maxDistance: PerEntry = Infinity, out?: Int32Array): Int32Array {
    const circles = this.#begin("nearestEach", list, "maxDistance", maxDistance);
    const found = this.#nearest.take("nearestEach", circles.list.length, out);
    const { count } = this.#entries;
    if (count > 0 && found.length * GRID_SHARE > count) this.#grid.findNearest(circles, found);
    else found.fill(UNANSWERED);
    for (let i = 0; i < found.length; i++) {
      if (found[i] === UNANSWERED)
        found[i] = this.#search.run("nearestEach", NEAREST, this.#aimAtListed(circles, i));
    }
    this.#end(circles);
    return found;
  }

  /** The first circle or sphere on a ray, the lower index in a tie, or `null`. */
  raycast(origin: PointLike, direction: PointLike, maxDistance = Infinity): SpatialHit | null {
    checkDistance("raycast", maxDistance);
    const { x, y, z } = this.#read("raycast", direction);
    const length = Math.sqrt(x * x + y * y + z * z);
    if (Math.fround(length) === 0) refuse("raycast", "the direction's length", "above 0", length);
    this.#aim("raycast", origin, 0);
    const { heading, best } = this.#search;
    heading[0] = x;
    heading[1] = y;
    heading[2] = z;
    heading[3] = length;
    best[0] = maxDistance;
    const index = this.#search.run("raycast", ON_RAY);
    return index < 0 ? null : { index, distance: best[0] };
  }

  /** See `Scene`'s. */
  get [Symbol.toStringTag](): string {
    return "SpatialIndex";
  }

  #read(call: string, point: PointLike): Point3 {
    if (this.#store.is3d) return readPoint(call, point, this.#point);
    readFlatPoint(call, point, this.#point);
    return this.#point;
  }

  #aim(call: string, point: PointLike, radius: number): void {
    const { x, y, z } = this.#read(call, point);
    this.#store.checkOpen(call);
    const { circle } = this.#search;
    circle[0] = x;
    circle[1] = y;
    circle[2] = z;
    circle[3] = radius;
  }

  /** Puts the search's circle on an entry of a list, and returns its node. A skipped one's centre is NaN. */
  #aimAtListed(circles: Circles, position: number): number {
    const store = this.#store;
    const { floats, shared, is3d } = store;
    const { circle } = this.#search;
    const offset = position % LIST_WINDOW;
    if (this.#window !== position - offset)
      circles.locate(store, (this.#window = position - offset));
    const at = (shared.bulk.byteOffset + GRID_POINTS) / 4 + offset * (is3d ? 3 : 2);
    circle[0] = floats[at];
    circle[1] = floats[at + 1];
    circle[2] = is3d ? floats[at + 2] : 0;
    circle[3] = circles.radii.values ? circles.radii.values[position] : circles.radii.constant;
    return circles.list[position];
  }

  #begin(call: string, list: List, name: "radius" | "maxDistance", lengths: unknown): Circles {
    // A getter that calls this index in its turn finds no spare, and so cannot overwrite this one.
    const circles = this.#spare ?? new Circles();
    this.#spare = undefined;
    circles.read(this.#store, call, list, name, lengths);
    this.#window = -1;
    return circles;
  }

  #end(circles: Circles): void {
    circles.radii.release();
    this.#spare = circles;
  }
}
