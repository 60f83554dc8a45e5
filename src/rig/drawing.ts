// The rigs' side of packs, picks, rays and bounds.

import {
  NO_VIEW,
  OWN_ROTATION,
  OWN_SCALE,
  RAY_VIEW,
  RECT_VIEW,
} from "../../assembly/abi/constants.js";
import type { Heap } from "../animate/heap.js";
import {
  isRigged,
  type LocalSpace,
  type PackArrays,
  type PartHit,
  type QuadRequest,
  type RigDrawing,
} from "../draw/rigs.js";
import type { DrawList } from "../draw/search.js";
import { setRect } from "../draw/view.js";
import type { ArrayType } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import type { ColumnValues, Point } from "../types.js";
import { Expansion, Quads } from "./expansion.js";
import { covers, hitOnRay, joinBox } from "./geometry.js";
import type { Player } from "./player.js";
import { type Room, Stage } from "./stage.js";

const requestOf = (kind: number, asMat4: boolean): QuadRequest => ({
  kind,
  asMat4,
  colors: false,
  parts: true,
  columns: [],
});

function give<T extends ColumnValues>(
  heap: Heap,
  lends: boolean,
  room: Room,
  type: ArrayType<T>,
  length: number,
): T {
  const view = room.view(heap, type, length);
  return lends ? view : (view.slice() as T);
}

export class Drawing implements RigDrawing {
  readonly stage: Stage;
  readonly #expansion: Expansion;
  /** For all that is not lent. */
  readonly #quads = new Quads();
  readonly #loans = new WeakMap<object, Quads>();

  constructor(store: Store, call: string) {
    this.stage = new Stage(store, call);
    this.#expansion = new Expansion(this.stage);
  }

  pack(list: DrawList, request: QuadRequest, lender: object | undefined, into: PackArrays): void {
    const { heap } = this.stage;
    const quads = lender ? this.#loanOf(lender) : this.#quads;
    const before = quads.columns.length;
    this.#expansion.ofList(list, request, quads);
    for (let i = before; lender && i < quads.columns.length; i++)
      heap.freeWith(lender, quads.columns[i].block);
    const { count } = quads;
    const lends = lender !== undefined;
    into.indices = give(heap, lends, quads.nodes, Uint32Array, count);
    into.matrices = give(
      heap,
      lends,
      quads.matrices,
      Float32Array,
      count * (request.asMat4 ? 16 : 6),
    );
    into.colors = request.colors
      ? give(heap, lends, quads.colors, Uint8Array, 4 * count)
      : undefined;
    into.parts = request.parts ? give(heap, lends, quads.parts, Uint32Array, count) : undefined;
    for (let i = 0; i < request.columns.length; i++)
      into.columns[i] = give(heap, lends, quads.columns[i], request.columns[i].type, count);
  }

  topmostParts(call: string, nodes: readonly number[], point?: Point): Map<number, number> {
    const { indices, matrices, parts } = this.#expand(call, nodes, RECT_VIEW, false);
    const found = new Map<number, number>();
    indices.forEach(
      (node, i) => (!point || covers(matrices, 6 * i, point)) && found.set(node, parts[i]),
    );
    return found;
  }

  keepMeeting(call: string, nodes: Int32Array, count: number, point?: Point): number {
    const isPlain = (node: number): boolean => !isRigged(this.stage.store, node);
    const all = Array.from(nodes.subarray(0, count));
    const found = this.topmostParts(
      call,
      all.filter((node) => !isPlain(node)),
      point,
    );
    const kept = all.filter((node) => found.has(node) || isPlain(node));
    nodes.set(kept);
    return kept.length;
  }

  nearestHits(nodes: readonly number[], ray: readonly number[]): Map<number, PartHit> {
    const { indices, matrices } = this.#expand("raycast", nodes, RAY_VIEW, true);
    const found = new Map<number, PartHit>();
    indices.forEach((node, i) => {
      const hit = hitOnRay(matrices, 16 * i, ray);
      if (hit && !((found.get(node)?.distance as number) <= hit.distance)) found.set(node, hit);
    });
    return found;
  }

  measure(call: string, nodes: readonly number[], box: number[], space?: LocalSpace): void {
    const { store } = this.stage;
    const { matrixLength } = store;
    /** Whether the parts' places under their node depend on how that stands in the world. */
    const heedsWorld = (node: number): boolean => {
      const { parts, controls } = (store.rigs.all[store.columns.rig[node]] as Player).program
        .definition;
      return (
        controls.some(({ kind }) => kind === "lookAt") ||
        parts.all.some(({ parent, flags }) => parent && flags & (OWN_ROTATION | OWN_SCALE))
      );
    };
    // A product of local matrices is exact however far out the node is, so the inverse is the last resort.
    const isDirect = (node: number): boolean => !!space && !(space.inverse && heedsWorld(node));
    const direct = nodes.filter(isDirect);
    const own = direct.flatMap((node) => [
      ...(space?.matrices.subarray(node * matrixLength, (node + 1) * matrixLength) ?? []),
    ]);
    setRect(store, -Infinity, -Infinity, Infinity, Infinity);
    joinBox(box, this.#expand(call, direct, NO_VIEW, true, own).matrices);
    const others = nodes.filter((node) => !isDirect(node));
    joinBox(
      box,
      this.#expand(call, others, space ? RAY_VIEW : NO_VIEW, true).matrices,
      space?.inverse ?? undefined,
    );
  }

  #expand(call: string, nodes: readonly number[], kind: number, asMat4: boolean, own?: number[]) {
    const { heap } = this.stage;
    const quads = this.#quads;
    this.#expansion.ofNodes(call, nodes, requestOf(kind, asMat4), quads, own);
    return {
      indices: quads.nodes.view(heap, Uint32Array, quads.count),
      matrices: quads.matrices.view(heap, Float32Array, quads.count * (asMat4 ? 16 : 6)),
      parts: quads.parts.view(heap, Uint32Array, quads.count),
    };
  }

  #loanOf(lender: object): Quads {
    let quads = this.#loans.get(lender);
    if (quads) return quads;
    this.#loans.set(lender, (quads = new Quads()));
    for (const { block } of [quads.nodes, quads.matrices, quads.colors, quads.parts])
      this.stage.heap.freeWith(lender, block);
    return quads;
  }
}

export function drawingOf(store: Store, call: string): Drawing {
  return (store.rigs.drawing ??= new Drawing(store, call)) as Drawing;
}
