// The stream: stale 2D leaves go from their inputs and their parents' world matrices straight to their
// quads, four at a time. No matrix is stored, and they stay stale. The bits are those of a pass.

import { gather, getLanes, getInt, getSplat, parentOf, setByte, setLanes } from "../abi/access";
import { BLENDED, GROUP } from "../abi/constants";
import { column, scratch, trait } from "../abi/layout";
import { ALL_BLOCKS, anyWith, lowestSlot } from "../abi/masks";
import { pivoted } from "../local/flat";
import { skewBits } from "../local/inputs";
import { findLocals, recordOf } from "../local/scattered";
import { blendPositions2d, displayed, isBetweenTicks } from "../local/ticks";
import { AFFINE_BYTES } from "../math/affine";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { sincosGroup, SINES_BYTES } from "../math/trig";
import { writeQuadLanes, writeQuadLanesInside } from "./keep";
import { childrenIn, UNUSUAL } from "./summaries";

/** The world matrices of four parents, as a vector for each of their six entries. */
const PARENTS_BYTES = 6 * 16;

function loadParents(out: usize, p0: i32, p1: i32, p2: i32, p3: i32): void {
  if ((p0 ^ p1) | (p0 ^ p2) | (p0 ^ p3)) {
    for (let i = 0; i < 6; i++)
      setLanes(out, 4 * i, gather(column.world + 4 * i, 6 * p0, 6 * p1, 6 * p2, 6 * p3));
    return;
  }
  const world = matrixAt(column.world, p0, false);
  for (let i = 0; i < 6; i++) setLanes(out, 4 * i, getSplat(world, i));
}

/** One row of the parents' matrices at `above`, 0 or 1, times a vector in each lane. */
@inline
function rowTimes(above: usize, row: i32, x: v128, y: v128): v128 {
  return dot(v128.load(above + 16 * row, 0), x, v128.load(above + 16 * row, 32), y);
}

/**
 * The displayed positions are at `moved`, and the rest of the poses at `posed`. With the constant `hopes`
 * it gives no verdicts, and returns whether all is plainly in view.
 */
@inline
function writeGroup(
  group: i32,
  moved: i32,
  posed: i32,
  step: i32,
  out: usize,
  hasRigs: bool,
  hopes: bool,
): bool {
  const xs = column.x + ((moved - group) << 2);
  const ys = column.y + ((moved - group) << 2);
  const scalesX = column.scaleX + ((posed - group) << 2);
  const scalesY = column.scaleY + ((posed - group) << 2);
  let sines = scratch.groupSines;
  let above = scratch.records;
  let inside = i32x4.splat(-1);
  let first = group;
  do {
    const sin = v128.load(sines, 0);
    const cos = v128.load(sines, 16);
    const scaleX = getLanes(scalesX, first);
    const scaleY = getLanes(scalesY, first);
    const localA = mul(cos, scaleX);
    const localB = mul(sin, scaleX);
    const localC = mul(sub(zero(), sin), scaleY);
    const localD = mul(cos, scaleY);
    let localX = getLanes(xs, first);
    let localY = getLanes(ys, first);
    if (trait.pivotsAtAnchor) {
      localX = pivoted(first, 0, localX, localA, localC);
      localY = pivoted(first, 0, localY, localB, localD);
    }
    const parentA = v128.load(above, 0);
    const parentC = v128.load(above, 32);
    const a = dot(parentA, localA, parentC, localB);
    const c = dot(parentA, localC, parentC, localD);
    const x = add(dot(parentA, localX, parentC, localY), v128.load(above, 64));
    const parentB = v128.load(above, 16);
    const parentD = v128.load(above, 48);
    const b = dot(parentB, localA, parentD, localB);
    const d = dot(parentB, localC, parentD, localD);
    const y = add(dot(parentB, localX, parentD, localY), v128.load(above, 80));
    if (hopes) inside = v128.and(inside, writeQuadLanesInside(out, first, a, b, c, d, x, y));
    else
      setByte(
        scratch.verdicts,
        (first & 63) >> 2,
        writeQuadLanes(out, first, true, hasRigs, a, b, c, d, x, y),
      );
    sines += SINES_BYTES;
    above += step;
    out += 4 * AFFINE_BYTES;
  } while ((first += 4) & 63);
  return i32x4.all_true(inside);
}

function writeGroupInside(group: i32, moved: i32, posed: i32, step: i32, out: usize): bool {
  return writeGroup(group, moved, posed, step, out, false, true);
}

/** `writeQuadLanes` for a group, of which `slots` count. Returns false, with nothing done, unless all is plain. */
export function streamGroup(group: i32, slots: u64, out: usize, hasRigs: bool): bool {
  if (anyWith(column.flags + group, UNUSUAL)) return false;
  let moved = group;
  let posed = group;
  if (isBetweenTicks() && anyWith(column.flags + group, BLENDED)) {
    moved = scratch.poseSlot;
    if (blendPositions2d(group)) posed = displayed(group, ALL_BLOCKS, true);
  }
  let unusual = sincosGroup(scratch.groupSines, column.angle + (posed << 2));
  for (let first = group; first < group + GROUP; first += 16) {
    unusual = v128.or(unusual, v128.or(skewBits(first, 0), skewBits(first, 4)));
    unusual = v128.or(unusual, v128.or(skewBits(first, 8), skewBits(first, 12)));
  }
  if (v128.any_true(unusual)) return false;

  const parent = parentOf(lowestSlot(group, slots));
  const step = slots & ~childrenIn(group, parent) ? PARENTS_BYTES : 0;
  if (!step) loadParents(scratch.records, parent, parent, parent, parent);
  for (let n = group, above = scratch.records; step && n < group + GROUP; n += 4, above += step)
    loadParents(above, parentOf(n), parentOf(n + 1), parentOf(n + 2), parentOf(n + 3));
  // Where the broad phase has kept all 64, they are mostly all in view.
  if (slots == u64.MAX_VALUE && !hasRigs && writeGroupInside(group, moved, posed, step, out))
    v128.store(scratch.verdicts, i8x16.splat(15));
  else writeGroup(group, moved, posed, step, out, hasRigs, false);
  return true;
}

/** The same for the nodes in `scratch.batch`, up to the address `end`. */
export function streamBatch(end: usize, out: usize, hasRigs: bool): bool {
  if (findLocals(end, UNUSUAL)) return false;
  const above = scratch.frame;
  let verdict = scratch.verdicts;
  let entry = scratch.batch;
  let loaded = i32x4.splat(-2);
  do {
    const p0 = parentOf(getInt(entry, 0));
    const p1 = parentOf(getInt(entry, 1));
    const p2 = parentOf(getInt(entry, 2));
    const p3 = parentOf(getInt(entry, 3));
    if (v128.any_true(v128.xor(loaded, i32x4(p0, p1, p2, p3)))) loadParents(above, p0, p1, p2, p3);
    loaded = i32x4(p0, p1, p2, p3);
    const m = recordOf(entry);
    const a = rowTimes(above, 0, m.a, m.b);
    const c = rowTimes(above, 0, m.c, m.d);
    const x = add(rowTimes(above, 0, m.x, m.y), v128.load(above, 64));
    const b = rowTimes(above, 1, m.a, m.b);
    const d = rowTimes(above, 1, m.c, m.d);
    const y = add(rowTimes(above, 1, m.x, m.y), v128.load(above, 80));
    store<u8>(verdict++, writeQuadLanes(out, <i32>entry, false, hasRigs, a, b, c, d, x, y));
    out += 4 * AFFINE_BYTES;
  } while ((entry += 16) < end);
  return true;
}
