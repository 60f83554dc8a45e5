// `world = parent · local`. Every pass and every read gets it from here, and draw/stream.ts gives the same bits.

import { getByte, getSplat, hasFlag, parentOf } from "../abi/access";
import { OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { column, is3d, scratch, trait } from "../abi/layout";
import { AFFINE_BYTES, multiplyAxes } from "../math/affine";
import { add, dot, highHalves, lowHalves, mul, sub, zero } from "../math/lanes";
import { axisOf, copyMatrix, matrixAt, multiply, originOf, worldOf, ZEROS } from "../math/matrices";
import { lengthOf, lengthsOfPairs } from "../math/vector";

/** The flags of a node that inherits only a part of its parent's matrix. */
export const INHERITS_PART = OWN_ROTATION | OWN_SCALE;

/** Axes of D·L, less the one that `flags` leaves out: see docs/poses.md. */
@inline
function inheritedAxes(whole: v128, lengths: v128, unit: v128, flags: i32): v128 {
  if (flags & OWN_ROTATION) return mul(unit, lengths);
  return v128.andnot(f32x4.div(whole, lengths), f32x4.eq(lengths, zero()));
}

/** The origin that leaves the parent's anchor where it is, under these inherited axes. */
@inline
function inheritedOrigin(parent: i32, xAxis: v128, yAxis: v128, wide: bool): v128 {
  const parentWorld = matrixAt(column.world, parent, wide);
  const origin = originOf(parentWorld, wide);
  if (!trait.pivotsAtAnchor) return origin;
  const x = mul(getSplat(column.anchorX, parent), getSplat(column.width, parent));
  const y = mul(getSplat(column.anchorY, parent), getSplat(column.height, parent));
  const anchor = dot(axisOf(parentWorld, 0, wide), x, axisOf(parentWorld, 1, wide), y);
  return add(origin, sub(anchor, dot(xAxis, x, yAxis, y)));
}

/** Both axes that a 2D node inherits. */
@inline
function inheritedLinear(node: i32, parent: i32): v128 {
  const flags = getByte(column.flags, node);
  const unit = v128.load(matrixAt(column.world, -1, false));
  if ((flags & INHERITS_PART) == INHERITS_PART) return unit;
  const whole = v128.load(matrixAt(column.world, parent, false));
  return inheritedAxes(whole, lengthsOfPairs(whole), unit, flags);
}

function inheritedAffine(node: i32): usize {
  const parent = parentOf(node);
  const linear = inheritedLinear(node, parent);
  const origin = inheritedOrigin(parent, linear, highHalves(linear, linear), false);
  v128.store(scratch.matrix, linear);
  v128.store64_lane(scratch.matrix, origin, 0, 16);
  return scratch.matrix;
}

/** `updateWorld` for a 2D node that inherits a part, with no call and no trip through memory. */
@inline
export function updatePartialAffine(node: i32): void {
  const parent = parentOf(node);
  const linear = inheritedLinear(node, parent);
  const xAxis = lowHalves(linear, linear);
  const yAxis = highHalves(linear, linear);
  const origin = inheritedOrigin(parent, xAxis, yAxis, false);
  const local = matrixAt(column.local, node, false);
  multiplyAxes(matrixAt(column.world, node, false), xAxis, yAxis, origin, local);
}

function inheritedMat4(node: i32): usize {
  const parent = parentOf(node);
  const flags = getByte(column.flags, node);
  const out = scratch.matrix;
  for (let axis = 0; axis < 3; axis++) {
    let kept = axisOf(matrixAt(column.world, -1, true), axis, true);
    if ((flags & INHERITS_PART) != INHERITS_PART) {
      const whole = axisOf(matrixAt(column.world, parent, true), axis, true);
      kept = inheritedAxes(whole, f32x4.splat(lengthOf(whole)), kept, flags);
    }
    v128.store(out + (axis << 4), kept);
  }
  v128.store(out, inheritedOrigin(parent, v128.load(out, 0), v128.load(out, 16), true), 48);
  return out;
}

/**
 * The address of the matrix that the node's local one is multiplied into, good until the next call.
 * The parent's world matrix is fresh. A parent of −1 finds the identity that `prepare` put there.
 */
@inline
function inheritedAs(node: i32, wide: bool): usize {
  if (!hasFlag(node, INHERITS_PART)) return matrixAt(column.world, parentOf(node), wide);
  return wide ? inheritedMat4(node) : inheritedAffine(node);
}

export function inheritedMatrix(node: i32): usize {
  return inheritedAs(node, is3d);
}

/** For a caller that has the addresses already. `wide` is a constant in the hot loops. */
@inline
export function composeAt(world: usize, inherited: usize, local: usize, wide: bool): void {
  multiply(world, inherited, local, wide);
}

/** `updateWorld` for an even number of 2D siblings in a row, which inherit everything. */
@inline
export function composeSiblings(first: i32, count: i32): void {
  const parent = matrixAt(column.world, parentOf(first), false);
  const xAxis = v128.load64_splat(parent, 0);
  const yAxis = v128.load64_splat(parent, 8);
  const origin = v128.load64_splat(parent, 16);
  let world = matrixAt(column.world, first, false);
  let local = matrixAt(column.local, first, false);
  const end = matrixAt(local, count, false);
  do {
    multiplyAxes(world, xAxis, yAxis, origin, local);
    multiplyAxes(world + AFFINE_BYTES, xAxis, yAxis, origin, local + AFFINE_BYTES);
    world += 2 * AFFINE_BYTES;
  } while ((local += 2 * AFFINE_BYTES) != end);
}

/** With the constant `whole`, the node is known to inherit everything. */
@inline
export function updateWorld(node: i32, wide: bool, whole: bool = false): void {
  const inherited = whole ? matrixAt(column.world, parentOf(node), wide) : inheritedAs(node, wide);
  composeAt(
    matrixAt(column.world, node, wide),
    inherited,
    matrixAt(column.local, node, wide),
    wide,
  );
}

/** `updateWorld` as a call, for all but the hot loops. */
export function composeNode(node: i32): void {
  updateWorld(node, is3d);
}

export function clearWorld(slot: i32): void {
  copyMatrix(worldOf(slot), ZEROS);
}

/** Called once for each memory. */
export function prepare(): void {
  if (is3d) for (let i = 0; i < 4; i++) store<f32>(worldOf(-1) + i * 20, 1);
  else v128.store(worldOf(-1), f32x4(1, 0, 0, 1));
}
