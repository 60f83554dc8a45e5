// A byte column, read as one bit for each slot of the group that starts at `group`.

import { ALIVE } from "./constants";
import { column } from "./layout";

/** For each of sixteen slots, its byte of a mask, and then its bit there. */
const SPREADING = memory.data<u64>(
  [0, 0x0101010101010101, 0x8040201008040201, 0x8040201008040201],
  16,
);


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

/** The same for one constant bit, in a hot loop. */
@inline
export function slotsWithBit(bytes: usize, bit: i32): u64 {
  const shift = 7 - ctz(bit);
  return topBits(
    i16x8.shl(v128.load(bytes, 0), shift),
    i16x8.shl(v128.load(bytes, 16), shift),
    i16x8.shl(v128.load(bytes, 32), shift),
    i16x8.shl(v128.load(bytes, 48), shift),
  );
}

/** All ones in the byte of each of sixteen slots that the low bits of `slots` stand for. */
@inline
export function bytesOf(slots: u64): v128 {
  const halves = i16x8.splat(<i16>slots);
  const spread = i8x16.swizzle(halves, v128.load(SPREADING, 0));
  return i8x16.eq(v128.and(spread, v128.load(SPREADING, 16)), v128.load(SPREADING, 16));
}


@inline
export function dirtySlots(group: i32): u64 {
  return ~slotsEqualTo(column.dirty + group, i32x4.splat(0));
}


@inline
export function liveSlots(group: i32): u64 {
  return slotsWithBit(column.flags + group, ALIVE);
}


@inline
export function anyWith(bytes: usize, bits: i32): bool {
  const low = v128.or(v128.load(bytes, 0), v128.load(bytes, 16));
  const high = v128.or(v128.load(bytes, 32), v128.load(bytes, 48));
  return v128.any_true(v128.and(v128.or(low, high), i8x16.splat(<i8>bits)));
}

/** The lanes of four comparisons, as sixteen bits. */
@inline
export function bitsOfLanes(a: v128, b: v128, c: v128, d: v128): u64 {
  const bytes = i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
  return <u64>(<u32>i8x16.bitmask(bytes));
}

/** The slots whose entry in a column of integers is `value`. */
export function slotsWhere(base: usize, group: i32, value: i32): u64 {
  const values = i32x4.splat(value);
  let slots: u64 = 0;
  let at = base + (group << 2);
  const end = at + 256;
  do {
    const sixteen = bitsOfLanes(
      i32x4.eq(v128.load(at, 0), values),
      i32x4.eq(v128.load(at, 16), values),
      i32x4.eq(v128.load(at, 32), values),
      i32x4.eq(v128.load(at, 48), values),
    );
    slots = (slots >> 16) | (sixteen << 48);
  } while ((at += 64) != end);
  return slots;
}

/** The slot of the lowest bit of `slots`. Loops drop that bit with `slots &= slots - 1`. */
@inline
export function lowestSlot(group: i32, slots: u64): i32 {
  return group + <i32>ctz(slots);
}

/** Writes some slots of a group, at least one, to a list. Returns its new end. */
@inline
export function listSlots(out: usize, group: i32, slots: u64): usize {
  const end = out + ((<i32>popcnt(slots)) << 2);
  // Four at a time, which spares a branch for each, and writes up to three too many.
  do {
    store<i32>(out, lowestSlot(group, slots), 0);
    store<i32>(out, lowestSlot(group, (slots &= slots - 1)), 4);
    store<i32>(out, lowestSlot(group, (slots &= slots - 1)), 8);
    store<i32>(out, lowestSlot(group, (slots &= slots - 1)), 12);
    out += 16;
  } while ((slots &= slots - 1));
  return end;
}

export const ALL_BLOCKS: u64 = 0x1111111111111111;

/** A bit for each block of four slots that has any of `slots`, at the place of its first slot. */
@inline
export function blocksOf(slots: u64): u64 {
  const pairs = slots | (slots >> 2);
  return (pairs | (pairs >> 1)) & ALL_BLOCKS;
}
