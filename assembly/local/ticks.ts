// The input stage: the pose that a node is displayed at, between its previous and its current one.
//
// The formulas read position, rotation and scale from the slots at `posed`. Those are the nodes' own,
// unless one of them is blended: then they are spare slots of the same columns, filled here.

import { getFloat, getLanes, getSplat, getState, hasFlag, setLanes } from "../abi/access";
import { BLENDED, TICK_REST } from "../abi/constants";
import { column, is3d, previous, scratch } from "../abi/layout";
import { mul, sub, zero } from "../math/lanes";
import { shorterTurn } from "../math/trig";
import { lanesWith } from "./inputs";
import { blendRotations } from "./slerp";


@inline
export function isBetweenTicks(): bool {
  return getFloat(column.state, TICK_REST) != 0;
}

/** Whether `setTickFraction` has been called since the last tick, even with 1. */
@inline
export function hasFraction(): bool {
  return getState(TICK_REST) != 0;
}

/** `now`, less `rests` of `change`. A lane with no rest is exactly `now`, whatever its change. */
@inline
function back(now: v128, change: v128, rests: v128): v128 {
  return sub(now, v128.and(mul(change, rests), f32x4.gt(rests, zero())));
}


@inline
export function positionBetween(now: v128, then: v128, rests: v128): v128 {
  return back(now, sub(now, then), rests);
}

/** A scale that has flipped, or has not changed, is exactly `now`: even −0 after 0. */
@inline
export function scaleBetween(now: v128, then: v128, rests: v128): v128 {
  const jumps = v128.or(f32x4.lt(mul(now, then), zero()), f32x4.eq(now, then));
  return back(now, sub(now, then), v128.andnot(rests, jumps));
}


@inline
export function angleBetween(now: v128, then: v128, rests: v128): v128 {
  return back(now, shorterTurn(then, now), rests);
}

/** One coordinate of the displayed positions of a block. */
@inline
function blendPosition(current: usize, before: usize, first: i32, rests: v128): v128 {
  return positionBetween(getLanes(current, first), getLanes(before, first), rests);
}


@inline
function blendScale(current: usize, before: usize, first: i32, rests: v128): v128 {
  return scaleBetween(getLanes(current, first), getLanes(before, first), rests);
}


@inline
function blendBlock(first: i32, posed: i32, whole: bool): void {
  // In each lane, how much of the way back to the previous pose it is displayed.
  const rests = v128.and(getSplat(column.state, TICK_REST), lanesWith(first, BLENDED));
  setLanes(column.x, posed, blendPosition(column.x, previous.x, first, rests));
  setLanes(column.y, posed, blendPosition(column.y, previous.y, first, rests));
  if (is3d) setLanes(column.z, posed, blendPosition(column.z, previous.z, first, rests));
  if (!whole) return;
  setLanes(column.scaleX, posed, blendScale(column.scaleX, previous.scaleX, first, rests));
  setLanes(column.scaleY, posed, blendScale(column.scaleY, previous.scaleY, first, rests));
  if (!is3d) {
    const now = getLanes(column.angle, first);
    setLanes(column.angle, posed, angleBetween(now, getLanes(previous.angle, first), rests));
    return;
  }
  setLanes(column.scaleZ, posed, blendScale(column.scaleZ, previous.scaleZ, first, rests));
  blendRotations(first, posed, rests);
}

function blendBlocks(start: i32, blocks: u64, whole: bool): i32 {
  let flags: u32 = 0;
  for (let rest = blocks; rest; rest &= rest - 1) {
    flags |= load<u32>(column.flags + start + <i32>ctz(rest));
  }
  if (!(flags & (BLENDED * 0x01010101))) return start;
  const posed = scratch.poseSlot;
  do blendBlock(start + <i32>ctz(blocks), posed + <i32>ctz(blocks), whole);
  while ((blocks &= blocks - 1));
  return posed;
}

/**
 * The slot that stands for `start` in the displayed poses of the blocks at the bits of `blocks`, until
 * the next call. Without `whole`, only the positions may be read there.
 */
@inline
export function displayed(start: i32, blocks: u64, whole: bool): i32 {
  return isBetweenTicks() ? blendBlocks(start, blocks, whole) : start;
}

/** The slot that holds one node's displayed pose, until the next call. */
export function displayedSlot(node: i32): i32 {
  return hasFlag(node, BLENDED) ? displayed(node & ~3, 1, true) + (node & 3) : node;
}

/** One coordinate of one node's displayed position. */
@inline
export function displayedCoordinate(current: usize, before: usize, node: i32): f32 {
  const now = getFloat(current, node);
  if (!isBetweenTicks() || !hasFlag(node, BLENDED)) return now;
  return now - (now - getFloat(before, node)) * getFloat(column.state, TICK_REST);
}

/** All of it, as a vector. */
@inline
export function displayedPosition(node: i32): v128 {
  const x = displayedCoordinate(column.x, previous.x, node);
  const y = displayedCoordinate(column.y, previous.y, node);
  return f32x4(x, y, is3d ? displayedCoordinate(column.z, previous.z, node) : 0, 0);
}
