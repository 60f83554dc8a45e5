// The scene-wide queries that give nodes: draw order, rectangles, circles in view, picks and rays.

import {
  ORDER_EDITS,
  PASSES,
  USES_CHILD_ORDER,
  USES_CULL_RADIUS,
} from "../../assembly/abi/constants.js";
import {
  checkFunction,
  checkLength,
  checkOptions,
  readFlatPoint,
  readPoint,
  refuse,
  refuseIn2d,
} from "../checks.js";
import { indexOfNode } from "../store/handles.js";
import type { NodeObject } from "../store/objects.js";
import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { Point, Point3, PointLike, Rect, View } from "../types.js";
import { findHits } from "./ray.js";
import { RectSearch } from "./rect-search.js";
import { readRect, readView, setRect } from "./view.js";

type Filter = (node: NodeObject) => unknown;

const PICK_OPTIONS = ["filter"];
const IN_VIEW_OPTIONS = ["under", "out"];
const RAY_OPTIONS = ["filter", "maxDistance"];
const aim = { x: 0, y: 0 };

export class Queries {
  readonly #drawn = new Result<Uint32Array>(Uint32Array);
  readonly #queried = new Result<Uint32Array>(Uint32Array);
  readonly #inView = new Result<Uint32Array>(Uint32Array);
  readonly #rects = new RectSearch();
  /** The last draw order, and the counters of the kernel's state that it is good for. */
  #order: Uint32Array | undefined;
  #orderEdits = 0;
  #passes = 0;
  /** Room for hits and their generations. A filter that picks in its turn finds none, and makes its own. */
  #spareHits: Result<Int32Array>[] | undefined;

  drawOrder(store: Store, out: Uint32Array | undefined): Uint32Array {
    const { state } = store.columns;
    const isStill =
      !(store.features & USES_CHILD_ORDER) ||
      (store.marks.isClean && this.#passes === state[PASSES]);
    if (out === undefined && this.#order && isStill && this.#orderEdits === state[ORDER_EDITS])
      return this.#order;
    const order = this.#drawn.copy("drawOrder", store.shared.picks, store.kernel.listDrawn(), out);
    if (out !== undefined) return order;
    this.#orderEdits = state[ORDER_EDITS];
    this.#passes = state[PASSES];
    return (this.#order = order);
  }

  queryRect(store: Store, rect: Rect, out: Uint32Array | undefined): Uint32Array {
    readRect(store, "queryRect", rect);
    const count = this.#rects.find(store);
    return this.#queried.copy("queryRect", store.shared.picks, count, out);
  }

  inView(store: Store, view: View, options?: { under?: unknown; out?: Uint32Array }): Uint32Array {
    checkOptions("inView", options, IN_VIEW_OPTIONS);
    const under = options?.under;
    const out = options?.out;
    const kind = readView(store, "inView", view);
    const parent = under === undefined ? -1 : indexOfNode(store, "inView", "under", under);
    const count = store.features & USES_CULL_RADIUS ? store.kernel.listInView(kind, parent) : 0;
    return this.#inView.copy("inView", store.shared.list, count, out);
  }

  pick(store: Store, point: Point, options?: { filter?: Filter }): NodeObject | null {
    checkOptions("pick", options, PICK_OPTIONS);
    const filter = options?.filter;
    if (filter !== undefined) checkFunction("pick", "filter", filter);
    const { x, y } = readFlatPoint("pick", point, aim);
    store.checkOpen("pick");

    const { kernel, shared } = store;
    const reach = kernel.reachOf(x, y);
    setRect(store, x - reach, y - reach, x + reach, y + reach);
    const near = this.#rects.find(store);
    const count = kernel.keepCovering(shared.picks.byteOffset, near, x, y);
    return this.#lastAccepted(store, count, filter)?.node ?? null;
  }

  raycast(
    store: Store,
    origin: PointLike,
    direction: PointLike,
    options?: { filter?: Filter; maxDistance?: number },
  ): { node: NodeObject; distance: number; point: Point3 } | null {
    const call = "raycast";
    checkOptions(call, options, RAY_OPTIONS);
    const { filter, maxDistance = Infinity } = options ?? {};
    if (filter !== undefined) checkFunction(call, "filter", filter);
    if (maxDistance !== Infinity) checkLength(call, "maxDistance", maxDistance);
    const from = readPoint(call, origin, { x: 0, y: 0, z: 0 });
    const { x, y, z } = readPoint(call, direction, { x: 0, y: 0, z: 0 });
    store.checkOpen(call);
    if (!store.is3d) refuseIn2d(call, "a ray needs a 3D scene, where a 2D one has pick()");
    // Dividing by this first keeps the squares of a tiny direction from vanishing.
    const size = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    if (size === 0) refuse(call, "the direction's length", "above 0", 0);
    const [dx, dy, dz] = [x / size, y / size, z / size];
    const length = Math.sqrt(dx * dx + dy * dy + dz * dz);
    const unit = { x: dx / length, y: dy / length, z: dz / length };

    const hits = findHits(store, from, unit, maxDistance).reverse();
    hits.forEach(({ index }, i) => (store.shared.picks[i] = index));
    const hit = this.#lastAccepted(store, hits.length, filter);
    if (hit === undefined) return null;
    const { distance } = hits[hit.place];
    const along = (axis: keyof Point3): number => from[axis] + unit[axis] * distance;
    return { node: hit.node, distance, point: { x: along("x"), y: along("y"), z: along("z") } };
  }

  /** The last of the nodes in `shared.picks` that the filter accepts. */
  #lastAccepted(
    store: Store,
    count: number,
    filter?: Filter,
  ): { node: NodeObject; place: number } | undefined {
    const { picks } = store.shared;
    if (count === 0) return undefined;
    if (filter === undefined) return { node: store.objects.of(picks[count - 1]), place: count - 1 };

    // The filter may edit or query the scene, so the hits are kept outside the kernel, as handles are.
    const address = picks.byteOffset;
    const room = this.#spareHits ?? [
      new Result<Int32Array>(Int32Array),
      new Result<Int32Array>(Int32Array),
    ];
    this.#spareHits = undefined;
    const indices = room[0].copy("pick", picks, count);
    store.kernel.gatherWords(address, count, store.columns.generation.byteOffset, address);
    const generations = room[1].copy("pick", picks, count);
    try {
      for (let place = count - 1; place >= 0 && !store.disposed; place--) {
        const index = indices[place];
        if (!store.isAlive(index) || store.columns.generation[index] !== generations[place])
          continue;
        const node = store.objects.of(index);
        if (filter(node)) return { node, place };
      }
      return undefined;
    } finally {
      this.#spareHits = room;
    }
  }
}
