// The world positions of a list's nodes: each displayed position, through what the node inherits.

import {
  gather,
  gatherListed,
  getByte,
  getLanes,
  getInt,
  getSplat,
  hasFlag,
  held,
  parentOf,
} from "../abi/access";
import { ALIVE, BLENDED, TICK_REST } from "../abi/constants";
import { column, is3d, previous } from "../abi/layout";
import { displayedPosition, isBetweenTicks, positionBetween } from "../local/ticks";
import { add, CONSECUTIVE, dot, mul, zipHigh, zipLow } from "../math/lanes";
import { applyAxes, originOf, worldOf } from "../math/matrices";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { freshen, freshenParents } from "../propagate/read";

function writeOne(node: i32, out: usize): void {
  let position = f32x4.splat(NaN);
  if (hasFlag(node, ALIVE)) {
    const matrix = inheritedMatrix(node);
    position = add(applyAxes(matrix, displayedPosition(node), is3d), originOf(matrix, is3d));
  }
  v128.store64_lane(out, position, 0);
  if (is3d) v128.store32_lane(out, position, 2, 8);
}

/** One row of a 3D matrix, times four points. */
@inline
function rowTimes(row: usize, x: v128, y: v128, z: v128): v128 {
  const flat = dot(getSplat(row, 0), x, getSplat(row, 4), y);
  return add(add(flat, mul(getSplat(row, 8), z)), getSplat(row, 12));
}

/** `now`, less the rest of the tick's share of how far the four nodes at `list` have come from `before`. */
@inline
function blended(now: v128, before: usize, list: usize): v128 {
  return positionBetween(now, gatherListed(before, list), getSplat(column.state, TICK_REST));
}

/**
 * Gives the bits of `writeOne`, four at a time, while the nodes are children of `parent` that inherit
 * everything and are blended alike. It is several times as fast. Returns where in the list it stopped.
 */
function writeSiblings(list: usize, end: usize, parent: i32, out: usize): usize {
  const telling = ALIVE | INHERITS_PART | (isBetweenTicks() ? BLENDED : 0);
  const blends = held(getByte(column.flags, load<i32>(list)) & telling & BLENDED);
  const tellings = held(telling * 0x01010101);
  const kinds = held((ALIVE | blends) * 0x01010101);
  const matrix = held(worldOf(parent));
  const wanted = held(i32x4.splat(parent));
  const wide = held(<i32>is3d);
  const flags = held(column.flags);
  const xs = held(column.x);
  const ys = held(column.y);
  const parentColumn = held(column.parent);
  const steps = v128.load(CONSECUTIVE);
  const xToX = getSplat(matrix, 0);
  const xToY = getSplat(matrix, 1);
  const yToX = getSplat(matrix, 2);
  const yToY = getSplat(matrix, 3);
  const originX = getSplat(matrix, 4);
  const originY = getSplat(matrix, 5);
  for (end -= 16; list <= end; list += 16) {
    const a = getInt(list, 0);
    let x: v128, y: v128, parents: v128, bytes: i32;
    // Not gathering nodes that are in a row saves a fourteenth of `getWorldPositions`.
    if (i32x4.bitmask(i32x4.eq(v128.load(list), i32x4.add(v128.load32_splat(list), steps))) == 15) {
      x = getLanes(xs, a);
      y = getLanes(ys, a);
      parents = getLanes(parentColumn, a);
      bytes = load<i32>(flags + a);
    } else {
      const b = getInt(list, 1);
      const c = getInt(list, 2);
      const d = getInt(list, 3);
      x = gather(xs, a, b, c, d);
      y = gather(ys, a, b, c, d);
      parents = gather(parentColumn, a, b, c, d);
      bytes =
        getByte(flags, a) |
        (getByte(flags, b) << 8) |
        (getByte(flags, c) << 16) |
        (getByte(flags, d) << 24);
    }
    if (i32x4.bitmask(i32x4.eq(parents, wanted)) != 15) break;
    if ((bytes & tellings) != kinds) break;
    if (blends) {
      x = blended(x, previous.x, list);
      y = blended(y, previous.y, list);
    }
    if (wide) {
      let z = gatherListed(column.z, list);
      if (blends) z = blended(z, previous.z, list);
      const worldX = rowTimes(matrix, x, y, z);
      const worldY = rowTimes(matrix + 4, x, y, z);
      const worldZ = rowTimes(matrix + 8, x, y, z);
      const low = zipLow(worldX, worldY);
      const high = zipHigh(worldX, worldY);
      const middle = v128.shuffle<f32>(low, high, 3, 3, 4, 5);
      v128.store(out, v128.shuffle<f32>(low, worldZ, 0, 1, 4, 2));
      v128.store(out, v128.shuffle<f32>(middle, worldZ, 0, 5, 2, 3), 16);
      v128.store(out, v128.shuffle<f32>(high, worldZ, 6, 2, 3, 7), 32);
      out += 48;
    } else {
      const worldX = add(dot(xToX, x, yToX, y), originX);
      const worldY = add(dot(xToY, x, yToY, y), originY);
      v128.store(out, zipLow(worldX, worldY));
      v128.store(out, zipHigh(worldX, worldY), 16);
      out += 32;
    }
  }
  return list;
}

/** Writes two floats for each entry, or three in 3D: NaN for a free slot or −1. May run a pass. */
export function worldPositions(list: usize, count: i32, out: usize): void {
  if (!count) return;
  const axes = is3d ? 3 : 2;
  const end = list + (count << 2);
  // Most lists have one parent, and then need no search for the others.
  const parent = parentOf(load<i32>(list));
  freshen(parent);
  let entry = writeSiblings(list, end, parent, out);
  if (entry < end) freshenParents(entry, (<i32>(end - entry)) >> 2);
  while (entry < end) {
    const stop = min(entry + 16, end);
    for (; entry < stop; entry += 4) writeOne(load<i32>(entry), out + (entry - list) * axes);
    if (entry < end)
      entry = writeSiblings(entry, end, parentOf(load<i32>(entry)), out + (entry - list) * axes);
  }
}
