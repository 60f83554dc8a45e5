// The candidates of one query of any size, and the exact distance to a candidate.

import { getInt } from "../abi/access";
import { is3d } from "../abi/layout";
import { CELL, CELL_BITS, cellsOf, stepsOf, theGrid } from "./grid";

/** Added to a reach in steps before it is rounded to the nearest: two coordinates are wrong by 1.25. */
export const MARGIN: f32 = 0.9;

/** Lists the places up to `end` as candidates of a query, at `out`. Returns the list's new end. */
export function listSpan(out: usize, place: usize, end: usize, query: i32): usize {
  const queries = i32x4.splat(query);
  const stop = out + max(<i32>(end - place), 0);
  place += theGrid().stride;
  do {
    v128.store(out, i32x4.add(v128.load(place), queries));
    place += 16;
  } while ((out += 16) < stop);
  return stop;
}

/** Whether a box would meet some buckets twice, and so takes them all once. */
@inline
export function takesAll(reach: f32): bool {
  return !(reach * theGrid().scale < <f32>((theGrid().side - 2) << (CELL_BITS - 1)));
}

/**
 * Lists at `rest` the entries of the cells within `reach` of a finite point, and returns the end. Each
 * row costs a step of credit. Returns 0 if they take more than `room` bytes.
 */
export function listBox(point: usize, reach: f32, query: i32, room: usize): usize {
  const grid = theGrid();
  const table = grid.table;
  const buckets = grid.buckets;
  const side = grid.side;
  let corner = 0;
  let columns = buckets;
  let rows = 1;
  let planes = 1;
  if (!takesAll(reach)) {
    const centre = stepsOf(v128.load(point), f64x2.splat(grid.scale), f64x2.splat(grid.whole));
    const steps = i32x4.splat(<i32>(reach * grid.scale + (MARGIN + 0.5)));
    const start = i32x4.sub(centre, steps);
    const low = cellsOf(start);
    const spans = cellsOf(i32x4.add(v128.and(start, i32x4.splat(CELL - 1)), i32x4.shl(steps, 1)));
    columns = i32x4.extract_lane(spans, 0) + 1;
    rows += i32x4.extract_lane(spans, 1);
    corner = i32x4.extract_lane(low, 0) + side * i32x4.extract_lane(low, 1);
    if (is3d) {
      planes += i32x4.extract_lane(spans, 2);
      corner += side * side * i32x4.extract_lane(low, 2);
    }
  }
  grid.credit -= rows * planes;
  let out = grid.rest;
  const limit = out + room;
  do {
    for (let row = 0; row < rows; row++) {
      let first = (corner + side * row) & (buckets - 1);
      for (let last = first + columns; last > 0; last -= buckets) {
        const place = <usize>getInt(table, first);
        const end = <usize>getInt(table, min(last, buckets));
        if (out + end - place > limit) return 0;
        out = listSpan(out, place, end, query);
        first = 0;
      }
    }
    corner += side * side;
  } while (--planes);
  return out;
}

/** The squared distance between two positions, as src/spatial/search.ts has it. */
@inline
export function squaredBetween(a: usize, b: usize, wide: bool): f64 {
  const gaps = f64x2.sub(
    f64x2.promote_low_f32x4(v128.load64_zero(a)),
    f64x2.promote_low_f32x4(v128.load64_zero(b)),
  );
  const squares = f64x2.mul(gaps, gaps);
  const flat = f64x2.extract_lane(
    f64x2.add(squares, v128.shuffle<i32>(squares, squares, 2, 3, 0, 1)),
    0,
  );
  if (!wide) return flat;
  const dz = <f64>load<f32>(a, 8) - <f64>load<f32>(b, 8);
  return flat + dz * dz;
}
