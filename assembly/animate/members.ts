// Which members of an instance a clip still moves: those that live, and are still under its top.

import { getLanes, getInt, hasFlag, parentOf, setInt } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { column } from "../abi/layout";
import { isMemberAt } from "../graph/lifetime";
import { CONSECUTIVE, zero } from "../math/lanes";

/**
 * The first of the tops up to `last` with a member below offset `size` that is dead, or not the child of an
 * earlier one. A skipped entry may count or not.
 */
export function firstBroken(tops: usize, last: usize, size: i32): usize {
  const members = column.member;
  const parents = column.parent;
  const start = v128.load(CONSECUTIVE, 4);
  const step = v128.load32_splat(CONSECUTIVE, 16);
  for (; tops != last; tops += 4) {
    const first = load<i32>(tops);
    let offsets = start;
    for (let offset = 1; offset < size; offset += 4, offsets = i32x4.add(offsets, step)) {
      const isMember = i32x4.eq(i32x4.add(getLanes(members, first + offset), offsets), zero());
      // Only the signs count. A free slot's parent is −1.
      const above = i32x4.sub(getLanes(parents, first + offset), v128.load32_splat(tops));
      const holds = i32x4.bitmask(
        v128.andnot(v128.and(isMember, i32x4.sub(above, offsets)), above),
      );
      if (holds != 15 && offset + ctz(~holds) < size) return tops;
    }
  }
  return last;
}

/** Writes a word for each offset below `size`: all ones if a clip moves that member. */
export function findPresent(present: usize, top: i32, size: i32): void {
  setInt(present, 0, -1);
  for (let offset = 1; offset < size; offset++) {
    let above = isMemberAt(top + offset, offset) ? parentOf(top + offset) : -1;
    // The climb ends at the first member that has been judged.
    while (above >= 0 && above != top) {
      const known = above - top;
      if (known > 0 && known < offset && isMemberAt(above, known)) break;
      above = parentOf(above);
    }
    setInt(present, offset, above < 0 ? 0 : getInt(present, above - top));
  }
}

/** Writes the index of each top's member at `offset`, or −1 if a clip does not move it. */
export function findMembers(out: usize, tops: usize, count: i32, offset: i32): void {
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    const exists = hasFlag(top, ALIVE) && (!offset || isMemberAt(top + offset, offset));
    let above = exists ? top + offset : -1;
    while (above >= 0 && above != top) above = parentOf(above);
    setInt(out, i, above < 0 ? -1 : top + offset);
  }
}
