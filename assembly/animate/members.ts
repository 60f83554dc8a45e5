// Which members of an instance a clip still moves: those that live, and are still under its top.

import { getLanes, getInt, hasFlag, parentOf, setInt } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { column } from "../abi/layout";
import { isMemberAt } from "../graph/lifetime";
import { CONSECUTIVE } from "../math/lanes";

/** Whether each of the members below offset `size` lives, under an earlier one. */
@inline
export function isIntact(top: i32, size: i32): bool {
  const tops = i32x4.splat(top);
  const one = i32x4.splat(1);
  const step = i32x4.splat(4);
  let offsets = i32x4.add(one, v128.load(CONSECUTIVE));
  let holds = i32x4.splat(-1);
  for (let first = top + 1, end = top + size; first < end; first += 4) {
    const isMember = i32x4.eq(getLanes(column.member, first), i32x4.neg(offsets));
    // A free slot's parent is −1.
    const isBelow = i32x4.lt_u(i32x4.sub(getLanes(column.parent, first), tops), offsets);
    const isBeyond = i32x4.ge_s(offsets, i32x4.splat(size));
    holds = v128.and(holds, v128.or(v128.and(isMember, isBelow), isBeyond));
    offsets = i32x4.add(offsets, step);
  }
  return i32x4.all_true(holds);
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
