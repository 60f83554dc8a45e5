// Fixed ticks: the previous poses, and how far from them the nodes are displayed.

import { BLENDED, TICK_REST, USES_TICKS } from "../../assembly/abi/constants.js";
import { checkNumber, refuse } from "../checks.js";
import type { PoseName } from "../schema/columns.js";
import { listRoom, readList, uploadPart } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { List } from "../types.js";

/** `store.columns` or `store.previous`. */
export type Poses = Readonly<Record<PoseName, Float32Array>>;

function restEntry({ columns }: Store): number {
  return columns.state.byteOffset / 4 + TICK_REST;
}

export function beginTick(store: Store): void {
  if (store.features & USES_TICKS) store.kernel.keepPoses(0, store.slots.count);
  store.floats[restEntry(store)] = 0;
  store.rigs.ticks++;
  store.rigs.hasTicked = true;
}

export function setTickFraction(store: Store, fraction: number): void {
  checkNumber("setTickFraction", "the fraction", fraction);
  if (fraction < 0 || fraction > 1)
    refuse("setTickFraction", "the fraction", "from 0 to 1", fraction);
  const rest = Math.fround(1 - fraction);
  const before = store.floats[restEntry(store)];
  store.floats[restEntry(store)] = rest || -0;
  if (rest !== before && store.features & USES_TICKS)
    store.kernel.markBlended(0, store.slots.count);
}

/** Whether the node or an ancestor has a previous pose. */
export function isGliding({ columns, features }: Store, index: number): boolean {
  if (!(features & USES_TICKS)) return false;
  while (index >= 0 && !(columns.flags[index] & BLENDED)) index = columns.parent[index];
  return index >= 0;
}

/**
 * Runs `read` as if the fraction were another, at the cost of the depth of `nodes`. It may read their
 * matrices and any displayed pose, and must not start a pass.
 */
export function atFraction<T>(store: Store, fraction: number, nodes: number[], read: () => T): T {
  const { floats, kernel } = store;
  const rest = floats[restEntry(store)];
  if (rest === 1 - fraction) return read();
  function display(value: number): void {
    floats[restEntry(store)] = value;
    for (const node of nodes) if (isGliding(store, node)) kernel.redisplay(node);
  }
  display(1 - fraction);
  try {
    return read();
  } finally {
    display(rest);
  }
}

export function poseOf({ fields: { inputs } }: Store, poses: Poses, index: number): number[] {
  return inputs.map(({ name, row }) => (row.pose ? poses[name as PoseName][index] : 0));
}

/** Takes what `poseOf` gave. The caller marks the node. */
export function setPose(
  { fields: { inputs } }: Store,
  poses: Poses,
  index: number,
  pose: number[],
): void {
  inputs.forEach(({ name, row }, i) => {
    if (row.pose) poses[name as PoseName][index] = pose[i];
  });
}

export function teleport({ kernel, shared }: Store, index: number): void {
  shared.list[0] = index;
  kernel.teleportListed(shared.list.byteOffset, 1);
}

export function teleportEach(store: Store, given: List): void {
  const list = readList(store, "teleportEach", given);
  for (let start = 0; start < list.length; start += listRoom(store))
    store.kernel.teleportListed(store.shared.list.byteOffset, uploadPart(store, list, start));
}

/** Whether a world setter writes the node's previous pose too: from `setTickFraction` to the next tick. */
export function setsBothPoses({ columns }: Store, index: number): boolean {
  return (columns.flags[index] & BLENDED) !== 0 && columns.state[TICK_REST] !== 0;
}
