// The pairs of a grid and a page of queries, decided in float64.

import { getFloat, held } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { ENTRIES, PAGE, PAGE_BITS, PAIR_BATCH, PAIR_HITS, PAIR_NODES } from "./constants";
import { POINTS, RADII } from "./constants";
import { theGrid } from "./grid";
import { placeProbes, squaredBetween } from "./probes";
import { beginPage, beginProbes, nextCandidates } from "./broad-phase";

/** What a pair adds to the budget: about the volume of a probe's cells, over that of its sphere. */
const CANDIDATES_A_PAIR = 16;

/**
 * Writes at `out` the candidates from `at` up to `end` that meet, and returns where the next goes.
 * `isPlain` says that the scene is 2D, and that the entries have one radius.
 */
@inline
function decide(at: usize, end: usize, out: usize, isPlain: bool): usize {
  const grid = theGrid();
  const wide = !isPlain && is3d;
  const pointBytes = wide ? 12 : 8;
  const base = held(shared.bulk);
  const queries = held(base + POINTS);
  const nodes = grid.nodes;
  const points = grid.points;
  const radii = grid.radii;
  const widest = <f64>grid.widest;
  do {
    const query = load<i32>(at) & (PAGE - 1);
    const entry = load<i32>(at) >>> PAGE_BITS;
    const radius = !isPlain && radii ? <f64>getFloat(radii, entry) : widest;
    const reach = radius + <f64>load<f32>(base + (query << 2), RADII);
    const hit = load<i32>(base + (entry << 2), ENTRIES);
    const node = load<i32>(nodes + (query << 2));
    if (hit == node) continue;
    if (
      squaredBetween(points + entry * pointBytes, queries + query * pointBytes, wide) >
      reach * reach
    )
      continue;
    store<i32>(out, node, PAIR_NODES);
    store<i32>(out, hit, PAIR_HITS);
    out += 4;
  } while ((at += 4) < end);
  return out;
}

function decidePlain(at: usize, end: usize, out: usize): usize {
  return decide(at, end, out, true);
}

function decideAny(at: usize, end: usize, out: usize): usize {
  return decide(at, end, out, false);
}

/** Starts on those of the page's `count` queries whose radius is above `least` and up to `most`. */
export function beginPairs(nodes: usize, count: i32, least: f32, most: f32): void {
  beginPage(nodes);
  placeProbes(count, shared.bulk + POINTS, shared.bulk + RADII, least, most);
  beginProbes(count);
  theGrid().undecided = theGrid().candidatesEnd = 0;
}

/**
 * Goes on adding pairs to PAIR_NODES and PAIR_HITS, and returns how many are there. Fewer than PAIR_BATCH
 * mean that the page is done, and they stay for the next. Otherwise the next call starts them afresh.
 */
export function findPairs(): i32 {
  const grid = theGrid();
  if (grid.pairs == PAIR_BATCH) grid.pairs = 0;
  while (grid.pairs < PAIR_BATCH) {
    if (grid.undecided == grid.candidatesEnd) {
      grid.undecided = grid.rest;
      if (!(grid.candidatesEnd = nextCandidates(false))) break;
    }
    const at = grid.undecided;
    const end = min(grid.candidatesEnd, at + 4 * (PAIR_BATCH - grid.pairs));
    const start = shared.bulk + 4 * grid.pairs;
    const out = is3d || grid.radii ? decideAny(at, end, start) : decidePlain(at, end, start);
    const found = (<i32>(out - start)) >> 2;
    grid.undecided = end;
    grid.pairs += found;
    grid.budget += CANDIDATES_A_PAIR * found;
  }
  return grid.pairs;
}
