// A hashed grid without bounds, for many queries at once. It fills `shared.bulk` for one call.
//
// A coordinate is rounded to a whole number of steps, which wraps around, and a cell is 512 steps wide.
// Each row of cells along x starts at a hashed bucket, so no direction or spacing fills few buckets.
// From there it runs back and forth, so that neighbouring cells always have neighbouring buckets.
// Even and odd rows, and planes, have their own parts of the table, so that a query meets no entry twice.
//
// Throughout, a store whose address comes from a slow load has a loop to itself. Where speculative store
// bypass is off, as on many servers, every later load would wait for it.

import { gather, held } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { add, highHalves, sub, zero } from "../math/lanes";
import { ENTRIES, PAGE } from "./constants";

const CELL_BITS = 9;
export const CELL = 1 << CELL_BITS;
/** A cell this many times a probe's reach leaves room for rounding, within two cells each way. */
const CELL_SHARE: f32 = 2.005;
/** The cell for circles without a radius. It is not round, or whole numbers would share buckets. */
const LEAST_CELL: f32 = 1.2345678e-6;
/** Adding this to a float64 leaves a whole number in its low bits. */
export const WHOLE: f64 = 0x18000000000000;

/** The start of the bulk area. The addresses ascend. */
@unmanaged
export class Grid {
  /** Steps in a unit of the world. */
  scale: f32;
  /** No sorted entry has a larger radius. */
  widest: f32;
  /** A power of two. A part of the table has one more bucket than this. */
  width: i32;
  /** The arrays of the entries, after their nodes at ENTRIES. `radii` is 0 if all are the widest. */
  points: usize;
  radii: usize;
  /** By bucket, the low 16 bits of each entry's steps along x and y. A place is an address in here. */
  sorted: usize;
  /** From a place to its entry, as a candidate. In 3D, its steps along z are as far on again. */
  stride: usize;
  /** The place of each bucket's first entry. */
  table: usize;
  /** The table's tail: four buckets for what is left out, two empty ones, and two that span all. */
  tail: usize;
  /** Working space for the sort, and then the candidates. */
  rest: usize;

  /** The nodes of the page of queries. */
  nodes: usize;
  /** How many more candidates the crowded probes of this grid may have. */
  budget: i32;
  /** How many probes wait to be filtered, and how many are deferred. */
  chosen: i32;
  deferred: i32;
  /** The candidates that pairs.ts has yet to decide, and how many pairs it has not handed over. */
  undecided: usize;
  candidatesEnd: usize;
  pairs: i32;
}

/** Offsets in the tail. */
export const NO_ENTRIES = 16;
export const ALL_ENTRIES = 32;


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
export function inSizeClass(zeros: v128, radii: v128, least: v128, most: v128): v128 {
  return v128.and(f32x4.gt(add(zeros, radii), least), f32x4.le(radii, most));
}

const FACTORS = memory.data<u32>([0x9e3779b1, 0x85ebca6b, 0x7f4a7c15]);

/** What steps along z add to the number of a row. Two planes share it, as two rows share that of y. */
@inline
export function planeOf(z: v128): v128 {
  return i32x4.mul(i32x4.shr_u(z, CELL_BITS + 1), v128.load32_splat(FACTORS, 8));
}

/** Rows count from one further on in each pair of planes, so that a level ground uses every part. */
@inline
export function staggered(y: v128, z: v128): v128 {
  return i32x4.add(y, i32x4.shl(i32x4.shr_u(z, CELL_BITS + 1), CELL_BITS));
}

/** The cells of some steps along x, as bytes of the table. */
@inline
export function columnOf(x: v128): v128 {
  return i32x4.shl(i32x4.shr_u(x, CELL_BITS), 2);
}

/**
 * How far a cell is on the way there and back through a part of the table, in bytes up to `mask`. The
 * hash is quadratic, since a linear one would have a direction in which it stands still.
 */
@inline
export function turnOf(column: v128, y: v128, plane: v128, mask: v128): v128 {
  const row = i32x4.add(i32x4.shr_u(y, CELL_BITS + 1), plane);
  const factor = i32x4.mul(row, v128.load32_splat(FACTORS));
  const hash = i32x4.mul(row, i32x4.add(factor, v128.load32_splat(FACTORS, 4)));
  return v128.and(i32x4.add(column, i32x4.shr_u(hash, 7)), mask);
}

/** All bits in the lanes whose steps are in an odd cell. */
@inline
function isOdd(steps: v128): v128 {
  return i32x4.shr_s(i32x4.shl(steps, 31 - CELL_BITS), 31);
}

/** Writes at `rest` the address of each entry's bucket, and `stride` and twice that on, its steps. */
function findHomes(end: usize, least: f32): void {
  const grid = theGrid();
  const wide = is3d;
  const mask = i32x4.splat(8 * grid.width - 4);
  const period = i32x4.splat(8 * grid.width);
  const part = i32x4.splat(4 * grid.width + 4);
  const table = i32x4.splat(<i32>grid.table);
  const scale = f64x2.splat(grid.scale);
  const whole = held(f64x2.splat(WHOLE));
  const leftOut = i32x4.add(i32x4.splat(<i32>grid.tail), i32x4(0, 4, 8, 12));
  const lows = f32x4.splat(least);
  const widest = f32x4.splat(grid.widest);
  const stride = grid.stride;
  let points = grid.points;
  let radii = grid.radii;
  let at = grid.rest;
  do {
    let x = coordinates(points, 0, wide);
    let y = coordinates(points, 1, wide);
    let plane = zero();
    let zeros = add(sub(x, x), sub(y, y));
    x = stepsOf(x, scale, whole);
    y = stepsOf(y, scale, whole);
    v128.store(at + stride, packSteps(x, y));
    let homes = table;
    if (wide) {
      let z = coordinates(points, 2, true);
      zeros = add(zeros, sub(z, z));
      z = stepsOf(z, scale, whole);
      v128.store(at + 2 * stride, packSteps(z, zero()));
      homes = i32x4.add(homes, i32x4.shl(v128.and(isOdd(z), part), 1));
      plane = planeOf(z);
      y = staggered(y, z);
      points += 16;
    }
    points += 32;
    let sizes = widest;
    if (radii) sizes = v128.load((radii += 16) - 16);
    const turn = turnOf(columnOf(x), y, plane, mask);
    homes = i32x4.add(
      i32x4.add(homes, v128.and(isOdd(y), part)),
      i32x4.min_s(turn, i32x4.sub(period, turn)),
    );
    v128.store(at, v128.bitselect(homes, leftOut, inSizeClass(zeros, sizes, lows, widest)));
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
  } while ((at += 8) < end);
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
  } while ((at += 8) < end);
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
    store<i32>(b + stride, entry + PAGE);
    entry += 2 * PAGE;
  } while ((at += 8) < end);
  if (!is3d) return;
  for (at = places; at < end; at += 4)
    store<i32>(load<usize>(at) + 2 * stride, load<i32>(at + 2 * stride));
}

/**
 * Sorts those of the `count` entries at ENTRIES whose position is finite, and whose radius is above
 * `least` and up to `most`, into cells that suit probes of `radius`. They are about `members`, and
 * `count` is a multiple of four.
 */
export function fillGrid(
  count: i32,
  hasRadii: bool,
  members: i32,
  least: f32,
  most: f32,
  radius: f32,
  budget: i32,
): void {
  const grid = theGrid();
  const axes = is3d ? 3 : 2;
  const parts = is3d ? 4 : 2;
  grid.scale = <f32>CELL / min<f32>(max<f32>(CELL_SHARE * (most + radius), LEAST_CELL), 1e37);
  grid.widest = most;
  grid.width = max(1024, 1 << (32 - clz(members + (members >> 1)))) / parts;
  grid.points = shared.bulk + ENTRIES + 4 * count;
  const radii = grid.points + 4 * axes * count;
  grid.radii = hasRadii ? radii : 0;
  grid.sorted = radii + 4 * count;
  grid.stride = 4 * count + 16;
  grid.table = grid.sorted + grid.stride * axes;
  grid.tail = grid.table + 4 * (parts * grid.width + 4);
  grid.rest = grid.tail + ALL_ENTRIES + 16;
  grid.budget = budget;
  grid.pairs = 0;
  const end = grid.rest + 4 * count;
  findHomes(end, least);
  findPlaces(grid.rest, end);
  moveEntries(grid.rest, end, grid.stride);
  store<usize>(grid.tail, grid.sorted, ALL_ENTRIES);
  store<usize>(grid.tail, load<usize>(grid.tail), ALL_ENTRIES + 8);
}
