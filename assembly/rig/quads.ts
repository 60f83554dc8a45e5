// From a part's world matrices to staged quads: colour, Columns, area and the view.
//
// A staged quad is its matrix, its colour and its part's offset, padded to a vector, and then the Columns.

import { MATRIX_VIEW, RAY_VIEW } from "../abi/constants";
import { is3d, trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { ORIGIN, X_AXIS, Y_AXIS, Z_AXIS } from "../local/axes";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { tangents } from "../math/trig";
import {
  at,
  fieldOf,
  fullLevels,
  halves,
  loadLanes,
  numberOf,
  ones,
  operand,
  put,
  transpose,
} from "./records";

/**
 * Edges that are parallel to within the first share are flat. Under a matrix that may be singular, so is
 * what has less than the second share of the square of its size. The third is what leaves a skew singular.
 */
const CONSTANTS = memory.data<f32>([2.4e-7, 1e-5, 1e-6, 8388608]);

/** A float from 0 to 255 as the nearest whole number, in the low byte. */
@inline
function levelOf(color: v128): v128 {
  const whole = f32x4.floor(add(f32x4.pmin(fullLevels(), f32x4.pmax(zero(), color)), halves()));
  return v128.xor(add(whole, v128.load32_splat(CONSTANTS, 12)), v128.load32_splat(CONSTANTS, 12));
}

function roundColor(part: usize): void {
  const low = v128.or(levelOf(at(part, R.COLOR)), i32x4.shl(levelOf(at(part, R.COLOR + 16)), 8));
  const high = v128.or(
    levelOf(at(part, R.COLOR + 32)),
    i32x4.shl(levelOf(at(part, R.COLOR + 48)), 8),
  );
  put(part, R.COLOR_WORD, v128.or(low, i32x4.shl(high, 16)));
}

/** Each lane's entry in an array of values of 1, 2 or 4 bytes, `stride` bytes apart. */
@inline
function valuesOf(array: usize, lanes: usize, stride: i32): v128 {
  let values = v128.load32_zero(array + load<i32>(lanes, 0) * stride);
  values = v128.load32_lane(array + load<i32>(lanes, 4) * stride, values, 1);
  values = v128.load32_lane(array + load<i32>(lanes, 8) * stride, values, 2);
  return v128.load32_lane(array + load<i32>(lanes, 12) * stride, values, 3);
}

/** The nodes' colours, and whether they are flattened. */
export function loadLooks(job: usize, space: usize): void {
  const node = space + R.SPACE_PARTS;
  const ranks = space + R.SPACE_RANKS;
  const flattened = load<usize>(job, R.JOB_FLATTENED);
  put(
    node,
    R.COLLAPSED,
    flattened ? i32x4.ne(i32x4.shl(valuesOf(flattened, ranks, 1), 24), zero()) : zero(),
  );
  const colors = load<usize>(job, R.JOB_COLORS);
  if (!colors) return;
  const to = node + R.COLOR;
  loadLanes(to, to + 16, to + 32, to + 48, colors, ranks, 16);
  roundColor(node);
}

/** Multiplies a part's tint and alpha into the colour of the record `above`. */
export function paint(part: usize, above: usize): void {
  for (let i = 0; i < 48; i += 16) {
    const share = f32x4.div(f32x4.floor(add(at(part + i, R.TINT), halves())), fullLevels());
    put(part + i, R.COLOR, mul(at(above + i, R.COLOR), share));
  }
  put(part, R.COLOR + 48, mul(at(above, R.COLOR + 48), at(part, R.TINT + 48)));
  roundColor(part);
}

/** Adds the lanes in which a part's scale or skew is singular to those of `inherited`. */
export function collapse(part: usize, inherited: v128, isSkewed: bool): void {
  let lanes = v128.or(
    f32x4.eq(at(part, R.SCALE), zero()),
    f32x4.eq(at(part, R.SCALE + 16), zero()),
  );
  if (is3d) lanes = v128.or(lanes, f32x4.eq(at(part, R.SCALE + 32), zero()));
  if (isSkewed) {
    const left = sub(ones(), mul(tangents(at(part, R.SKEW)), tangents(at(part, R.SKEW + 16))));
    lanes = v128.or(lanes, f32x4.le(f32x4.abs(left), v128.load32_splat(CONSTANTS, 8)));
  }
  put(part, R.COLLAPSED, v128.or(lanes, inherited));
}

/** Operands: the field, the Column, and which word of its values. Bytes beyond a value are never read. */
@inline
export function loadColumn(job: usize, space: usize, step: usize): void {
  const column = load<usize>(job, R.JOB_COLUMNS) + operand(step, 2) * 12;
  const values = load<usize>(column, 4) + (operand(step, 3) << 2);
  put(fieldOf(space, step, 1), 0, valuesOf(values, space + R.SPACE_ENTRIES, load<i32>(column)));
}

/** Operands: the field, the one with places in a table or −1, that table of two words each, and the node's field. */
export function lookUp(space: usize, step: usize): void {
  const field = fieldOf(space, step, 1);
  const given = at(fieldOf(space, step, 2), 0);
  const magic = v128.load32_splat(CONSTANTS, 12);
  put(field, 0, v128.xor(add(f32x4.pmax(zero(), given), magic), magic));
  const own = valuesOf(operand(step, 3), field, 8);
  put(field, 0, v128.bitselect(at(fieldOf(space, step, 4), 0), own, f32x4.lt(given, zero())));
}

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

/** One row of a quad: its edges and its corner go to `quad`, in the places of the axes and the origin. */
@inline
function quadRow(quad: usize, part: usize, row: i32): void {
  const u = mul(at(part, R.WORLD + X_AXIS + row), at(part, R.SIZE));
  const v = mul(at(part, R.WORLD + Y_AXIS + row), at(part, R.SIZE + 16));
  const origin = at(part, R.WORLD + ORIGIN + row);
  put(quad, X_AXIS + row, u);
  put(quad, Y_AXIS + row, v);
  put(
    quad,
    ORIGIN + row,
    trait.pivotsAtAnchor
      ? origin
      : sub(origin, dot(u, at(part, R.ANCHOR), v, at(part, R.ANCHOR + 16))),
  );
}


@inline
function stage(cursors: usize, offset: i32, a: v128, b: v128, c: v128, d: v128): void {
  transpose(
    load<usize>(cursors, 0) + offset,
    load<usize>(cursors, 4) + offset,
    load<usize>(cursors, 8) + offset,
    load<usize>(cursors, 12) + offset,
    a,
    b,
    c,
    d,
  );
}

/** The z row and the z axis. Returns the lanes in which those are finite. */
function finishInSpace(quad: usize, part: usize): v128 {
  if (is3d) quadRow(quad, part, 32);
  let sum = zero();
  for (let i = 0; i < 48; i += 16) {
    if (!is3d) put(quad + 3 * (i == 32 ? 48 : i), 32, zero());
    put(quad + i, Z_AXIS, is3d ? at(part + i, R.WORLD + Z_AXIS) : i == 32 ? ones() : zero());
  }
  for (let i = 0; i < 192; i += 16) sum = add(sum, sub(at(quad, i), at(quad, i)));
  return f32x4.eq(sum, zero());
}

/**
 * Stages a part's quad at each lane's cursor, and moves on the cursors of those that are kept. Operands: the
 * part, its offset, the fields of its colour word, SHOWN and COLLAPSED, and four for each vector of Columns.
 */
@inline
export function stageQuad(job: usize, space: usize, step: usize, end: usize): void {
  const part = fieldOf(space, step, 1);
  let lanes = v128.and(at(fieldOf(space, step, 4), 0), f32x4.ne(at(part, R.SIZE), zero()));
  if (!v128.any_true(lanes)) return;
  const quad = space + R.SPACE_SPARE;
  const cursors = space + R.SPACE_CURSORS;
  const kind = load<i32>(job, R.JOB_VIEW_KIND);
  const asMat4 = load<i32>(job, R.JOB_OUT_BYTES) == 64;
  const isInSpace = kind == MATRIX_VIEW || kind == RAY_VIEW;
  quadRow(quad, part, 0);
  quadRow(quad, part, 16);
  if (is3d || asMat4 || isInSpace) lanes = v128.and(lanes, finishInSpace(quad, part));
  const ux = at(quad, X_AXIS);
  const uy = at(quad, X_AXIS + 16);
  const vx = at(quad, Y_AXIS);
  const vy = at(quad, Y_AXIS + 16);
  let least = at(fieldOf(space, step, 5), 0);
  if (v128.any_true(least)) {
    let size = add(dot(ux, ux, uy, uy), dot(vx, vx, vy, vy));
    if (is3d)
      size = add(
        size,
        dot(
          at(quad, X_AXIS + 32),
          at(quad, X_AXIS + 32),
          at(quad, Y_AXIS + 32),
          at(quad, Y_AXIS + 32),
        ),
      );
    least = v128.and(least, mul(size, v128.load32_splat(CONSTANTS, 4)));
  }
  if (isInSpace) {
    lanes = testInSpace(job, quad, lanes, least);
  } else {
    lanes = v128.and(lanes, spans(ux, uy, vx, vy, least));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW, at(quad, ORIGIN), ux, vx));
    lanes = v128.and(lanes, meetsAlong(job + R.JOB_VIEW + 4, at(quad, ORIGIN + 16), uy, vy));
  }
  const word = at(fieldOf(space, step, 3), 0);
  let offset = 32;
  if (asMat4) {
    for (let axis = quad, to = 0; to < 64; axis += Y_AXIS, to += 16)
      stage(cursors, to, at(axis, 0), at(axis, 16), at(axis, 32), to == 48 ? ones() : zero());
    stage(cursors, 64, word, numberOf(step, 2), word, word);
    offset = 80;
  } else {
    stage(
      cursors,
      0,
      at(quad, X_AXIS),
      at(quad, X_AXIS + 16),
      at(quad, Y_AXIS),
      at(quad, Y_AXIS + 16),
    );
    stage(cursors, 16, at(quad, ORIGIN), at(quad, ORIGIN + 16), word, numberOf(step, 2));
  }
  for (let fields = step + 20; fields + 4 < end; fields += 16, offset += 16) {
    const a = at(fieldOf(space, fields, 1), 0);
    const b = at(fieldOf(space, fields, 2), 0);
    stage(
      cursors,
      offset,
      a,
      b,
      at(fieldOf(space, fields, 3), 0),
      at(fieldOf(space, fields, 4), 0),
    );
  }
  put(
    cursors,
    0,
    i32x4.add(at(cursors, 0), v128.and(lanes, v128.load32_splat(job, R.JOB_QUAD_BYTES))),
  );
}

/** Writes a record's colour to each cursor, with an alpha of −1 where it is not shown. */
export function writeLooks(record: usize, shown: v128, cursors: usize): void {
  const alpha = v128.bitselect(at(record, R.COLOR + 48), f32x4.neg(ones()), shown);
  stage(cursors, 0, at(record, R.COLOR), at(record, R.COLOR + 16), at(record, R.COLOR + 32), alpha);
}
