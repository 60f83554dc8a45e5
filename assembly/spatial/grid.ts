// A grid without bounds, for finding many overlaps at once.
//
// The cell (x, y, z) is in bucket (x + side·y + side²·z) modulo the number of buckets. So the cells of
// a row are neighbours in the table, far outliers cost nothing, and the cells of a box that is at most
// `side` across never share a bucket.
//
// The entries are sorted by bucket into arrays that are `stride` bytes apart: nodes, radii, x, y and in
// 3D z. The table holds the address of each bucket's first node, and then that of the end.

import { getFloat, getInt, getSplat, hasFlag, setInt } from "../abi/access";
import { ALIVE, PAIR_BATCH } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { add, dot, mul, sub } from "../math/lanes";

/** Cells are counted up to here, and what lies beyond shares the outermost. */
const LAST_CELL: f32 = 0x400000;
/** Relative to a squared distance, this is more than float32 can be wrong by. */
const DOUBT: f32 = 1e-6;
/** The steps that a pair earns: see `findPairs`. */
const STEPS_A_PAIR = 8;

/** For each set of four lanes, the swizzle that moves them to the front. */
// prettier-ignore
const COMPACTIONS = memory.data<u32>([
  0, 0, 0, 0,
  0x03020100, 0, 0, 0,
  0x07060504, 0, 0, 0,
  0x03020100, 0x07060504, 0, 0,
  0x0b0a0908, 0, 0, 0,
  0x03020100, 0x0b0a0908, 0, 0,
  0x07060504, 0x0b0a0908, 0, 0,
  0x03020100, 0x07060504, 0x0b0a0908, 0,
  0x0f0e0d0c, 0, 0, 0,
  0x03020100, 0x0f0e0d0c, 0, 0,
  0x07060504, 0x0f0e0d0c, 0, 0,
  0x03020100, 0x07060504, 0x0f0e0d0c, 0,
  0x0b0a0908, 0x0f0e0d0c, 0, 0,
  0x03020100, 0x0b0a0908, 0x0f0e0d0c, 0,
  0x07060504, 0x0b0a0908, 0x0f0e0d0c, 0,
  0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c,
], 16);

/** A position, with zeros in the spare lanes. */
@inline
function loadPoint(address: usize, wide: bool): v128 {
  const flat = v128.load64_zero(address);
  return wide ? v128.load32_lane(address + 8, flat, 2) : flat;
}

/** The cell of each coordinate, plus a constant. Adding 1.5·2²³ leaves a whole number in the low bits. */
@inline
function cellsOf(point: v128, scale: v128): v128 {
  const cells = f32x4.pmax(mul(point, scale), f32x4.splat(-LAST_CELL));
  return add(f32x4.pmin(cells, f32x4.splat(LAST_CELL)), f32x4.splat(3 * LAST_CELL));
}

/** Before the modulo. */
@inline
function bucketOf(cells: v128, side: i32, wide: bool): i32 {
  const layer = wide ? side * i32x4.extract_lane(cells, 2) : 0;
  return i32x4.extract_lane(cells, 0) + side * (i32x4.extract_lane(cells, 1) + layer);
}

/**
 * Fills the grid with those of `count` entries (see entries.ts) that still live, have a finite
 * position, and have a radius above `least` and up to `most`. `scale` is 1 over a cell's size.
 * Overwrites the entries' generations.
 */
export function fillGrid(
  grid: usize,
  stride: usize,
  table: usize,
  buckets: i32,
  side: i32,
  scale: f32,
  entries: usize,
  entryStride: usize,
  count: i32,
  least: f32,
  most: f32,
): void {
  const wide = is3d;
  const pointBytes = wide ? 12 : 8;
  const homes = entries + entryStride;
  const radii = homes + entryStride;
  const points = radii + entryStride;
  const scales = f32x4.splat(scale);
  memory.fill(table, 0, (buckets + 1) << 2);
  for (let i = 0; i < count; i++) {
    const node = getInt(entries, i);
    const radius = getFloat(radii, i);
    const point = loadPoint(points + i * pointBytes, wide);
    let home: usize = 0;
    if (
      radius > least &&
      radius <= most &&
      hasFlag(node, ALIVE) &&
      getInt(column.generation, node) == getInt(homes, i) &&
      !v128.any_true(sub(point, point))
    ) {
      home = table + ((bucketOf(cellsOf(point, scales), side, wide) & (buckets - 1)) << 2);
      store<i32>(home, load<i32>(home) + 4);
    }
    setInt(homes, i, <i32>home);
  }

  let end = i32x4.splat(<i32>grid);
  const none = i32x4.splat(0);
  for (let at = table; at < table + (buckets << 2); at += 16) {
    let sums = v128.load(at);
    sums = i32x4.add(sums, v128.shuffle<i32>(none, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, v128.shuffle<i32>(none, sums, 2, 3, 4, 5));
    v128.store(at, i32x4.add(sums, end));
    end = i32x4.add(end, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  }
  setInt(table, buckets, i32x4.extract_lane(end, 0));

  for (let i = count - 1; i >= 0; i--) {
    const home = <usize>getInt(homes, i);
    if (!home) continue;
    const place = load<usize>(home) - 4;
    const point = points + i * pointBytes;
    store<usize>(home, place);
    store<i32>(place, getInt(entries, i));
    store<f32>(place + stride, getFloat(radii, i));
    store<f32>(place + 2 * stride, load<f32>(point));
    store<f32>(place + 3 * stride, load<f32>(point, 4));
    if (wide) store<f32>(place + 4 * stride, load<f32>(point, 8));
  }
}

/** Which of the four entries at `place` meet a circle, by the float64 test of src/spatial/search.ts. */
function meetExactly(place: usize, stride: usize, point: usize, radius: f32): i32 {
  const axes = is3d ? 3 : 2;
  let lanes = 0;
  for (let lane = 0; lane < 4; lane++, place += 4) {
    let squared: f64 = 0;
    for (let axis = 0; axis < axes; axis++) {
      const gap = <f64>load<f32>(place + (2 + axis) * stride) - <f64>getFloat(point, axis);
      squared += gap * gap;
    }
    const reach = <f64>load<f32>(place + stride) + <f64>radius;
    lanes |= (<i32>(squared <= reach * reach)) << lane;
  }
  return lanes;
}


@inline
function findPairsIn(
  grid: usize,
  stride: usize,
  table: usize,
  buckets: i32,
  side: i32,
  scale: f32,
  widest: f32,
  radii: usize,
  points: usize,
  start: i32,
  count: i32,
  least: f32,
  most: f32,
  hits: usize,
  nodes: usize,
  credit: i32,
  wide: bool,
): i32 {
  const scales = f32x4.splat(scale);
  let written: usize = 0;
  let i = start;
  for (; i < count && written < 4 * PAIR_BATCH; i++) {
    const radius = getFloat(radii, i);
    const address = points + i * (wide ? 12 : 8);
    const point = loadPoint(address, wide);
    if (!(radius > least && radius <= most) || v128.any_true(sub(point, point))) continue;
    const extent = f32x4.splat((radius + widest) * (1 + DOUBT));
    const low = cellsOf(sub(point, extent), scales);
    let spans = i32x4.sub(cellsOf(add(point, extent), scales), low);
    let corner = bucketOf(low, side, wide);
    if (v128.any_true(i32x4.ge_s(spans, i32x4.splat(side)))) {
      spans = i32x4.replace_lane(i32x4.splat(0), 0, buckets - 1);
      corner = 0;
    }
    const before = written;
    const node = getSplat(shared.list, i);
    let layers = wide ? i32x4.extract_lane(spans, 2) : 0;
    do {
      let row = corner;
      let rows = i32x4.extract_lane(spans, 1);
      do {
        const first = row & (buckets - 1);
        let last = first + i32x4.extract_lane(spans, 0) + 1;
        let place = <usize>getInt(table, first);
        // A row that passes the end of the table goes on from its start.
        while (true) {
          const end = <usize>getInt(table, min(last, buckets));
          do {
            const others = v128.load(place);
            const reach = add(v128.load(place + stride), f32x4.splat(radius));
            const dx = sub(v128.load(place + 2 * stride), getSplat(address, 0));
            const dy = sub(v128.load(place + 3 * stride), getSplat(address, 1));
            let squared = dot(dx, dx, dy, dy);
            if (wide) {
              const dz = sub(v128.load(place + 4 * stride), getSplat(address, 2));
              squared = add(squared, mul(dz, dz));
            }
            const limit = mul(reach, reach);
            const excess = sub(squared, limit);
            const margin = add(mul(limit, f32x4.splat(DOUBT)), f32x4.splat(f32.MIN_NORMAL_VALUE));
            const inRow = min((<i32>(end - place)) >> 2, 4);
            const wanted = ((1 << inRow) - 1) & ~i32x4.bitmask(i32x4.eq(others, node));
            let lanes = i32x4.bitmask(excess);
            if (wanted & ~i32x4.bitmask(f32x4.gt(f32x4.abs(excess), margin))) {
              lanes = meetExactly(place, stride, address, radius);
            }
            lanes &= wanted;
            v128.store(hits + written, v128.swizzle(others, v128.load(COMPACTIONS + (lanes << 4))));
            v128.store(nodes + written, node);
            written += popcnt(lanes) << 2;
            credit--;
          } while ((place += 16) < end);
          if ((last -= buckets) <= 0) break;
          place = grid;
        }
        row += side;
      } while (rows--);
      corner += side * side;
    } while (layers--);
    credit += <i32>(written - before) * (STEPS_A_PAIR / 4);
    if (credit < 0) break;
  }
  setInt(shared.work, 0, (<i32>written) >> 2);
  setInt(shared.work, 1, credit);
  return i;
}

/**
 * Finds the pairs of the grid, whose largest radius is `widest`, and the nodes of `shared.list` from
 * `start` whose radius is above `least` and up to `most`. Stops after the node that brings them to
 * PAIR_BATCH, and returns where to go on. `hits` and `nodes` have room for a batch and the whole grid.
 *
 * Testing four entries takes a step from `credit`, and pairs earn steps. It gives up once the credit is
 * negative. Leaves the number of pairs and the credit in `shared.work`.
 */
export function findPairs(
  grid: usize,
  stride: usize,
  table: usize,
  buckets: i32,
  side: i32,
  scale: f32,
  widest: f32,
  radii: usize,
  points: usize,
  start: i32,
  count: i32,
  least: f32,
  most: f32,
  hits: usize,
  nodes: usize,
  credit: i32,
): i32 {
  // prettier-ignore
  return is3d
    ? findPairsIn(grid, stride, table, buckets, side, scale, widest, radii, points, start, count, least, most, hits, nodes, credit, true)
    : findPairsIn(grid, stride, table, buckets, side, scale, widest, radii, points, start, count, least, most, hits, nodes, credit, false);
}
