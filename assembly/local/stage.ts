// The local stage: chooses how much work the local matrices of some blocks need.

import { is3d } from "../abi/layout";
import { ALL_BLOCKS } from "../abi/masks";
import { composeFlat, composeFlatGroup, moveFlat } from "./flat";
import { composeSolid, moveSolid } from "./solid";
import { displayed } from "./ticks";

/** From this many stale blocks of its sixteen, a 2D group is computed faster as a whole. */
const WHOLE_GROUP: u64 = 4;

/** Recomputes the block that holds `index`, from all of its inputs. */
export function updateLocal(index: i32): void {
  const first = index & ~3;
  const posed = displayed(first, 1, true);
  if (is3d) composeSolid(first, posed, 1);
  else composeFlat(first, posed);
}

/**
 * Recomputes the blocks of four slots that start at the bits of `blocks`, counted from `start`: at
 * least one. Unless one of their slots is `reshaped`, their linear parts are fresh already, which saves
 * `update()` a quarter.
 */
export function updateLocals(start: i32, blocks: u64, reshaped: bool): void {
  if (!reshaped) {
    const posed = displayed(start, blocks, false);
    for (let left = blocks; left; left &= left - 1) {
      const slot = <i32>ctz(left);
      if (is3d ? moveSolid(start + slot, posed + slot) : moveFlat(start + slot, posed + slot))
        blocks ^= left & -left;
    }
  } else if (is3d) {
    return composeSolid(start, displayed(start, blocks, true), blocks);
  } else if (popcnt(blocks) >= WHOLE_GROUP) {
    blocks = composeFlatGroup(start, displayed(start, ALL_BLOCKS, true));
  }
  for (; blocks; blocks &= blocks - 1) updateLocal(start + <i32>ctz(blocks));
}
