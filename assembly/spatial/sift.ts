// The candidates of a batch of queries that each cover two cells each way, as most do.
//
// A query compares its steps with those of eight entries at a time, four from each of two rows. A glance
// at the first eight rules out most queries. The others go through all of their rows.

import { held } from "../abi/access";
import { GRID_POINTS, GRID_RADII } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { add, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { listSpan, MARGIN } from "./boxes";
import {
  BATCH,
  CELL,
  cellsOf,
  coordinates,
  emptyBucket,
  inBand,
  lastRow,
  packSteps,
  stepsOf,
  theGrid,
} from "./grid";

// Offsets in the bulk area. A batch has arrays, with a vector to spare, of the address of each query's
// first bucket, its steps as the sorted entries have them, and the squared steps that no hit reaches.
const ARRAY = 4 * BATCH + 16;
const CORNERS = 128;
const FLATS = CORNERS + ARRAY;
const DEPTHS = FLATS + ARRAY;
const LIMITS = DEPTHS + ARRAY;
// Then the place of its upper and of its lower row, and their lengths in bytes.
const UPPER_ROWS = LIMITS + ARRAY;
const LOWER_ROWS = UPPER_ROWS + ARRAY;
const UPPER_BYTES = LOWER_ROWS + ARRAY;
const LOWER_BYTES = UPPER_BYTES + ARRAY;
// Two lists of queries.
export const IRREGULARS = LOWER_BYTES + ARRAY;
const CHOSEN = IRREGULARS + ARRAY;
/** A block is eight candidates at `rest`, and here a byte of those that may be near. GRID_RADII is past this. */
const NEARS = CHOSEN + ARRAY;
const BLOCKS = 256;

// The bytes of each lane, for a swizzle.
const A = 0x03020100;
const B = 0x07060504;
const C = 0x0b0a0908;
const D = 0x0f0e0d0c;
/** For each set of four lanes, the swizzle that moves them to the front. */
// prettier-ignore
const TO_FRONT = memory.data<i32>([
  0, 0, 0, 0,  A, 0, 0, 0,  B, 0, 0, 0,  A, B, 0, 0,
  C, 0, 0, 0,  A, C, 0, 0,  B, C, 0, 0,  A, B, C, 0,
  D, 0, 0, 0,  A, D, 0, 0,  B, D, 0, 0,  A, B, D, 0,
  C, D, 0, 0,  A, C, D, 0,  B, C, D, 0,  A, B, C, D,
], 16);
/** Vectors that V8 would otherwise put together again in each turn of a loop. */
const LANE_BYTES = memory.data<i16>([0, 4, 8, 12, 0, 4, 8, 12], 16);
const BLOCK_BYTES = memory.data<i16>([16, 16, 16, 16, 16, 16, 16, 16], 16);
/** Adding this leaves a whole number in a float32's low bits. */
const WHOLE: f32 = 0xc00000;

/** Writes a set of the lanes at `out`, and returns the end. */
@inline
function listLanes(out: usize, lanes: v128, set: i32): usize {
  v128.store(out, i8x16.swizzle(lanes, v128.load(<usize>(set << 4), TO_FRONT)));
  return out + (popcnt(set) << 2);
}


@inline
function fourFrom(first: i32): v128 {
  return i32x4.add(i32x4.splat(first), i32x4(0, 1, 2, 3));
}

/** Makes a batch of the `count` queries of the window from `first`. One that is not regular finds nothing here. */
export function prepareBatch(first: i32, count: i32): void {
  const grid = theGrid();
  const wide = is3d;
  const scale = f64x2.splat(grid.scale);
  const whole = f64x2.splat(grid.whole);
  const side = i32x4.splat(grid.side);
  const mask = i32x4.splat(grid.buckets - 1);
  const lastCorner = i32x4.splat(grid.buckets - 2 - lastRow());
  const empty = i32x4.splat(emptyBucket());
  const table = i32x4.splat(<i32>grid.table);
  const least = f32x4.splat(grid.least);
  const most = f32x4.splat(grid.most);
  const widest = f32x4.splat(grid.widest);
  const scaling = f32x4.splat(grid.scale);
  const rounding = f32x4.splat(WHOLE);
  const margin = f32x4.splat(MARGIN);
  const farthest = f32x4.splat(<f32>CELL);
  const half = i32x4.splat(CELL >> 1);
  const two = i32x4.splat(2);
  const base = shared.bulk;
  let points = base + GRID_POINTS + first * (wide ? 12 : 8);
  let irregulars = base + IRREGULARS;
  let query = 0;
  do {
    const at = base + (query << 2);
    const radii = v128.load(at + (first << 2), GRID_RADII);
    // Within half a cell, a query is regular: the next cell holds its far side.
    let reach = f32x4.pmin(add(mul(add(radii, widest), scaling), margin), farthest);
    reach = i32x4.sub(add(reach, rounding), rounding);
    let x = coordinates(points, 0, wide);
    let y = coordinates(points, 1, wide);
    let zeros = add(sub(x, x), sub(y, y));
    x = stepsOf(x, scale, whole);
    y = stepsOf(y, scale, whole);
    v128.store(at, packSteps(x, y), FLATS);
    y = cellsOf(i32x4.sub(y, reach));
    if (wide) {
      let z = coordinates(points, 2, true);
      zeros = add(zeros, sub(z, z));
      z = stepsOf(z, scale, whole);
      v128.store(at, packSteps(z, zero()), DEPTHS);
      y = i32x4.add(y, i32x4.mul(side, cellsOf(i32x4.sub(z, reach))));
      points += 16;
    }
    points += 32;
    const corners = v128.and(i32x4.add(cellsOf(i32x4.sub(x, reach)), i32x4.mul(side, y)), mask);
    const counts = inBand(zeros, radii, least, most);
    const isOdd = v128.or(i32x4.gt_s(reach, half), i32x4.gt_s(corners, lastCorner));
    const buckets = v128.bitselect(corners, empty, v128.andnot(counts, isOdd));
    v128.store(at, i32x4.add(table, i32x4.shl(buckets, 2)), CORNERS);
    // Three coordinates of the gap are wrong by at most 2.2 together.
    reach = i32x4.add(reach, two);
    v128.store(at, i32x4.dot_i16x8_s(reach, reach), LIMITS);
    const odd = i32x4.bitmask(v128.and(counts, isOdd));
    if (odd)
      irregulars = listLanes(irregulars, fourFrom(query), odd & ((1 << min(4, count - query)) - 1));
  } while ((query += 4) < count);
  grid.irregulars = (<i32>(irregulars - base - IRREGULARS)) >> 2;
}


@inline
function squaredSteps(place: usize, query: v128): v128 {
  const gaps = i16x8.sub(v128.load(place), query);
  return i32x4.dot_i16x8_s(gaps, gaps);
}

/** Given the addresses of the first buckets of four rows, writes their places and, two arrays further on, their lengths. */
@inline
function storeRows(out: usize, a: usize, b: usize, c: usize, d: usize): void {
  const first = v128.load(a);
  const second = v128.load(b);
  const third = v128.load(c);
  const fourth = v128.load(d);
  const places = lowHalves(zipLow(first, second), zipLow(third, fourth));
  const ends = lowHalves(zipHigh(first, second), zipHigh(third, fourth));
  v128.store(out, places);
  v128.store(out, i32x4.sub(ends, places), 2 * ARRAY);
}

function findRows(end: usize, plane: usize): void {
  const next = plane + <usize>(4 * theGrid().side);
  let at = shared.bulk;
  do {
    const a = load<usize>(at, CORNERS);
    const b = load<usize>(at, CORNERS + 4);
    const c = load<usize>(at, CORNERS + 8);
    const d = load<usize>(at, CORNERS + 12);
    storeRows(at + UPPER_ROWS, a + plane, b + plane, c + plane, d + plane);
    storeRows(at + LOWER_ROWS, a + next, b + next, c + next, d + next);
  } while ((at += 16) < end);
}

/** Leaves at CHOSEN, for each query, a number above 0 if one of its first eight is near along x and y. */
function glance(end: usize): void {
  let at = shared.bulk;
  do {
    const flat = v128.load32_splat(at, FLATS);
    const above = squaredSteps(load<usize>(at, UPPER_ROWS), flat);
    const below = squaredSteps(load<usize>(at, LOWER_ROWS), flat);
    const near = i32x4.gt_s(v128.load32_splat(at, LIMITS), i32x4.min_s(above, below));
    store<i32>(at, i32x4.bitmask(near), CHOSEN);
  } while ((at += 4) < end);
}

/** Chooses which of the batch's `count` queries to sift, in their nearer or their farther plane of cells. */
export function chooseQueries(count: i32, isFarther: bool): void {
  const grid = theGrid();
  const base = shared.bulk;
  const end = base + 4 * count;
  findRows(end, isFarther ? 4 * grid.side * grid.side : 0);
  glance(end);
  v128.store(end, zero(), UPPER_BYTES);
  v128.store(end, zero(), LOWER_BYTES);
  let out = base + CHOSEN;
  let queries = fourFrom(0);
  let at = base;
  do {
    const longer = i32x4.max_s(v128.load(at, UPPER_BYTES), v128.load(at, LOWER_BYTES));
    // A query is chosen if it has a long row, or else some entries and a near one.
    const allowed = v128.and(i32x4.eq(v128.load(at, CHOSEN), zero()), i32x4.splat(16));
    out = listLanes(out, queries, i32x4.bitmask(i32x4.gt_s(longer, allowed)));
    queries = i32x4.add(queries, i32x4.splat(4));
  } while ((at += 16) < end);
  grid.chosen = (<i32>(out - base - CHOSEN)) >> 2;
  grid.credit -= count;
}

/** Lists at `out` the rows of a query beyond their first `done` bytes, unsifted. Returns the end. */
function listRest(out: usize, query: i32, done: usize): usize {
  for (let at = shared.bulk + 4 * query, row = 0; row < 2; row++, at += ARRAY) {
    const place = load<usize>(at, UPPER_ROWS);
    out = listSpan(out, place + done, place + load<usize>(at, UPPER_BYTES), query);
  }
  return out;
}

/** Closes up the candidates that may be near in the blocks up to `end`, and returns their end. */
function keepNear(end: usize): usize {
  let sets = shared.bulk;
  let out = theGrid().rest;
  let block = out;
  do {
    const set = load<u8>(sets++, NEARS);
    const lower = v128.load(block, 16);
    out = listLanes(listLanes(out, v128.load(block), set & 15), lower, set >> 4);
  } while ((block += 32) < end);
  return out;
}

/**
 * Lists at `rest` the candidates of some of the chosen queries, from the last, and returns the end. Each
 * block costs a step of credit.
 */
export function siftChosen(): usize {
  const grid = theGrid();
  const base = shared.bulk;
  const stride = grid.stride;
  const depths = held<usize>(is3d ? stride << 1 : 0);
  const laneBytes = v128.load(LANE_BYTES);
  const blockBytes = v128.load(BLOCK_BYTES);
  const enough = held(grid.rest + 32 * BLOCKS);
  let out = grid.rest;
  let sets = base;
  let chosen = grid.chosen;
  let query: i32, start: usize;
  do {
    const slot = base + (--chosen << 2);
    query = load<i32>(slot, CHOSEN);
    start = out;
    const queries = v128.load32_splat(slot, CHOSEN);
    const at = base + (query << 2);
    const longer = max(load<usize>(at, UPPER_BYTES), load<usize>(at, LOWER_BYTES));
    const stop = min(out + (longer << 1), enough);
    let upper = load<usize>(at, UPPER_ROWS);
    let lower = load<usize>(at, LOWER_ROWS);
    const lengths = i16x8.narrow_i32x4_s(
      v128.load32_splat(at, UPPER_BYTES),
      v128.load32_splat(at, LOWER_BYTES),
    );
    // Negative in the lanes that are within their row.
    let beyond = i16x8.sub(laneBytes, lengths);
    const flat = v128.load32_splat(at, FLATS);
    const depth = v128.load32_splat(at, DEPTHS);
    const limit = v128.load32_splat(at, LIMITS);
    do {
      let above = squaredSteps(upper, flat);
      let below = squaredSteps(lower, flat);
      if (depths) {
        above = i32x4.add(above, squaredSteps(upper + depths, depth));
        below = i32x4.add(below, squaredSteps(lower + depths, depth));
      }
      const near = i16x8.narrow_i32x4_s(i32x4.sub(above, limit), i32x4.sub(below, limit));
      v128.store(out, i32x4.add(v128.load(upper + stride), queries));
      v128.store(out, i32x4.add(v128.load(lower + stride), queries), 16);
      store<u8>(sets++, i16x8.bitmask(v128.and(near, beyond)), NEARS);
      upper += 16;
      lower += 16;
      beyond = i16x8.add(beyond, blockBytes);
    } while ((out += 32) < stop);
  } while (chosen && out < enough);
  grid.chosen = chosen;
  grid.credit -= <i32>(sets - base);
  return listRest(keepNear(out), query, (out - start) >> 1);
}
