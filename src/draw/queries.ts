// The scene-wide queries that give nodes: draw order, rectangles, circles in view, picks and rays.

import { RECT_VIEW, USES_CULL_RADIUS, USES_RIGS } from "../../assembly/abi/constants.js";
import {
  checkFunction,
  checkLength,
  checkOptions,
  isList,
  readFlatPoint,
  readPoint,
  readVector,
  refuse,
  refuseIn2d,
} from "../checks.js";
import { indexOfNode } from "../store/handles.js";
import type { NodeObject } from "../store/objects.js";
import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";
import type { Point, Point3, PointLike, Rect, View } from "../types.js";
import { findHits } from "./ray.js";
import { checkRigs, isRigged, rigDrawing } from "./rigs.js";
import { DrawList } from "./search.js";
import { readRect, readView, setPoint } from "./view.js";

type Filter = (node: NodeObject) => unknown;

/** The public options, before they have been checked. */
interface ListRequest {
  under?: unknown;
  out?: Uint32Array;
}

interface HitRequest {
  under?: unknown;
  filter?: Filter;
  maxDistance?: number;
}

const LIST_OPTIONS = ["under", "out"];
const PICK_OPTIONS = ["under", "filter"];
const RAY_OPTIONS = ["under", "filter", "maxDistance"];
const aim = { x: 0, y: 0 };

function topOf(store: Store, call: string, under: unknown): number {
  return under === undefined ? 0 : indexOfNode(store, call, "under", under);
}

export class Queries {
  readonly #list = new DrawList();
  readonly #drawn = new Result<Uint32Array>(Uint32Array);
  readonly #queried = new Result<Uint32Array>(Uint32Array);
  readonly #inView = new Result<Uint32Array>(Uint32Array);
  /** Room for hits and their generations. A filter that picks in its turn finds none, and makes its own. */
  #spareHits: Result<Int32Array>[] | undefined;

  drawOrder(store: Store, out: Uint32Array | undefined): Uint32Array {
    const { kernel, shared } = store;
    const picks = shared.picks.byteOffset;
    const count = kernel.orderKept(0, kernel.listShown());
    kernel.gatherWords(picks, count, shared.list.byteOffset, picks);
    return this.#drawn.copy("drawOrder", shared.picks, count, out);
  }

  queryRect(store: Store, rect: Rect, last?: Uint32Array | ListRequest): Uint32Array {
    const call = "queryRect";
    const isOut = last === undefined || isList(last);
    if (!isOut) checkOptions(call, last, LIST_OPTIONS);
    const under = isOut ? undefined : last.under;
    const out = isOut ? (last as Uint32Array | undefined) : last.out;
    readRect(store, call, rect);
    const { nodes, count, riggedCount } = this.#findInRect(store, call, under);
    return this.#queried.copy(
      call,
      nodes,
      riggedCount ? rigDrawing(store).keepMeeting(call, nodes, count) : count,
      out,
    );
  }

  inView(store: Store, view: View, options?: ListRequest): Uint32Array {
    checkOptions("inView", options, LIST_OPTIONS);
    const under = options?.under;
    const out = options?.out;
    const kind = readView(store, "inView", view);
    const parent = under === undefined ? -1 : topOf(store, "inView", under);
    checkRigs(store, "inView", Math.max(parent, 0), parent >= 0);
    const { list } = store.shared;
    const hasBounds = store.features & (USES_CULL_RADIUS | USES_RIGS);
    const count = hasBounds ? store.kernel.listInView(kind, parent, list.byteOffset) : 0;
    return this.#inView.copy("inView", list, count, out);
  }

  pick(store: Store, point: Point, options?: HitRequest): NodeObject | null {
    checkOptions("pick", options, PICK_OPTIONS);
    const under = options?.under;
    const filter = options?.filter;
    if (filter !== undefined) checkFunction("pick", "filter", filter);
    const { x, y } = readFlatPoint("pick", point, aim);
    store.checkOpen("pick");

    setPoint(store, aim);
    const { nodes, count: near, riggedCount } = this.#findInRect(store, "pick", under);
    let count = 0;
    // From the top down, since with no filter the first plain hit hides the rest.
    for (let i = near - 1; i >= 0; i--) {
      const index = nodes[i];
      const hasRig = isRigged(store, index);
      if (!hasRig && !store.kernel.covers(index, x, y)) continue;
      nodes[near - ++count] = index;
      if (!hasRig && !filter) break;
    }
    if (count > 0 && count < near) nodes.copyWithin(0, near - count, near);
    if (riggedCount) count = rigDrawing(store).keepMeeting("pick", nodes, count, aim);
    return this.#lastAccepted(store, nodes, count, filter)?.node ?? null;
  }

  raycast(
    store: Store,
    origin: PointLike,
    direction: PointLike,
    options?: HitRequest,
  ): { node: NodeObject; distance: number; point: Point3 } | null {
    const call = "raycast";
    checkOptions(call, options, RAY_OPTIONS);
    const { under, filter, maxDistance = Infinity } = options ?? {};
    if (filter !== undefined) checkFunction(call, "filter", filter);
    if (maxDistance !== Infinity) checkLength(call, "maxDistance", maxDistance);
    const from = readPoint(call, origin, { x: 0, y: 0, z: 0 });
    const { x, y, z } = readVector(call, direction, { x: 0, y: 0, z: 0 });
    store.checkOpen(call);
    if (!store.is3d) refuseIn2d(call, "a ray needs a 3D scene, where a 2D one has pick()");
    // Dividing by this first keeps the squares of a tiny direction from vanishing.
    const size = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    if (size === 0) refuse(call, "the direction's length", "above 0", 0);
    const [dx, dy, dz] = [x / size, y / size, z / size];
    const length = Math.sqrt(dx * dx + dy * dy + dz * dz);
    const unit = { x: dx / length, y: dy / length, z: dz / length };

    const top = topOf(store, call, under);
    checkRigs(store, call, top);
    const hits = findHits(store, this.#list, top, from, unit, maxDistance).reverse();
    hits.forEach(({ index }, i) => (store.shared.picks[i] = index));
    const hit = this.#lastAccepted(store, store.shared.picks, hits.length, filter);
    if (hit === undefined) return null;
    const { distance } = hits[hit.place];
    const along = (axis: keyof Point3): number => from[axis] + unit[axis] * distance;
    return { node: hit.node, distance, point: { x: along("x"), y: along("y"), z: along("z") } };
  }

  #findInRect(store: Store, call: string, under: unknown): DrawList {
    const top = topOf(store, call, under);
    checkRigs(store, call, top);
    if (top === 0) this.#list.findInScene(store);
    else this.#list.find(store, top, RECT_VIEW);
    return this.#list;
  }

  /** The last of some nodes, in the kernel's memory, that the filter accepts. */
  #lastAccepted(
    store: Store,
    picks: Int32Array,
    count: number,
    filter?: Filter,
  ): { node: NodeObject; place: number } | undefined {
    if (count === 0) return undefined;
    if (filter === undefined) return { node: store.objects.of(picks[count - 1]), place: count - 1 };

    // The filter may edit or query the scene, so the hits are kept outside the kernel, as handles are.
    const address = picks.byteOffset;
    const room = this.#spareHits ?? [
      new Result<Int32Array>(Int32Array),
      new Result<Int32Array>(Int32Array),
    ];
    this.#spareHits = undefined;
    const indices = room[0].copy("pick", picks, count, undefined, true);
    store.kernel.gatherWords(address, count, store.columns.generation.byteOffset, address);
    const generations = room[1].copy("pick", picks, count, undefined, true);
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
