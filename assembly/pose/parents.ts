// The world matrices of the parents of some 2D nodes, in the records of abi/fours.ts.

import { gatherListed } from "../abi/access";
import { FOURS } from "../abi/constants";
import { Four } from "../abi/fours";
import { column } from "../abi/layout";
import { findLocals, gatherInputs } from "../local/scattered";
import { findWorlds, loadWorlds } from "../propagate/fours";
import { freshenOnce } from "../propagate/read";

/** The most entries for `findParents`. There are then records for eight levels of their ancestors. */
export const ENTRIES = FOURS / 2;

/** The records for `count` entries, at the end of the row. */
@inline
export function lastRecords(count: i32): Four {
  return Four.at(FOURS - ((count + 3) >> 2));
}

/** For parents that are fresh. This and the next read up to three entries more than `count`. */
export function loadParents(list: usize, count: i32): void {
  let four = lastRecords(count);
  const end = four.after((count + 3) >> 2);
  do {
    four.nodes = gatherListed(column.parent, list);
    inline.always(loadWorlds(four));
    list += 16;
  } while ((four = four.after()) != end);
}

/**
 * For parents that may be stale, and stay so. It works down from the ancestor that all have at the same
 * height, by `freshenOnce`. Returns false if there is none within so many `levels`.
 */
export function findParents(list: usize, count: i32, levels: i32): bool {
  const width = (count + 3) >> 2;
  let first = lastRecords(count);
  for (let i = 0; i < width; i++)
    first.after(i).nodes = gatherListed(column.parent, list + (i << 4));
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
  gatherInputs(first.after(width), Four.at(FOURS));
  findLocals(first.after(width), Four.at(FOURS));
  findWorlds(first.after(width), Four.at(FOURS));
  return true;
}
