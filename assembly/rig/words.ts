// What a pack has for each quad besides its matrix: its node, its part, its colour and its values in the Columns.

import * as R from "../abi/rigs";
import { Batch, operand } from "./records";


@inline
function scatterLane<T>(space: usize, lane: i32, from: usize, out: usize, size: u32): void {
  store<T>(out + load<u32>(space + lane, R.SPACE_CURSORS) * size, load<T>(from + lane));
}


@inline
function scatterAs<T>(batch: Batch, from: usize, step: u32, out: usize, size: u32): void {
  const end = batch.end;
  const stride = batch.stride;
  let space = batch.first;
  do {
    scatterLane<T>(space, 0, from, out, size);
    scatterLane<T>(space, 4, from, out, size);
    scatterLane<T>(space, 8, from, out, size);
    scatterLane<T>(space, 12, from, out, size);
    from += step;
  } while ((space += stride) != end);
}

/**
 * Writes a word, or the start of one, at each lane's cursor. There are four operands after `operands`: the
 * offset of an output, an offset in its values, the address of the first block's words, and the step to the next.
 */
export function scatter(batch: Batch, operands: usize): void {
  const output = load<usize>(batch.job, R.JOB_OUTPUTS) + operand(operands, 1);
  const size = load<u32>(output, R.OUTPUT_SIZE);
  const out = load<usize>(output, R.OUTPUT_TO) + operand(operands, 2);
  const from = operand(operands, 3);
  const step = operand(operands, 4);
  if (size == 1) scatterAs<u8>(batch, from, step, out, 1);
  else if (size == 2) scatterAs<u16>(batch, from, step, out, 2);
  else scatterAs<u32>(batch, from, step, out, size);
}


@inline
function fillRoom(space: usize, lane: i32, from: usize, out: usize, next: u32): void {
  const words = v128.load32_splat(from + (load<u32>(space + lane, R.SPACE_ENTRIES) << 2));
  const to = out + (load<u32>(space + lane, R.SPACE_STARTS) << 2);
  v128.store(to, words);
  v128.store(to + next, words);
}

/** Gives all of a node's quads, at least four, its own word. Operand: the offset of an output. */
export function fill(batch: Batch, step: usize): void {
  const output = load<usize>(batch.job, R.JOB_OUTPUTS) + operand(step, 1);
  const from = load<usize>(output, R.OUTPUT_FROM);
  const end = batch.end;
  const stride = batch.stride;
  // Eight at a time, from the end. Vectors overlap rather than spill into the room of another node.
  for (let left = load<i32>(batch.rig, R.RIG_QUADS); left > 0; left -= 8) {
    const out = load<usize>(output, R.OUTPUT_TO) + (max(left - 8, 0) << 2);
    const next = (max(left - 4, 0) - max(left - 8, 0)) << 2;
    let space = batch.first;
    do {
      fillRoom(space, 0, from, out, next);
      fillRoom(space, 4, from, out, next);
      fillRoom(space, 8, from, out, next);
      fillRoom(space, 12, from, out, next);
    } while ((space += stride) != end);
  }
}
