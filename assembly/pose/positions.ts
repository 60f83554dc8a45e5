// The world positions of a list's nodes: each displayed position, through what the node inherits.

import { gather, getByte, getInt, getSplat, hasFlag, parentOf } from "../abi/access";
import { ALIVE, BLENDED, TICK_REST } from "../abi/constants";
import { column, is3d, previous } from "../abi/layout";
import { displayedCoordinate, isBetweenTicks } from "../local/ticks";
import { add, dot, mul, sub, zipHigh, zipLow } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { freshen, freshenParents } from "../propagate/read";

function writeOne(node: i32, out: usize): void {
  let position = f32x4.splat(NaN);
  if (hasFlag(node, ALIVE)) {
    const matrix = inheritedMatrix(node);
    const x = f32x4.splat(displayedCoordinate(column.x, previous.x, node));
    const y = f32x4.splat(displayedCoordinate(column.y, previous.y, node));
    position = dot(axisOf(matrix, 0, is3d), x, axisOf(matrix, 1, is3d), y);
    if (is3d) {
      const z = f32x4.splat(displayedCoordinate(column.z, previous.z, node));
      position = add(position, mul(axisOf(matrix, 2, true), z));
    }
    position = add(position, originOf(matrix, is3d));
  }
  v128.store64_lane(out, position, 0);
  if (is3d) v128.store32_lane(out, position, 2, 8);
}

/** One coordinate of four nodes, which are all blended or all not. */
@inline
function shown(now: usize, before: usize, blends: bool, a: i32, b: i32, c: i32, d: i32): v128 {
  const lanes = gather(now, a, b, c, d);
  if (!blends) return lanes;
  const change = sub(lanes, gather(before, a, b, c, d));
  return sub(lanes, mul(change, getSplat(column.state, TICK_REST)));
}

/** One row of a 3D matrix, times four points. */
@inline
function rowTimes(row: usize, x: v128, y: v128, z: v128): v128 {
  const flat = dot(getSplat(row, 0), x, getSplat(row, 4), y);
  return add(add(flat, mul(getSplat(row, 8), z)), getSplat(row, 12));
}

/**
 * Gives the bits of `writeOne`, four at a time, while the nodes are children of `parent` that inherit
 * everything and are blended alike. Returns where in the list it stopped.
 */
function writeSiblings(list: usize, end: usize, parent: i32, out: usize): usize {
  const telling = ALIVE | INHERITS_PART | (isBetweenTicks() ? BLENDED : 0);
  const matrix = worldOf(parent);
  const wanted = i32x4.splat(parent);
  const flags = column.flags;
  const xs = column.x;
  const ys = column.y;
  const parentColumn = column.parent;
  for (; list + 16 <= end; list += 16) {
    const a = getInt(list, 0);
    const b = getInt(list, 1);
    const c = getInt(list, 2);
    const d = getInt(list, 3);
    const parents = gather(parentColumn, a, b, c, d);
    if (v128.any_true(v128.xor(parents, wanted))) break;
    const first = getByte(flags, a);
    const kind = ALIVE | (first & telling & BLENDED);
    const odd = (first ^ kind) | (getByte(flags, b) ^ kind) | (getByte(flags, c) ^ kind);
    if ((odd | (getByte(flags, d) ^ kind)) & telling) break;
    const x = shown(xs, previous.x, kind != ALIVE, a, b, c, d);
    const y = shown(ys, previous.y, kind != ALIVE, a, b, c, d);
    if (is3d) {
      const z = shown(column.z, previous.z, kind != ALIVE, a, b, c, d);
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
      const worldX = add(dot(getSplat(matrix, 0), x, getSplat(matrix, 2), y), getSplat(matrix, 4));
      const worldY = add(dot(getSplat(matrix, 1), x, getSplat(matrix, 3), y), getSplat(matrix, 5));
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
  freshenParents(entry, (<i32>(end - entry)) >> 2);
  while (entry < end) {
    const stop = min(entry + 16, end);
    for (; entry < stop; entry += 4) writeOne(load<i32>(entry), out + (entry - list) * axes);
    if (entry < end) {
      entry = writeSiblings(entry, end, parentOf(load<i32>(entry)), out + (entry - list) * axes);
    }
  }
}
