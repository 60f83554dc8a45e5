// `world = parent · local`, for every pass and every read. draw/write.ts gives the same bits.

import { getByte, getSplat, hasFlag, parentOf, uses } from "../abi/access";
import { MOVED, OWN_ROTATION, OWN_SCALE, RESHAPED, USES_INHERITANCE } from "../abi/constants";
import { column, is3d, scratch, trait } from "../abi/layout";
import { BATCH, updateBatch } from "../local/scattered";
import { updateLocal } from "../local/stage";
import { multiplyAxes } from "../math/affine";
import { add, dot, highHalves, lowHalves, mul, sub, zero } from "../math/lanes";
import { axisOf, matrixAt, multiply, originOf, worldOf } from "../math/matrices";
import { lengthOf, lengthsOfPairs } from "../math/vector";

/** The flags of a node that inherits only a part of its parent's matrix. */
export const INHERITS_PART = OWN_ROTATION | OWN_SCALE;

/** Axes of D·L, less what `flags` leave out: see docs/poses.md. They start `offset` bytes into a matrix. */
@inline
function inheritedAxes(parent: i32, flags: i32, offset: i32, wide: bool): v128 {
  const unit = v128.load(matrixAt(column.world, -1, wide) + offset);
  if ((flags & INHERITS_PART) == INHERITS_PART) return unit;
  const whole = v128.load(matrixAt(column.world, parent, wide) + offset);
  const lengths = wide ? f32x4.splat(lengthOf(whole)) : lengthsOfPairs(whole);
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

function inheritedPart(node: i32): usize {
  const parent = parentOf(node);
  const out = scratch.matrix;
  const axesBytes = is3d ? 48 : 16;
  for (let offset = 0; offset < axesBytes; offset += 16)
    v128.store(out + offset, inheritedAxes(parent, getByte(column.flags, node), offset, is3d));
  const origin = inheritedOrigin(parent, axisOf(out, 0, is3d), axisOf(out, 1, is3d), is3d);
  v128.store(out + axesBytes, origin);
  return out;
}

/**
 * The address of the matrix that the node's local one is multiplied into, good until the next call.
 * The parent's world matrix is fresh. A parent of −1 finds the identity that `prepare` put there.
 */
export function inheritedMatrix(node: i32): usize {
  return hasFlag(node, INHERITS_PART) ? inheritedPart(node) : worldOf(parentOf(node));
}

/** Computes any node's world matrix. */
export function composeNode(node: i32): void {
  multiply(worldOf(node), inheritedMatrix(node), matrixAt(column.local, node, is3d), is3d);
}

/** The same in a hot loop. `whole`, a constant, says that the node is known to inherit everything. */
@inline
export function updateWorld(node: i32, wide: bool, whole: bool = false): void {
  if (!whole && uses(USES_INHERITANCE) && hasFlag(node, INHERITS_PART)) return composeNode(node);
  const parent = matrixAt(column.world, parentOf(node), wide);
  multiply(matrixAt(column.world, node, wide), parent, matrixAt(column.local, node, wide), wide);
}

/** The same for a 2D node that inherits a part. `composeNode` would slow a scene with many by a quarter. */
@inline
export function updatePartialAffine(node: i32): void {
  const parent = parentOf(node);
  const linear = inheritedAxes(parent, getByte(column.flags, node), 0, false);
  const xAxis = lowHalves(linear, linear);
  const yAxis = highHalves(linear, linear);
  const origin = inheritedOrigin(parent, xAxis, yAxis, false);
  const local = matrixAt(column.local, node, false);
  multiplyAxes(matrixAt(column.world, node, false), xAxis, yAxis, origin, local);
}

/** Computes a node whose parent is fresh, and leaves its marks. */
export function computeNode(node: i32): void {
  if (getByte(column.dirty, node) & (MOVED | RESHAPED)) updateLocal(node);
  updateWorld(node, is3d);
}

/** The same for a list that has parents first. Each step is a short loop, so that cache misses overlap. */
export function computeList(entry: usize, end: usize): void {
  // This saves a tenth of an update that has one edit.
  if (end == entry + 4) return computeNode(load<i32>(entry));
  while (entry < end) {
    const stop = min(entry + 4 * BATCH, end);
    let batchEnd = scratch.batch;
    for (let at = entry; at < stop; at += 4) {
      const node = load<i32>(at);
      store<i32>(batchEnd, node);
      batchEnd += (<i32>((getByte(column.dirty, node) & (MOVED | RESHAPED)) != 0)) << 2;
    }
    updateBatch(batchEnd);
    for (; entry < stop; entry += 4) updateWorld(load<i32>(entry), is3d);
  }
}

/** Called once for each memory. */
export function prepare(): void {
  if (is3d) for (let i = 0; i < 4; i++) store<f32>(worldOf(-1) + i * 20, 1);
  else v128.store(worldOf(-1), f32x4(1, 0, 0, 1));
}
