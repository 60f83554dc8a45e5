// The three kinds of control, for four nodes.

import { setByte, setLanes, setInt } from "../abi/access";
import { QUATERNION } from "../abi/curves";
import { column, is3d, scratch, usesQuaternions } from "../abi/layout";
import * as R from "../abi/rigs";
import { copyBundle } from "../animate/sample";
import { ORIGIN, X_AXIS, Y_AXIS } from "../local/axes";
import { nearestTurns, quaternionsOfTurns, turnsOfQuaternions } from "../local/euler";
import { add, cross, dot, mul, sub, zero } from "../math/lanes";
import { worldOf } from "../math/matrices";
import { normalize, part as partOf, QUATERNIONS_BYTES, setPart, slerp } from "../math/quaternion";
import { directions, shorterTurn, sincos } from "../math/trig";
import { NOISE } from "../pose/frame";
import { turnTowards } from "../pose/towards";
import { inputAt } from "./motions";
import { at, Batch, fieldOf, numberOf, ones, operand, put, valuesOf } from "./records";
import { exchangeMatrices, exchangeTurns, loadSlots } from "./slots";

/** A sign bit, and the square of what rounding may leave of a distance. */
const CONSTANTS = memory.data<f32>([-0.0, NOISE * NOISE]);

/** One input's value for each lane. */
@inline
function inputOf(rig: usize, space: usize, input: i32): v128 {
  const entry = load<usize>(rig, R.RIG_INPUTS) + (input << 3);
  const step = load<i32>(entry, 4);
  return step
    ? valuesOf(load<usize>(entry), space + R.SPACE_RANKS, step)
    : v128.load32_splat(load<usize>(entry));
}

/** Operands: the field, the input, the least and the greatest value, and whether it is a tint. NaN sets nothing. */
export function set(batch: Batch, step: usize): void {
  for (let space = batch.first; space != batch.end; space += batch.stride) {
    const field = fieldOf(space, step, 1);
    const given = inputOf(batch.rig, space, operand(step, 2));
    const value = f32x4.pmin(numberOf(step, 4), f32x4.pmax(numberOf(step, 3), given));
    const lanes = f32x4.eq(given, given);
    if (operand(step, 5)) setTint(field, value, lanes);
    else put(field, 0, v128.bitselect(value, at(field, 0), lanes));
  }
}


@inline
function setTint(field: usize, value: v128, lanes: v128): void {
  const tint = i32x4.trunc_sat_f32x4_s(value);
  for (let i = 0; i < 3; i++) {
    const level = f32x4.convert_i32x4_s(i32x4.shr_u(i32x4.shl(tint, 8 + 8 * i), 24));
    put(field, i << 4, v128.bitselect(level, at(field, i << 4), lanes));
  }
}

/**
 * Operands: the input, the number of choices, and for each and one more the operand at which its writes start.
 * A write is a field and a float32.
 */
export function choose(rig: usize, space: usize, step: usize): void {
  for (let lane = 0; lane < 16; lane += 4) {
    const value = load<f32>(inputAt(rig, operand(step, 1), load<i32>(space + lane, R.SPACE_RANKS)));
    if (!(value >= 0 && value < <f32>operand(step, 2) && value == floor(value))) continue;
    for (
      let write = operand(step, 3 + <i32>value);
      write < operand(step, 4 + <i32>value);
      write += 2
    )
      store<i32>(fieldOf(space, step, write) + lane, operand(step, write + 1));
  }
}

// The operands of a lookAt.
const PART = 1;
/** The record whose world matrix the part's local one is multiplied into, and its COLLAPSED. */
const ABOVE = 2;
const COLLAPSED = 3;
/** The first of the inputs that are the target's x, y and z. An x of NaN means no target. */
const TARGET = 4;
/** 0, unless it is a 2D part that only moves, turns and scales: then the field that it gets, TURN or AIMED. */
const PLAIN_FIELD = 5;
/** Whether there is a limit or a weight, and those. */
const IS_PARTIAL = 6;
const MAX_ANGLE = 7;
const WEIGHT = 8;
/** Two vectors. */
const AXIS = 9;
const UP = 13;

/** Leaves in SPACE_AIM the x and y of where the x axis must point, and the lanes that turn. */
@inline
function findAim(rig: usize, space: usize, step: usize): void {
  const part = fieldOf(space, step, PART);
  const above = fieldOf(space, step, ABOVE) + R.WORLD;
  const a = at(above, X_AXIS);
  const b = at(above, X_AXIS + 16);
  const c = at(above, Y_AXIS);
  const d = at(above, Y_AXIS + 16);
  const x = dot(a, at(part, R.X), c, at(part, R.Y));
  const y = dot(b, at(part, R.X), d, at(part, R.Y));
  const wayX = sub(sub(inputOf(rig, space, operand(step, TARGET)), at(above, ORIGIN)), x);
  const wayY = sub(sub(inputOf(rig, space, operand(step, TARGET) + 1), at(above, ORIGIN + 16)), y);
  const sizes = add(
    dot(x, x, y, y),
    dot(at(above, ORIGIN), at(above, ORIGIN), at(above, ORIGIN + 16), at(above, ORIGIN + 16)),
  );
  const area = cross(a, d, b, c);
  let turns = f32x4.gt(dot(wayX, wayX, wayY, wayY), mul(sizes, v128.load32_splat(CONSTANTS, 4)));
  turns = v128.andnot(
    v128.and(turns, f32x4.ne(area, zero())),
    at(fieldOf(space, step, COLLAPSED), 0),
  );

  const isY = operand(step, AXIS) == 0;
  // Adding 0 makes a scale of −0 count as positive.
  const scale = add(at(part + (isY ? 16 : 0), R.SCALE), zero());
  const signs = v128.xor(v128.xor(area, scale), numberOf(step, isY ? AXIS + 1 : AXIS));
  const flips = v128.and(signs, v128.load32_splat(CONSTANTS, 0));
  const forward = v128.xor(cross(d, wayX, c, wayY), flips);
  const aside = v128.xor(cross(a, wayY, b, wayX), flips);
  put(space, R.SPACE_AIM, isY ? aside : forward);
  put(space, R.SPACE_AIM + 16, isY ? f32x4.neg(forward) : aside);
  put(space, R.SPACE_AIM + 32, turns);
}

/** Where nothing needs the angle, the way to the target gives its sines. */
@inline
function pointAlong(space: usize, part: usize): void {
  const longer = f32x4.pmax(
    f32x4.abs(at(space, R.SPACE_AIM)),
    f32x4.abs(at(space, R.SPACE_AIM + 16)),
  );
  const x = f32x4.div(at(space, R.SPACE_AIM), longer);
  const y = f32x4.div(at(space, R.SPACE_AIM + 16), longer);
  const length = f32x4.sqrt(dot(x, x, y, y));
  put(part, R.AIMED, f32x4.div(y, length));
  put(part, R.AIMED + 16, f32x4.div(x, length));
  put(space, R.SPACE_AIM + 32, v128.and(at(space, R.SPACE_AIM + 32), f32x4.gt(longer, zero())));
}

/** Short loops, which overlap better than one long one. */
function aimPlain(batch: Batch, step: usize): void {
  const end = batch.end;
  const stride = batch.stride;
  const record = operand(step, PART);
  for (let space = batch.first; space != end; space += stride) findAim(batch.rig, space, step);
  if (operand(step, PLAIN_FIELD) == R.TURN) {
    for (let space = batch.first; space != end; space += stride) {
      const angle = inline.always(directions(at(space, R.SPACE_AIM), at(space, R.SPACE_AIM + 16)));
      const turn = space + record + R.TURN;
      put(turn, 0, v128.bitselect(angle, at(turn, 0), at(space, R.SPACE_AIM + 32)));
    }
    return;
  }
  let all = i32x4.splat(-1);
  for (let space = batch.first; space != end; space += stride) {
    pointAlong(space, space + record);
    all = v128.and(all, at(space, R.SPACE_AIM + 32));
  }
  for (let space = i32x4.all_true(all) ? end : batch.first; space != end; space += stride) {
    const turns = at(space, R.SPACE_AIM + 32);
    sincos(space + R.SPACE_AIM, at(space + record, R.TURN));
    for (let i = 0; i < 32; i += 16) {
      const aimed = space + record + R.AIMED + i;
      put(aimed, 0, v128.bitselect(at(aimed, 0), at(space + i, R.SPACE_AIM), turns));
    }
  }
}

/** Turns the part as nodes are turned, in spare slots whose parents have the matrices above it. */
function aimAny(rig: usize, space: usize, step: usize, slot: i32): void {
  const part = fieldOf(space, step, PART);
  loadSlots(part, slot);
  exchangeMatrices(fieldOf(space, step, ABOVE) + R.WORLD, worldOf(slot + 4), false);
  // Whether those are singular is judged from their inputs.
  setLanes(column.scaleX, slot + 4, v128.andnot(ones(), at(fieldOf(space, step, COLLAPSED), 0)));
  setLanes(column.scaleY, slot + 4, ones());
  if (is3d) setLanes(column.scaleZ, slot + 4, ones());
  const target = space + R.SPACE_TRASH;
  for (let lane = 0; lane < 4; lane++) {
    setInt(column.parent, slot + 4 + lane, -1);
    setByte(column.flags, slot + 4 + lane, 0);
    const rank = load<i32>(space + (lane << 2), R.SPACE_RANKS);
    for (let i = is3d ? 2 : 1; i >= 0; i--)
      setInt(target, i, load<i32>(inputAt(rig, operand(step, TARGET) + i, rank)));
    if (!isNaN(load<f32>(target)))
      turnTowards(slot + lane, target, at(step, AXIS << 2), at(step, UP << 2));
  }
  exchangeTurns(part, slot, true);
}

/** The unit quaternions of a rotation as a record has it. */
function quaternionsOf(out: usize, turn: usize): void {
  if (usesQuaternions) {
    memory.copy(out, turn, QUATERNIONS_BYTES);
    return normalize(out);
  }
  for (let axis = 0; axis < 3; axis++) setPart(scratch.block, axis, partOf(turn, (axis + 1) % 3));
  quaternionsOfTurns(out, scratch.block);
}

/** Takes back as much of the turn from `before` as the limit and the weight ask for. */
function restrain(step: usize, turn: usize, before: usize): void {
  const most = numberOf(step, MAX_ANGLE);
  if (!is3d) {
    const whole = shorterTurn(at(before, 0), at(turn, 0));
    const limited = f32x4.pmin(most, f32x4.pmax(f32x4.neg(most), whole));
    return put(turn, 0, add(at(before, 0), mul(limited, numberOf(step, WEIGHT))));
  }
  const from = before + QUATERNIONS_BYTES;
  const to = from + QUATERNIONS_BYTES;
  quaternionsOf(from, before);
  quaternionsOf(to, turn);
  // The lengths of the difference and the sum of two unit quaternions give a quarter of their turn.
  let apart = zero();
  let together = zero();
  for (let i = 0; i < 4; i++) {
    const less = sub(partOf(from, i), partOf(to, i));
    const more = add(partOf(from, i), partOf(to, i));
    apart = add(apart, mul(less, less));
    together = add(together, mul(more, more));
  }
  const quarter = directions(
    f32x4.sqrt(f32x4.pmax(apart, together)),
    f32x4.sqrt(f32x4.pmin(apart, together)),
  );
  const share = f32x4.pmin(ones(), f32x4.div(most, mul(quarter, f32x4.splat(4))));
  slerp(from, to, mul(share, numberOf(step, WEIGHT)));
  if (usesQuaternions) return memory.copy(turn, from, QUATERNIONS_BYTES);
  turnsOfQuaternions(to, from);
  nearestTurns(to, partOf(before, 1), partOf(before, 2), partOf(before, 0));
  // A part that has not turned keeps its numbers, which under skew say more than its rotation.
  const turned = f32x4.gt(mul(quarter, mul(share, numberOf(step, WEIGHT))), zero());
  for (let axis = 0; axis < 3; axis++)
    setPart(
      turn,
      (axis + 1) % 3,
      v128.bitselect(partOf(to, axis), partOf(before, (axis + 1) % 3), turned),
    );
}

export function aim(batch: Batch, step: usize): void {
  const slot = load<i32>(batch.job, R.JOB_SPARE_SLOT);
  const partial = operand(step, IS_PARTIAL) ? batch.first : batch.end;
  for (let space = partial; space != batch.end; space += batch.stride)
    copyBundle(space + R.SPACE_SPARE, fieldOf(space, step, PART) + R.TURN, QUATERNION);
  if (operand(step, PLAIN_FIELD)) aimPlain(batch, step);
  else
    for (let space = batch.first; space != batch.end; space += batch.stride)
      aimAny(batch.rig, space, step, slot);
  for (let space = partial; space != batch.end; space += batch.stride)
    restrain(step, fieldOf(space, step, PART) + R.TURN, space + R.SPACE_SPARE);
}
