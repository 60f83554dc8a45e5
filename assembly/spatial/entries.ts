// Filling the arrays of an index's entries, which src/spatial/entries.ts lays out and keeps.

import { getByte, getFloat, getInt, held, setFloat, setInt } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { column, shared } from "../abi/layout";

/**
 * Adds the live nodes of a list, which is not empty, to the `kept` entries, and returns how many there
 * are then. `given` has their radii, or is 0. A repeat keeps its largest radius.
 * `shared.work` holds each node's place, through the calls of one `build`.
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
  const flags = held(column.flags);
  const generation = held(column.generation);
  const places = held(shared.work);
  const end = list + (count << 2);
  let entry = list;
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
