// Fixed ticks: the previous poses, and how far from them the nodes are displayed.

import { BLENDED, TICK_REST, USES_TICKS } from "../../assembly/abi/constants.js";
import { checkNumber, refuse } from "../checks.js";
import type { Store } from "../store/store.js";

function restEntry({ columns }: Store): number {
  return columns.state.byteOffset / 4 + TICK_REST;
}

export function beginTick(store: Store): void {
  if (store.features & USES_TICKS) store.kernel.keepPoses(0, store.slots.count);
  store.floats[restEntry(store)] = 0;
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

/** Whether a world setter writes the node's previous pose too: from `setTickFraction` to the next tick. */
export function setsBothPoses({ columns }: Store, index: number): boolean {
  return (columns.flags[index] & BLENDED) !== 0 && columns.state[TICK_REST] !== 0;
}
