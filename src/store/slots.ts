// Which slots are in use. The lowest slots that fit are always taken first, which keeps a scene
// compact, and makes the choice depend on nothing but the set of free slots: not on the capacity,
// nor on the order in which they were freed. Snapshots rely on that.

import { SceneError } from "../errors.js";
import { MAX_CAPACITY, type Store } from "./store.js";

/** A slot of this generation is never used again, since its next handle would not be safe. */
export const RETIRED = 2 ** 31 - 1;

function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** The first free slot at or after `from`. Every slot from `slotCount` up is free. */
function nextFree(store: Store, from: number): number {
  const { free, freeWords } = store.columns;
  const { slotCount } = store;
  if (store.freeCount === 0 || from >= slotCount) return slotCount;
  const here = free[from >> 5] & (-1 << from);
  if (here !== 0) return (from & ~31) + lowestBit(here);

  const after = (from >> 5) + 1;
  for (let at = after >> 5, mask = -1 << after; at << 10 < slotCount; at++, mask = -1) {
    const words = freeWords[at] & mask;
    if (words === 0) continue;
    const word = (at << 5) + lowestBit(words);
    return (word << 5) + lowestBit(free[word]);
  }
  return slotCount;
}

/** The bits at which `length` set bits in a row start. */
function runsIn(bits: number, length: number): number {
  for (let found = 1; found < length && bits !== 0; found *= 2) {
    bits &= bits >>> Math.min(found, length - found);
  }
  return bits;
}

/** Where the first run of `length` free slots starts, given that none starts below `from`. */
function scanForRun(store: Store, from: number, length: number): number {
  const { slotCount } = store;
  let base = from & ~31;
  /** The free slots just below `base`. */
  let carried = 0;
  for (; base < slotCount; base += 32) {
    const bits = store.columns.free[base >> 5] | (slotCount - base < 32 ? -1 << slotCount : 0);
    const leading = bits === -1 ? 32 : lowestBit(~bits);
    if (carried + leading >= length) break;
    const inside = length < 32 ? runsIn(bits, length) : 0;
    if (inside !== 0) return base + lowestBit(inside);
    carried = bits === -1 ? carried + 32 : Math.clz32(~bits);
  }
  return base - carried;
}

/** Where the lowest run of `length` free slots starts. It may reach past the capacity. */
function findRun(store: Store, length: number): number {
  const from = Math.max(store.lowestFree, length >= store.runLength ? store.runStart : 0);
  store.runStart = scanForRun(store, nextFree(store, from), length);
  store.runLength = length;
  return store.runStart;
}

/** Makes sure that `capacity` slots exist besides the root's, by growing if the scene may. */
export function ensureCapacity(store: Store, call: string, capacity: number): void {
  if (capacity <= store.capacity) return;
  checkMaximum(call, capacity);
  if (!store.settings.growsItself) {
    throw new SceneError(
      "CAPACITY",
      `${call}: this needs a capacity of ${capacity}, and the scene's is fixed at ` +
        `${store.capacity}; call reserve(${capacity}) or destroy some nodes`,
    );
  }
  const doubled = Math.min(2 * store.capacity, MAX_CAPACITY);
  try {
    store.growTo(call, Math.max(capacity, doubled));
  } catch (error) {
    if (capacity >= doubled) throw error;
    store.growTo(call, capacity);
  }
}

export function checkMaximum(call: string, capacity: number): void {
  if (capacity <= MAX_CAPACITY) return;
  throw new SceneError(
    "CAPACITY",
    `${call}: this needs a capacity of ${capacity}, and a scene holds at most ${MAX_CAPACITY} ` +
      "nodes; use fewer, or more than one scene",
  );
}

/** Makes sure that `takeSlot` can be called `count` times. */
export function ensureSlots(store: Store, call: string, count: number): void {
  ensureCapacity(store, call, store.slotCount - 1 + count - store.freeCount);
}

function claim(store: Store, index: number): void {
  const { free, freeWords } = store.columns;
  const word = index >> 5;
  if ((free[word] &= ~(1 << index)) === 0) freeWords[word >> 5] &= ~(1 << word);
  store.freeCount--;
}

export function takeSlot(store: Store): number {
  const index = nextFree(store, store.lowestFree);
  if (index < store.slotCount) claim(store, index);
  else store.slotCount++;
  store.lowestFree = index + 1;
  return index;
}

/** Takes `length` consecutive slots, and returns the first. */
export function takeRun(store: Store, call: string, length: number): number {
  const start = findRun(store, length);
  const end = start + length;
  ensureCapacity(store, call, end - 1);
  for (let index = start; index < end && index < store.slotCount; index++) claim(store, index);
  store.slotCount = Math.max(store.slotCount, end);
  return start;
}

/** Lets a slot that holds no node be used again. */
export function offerSlot(store: Store, index: number): void {
  const { free, freeWords, generation } = store.columns;
  if (generation[index] === RETIRED) return;
  free[index >> 5] |= 1 << index;
  freeWords[index >> 10] |= 1 << (index >> 5);
  store.freeCount++;
  store.lowestFree = Math.min(store.lowestFree, index);
  store.runStart = Math.min(store.runStart, Math.max(0, index - store.runLength));
}

/** Forgets the free slots, so that they can be offered anew. */
export function resetSlots(store: Store, slotCount: number): void {
  const { free, freeWords } = store.columns;
  free.fill(0, 0, (store.slotCount + 31) >> 5);
  freeWords.fill(0);
  store.slotCount = slotCount;
  store.freeCount = store.lowestFree = store.runLength = store.runStart = 0;
}
