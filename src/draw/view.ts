// What a query looks for, as assembly/draw/view.ts takes it.

import { MATRIX_VIEW, RECT_VIEW } from "../../assembly/abi/constants.js";
import { checkNumber, checkObject, isList, isNode, MAX_FLOAT32, refuse } from "../checks.js";
import type { Store } from "../store/store.js";
import type { Point, Rect, View } from "../types.js";

const PLANES = 8;

/** Every Viewport, so that `Node` can know one with no import of that class. */
export const VIEWPORTS = /* @__PURE__ */ new WeakSet<object>();

let spare: Float64Array | undefined;

function finite(value: number): number {
  return Math.max(Math.min(value, MAX_FLOAT32), -MAX_FLOAT32);
}

export function setRect(
  store: Store,
  minX: number,
  minY: number,
  maxX: number,
  maxY: number,
): number {
  const { view } = store.shared;
  view[0] = finite(minX);
  view[1] = finite(minY);
  view[2] = finite(maxX);
  view[3] = finite(maxY);
  return RECT_VIEW;
}

/** The rectangle in which the box of a quad that covers the point must lie. */
export function setPoint(store: Store, { x, y }: Point): void {
  const reach = store.kernel.reachOf(x, y);
  setRect(store, x - reach, y - reach, x + reach, y + reach);
}

/** A negative size, as from a drag up and to the left, means the same rectangle. */
export function readRect(store: Store, call: string, rect: Rect): number {
  checkObject(call, "the rectangle", rect);
  if (isNode(rect))
    refuse(call, "the rectangle", "a rectangle, such as getWorldBounds() gives", rect);
  const { x, y, width, height } = rect;
  checkNumber(call, "the rectangle's x", x);
  checkNumber(call, "the rectangle's y", y);
  checkNumber(call, "the rectangle's width", width);
  checkNumber(call, "the rectangle's height", height);
  store.checkOpen(call);
  return setRect(
    store,
    x + Math.min(width, 0),
    y + Math.min(height, 0),
    x + Math.max(width, 0),
    y + Math.max(height, 0),
  );
}

/** Inside is −w ≤ x, y, z ≤ w, so each plane is the last row plus or minus another. */
function setPlanes(store: Store, m: Float64Array): void {
  const { view } = store.shared;
  view.fill(0);
  for (let plane = 0; plane < 6; plane++) {
    const row = plane >> 1;
    const sign = plane & 1 ? -1 : 1;
    const x = m[3] + sign * m[row];
    const y = m[7] + sign * m[4 + row];
    const z = m[11] + sign * m[8 + row];
    // A far plane at infinity has no normal.
    const length = Math.sqrt(x * x + y * y + z * z) || 1;
    view[plane] = x / length;
    view[PLANES + plane] = y / length;
    view[2 * PLANES + plane] = z / length;
    view[3 * PLANES + plane] = finite((m[15] + sign * m[12 + row]) / length);
    view[4 * PLANES + plane] = Math.sqrt(x * x + y * y + (store.is3d ? z * z : 0)) / length;
  }
}

/** Hands a view to the kernel, and returns its kind. It is the last argument that a call reads. */
export function readView(store: Store, call: string, view: View): number {
  if (!isList(view)) return readRect(store, call, view);
  if (view.length !== 16)
    refuse(call, "the view", "a rectangle, or the 16 numbers of a matrix", view);
  // A getter that passes a view in its turn finds no spare, and so cannot overwrite this one.
  const matrix = spare ?? new Float64Array(16);
  spare = undefined;
  for (let i = 0; i < 16; i++) {
    const entry = view[i];
    checkNumber(call, "each entry of the view", entry);
    matrix[i] = entry;
  }
  store.checkOpen(call);
  setPlanes(store, (spare = matrix));
  return MATRIX_VIEW;
}
