// Chooses how much work the local matrices of some blocks need.

import { CONTENT, POSITION } from "./flags";
import { is3d } from "./layout";
import { fullBlock2d, movedBlocks2d, wholeGroup2d } from "./local2d";
import { fullBlock3d, movedBlocks3d, wholeGroup3d } from "./local3d";

// From this many stale blocks of its sixteen, a group is computed faster as a whole.
const WHOLE_GROUP_2D: u32 = 4;
const WHOLE_GROUP_3D: u32 = 11;


@inline
export function updateWholeGroup(group: i32): void {
  if (is3d) wholeGroup3d(group);
  else wholeGroup2d(group);
}

/** Recomputes the block that holds `index`, from all of its inputs. */
export function updateLocal(index: i32): void {
  if (is3d) fullBlock3d(index & ~3);
  else fullBlock2d(index & ~3);
}

/**
 * Recomputes the blocks of four slots, counted from `group`, whose bits are set in `blocks`: at
 * least one. `marks` holds the dirty bits of all their slots, in any of its four bytes.
 */
@inline
export function updateLocals(group: i32, blocks: u32, marks: u32): void {
  if (!(marks & ~((POSITION | CONTENT) * 0x01010101))) {
    blocks = is3d ? movedBlocks3d(group, blocks) : movedBlocks2d(group, blocks);
  } else if (popcnt(blocks) >= (is3d ? WHOLE_GROUP_3D : WHOLE_GROUP_2D)) {
    updateWholeGroup(group);
    return;
  }
  for (; blocks; blocks &= blocks - 1) updateLocal(group + (ctz(blocks) << 2));
}
