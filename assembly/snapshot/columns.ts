// A column's entries for just the slots that have some flag, side by side, and back.

import { setInt } from "../abi/access";
import { GROUP } from "../abi/constants";
import { column } from "../abi/layout";
import { liveSlots, lowestSlot, slotsHaving, slotsWith } from "../abi/masks";

/** Moves entries between a column and `packed`, which way the constant `outwards` says. */
@inline
function transfer(
  base: usize,
  slotBytes: i32,
  flag: i32,
  end: i32,
  packed: usize,
  outwards: bool,
): usize {
  for (let group = 0; group < end; group += GROUP) {
    let slots = slotsWith(column.flags + group, flag);
    if (slots == u64.MAX_VALUE) {
      const entries = base + group * slotBytes;
      for (let offset = 0; offset < GROUP * slotBytes; offset += 16) {
        if (outwards) v128.store(packed + offset, v128.load(entries + offset));
        else v128.store(entries + offset, v128.load(packed + offset));
      }
      packed += GROUP * slotBytes;
      continue;
    }
    for (; slots; slots &= slots - 1) {
      const entry = base + lowestSlot(group, slots) * slotBytes;
      for (let offset = 0; offset < slotBytes; offset += 4) {
        if (outwards) store<u32>(packed + offset, load<u32>(entry + offset));
        else store<u32>(entry + offset, load<u32>(packed + offset));
      }
      packed += slotBytes;
    }
  }
  return packed;
}

/** `slotBytes` is a multiple of four. Returns the bytes written. */
export function packColumn(base: usize, slotBytes: i32, flag: i32, end: i32, out: usize): usize {
  return transfer(base, slotBytes, flag, end, out, true) - out;
}

export function unpackColumn(
  base: usize,
  slotBytes: i32,
  flag: i32,
  end: i32,
  source: usize,
): void {
  transfer(base, slotBytes, flag, end, source, false);
}

/** Lists the live nodes, ascending, whose byte in a column has `value` under `mask`. Returns how many. */
export function listFlagged(base: usize, mask: i32, value: i32, end: i32, out: usize): i32 {
  let count = 0;
  for (let group = 0; group < end; group += GROUP) {
    let slots = slotsHaving(base + group, mask, value) & liveSlots(group);
    for (; slots; slots &= slots - 1) setInt(out, count++, lowestSlot(group, slots));
  }
  return count;
}
