// The exact test of up to 64 nodes against a rectangle. All of their quads are written after those that have
// been kept, and then the gaps are closed.

import { getFloat, getInt, hasDrawFlag, uses } from "../abi/access";
import { RIGGED, USES_RIGS } from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { anyWith, blocksOf } from "../abi/masks";
import { AFFINE_BYTES, copyAffine } from "../math/affine";
import { add, areFinite, highHalves, sub, writeRun } from "../math/lanes";
import { originOf, worldOf } from "../math/matrices";
import { measure } from "./bounds";
import { findOperands, mayOverflow } from "./operands";
import { spansArea } from "./quad";
import { partsRadius, stretchOf } from "./spheres";
import { thin, writeFresh, writeStreamed } from "./write";

/** Whether a square around a rigged node's quads meets the view. Their boxes may reach out of a circle. */
function rigMeets(node: i32, written: usize): bool {
  const world = is3d ? worldOf(node) : written;
  const across = abs(getFloat(column.width, node)) * (abs(getFloat(column.anchorX, node)) + 1);
  const up = abs(getFloat(column.height, node)) * (abs(getFloat(column.anchorY, node)) + 1);
  // A size that is not a number spoils only the node's own quad.
  const own = f32x4.splat((across + up) * stretchOf(world));
  const radius = f32x4.pmax(f32x4.splat(partsRadius(node, world)), own);
  const origin = originOf(world, is3d);
  const reaches = f32x4.ge(add(origin, radius), v128.load64_zero(shared.view, 0));
  const begins = f32x4.le(sub(origin, radius), v128.load64_zero(shared.view, 8));
  return (i32x4.bitmask(v128.and(reaches, begins)) & 3) == 3;
}

/** Lists the first `count` nodes, and may write eight more. */
@inline
function listFirst(list: usize, group: i32, count: i32): void {
  const end = list + (count << 2);
  if (group < 0) {
    for (let from = scratch.batch; list < end; list += 16, from += 16)
      v128.store(list, v128.load(from));
    return;
  }
  writeRun(list, group, count);
}

/**
 * Selects some `entries`: slots of `group`, or for −1 places in `scratch.batch`. Keeps those that are open and
 * meet the view, adds them to `shared.list`, and returns the new count.
 */
export function keepEntries(
  group: i32,
  entries: u64,
  streams: bool,
  quads: usize,
  count: i32,
): i32 {
  const hasRigs = uses(USES_RIGS) && (group < 0 || anyWith(column.drawFlags + group, RIGGED));
  const written = quads ? quads + count * AFFINE_BYTES : shared.chunk;
  findOperands(group, entries, streams, hasRigs);
  let kept =
    entries &
    (streams ? writeStreamed(written, blocksOf(entries)) : writeFresh(written, blocksOf(entries)));
  for (let left = kept & thin; left; left &= left - 1) {
    const edges = v128.load(written + <i32>ctz(left) * AFFINE_BYTES);
    if (!areFinite(edges) || !spansArea(edges, highHalves(edges, edges))) kept ^= left & -left;
  }
  for (let left = is3d && mayOverflow() ? kept : 0; left; left &= left - 1) {
    const node = group < 0 ? getInt(scratch.batch, <i32>ctz(left)) : group + <i32>ctz(left);
    if (!measure(worldOf(node), node)) kept ^= left & -left;
  }
  for (let left = hasRigs ? entries ^ kept : 0; left; left &= left - 1) {
    const entry = <i32>ctz(left);
    const node = group < 0 ? getInt(scratch.batch, entry) : group + entry;
    if (hasDrawFlag(node, RIGGED) && rigMeets(node, written + entry * AFFINE_BYTES))
      kept |= left & -left;
  }
  // Those before the first gap are where they belong.
  const list = shared.list + (count << 2);
  const placed = <i32>ctz(~kept);
  const batch = scratch.batch;
  listFirst(list, group, placed);
  count += <i32>popcnt(kept);
  if (!(kept &= kept + 1)) return count;
  let out = written + placed * AFFINE_BYTES;
  let place = list + (placed << 2);
  do {
    const entry = <i32>ctz(kept);
    store<i32>(place, group < 0 ? getInt(batch, entry) : group + entry);
    copyAffine(out, written + entry * AFFINE_BYTES);
    out += AFFINE_BYTES;
    place += 4;
  } while ((kept &= kept - 1));
  return count;
}
