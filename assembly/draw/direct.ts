// The selection of a direct pack (see runs.ts), from the inputs straight to quads and colours.
//
// Four runs go side by side, so that a record of abi/fours.ts has the same member of each, and its
// parents are in an earlier record. The nodes stay as stale as they were.

import { gather, getInt, held, setInt, slotEnd, uses } from "../abi/access";
import { addBit, clearBits, getBits } from "../abi/bits";
import {
  BOUNDED,
  FOUR_BYTES,
  FOURS,
  GROUP,
  HIDDEN,
  SLOT_BITS,
  USES_COLORS,
  USES_HIDDEN,
} from "../abi/constants";
import { ABOVE_RUNS, Four, lanesHaving } from "../abi/fours";
import { column, scratch, shared, trait } from "../abi/layout";
import { lowestSlot, slotsWithBit } from "../abi/masks";
import { beginColors, findColors, loadColors } from "../derive/colors";
import { isCollapsed } from "../derive/singular";
import { findLocals } from "../local/scattered";
import { AFFINE_BYTES, copyAffine, storeFourAffine } from "../math/affine";
import { areFinite, highHalves, mul, zero } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { findWorlds, loadWorlds } from "../propagate/fours";
import { arePlainlyOpen, cornerFromAnchor, meetsAlong, spansArea } from "./quad";
import { pauseRuns } from "./runs";
import { putSides } from "./view";

/** The row is drawn once it has this many records, while it is still in the nearest cache. */
const FULL_ROW = 24;

/** So much waste is put up with, beyond a quarter of the work. */
const SOME_WASTE = 256;

/** The work, in records, that has gone on the others, on unusual nodes, and on runs of differing lengths or parents. */
let waste = 0;

function judgeUnusual(four: Four, end: Four): void {
  do {
    for (let lanes = four.unusualLanes; lanes; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      waste++;
      setInt(four.address + offsetof<Four>("lost"), lane, -(<i32>isCollapsed(four.node(lane))));
    }
  } while ((four = four.after()) != end);
}

/** Keeps those of some lanes whose quads, though thin, have area. */
function keepThin(four: Four, lanes: i32): void {
  do {
    const quad = matrixAt(four.address, ctz(lanes), false);
    const edges = v128.load(quad);
    if (areFinite(edges) && spansArea(edges, highHalves(edges, edges)))
      setInt(four.address + offsetof<Four>("kept"), ctz(lanes), -1);
  } while ((lanes &= lanes - 1));
}

/** Replaces each record's matrices with four quads in a row, and notes which are drawn. */
function findQuads(four: Four, end: Four): void {
  do {
    const n0 = four.node(0);
    const n1 = four.node(1);
    const n2 = four.node(2);
    const n3 = four.node(3);
    const width = gather(column.width, n0, n1, n2, n3);
    let shown = v128.andnot(f32x4.ne(width, zero()), four.lost);
    if (uses(USES_HIDDEN)) {
      const flags = four.readBytes(column.drawFlags);
      shown = v128.andnot(shown, lanesHaving(flags, HIDDEN));
    }
    if (!v128.any_true(shown)) {
      four.kept = shown;
      continue;
    }
    const height = gather(column.height, n0, n1, n2, n3);
    const ux = mul(four.a, width);
    const uy = mul(four.b, width);
    const vx = mul(four.c, height);
    const vy = mul(four.d, height);
    let x = four.x;
    let y = four.y;
    if (!trait.pivotsAtAnchor) {
      const anchorX = gather(column.anchorX, n0, n1, n2, n3);
      const anchorY = gather(column.anchorY, n0, n1, n2, n3);
      x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
      y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
    }
    shown = v128.and(shown, meetsAlong(scratch.axes, x, ux, vx));
    shown = v128.and(shown, meetsAlong(scratch.axes + 16, y, uy, vy));
    const open = arePlainlyOpen(ux, uy, vx, vy);
    storeFourAffine(four.address, ux, uy, vx, vy, x, y);
    four.kept = v128.and(shown, open);
    const thin = i32x4.bitmask(v128.andnot(shown, open));
    if (thin) keepThin(four, thin);
  } while ((four = four.after()) != end);
}

/** Writes four runs, one after another, from position `count`. Returns it past those that are drawn. */
@inline
function writeRuns(first: usize, end: usize, count: i32): i32 {
  const toColors = held(shared.colors - shared.list);
  let index = shared.list + (count << 2);
  let quad = matrixAt(shared.quads, count, false);
  for (let lane = 0; lane < 4; lane++) {
    let at = first + (lane << 2);
    const toQuad = lane * (AFFINE_BYTES - 4);
    do {
      if (!load<i32>(at, offsetof<Four>("kept"))) continue;
      copyAffine(quad, at + toQuad);
      store<i32>(index, load<i32>(at, offsetof<Four>("nodes")));
      store<i32>(index + toColors, load<i32>(at, offsetof<Four>("flags")));
      index += 4;
      quad += AFFINE_BYTES;
    } while ((at += FOUR_BYTES) < end);
  }
  return <i32>((index - shared.list) >> 2);
}

/** Draws the row up to `end`. Its runs start at the records that `scratch.batch` lists. */
function drawRow(end: Four, count: i32, colors: bool): i32 {
  const first = Four.at(0);
  if (end == first) return count;
  if (findLocals(first, end)) judgeUnusual(first, end);
  findWorlds(first, end);
  findQuads(first, end);
  if (colors) findColors(first, end);
  let entry = scratch.batch;
  do count = writeRuns(load<usize>(entry), load<usize>(entry, 4), count);
  while (load<Four>((entry += 4)) != end);
  return count;
}

/** Fills `length` records from `first` with the members of four runs. */
@inline
function addRuns(first: Four, length: i32, heads: v128, spans: v128, top: Four): void {
  const ones = i32x4.splat(-1);
  const start = i32x4.splat(<i32>first.address);
  const ends = i32x4.add(heads, spans);
  const end = first.after(length);
  let four = first;
  let members = heads;
  four.nodes = v128.or(heads, i32x4.eq(spans, zero()));
  four.parents = i32x4.splat(<i32>top.address);
  while ((four = four.after()) != end) {
    members = i32x4.sub(members, ones);
    const isThere = i32x4.gt_s(ends, members);
    four.nodes = v128.or(members, v128.xor(isThere, ones));
    const offsets = v128.and(i32x4.sub(four.read(column.parent), heads), isThere);
    four.parents = i32x4.add(start, i32x4.shl(offsets, ctz(FOUR_BYTES)));
  }
}

/**
 * Lists in `shared.picks`, ascending, the runs and the first `others` nodes that were there. Above the
 * bits of each slot is its length. Returns their end.
 */
function listRuns(others: i32): usize {
  clearBits(shared.kept);
  for (let i = 0; i < others; i++) addBit(shared.kept, getInt(shared.picks, i));
  let out = shared.picks;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const runs = getBits(shared.runs, group);
    let slots = runs | getBits(shared.kept, group);
    if (!slots) continue;
    const rigs = runs & slotsWithBit(column.drawFlags + group, BOUNDED);
    do {
      const node = lowestSlot(group, slots);
      const span = (rigs >> node) & 1 ? getInt(column.span, node) : 1;
      store<i32>(out, node | (span << SLOT_BITS));
      out += 4;
    } while ((slots &= slots - 1));
  }
  // Empty runs fill the last four.
  v128.store(out, i32x4.splat(load<i32>(out - 4) & ((1 << SLOT_BITS) - 1)));
  return out;
}

/** Makes `shared.kept` the set of the first `count` nodes of `shared.list`. */
function noteKept(count: i32): void {
  const kept = held(shared.kept);
  clearBits(kept);
  let slots: u64 = 0;
  for (let entry = shared.list, end = entry + (count << 2), last = 0; entry < end; entry += 4) {
    const node = load<i32>(entry);
    slots = select<u64>(slots, 0, node >> 6 == last) | ((<u64>1) << node);
    store<u64>(kept + ((last = node >> 6) << 3), slots);
  }
}

/**
 * `selectRange` for the runs, and for the first `others` picks, which are nodes that it has kept. With
 * `colors`, those are left in `shared.colors`.
 */
export function selectRuns(others: i32, colors: bool): i32 {
  const end = listRuns(others);
  const tints = colors && uses(USES_COLORS);
  const top = Four.at(ABOVE_RUNS);
  putSides();
  beginColors();
  top.nodes = i32x4.splat(-2);
  let count = 0;
  let work = 0;
  waste = others / 4;
  let row = Four.at(0);
  let starts = scratch.batch;
  store<Four>(starts, row);
  for (let pick = shared.picks; pick < end; pick += 16) {
    const spans = i32x4.shr_u(v128.load(pick), SLOT_BITS);
    const heads = v128.xor(v128.load(pick), i32x4.shl(spans, SLOT_BITS));
    const halves = i32x4.max_s(spans, highHalves(spans, spans));
    const length = max(i32x4.extract_lane(halves, 0), i32x4.extract_lane(halves, 1));
    work += length;
    if (v128.any_true(i32x4.ne(spans, i32x4.splat(length)))) waste += length;
    const parents = gather(
      column.parent,
      i32x4.extract_lane(heads, 0),
      i32x4.extract_lane(heads, 1),
      i32x4.extract_lane(heads, 2),
      i32x4.extract_lane(heads, 3),
    );
    const areNew = v128.any_true(v128.xor(parents, top.nodes));
    if (areNew || row.address > Four.at(min(FULL_ROW, FOURS - length)).address) {
      count = drawRow(row, count, tints);
      row = Four.at(0);
      starts = scratch.batch;
    }
    if (areNew) {
      waste += 2;
      top.nodes = parents;
      loadWorlds(top);
      if (tints) loadColors(top);
    }
    addRuns(row, length, heads, spans, top);
    store<Four>((starts += 4), (row = row.after(length)));
  }
  count = drawRow(row, count, tints);
  if (colors && !tints) memory.fill(shared.colors, 255, count << 2);
  if (waste > work / 4 + SOME_WASTE) pauseRuns();
  noteKept(count);
  return count;
}
