// Builds a tree of boxes over the entries, as constants.ts lays it out.

import { getFloat, getInt, setFloat, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { add, areFinite, mul, sub } from "../math/lanes";
import * as at from "./constants";
import { along, findFrame, sampleOf, SAMPLES } from "./frames";

const LEAF_BYTES: usize = 16 * 16;
/** A smaller cell keeps its parent's axes. */
const FRAMED_BYTES: usize = 16 * 64;
const FRAME_BYTES = 80;
const CELL_BYTES = 4 * at.CELL_WORDS;
/** From here on a cut halves the box, which no layout can put off for long. */
const SAMPLED_DEPTH = 40;

/** The tree's start, the end of what it has taken, and the end of its room. */
export let tree: usize;
let taken: usize;
let limit: usize;
/** The entries' radii, or 0 if all have `radius`. */
let radii: usize;
let radius: f32;

function enclose(cell: usize, start: usize, end: usize, frame: usize): void {
  let low = f32x4.splat(Infinity);
  let high = f32x4.neg(low);
  for (let point = start; point < end; point += 16) {
    let lanes = v128.load(point);
    if (frame)
      lanes = f32x4(
        <f32>along(frame, point),
        <f32>along(frame + 24, point),
        <f32>along(frame + 48, point),
        0,
      );
    low = f32x4.pmin(low, lanes);
    high = f32x4.pmax(high, lanes);
  }
  if (frame) {
    // More than the coordinates of a point, and of a query near it, are rounded by.
    const sizes = f32x4.pmax(f32x4.abs(low), f32x4.abs(high));
    const size =
      f32x4.extract_lane(sizes, 0) + f32x4.extract_lane(sizes, 1) + f32x4.extract_lane(sizes, 2);
    const pad = add(mul(sizes, f32x4.splat(1.3e-7)), f32x4.splat(size * 4e-15 + 1e-37));
    low = sub(low, pad);
    high = add(high, pad);
  }
  v128.store(cell, low);
  v128.store(cell, high, 4 * at.HIGH);
}

/** Cuts a cell across its longest side: moves the points before the cut to the front, and returns their end. */
function partition(cell: usize, start: usize, end: usize, frame: usize, depth: i32): usize {
  let side = 0;
  for (let other = 1; other < 3; other++) {
    const length = getFloat(cell, at.HIGH + other) - getFloat(cell, other);
    if (length > getFloat(cell, at.HIGH + side) - getFloat(cell, side)) side = other;
  }
  const low = <f64>getFloat(cell, side);
  const high = <f64>getFloat(cell, at.HIGH + side);
  // The mean of a few points, which far outliers seldom move.
  let cut: f64 = 0;
  for (let k = 0; k < SAMPLES; k++) cut += keyOf(sampleOf(k, start, end), frame, side) / SAMPLES;
  if (!(cut > low && cut < high) || depth > SAMPLED_DEPTH) cut = (low + high) / 2;
  let middle = start;
  // A block is compared before any of it moves, so that no branch depends on one point.
  for (let block = start; block < end; block += 16 * 32) {
    let before = 0;
    for (let point = min(block + 16 * 32, end); point > block;)
      before += before + <i32>(keyOf((point -= 16), frame, side) < cut);
    for (; before; before &= before - 1, middle += 16) {
      const point = block + (ctz(before) << 4);
      const moving = v128.load(point);
      v128.store(point, v128.load(middle));
      v128.store(middle, moving);
    }
  }
  return middle > start && middle < end ? middle : start + (((end - start) >> 1) & ~15);
}


@inline
function keyOf(point: usize, frame: usize, side: i32): f64 {
  return frame ? along(frame + 24 * side, point) : getFloat(point, side);
}

function grow(cell: usize, start: usize, end: usize, frame: usize, depth: i32): void {
  const hasRoom = taken + FRAME_BYTES + 2 * CELL_BYTES <= limit;
  const choosesAxes = hasRoom && end - start >= FRAMED_BYTES;
  enclose(cell, start, end, (frame = choosesAxes ? 0 : frame));
  const sides = sub(v128.load(cell, 4 * at.HIGH), v128.load(cell));
  if (choosesAxes && findFrame(taken, start, end, sides)) {
    enclose(cell, start, end, (frame = taken));
    taken += FRAME_BYTES;
  }
  let lowest = at.NO_NODE;
  let widest = max<f32>(radius, 0);
  let halves = tree;
  if (hasRoom && end - start > LEAF_BYTES) {
    const middle = partition(cell, start, end, frame, depth);
    const second = (halves = taken) + CELL_BYTES;
    taken += 2 * CELL_BYTES;
    grow(halves, start, middle, frame, depth + 1);
    grow(second, middle, end, frame, depth + 1);
    lowest = min(getInt(halves, at.LOWEST_NODE), getInt(second, at.LOWEST_NODE));
    widest = max(getFloat(halves, at.WIDEST_RADIUS), getFloat(second, at.WIDEST_RADIUS));
  } else {
    for (let point = start; point < end; point += 16) {
      lowest = min(lowest, getInt(shared.bulk + at.ENTRIES, getInt(point, 3)));
      if (radii) widest = max(widest, getFloat(radii, getInt(point, 3)));
    }
  }
  setInt(cell, at.LOWEST_NODE, lowest);
  setFloat(cell, at.WIDEST_RADIUS, widest);
  const addresses = i32x4(<i32>start, <i32>end, <i32>halves, <i32>(frame ? frame : tree));
  v128.store(cell, i32x4.shr_u(i32x4.sub(addresses, i32x4.splat(<i32>tree)), 2), 4 * at.START);
}

/**
 * Builds, from `start` up to at most `end`, the tree of those of the `count` entries at ENTRIES whose
 * position is finite. `only` is their radius, or negative if they have their own. Returns the tree's end.
 */
export function growTree(count: i32, only: f32, start: usize, end: usize): usize {
  const axes = is3d ? 3 : 2;
  const positions = shared.bulk + at.ENTRIES + 4 * count;
  tree = start;
  taken = start + CELL_BYTES;
  limit = end;
  radii = only < 0 ? positions + 4 * axes * count : 0;
  radius = only;
  for (let entry = 0; entry < count; entry++) {
    const position = positions + 4 * axes * entry;
    const lanes = f32x4.replace_lane(
      v128.load64_zero(position),
      2,
      is3d ? getFloat(position, 2) : 0,
    );
    v128.store(taken, i32x4.replace_lane(lanes, 3, entry));
    if (areFinite(lanes)) taken += 16;
  }
  grow(tree, tree + CELL_BYTES, taken, 0, 0);
  return taken;
}
