// A grid without bounds, for finding many overlaps at once. It fills `shared.bulk` for one call.
//
// The cell (x, y, z) is in bucket (x + side·y + side²·z) modulo the number of buckets. So the cells of
// a row are neighbours in the table, far outliers cost nothing, and the cells of a box that is at most
// `side` across never share a bucket.

import { gather, getFour, getInt, setFour } from "../abi/access";
import { ALIVE, LIST_WINDOW } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { add, mul, sub, zero } from "../math/lanes";

/** A place among the sorted entries is kept shifted by this, which leaves room for a query's number. */
export const QUERY_BITS = 8;
export const PLACE = 1 << QUERY_BITS;
/** Cells are counted up to here, and what lies beyond shares the outermost. */
const LAST_CELL: f32 = 0x400000;

/** The start of the bulk area. The addresses ascend. */
@unmanaged
export class Grid {
  /** How many entries there are, padded to whole vectors. */
  count: i32;
  /** A power of two. */
  buckets: i32;
  side: i32;
  /** 1 over the size of a cell. */
  scale: f32;
  /** No entry has a larger radius. */
  widest: f32;
  /** Only listed nodes count whose radius is above the first, and up to the second. */
  least: f32;
  most: f32;
  /** See pairs.ts. */
  credit: f64;
  /** The z and the radius of each sorted entry. In 2D the node stands for z. */
  details: usize;
  /** In 3D, the node of each. */
  nodes: usize;
  /** The place of each bucket's first entry. One more bucket takes the entries that are left out. */
  table: usize;
  /** The given entries (20 bytes each in 2D), until they are sorted. Then pairs.ts works here. */
  rest: usize;
  blocksEnd: usize;
}

// From the grid to its parts of a fixed size: for a batch of queries, and for a window of the list.
export const QUERIES = 64;
export const RADII = QUERIES + 6 * 4 * PLACE;
export const POINTS = RADII + 4 * LIST_WINDOW;
/** The x and y of each entry, by bucket. */
export const SORTED = POINTS + 12 * LIST_WINDOW;


@inline
export function theGrid(): Grid {
  return changetype<Grid>(shared.bulk);
}

/** One coordinate of four packed positions. */
@inline
export function coordinates(points: usize, axis: i32): v128 {
  if (is3d) return gather(points + 4 * axis, 0, 3, 6, 9);
  if (axis == 2) return zero();
  const low = v128.load(points);
  const high = v128.load(points, 16);
  return axis ? v128.shuffle<f32>(low, high, 1, 3, 5, 7) : v128.shuffle<f32>(low, high, 0, 2, 4, 6);
}

/** The lanes whose position is finite, and whose radius is above `least` and up to `most`. */
@inline
export function inBand(x: v128, y: v128, z: v128, radii: v128, least: f32, most: f32): v128 {
  const spoilt = add(add(sub(x, x), sub(y, y)), add(sub(z, z), radii));
  return v128.and(f32x4.gt(spoilt, f32x4.splat(least)), f32x4.le(radii, f32x4.splat(most)));
}

/** The cell of each lane, plus a constant: adding 1.5·2²³ leaves a whole number in the low bits. */
@inline
export function cellsOf(lanes: v128, scale: v128): v128 {
  const cells = f32x4.pmax(mul(lanes, scale), f32x4.splat(-LAST_CELL));
  return add(f32x4.pmin(cells, f32x4.splat(LAST_CELL)), f32x4.splat(3 * LAST_CELL));
}


@inline
export function bucketsOf(x: v128, y: v128, z: v128, side: v128, mask: v128): v128 {
  return v128.and(i32x4.add(x, i32x4.mul(side, i32x4.add(y, i32x4.mul(side, z)))), mask);
}

/** Lays out a grid with cells of this size, and returns where its `count` entries, one or more, are to be put. */
export function planGrid(count: i32, size: f32, least: f32, most: f32, credit: f64): usize {
  const grid = theGrid();
  const buckets = max(1024, 1 << (32 - clz(count + (count >> 1))));
  let side = 3;
  while (side * side * (is3d ? side : 1) <= buckets) side += 2;
  grid.count = count = (count + 3) & ~3;
  grid.buckets = buckets;
  grid.side = side - 2;
  grid.scale = 1 / min<f32>(max<f32>(size, 1e-37), 1e37);
  grid.least = least;
  grid.most = most;
  grid.credit = credit;
  grid.details = shared.bulk + SORTED + 8 * (count + 4);
  grid.nodes = grid.details + 8 * (count + 4);
  grid.table = grid.nodes + (is3d ? 4 * count : 0);
  return (grid.rest = grid.table + 4 * (buckets + 4));
}

/** Replaces the generation of each entry with the address of its bucket. */
function findHomes(stride: usize, least: f32, most: f32): void {
  const grid = theGrid();
  const scale = f32x4.splat(grid.scale);
  const side = i32x4.splat(grid.side);
  const mask = i32x4.splat(grid.buckets - 1);
  const leftOut = i32x4.splat(grid.buckets);
  const table = i32x4.splat(<i32>grid.table);
  let points = grid.rest + 3 * stride;
  let at = grid.rest;
  const end = at + 4 * grid.count;
  do {
    const x = coordinates(points, 0);
    const y = coordinates(points, 1);
    const z = coordinates(points, 2);
    points += is3d ? 48 : 32;
    const a = getInt(at, 0);
    const b = getInt(at, 1);
    const c = getInt(at, 2);
    const d = getInt(at, 3);
    const flags = column.flags;
    let bytes = v128.load8_lane(flags + b, v128.load8_splat(flags + a), 4);
    bytes = v128.load8_lane(flags + d, v128.load8_lane(flags + c, bytes, 8), 12);
    const lives = v128.and(
      i32x4.shr_s(i32x4.shl(bytes, clz(ALIVE)), 31),
      i32x4.eq(gather(column.generation, a, b, c, d), v128.load(at + stride)),
    );
    const isKept = v128.and(lives, inBand(x, y, z, v128.load(at + 2 * stride), least, most));
    const homes = bucketsOf(cellsOf(x, scale), cellsOf(y, scale), cellsOf(z, scale), side, mask);
    v128.store(at + stride, i32x4.add(table, i32x4.shl(v128.bitselect(homes, leftOut, isKept), 2)));
  } while ((at += 16) < end);
}

/** Leaves in the table where each bucket ends. */
function countHomes(homes: usize): void {
  const grid = theGrid();
  const table = grid.table;
  const length = grid.buckets + 4;
  memory.fill(table, 0, 4 * length);
  for (let at = homes, end = at + 4 * grid.count; at < end; at += 4) {
    const home = load<usize>(at);
    store<i32>(home, load<i32>(home) + PLACE);
  }
  let total = zero();
  let bucket = 0;
  do {
    let sums = getFour(table, bucket);
    sums = i32x4.add(sums, i64x2.shl(sums, 32));
    sums = i32x4.add(sums, v128.shuffle<i32>(sums, zero(), 4, 4, 1, 1));
    setFour(table, bucket, i32x4.add(sums, total));
    total = i32x4.add(total, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  } while ((bucket += 4) < length);
}

/**
 * Sorts the entries (see entries.ts) into the grid: those that still live, have a finite position, and
 * have a radius above `least` and up to `most`.
 */
export function fillGrid(stride: usize, least: f32, most: f32): void {
  const grid = theGrid();
  const entries = grid.rest;
  const sorted = shared.bulk + SORTED;
  grid.widest = most;
  findHomes(stride, least, most);
  countHomes(entries + stride);
  const details = grid.details;
  const pointBytes = is3d ? 12 : 8;
  let point = entries + 3 * stride + pointBytes * grid.count;
  let at = entries + 4 * grid.count;
  do {
    at -= 4;
    point -= pointBytes;
    const home = load<usize>(at + stride);
    const place = load<i32>(home) - PLACE;
    const offset = place >> (QUERY_BITS - 3);
    store<i32>(home, place);
    store<u64>(sorted + offset, load<u64>(point));
    store<i32>(details + offset, load<i32>(at));
    store<i32>(details + offset, load<i32>(at + 2 * stride), 4);
    if (!is3d) continue;
    store<i32>(details + offset, load<i32>(point, 8));
    store<i32>(grid.nodes + (offset >> 1), load<i32>(at));
  } while (at > entries);
}
