// Where the queries meet rigs. A rigged node stands in a query's list for its bound, and src/rig/ has its parts.

import { HIDDEN, RIGGED } from "../../assembly/abi/constants.js";
import { fail } from "../checks.js";
import { subtreeOf } from "../graph/tree.js";
import { MissingRig } from "../store/rigs.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import type { ColumnValues, Point } from "../types.js";
import { type DrawList, isDrawn } from "./search.js";

export interface QuadRequest {
  /** The kind of view that `shared.view` holds. */
  kind: number;
  asMat4: boolean;
  colors: boolean;
  parts: boolean;
  columns: readonly UserColumn[];
}

export interface PackArrays {
  indices: Uint32Array;
  matrices: Float32Array;
  colors: Uint8Array | undefined;
  parts: Uint32Array | undefined;
  readonly columns: ColumnValues[];
}

export interface PartHit {
  readonly distance: number;
  /** How far rounding may have moved the hit along the ray. */
  readonly slack: number;
}

/** The space of one node's children: its descendants' matrices there, by index, and the way in from the world. */
export interface LocalSpace {
  readonly matrices: Float32Array;
  readonly inverse: ArrayLike<number> | null;
}

/** Each of these may overwrite `shared`. */
export interface RigDrawing {
  /** The arrays are new, or on loan until the next call with the same `lender`. */
  pack(list: DrawList, request: QuadRequest, lender: object | undefined, into: PackArrays): void;
  /** By node, the topmost of its parts that meets the rectangle in `shared.view`, and covers any `point`. */
  topmostParts(call: string, nodes: readonly number[], point?: Point): Map<number, number>;
  /** Keeps those of the first `count` nodes that have no rig, or a part that `topmostParts` finds. Returns how many. */
  keepMeeting(call: string, nodes: Int32Array, count: number, point?: Point): number;
  /** `ray` is an origin, a unit direction and the greatest distance. */
  nearestHits(nodes: readonly number[], ray: readonly number[]): Map<number, PartHit>;
  /** Widens [minX, minY, maxX, maxY] to hold the parts. */
  measure(call: string, nodes: readonly number[], box: number[], space?: LocalSpace): void;
}

export function rigDrawing({ rigs }: Store): RigDrawing {
  return rigs.drawing as RigDrawing;
}

export function isRigged({ columns }: Store, node: number): boolean {
  return (columns.drawFlags[node] & RIGGED) !== 0;
}

function refuseMissing(call: string, node: number, { name }: MissingRig): never {
  fail(
    "MISSING_RIG",
    call,
    `node ${node} has the rig ${JSON.stringify(name)}, which the scene lacks; ` +
      "create a Rig of that name, or hide or destroy the node",
  );
}

/** Refuses a query under `top` that would have to draw a node whose rig is missing. */
export function checkRigs(store: Store, call: string, top: number, childrenOnly = false): void {
  const { all } = store.rigs;
  const { parent } = store.columns;
  for (let id = 1; id < all.length; id++) {
    const rig = all[id];
    if (!(rig instanceof MissingRig)) continue;
    for (const node of rig.plays.keys()) {
      let above = childrenOnly ? parent[node] : node;
      while (!childrenOnly && above >= 0 && above !== top) above = parent[above];
      if (above === top && isDrawn(store, node)) refuseMissing(call, node, rig);
    }
  }
}

/** The rigged nodes among `top` and its visible descendants. Refuses one whose rig is missing. */
export function riggedUnder(store: Store, call: string, top: number): number[] {
  const { drawFlags, rig, parent } = store.columns;
  const found = [];
  const hidden = new Set<number>();
  for (const node of store.rigs.all.length > 1 ? subtreeOf(store, top) : []) {
    if (node !== top && (drawFlags[node] & HIDDEN || hidden.has(parent[node]))) hidden.add(node);
    else if (isRigged(store, node)) found.push(node);
  }
  for (const node of found) {
    const state = store.rigs.all[rig[node]];
    if (state instanceof MissingRig) refuseMissing(call, node, state);
  }
  return found;
}
