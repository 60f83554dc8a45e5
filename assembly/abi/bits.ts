// Sets of slots, as one bit each. A group's bits are one u64. Slot −1 has a bit too.

import { slotEnd } from "./access";


@inline
export function getBits(set: usize, group: i32): u64 {
  return load<u64>(set + (group >> 3));
}


@inline
export function setBits(set: usize, group: i32, slots: u64): void {
  store<u64>(set + (group >> 3), slots);
}


@inline
export function hasBit(set: usize, slot: i32): bool {
  return <bool>((getBits(set, slot & ~63) >> slot) & 1);
}


@inline
export function addBit(set: usize, slot: i32): void {
  setBits(set, slot & ~63, getBits(set, slot & ~63) | ((<u64>1) << slot));
}


@inline
export function removeBit(set: usize, slot: i32): void {
  setBits(set, slot & ~63, getBits(set, slot & ~63) & ~((<u64>1) << slot));
}

/** Adds `count` slots in a row: at least one. */
@inline
export function addRun(set: usize, start: i32, count: i32): void {
  const last = start + count - 1;
  let group = start & ~63;
  let slots = u64.MAX_VALUE << start;
  for (; group < (last & ~63); group += 64) {
    setBits(set, group, getBits(set, group) | slots);
    slots = u64.MAX_VALUE;
  }
  setBits(set, group, getBits(set, group) | (slots & (u64.MAX_VALUE >> ~last)));
}

/** In a set that has a bit for each group, the first slot of the next one after `group`, or −1. */
export function nextGroup(groups: usize, group: i32): i32 {
  let next = (group >> 6) + 1;
  for (const last = slotEnd() >> 6; next <= last; next = (next | 63) + 1) {
    const later = getBits(groups, next & ~63) >> next;
    if (later) return (next + <i32>ctz(later)) << 6;
  }
  return -1;
}

/** Empties a set, but for slot −1, at which every climb towards the root then stops. */
export function clearBits(set: usize): void {
  memory.fill(set, 0, ((slotEnd() + 127) & ~63) >> 3);
  addBit(set, -1);
}
