// Which rig a node has, and how far its parts reach.

import { KEEPS_SIZE, RELINKED, RESHAPED, RIGGED, USES_RIGS } from "../../assembly/abi/constants.js";
import { MissingRig, type SavedRig } from "../store/rigs.js";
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

/** Puts the state of a rig that the scene lacks under the number `id`. */
export function setMissingRig(store: Store, id: number, saved: SavedRig): void {
  store.rigs.all[id] = saved.nodes.length > 0 ? new MissingRig(saved) : undefined;
  setRig(store, saved.nodes, id, 0, false);
}

/** The rig of a node that lives, or has just been destroyed. */
export function rigOf({ rigs, columns }: Store, index: number) {
  return rigs.all.length > 1 ? rigs.all[columns.rig[index]] : undefined;
}

/** Gives a new node the rig of another, if that has one, and what it plays. */
export function copyRig(store: Store, from: number, to: number): void {
  const rig = rigOf(store, from);
  if (rig instanceof MissingRig) setRig(store, [to], store.columns.rig[from], 0, false);
  rig?.copy(from, to);
}
