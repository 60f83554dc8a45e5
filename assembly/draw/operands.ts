// The arrays that write.ts reads, with an entry for each of up to 64 nodes. For a group they are mostly its
// part of the columns. For a batch of scattered nodes they are copies, each made by a short loop in which the
// cache misses overlap.

import {
  gather,
  gatherListed,
  getByte,
  getLanes,
  getInt,
  getSplat,
  setByte,
  setLanes,
} from "../abi/access";
import { BLENDED, GROUP, OPERANDS_BYTES, RIGGED, TICK_REST } from "../abi/constants";
import { column, is3d, previous, scratch, trait } from "../abi/layout";
import { slotsWhere } from "../abi/masks";
import { isBetweenTicks, positionBetween } from "../local/ticks";
import { AFFINE_BYTES, copyAffine } from "../math/affine";
import { add, dot, lanesHaving, lowHalves, mul, widenBytes, zero } from "../math/lanes";
import { matrixAt, worldOf } from "../math/matrices";
import { summaryAt } from "../propagate/summaries";

/** One array of floats. */
const ARRAY_BYTES = 4 * GROUP;
/** The world matrices of four parents, as a vector for each of their six entries. */
const PARENTS_BYTES = 6 * 16;

/** World matrices or, for nodes that are streamed, local ones. Only those have the next four. */
export let matrices: usize = 0;
export let xs: usize = 0;
export let ys: usize = 0;
export let parentMatrices: usize = 0;
/** From the parents of four nodes to those of the next four: 0 if all have the same. */
export let parentStep = 0;
export let widths: usize = 0;
export let heights: usize = 0;
export let anchorsX: usize = 0;
export let anchorsY: usize = 0;

/** The nodes are the slots of this group or, for −1, those in `scratch.batch`. */
let group = 0;
/** How many there are, rounded up to four. */
let count = 0;
/** The sum of the squares of their 3D matrices' columns. */
let squares = i32x4(0, 0, 0, 0);
/** The part of `scratch.operands` that is still free. */
let free: usize = 0;


@inline
function take(bytes: i32): usize {
  assert(free + bytes <= scratch.operands + OPERANDS_BYTES, "operands that overflow");
  return (free += bytes) - bytes;
}

function wordsOf(values: usize): usize {
  if (group >= 0) return values + (group << 2);
  const out = take(ARRAY_BYTES);
  const batch = scratch.batch;
  const end = count << 2;
  let at = 0;
  do v128.store(out + at, gatherListed(values, batch + at));
  while ((at += 16) < end);
  return out;
}

/** One loop for the four shares its loads of the batch. */
function gatherSizes(): void {
  let out = (widths = take(ARRAY_BYTES));
  heights = take(ARRAY_BYTES);
  anchorsX = take(ARRAY_BYTES);
  anchorsY = take(ARRAY_BYTES);
  let entry = scratch.batch;
  const end = entry + (count << 2);
  do {
    const n0 = getInt(entry, 0);
    const n1 = getInt(entry, 1);
    const n2 = getInt(entry, 2);
    const n3 = getInt(entry, 3);
    v128.store(out, gather(column.width, n0, n1, n2, n3));
    v128.store(out, gather(column.height, n0, n1, n2, n3), ARRAY_BYTES);
    v128.store(out, gather(column.anchorX, n0, n1, n2, n3), 2 * ARRAY_BYTES);
    v128.store(out, gather(column.anchorY, n0, n1, n2, n3), 3 * ARRAY_BYTES);
    out += 16;
  } while ((entry += 16) != end);
}

function bytesOf(values: usize): usize {
  if (group >= 0) return values + group;
  const out = take(GROUP);
  const end = count;
  let i = 0;
  do setByte(out, i, getByte(values, getInt(scratch.batch, i)));
  while (++i < end);
  return out;
}

/** Of a 3D matrix, this is what shows along z. */
function matricesOf(values: usize): usize {
  if (group >= 0 && !is3d) return matrixAt(values, group, false);
  const first = take(GROUP * AFFINE_BYTES);
  let out = first;
  let sum = zero();
  let entry = scratch.batch;
  const end = entry + (count << 2);
  do {
    if (is3d) {
      const world = worldOf(
        group < 0 ? load<i32>(entry) : group + ((<i32>(entry - scratch.batch)) >> 2),
      );
      const x = v128.load(world, 0);
      const y = v128.load(world, 16);
      const z = v128.load(world, 32);
      const origin = v128.load(world, 48);
      v128.store(out, lowHalves(x, y));
      v128.store64_lane(out, origin, 0, 16);
      sum = add(sum, add(dot(x, x, y, y), dot(z, z, origin, origin)));
    } else copyAffine(out, matrixAt(values, load<i32>(entry), false));
    out += AFFINE_BYTES;
  } while ((entry += 4) != end);
  squares = sum;
  return first;
}

/** Whether a 3D batch's numbers are so large that a quad may overflow along z, which write.ts ignores. */
export function mayOverflow(): bool {
  let sum = squares;
  for (let i = 0; i < count; i += 4) {
    const sizes = add(f32x4.abs(getLanes(widths, i)), f32x4.abs(getLanes(heights, i)));
    const anchors = add(f32x4.abs(getLanes(anchorsX, i)), f32x4.abs(getLanes(anchorsY, i)));
    sum = add(sum, dot(sizes, sizes, anchors, anchors));
  }
  return !i32x4.all_true(f32x4.lt(sum, f32x4.splat(1e24)));
}

function blendPositions(): void {
  const flags = bytesOf(column.flags);
  const nowX = xs;
  const nowY = ys;
  const thenX = wordsOf(previous.x);
  const thenY = wordsOf(previous.y);
  const x = (xs = take(ARRAY_BYTES));
  const y = (ys = take(ARRAY_BYTES));
  const rest = getSplat(column.state, TICK_REST);
  const end = count;
  let i = 0;
  do {
    const rests = v128.and(rest, lanesHaving(widenBytes(flags + i), BLENDED));
    setLanes(x, i, positionBetween(getLanes(nowX, i), getLanes(thenX, i), rests));
    setLanes(y, i, positionBetween(getLanes(nowY, i), getLanes(thenY, i), rests));
  } while ((i += 4) < end);
}

/** The parent of all the `entries`, or else −1, with that of each node at `parents`. */
function onlyParent(parents: usize, entries: u64): i32 {
  const parent = getInt(parents, <i32>ctz(entries));
  return entries & ~slotsWhere(parents, 0, parent) ? -1 : parent;
}

function findParents(entries: u64): void {
  const parents = wordsOf(column.parent);
  const isKnown = group >= 0 && !(entries & ~summaryAt(group).siblings);
  const only = isKnown ? summaryAt(group).parent : onlyParent(parents, entries);
  let out = (parentMatrices = take((GROUP / 4) * PARENTS_BYTES));
  parentStep = only < 0 ? PARENTS_BYTES : 0;
  if (only >= 0) {
    const world = worldOf(only);
    for (let i = 0; i < 6; i++) setLanes(out, 4 * i, getSplat(world, i));
    return;
  }
  for (let at = parents; at < parents + (count << 2); at += 16) {
    const p0 = 6 * getInt(at, 0);
    const p1 = 6 * getInt(at, 1);
    const p2 = 6 * getInt(at, 2);
    const p3 = 6 * getInt(at, 3);
    for (let i = 0; i < 6; i++, out += 16)
      v128.store(out, gather(column.world + 4 * i, p0, p1, p2, p3));
  }
}

/**
 * Gives each rigged node, along one axis, the length and anchor that make its quad its world matrix.
 * Returns the array of lengths, which that of anchors follows.
 */
function sizeRigs(flags: usize, lengths: usize, anchors: usize): usize {
  const out = take(2 * ARRAY_BYTES);
  const one = f32x4.splat(1);
  const end = count;
  let i = 0;
  do {
    const rigged = lanesHaving(widenBytes(flags + i), RIGGED);
    const length = getLanes(lengths, i);
    const anchor = getLanes(anchors, i);
    const pivot = trait.pivotsAtAnchor ? mul(anchor, length) : zero();
    setLanes(out, i, v128.bitselect(one, length, rigged));
    setLanes(out + ARRAY_BYTES, i, v128.bitselect(pivot, anchor, rigged));
  } while ((i += 4) < end);
  return out;
}

/** `entries` has a bit for each node that counts: a slot of the group `first`, or for −1 an entry of the batch. */
export function findOperands(first: i32, entries: u64, streams: bool, hasRigs: bool): void {
  group = first;
  count = (GROUP + 3 - <i32>clz(entries)) & ~3;
  free = scratch.operands;
  matrices = matricesOf(streams ? column.local : column.world);
  widths = column.width + (group << 2);
  heights = column.height + (group << 2);
  anchorsX = column.anchorX + (group << 2);
  anchorsY = column.anchorY + (group << 2);
  if (group < 0) gatherSizes();
  if (hasRigs) {
    const flags = bytesOf(column.drawFlags);
    widths = sizeRigs(flags, widths, anchorsX);
    heights = sizeRigs(flags, heights, anchorsY);
    anchorsX = widths + ARRAY_BYTES;
    anchorsY = heights + ARRAY_BYTES;
  }
  if (!streams) return;
  xs = wordsOf(column.x);
  ys = wordsOf(column.y);
  if (isBetweenTicks()) blendPositions();
  findParents(entries);
}
