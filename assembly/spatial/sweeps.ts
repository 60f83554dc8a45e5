// The first entry of a grid that each moving circle of a page meets.
//
// Shots go on from leg to leg until they have hit or arrived, so a long one costs only as far as it gets.
// Between two legs, the arguments of those that still fly are closed up.

import { getFloat, getInt, held, setFloat, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { writeRun, zero } from "../math/lanes";
import { beginPage, beginProbes, nextCandidates } from "./broad-phase";
import { ARRAY, DEFERRED, MOTIONS, PAGE, PAGE_BITS, POINTS, RADII, SCORES } from "./constants";
import { theGrid } from "./grid";
import { ENDS, OWNERS, probeLegs } from "./legs";
import { offer } from "./nearest";

/** A search of the tree costs less than more legs than this. */
const MOST_LEGS = 32;

/** Two float32s as float64s. */
@inline
function pairAt(a: usize, b: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load32_lane(b, v128.load32_zero(a), 1));
}

/** Offers the candidates, two at a time, with the share at which src/spatial/search.ts has each met. */
@inline
function decide(end: usize, wide: bool): void {
  const grid = theGrid();
  const base = held(shared.bulk);
  const pointBytes = wide ? 12 : 8;
  const points = grid.points;
  const radii = grid.radii;
  const widest = f64x2.splat(grid.widest);
  store<i32>(end, load<i32>(end - 4));
  for (let at = grid.rest; at < end; at += 8) {
    const probeA = load<i32>(at) & (PAGE - 1);
    const probeB = load<i32>(at, 4) & (PAGE - 1);
    const entryA = load<i32>(at) >>> PAGE_BITS;
    const entryB = load<i32>(at, 4) >>> PAGE_BITS;
    const a = base + 4 * probeA;
    const b = base + 4 * probeB;
    const centreA = points + entryA * pointBytes;
    const centreB = points + entryB * pointBytes;
    const originA = base + POINTS + probeA * pointBytes;
    const originB = base + POINTS + probeB * pointBytes;
    const radius = f64x2.add(
      radii ? pairAt(radii + 4 * entryA, radii + 4 * entryB) : widest,
      pairAt(a + RADII, b + RADII),
    );
    const x = f64x2.sub(pairAt(centreA, centreB), pairAt(originA, originB));
    const y = f64x2.sub(pairAt(centreA + 4, centreB + 4), pairAt(originA + 4, originB + 4));
    const u = pairAt(a + MOTIONS, b + MOTIONS);
    const v = pairAt(a + MOTIONS + ARRAY, b + MOTIONS + ARRAY);
    const c = f64x2.sub(f64x2.mul(x, v), f64x2.mul(y, u));
    let squared = f64x2.add(f64x2.mul(x, x), f64x2.mul(y, y));
    let along = f64x2.add(f64x2.mul(x, u), f64x2.mul(y, v));
    let speed = f64x2.add(f64x2.mul(u, u), f64x2.mul(v, v));
    let aside = f64x2.mul(c, c);
    if (wide) {
      const z = f64x2.sub(pairAt(centreA + 8, centreB + 8), pairAt(originA + 8, originB + 8));
      const w = pairAt(a + MOTIONS + 2 * ARRAY, b + MOTIONS + 2 * ARRAY);
      const p = f64x2.sub(f64x2.mul(y, w), f64x2.mul(z, v));
      const q = f64x2.sub(f64x2.mul(z, u), f64x2.mul(x, w));
      squared = f64x2.add(squared, f64x2.mul(z, z));
      along = f64x2.add(along, f64x2.mul(z, w));
      speed = f64x2.add(speed, f64x2.mul(w, w));
      aside = f64x2.add(aside, f64x2.add(f64x2.mul(p, p), f64x2.mul(q, q)));
    }
    const reach = f64x2.mul(radius, radius);
    const depth = f64x2.sub(f64x2.mul(reach, speed), aside);
    let shares = f64x2.pmax(zero(), f64x2.div(f64x2.sub(along, f64x2.sqrt(depth)), speed));
    shares = v128.or(shares, v128.or(f64x2.le(along, zero()), f64x2.lt(depth, zero())));
    shares = v128.andnot(shares, f64x2.le(squared, reach));
    offer(base, load<i32>(a, OWNERS), entryA, i64x2.extract_lane(shares, 0));
    offer(base, load<i32>(b, OWNERS), entryB, i64x2.extract_lane(shares, 1));
  }
}

function moveShot(from: i32, to: i32): void {
  const base = shared.bulk;
  const axes = is3d ? 3 : 2;
  setInt(base + OWNERS, to, getInt(base + OWNERS, from));
  setInt(base + RADII, to, getInt(base + RADII, from));
  for (let axis = 0; axis < axes; axis++) {
    setInt(base + POINTS, axes * to + axis, getInt(base + POINTS, axes * from + axis));
    setInt(base + MOTIONS + axis * ARRAY, to, getInt(base + MOTIONS + axis * ARRAY, from));
  }
}

/**
 * Improves on the HITS and SCORES of those of the page's `count` queries whose radius is above `least`
 * and up to `most`, by legs of `length`. The score of a query whose position is not finite is NaN.
 * It disturbs the page's arguments, but for one that is the same for all.
 */
export function findSweeps(nodes: usize, count: i32, least: f32, most: f32, length: f32): void {
  const grid = theGrid();
  const base = held(shared.bulk);
  beginPage(nodes);
  let flying = count;
  writeRun(base + OWNERS, 0, count);
  for (let leg = 0; flying && leg < MOST_LEGS; leg++) {
    let deferred = grid.deferred;
    probeLegs(flying, leg, length, least, most);
    beginProbes(flying);
    for (let end = nextCandidates(true); end; end = nextCandidates(true)) {
      if (is3d) decide(end, true);
      else decide(end, false);
    }
    for (; deferred < grid.deferred; deferred++) {
      const probe = getInt(base + DEFERRED, deferred);
      setInt(base + DEFERRED, deferred, getInt(base + OWNERS, probe));
      setFloat(base + ENDS, probe, 1);
    }
    const probes = flying;
    flying = 0;
    for (let probe = 0; probe < probes; probe++) {
      const end = getFloat(base + ENDS, probe);
      if (end == 1) continue;
      const query = getInt(base + OWNERS, probe);
      if (isNaN(end)) store<f64>(base + (query << 3), NaN, SCORES);
      else if (load<f64>(base + (query << 3), SCORES) >= end) moveShot(probe, flying++);
    }
  }
  memory.copy(base + DEFERRED + 4 * grid.deferred, base + OWNERS, 4 * flying);
  grid.deferred += flying;
}
