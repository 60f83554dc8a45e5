// The pairs of a grid and a window of a list, a batch of queries at a time.
//
// Each step is a flat loop with hardly a branch that depends on the data. The queries become blocks of
// four sorted entries, the blocks are sifted in float32, and what is left is decided in float64. A block
// or a candidate is a place among the sorted entries, plus the number of its query in the batch.

import { gather, getFloat, getFour, getInt, setFour, setInt } from "../abi/access";
import { PAIR_BATCH } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { add, mul, sub, zero } from "../math/lanes";
import { worldPositions } from "../pose/positions";
import {
  bucketsOf,
  cellsOf,
  coordinates,
  inBand,
  PLACE,
  POINTS,
  QUERIES,
  QUERY_BITS,
  RADII,
  SORTED,
  theGrid,
} from "./grid";

// A batch has six arrays: x, y, z, the radius, the squared distance that no hit is beyond, and the bucket
// of the first of two cells each way, or else SKIPPED or IRREGULAR.
const Y = PLACE;
const Z = 2 * PLACE;
const RADIUS = 3 * PLACE;
const LIMIT = 4 * PLACE;
const CORNER = 5 * PLACE;
const SKIPPED = -1;
const IRREGULAR = -2;

/** Blocks are sifted once there are this many. */
const BLOCK_BATCH = 512;
/** Widens a distance by more than float32 can be wrong about it, or about its square. */
const ROUNDED_UP: f32 = 1.000001;
const STEPS_A_PAIR = 8;

/** For each set of four lanes, how far their places are from the first, moved to the front. */
// prettier-ignore
const OFFSETS = memory.data<i32>([
  0, 0, 0, 0,      0, 0, 0, 0,      256, 0, 0, 0,      0, 256, 0, 0,
  512, 0, 0, 0,    0, 512, 0, 0,    256, 512, 0, 0,    0, 256, 512, 0,
  768, 0, 0, 0,    0, 768, 0, 0,    256, 768, 0, 0,    0, 256, 768, 0,
  512, 768, 0, 0,  0, 512, 768, 0,  256, 512, 768, 0,  0, 256, 512, 768,
], 16);
/** Pairs to add to a block and its end: for the next query, the block after next, this block and the next. */
const STEPS = memory.data<i32>([1, 0, 8 * PLACE, 0, 0, 0, 4 * PLACE, 0], 16);

function prepareQueries(first: i32, count: i32): void {
  const grid = theGrid();
  const queries = shared.bulk + QUERIES;
  const scale = f32x4.splat(grid.scale);
  const side = i32x4.splat(grid.side);
  const mask = i32x4.splat(grid.buckets - 1);
  const lastCorner = i32x4.splat(grid.buckets - 2 - grid.side * (is3d ? grid.side + 1 : 1));
  const widest = f32x4.splat(grid.widest);
  let query = 0;
  do {
    const points = shared.bulk + POINTS + (first + query) * (is3d ? 12 : 8);
    const x = coordinates(points, 0);
    const y = coordinates(points, 1);
    const z = coordinates(points, 2);
    const radii = getFour(shared.bulk + RADII, first + query);
    const reach = mul(add(radii, widest), f32x4.splat(ROUNDED_UP));
    const left = cellsOf(sub(x, reach), scale);
    const top = cellsOf(sub(y, reach), scale);
    let front = cellsOf(z, scale);
    let spans = v128.or(
      i32x4.sub(cellsOf(add(x, reach), scale), left),
      i32x4.sub(cellsOf(add(y, reach), scale), top),
    );
    if (is3d) {
      front = cellsOf(sub(z, reach), scale);
      spans = v128.or(spans, i32x4.sub(cellsOf(add(z, reach), scale), front));
    }
    let corners = bucketsOf(left, top, front, side, mask);
    const isIrregular = v128.or(i32x4.gt_s(spans, i32x4.splat(1)), i32x4.gt_s(corners, lastCorner));
    corners = v128.bitselect(i32x4.splat(IRREGULAR), corners, isIrregular);
    corners = v128.or(corners, v128.not(inBand(x, y, z, radii, grid.least, grid.most)));
    setFour(queries, query, x);
    setFour(queries, query + Y, y);
    setFour(queries, query + Z, z);
    setFour(queries, query + RADIUS, radii);
    setFour(queries, query + LIMIT, add(mul(reach, reach), f32x4.splat(f32.MIN_NORMAL_VALUE)));
    setFour(queries, query + CORNER, corners);
  } while ((query += 4) < count);
}

/** Lists the blocks of a query from `place` up to `end`, each with that end. Returns the list's new end. */
function listSpan(out: usize, place: i32, end: i32, query: i32): usize {
  for (; place < end; place += 4 * PLACE, out += 8) {
    store<i32>(out, place + query);
    store<i32>(out, end, 4);
  }
  return out;
}

/** The same for the two buckets at an address. Only a row of more than four blocks takes a branch. */
@inline
function listRow(out: usize, row: usize, query: i32, steps: v128, ahead: v128): usize {
  const bounds = v128.load(row);
  const blocks = i32x4.add(v128.shuffle<i32>(bounds, bounds, 0, 2, 0, 2), steps);
  v128.store(out, blocks);
  v128.store(out, i32x4.add(blocks, ahead), 16);
  const count = (load<i32>(row, 8) - load<i32>(row) + 3 * PLACE) >> (QUERY_BITS + 2);
  if (count > 4) listSpan(out + 32, load<i32>(row) + 16 * PLACE, load<i32>(row, 8), query);
  return out + (count << 3);
}

/** Lists the blocks of a query that covers any number of cells, or passes the end of the table. */
function listIrregular(out: usize, query: i32): usize {
  const grid = theGrid();
  const queries = shared.bulk + QUERIES;
  const table = grid.table;
  const buckets = grid.buckets;
  const side = grid.side;
  const scale = f32x4.splat(grid.scale);
  const centre = gather(queries, query, query + Y, query + Z, query);
  let reach = f32x4.splat((getFloat(queries, query + RADIUS) + grid.widest) * ROUNDED_UP);
  if (!is3d) reach = f32x4.replace_lane(reach, 2, 0);
  const low = cellsOf(sub(centre, reach), scale);
  let spans = i32x4.sub(cellsOf(add(centre, reach), scale), low);
  // So wide a box would meet some buckets twice, so it takes them all once.
  if (v128.any_true(i32x4.ge_s(spans, i32x4.splat(side)))) {
    spans = i32x4.replace_lane(zero(), 0, buckets - 1);
  }
  const rows = i32x4.extract_lane(spans, 1) + 1;
  const allRows = rows * (i32x4.extract_lane(spans, 2) + 1);
  grid.credit -= allRows;
  for (let row = 0; row < allRows; row++) {
    const y = i32x4.extract_lane(low, 1) + (row % rows);
    const z = i32x4.extract_lane(low, 2) + row / rows;
    let first = (i32x4.extract_lane(low, 0) + side * (y + side * z)) & (buckets - 1);
    for (let last = first + i32x4.extract_lane(spans, 0) + 1; last > 0; last -= buckets) {
      out = listSpan(out, getInt(table, first), getInt(table, min(last, buckets)), query);
      first = 0;
    }
  }
  return out;
}

/** Lists the blocks of the queries from `query`, until there is a batch or an irregular one. Returns the next. */
function listRegular(query: i32, count: i32): i32 {
  const grid = theGrid();
  const wide = is3d;
  const corners = shared.bulk + QUERIES + 4 * CORNER;
  const table = grid.table;
  const rowBytes = 4 * grid.side;
  const enough = grid.rest + 8 * BLOCK_BATCH;
  const one = v128.load64_splat(STEPS);
  const ahead = v128.load64_splat(STEPS, 8);
  let steps = i32x4.add(i64x2.splat(query), v128.load(STEPS, 16));
  let out = grid.blocksEnd;
  do {
    const corner = getInt(corners, query);
    if (corner >= 0) {
      let row = table + 4 * corner;
      out = listRow(out, row, query, steps, ahead);
      out = listRow(out, row + rowBytes, query, steps, ahead);
      if (wide) {
        row += rowBytes * grid.side;
        out = listRow(out, row, query, steps, ahead);
        out = listRow(out, row + rowBytes, query, steps, ahead);
      }
    } else if (corner != SKIPPED) break;
    steps = i32x4.add(steps, one);
    if (++query == count) break;
  } while (out < enough);
  grid.blocksEnd = out;
  return query;
}

/** Lists a batch of blocks, for the queries from `query`. Returns the next query. */
function listBlocks(query: i32, count: i32): i32 {
  const grid = theGrid();
  grid.blocksEnd = grid.rest;
  do {
    if (getInt(shared.bulk + QUERIES, CORNER + query) == IRREGULAR) {
      grid.blocksEnd = listIrregular(grid.blocksEnd, query++);
    } else query = listRegular(query, count);
  } while (query < count && grid.blocksEnd < grid.rest + 8 * BLOCK_BATCH);
  return query;
}

/** The squares of how far one of two floats of four entries is from a query's. */
@inline
function squaredGaps(pairs: usize, second: bool, query: usize): v128 {
  const low = v128.load(pairs);
  const high = v128.load(pairs, 16);
  const lanes = second
    ? v128.shuffle<f32>(low, high, 1, 3, 5, 7)
    : v128.shuffle<f32>(low, high, 0, 2, 4, 6);
  const gaps = sub(lanes, v128.load32_splat(query));
  return mul(gaps, gaps);
}

/** Lists at `out` the candidates of the blocks that may meet their query, and returns the end. */
function siftBlocks(out: usize): usize {
  const grid = theGrid();
  const wide = is3d;
  const queries = shared.bulk + QUERIES;
  const sorted = shared.bulk + SORTED;
  const inBlock = v128.load(OFFSETS, 15 * 16);
  const end = grid.blocksEnd;
  let at = grid.rest;
  if (at == end) return out;
  do {
    const block = load<i32>(at);
    const query = queries + ((block & (PLACE - 1)) << 2);
    const offset = (block >> QUERY_BITS) << 3;
    let squared = add(
      squaredGaps(sorted + offset, false, query),
      squaredGaps(sorted + offset, true, query + 4 * Y),
    );
    if (wide) squared = add(squared, squaredGaps(grid.details + offset, false, query + 4 * Z));
    const blocks = v128.load32_splat(at);
    const inRow = i32x4.gt_s(v128.load32_splat(at + 4), i32x4.add(blocks, inBlock));
    const lanes = i32x4.bitmask(
      v128.and(f32x4.le(squared, v128.load32_splat(query + 4 * LIMIT)), inRow),
    );
    store<i32>(at, lanes, 4);
  } while ((at += 8) < end);
  // Apart from the test, so that no store's address waits for its arithmetic.
  at = grid.rest;
  do {
    const lanes = load<i32>(at, 4);
    v128.store(out, i32x4.add(v128.load32_splat(at), v128.load(OFFSETS + (lanes << 4))));
    out += popcnt(lanes) << 2;
  } while ((at += 8) < end);
  return out;
}

/**
 * Replaces the candidates from `hits` up to `end` with the nodes that pass the test of
 * src/spatial/search.ts, and writes their listed nodes `apart` bytes on. Returns the new end.
 */
function decide(hits: usize, end: usize, apart: usize, list: usize): usize {
  const base = shared.bulk;
  const details = theGrid().details;
  for (let at = hits; at < end; at += 4) {
    const candidate = load<i32>(at);
    const number = candidate & (PLACE - 1);
    const query = base + (number << 2);
    const offset = (candidate >> QUERY_BITS) << 3;
    const dx = <f64>load<f32>(base + offset, SORTED) - <f64>load<f32>(query, QUERIES);
    const dy = <f64>load<f32>(base + offset, SORTED + 4) - <f64>load<f32>(query, QUERIES + 4 * Y);
    const reach = <f64>load<f32>(details + offset, 4) + <f64>load<f32>(query, QUERIES + 4 * RADIUS);
    let squared = dx * dx + dy * dy;
    let hit = load<i32>(details + offset);
    if (is3d) {
      const dz = <f64>reinterpret<f32>(hit) - <f64>load<f32>(query, QUERIES + 4 * Z);
      squared += dz * dz;
      hit = getInt(theGrid().nodes, candidate >> QUERY_BITS);
    }
    const node = getInt(list, number);
    store<i32>(hits, hit);
    store<i32>(hits + apart, node);
    hits += ((<i32>(squared <= reach * reach)) & (<i32>(hit != node))) << 2;
  }
  return hits;
}

/** Where the radii of a window of the list are to be put. */
export function windowRadii(): usize {
  return shared.bulk + RADII;
}

/**
 * Finds the pairs of the grid and the `count` nodes at `list`. Begins at `start`, stops once it has
 * PAIR_BATCH, and returns where to go on.
 *
 * Each block and row costs a step of the grid's credit, and each pair earns some. It stops, too, once that
 * is negative. The report, in `shared.work`: the address of the listed nodes and of their hits, their count,
 * and the credit.
 */
export function findPairs(list: usize, start: i32, count: i32): i32 {
  const grid = theGrid();
  if (!start) worldPositions(list, count, shared.bulk + POINTS);
  // The last query of a batch may add every entry, in as many rows as a box can have.
  const rows = (is3d ? grid.side * grid.side : grid.side) + 8;
  const hits = grid.rest + 8 * (BLOCK_BATCH + 2 * rows) + 2 * grid.count;
  const apart = 4 * (PAIR_BATCH + 4 * BLOCK_BATCH + grid.count + 4);
  let end = hits;
  while (start < count && end < hits + 4 * PAIR_BATCH && grid.credit >= 0) {
    const first = start & -PLACE;
    const length = min(count - first, PLACE);
    if (start == first) prepareQueries(first, length);
    start = first + listBlocks(start - first, length);
    const before = end;
    end = decide(end, siftBlocks(end), apart, list + 4 * first);
    grid.credit +=
      STEPS_A_PAIR * ((<i32>(end - before)) >> 2) - ((<i32>(grid.blocksEnd - grid.rest)) >> 3);
  }
  setInt(shared.work, 0, <i32>(hits + apart));
  setInt(shared.work, 1, <i32>hits);
  setInt(shared.work, 2, (<i32>(end - hits)) >> 2);
  setInt(shared.work, 3, <i32>min<f64>(grid.credit, 1e9));
  return start;
}
