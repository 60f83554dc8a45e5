// The steps that every scene-wide query takes, in assembly/draw/: choose the candidates and make them
// fresh, select those that meet the view, and put those in draw order.

import { HIDDEN, RECT_VIEW, USES_GLOBAL_Z } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";

/** Whether a node is under the root, and neither it nor an ancestor is hidden. */
export function isDrawn(store: Store, index: number): boolean {
  const { parent, drawFlags } = store.columns;
  while (index > 0 && !(drawFlags[index] & HIDDEN)) index = parent[index];
  return index === 0 && !(drawFlags[0] & HIDDEN);
}

/** Whether the selection, which is in slot order, is in draw order too. `span` is from before it began. */
export function isInOrder(store: Store, span: number): boolean {
  return span > 0 && !(store.features & USES_GLOBAL_Z);
}

/**
 * Selects the candidates into `shared.list`, with their quads at `quads` unless that is 0, and orders
 * them into `shared.picks`. Returns how many picks there are.
 */
export function selectAndOrder(store: Store, top: number, kind: number, quads: number): number {
  const { kernel, shared } = store;
  const kept = kernel.selectCandidates(0, store.slotEnd, kind, shared.list.byteOffset, quads);
  if (kept === 0) return 0;
  return kernel.dropFlattened(
    kernel.orderKept(top, kept),
    shared.list.byteOffset,
    kind === RECT_VIEW,
  );
}

/** Lists in `shared.picks` the drawn nodes that meet the view, in draw order. Returns how many. */
export function findDrawn(store: Store, kind: number): number {
  const { kernel, shared } = store;
  const picks = shared.picks.byteOffset;
  const span = store.columns.span[0];
  kernel.chooseCandidates(0, kind, false, false);
  if (isInOrder(store, span)) {
    const kept = kernel.selectCandidates(0, store.slotEnd, kind, picks, 0);
    return kernel.dropFlattened(kept, 0, kind === RECT_VIEW);
  }
  const count = selectAndOrder(store, 0, kind, 0);
  kernel.gatherWords(picks, count, shared.list.byteOffset, picks);
  return count;
}
