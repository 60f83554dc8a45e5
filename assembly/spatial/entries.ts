// Filling the arrays of an index's entries, which src/spatial/entries.ts lays out and keeps.

import { gather, getByte, getFloat, getInt, held, setFloat, setInt } from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE } from "../abi/constants";
import { column, shared } from "../abi/layout";

/** Whether the nodes of this `build` have so far come in ascending order, and so have no places. */
let areAscending = true;

/** Adds the nodes from `entry`, four at a time, while they live and ascend. Returns where it stopped. */
function addAscending(
  nodes: usize,
  toGenerations: usize,
  entry: usize,
  end: usize,
  last: i32,
): usize {
  const flags = held(column.flags);
  const generation = held(column.generation);
  let before = i32x4.splat(last);
  for (; entry + 16 <= end; entry += 16, nodes += 16) {
    const a = getInt(entry, 0);
    const b = getInt(entry, 1);
    const c = getInt(entry, 2);
    const d = getInt(entry, 3);
    const listed = v128.load(entry);
    const rises = i32x4.gt_s(listed, v128.shuffle<i32>(before, listed, 3, 4, 5, 6));
    const all = getByte(flags, a) & getByte(flags, b) & getByte(flags, c) & getByte(flags, d);
    if (i32x4.bitmask(rises) != 15 || !(all & ALIVE)) break;
    v128.store(nodes, (before = listed));
    v128.store(nodes + toGenerations, gather(generation, a, b, c, d));
  }
  return entry;
}

/**
 * Adds the live nodes of a list, which is not empty, to the `kept` entries, and returns how many there
 * are then. `given` has their radii, or is 0. A repeat keeps its largest radius.
 * Once the nodes stop ascending, `shared.work` holds each one's place, through the calls of one `build`.
 */
export function addEntries(
  nodes: usize,
  generations: usize,
  radii: usize,
  kept: i32,
  list: usize,
  count: i32,
  given: usize,
): i32 {
  const end = list + (count << 2);
  let entry = list;
  if (!kept || areAscending) {
    const last = kept ? getInt(nodes, kept - 1) : -1;
    entry = addAscending(nodes + (kept << 2), generations - nodes, list, end, last);
    if (given) memory.copy(radii + (kept << 2), given, entry - list);
    kept += (<i32>(entry - list)) >> 2;
    if ((areAscending = entry == end)) return kept;
    claim(shared.work, Holder.Entries);
    for (let place = 0; place < kept; place++) setInt(shared.work, getInt(nodes, place), place);
  }
  const flags = held(column.flags);
  const generation = held(column.generation);
  const places = held(claimed(shared.work, Holder.Entries));
  do {
    const node = load<i32>(entry);
    if (!(getByte(flags, node) & ALIVE)) continue;
    // `work` is never cleared: a place counts only if the entry there agrees.
    const place = getInt(places, node);
    if (<u32>place < <u32>kept) {
      if (getInt(nodes, place) == node) {
        if (given)
          setFloat(radii, place, max(load<f32>(given + entry - list), getFloat(radii, place)));
        continue;
      }
    }
    setInt(places, node, kept);
    setInt(nodes, kept, node);
    setInt(generations, kept, getInt(generation, node));
    if (given) setFloat(radii, kept, load<f32>(given + entry - list));
    kept++;
  } while ((entry += 4) < end);
  return kept;
}
