// The step that stages a part's quads, and keeps those that have area and meet the view.
//
// A staged quad is its matrix and then words, padded to a vector: its colour, its part's offset if the job
// needs that, and its values in the Columns.

import { MATRIX_VIEW, RAY_VIEW } from "../abi/constants";
import { is3d, trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { at, Batch, firstOf, ones, operand, put, strideOf, transpose } from "./records";

/**
 * Edges that are parallel to within the first share are flat. Under a matrix that may be singular, so is
 * what has less than the second share of the square of its size.
 */
const CONSTANTS = memory.data<f32>([2.4e-7, 1e-5]);

// The operands.
const PART = 1;
/** The fields that it takes those from. */
const COLOR_WORD = 2;
const SHOWN = 3;
const COLLAPSED = 4;
/** Its ANCHOR, which SIZE follows, for `firstOf`. */
const SHAPE = 5;
/** From here, each is the address of a vector for all blocks or, plus 1, of one for each. */
const WORDS = 6;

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


@inline
function stage(space: usize, offset: i32, a: v128, b: v128, c: v128, d: v128): void {
  const to = space + R.SPACE_CURSORS;
  transpose(
    load<usize>(to, 0) + offset,
    load<usize>(to, 4) + offset,
    load<usize>(to, 8) + offset,
    load<usize>(to, 12) + offset,
    a,
    b,
    c,
    d,
  );
}

/** `block` is 16 times its number. */
@inline
function wordOf(operands: usize, place: i32, block: i32): v128 {
  const address = operand(operands, place);
  return v128.load((address & ~1) + (block & -(address & 1)));
}

/** Stages the words of the operands after `operands`, four at a time. */
@inline
function stageWords(space: usize, offset: i32, operands: usize, end: usize, block: i32): void {
  for (; operands + 4 < end; operands += 16, offset += 16)
    stage(
      space,
      offset,
      wordOf(operands, 1, block),
      wordOf(operands, 2, block),
      wordOf(operands, 3, block),
      wordOf(operands, 4, block),
    );
}


@inline
function keep(job: usize, space: usize, lanes: v128): void {
  const sizes = v128.and(lanes, v128.load32_splat(job, R.JOB_QUAD_BYTES));
  put(space, R.SPACE_CURSORS, i32x4.add(at(space, R.SPACE_CURSORS), sizes));
}


@inline
function leastArea(collapsed: v128, squares: v128): v128 {
  return v128.and(collapsed, mul(squares, v128.load32_splat(CONSTANTS, 4)));
}

/** For six floats a quad, in a rectangle, where z does not matter. */
function stageFlat(batch: Batch, step: usize, next: usize): void {
  const job = batch.job;
  const end = batch.end;
  const stride = batch.stride;
  const pivots = trait.pivotsAtAnchor;
  const shapeStride = strideOf(batch, step, SHAPE);
  let shape = firstOf(batch, step, SHAPE) - shapeStride;
  for (let space = batch.first, block = 0; space != end; space += stride, block += 16) {
    const part = space + operand(step, PART);
    shape += shapeStride;
    const width = at(shape, R.SIZE - R.ANCHOR);
    const height = at(shape, R.SIZE - R.ANCHOR + 16);
    let lanes = v128.and(at(space + operand(step, SHOWN), 0), f32x4.ne(width, zero()));
    if (!i32x4.bitmask(lanes)) continue;
    const ux = mul(at(part, R.WORLD + X_AXIS), width);
    const uy = mul(at(part, R.WORLD + X_AXIS + 16), width);
    const vx = mul(at(part, R.WORLD + Y_AXIS), height);
    const vy = mul(at(part, R.WORLD + Y_AXIS + 16), height);
    stage(space, 0, ux, uy, vx, vy);
    let least = at(space + operand(step, COLLAPSED), 0);
    if (i32x4.bitmask(least))
      least = leastArea(least, add(dot(ux, ux, uy, uy), dot(vx, vx, vy, vy)));
    lanes = v128.and(lanes, spans(ux, uy, vx, vy, least));
    const x = cornerOf(part, shape, 0, ux, vx, pivots);
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW, x, ux, vx));
    const y = cornerOf(part, shape, 16, uy, vy, pivots);
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW + 4, y, uy, vy));
    stage(space, 16, x, y, at(space + operand(step, COLOR_WORD), 0), wordOf(step, WORDS, block));
    stageWords(space, 32, step + (WORDS << 2), next, block);
    keep(job, space, lanes);
  }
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

function stageAny(
  job: usize,
  space: usize,
  step: usize,
  next: usize,
  block: i32,
  isInSpace: bool,
): void {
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
  if (isInSpace) {
    lanes = testInSpace(job, quad, lanes, least);
  } else {
    lanes = v128.and(lanes, spans(ux, uy, vx, vy, least));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW, at(quad, ORIGIN), ux, vx));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW + 4, at(quad, ORIGIN + 16), uy, vy));
  }
  // The colour and the first word fill up the last vector of either matrix.
  let offset = 16;
  if (load<i32>(job, R.JOB_OUT_BYTES) == 24) {
    stage(space, 0, ux, uy, vx, vy);
  } else {
    offset = 0;
    for (let axis = quad; offset < 64; axis += Y_AXIS, offset += 16)
      stage(space, offset, at(axis, 0), at(axis, 16), at(axis, 32), offset == 48 ? ones() : zero());
  }
  const color = at(space + operand(step, COLOR_WORD), 0);
  stage(space, offset, at(quad, ORIGIN), at(quad, ORIGIN + 16), color, wordOf(step, WORDS, block));
  stageWords(space, offset + 16, step + (WORDS << 2), next, block);
  keep(job, space, lanes);
}

/** Stages a part's quad at each lane's cursor, and moves on the cursors of those that are kept. */
export function stageQuads(batch: Batch, step: usize, next: usize): void {
  const kind = load<i32>(batch.job, R.JOB_VIEW_KIND);
  const isInSpace = kind == MATRIX_VIEW || kind == RAY_VIEW;
  if (!is3d && !isInSpace && load<i32>(batch.job, R.JOB_OUT_BYTES) == 24)
    return stageFlat(batch, step, next);
  for (let space = batch.first, block = 0; space != batch.end; space += batch.stride, block += 16)
    stageAny(batch.job, space, step, next, block, isInSpace);
}

/** Where a staged quad has its colour. The other words follow. */
@inline
export function colorOffset(job: usize): i32 {
  return load<i32>(job, R.JOB_OUT_BYTES) == 24 ? 24 : 72;
}
