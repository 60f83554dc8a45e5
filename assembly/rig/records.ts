// Reading and writing a block's records, and the operands of a step. abi/rigs.ts gives the layouts.

import { highHalves, lowHalves, zipHigh, zipLow } from "../math/lanes";

const CONSTANTS = memory.data<f32>([1, 255, 0.5]);

/** The blocks that are being posed: `stride` bytes apart, from `first` up to `end`. */
@unmanaged
export class Batch {
  job: usize;
  rig: usize;
  first: usize;
  end: usize;
  stride: u32;
  /** In a pack, a bit for each block whose quads are flat, and sure to be in view. */
  inside: u32;
}


@inline
export function at(record: usize, field: i32): v128 {
  return v128.load(record + field);
}


@inline
export function put(record: usize, field: i32, value: v128): void {
  v128.store(record + field, value);
}

/** A step's operands count from 1. */
@inline
export function operand(step: usize, place: i32): i32 {
  return load<i32>(step + (place << 2));
}

/** A float32 operand, in every lane. */
@inline
export function numberOf(step: usize, place: i32): v128 {
  return v128.load32_splat(step + (place << 2));
}

/** The address of what an operand names in a block. */
@inline
export function fieldOf(space: usize, step: usize, place: i32): usize {
  return space + operand(step, place);
}

/** Writes the first lanes of four vectors to `to0`, the second ones to `to1`, and so on. */
@inline
export function transpose(
  to0: usize,
  to1: usize,
  to2: usize,
  to3: usize,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
): void {
  const abLow = zipLow(a, b);
  const cdLow = zipLow(c, d);
  const abHigh = zipHigh(a, b);
  const cdHigh = zipHigh(c, d);
  v128.store(to0, lowHalves(abLow, cdLow));
  v128.store(to1, highHalves(abLow, cdLow));
  v128.store(to2, lowHalves(abHigh, cdHigh));
  v128.store(to3, highHalves(abHigh, cdHigh));
}

/** The vector at each lane's entry of an array, with the entries' numbers at `lanes`, as four fields. */
@inline
export function loadLanes(
  to0: usize,
  to1: usize,
  to2: usize,
  to3: usize,
  array: usize,
  lanes: usize,
  size: i32,
): void {
  transpose(
    to0,
    to1,
    to2,
    to3,
    v128.load(array + load<i32>(lanes, 0) * size),
    v128.load(array + load<i32>(lanes, 4) * size),
    v128.load(array + load<i32>(lanes, 8) * size),
    v128.load(array + load<i32>(lanes, 12) * size),
  );
}


@inline
export function ones(): v128 {
  return v128.load32_splat(CONSTANTS, 0);
}


@inline
export function fullLevels(): v128 {
  return v128.load32_splat(CONSTANTS, 4);
}


@inline
export function halves(): v128 {
  return v128.load32_splat(CONSTANTS, 8);
}

/** The word at each lane's entry of an array, with the entries' numbers at `lanes`. */
@inline
export function valuesOf(array: usize, lanes: usize, stride: i32): v128 {
  let values = v128.load32_zero(array + load<i32>(lanes, 0) * stride);
  values = v128.load32_lane(array + load<i32>(lanes, 4) * stride, values, 1);
  values = v128.load32_lane(array + load<i32>(lanes, 8) * stride, values, 2);
  return v128.load32_lane(array + load<i32>(lanes, 12) * stride, values, 3);
}

/**
 * An operand may name a field that is the same in every block, and is then read from the first, which spares
 * the cache. One that is not has 1 added. These give its address in the first block, and the step to the next.
 */
@inline
export function firstOf(batch: Batch, step: usize, place: i32): usize {
  return batch.first + (operand(step, place) & ~1);
}


@inline
export function strideOf(batch: Batch, step: usize, place: i32): u32 {
  return batch.stride & -(operand(step, place) & 1);
}
