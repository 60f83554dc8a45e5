// The entries of an index: four arrays, `stride` bytes apart. They hold the nodes, their generations,
// their radii, and then their positions, as two floats each or three. Node −1 pads them to whole vectors.

import { getFloat, getInt, hasFlag, setFloat, setInt } from "../abi/access";
import { ALIVE } from "../abi/constants";
import { column, shared } from "../abi/layout";

/**
 * Adds the live nodes of a list to the `kept` entries, without positions, and returns how many there
 * are then. A repeat keeps its largest radius. `work` holds each node's place from call to call.
 */
export function addEntries(
  entries: usize,
  stride: usize,
  kept: i32,
  list: usize,
  count: i32,
  radii: usize,
): i32 {
  const keptRadii = entries + 2 * stride;
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    if (!hasFlag(node, ALIVE)) continue;
    const radius = getFloat(radii, i);
    // `work` is never cleared: a place counts only if the entry there agrees.
    const place = getInt(shared.work, node);
    if (<u32>place < <u32>kept && getInt(entries, place) == node) {
      setFloat(keptRadii, place, max(radius, getFloat(keptRadii, place)));
      continue;
    }
    setInt(shared.work, node, kept);
    setInt(entries, kept, node);
    setInt(entries + stride, kept, getInt(column.generation, node));
    setFloat(keptRadii, kept++, radius);
  }
  for (let pad = kept; pad & 3; pad++) setInt(entries, pad, -1);
  return kept;
}
