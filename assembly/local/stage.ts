// The local stage: chooses how much work the local matrices of some blocks need.

import { is3d, usesQuaternions } from "../abi/layout";
import { ALL_BLOCKS } from "../abi/masks";
import { fullBlock2d, movedBlocks2d, wholeGroup2d } from "./flat";
import { fullBlock3d, movedBlocks3d, quaternionBlocks, wholeGroup3d } from "./solid";
import { displayed } from "./ticks";

// From this many stale blocks of its sixteen, a group is computed faster as a whole.
const WHOLE_GROUP_2D: u64 = 4;
const WHOLE_GROUP_3D: u64 = 11;


@inline
export function updateWholeGroup(group: i32): void {
  if (is3d) wholeGroup3d(group, displayed(group, ALL_BLOCKS, true));
  else wholeGroup2d(group);
}


@inline
function fullBlock(first: i32, posed: i32): void {
  if (is3d) fullBlock3d(first, posed);
  else fullBlock2d(first, posed);
}

/** Recomputes the block that holds `index`, from all of its inputs. */
export function updateLocal(index: i32): void {
  fullBlock(index & ~3, displayed(index & ~3, 1, true));
}

/**
 * Recomputes the blocks of four slots that start at the bits of `blocks`, counted from `start`: at
 * least one. Unless one of their slots is `reshaped`, their linear parts are fresh already.
 */
@inline
export function updateLocals(start: i32, blocks: u64, reshaped: bool): void {
  if (!reshaped) {
    const posed = displayed(start, blocks, false);
    blocks = is3d ? movedBlocks3d(start, posed, blocks) : movedBlocks2d(start, posed, blocks);
  } else if (usesQuaternions) {
    quaternionBlocks(start, displayed(start, blocks, true), blocks);
    return;
  } else if (popcnt(blocks) >= (is3d ? WHOLE_GROUP_3D : WHOLE_GROUP_2D)) {
    updateWholeGroup(start);
    return;
  }
  for (; blocks; blocks &= blocks - 1) updateLocal(start + <i32>ctz(blocks));
}
