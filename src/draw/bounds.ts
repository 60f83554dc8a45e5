// Boxes and hit tests of one node. The kernel measures, so these agree with the scene-wide queries.

import { checkPoint, rectOut } from "../checks.js";
import { localAddress, worldAddress } from "../spaces/reads.js";
import { refresh } from "../store/marks.js";
import type { Store } from "../store/store.js";
import type { Point, Rect } from "../types.js";

function readBox(store: Store, out: Rect): Rect {
  const { box } = store.buffers;
  out.x = box[0] + 0;
  out.y = box[1] + 0;
  out.width = box[2] - box[0];
  out.height = box[3] - box[1];
  return out;
}

export function boundsInParent(store: Store, index: number, out: Rect | undefined): Rect {
  const result = rectOut("getBoundingBox", out);
  store.kernel.measure(localAddress(store, index), index);
  return readBox(store, result);
}

export function boundsInWorld(store: Store, index: number, out: Rect | undefined): Rect {
  const result = rectOut("getWorldBounds", out);
  store.kernel.measure(worldAddress(store, index), index);
  return readBox(store, result);
}

export function subtreeBounds(store: Store, index: number, out: Rect | undefined): Rect | null {
  const result = rectOut("getSubtreeBounds", out);
  refresh(store);
  return store.kernel.measureSubtree(index) ? readBox(store, result) : null;
}

export function containsPoint(store: Store, index: number, point: Point): boolean {
  checkPoint("containsPoint", point);
  return !!store.kernel.covers(worldAddress(store, index), index, point.x, point.y);
}
