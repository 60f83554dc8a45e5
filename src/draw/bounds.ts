// Boxes and hit tests of one node. The kernel measures, so these agree with the scene-wide queries.

import { AFFINE_ENTRIES, identity, type Matrix } from "../algebra/matrix.js";
import { invertWorld, localAddress, worldAddress } from "../spaces/reads.js";
import type { Store } from "../store/store.js";
import type { Point, Rect } from "../types.js";
import { rigDrawing, riggedUnder } from "./rigs.js";

const inverse = /* @__PURE__ */ identity();

function readBox(store: Store, out: Rect): Rect {
  const { box } = store.shared;
  // All of it is read first, since `out` may have setters.
  const y = box[1] + 0;
  const width = box[2] - box[0];
  const height = box[3] - box[1];
  out.x = box[0] + 0;
  out.y = y;
  out.width = width;
  out.height = height;
  return out;
}

export function boundsInParent(store: Store, index: number, out: Rect): Rect {
  store.kernel.measure(localAddress(store, index), index);
  return readBox(store, out);
}

export function boundsInWorld(store: Store, index: number, out: Rect): Rect {
  store.kernel.measure(worldAddress(store, index), index);
  return readBox(store, out);
}

/** `fromWorld` is as `measureSubtree` takes it. */
function joinedBounds(
  store: Store,
  call: string,
  index: number,
  out: Rect,
  fromWorld = 0,
  inverse: Matrix | null = null,
): Rect | null {
  const { box, quads } = store.shared;
  const rigged = riggedUnder(store, call, index);
  store.kernel.measureSubtree(index, fromWorld);
  if (rigged.length > 0) {
    const joined = [...box];
    const matrices = store.floats.subarray(quads.byteOffset / 4);
    rigDrawing(store).measure(call, rigged, joined, fromWorld ? { matrices, inverse } : undefined);
    box.set(joined);
  }
  return box[0] <= box[2] ? readBox(store, out) : null;
}

export function subtreeBounds(store: Store, index: number, out: Rect): Rect | null {
  store.refresh();
  return joinedBounds(store, "getSubtreeBounds", index, out);
}

export function localSubtreeBounds(store: Store, index: number, out: Rect): Rect | null {
  const { frame } = store.scratch;
  store.refresh();
  const found = invertWorld(store, index, "children", inverse);
  if (!found) inverse.fill(0);
  frame.set(store.is3d ? inverse : AFFINE_ENTRIES.map((entry) => inverse[entry]));
  return joinedBounds(store, "getLocalSubtreeBounds", index, out, frame.byteOffset, found);
}

export function containsPoint(store: Store, index: number, { x, y }: Point): boolean {
  worldAddress(store, index);
  return !!store.kernel.covers(index, x, y) && !store.kernel.isFlattened(index);
}
