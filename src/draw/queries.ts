// The scene-wide queries: draw order, picking, rectangle queries and packing.

import { checkChoice, checkFunction, checkOptions, checkPoint, checkRect } from "../checks.js";
import { handleOf, indexOfHandle, objectOf } from "../store/handles.js";
import { refresh } from "../store/marks.js";
import { Prefix } from "../store/prefix.js";
import type { NodeObject, Store } from "../store/store.js";
import type { Packed, PackOptions, Point, Rect } from "../types.js";

const PICK_OPTIONS = ["filter"];
const PACK_OPTIONS = ["cull", "layout"];
const LAYOUTS = ["affine", "mat4"];

export class Queries {
  readonly #store: Store;
  readonly #drawn = new Prefix<Uint32Array>();
  readonly #queried = new Prefix<Uint32Array>();
  readonly #packedIndices = new Prefix<Uint32Array>();
  readonly #packedMatrices = new Prefix<Float32Array>();
  #packed: Packed | undefined;
  /** Whether the copy that `drawOrder` hands out is that of the kernel's current order. */
  #drawnIsCurrent = false;

  constructor(store: Store) {
    this.#store = store;
  }

  drawOrder(): Uint32Array {
    const count = this.#buildOrder();
    const { order, drawn } = this.#store.buffers;
    if (!this.#drawnIsCurrent) {
      // The caller gets a copy, which the other queries leave alone when they rebuild the order.
      this.#store.kernel.copyBytes(drawn.byteOffset, order.byteOffset, count * 4);
      this.#drawnIsCurrent = true;
    }
    return this.#drawn.of(drawn, count);
  }

  queryRect(rect: Rect): Uint32Array {
    checkRect("queryRect", rect);
    const { queried } = this.#store.buffers;
    this.#setBox(rect);
    return this.#queried.of(queried, this.#select(queried));
  }

  pick(point: Point, options?: { filter?(node: NodeObject): unknown }): NodeObject | null {
    checkPoint("pick", point);
    checkOptions("pick", options, PICK_OPTIONS);
    const filter = options?.filter;
    if (filter !== undefined) checkFunction("pick", "filter", filter);

    const store = this.#store;
    const { box, work } = store.buffers;
    const x = (box[0] = box[2] = point.x);
    const y = (box[1] = box[3] = point.y);
    const count = store.kernel.keepCovering(work.byteOffset, this.#select(work), x, y);
    if (count === 0) return null;
    if (filter === undefined) return objectOf(store, work[count - 1]);

    // The filter may edit or query the scene, so the hits are kept as handles, outside the kernel.
    const handles = Array.from(work.subarray(0, count), (index) => handleOf(store, index));
    for (let i = count - 1; i >= 0 && !store.disposed; i--) {
      const index = indexOfHandle(store, handles[i]);
      if (index < 0) continue;
      const node = objectOf(store, index);
      if (filter(node)) return node;
    }
    return null;
  }

  pack(options: PackOptions | undefined): Packed {
    checkOptions("pack", options, PACK_OPTIONS);
    const cull = options?.cull;
    const layout = options?.layout;
    if (cull !== undefined) checkRect("pack", cull);
    if (layout !== undefined) checkChoice("pack", "layout", layout, LAYOUTS);

    const { kernel, buffers, is3d } = this.#store;
    const { packedIndices, packedMatrices } = buffers;
    const asMat4 = layout === undefined ? is3d : layout === "mat4";
    this.#setBox(cull);
    const count = this.#select(packedIndices, asMat4 ? undefined : packedMatrices);
    if (asMat4) kernel.packMat4(packedIndices.byteOffset, count, packedMatrices.byteOffset);

    const indices = this.#packedIndices.of(packedIndices, count);
    const matrices = this.#packedMatrices.of(packedMatrices, count * (asMat4 ? 16 : 6));
    if (this.#packed?.indices !== indices || this.#packed.matrices !== matrices) {
      this.#packed = { count, indices, matrices };
    }
    return this.#packed;
  }

  #buildOrder(): number {
    const store = this.#store;
    if (store.drawnCount < 0) {
      store.drawnCount = store.kernel.buildOrder(+(store.arrivalClock > 0));
      this.#drawnIsCurrent = false;
    }
    return store.drawnCount;
  }

  /** Without a rectangle, the box is the whole plane. */
  #setBox(rect: Rect | undefined): void {
    const { box } = this.#store.buffers;
    if (rect === undefined) {
      box[0] = box[1] = -Infinity;
      box[2] = box[3] = Infinity;
      return;
    }
    box[0] = rect.x;
    box[1] = rect.y;
    box[2] = rect.x + rect.width;
    box[3] = rect.y + rect.height;
  }

  /** Writes the drawn nodes that have area and meet the box to `out`. Returns how many. */
  #select(out: Uint32Array | Int32Array, quads?: Float32Array): number {
    const store = this.#store;
    refresh(store);
    return store.kernel.selectDrawn(this.#buildOrder(), out.byteOffset, quads?.byteOffset ?? 0);
  }
}
