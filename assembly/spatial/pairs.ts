// The pairs of a grid and a window of a list: candidates, a batch of queries at a time, decided in float64.

import { getFloat, getInt, held, setInt } from "../abi/access";
import { GRID_ENTRIES, GRID_POINTS, GRID_RADII, PAIR_BATCH } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { listBox, squaredBetween } from "./boxes";
import { BATCH, QUERY_BITS, theGrid } from "./grid";
import { IRREGULARS, chooseQueries, prepareBatch, siftChosen } from "./sift";

const STEPS_A_PAIR = 8;

/** Decides candidates, as src/spatial/search.ts would, until there are none or `shared.chunk` might overflow. */
function decide(list: usize): void {
  const grid = theGrid();
  const wide = <bool>held(<i32>is3d);
  const pointBytes = held(wide ? 12 : 8);
  const base = shared.bulk;
  const points = grid.points;
  const radii = grid.radii;
  const widest = grid.widest;
  const first = grid.first;
  const squaredReach = grid.squaredReach;
  const differ = held(<i32>isNaN(squaredReach));
  const start = shared.chunk + 4 * grid.pairs;
  let out = start;
  let at = grid.undecided;
  const length = min<usize>(grid.candidatesEnd - at, 4 * (PAIR_BATCH - grid.pairs));
  const end = at + length;
  do {
    const candidate = load<i32>(at);
    const query = first + (candidate & (BATCH - 1));
    const entry = candidate >> QUERY_BITS;
    let limit = squaredReach;
    if (differ) {
      const reach =
        <f64>(radii ? getFloat(radii, entry) : widest) +
        <f64>load<f32>(base + (query << 2), GRID_RADII);
      limit = reach * reach;
    }
    const hit = load<i32>(base + (entry << 2), GRID_ENTRIES);
    const node = getInt(list, query);
    const squared = squaredBetween(
      points + entry * pointBytes,
      base + GRID_POINTS + query * pointBytes,
      wide,
    );
    if (hit == node) continue;
    if (squared > limit) continue;
    store<i32>(out, node);
    store<i32>(out, hit, 4 * PAIR_BATCH);
    out += 4;
  } while ((at += 4) < end);
  const found = (<i32>(out - start)) >> 2;
  grid.undecided = end;
  grid.pairs += found;
  grid.credit = min(grid.credit + STEPS_A_PAIR * found - ((<i32>length) >> 2), 1 << 30);
}

/**
 * Comes after `fillGrid`. Only listed nodes will count whose radius is above `least` and up to `most`.
 * Without `hasRadii`, all have `most`.
 */
export function beginPairs(hasRadii: bool, least: f32, most: f32, credit: i32): void {
  const grid = theGrid();
  const reach = <f64>grid.widest + <f64>most;
  grid.squaredReach = hasRadii || grid.radii ? NaN : reach * reach;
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
