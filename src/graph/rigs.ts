// All that the core knows of rigs: which one a node has, and how far its parts reach.

import { KEEPS_SIZE, RELINKED, RESHAPED, RIGGED, USES_RIGS } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";

/**
 * Gives the live nodes of a list the rig `id`, or none for 0. Its parts lie within `reach` of the origin
 * of a node's world matrix. That is scaled as a `cullRadius` is, and by at least 1 if it `keepsSize`.
 */
export function setRig(
  store: Store,
  list: ArrayLike<number>,
  id: number,
  reach: number,
  keepsSize: boolean,
): void {
  store.use(USES_RIGS);
  const { columns, kernel } = store;
  const bits = id === 0 ? 0 : keepsSize ? RIGGED | KEEPS_SIZE : RIGGED;
  for (let i = 0; i < list.length; i++) {
    const index = list[i];
    if (!store.isAlive(index)) continue;
    columns.rig[index] = id;
    columns.reach[index] = id === 0 ? 0 : reach;
    columns.drawFlags[index] = (columns.drawFlags[index] & ~(RIGGED | KEEPS_SIZE)) | bits;
    kernel.markRange(index, index + 1, RESHAPED | RELINKED);
  }
}

/** Gives a new node the rig of the node that it is a copy of, if that has one. */
export function copyRig(store: Store, source: number, copy: number): void {
  const { drawFlags, rig, reach } = store.columns;
  if (drawFlags[source] & RIGGED)
    setRig(store, [copy], rig[source], reach[source], (drawFlags[source] & KEEPS_SIZE) !== 0);
}
