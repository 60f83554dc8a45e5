// The steps that work out what a part's quad carries besides its matrix: colour, visibility and Columns.

import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { X_AXIS, Y_AXIS } from "../local/axes";
import { add, mul, sub, zero } from "../math/lanes";
import { tangents } from "../math/trig";
import {
  at,
  Batch,
  fieldOf,
  fullLevels,
  halves,
  loadLanes,
  ones,
  operand,
  put,
  transpose,
  valuesOf,
} from "./records";

/** What leaves a skew singular, and a number whose sum with a small whole one has that in its low bits. */
const CONSTANTS = memory.data<f32>([1e-6, 8388608]);


@inline
function integersOf(whole: v128): v128 {
  const magic = v128.load32_splat(CONSTANTS, 4);
  return v128.xor(add(whole, magic), magic);
}

/** A float as the nearest whole number from 0 to 255. */
@inline
function levelOf(color: v128): v128 {
  return integersOf(
    f32x4.floor(add(f32x4.pmin(fullLevels(), f32x4.pmax(zero(), color)), halves())),
  );
}


@inline
function roundColor(part: usize): void {
  const low = v128.or(levelOf(at(part, R.COLOR)), i32x4.shl(levelOf(at(part, R.COLOR + 16)), 8));
  const high = v128.or(
    levelOf(at(part, R.COLOR + 32)),
    i32x4.shl(levelOf(at(part, R.COLOR + 48)), 8),
  );
  put(part, R.COLOR_WORD, v128.or(low, i32x4.shl(high, 16)));
}


@inline
function isNone(axis: usize): v128 {
  return f32x4.eq(v128.or(at(axis, 0), at(axis, 16)), zero());
}

/** Finds where a node's world matrix may be singular. Nobody has judged a 2D leaf that was streamed. */
export function loadSingular(batch: Batch): void {
  const singular = load<usize>(batch.job, R.JOB_SINGULAR);
  const end = batch.end;
  const stride = batch.stride;
  for (let space = batch.first; space != end; space += stride) {
    const world = space + R.SPACE_PARTS + R.WORLD;
    let lanes = v128.or(isNone(world + X_AXIS), isNone(world + Y_AXIS));
    if (is3d) lanes = zero();
    if (singular) lanes = v128.or(lanes, valuesOf(singular, space + R.SPACE_RANKS, 4));
    put(space, R.SPACE_PARTS + R.COLLAPSED, lanes);
  }
}

export function loadColors(batch: Batch): void {
  const colors = load<usize>(batch.job, R.JOB_COLORS);
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const color = space + R.SPACE_PARTS + R.COLOR;
    loadLanes(color, color + 16, color + 32, color + 48, colors, space + R.SPACE_RANKS, 16);
  }
}


@inline
function paintChannel(part: usize, above: usize, channel: i32): void {
  const share = f32x4.div(f32x4.floor(add(at(part, R.TINT + channel), halves())), fullLevels());
  put(part, R.COLOR + channel, mul(at(above, R.COLOR + channel), share));
}

/** Operands: the part, and the record whose colour its tint and alpha are multiplied into. */
export function paint(batch: Batch, step: usize): void {
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const part = fieldOf(space, step, 1);
    const above = fieldOf(space, step, 2);
    paintChannel(part, above, 0);
    paintChannel(part, above, 16);
    paintChannel(part, above, 32);
    put(part, R.COLOR + 48, mul(at(above, R.COLOR + 48), at(part, R.TINT + 48)));
    roundColor(part);
  }
}

/** Operands: the part, and the SHOWN above it. */
export function show(batch: Batch, step: usize): void {
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const part = fieldOf(space, step, 1);
    put(
      part,
      R.SHOWN,
      v128.and(at(fieldOf(space, step, 2), 0), f32x4.ne(at(part, R.VISIBLE), zero())),
    );
  }
}

/** Finds where a part's scale or skew is singular. Operands: the part, the COLLAPSED above it, and whether it has both skews. */
export function collapse(batch: Batch, step: usize): void {
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const part = fieldOf(space, step, 1);
    let lanes = v128.or(
      f32x4.eq(at(part, R.SCALE), zero()),
      f32x4.eq(at(part, R.SCALE + 16), zero()),
    );
    if (is3d) lanes = v128.or(lanes, f32x4.eq(at(part, R.SCALE + 32), zero()));
    put(part, R.COLLAPSED, v128.or(lanes, at(fieldOf(space, step, 2), 0)));
  }
  for (
    let space = operand(step, 3) ? batch.first : batch.end;
    space != batch.end;
    space += batch.stride
  ) {
    const part = fieldOf(space, step, 1);
    const left = sub(ones(), mul(tangents(at(part, R.SKEW)), tangents(at(part, R.SKEW + 16))));
    put(
      part,
      R.COLLAPSED,
      v128.or(at(part, R.COLLAPSED), f32x4.le(f32x4.abs(left), v128.load32_splat(CONSTANTS))),
    );
  }
}

/** Operands: the address of a vector for each block, the offset of an output, and an offset in its values. */
export function loadColumn(batch: Batch, step: usize): void {
  const output = load<usize>(batch.job, R.JOB_OUTPUTS) + operand(step, 2);
  const values = load<usize>(output, R.OUTPUT_FROM) + operand(step, 3);
  // The bytes beyond a short value are never read.
  for (
    let space = batch.first, to = operand(step, 1);
    space != batch.end;
    space += batch.stride, to += 16
  )
    put(to, 0, valuesOf(values, space + R.SPACE_ENTRIES, load<i32>(output, R.OUTPUT_SIZE)));
}

/** Operands: as that address, a field of places or −1, the table of two words a place, and the node's values. */
export function lookUp(batch: Batch, step: usize): void {
  for (let space = batch.first, i = 0; space != batch.end; space += batch.stride, i += 16) {
    const to = operand(step, 1) + i;
    const places = at(fieldOf(space, step, 2), 0);
    put(to, 0, integersOf(f32x4.pmax(zero(), places)));
    const own = valuesOf(operand(step, 3), to, 8);
    put(to, 0, v128.bitselect(at(operand(step, 4), i), own, f32x4.lt(places, zero())));
  }
}

/** Writes a colour to each cursor, with an alpha of −1 where it is hidden. Operands: its record, and a SHOWN. */
export function writeLooks(space: usize, step: usize): void {
  const color = fieldOf(space, step, 1) + R.COLOR;
  const alpha = v128.bitselect(at(color, 48), f32x4.neg(ones()), at(fieldOf(space, step, 2), 0));
  const to = space + R.SPACE_CURSORS;
  transpose(
    load<usize>(to, 0),
    load<usize>(to, 4),
    load<usize>(to, 8),
    load<usize>(to, 12),
    at(color, 0),
    at(color, 16),
    at(color, 32),
    alpha,
  );
}
