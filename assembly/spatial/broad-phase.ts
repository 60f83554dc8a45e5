// The candidates of a page of probes. A candidate is an entry's number times PAGE, plus the probe's.
//
// A probe compares its steps with those of the entries in its rows. A glance at the first four of each
// row rules out most probes. The others go through all of their rows, a block at a time. A probe with a
// long row is crowded: it gets every entry of its rows while the budget lasts, or else is deferred.

import { getInt, held, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { lowHalves, zero, zipHigh, zipLow } from "../math/lanes";
import { ARRAY, DEFERRED } from "./constants";
import { theGrid } from "./grid";
import { DEPTHS, FLATS, LIMITS, NORMALS, ROWS, SPARE_ARRAYS } from "./probes";

/** Offsets in the bulk area. Once a probe's rows are places, these are their lengths. */
const BYTES = SPARE_ARRAYS;
/** What the glance saw of each probe, and then the list of those to filter. */
const CHOSEN = BYTES + 4 * ARRAY;
/** Bits: first for the probes to filter, and then 16 for each block, of its entries that may be near. */
const NEARS = CHOSEN + ARRAY;
/** A block is eight entries from each of two rows. It has four words: their places, its probe, and a spare. */
const BLOCKS = NEARS + ARRAY;
const BLOCKS_AT_A_TIME = 256;
/** A power of two. Filtering a row this long costs about as much as a search of the tree. */
const LONG_ROW_BYTES = 4 * 128;

/** Which of its row's eight entries each bit of a block is. */
const IN_ROW = memory.data<i8>([0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7], 16);


@inline
function squaredSteps(place: usize, query: v128): v128 {
  const gaps = i16x8.sub(v128.load(place), query);
  return i32x4.dot_i16x8_s(gaps, gaps);
}

/** For four entries, the greater of their squared steps from a probe, and their product with its normal. */
@inline
function farness(
  place: usize,
  flat: v128,
  normal: v128,
  depth: v128,
  depths: usize,
  wide: bool,
  sided: bool,
): v128 {
  const gaps = i16x8.sub(v128.load(place), flat);
  let squared = i32x4.dot_i16x8_s(gaps, gaps);
  if (wide) squared = i32x4.add(squared, squaredSteps(place + depths, depth));
  if (!sided) return squared;
  return i32x4.max_s(squared, i32x4.abs(i32x4.dot_i16x8_s(gaps, normal)));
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
  const seenBytes = held(i32x4.splat(16));
  for (let first = base; first < end; first += 256) {
    let bits: u64 = 0;
    for (at = first + 240; at >= first; at -= 16) {
      let longest = i32x4.max_s(v128.load(at, BYTES), v128.load(at, BYTES + ARRAY));
      if (wide)
        longest = i32x4.max_s(
          longest,
          i32x4.max_s(v128.load(at, BYTES + 2 * ARRAY), v128.load(at, BYTES + 3 * ARRAY)),
        );
      // A probe is chosen if it has more than the glance saw, or else some entries and a near one.
      const seen = v128.and(i32x4.eq(v128.load(at, CHOSEN), zero()), seenBytes);
      bits = (bits << 4) | i32x4.bitmask(i32x4.gt_s(longest, seen));
    }
    store<u64>(base + ((first - base) >> 5), bits, NEARS);
  }
  let out = listNears(base + ((count + 7) >> 3), base + CHOSEN, false);
  while (out > base + CHOSEN && load<i32>(out - 4) >= count) out -= 4;
  theGrid().chosen = (<i32>(out - base - CHOSEN)) >> 2;
}

/** Lists the bits at NEARS up to `end`, by number or else as the candidates of blocks. Returns the list's end. */
@inline
function listNears(end: usize, out: usize, areBlocks: bool): usize {
  const base = held(shared.bulk);
  const stride = theGrid().stride;
  store<u64>(end, 0, NEARS);
  for (let at = base, first = 0; at < end; at += 8, first += 64) {
    for (let bits = load<u64>(at, NEARS); bits; bits &= bits - 1, out += 4) {
      let listed = first + <i32>ctz(bits);
      if (areBlocks) {
        const block = base + (listed & ~15);
        const place =
          load<usize>(block + (listed & 4), BLOCKS) + (load<u8>(listed & 15, IN_ROW) << 2);
        listed = load<i32>(place + stride) + load<i32>(block, BLOCKS + 8);
      }
      store<i32>(out, listed);
    }
  }
  return out;
}

/** Makes the blocks of some chosen probes, from the last to a crowded one. Returns their bits' end. */
@inline
function filter(wide: bool, sided: bool): usize {
  const grid = theGrid();
  const base = held(shared.bulk);
  const depths = grid.stride << 1;
  const inRow = v128.load(IN_ROW);
  const eight = held(i8x16.splat(8));
  const enough = held(base + 2 * BLOCKS_AT_A_TIME);
  let block = base;
  let nears = base;
  let chosen = grid.chosen;
  do {
    const probe = load<i32>(base + (chosen << 2), CHOSEN - 4);
    const at = base + (probe << 2);
    let longer = max(load<i32>(at, BYTES), load<i32>(at, BYTES + ARRAY));
    const farther = wide
      ? max(load<i32>(at, BYTES + 2 * ARRAY), load<i32>(at, BYTES + 3 * ARRAY))
      : 0;
    if ((longer | farther) >= LONG_ROW_BYTES) break;
    const flat = v128.load32_splat(at, FLATS);
    const depth = v128.load32_splat(at, DEPTHS);
    const normal = v128.load32_splat(at, NORMALS);
    const limit = v128.load32_splat(at, LIMITS);
    for (let rows = at; ; rows += 2 * ARRAY, longer = farther) {
      let upper = load<usize>(rows, ROWS);
      let lower = load<usize>(rows, ROWS + ARRAY);
      const lengths = i16x8.shr_u(
        i16x8.narrow_i32x4_s(
          v128.load32_splat(rows, BYTES),
          v128.load32_splat(rows, BYTES + ARRAY),
        ),
        2,
      );
      // Negative in the lanes that are within their row.
      let beyond = i8x16.sub(inRow, i8x16.narrow_i16x8_s(lengths, lengths));
      do {
        const first = i16x8.narrow_i32x4_s(
          i32x4.gt_s(limit, farness(upper, flat, normal, depth, depths, wide, sided)),
          i32x4.gt_s(limit, farness(lower, flat, normal, depth, depths, wide, sided)),
        );
        const second = i16x8.narrow_i32x4_s(
          i32x4.gt_s(limit, farness(upper + 16, flat, normal, depth, depths, wide, sided)),
          i32x4.gt_s(limit, farness(lower + 16, flat, normal, depth, depths, wide, sided)),
        );
        store<u16>(
          nears,
          i8x16.bitmask(v128.and(i8x16.narrow_i16x8_s(first, second), beyond)),
          NEARS,
        );
        store<usize>(block, upper, BLOCKS);
        store<usize>(block, lower, BLOCKS + 4);
        store<i32>(block, probe, BLOCKS + 8);
        nears += 2;
        block += 16;
        upper += 32;
        lower += 32;
        beyond = i8x16.add_sat_s(beyond, eight);
      } while ((longer -= 32) > 0);
      if (!wide || rows != at) break;
    }
  } while (--chosen && nears < enough);
  grid.chosen = chosen;
  return nears;
}

function filterFlat(): usize {
  return filter(false, false);
}

function filterSided(): usize {
  return filter(false, true);
}

function filterWide(): usize {
  return filter(true, true);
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
  memory.fill(shared.bulk + NORMALS, 0, ARRAY);
}

/** How many queries of the page are at DEFERRED. */
export function countDeferred(): i32 {
  return theGrid().deferred;
}

/**
 * Lists some more candidates at `rest`, and returns their end, or 0 once there are none. `sided` says that
 * the probes have normals.
 */
export function nextCandidates(sided: bool): usize {
  const grid = theGrid();
  while (grid.chosen) {
    let end = is3d ? filterWide() : sided ? filterSided() : filterFlat();
    end =
      end > shared.bulk
        ? listNears(end, grid.rest, true)
        : listCrowd(getInt(shared.bulk + CHOSEN, --grid.chosen));
    if (end > grid.rest) return end;
  }
  return 0;
}
