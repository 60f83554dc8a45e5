// The narrow phase of a query: one pass in slot order keeps the candidates whose quads meet the view.
// A candidate that is still stale is a plain 2D leaf under a fresh parent, and is computed on the way.

import {
  gather,
  getLanes,
  getInt,
  hasDrawFlag,
  setByte,
  setInt,
  slotEnd,
  uses,
} from "../abi/access";
import {
  GROUP,
  HIDDEN,
  MATRIX_VIEW,
  RECT_VIEW,
  RIGGED,
  USES_HIDDEN,
  USES_RIGS,
} from "../abi/constants";
import { column, is3d, scratch, shared, trait } from "../abi/layout";
import {
  anyWith,
  blocksOf,
  dirtySlots,
  listSlots,
  liveSlots,
  lowestSlot,
  slotsWith,
} from "../abi/masks";
import { doubtCollapse } from "../derive/singular";
import { updateBatch } from "../local/scattered";
import { AFFINE_BYTES } from "../math/affine";
import { add, areFinite, highHalves, lowHalves, mul, zipHigh, zipLow } from "../math/lanes";
import { matrixAt, worldOf } from "../math/matrices";
import { updateWorld } from "../propagate/compose";
import { isClean } from "../propagate/refresh";
import { measure } from "./bounds";
import { candidatesIn, groupAfter } from "./candidates";
import { keepWritten, putSides, quadsFrom, writeQuadLanes, writeQuadLanesInside } from "./keep";
import { cornerFromAnchor, meetsAlong } from "./quad";
import { partsMeet } from "./spheres";
import { streamBatch, streamGroup } from "./stream";
import { boxMeetsRect, distanceOnRay, isInFrustum } from "./view";

/** With more candidates than this, a 2D group is streamed whole. Those of the others are gathered. */
const DENSE: u64 = 20;
/** While fewer than one slot in RARE has been kept, a CROWDED group is tested along x alone first. */
const CROWDED: u64 = 30;
const RARE = 32;

/** `writeQuadLanes` for the world matrices that are stored at `m0` to `m3`. */
@inline
function writeStored(
  out: usize,
  nodes: i32,
  inRow: bool,
  hasRigs: bool,
  m0: usize,
  m1: usize,
  m2: usize,
  m3: usize,
): i32 {
  // Where the y axis is the second half of a vector, and where the origin is the first.
  const axis = !inRow && is3d ? 8 : 0;
  const origin = !inRow && is3d ? 48 : 16;
  const abLow = zipLow(v128.load(m0), v128.load(m1));
  const abHigh = zipLow(v128.load(m2), v128.load(m3));
  const cdLow = zipHigh(v128.load(m0 + axis), v128.load(m1 + axis));
  const cdHigh = zipHigh(v128.load(m2 + axis), v128.load(m3 + axis));
  const originLow = zipLow(v128.load(m0 + origin), v128.load(m1 + origin));
  const originHigh = zipLow(v128.load(m2 + origin), v128.load(m3 + origin));
  return writeQuadLanes(
    out,
    nodes,
    inRow,
    hasRigs,
    lowHalves(abLow, abHigh),
    highHalves(abLow, abHigh),
    lowHalves(cdLow, cdHigh),
    highHalves(cdLow, cdHigh),
    lowHalves(originLow, originHigh),
    highHalves(originLow, originHigh),
    inRow,
  );
}

/** The slots of a fresh 2D group whose quads meet the view along x. This loop has no branch on the data. */
function slotsAcross(first: i32): u64 {
  let slots: u64 = 0;
  do {
    const m = matrixAt(column.world, first, false);
    const low = v128.shuffle<f32>(v128.load(m, 0), v128.load(m, 24), 0, 2, 4, 6);
    const high = v128.shuffle<f32>(v128.load(m, 48), v128.load(m, 72), 0, 2, 4, 6);
    const ux = mul(v128.shuffle<f32>(low, high, 0, 2, 4, 6), getLanes(column.width, first));
    const vx = mul(v128.shuffle<f32>(low, high, 1, 3, 5, 7), getLanes(column.height, first));
    const origins = gather(m + 16, 0, 6, 12, 18);
    const anchorX = getLanes(column.anchorX, first);
    const anchorY = getLanes(column.anchorY, first);
    const x = trait.pivotsAtAnchor ? origins : cornerFromAnchor(origins, ux, vx, anchorX, anchorY);
    slots = (slots >> 4) | ((<u64>i32x4.bitmask(meetsAlong(scratch.sides, x, ux, vx))) << 60);
  } while ((first += 4) & 63);
  return slots;
}

function writeFreshBlocks(group: i32, blocks: u64, out: usize): void {
  const worlds = matrixAt(column.world, group, false);
  do {
    const ahead = <i32>ctz(blocks);
    const m = worlds + ahead * AFFINE_BYTES;
    const to = out + ahead * AFFINE_BYTES;
    setByte(
      scratch.verdicts,
      ahead >> 2,
      writeStored(to, group + ahead, true, false, m, m + 24, m + 48, m + 72),
    );
  } while ((blocks &= blocks - 1));
}

/** `writeQuadLanesInside` for a whole fresh group. Returns whether all of it is plainly in view. */
function writeFreshInside(first: i32, out: usize): bool {
  let inside = i32x4.splat(-1);
  let m = matrixAt(column.world, first, false);
  do {
    const axes0 = v128.load(m, 0);
    const axes1 = v128.load(m, 24);
    const axes2 = v128.load(m, 48);
    const axes3 = v128.load(m, 72);
    const originLow = zipLow(v128.load(m, 16), v128.load(m, 40));
    const originHigh = zipLow(v128.load(m, 64), v128.load(m, 88));
    const lanes = writeQuadLanesInside(
      out,
      first,
      lowHalves(zipLow(axes0, axes1), zipLow(axes2, axes3)),
      highHalves(zipLow(axes0, axes1), zipLow(axes2, axes3)),
      lowHalves(zipHigh(axes0, axes1), zipHigh(axes2, axes3)),
      highHalves(zipHigh(axes0, axes1), zipHigh(axes2, axes3)),
      lowHalves(originLow, originHigh),
      highHalves(originLow, originHigh),
    );
    inside = v128.and(inside, lanes);
    m += 4 * AFFINE_BYTES;
    out += 4 * AFFINE_BYTES;
  } while ((first += 4) & 63);
  v128.store(scratch.verdicts, i8x16.splat(15));
  return i32x4.all_true(inside);
}

/** The z axis plus the origin of a 3D matrix, which its box does not show to be finite. */
@inline
function depthOf(matrix: usize): v128 {
  return add(v128.load(matrix, 32), v128.load(matrix, 48));
}

function writeFreshBatch(end: usize, out: usize): void {
  const hasRigs = uses(USES_RIGS);
  v128.store(end, v128.load32_splat(end - 4));
  let verdict = scratch.verdicts;
  let entry = scratch.batch;
  do {
    const m0 = worldOf(getInt(entry, 0));
    const m1 = worldOf(getInt(entry, 1));
    const m2 = worldOf(getInt(entry, 2));
    const m3 = worldOf(getInt(entry, 3));
    let lanes = writeStored(out, <i32>entry, false, hasRigs, m0, m1, m2, m3);
    if (is3d && !areFinite(add(add(depthOf(m0), depthOf(m1)), add(depthOf(m2), depthOf(m3))))) {
      for (let lane = 0; lane < 4; lane++)
        if (!areFinite(depthOf(worldOf(getInt(entry, lane))))) lanes &= ~(1 << lane);
    }
    store<u8>(verdict++, lanes);
    out += 4 * AFFINE_BYTES;
  } while ((entry += 16) < end);
}

/** Selects the nodes in `scratch.batch`, up to the address `end`: at least one, and at most 64. */
function selectBatch(end: usize, anyStale: bool, quads: usize, count: i32): i32 {
  const out = quadsFrom(quads, count);
  if (anyStale && !streamBatch(end, out, uses(USES_RIGS))) {
    // What is too unusual for the stream is computed where a pass would put it, and stays marked.
    updateBatch(end);
    for (let entry = scratch.batch; entry < end; entry += 4) {
      updateWorld(load<i32>(entry), false);
      doubtCollapse(load<i32>(entry));
    }
    anyStale = false;
  }
  if (!anyStale) writeFreshBatch(end, out);
  return keepWritten(-1, u64.MAX_VALUE >> (64 - ((end - scratch.batch) >> 2)), quads, count);
}


@inline
function shownIn(group: i32): u64 {
  const slots = candidatesIn(group);
  return uses(USES_HIDDEN) ? slots & ~slotsWith(column.drawFlags + group, HIDDEN) : slots;
}

function selectBoxes(quads: usize): i32 {
  putSides();
  let count = 0;
  let end = scratch.batch;
  let anyStale = false;
  // How many slots of crowded groups have been passed, and the count before the last dense group.
  let seen = -GROUP;
  let before = 0;
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    let slots = shownIn(group);
    const isStale = !isClean() && (slots & dirtySlots(group)) != 0;
    const hasRigs = uses(USES_RIGS) && anyWith(column.drawFlags + group, RIGGED);
    const isFresh = !is3d && !isStale && !hasRigs;
    if (isFresh && popcnt(slots) > CROWDED && count * RARE < (seen += GROUP))
      slots &= slotsAcross(group);
    if (!slots) continue;
    const isDense = isFresh
      ? popcnt(slots) > 2 * popcnt(blocksOf(slots))
      : !is3d && popcnt(slots) > DENSE;
    const room = isDense ? 0 : GROUP - <i32>popcnt(slots);
    if (end > scratch.batch + 4 * room) {
      count = selectBatch(end, anyStale, quads, count);
      end = scratch.batch;
      anyStale = false;
    }
    if (isDense) {
      const out = quadsFrom(quads, count);
      // After 64 that were all kept, the next are likely to be.
      const hopes = isFresh && slots == u64.MAX_VALUE && count - before == GROUP;
      before = count;
      if (isFresh && !(hopes && writeFreshInside(group, out)))
        writeFreshBlocks(group, blocksOf(slots), out);
      if (isFresh || streamGroup(group, slots, out, hasRigs)) {
        count = keepWritten(group, slots, quads, count);
        continue;
      }
    }
    end = listSlots(end, group, slots);
    if (isStale) anyStale = true;
  }
  return end > scratch.batch ? selectBatch(end, anyStale, quads, count) : count;
}

function meetsView(kind: i32, node: i32): bool {
  if (hasDrawFlag(node, RIGGED) && partsMeet(kind, node)) return true;
  if (!getInt(column.width, node)) return false;
  if (kind == RECT_VIEW) return measure(worldOf(node), node) && boxMeetsRect();
  return kind == MATRIX_VIEW ? isInFrustum(node) : distanceOnRay(node) >= 0;
}

/**
 * Lists the candidates that are kept in `shared.list`, and returns how many. Unless `quads` is 0, the
 * scene is 2D and the view a rectangle, and the matrices that take the unit square to their quads go there.
 */
export function selectCandidates(kind: i32, quads: usize): i32 {
  if (kind == RECT_VIEW && !(is3d && uses(USES_RIGS))) return selectBoxes(quads);
  let count = 0;
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    for (let slots = shownIn(group); slots; slots &= slots - 1) {
      setInt(shared.list, count, lowestSlot(group, slots));
      count += <i32>meetsView(kind, lowestSlot(group, slots));
    }
  }
  return count;
}

/** For `drawOrder`: lists in `shared.list` every node that is not hidden itself. Returns how many. */
export function listShown(): i32 {
  let end = shared.list;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const slots = liveSlots(group) & ~slotsWith(column.drawFlags + group, HIDDEN);
    if (slots) end = listSlots(end, group, slots);
  }
  return <i32>((end - shared.list) >> 2);
}
