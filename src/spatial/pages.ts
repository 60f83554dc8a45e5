// Arrays that pass through the kernel's memory a page at a time, with no garbage.

import * as at from "../../assembly/spatial/constants.js";
import type { ArrayType } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import { allocateValues } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";

function viewPage({ buffer, byteOffset }: Uint8Array) {
  const view = <T>(type: ArrayType<T>, offset: number, length = at.PAGE): T =>
    new type(buffer as ArrayBuffer, byteOffset + offset, length);
  return {
    radii: view<Float32Array>(Float32Array, at.RADII),
    points: view<Float32Array>(Float32Array, at.POINTS, 3 * at.PAGE),
    motions: [0, 1, 2].map((axis) =>
      view<Float32Array>(Float32Array, at.MOTIONS + axis * at.ARRAY),
    ),
    hits: view<Int32Array>(Int32Array, at.HITS),
    scores: view<Float64Array>(Float64Array, at.SCORES),
    deferred: view<Int32Array>(Int32Array, at.DEFERRED),
    pairNodes: view<Uint32Array>(Uint32Array, at.PAIR_NODES, at.PAIR_BATCH),
    pairHits: view<Uint32Array>(Uint32Array, at.PAIR_HITS, at.PAIR_BATCH),
  };
}

/** Weak, so that no index keeps a memory that its scene has left. */
const viewed = /* @__PURE__ */ new WeakMap<Uint8Array, ReturnType<typeof viewPage>>();

/** The arrays of the page that is in the kernel's memory. */
export function kernelPage({ shared: { bulk } }: Store): ReturnType<typeof viewPage> {
  let page = viewed.get(bulk);
  if (!page) viewed.set(bulk, (page = viewPage(bulk)));
  return page;
}

export class Pages<T extends ColumnValues> {
  /** Whole pages, of which only the start may be in use. */
  values: T;
  pages: T[] = [];
  readonly #type: ArrayType<T>;

  constructor(type: ArrayType<T>) {
    this.#type = type;
    this.values = new type(0);
  }

  /** Takes `length` values, or one for all. */
  load(call: string, length: number, source: ColumnValues | number): void {
    if (this.pages.length * at.PAGE < length) {
      const count = Math.ceil((1.25 * length) / at.PAGE);
      const values = (this.values = allocateValues(call, this.#type, count * at.PAGE));
      this.pages = Array.from(
        { length: count },
        (_, i) => values.subarray(i * at.PAGE, (i + 1) * at.PAGE) as T,
      );
    }
    if (typeof source === "number") this.values.fill(source, 0, length);
    else this.values.set(source);
  }
}
