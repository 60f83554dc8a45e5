// The first entry of a grid that each moving circle of a page meets.
//
// A shot's path is cut into legs, and the circle around a leg is its probe. Shots go on from leg to leg
// until they have hit or arrived, so a long one costs only as far as it gets.

import { gatherListed, getFloat, getInt, held, setFloat, setInt } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { ARRAY, DEFERRED, MOTIONS, PAGE, PAGE_BITS, POINTS, RADII, SCORES } from "./constants";
import { theGrid } from "./grid";
import { offer } from "./nearest";
import { placeProbes, SPARE_ARRAYS, squaredBetween } from "./probes";
import { beginPage, beginProbes, nextCandidates } from "./broad-phase";

/** Offsets in the bulk area: each probe's query, the share of its path at which its leg ends, and its circle. */
const OWNERS = SPARE_ARRAYS + 6 * ARRAY;
const ENDS = OWNERS + ARRAY;
const SIZES = ENDS + ARRAY;
const CENTRES = SIZES + ARRAY;
/** A search of the tree costs less than more legs than this. */
const MOST_LEGS = 32;
/** Relative to the numbers that it is made from, this is more than a probe can be wrong by. */
const SLACK: f32 = 5e-7;

/** Puts the probes of the first `count` owners around their leg of this number. */
function probeLegs(count: i32, number: i32, length: f32): void {
  const base = held(shared.bulk);
  const axes = is3d ? 3 : 2;
  const one = held(f32x4.splat(1));
  const half = held(f32x4.splat(0.5));
  const slack = held(f32x4.splat(SLACK));
  const largest = held(f32x4.splat(f32.MAX_VALUE));
  v128.store(base + 4 * count, zero(), OWNERS);
  for (let at = base; at < base + 4 * count; at += 16) {
    const owners = at + OWNERS;
    const x = gatherListed(base + MOTIONS, owners);
    const y = gatherListed(base + MOTIONS + ARRAY, owners);
    const z = is3d ? gatherListed(base + MOTIONS + 2 * ARRAY, owners) : zero();
    const distance = f32x4.sqrt(add(dot(x, x, y, y), mul(z, z)));
    // In this order, a quotient that is NaN gives 1.
    const share = f32x4.pmin(one, f32x4.div(f32x4.splat(length), distance));
    const start = mul(share, f32x4.splat(<f32>number));
    const end = f32x4.pmin(mul(share, f32x4.splat(<f32>(number + 1))), one);
    const middle = mul(add(start, end), half);
    const radius = add(
      gatherListed(base + RADII, owners),
      mul(mul(sub(end, start), half), distance),
    );
    let scale = add(radius, mul(end, distance));
    v128.store(at, i32x4.mul(v128.load(owners), i32x4.splat(axes)), ENDS);
    for (let axis = 0; axis < axes; axis++) {
      const origin = gatherListed(base + POINTS + 4 * axis, at + ENDS);
      const centre = add(origin, mul(axis == 0 ? x : axis == 1 ? y : z, middle));
      const finite = f32x4.pmax(f32x4.pmin(centre, largest), f32x4.neg(largest));
      const out = base + CENTRES + (at - base) * axes + 4 * axis;
      v128.store32_lane(out, finite, 0);
      v128.store32_lane(out + 4 * axes, finite, 1);
      v128.store32_lane(out + 8 * axes, finite, 2);
      v128.store32_lane(out + 12 * axes, finite, 3);
      scale = add(scale, f32x4.abs(origin));
    }
    v128.store(at, add(radius, mul(scale, slack)), SIZES);
    v128.store(at, end, ENDS);
  }
}

/** Offers each candidate with the share at which it is met, as src/spatial/search.ts works that out. */
@inline
function decide(end: usize, wide: bool): void {
  const grid = theGrid();
  const base = held(shared.bulk);
  const pointBytes = wide ? 12 : 8;
  const points = grid.points;
  const radii = grid.radii;
  const widest = <f64>grid.widest;
  let at = grid.rest;
  do {
    const query = load<i32>(base + ((load<i32>(at) & (PAGE - 1)) << 2), OWNERS);
    const entry = load<i32>(at) >>> PAGE_BITS;
    const centre = points + entry * pointBytes;
    const origin = base + query * pointBytes;
    const shot = base + (query << 2);
    const radius = (radii ? <f64>getFloat(radii, entry) : widest) + <f64>load<f32>(shot, RADII);
    const x = <f64>load<f32>(centre) - <f64>load<f32>(origin, POINTS);
    const y = <f64>load<f32>(centre, 4) - <f64>load<f32>(origin, POINTS + 4);
    const u = <f64>load<f32>(shot, MOTIONS);
    const v = <f64>load<f32>(shot, MOTIONS + ARRAY);
    const c = x * v - y * u;
    let squared = x * x + y * y;
    let along = x * u + y * v;
    let speed = u * u + v * v;
    let aside = c * c;
    if (wide) {
      const z = <f64>load<f32>(centre, 8) - <f64>load<f32>(origin, POINTS + 8);
      const w = <f64>load<f32>(shot, MOTIONS + 2 * ARRAY);
      const a = y * w - z * v;
      const b = z * u - x * w;
      squared += z * z;
      along += z * w;
      speed += w * w;
      aside += a * a + b * b;
    }
    const depth = radius * radius * speed - aside;
    let share = reinterpret<i64>((along - sqrt(abs(depth))) / speed);
    share &= ~(share >> 63);
    share |= -(<i64>((<i32>(along <= 0)) | (<i32>(depth < 0))));
    offer(base, query, entry, share & (<i64>(squared <= radius * radius) - 1));
  } while ((at += 4) < end);
}

function decideFlat(end: usize): void {
  decide(end, false);
}

function decideWide(end: usize): void {
  decide(end, true);
}

/**
 * Improves on the HITS and SCORES of those of the page's `count` queries whose radius is above `least`
 * and up to `most`, by legs of `length`. The score of a query whose position is not finite is NaN.
 */
export function findSweeps(nodes: usize, count: i32, least: f32, most: f32, length: f32): void {
  const grid = theGrid();
  const base = held(shared.bulk);
  beginPage(nodes);
  let flying = 0;
  for (let i = 0; i < count; i++) {
    const point = base + POINTS + i * (is3d ? 12 : 8);
    const radius = getFloat(base + RADII, i);
    if (squaredBetween(point, point, is3d) != 0) store<f64>(base + (i << 3), NaN, SCORES);
    else if (radius > least && radius <= most) setInt(base + OWNERS, flying++, i);
  }
  for (let leg = 0; flying && leg < MOST_LEGS; leg++) {
    let deferred = grid.deferred;
    probeLegs(flying, leg, length);
    placeProbes(flying, base + CENTRES, base + SIZES, -1, Infinity);
    beginProbes(flying);
    for (let end = nextCandidates(); end; end = nextCandidates()) {
      if (is3d) decideWide(end);
      else decideFlat(end);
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
      setInt(base + OWNERS, flying, query);
      flying += <i32>(load<f64>(base + (query << 3), SCORES) >= end);
    }
  }
  memory.copy(base + DEFERRED + 4 * grid.deferred, base + OWNERS, 4 * flying);
  grid.deferred += flying;
}
