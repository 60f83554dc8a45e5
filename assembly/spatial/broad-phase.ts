// The candidates of a page of probes. A candidate is an entry's number times PAGE, plus the probe's.
//
// A probe compares its steps with those of eight entries at a time, four from each of two rows. A glance
// at the first eight rules out most probes. The others go through all of their rows. A probe with a
// long row is crowded: it gets every entry of its rows while the budget lasts, or else is deferred.

import { getInt, held, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { CONSECUTIVE, lowHalves, zero, zipHigh, zipLow } from "../math/lanes";
import { ARRAY, DEFERRED } from "./constants";
import { theGrid } from "./grid";
import { DEPTHS, FLATS, LIMITS, ROWS, SPARE_ARRAYS } from "./probes";

/** Offsets in the bulk area. Once a probe's rows are places, these are their lengths. */
const BYTES = SPARE_ARRAYS;
/** What the glance saw of each probe, and then the list of those to filter. */
const CHOSEN = BYTES + 4 * ARRAY;
/** A block is eight candidates at `rest`, and here a byte of those that may be near. */
const NEARS = CHOSEN + ARRAY;
const BLOCKS = 256;
/** A power of two. Filtering a row this long costs about as much as a search of the tree. */
const LONG_ROW_BYTES = 4 * 128;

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

/** Writes a set of the lanes at `out`, and returns the end. */
@inline
function listLanes(out: usize, lanes: v128, set: i32): usize {
  v128.store(out, i8x16.swizzle(lanes, v128.load(<usize>(set << 4), TO_FRONT)));
  return out + (popcnt(set) << 2);
}


@inline
function squaredSteps(place: usize, query: v128): v128 {
  const gaps = i16x8.sub(v128.load(place), query);
  return i32x4.dot_i16x8_s(gaps, gaps);
}

/** Replaces the first buckets of a row with its places, and writes its lengths. */
function findRows(at: usize, end: usize): void {
  do {
    const first = v128.load(load<usize>(at));
    const second = v128.load(load<usize>(at, 4));
    const third = v128.load(load<usize>(at, 8));
    const fourth = v128.load(load<usize>(at, 12));
    const places = lowHalves(zipLow(first, second), zipLow(third, fourth));
    const ends = lowHalves(zipHigh(first, second), zipHigh(third, fourth));
    v128.store(at, places);
    v128.store(at, i32x4.sub(ends, places), BYTES - ROWS);
  } while ((at += 16) < end);
}

/** Not 0 if one of the first eight in two of the probe's rows is near it along x and y. */
@inline
function glance(at: usize, rows: usize): i32 {
  const flat = v128.load32_splat(at, FLATS);
  const above = squaredSteps(load<usize>(rows, ROWS), flat);
  const below = squaredSteps(load<usize>(rows, ROWS + ARRAY), flat);
  return i32x4.bitmask(i32x4.gt_s(v128.load32_splat(at, LIMITS), i32x4.min_s(above, below)));
}

/** Starts on the `count` probes that have been placed, of which there is at least one. */
export function beginProbes(count: i32): void {
  const base = shared.bulk;
  const end = base + 4 * count;
  const wide = held(<i32>is3d);
  for (let row = ROWS; row < ROWS + (2 << wide) * ARRAY; row += ARRAY)
    findRows(base + row, end + row);
  let at = base;
  do store<i32>(at, glance(at, at), CHOSEN);
  while ((at += 4) < end);
  for (at = base; wide && at < end; at += 4)
    store<i32>(at, load<i32>(at, CHOSEN) | glance(at, at + 2 * ARRAY), CHOSEN);
  const four = v128.load32_splat(CONSECUTIVE, 16);
  let probes = v128.load(CONSECUTIVE);
  let out = base + CHOSEN;
  for (at = base; at < end; at += 16, probes = i32x4.add(probes, four)) {
    let longest = i32x4.max_s(v128.load(at, BYTES), v128.load(at, BYTES + ARRAY));
    if (wide)
      longest = i32x4.max_s(
        longest,
        i32x4.max_s(v128.load(at, BYTES + 2 * ARRAY), v128.load(at, BYTES + 3 * ARRAY)),
      );
    // A probe is chosen if it has more than the glance saw, or else some entries and a near one.
    const seen = v128.and(i32x4.eq(v128.load(at, CHOSEN), zero()), i32x4.shl(four, 2));
    out = listLanes(out, probes, i32x4.bitmask(i32x4.gt_s(longest, seen)));
  }
  while (out > base + CHOSEN && load<i32>(out - 4) >= count) out -= 4;
  theGrid().chosen = (<i32>(out - base - CHOSEN)) >> 2;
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

/** Lists the candidates of some of the chosen probes, from the last. It stops at a crowded one. */
@inline
function filter(wide: bool): usize {
  const grid = theGrid();
  const base = held(shared.bulk);
  const stride = grid.stride;
  const laneBytes = v128.load(LANE_BYTES);
  const blockBytes = v128.load(BLOCK_BYTES);
  const enough = held(grid.rest + 32 * BLOCKS);
  let out = grid.rest;
  let sets = base;
  let chosen = grid.chosen;
  do {
    const probes = v128.load32_splat(base + (chosen << 2), CHOSEN - 4);
    const at = base + (load<i32>(base + (chosen << 2), CHOSEN - 4) << 2);
    const flat = v128.load32_splat(at, FLATS);
    const depth = v128.load32_splat(at, DEPTHS);
    const limit = v128.load32_splat(at, LIMITS);
    let longer = max(load<i32>(at, BYTES), load<i32>(at, BYTES + ARRAY));
    const farther = wide
      ? max(load<i32>(at, BYTES + 2 * ARRAY), load<i32>(at, BYTES + 3 * ARRAY))
      : 0;
    if ((longer | farther) >= LONG_ROW_BYTES) break;
    for (let rows = at; ; rows += 2 * ARRAY, longer = farther) {
      const stop = out + (longer << 1);
      let upper = load<usize>(rows, ROWS);
      let lower = load<usize>(rows, ROWS + ARRAY);
      const lengths = i16x8.narrow_i32x4_s(
        v128.load32_splat(rows, BYTES),
        v128.load32_splat(rows, BYTES + ARRAY),
      );
      // Negative in the lanes that are within their row.
      let beyond = i16x8.sub(laneBytes, lengths);
      do {
        let above = squaredSteps(upper, flat);
        let below = squaredSteps(lower, flat);
        if (wide) {
          above = i32x4.add(above, squaredSteps(upper + 2 * stride, depth));
          below = i32x4.add(below, squaredSteps(lower + 2 * stride, depth));
        }
        const near = i16x8.narrow_i32x4_s(i32x4.gt_s(limit, above), i32x4.gt_s(limit, below));
        v128.store(out, i32x4.add(v128.load(upper + stride), probes));
        v128.store(out, i32x4.add(v128.load(lower + stride), probes), 16);
        store<u8>(sets++, i16x8.bitmask(v128.and(near, beyond)), NEARS);
        upper += 16;
        lower += 16;
        beyond = i16x8.add(beyond, blockBytes);
      } while ((out += 32) < stop);
      if (!wide || rows != at) break;
    }
  } while (--chosen && out < enough);
  grid.chosen = chosen;
  return out;
}

function filterFlat(): usize {
  return filter(false);
}

function filterWide(): usize {
  return filter(true);
}

/** Lists every entry in the rows of a crowded probe, or defers it. */
function listCrowd(probe: i32): usize {
  const grid = theGrid();
  const first = shared.bulk + ROWS + 4 * probe;
  const end = first + (is3d ? 4 : 2) * ARRAY;
  let out = grid.rest;
  let count = 0;
  for (let row = first; row < end; row += ARRAY) count += load<i32>(row, BYTES - ROWS) >> 2;
  if (count > grid.budget) {
    setInt(shared.bulk + DEFERRED, grid.deferred++, probe);
    return out;
  }
  grid.budget -= count;
  for (let row = first; row < end; row += ARRAY) {
    const stop = out + load<usize>(row, BYTES - ROWS);
    for (let from = load<usize>(row) + grid.stride; out < stop; out += 16, from += 16)
      v128.store(out, i32x4.add(v128.load(from), i32x4.splat(probe)));
    out = stop;
  }
  return out;
}

/** Starts a page of queries, whose nodes are at `nodes`. */
export function beginPage(nodes: usize): void {
  theGrid().nodes = nodes;
  theGrid().deferred = 0;
}

/** How many queries of the page are at DEFERRED. */
export function countDeferred(): i32 {
  return theGrid().deferred;
}

/** Lists some more candidates at `rest`, and returns their end, or 0 once there are none. */
export function nextCandidates(): usize {
  const grid = theGrid();
  while (grid.chosen) {
    let end = is3d ? filterWide() : filterFlat();
    end = end > grid.rest ? keepNear(end) : listCrowd(getInt(shared.bulk + CHOSEN, --grid.chosen));
    if (end > grid.rest) return end;
  }
  return 0;
}
