// A grid without bounds, for many queries at once. It fills `shared.bulk` for one call.
//
// A coordinate is rounded to a whole number of steps, which wraps around, and a cell is 512 steps wide.
// The cell (x, y, z) is in bucket (x + side·y + side²·z) modulo the number of buckets. So the cells of
// a row are neighbours in the table, far outliers cost nothing, and the cells of a box that is at most
// `side` across never share a bucket.
//
// Throughout, a store whose address comes from a slow load has a loop to itself. Where speculative store
// bypass is off, as on many servers, every later load would wait for it.

import { gather } from "../abi/access";
import { GRID_ENTRIES } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { add, highHalves, sub, zero } from "../math/lanes";

export const CELL_BITS = 9;
export const CELL = 1 << CELL_BITS;
/** A candidate is the number of an entry, shifted by this, plus the number of its query. */
export const QUERY_BITS = 8;
export const BATCH = 1 << QUERY_BITS;

/** The start of the bulk area. The addresses ascend. */
@unmanaged
export class Grid {
  /** Adding this to a float64 leaves a whole number in its low bits, and the origin in mid-table. */
  whole: f64;
  /** Steps in a unit of the world. */
  scale: f32;
  /** No sorted entry has a larger radius. */
  widest: f32;
  /** How many entries there are. */
  count: i32;
  /** A power of two. */
  buckets: i32;
  side: i32;
  /** The arrays of the entries, after their nodes at GRID_ENTRIES. `radii` is 0 if all are the widest. */
  points: usize;
  radii: usize;
  /** By bucket, the low 16 bits of each entry's steps along x and y. A place is an address in here. */
  sorted: usize;
  /** From a place to its entry, as a candidate. In 3D, its steps along z are as far on again. */
  stride: usize;
  /** The place of each bucket's first entry. Then come four for what is left out, and empty ones. */
  table: usize;
  /** Working space for the sort, and then the candidates. */
  rest: usize;

  // The state of pairs.ts.
  /** Only listed nodes count whose radius is above the first, and up to the second. */
  least: f32;
  most: f32;
  /** Whether the scene is 2D, and each side has one radius. */
  isPlain: bool;
  /** The steps of work that are left. */
  credit: i32;
  /** Where in the window the batch starts, and how many of its planes of cells have been begun. */
  first: i32;
  planes: i32;
  /** What still waits: queries of two kinds, candidates from `undecided` on, and pairs. */
  irregulars: i32;
  chosen: i32;
  undecided: usize;
  candidatesEnd: usize;
  pairs: i32;
}


@inline
export function theGrid(): Grid {
  return changetype<Grid>(shared.bulk);
}

/** One coordinate of four packed positions. */
@inline
export function coordinates(points: usize, axis: i32, wide: bool): v128 {
  if (wide) return gather(points + 4 * axis, 0, 3, 6, 9);
  const low = v128.load(points);
  const high = v128.load(points, 16);
  return axis ? v128.shuffle<f32>(low, high, 1, 3, 5, 7) : v128.shuffle<f32>(low, high, 0, 2, 4, 6);
}

/**
 * Each lane in steps, wrong by at most 0.625. Beyond 2⁵¹ steps the result means nothing, but there only
 * equal floats are near each other.
 */
@inline
export function stepsOf(lanes: v128, scale: v128, whole: v128): v128 {
  const low = f64x2.mul(f64x2.promote_low_f32x4(lanes), scale);
  const high = f64x2.mul(f64x2.promote_low_f32x4(highHalves(lanes, lanes)), scale);
  return v128.shuffle<i32>(f64x2.add(low, whole), f64x2.add(high, whole), 0, 2, 4, 6);
}

/** The low halves of two sets of lanes, side by side. */
@inline
export function packSteps(x: v128, y: v128): v128 {
  return v128.shuffle<i16>(x, i32x4.shl(y, 16), 0, 9, 2, 11, 4, 13, 6, 15);
}

/** The lanes where `zeros` is a number, and the radius is above `least` and up to `most`. */
@inline
export function inBand(zeros: v128, radii: v128, least: v128, most: v128): v128 {
  return v128.and(f32x4.gt(add(zeros, radii), least), f32x4.le(radii, most));
}


@inline
export function cellsOf(steps: v128): v128 {
  return i32x4.shr_u(steps, CELL_BITS);
}

/** The first of the empty buckets, which are as many as a query of two cells each way reads. */
@inline
export function emptyBucket(): i32 {
  return theGrid().buckets + 4;
}

/** How many buckets such a query's last row is beyond its first. */
@inline
export function lastRow(): i32 {
  return theGrid().side * (is3d ? theGrid().side + 1 : 1);
}

/** Writes at `rest` the address of each entry's bucket, and `stride` and twice that on, its steps. */
function findHomes(least: f32): void {
  const grid = theGrid();
  const wide = is3d;
  const scale = f64x2.splat(grid.scale);
  const whole = f64x2.splat(grid.whole);
  const side = i32x4.splat(grid.side);
  const mask = i32x4.splat(grid.buckets - 1);
  const leftOut = i32x4.add(i32x4.splat(grid.buckets), i32x4(0, 1, 2, 3));
  const table = i32x4.splat(<i32>grid.table);
  const lows = f32x4.splat(least);
  const widest = f32x4.splat(grid.widest);
  const stride = grid.stride;
  let points = grid.points;
  let radii = grid.radii;
  let at = grid.rest;
  const end = at + 4 * grid.count;
  do {
    let x = coordinates(points, 0, wide);
    let y = coordinates(points, 1, wide);
    let zeros = add(sub(x, x), sub(y, y));
    x = stepsOf(x, scale, whole);
    y = stepsOf(y, scale, whole);
    v128.store(at + stride, packSteps(x, y));
    y = cellsOf(y);
    if (wide) {
      let z = coordinates(points, 2, true);
      zeros = add(zeros, sub(z, z));
      z = stepsOf(z, scale, whole);
      v128.store(at + 2 * stride, packSteps(z, zero()));
      y = i32x4.add(y, i32x4.mul(side, cellsOf(z)));
      points += 16;
    }
    points += 32;
    let sizes = widest;
    if (radii) sizes = v128.load((radii += 16) - 16);
    const homes = v128.and(i32x4.add(cellsOf(x), i32x4.mul(side, y)), mask);
    const isKept = inBand(zeros, sizes, lows, widest);
    v128.store(at, i32x4.add(table, i32x4.shl(v128.bitselect(homes, leftOut, isKept), 2)));
  } while ((at += 16) < end);
}


@inline
function countHome(home: usize): void {
  store<i32>(home, load<i32>(home) + 4);
}


@inline
function takePlace(at: usize): void {
  const home = load<usize>(at);
  const place = load<i32>(home) - 4;
  store<i32>(home, place);
  store<i32>(at, place);
}

/** Replaces each of the homes with a place, and fills the table. */
function findPlaces(homes: usize, end: usize): void {
  const grid = theGrid();
  const table = grid.table;
  memory.fill(table, 0, homes - table);
  let at = homes;
  do {
    countHome(load<usize>(at));
    countHome(load<usize>(at, 4));
    countHome(load<usize>(at, 8));
    countHome(load<usize>(at, 12));
  } while ((at += 16) < end);
  let total = i32x4.splat(<i32>grid.sorted);
  at = table;
  do {
    let sums = v128.load(at);
    sums = i32x4.add(sums, i64x2.shl(sums, 32));
    const lowPair = v128.shuffle<i32>(sums, sums, 1, 1, 1, 1);
    sums = i32x4.add(sums, v128.shuffle<i32>(zero(), lowPair, 2, 3, 4, 5));
    v128.store(at, i32x4.add(sums, total));
    total = i32x4.add(total, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  } while ((at += 16) < homes);
  at = homes;
  do {
    takePlace(at);
    takePlace(at + 4);
    takePlace(at + 8);
    takePlace(at + 12);
  } while ((at += 16) < end);
}

/** Scatters the steps, and the entries' numbers, to their places. */
function moveEntries(places: usize, end: usize, stride: usize): void {
  let entry = 0;
  let at = places;
  do {
    const a = load<usize>(at);
    const b = load<usize>(at, 4);
    const steps = at + stride;
    store<i32>(a, load<i32>(steps));
    store<i32>(b, load<i32>(steps, 4));
    store<i32>(a + stride, entry);
    store<i32>(b + stride, entry + BATCH);
    entry += 2 * BATCH;
  } while ((at += 8) < end);
  if (!is3d) return;
  for (at = places; at < end; at += 4)
    store<i32>(load<usize>(at) + 2 * stride, load<i32>(at + 2 * stride));
}

/**
 * Sorts into cells of `size` those of the `count` entries at GRID_ENTRIES whose position is finite, and
 * whose radius is above `least` and up to `most`. They are about `members`. `count` is a multiple of four.
 */
export function fillGrid(
  count: i32,
  hasRadii: bool,
  members: i32,
  size: f32,
  least: f32,
  most: f32,
): void {
  const grid = theGrid();
  const axes = is3d ? 3 : 2;
  const buckets = max(1024, 1 << (32 - clz(members + (members >> 1))));
  let side = 3;
  while (side * side * (is3d ? side : 1) <= buckets) side += 2;
  grid.scale = <f32>CELL / min<f32>(max<f32>(size, 1e-35), 1e37);
  grid.widest = most;
  grid.count = count;
  grid.buckets = buckets;
  grid.side = side - 2;
  grid.whole = 0x18000000000000 + <f64>((side >> 1) << CELL_BITS);
  grid.points = shared.bulk + GRID_ENTRIES + 4 * count;
  const radii = grid.points + 4 * axes * count;
  grid.radii = hasRadii ? radii : 0;
  grid.sorted = radii + 4 * count;
  grid.stride = 4 * count + 16;
  grid.table = grid.sorted + grid.stride * axes;
  grid.rest = grid.table + 4 * ((emptyBucket() + lastRow() + 7) & ~3);
  findHomes(least);
  findPlaces(grid.rest, grid.rest + 4 * count);
  moveEntries(grid.rest, grid.rest + 4 * count, grid.stride);
  // A glance reads past the last row, and the order of the pairs must not depend on what lay there.
  v128.store(load<usize>(grid.table + 4 * buckets), zero());
}
