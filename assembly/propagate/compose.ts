// `world = parent · local`. Every pass and every read gets it from here.

import { getByte, getSplat, hasFlag, parentOf } from "../abi/access";
import { OWN_ROTATION, OWN_SCALE } from "../abi/constants";
import { column, is3d, scratch, trait } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { axisOf, copyMatrix, matrixAt, multiply, originOf, worldOf, ZEROS } from "../math/matrices";
import { lengthOf } from "../math/vector";

/** The flags of a node that inherits only a part of its parent's matrix. */
export const INHERITS_PART = OWN_ROTATION | OWN_SCALE;

/** One axis of D·L, less what `flags` leaves out: see docs/poses.md. */
@inline
function inheritedAxis(parentWorld: usize, axis: i32, flags: i32, wide: bool): v128 {
  const unit = axisOf(matrixAt(column.world, -1, wide), axis, wide);
  if ((flags & INHERITS_PART) == INHERITS_PART) return unit;
  const whole = axisOf(parentWorld, axis, wide);
  const length = lengthOf(whole);
  if (flags & OWN_ROTATION) return mul(unit, f32x4.splat(length));
  return length == 0 ? zero() : f32x4.div(whole, f32x4.splat(length));
}


@inline
function buildInherited(node: i32, wide: bool): usize {
  const parent = parentOf(node);
  const parentWorld = matrixAt(column.world, parent, wide);
  const flags = getByte(column.flags, node);
  const xAxis = inheritedAxis(parentWorld, 0, flags, wide);
  const yAxis = inheritedAxis(parentWorld, 1, flags, wide);
  let origin = originOf(parentWorld, wide);
  if (trait.pivotsAtAnchor) {
    const x = mul(getSplat(column.anchorX, parent), getSplat(column.width, parent));
    const y = mul(getSplat(column.anchorY, parent), getSplat(column.height, parent));
    const anchor = dot(axisOf(parentWorld, 0, wide), x, axisOf(parentWorld, 1, wide), y);
    origin = add(origin, sub(anchor, dot(xAxis, x, yAxis, y)));
  }
  const out = scratch.matrix;
  if (wide) {
    v128.store(out, xAxis, 0);
    v128.store(out, yAxis, 16);
    v128.store(out, inheritedAxis(parentWorld, 2, flags, true), 32);
    v128.store(out, origin, 48);
  } else {
    v128.store64_lane(out, xAxis, 0, 0);
    v128.store64_lane(out, yAxis, 0, 8);
    v128.store64_lane(out, origin, 0, 16);
  }
  return out;
}

function inheritedAffine(node: i32): usize {
  return buildInherited(node, false);
}

function inheritedMat4(node: i32): usize {
  return buildInherited(node, true);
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

export function clearWorld(slot: i32): void {
  copyMatrix(worldOf(slot), ZEROS);
}

/** Called once for each memory. */
export function prepare(): void {
  if (is3d) for (let i = 0; i < 4; i++) store<f32>(worldOf(-1) + i * 20, 1);
  else v128.store(worldOf(-1), f32x4(1, 0, 0, 1));
}
