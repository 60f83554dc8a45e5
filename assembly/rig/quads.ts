// The step that writes a part's quad at each lane's cursor, and moves on the cursors of those that have area
// and meet the view. The next part overwrites the others.

import { MATRIX_VIEW, RAY_VIEW } from "../abi/constants";
import { is3d, trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { SWING } from "../draw/spheres";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { add, dot, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { at, Batch, firstOf, numberOf, ones, operand, put, transpose } from "./records";
import { scatter } from "./words";

/**
 * Edges that are parallel to within the first share are flat. Under a matrix that may be singular, so is
 * what has less than the second share of the square of its size.
 */
const CONSTANTS = memory.data<f32>([2.4e-7, 1e-5]);

// The operands.
const PART = 1;
/** The fields that it takes those from. */
const SHOWN = 2;
const COLLAPSED = 3;
/** Its ANCHOR, which SIZE follows, for `firstOf`. Then come those of each `scatter`. */
const SHAPE = 4;

/** Where two edges span an area, judged as `least` says where a matrix may be singular. */
@inline
function spans(ux: v128, uy: v128, vx: v128, vy: v128, least: v128): v128 {
  const along = mul(ux, vy);
  const against = mul(uy, vx);
  const noise = mul(f32x4.abs(add(along, against)), v128.load32_splat(CONSTANTS, 0));
  return f32x4.gt(f32x4.abs(sub(along, against)), add(noise, least));
}


@inline
function meetsAlong(sides: usize, corner: v128, u: v128, v: v128): v128 {
  const high = add(corner, add(f32x4.pmax(u, zero()), f32x4.pmax(v, zero())));
  const low = add(corner, add(f32x4.pmin(u, zero()), f32x4.pmin(v, zero())));
  return v128.and(
    f32x4.ge(high, v128.load32_splat(sides, 0)),
    f32x4.le(low, v128.load32_splat(sides, 8)),
  );
}


@inline
function isInSpace(job: usize): bool {
  const kind = load<i32>(job, R.JOB_VIEW_KIND);
  return kind == MATRIX_VIEW || kind == RAY_VIEW;
}

/** A plane's normal, times the vector whose rows are at `vector`. */
@inline
function along(plane: usize, vector: usize): v128 {
  const flat = dot(
    v128.load32_splat(plane, 0),
    at(vector, 0),
    v128.load32_splat(plane, 32),
    at(vector, 16),
  );
  return add(flat, mul(v128.load32_splat(plane, 64), at(vector, 32)));
}

/** The lanes of `lanes` whose quads have area in space, and meet the planes of a view that has them. */
function testInSpace(job: usize, quad: usize, lanes: v128, least: v128): v128 {
  let open = zero();
  for (let i = 0; i < 48; i += 16) {
    const j = (i + 16) % 48;
    open = v128.or(
      open,
      spans(
        at(quad + i, X_AXIS),
        at(quad + j, X_AXIS),
        at(quad + i, Y_AXIS),
        at(quad + j, Y_AXIS),
        least,
      ),
    );
  }
  lanes = v128.and(lanes, open);
  if (load<i32>(job, R.JOB_VIEW_KIND) != MATRIX_VIEW) return lanes;
  for (let plane = job + R.JOB_VIEW; plane < job + R.JOB_VIEW + 24; plane += 4) {
    const edges = add(
      f32x4.pmax(along(plane, quad + X_AXIS), zero()),
      f32x4.pmax(along(plane, quad + Y_AXIS), zero()),
    );
    const corner = add(along(plane, quad + ORIGIN), v128.load32_splat(plane, 96));
    lanes = v128.and(lanes, f32x4.ge(add(corner, edges), zero()));
  }
  return lanes;
}


@inline
function cornerOf(part: usize, anchor: usize, row: i32, u: v128, v: v128, pivots: bool): v128 {
  const origin = at(part, R.WORLD + ORIGIN + row);
  return pivots ? origin : sub(origin, dot(u, at(anchor, 0), v, at(anchor, 16)));
}

/** Writes a lane of each vector, to that lane's quad in an array of quads of this size. */
@inline
function spread(space: usize, out: usize, size: u32, a: v128, b: v128, c: v128, d: v128): void {
  transpose(
    out + load<u32>(space, R.SPACE_CURSORS) * size,
    out + load<u32>(space, R.SPACE_CURSORS + 4) * size,
    out + load<u32>(space, R.SPACE_CURSORS + 8) * size,
    out + load<u32>(space, R.SPACE_CURSORS + 12) * size,
    a,
    b,
    c,
    d,
  );
}

/** The same for six floats a quad. */
@inline
function spreadFlat(
  space: usize,
  out: usize,
  ux: v128,
  uy: v128,
  vx: v128,
  vy: v128,
  x: v128,
  y: v128,
): void {
  const to0 = out + load<u32>(space, R.SPACE_CURSORS) * 24;
  const to1 = out + load<u32>(space, R.SPACE_CURSORS + 4) * 24;
  const to2 = out + load<u32>(space, R.SPACE_CURSORS + 8) * 24;
  const to3 = out + load<u32>(space, R.SPACE_CURSORS + 12) * 24;
  transpose(to0, to1, to2, to3, ux, uy, vx, vy);
  v128.store64_lane(to0, zipLow(x, y), 0, 16);
  v128.store64_lane(to1, zipLow(x, y), 1, 16);
  v128.store64_lane(to2, zipHigh(x, y), 0, 16);
  v128.store64_lane(to3, zipHigh(x, y), 1, 16);
}


@inline
function keep(space: usize, lanes: v128): void {
  put(space, R.SPACE_CURSORS, i32x4.sub(at(space, R.SPACE_CURSORS), lanes));
}


@inline
function leastArea(collapsed: v128, squares: v128): v128 {
  return v128.and(collapsed, mul(squares, v128.load32_splat(CONSTANTS, 4)));
}

/** For the blocks that are `inside`, of which there are some. */
function writeInside(batch: Batch, step: usize): void {
  const out = load<usize>(batch.job, R.JOB_OUT);
  const first = batch.first;
  const stride = batch.stride;
  const pivots = trait.pivotsAtAnchor;
  const record = operand(step, PART);
  const shown = operand(step, SHOWN);
  const collapsed = operand(step, COLLAPSED);
  const shapes = firstOf(batch, step, SHAPE);
  const varies = -(operand(step, SHAPE) & 1);
  let blocks = batch.inside;
  do {
    const space = first + ctz(blocks) * stride;
    const part = space + record;
    const shape = shapes + ((space - first) & varies);
    const width = at(shape, R.SIZE - R.ANCHOR);
    const height = at(shape, R.SIZE - R.ANCHOR + 16);
    const ux = mul(at(part, R.WORLD + X_AXIS), width);
    const uy = mul(at(part, R.WORLD + X_AXIS + 16), width);
    const vx = mul(at(part, R.WORLD + Y_AXIS), height);
    const vy = mul(at(part, R.WORLD + Y_AXIS + 16), height);
    let x = at(part, R.WORLD + ORIGIN);
    let y = at(part, R.WORLD + ORIGIN + 16);
    if (!pivots) {
      x = cornerOf(part, shape, 0, ux, vx, false);
      y = cornerOf(part, shape, 16, uy, vy, false);
    }
    spreadFlat(space, out, ux, uy, vx, vy, x, y);
    let least = at(space + collapsed, 0);
    if (i32x4.bitmask(least))
      least = leastArea(least, add(dot(ux, ux, uy, uy), dot(vx, vx, vy, vy)));
    keep(space, v128.and(at(space + shown, 0), spans(ux, uy, vx, vy, least)));
  } while ((blocks &= blocks - 1));
}

/** Leaves a quad's edges, z axis and corner in the places of a matrix. Returns the lanes in which all is finite. */
function findQuad(quad: usize, part: usize): v128 {
  let sum = zero();
  for (let row = 0; row < 48; row += 16) {
    const exists = is3d || row < 32;
    const u = exists ? mul(at(part + row, R.WORLD + X_AXIS), at(part, R.SIZE)) : zero();
    const v = exists ? mul(at(part + row, R.WORLD + Y_AXIS), at(part, R.SIZE + 16)) : zero();
    const z = is3d ? at(part + row, R.WORLD + Z_AXIS) : exists ? zero() : ones();
    const corner = exists
      ? cornerOf(part, part + R.ANCHOR, row, u, v, trait.pivotsAtAnchor)
      : zero();
    put(quad + row, X_AXIS, u);
    put(quad + row, Y_AXIS, v);
    put(quad + row, Z_AXIS, z);
    put(quad + row, ORIGIN, corner);
    sum = add(add(sum, add(sub(u, u), sub(v, v))), add(sub(z, z), sub(corner, corner)));
  }
  return f32x4.eq(sum, zero());
}

function writeTested(job: usize, space: usize, step: usize): void {
  const part = space + operand(step, PART);
  let lanes = v128.and(at(space + operand(step, SHOWN), 0), f32x4.ne(at(part, R.SIZE), zero()));
  if (!i32x4.bitmask(lanes)) return;
  const quad = space + R.SPACE_SPARE;
  lanes = v128.and(lanes, findQuad(quad, part));
  let squares = zero();
  for (let i = quad; i < quad + Z_AXIS; i += 32)
    squares = add(squares, dot(at(i, 0), at(i, 0), at(i, 16), at(i, 16)));
  const least = leastArea(at(space + operand(step, COLLAPSED), 0), squares);
  const ux = at(quad, X_AXIS);
  const uy = at(quad, X_AXIS + 16);
  const vx = at(quad, Y_AXIS);
  const vy = at(quad, Y_AXIS + 16);
  if (isInSpace(job)) {
    lanes = testInSpace(job, quad, lanes, least);
  } else {
    lanes = v128.and(lanes, spans(ux, uy, vx, vy, least));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW, at(quad, ORIGIN), ux, vx));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW + 4, at(quad, ORIGIN + 16), uy, vy));
  }
  const out = load<usize>(job, R.JOB_OUT);
  if (load<i32>(job, R.JOB_OUT_BYTES) == 24) {
    spreadFlat(space, out, ux, uy, vx, vy, at(quad, ORIGIN), at(quad, ORIGIN + 16));
  } else {
    for (let axis = quad, i = 0; i < 64; axis += Y_AXIS, i += 16)
      spread(
        space,
        out + i,
        64,
        at(axis, 0),
        at(axis, 16),
        at(axis, 32),
        i == 48 ? ones() : zero(),
      );
  }
  keep(space, lanes);
}

export function writeQuads(batch: Batch, step: usize, next: usize): void {
  const end = batch.end;
  const stride = batch.stride;
  let space = batch.first;
  // Many parts are hidden nearly all the time.
  while (!v128.any_true(at(space + operand(step, SHOWN), 0))) if ((space += stride) == end) return;
  for (let words = step + (SHAPE << 2); words + 4 != next; words += 16) scatter(batch, words);
  if (batch.inside) writeInside(batch, step);
  for (
    let blocks = ~batch.inside;
    (space = batch.first + ctz(blocks) * stride) < end;
    blocks &= blocks - 1
  )
    writeTested(batch.job, space, step);
}

/** Where a span of this radius lies between two sides of the view. */
@inline
function liesBetween(sides: usize, centre: v128, radius: v128): v128 {
  const low = sub(centre, v128.load32_splat(sides, 0));
  return f32x4.gt(f32x4.pmin(low, sub(v128.load32_splat(sides, 8), centre)), radius);
}

/** Finds the blocks that are `inside`. Operands: the rig's reach, its least scale, and whether nodes have sizes. */
export function findInside(batch: Batch, step: usize): void {
  const view = batch.job + R.JOB_VIEW;
  batch.inside = 0;
  if (is3d || isInSpace(batch.job) || load<i32>(batch.job, R.JOB_OUT_BYTES) != 24) return;
  const first = batch.first + R.SPACE_PARTS;
  const stride = batch.stride;
  let node = batch.end + R.SPACE_PARTS;
  let inside = 0;
  do {
    node -= stride;
    let reach = numberOf(step, 1);
    for (let axis = node; operand(step, 3) && axis < node + 32; axis += 16) {
      const sizes = add(mul(f32x4.abs(at(axis, R.ANCHOR)), f32x4.splat(SWING)), ones());
      reach = add(reach, mul(sizes, f32x4.abs(at(axis, R.SIZE))));
    }
    const a = at(node, R.WORLD + X_AXIS);
    const b = at(node, R.WORLD + X_AXIS + 16);
    const c = at(node, R.WORLD + Y_AXIS);
    const d = at(node, R.WORLD + Y_AXIS + 16);
    const stretch = f32x4.sqrt(add(dot(a, a, b, b), dot(c, c, d, d)));
    const radius = mul(reach, f32x4.pmax(stretch, numberOf(step, 2)));
    const lanes = v128.and(
      liesBetween(view, at(node, R.WORLD + ORIGIN), radius),
      liesBetween(view + 4, at(node, R.WORLD + ORIGIN + 16), radius),
    );
    inside = 2 * inside + <i32>(i32x4.bitmask(lanes) == 15);
  } while (node != first);
  batch.inside = inside;
}
