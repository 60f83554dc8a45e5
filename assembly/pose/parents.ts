// The world matrices of the parents of some 2D nodes, in the records of abi/fours.ts.

import { FOURS } from "../abi/constants";
import { Four } from "../abi/fours";
import { column } from "../abi/layout";
import { findLocals } from "../local/scattered";
import { findWorlds, loadWorlds } from "../propagate/fours";
import { freshenOnce } from "../propagate/read";

/** The most entries of one call. There are then records for eight levels of their ancestors. */
export const ENTRIES = FOURS / 2;

/** The records for `count` entries, at the end of the row. */
@inline
export function lastRecords(count: i32): Four {
  return Four.at(FOURS - ((count + 3) >> 2));
}

/** Gives those records the parents of the entries, and repeats the last where there are no more. */
function listParents(list: usize, count: i32): Four {
  const last = i32x4.splat(load<i32>(list + (count << 2) - 4));
  let left = i32x4.sub(i32x4.splat(count), i32x4(0, 1, 2, 3));
  for (let four = lastRecords(count); four != Four.at(FOURS); four = four.after(), list += 16) {
    four.nodes = v128.bitselect(v128.load(list), last, i32x4.gt_s(left, i32x4.splat(0)));
    four.nodes = four.read(column.parent);
    left = i32x4.sub(left, i32x4.splat(4));
  }
  return lastRecords(count);
}

/** For parents that are fresh. */
export function loadParents(list: usize, count: i32): void {
  for (let four = listParents(list, count); four != Four.at(FOURS); four = four.after())
    loadWorlds(four);
}

/**
 * For parents that may be stale, and stay so. It works down from the ancestor that all have at the same
 * height, by `freshenOnce`. Returns false if there is none within so many `levels`.
 */
export function findParents(list: usize, count: i32, levels: i32): bool {
  const width = (count + 3) >> 2;
  let first = listParents(list, count);
  let depth = 0;
  for (; ; depth++, first = first.after(-width)) {
    let least = first.nodes;
    let most = least;
    for (let four = first.after(); four != first.after(width); four = four.after()) {
      least = i32x4.min_s(least, four.nodes);
      most = i32x4.max_s(most, four.nodes);
    }
    const one = i32x4.splat(first.node(0));
    if (!v128.any_true(v128.or(v128.xor(least, one), v128.xor(most, one)))) break;
    if (i32x4.bitmask(least) || depth >= levels || (depth + 2) * width > FOURS) return false;
    for (let four = first; four != first.after(width); four = four.after()) {
      four.after(-width).nodes = four.read(column.parent);
      four.parents = i32x4.splat(<i32>four.after(-width).address);
    }
  }
  assert(first.address >= Four.at(0).address, "more ancestors than records");
  freshenOnce(first.node(0));
  for (let four = first; four != first.after(width); four = four.after()) loadWorlds(four);
  if (!depth) return true;
  findLocals(first.after(width), Four.at(FOURS));
  findWorlds(first.after(width), Four.at(FOURS));
  return true;
}
