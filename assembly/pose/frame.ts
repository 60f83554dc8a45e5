// The space that a node's position is in, as seen from the world. Its parent's matrices are fresh.

import { getFloat, getInt, hasFlag, parentOf, setInt } from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import { OWN_ROTATION } from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { inheritsSingular } from "../derive/singular";
import { updateLocal } from "../local/stage";
import { add, areFinite, dot, mul, zero } from "../math/lanes";
import { axisOf, originOf } from "../math/matrices";
import { part, setPart } from "../math/quaternion";
import { dot3, lengthOf } from "../math/vector";
import { composeNode, inheritedMatrix } from "../propagate/compose";
import { basis, crossed, times, unit } from "./rotation";

/** Rounding never makes a singular matrix look this far from flat, so the inputs need not be asked. */
export const PLAINLY_REGULAR: f32 = 1e-4;
/** A distance that is less than this share of the coordinates on the way to it is rounding noise. */
export const NOISE: f32 = 2.4e-7;

// Kinds of frame.
export const SINGULAR = 0;
export const STRETCHED = 1;
/** It only turns, mirrors and scales evenly. */
export const RIGID = 2;

/** Writes the three axes of the inverse to `scratch.frame`, and then the origin. Returns the kind. */
export function enterFrame(node: i32): i32 {
  const m = inheritedMatrix(node);
  const lengthX = lengthOf(axisOf(m, 0, is3d));
  const lengthY = lengthOf(axisOf(m, 1, is3d));
  const lengthZ = is3d ? lengthOf(axisOf(m, 2, true)) : lengthX;
  const x = unit(axisOf(m, 0, is3d));
  const y = unit(axisOf(m, 1, is3d));
  const z = is3d ? unit(axisOf(m, 2, true)) : basis(2);
  const volume = dot3(x, crossed(y, z));
  const sizes = times(f32x4(lengthX, lengthY, lengthZ, 1), volume);
  let sum = originOf(m, is3d);
  setPart(scratch.frame, 3, sum);
  for (let axis = 0; axis < 3; axis++) {
    const along = basis(axis);
    const row = f32x4(
      dot3(along, crossed(y, z)),
      dot3(along, crossed(z, x)),
      dot3(along, crossed(x, y)),
      0,
    );
    setPart(scratch.frame, axis, f32x4.div(row, sizes));
    sum = add(sum, part(scratch.frame, axis));
  }
  const evenness = min(min(lengthX, lengthY), lengthZ) / max(max(lengthX, lengthY), lengthZ);
  if (!areFinite(sum)) return SINGULAR;
  if (abs(volume) * evenness < PLAINLY_REGULAR && inheritsSingular(node)) return SINGULAR;
  const shear = abs(dot3(x, y)) + abs(dot3(y, z)) + abs(dot3(z, x));
  return 1 - evenness + shear < 2e-6 ? RIGID : STRETCHED;
}

/** Recomputes a node and its ancestors, marked or not, for a fraction that no marks know of. */
export function redisplay(node: i32): void {
  let depth = 0;
  for (; node >= 0; node = parentOf(node))
    setInt(claim(shared.work, Holder.Display), depth++, node);
  while (depth) {
    node = getInt(claimed(shared.work, Holder.Display), --depth);
    updateLocal(node);
    composeNode(node);
  }
}

/** A world direction, in the frame that was entered last. */
@inline
export function intoFrame(vector: v128, wide: bool): v128 {
  const flat = dot(
    part(scratch.frame, 0),
    v128.shuffle<f32>(vector, vector, 0, 0, 0, 0),
    part(scratch.frame, 1),
    v128.shuffle<f32>(vector, vector, 1, 1, 1, 1),
  );
  if (!wide) return flat;
  return add(flat, mul(part(scratch.frame, 2), v128.shuffle<f32>(vector, vector, 2, 2, 2, 2)));
}

/** The same, at unit length. */
export function directionInFrame(vector: v128): v128 {
  return unit(intoFrame(unit(vector), is3d));
}

/** −1 in the lane of each negative scale, and 1 in the others. */
export function ownSigns(node: i32): v128 {
  const z: f32 = is3d ? getFloat(column.scaleZ, node) : 1;
  const scale = f32x4(getFloat(column.scaleX, node), getFloat(column.scaleY, node), z, 1);
  return v128.bitselect(f32x4.splat(-1), f32x4.splat(1), f32x4.lt(scale, zero()));
}

/** The last node whose signs were worked out, which spares its relatives the climb. */
let signedNode = -1;

export function forgetSigns(): void {
  signedNode = -1;
}

/** The product of the signs that pass down to a node. Mirrors come with the rotation. */
export function inheritedSigns(node: i32): v128 {
  let signs = f32x4.splat(1);
  if (hasFlag(node, OWN_ROTATION)) return signs;
  for (let above = parentOf(node); above >= 0; above = parentOf(above)) {
    if (above == signedNode) {
      signs = mul(signs, part(scratch.frame, 8));
      break;
    }
    signs = mul(signs, ownSigns(above));
    if (hasFlag(above, OWN_ROTATION)) break;
  }
  signedNode = parentOf(node);
  setPart(scratch.frame, 8, signs);
  return signs;
}

/** A bit for each of the node's axes whose world scale is negative. */
export function mirroredAxes(node: i32): i32 {
  forgetSigns();
  return i32x4.bitmask(mul(inheritedSigns(node), ownSigns(node)));
}
