// The pairs of a grid and a window of a list: candidates, a batch of queries at a time, decided in float64.

import { getFloat, getInt, held, setInt } from "../abi/access";
import { GRID_ENTRIES, GRID_POINTS, GRID_RADII, PAIR_BATCH } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { listBox, squaredBetween } from "./boxes";
import { BATCH, QUERY_BITS, theGrid } from "./grid";
import { IRREGULARS, chooseQueries, prepareBatch, siftChosen } from "./sift";

/** The credit that a pair earns: see `findPairs`. */
const STEPS_A_PAIR = 8;

/**
 * Adds to the chunk the candidates from `at` up to `end` that pass the test of src/spatial/search.ts.
 * Returns where the next pair goes.
 */
@inline
function decideAs(at: usize, end: usize, out: usize, list: usize, isPlain: bool): usize {
  const grid = theGrid();
  const wide = !isPlain && is3d;
  const pointBytes = wide ? 12 : 8;
  const base = held(shared.bulk);
  const nodes = held(list + 4 * grid.first);
  const sizes = held(base + 4 * grid.first);
  const queries = held(base + GRID_POINTS + pointBytes * grid.first);
  const points = grid.points;
  const radii = grid.radii;
  const widest = grid.widest;
  let limit = (<f64>widest + <f64>grid.most) * (<f64>widest + <f64>grid.most);
  do {
    const query = <i32>load<u8>(at);
    const entry = load<i32>(at) >> QUERY_BITS;
    if (!isPlain) {
      const radius = radii ? getFloat(radii, entry) : widest;
      const reach = <f64>radius + <f64>load<f32>(sizes + (query << 2), GRID_RADII);
      limit = reach * reach;
    }
    const hit = load<i32>(base + (entry << 2), GRID_ENTRIES);
    const node = getInt(nodes, query);
    if (hit == node) continue;
    if (squaredBetween(points + entry * pointBytes, queries + query * pointBytes, wide) > limit)
      continue;
    store<i32>(out, node);
    store<i32>(out, hit, 4 * PAIR_BATCH);
    out += 4;
  } while ((at += 4) < end);
  return out;
}

function decidePlain(at: usize, end: usize, out: usize, list: usize): usize {
  return decideAs(at, end, out, list, true);
}

function decideAny(at: usize, end: usize, out: usize, list: usize): usize {
  return decideAs(at, end, out, list, false);
}

/** Decides candidates, until there are none or `shared.chunk` might overflow. */
function decide(list: usize): void {
  const grid = theGrid();
  const at = grid.undecided;
  const length = min<usize>(grid.candidatesEnd - at, 4 * (PAIR_BATCH - grid.pairs));
  const start = shared.chunk + 4 * grid.pairs;
  const out = grid.isPlain
    ? decidePlain(at, at + length, start, list)
    : decideAny(at, at + length, start, list);
  const found = (<i32>(out - start)) >> 2;
  grid.undecided += length;
  grid.pairs += found;
  grid.credit = min(grid.credit + STEPS_A_PAIR * found - ((<i32>length) >> 2), 1 << 30);
}

/**
 * Comes after `fillGrid`. Only listed nodes will count whose radius is above `least` and up to `most`.
 * `areAlike` says that they all have `most`, and all the sorted entries the widest radius.
 */
export function beginPairs(areAlike: bool, least: f32, most: f32, credit: i32): void {
  const grid = theGrid();
  grid.isPlain = areAlike && !is3d;
  grid.least = least;
  grid.most = most;
  grid.credit = credit;
  grid.first = grid.planes = grid.chosen = grid.irregulars = grid.pairs = 0;
  grid.undecided = grid.candidatesEnd = 0;
}

/**
 * Goes on finding the pairs of the grid and the `count` nodes at `list`, whose positions and radii are at
 * GRID_POINTS and GRID_RADII. The two halves of `shared.chunk` collect their nodes and hits. Returns true
 * when those are full, and begins them afresh in the next call.
 *
 * Work costs steps of the grid's credit, and each pair earns some. It gives up once that is negative.
 * `shared.work` reports how many pairs wait in the chunk, and the credit.
 */
export function findPairs(list: usize, count: i32): bool {
  const grid = theGrid();
  if (grid.pairs == PAIR_BATCH) grid.pairs = 0;
  while (grid.credit >= 0 && grid.pairs < PAIR_BATCH) {
    if (grid.undecided < grid.candidatesEnd) {
      decide(list);
      continue;
    }
    const length = min(count - grid.first, BATCH);
    grid.undecided = grid.candidatesEnd = grid.rest;
    if (grid.chosen) grid.candidatesEnd = siftChosen();
    else if (grid.irregulars) {
      const query = getInt(shared.bulk + IRREGULARS, --grid.irregulars);
      const listed = grid.first + query;
      const point = shared.bulk + GRID_POINTS + listed * (is3d ? 12 : 8);
      const reach = getFloat(shared.bulk + GRID_RADII, listed) + grid.widest;
      grid.candidatesEnd = listBox(point, reach, query, 4 * grid.count);
    } else if (grid.planes == (is3d ? 2 : 1)) {
      grid.planes = 0;
      if ((grid.first += BATCH) < count) continue;
      grid.first = 0;
      break;
    } else {
      if (!grid.planes) prepareBatch(grid.first, length);
      chooseQueries(length, grid.planes++ > 0);
    }
  }
  setInt(shared.work, 0, grid.pairs);
  setInt(shared.work, 1, grid.credit);
  return grid.pairs == PAIR_BATCH;
}
