// A byte column, read as one bit for each slot of the group that starts at `group`.

import { column } from "./layout";


@inline
function topBits(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = <u32>(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = <u32>(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return (<u64>low) | ((<u64>high) << 32);
}


@inline
export function slotsEqualTo(bytes: usize, value: v128): u64 {
  return topBits(
    i8x16.eq(v128.load(bytes, 0), value),
    i8x16.eq(v128.load(bytes, 16), value),
    i8x16.eq(v128.load(bytes, 32), value),
    i8x16.eq(v128.load(bytes, 48), value),
  );
}

/** The slots whose byte has `value` under `mask`. */
@inline
export function slotsHaving(bytes: usize, mask: i32, value: i32): u64 {
  const bits = i8x16.splat(<i8>mask);
  const wanted = i8x16.splat(<i8>value);
  return topBits(
    i8x16.eq(v128.and(v128.load(bytes, 0), bits), wanted),
    i8x16.eq(v128.and(v128.load(bytes, 16), bits), wanted),
    i8x16.eq(v128.and(v128.load(bytes, 32), bits), wanted),
    i8x16.eq(v128.and(v128.load(bytes, 48), bits), wanted),
  );
}

/** The slots whose byte has any of `bits`. This is called, not inlined: it has many users. */
export function slotsWith(bytes: usize, bits: i32): u64 {
  return ~slotsHaving(bytes, bits, 0);
}


@inline
export function dirtySlots(group: i32): u64 {
  return ~slotsEqualTo(column.dirty + group, i32x4.splat(0));
}


@inline
export function liveSlots(group: i32): u64 {
  const flags = column.flags + group;
  return topBits(
    v128.load(flags, 0),
    v128.load(flags, 16),
    v128.load(flags, 32),
    v128.load(flags, 48),
  );
}

/** The group's bytes folded into sixteen, for asking whether any slot has a bit. */
@inline
export function unionOf(bytes: usize): v128 {
  const low = v128.or(v128.load(bytes, 0), v128.load(bytes, 16));
  return v128.or(low, v128.or(v128.load(bytes, 32), v128.load(bytes, 48)));
}

/** The same, for asking whether every slot has it. */
@inline
export function intersectionOf(bytes: usize): v128 {
  const low = v128.and(v128.load(bytes, 0), v128.load(bytes, 16));
  return v128.and(low, v128.and(v128.load(bytes, 32), v128.load(bytes, 48)));
}

/** The slot of the lowest bit of `slots`. Loops drop that bit with `slots &= slots - 1`. */
@inline
export function lowestSlot(group: i32, slots: u64): i32 {
  return group + <i32>ctz(slots);
}

export const ALL_BLOCKS: u64 = 0x1111111111111111;

/** A bit for each block of four slots that has any of `slots`, at the place of its first slot. */
@inline
export function blocksOf(slots: u64): u64 {
  const pairs = slots | (slots >> 2);
  return (pairs | (pairs >> 1)) & ALL_BLOCKS;
}
