// A probe is a circle that asks the grid for candidates. Each kind of query sends a page of them.
//
// One that fits the cells covers two cells of two rows, and in 3D as much again in a second plane. A
// wider one has a single row, of all the entries.

import { held } from "../abi/access";
import { is3d, shared } from "../abi/layout";
import { add, highHalves, mul, sub, zero } from "../math/lanes";
import { ARRAY, PAGE, PROBES, RADII } from "./constants";
import { ALL_ENTRIES, CELL, NO_ENTRIES, theGrid, WHOLE } from "./grid";
import {
  columnOf,
  coordinates,
  inSizeClass,
  packSteps,
  planeOf,
  staggered,
  stepsOf,
  turnOf,
} from "./grid";

// Offsets in the bulk area of a probe's arrays.
/** Its steps, as the sorted entries have them, and the squared steps that no hit reaches. */
export const FLATS = PROBES;
export const DEPTHS = FLATS + ARRAY;
export const LIMITS = DEPTHS + ARRAY;
/** Zeros, or a vector across a shot's path, whose product with a hit's steps is below the limit too. */
export const NORMALS = LIMITS + ARRAY;
/** The first bucket of each of its four rows. Before that, the steps of its lowest corner by axis. */
export const ROWS = NORMALS + ARRAY;
/** Nine arrays for broad-phase.ts, which a query may use before it calls that, and then two for sweeps. */
export const SPARE_ARRAYS = ROWS + 4 * ARRAY;

/** Added to a reach in steps before it is rounded to the nearest: two coordinates are wrong by 1.25. */
const MARGIN: f32 = 0.9;
/** Adding this leaves a whole number in a float32's low bits. */
export const ROUNDING: f32 = 0xc00000;

/** The squared distance between two positions, as src/spatial/search.ts has it. */
@inline
export function squaredBetween(a: usize, b: usize, wide: bool): f64 {
  const gaps = f64x2.sub(
    f64x2.promote_low_f32x4(v128.load64_zero(a)),
    f64x2.promote_low_f32x4(v128.load64_zero(b)),
  );
  const squares = f64x2.mul(gaps, gaps);
  const flat = f64x2.extract_lane(f64x2.add(squares, highHalves(squares, squares)), 0);
  if (!wide) return flat;
  const dz = <f64>load<f32>(a, 8) - <f64>load<f32>(b, 8);
  return flat + dz * dz;
}

/** The address of the lower bucket of a cell and the next, in the part of the table at `part`. */
@inline
function rowAt(column: v128, y: v128, plane: v128, mask: v128, part: v128): v128 {
  const turn = turnOf(column, y, plane, mask);
  return i32x4.add(i32x4.min_s(turn, v128.xor(turn, mask)), part);
}

/** Gives the probes up to `end` their steps, their limits and their corners, and then their rows. */
@inline
function place(end: usize, centres: usize, radii: usize, least: f32, most: f32, wide: bool): void {
  const grid = theGrid();
  const scale = f64x2.splat(grid.scale);
  const whole = held(f64x2.splat(WHOLE));
  const lows = f32x4.splat(least);
  const highs = f32x4.splat(most);
  const widest = f32x4.splat(grid.widest);
  const scaling = f32x4.splat(grid.scale);
  const margin = held(f32x4.splat(MARGIN));
  const rounding = held(f32x4.splat(ROUNDING));
  const farthest = held(f32x4.splat(<f32>(CELL >> 1) + 0.5));
  let allFit = i32x4.splat(-1);
  let at = shared.bulk;
  do {
    const radius = v128.load(radii);
    const exact = add(mul(add(radius, widest), scaling), margin);
    let reach = i32x4.sub(add(exact, rounding), rounding);
    let x = coordinates(centres, 0, wide);
    let y = coordinates(centres, 1, wide);
    let zeros = add(sub(x, x), sub(y, y));
    x = stepsOf(x, scale, whole);
    y = stepsOf(y, scale, whole);
    v128.store(at, packSteps(x, y), FLATS);
    v128.store(at, i32x4.sub(x, reach), ROWS);
    v128.store(at, i32x4.sub(y, reach), ROWS + ARRAY);
    if (wide) {
      let z = coordinates(centres, 2, true);
      zeros = add(zeros, sub(z, z));
      z = stepsOf(z, scale, whole);
      v128.store(at, packSteps(z, zero()), DEPTHS);
      v128.store(at, i32x4.sub(z, reach), ROWS + 2 * ARRAY);
    }
    const isUsed = inSizeClass(zeros, radius, lows, highs);
    const fits = v128.and(isUsed, f32x4.lt(exact, farthest));
    allFit = v128.and(allFit, fits);
    // Three coordinates of the gap are wrong by at most 2.2 together, so this adds 2.
    reach = i32x4.sub(reach, i32x4.add(fits, fits));
    const limit = v128.bitselect(i32x4.dot_i16x8_s(reach, reach), i32x4.shr_u(isUsed, 1), fits);
    v128.store(at, limit, LIMITS);
    centres += wide ? 48 : 32;
    radii += 16;
  } while ((at += 16) < end);
  placeRows(end, wide);
  if (!i32x4.all_true(allFit)) placeMisfits(end);
}

/** Replaces the corners with rows. It has a loop of its own, since one long chain would stall. */
@inline
function placeRows(end: usize, wide: bool): void {
  const grid = theGrid();
  const mask = i32x4.splat(8 * grid.width - 4);
  const evens = i32x4.splat(<i32>grid.table);
  const odds = i32x4.splat(<i32>grid.table + 4 * grid.width + 4);
  const cell = held(i32x4.splat(CELL));
  let at = shared.bulk;
  do {
    const x = columnOf(v128.load(at, ROWS));
    let y = v128.load(at, ROWS + ARRAY);
    let plane = zero();
    if (wide) {
      let z = v128.load(at, ROWS + 2 * ARRAY);
      const on = i32x4.shl(i32x4.sub(odds, evens), 1);
      const row = staggered(y, z);
      plane = planeOf(z);
      v128.store(
        at,
        rowAt(x, i32x4.add(row, cell), plane, mask, i32x4.add(evens, on)),
        ROWS + 2 * ARRAY,
      );
      v128.store(at, rowAt(x, row, plane, mask, i32x4.add(odds, on)), ROWS + 3 * ARRAY);
      plane = planeOf((z = i32x4.add(z, cell)));
      y = staggered(y, z);
    }
    const upper = rowAt(x, i32x4.add(y, cell), plane, mask, evens);
    v128.store(at, rowAt(x, y, plane, mask, odds), ROWS + ARRAY);
    v128.store(at, upper, ROWS);
  } while ((at += 16) < end);
}

/** Takes the rows from the probes whose limit is 0, and gives all the entries to those that have no limit. */
function placeMisfits(end: usize): void {
  const none = i32x4.splat(<i32>theGrid().tail + NO_ENTRIES);
  const all = i32x4.splat(<i32>theGrid().tail + ALL_ENTRIES);
  const unlimited = held(i32x4.splat(i32.MAX_VALUE));
  for (let at = shared.bulk; at < end; at += 16) {
    const isWide = i32x4.eq(v128.load(at, LIMITS), unlimited);
    const misfits = v128.or(isWide, i32x4.eq(v128.load(at, LIMITS), zero()));
    if (!v128.any_true(misfits)) continue;
    let rows = v128.bitselect(all, none, isWide);
    for (let row = at + ROWS; row < at + SPARE_ARRAYS; row += ARRAY, rows = none)
      v128.store(row, v128.bitselect(rows, v128.load(row), misfits));
  }
}

/**
 * Works out the steps and the rows of `count` probes, given their packed centres and their radii. One is
 * used if its centre is finite and its radius above `least` and up to `most`.
 */
export function placeProbes(count: i32, centres: usize, radii: usize, least: f32, most: f32): void {
  const end = shared.bulk + 4 * count;
  if (is3d) place(end, centres, radii, least, most, true);
  else place(end, centres, radii, least, most, false);
}

/** Whether every float at RADII is finite and at least `least`. */
export function isPagePlain(least: f32): bool {
  const lows = f32x4.splat(least);
  let plain = i32x4.splat(-1);
  for (let at = shared.bulk; at < shared.bulk + 4 * PAGE; at += 16) {
    const lanes = v128.load(at, RADII);
    plain = v128.and(plain, f32x4.ge(add(lanes, sub(lanes, lanes)), lows));
  }
  return i32x4.all_true(plain);
}
