// The world positions of a list's nodes: each displayed position, through what the node inherits.

import { getByte, getInt, getSplat, parentOf } from "../abi/access";
import { ALIVE, BLENDED } from "../abi/constants";
import { column, is3d, previous } from "../abi/layout";
import { displayedCoordinate, isBetweenTicks } from "../local/ticks";
import { add, dot, mul, zero } from "../math/lanes";
import { axisOf, originOf } from "../math/matrices";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { freshenParents } from "../propagate/read";

const NO_PARENT_YET = -2;


@inline
function writePositions(list: usize, count: i32, out: usize, wide: bool): void {
  const telling = ALIVE | INHERITS_PART | (isBetweenTicks() ? BLENDED : 0);
  // Siblings that inherit everything share these.
  let parent = NO_PARENT_YET;
  let xAxis = zero();
  let yAxis = zero();
  let zAxis = zero();
  let origin = zero();
  for (let i = 0; i < count; i++, out += wide ? 12 : 8) {
    const node = getInt(list, i);
    const flags = getByte(column.flags, node) & telling;
    if (parentOf(node) != parent || (flags & ~BLENDED) != ALIVE) {
      const matrix = inheritedMatrix(node);
      xAxis = axisOf(matrix, 0, wide);
      yAxis = axisOf(matrix, 1, wide);
      if (wide) zAxis = axisOf(matrix, 2, true);
      origin = originOf(matrix, wide);
      parent = (flags & ~BLENDED) == ALIVE ? parentOf(node) : NO_PARENT_YET;
    }
    let x = getSplat(column.x, node);
    let y = getSplat(column.y, node);
    let z = wide ? getSplat(column.z, node) : zero();
    if (flags & BLENDED) {
      x = f32x4.splat(displayedCoordinate(column.x, previous.x, node));
      y = f32x4.splat(displayedCoordinate(column.y, previous.y, node));
      if (wide) z = f32x4.splat(displayedCoordinate(column.z, previous.z, node));
    }
    let position = dot(xAxis, x, yAxis, y);
    if (wide) position = add(position, mul(zAxis, z));
    position = flags & ALIVE ? add(position, origin) : f32x4.splat(NaN);
    v128.store64_lane(out, position, 0);
    if (wide) v128.store32_lane(out, position, 2, 8);
  }
}

/** Writes two floats for each entry, or three in 3D: NaN for a free slot or −1. May run a pass. */
export function worldPositions(list: usize, count: i32, out: usize): void {
  freshenParents(list, count);
  if (is3d) writePositions(list, count, out, true);
  else writePositions(list, count, out, false);
}
