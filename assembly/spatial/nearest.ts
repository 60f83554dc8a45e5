// The nearest entry of a grid to each node of a window of a list, by boxes that widen.

import { getFloat, getInt, setInt } from "../abi/access";
import { GRID_ENTRIES, GRID_POINTS, GRID_RADII, UNANSWERED } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { listBox, squaredBetween, takesAll } from "./boxes";
import { CELL, QUERY_BITS, theGrid } from "./grid";

/** A box with more candidates and rows than this costs more than a search of the tree. */
const MOST_CANDIDATES = 256;
/** So few entries are all tried at once. */
const FEW = 32;

/** The node nearest to a finite point, other than `self`, as src/spatial/search.ts would find it. */
function nearestTo(point: usize, limit: f32, self: i32): i32 {
  const grid = theGrid();
  const wide = is3d;
  const pointBytes = wide ? 12 : 8;
  const points = grid.points;
  const nodes = shared.bulk + GRID_ENTRIES;
  let reach = grid.count > FEW ? <f32>CELL / grid.scale : <f32>Infinity;
  // As bits, which compare as the numbers do and need no branch. Unsigned, −1 loses every tie.
  let best = reinterpret<u64>(<f64>limit * <f64>limit);
  let answer: u32 = -1;
  for (grid.credit = MOST_CANDIDATES; grid.credit > 0; reach *= 2) {
    reach = min(reach, limit);
    const end = listBox(point, reach, 0, 4 * MOST_CANDIDATES);
    if (!end) break;
    for (let at = grid.rest; at < end; at += 4) {
      const entry = load<i32>(at) >> QUERY_BITS;
      const node = <u32>getInt(nodes, entry);
      const squared = reinterpret<u64>(squaredBetween(points + entry * pointBytes, point, wide));
      const score = select<u64>(-1, squared, node == self);
      answer = select(node, answer, score < best + <u64>(node < answer));
      best = select(score, best, score < best);
    }
    if (reinterpret<f64>(best) <= <f64>reach * <f64>reach || takesAll(reach)) return answer;
  }
  return UNANSWERED;
}

/**
 * For the `count` nodes at `list`, whose positions and greatest distances are at GRID_POINTS and GRID_RADII,
 * writes to `shared.chunk` the nearest other node, −1 or UNANSWERED.
 */
export function findNearest(list: usize, count: i32): void {
  const axes = is3d ? 3 : 2;
  for (let i = 0; i < count; i++) {
    const point = shared.bulk + GRID_POINTS + 4 * axes * i;
    const limit = getFloat(shared.bulk + GRID_RADII, i);
    const isFinite = squaredBetween(point, point, is3d) == 0;
    setInt(shared.chunk, i, isFinite ? nearestTo(point, limit, getInt(list, i)) : -1);
  }
}
