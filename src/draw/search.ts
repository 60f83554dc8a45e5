// The steps that every query takes, in assembly/draw/: cull the candidates, select those whose quads
// meet the view, and put those in draw order.

import {
  CHUNK_BYTES,
  HEEDS_RADII,
  HIDDEN,
  NO_VIEW,
  ORDER_EDITS,
  PASSES,
  RECT_VIEW,
  STREAMS,
  USES_GLOBAL_Z,
  USES_RIGS,
} from "../../assembly/abi/constants.js";
import { LeadingView } from "../store/result.js";
import type { Store } from "../store/store.js";

/** Whether a node is under the root, and neither it nor an ancestor is hidden. */
export function isDrawn(store: Store, index: number): boolean {
  const { parent, drawFlags } = store.columns;
  while (index > 0 && !(drawFlags[index] & HIDDEN)) index = parent[index];
  return index === 0 && !(drawFlags[0] & HIDDEN);
}

const NO_WORDS: Int32Array = /* @__PURE__ */ new Int32Array(0);

/** The drawn nodes that meet a view, in draw order. They lie in `shared`, and last as long as that does. */
export class DrawList {
  count = 0;
  nodes = NO_WORDS;
  /** How many of them have a rig and, if any does, the rig of each or 0. */
  riggedCount = 0;
  rigs = NO_WORDS;
  /** How many nodes were selected, and whether that was in draw order already. */
  #kept = 0;
  #isInOrder = false;
  /** Where the selection has left their quads, or 0. */
  #quads = 0;
  /** Of a whole chunk, and of the last. */
  readonly #chunkViews = [new LeadingView<Float32Array>(), new LeadingView<Float32Array>()];

  /** The version of the scene that assembly/draw/bvh.ts holds. Growth drops that. */
  #capacity = -1;
  #passes = 0;
  #orderEdits = 0;

  /** `find` for a rectangle under the root, with the cache of boxes. Only one list of a scene may use that. */
  findInScene(store: Store): void {
    store.refresh();
    const { kernel, columns, shared, capacity } = store;
    const passes = columns.state[PASSES];
    const orderEdits = columns.state[ORDER_EDITS];
    if (capacity !== this.#capacity || passes !== this.#passes || orderEdits !== this.#orderEdits)
      kernel.emptyHierarchy();
    this.#capacity = capacity;
    this.#passes = passes;
    this.#orderEdits = orderEdits;
    const rest = kernel.enterSlots();
    let kept = kernel.searchHierarchy(shared.work.byteOffset);
    if (kept < 0) return this.find(store, 0, RECT_VIEW);
    if (rest < store.slotEnd) {
      kernel.chooseCandidates(0, RECT_VIEW, 0, rest);
      kept = kernel.selectCandidates(RECT_VIEW, 0, kept);
    }
    this.#order(store, 0, kept, true, false);
  }

  /** For a query of the view in `shared.view`. The world matrices of the nodes are fresh afterwards. */
  find(store: Store, top: number, kind: number): void {
    this.#select(store, top, kind, 0, 0);
  }

  /**
   * For a pack, which heeds radii, and may leave the nodes stale. `room` is an array in the kernel's
   * memory that `writeMatrices` is going to be given the start of, which can spare it a copy.
   */
  findQuads(store: Store, top: number, kind: number, asMat4: boolean, room?: Float32Array): void {
    if (store.is3d || asMat4 || (kind !== NO_VIEW && kind !== RECT_VIEW))
      return this.#select(store, top, kind, HEEDS_RADII, 0);
    const quads = room && this.#isRun(store, top) ? room : store.shared.quads;
    this.#select(store, top, kind, HEEDS_RADII | STREAMS, quads.byteOffset);
  }

  /** Takes the first `kept` nodes of `shared.list`, which ascend. `isRun` says that is their order. */
  #order(store: Store, top: number, kept: number, onScreen: boolean, isRun: boolean): void {
    const { kernel, shared } = store;
    const judges = kept > 0 && kernel.mayBeFlattened(kept);
    this.count = this.#kept = kept;
    this.#isInOrder = kept === 0 || (isRun && !judges);
    this.nodes = this.#isInOrder ? shared.list : shared.ordered;
    if (!this.#isInOrder) {
      this.count = kernel.orderKept(top, kept);
      if (judges) this.count = kernel.dropFlattened(this.count, onScreen);
      this.#gather(store, shared.list, shared.ordered);
    }
    this.rigs = shared.rigs;
    this.riggedCount =
      store.features & USES_RIGS
        ? kernel.listRigs(this.nodes.byteOffset, this.count, shared.rigs.byteOffset)
        : 0;
  }

  /** Fills `out` with the matrix of each quad. A rigged node has its world matrix instead. */
  writeMatrices(store: Store, out: Float32Array, asMat4: boolean): void {
    const { count } = this;
    const { chunk } = store.shared;
    if (out.buffer === chunk.buffer) return this.#writePart(store, 0, count, out, asMat4);
    const size = asMat4 ? 16 : 6;
    const step = Math.floor(CHUNK_BYTES / 4 / size);
    for (let start = 0; start < count; start += step) {
      const part = Math.min(step, count - start);
      this.#writePart(store, start, part, chunk, asMat4);
      out.set(this.#chunkViews[+(part < step)].of(chunk, part * size), start * size);
    }
  }

  /** An array that starts with the four bytes of each node's colour. */
  writeColors(store: Store): Int32Array {
    const { list, colors, orderedColors } = store.shared;
    // Colours are worked out in slot order, which is far kinder to the cache.
    store.kernel.packColors(list.byteOffset, this.#kept, colors.byteOffset);
    if (this.#isInOrder) return colors;
    this.#gather(store, colors, orderedColors);
    return orderedColors;
  }

  #isRun(store: Store, top: number): boolean {
    return store.columns.span[top] > 0 && !(store.features & USES_GLOBAL_Z);
  }

  #select(store: Store, top: number, kind: number, options: number, quads: number): void {
    // Asked first, because the root's candidates are only its subtree if that was known to be a run.
    const isRun = this.#isRun(store, top);
    const shape = kind === NO_VIEW ? RECT_VIEW : kind;
    store.kernel.chooseCandidates(top, kind, options, 0);
    const kept = store.kernel.selectCandidates(shape, (this.#quads = quads), 0);
    this.#order(store, top, kept, shape === RECT_VIEW, isRun);
  }

  #gather({ kernel, shared }: Store, from: Int32Array, to: Int32Array): void {
    kernel.gatherWords(shared.picks.byteOffset, this.count, from.byteOffset, to.byteOffset);
  }

  #writePart(store: Store, start: number, count: number, out: Float32Array, asMat4: boolean): void {
    const { kernel, shared, floats } = store;
    const quads = this.#quads;
    if (quads === 0) {
      kernel.packQuads(this.nodes.byteOffset + 4 * start, count, out.byteOffset, asMat4);
    } else if (!this.#isInOrder) {
      kernel.gatherQuads(shared.picks.byteOffset + 4 * start, count, quads, out.byteOffset);
    } else if (quads !== out.byteOffset) {
      const first = quads / 4 + 6 * start;
      floats.copyWithin(out.byteOffset / 4, first, first + 6 * count);
    }
  }
}
