// The nearest entry to each query of a page: in a grid if it is near, and else in a tree.

import { getFloat, getInt, held, setFloat, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { CELL_WORDS, END, FRAME, HALVES, HIGH, LOWEST_NODE, START, UNANSWERED } from "./constants";
import { DEFERRED, ENTRIES, HITS, PAGE, PAGE_BITS, POINTS, RADII, SCORES } from "./constants";
import { along } from "./frames";
import { theGrid } from "./grid";
import { placeProbes, SPARE_ARRAYS, squaredBetween } from "./probes";
import { beginPage, beginProbes, nextCandidates } from "./broad-phase";
import { tree } from "./tree";

/**
 * Makes an entry's node the query's hit, if its score is the lowest so far, or ties and it is the lower
 * node. A score is the bits of a float64, which compare as the numbers do and need no branch.
 */
@inline
export function offer(base: usize, query: i32, entry: i32, score: u64): void {
  const node = load<u32>(base + (entry << 2), ENTRIES);
  const at = base + (query << 2);
  const hit = load<u32>(at, HITS);
  const best = load<u64>(at + (query << 2), SCORES);
  score |= -(<u64>(node == load<u32>(theGrid().nodes + (query << 2))));
  // Unsigned, a hit of −1 loses every tie.
  store<u32>(at, select(node, hit, score < best + <u64>(node < hit)), HITS);
  store<u64>(at + (query << 2), select(score, best, score < best), SCORES);
}

function decide(end: usize): void {
  const wide = is3d;
  const base = held(shared.bulk);
  const pointBytes = wide ? 12 : 8;
  const points = theGrid().points;
  let at = theGrid().rest;
  do {
    const query = load<i32>(at) & (PAGE - 1);
    const entry = load<i32>(at) >>> PAGE_BITS;
    const squared = squaredBetween(
      points + entry * pointBytes,
      base + POINTS + query * pointBytes,
      wide,
    );
    offer(base, query, entry, reinterpret<u64>(squared));
  } while ((at += 4) < end);
}

/**
 * Looks no farther than `reach` for the `count` queries at `nodes`, whose greatest distances are at RADII.
 * Writes to HITS the nearest other node, −1 or UNANSWERED, and returns how many are that.
 */
export function findNearest(nodes: usize, count: i32, reach: f32): i32 {
  const base = held(shared.bulk);
  beginPage(nodes);
  for (let i = 0; i < count; i++) {
    const radius = getFloat(base + RADII, i);
    const size = radius > reach ? reach : radius;
    setFloat(base + SPARE_ARRAYS, i, size);
    store<f64>(base + (i << 3), <f64>size * size, SCORES);
    setInt(base + HITS, i, radius > reach ? UNANSWERED : -1);
  }
  placeProbes(count, base + POINTS, base + SPARE_ARRAYS, -1, Infinity);
  beginProbes(count);
  for (let end = nextCandidates(false); end; end = nextCandidates(false)) decide(end);
  for (let i = 0; i < theGrid().deferred; i++)
    setInt(base + HITS, getInt(base + DEFERRED, i), UNANSWERED);
  let left = 0;
  for (let i = 0; i < count; i++) left += <i32>(getInt(base + HITS, i) == UNANSWERED);
  return left;
}

/** A search of the tree: the query's x, y and z and its node, and the best node so far, with its score. */
let point: usize;
let self: u32;
let answer: u32;
let best: f64;

/** The squared distance from the query to a cell's box. */
@inline
function boundOf(cell: usize): f64 {
  const frame = getInt(cell, FRAME);
  let flat = f64x2.promote_low_f32x4(v128.load64_zero(point));
  let z = <f64>load<f32>(point, 8);
  if (frame) {
    const axes = tree + 4 * frame;
    flat = f64x2(along(axes, point), along(axes + 24, point));
    z = along(axes + 48, point);
  }
  const gaps = squaredGaps(cell, flat);
  return (
    f64x2.extract_lane(gaps, 0) +
    f64x2.extract_lane(gaps, 1) +
    f64x2.extract_lane(squaredGaps(cell + 8, f64x2.splat(z)), 0)
  );
}


@inline
function squaredGaps(sides: usize, lanes: v128): v128 {
  const low = f64x2.promote_low_f32x4(v128.load64_zero(sides));
  const high = f64x2.promote_low_f32x4(v128.load64_zero(sides, 4 * HIGH));
  const gaps = f64x2.sub(f64x2.pmin(f64x2.pmax(lanes, low), high), lanes);
  return f64x2.mul(gaps, gaps);
}

function visit(cell: usize, bound: f64): void {
  while (bound < best || (bound == best && <u32>getInt(cell, LOWEST_NODE) < answer)) {
    const first = tree + 4 * getInt(cell, HALVES);
    if (first == tree) return scan(tree + 4 * getInt(cell, START), tree + 4 * getInt(cell, END));
    const second = first + 4 * CELL_WORDS;
    const a = boundOf(first);
    const b = boundOf(second);
    const leads = a < b || (a == b && getInt(first, LOWEST_NODE) < getInt(second, LOWEST_NODE));
    visit(leads ? first : second, leads ? a : b);
    cell = leads ? second : first;
    bound = leads ? b : a;
  }
}

function scan(at: usize, end: usize): void {
  for (; at < end; at += 16) {
    const score = squaredBetween(at, point, true);
    if (score > best) continue;
    const node = <u32>getInt(shared.bulk + ENTRIES, getInt(at, 3));
    if (node == self || (score == best && node > answer)) continue;
    best = score;
    answer = node;
  }
}

/** Answers the queries of a page that `findNearest` has left, in the tree that has just been grown. */
export function searchNearest(nodes: usize, count: i32): void {
  const base = shared.bulk;
  point = base + SPARE_ARRAYS;
  for (let i = 0; i < count; i++) {
    if (getInt(base + HITS, i) != UNANSWERED) continue;
    v128.store(point, v128.load(base + POINTS + i * (is3d ? 12 : 8)));
    if (!is3d) store<f32>(point, 0, 8);
    self = getInt(nodes, i);
    answer = -1;
    best = <f64>getFloat(base + RADII, i) * <f64>getFloat(base + RADII, i);
    // The bound is NaN for a skipped entry, and otherwise 0.
    visit(tree, squaredBetween(point, point, true));
    setInt(base + HITS, i, answer);
  }
}
