// The probes of moving circles. A shot's path is cut into legs, and the circle around a leg is its probe.
// Each step has a loop of its own, since one long chain would stall.

import { held } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { ARRAY, MOTIONS, POINTS, RADII } from "./constants";
import { coordinates, inSizeClass, packSteps, theGrid } from "./grid";
import { NORMALS, placeProbes, ROUNDING, SPARE_ARRAYS } from "./probes";

/** Offsets in the bulk area: each shot's query, and the share of its path at which its leg ends. */
export const OWNERS = SPARE_ARRAYS + 9 * ARRAY;
export const ENDS = OWNERS + ARRAY;
/** The length of its path, the share at its leg's middle, what its origin rounds by, and its circle. */
const DISTANCES = SPARE_ARRAYS;
const MIDDLES = DISTANCES + ARRAY;
const ERRORS = MIDDLES + ARRAY;
const SIZES = ERRORS + ARRAY;
const CENTRES = SIZES + ARRAY;

/** Relative to the numbers that it is made from, this is more than a probe can be wrong by. */
const SLACK: f32 = 5e-7;
/** Added to half the width of a path, in steps: a gap is wrong by 1.8, and a normal must fit 16 bits. */
const SIDE_MARGIN: f32 = 2.5;
/** A shorter distance loses digits when it is squared. */
const SHORTEST: f32 = 1e-18;

function cutLegs(end: usize, number: i32, length: f32): void {
  const wide = held(<i32>is3d);
  const one = held(f32x4.splat(1));
  const half = held(f32x4.splat(0.5));
  const before = held(f32x4.splat(<f32>number));
  for (let at = shared.bulk; at < end; at += 16) {
    const x = v128.load(at, MOTIONS);
    const y = v128.load(at, MOTIONS + ARRAY);
    const z = wide ? v128.load(at, MOTIONS + 2 * ARRAY) : zero();
    const distance = f32x4.sqrt(add(dot(x, x, y, y), mul(z, z)));
    // In this order, a quotient that is NaN gives 1.
    const share = f32x4.pmin(one, f32x4.div(f32x4.splat(length), distance));
    const first = mul(share, before);
    const last = f32x4.pmin(mul(share, add(before, one)), one);
    v128.store(at, distance, DISTANCES);
    v128.store(at, last, ENDS);
    v128.store(at, mul(add(first, last), half), MIDDLES);
    v128.store(at, mul(sub(last, first), mul(distance, half)), SIZES);
    v128.store(at, zero(), ERRORS);
  }
}

/** An origin that is not finite leaves an error that is not. */
function placeCentres(end: usize, axis: i32): void {
  const wide = held(<i32>is3d) != 0;
  const pointBytes = held(wide ? 12 : 8);
  const slack = held(f32x4.splat(SLACK));
  const largest = held(f32x4.splat(f32.MAX_VALUE));
  const least = held(f32x4.neg(largest));
  for (let at = shared.bulk, points = at; at < end; at += 16, points += 4 * pointBytes) {
    const origin = coordinates(points + POINTS, axis, wide);
    const moved = mul(v128.load(at + axis * ARRAY, MOTIONS), v128.load(at, MIDDLES));
    const centre = f32x4.pmax(f32x4.pmin(add(origin, moved), largest), least);
    const out = points + CENTRES + 4 * axis;
    v128.store(at, add(v128.load(at, ERRORS), mul(f32x4.abs(origin), slack)), ERRORS);
    v128.store32_lane(out, centre, 0);
    v128.store32_lane(out + pointBytes, centre, 1);
    v128.store32_lane(out + 2 * pointBytes, centre, 2);
    v128.store32_lane(out + 3 * pointBytes, centre, 3);
  }
}

/** Gives each leg its circle's radius and its normal. */
function sizeLegs(end: usize, least: f32, most: f32): void {
  const one = held(f32x4.splat(1));
  const slack = held(f32x4.splat(SLACK));
  const widest = f32x4.splat(theGrid().widest);
  const steps = f32x4.splat(theGrid().scale);
  const rounding = held(f32x4.splat(ROUNDING));
  const margin = held(f32x4.splat(SIDE_MARGIN));
  const shortest = held(f32x4.splat(SHORTEST));
  for (let at = shared.bulk; at < end; at += 16) {
    const own = v128.load(at, RADII);
    const last = v128.load(at, ENDS);
    const distance = v128.load(at, DISTANCES);
    const radius = add(own, v128.load(at, SIZES));
    const zeros = sub(v128.load(at, ERRORS), v128.load(at, ERRORS));
    const error = add(v128.load(at, ERRORS), mul(add(radius, mul(last, distance)), slack));
    const isUsed = inSizeClass(zeros, own, f32x4.splat(least), f32x4.splat(most));
    // A normal is as long as the squared steps of the circle, over the steps that a hit can be to a side.
    const reach = mul(add(radius, widest), steps);
    const aside = add(mul(add(add(own, widest), error), steps), margin);
    const factor = f32x4.div(mul(reach, reach), mul(aside, add(distance, shortest)));
    const x = sub(rounding, mul(v128.load(at, MOTIONS + ARRAY), factor));
    v128.store(at, packSteps(x, add(rounding, mul(v128.load(at, MOTIONS), factor))), NORMALS);
    // All bits make a NaN.
    v128.store(at, v128.or(add(radius, error), v128.not(isUsed)), SIZES);
    v128.store(at, v128.bitselect(last, add(one, zeros), isUsed), ENDS);
  }
}

/**
 * Puts the probes of `count` shots around their leg of this number. A shot whose own radius is not above
 * `least` and up to `most` gets none, and ends at 1. One whose position is not finite ends at NaN.
 */
export function probeLegs(count: i32, number: i32, length: f32, least: f32, most: f32): void {
  const end = shared.bulk + 4 * count;
  cutLegs(end, number, length);
  for (let axis = 0; axis < 2 + <i32>is3d; axis++) placeCentres(end, axis);
  sizeLegs(end, least, most);
  placeProbes(count, shared.bulk + CENTRES, shared.bulk + SIZES, -1, Infinity);
}
