// The space that a node's position is in, as seen from the world. Its parent's matrices are fresh.

import { getFloat, hasFlag, parentOf } from "../abi/access";
import { OWN_ROTATION } from "../abi/constants";
import { column, is3d, scratch } from "../abi/layout";
import { inheritsSingular } from "../derive/singular";
import { add, areFinite, mul, zero } from "../math/lanes";
import { applyAxes, axisOf, originOf } from "../math/matrices";
import { part, setPart } from "../math/quaternion";
import { basis, crossed, dot3, lengthOf, times, unit } from "../math/vector";
import { inheritedMatrix } from "../propagate/compose";

/** Rounding never makes a singular matrix look this far from flat, so the inputs need not be asked. */
export const PLAINLY_REGULAR: f32 = 1e-4;
/** A distance that is less than this share of the coordinates on the way to it is rounding noise. */
export const NOISE: f32 = 2.4e-7;

// Kinds of frame.
export const SINGULAR = 0;
export const STRETCHED = 1;
/** It only turns, mirrors and scales evenly. */
export const RIGID = 2;

/** Writes the axes of the inverse to `scratch.frame`, and the origin as its fourth vector. Returns the kind. */
export function enterFrame(node: i32): i32 {
  const m = inheritedMatrix(node);
  const lengthX = lengthOf(axisOf(m, 0, is3d));
  const lengthY = lengthOf(axisOf(m, 1, is3d));
  const lengthZ = is3d ? lengthOf(axisOf(m, 2, true)) : lengthX;
  const x = unit(axisOf(m, 0, is3d));
  const y = unit(axisOf(m, 1, is3d));
  const z = is3d ? unit(axisOf(m, 2, true)) : basis(2);
  const acrossX = crossed(y, z);
  const acrossY = crossed(z, x);
  const acrossZ = crossed(x, y);
  const volume = dot3(x, acrossX);
  const sizes = times(f32x4(lengthX, lengthY, lengthZ, 1), volume);
  let sum = originOf(m, is3d);
  setPart(scratch.frame, 3, sum);
  for (let axis = 0; axis < 3; axis++) {
    const along = basis(axis);
    const row = f32x4(dot3(along, acrossX), dot3(along, acrossY), dot3(along, acrossZ), 0);
    v128.store(scratch.frame + axis * (is3d ? 16 : 8), f32x4.div(row, sizes));
    sum = add(sum, f32x4.div(row, sizes));
  }
  const evenness = min(min(lengthX, lengthY), lengthZ) / max(max(lengthX, lengthY), lengthZ);
  if (!areFinite(sum)) return SINGULAR;
  if (abs(volume) * evenness < PLAINLY_REGULAR && inheritsSingular(node)) return SINGULAR;
  const shear = abs(dot3(x, y)) + abs(dot3(y, z)) + abs(dot3(z, x));
  return 1 - evenness + shear < 2e-6 ? RIGID : STRETCHED;
}

/** A world direction, at unit length, in the frame that was entered last. */
export function directionInFrame(vector: v128): v128 {
  return unit(applyAxes(scratch.frame, unit(vector), is3d));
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
