// The stream: stale 2D leaves go from their displayed positions and their parents' world matrices straight
// to their quads, in write.ts. No world matrix is stored, and they stay stale. The bits are those of a pass.
//
// The rest of a leaf's pose comes from the axes of its local matrix. A leaf is *steady* once those have been
// computed, if they are the same all through a tick. From then on it costs no trigonometry, until it is reshaped.

import { BLENDED, STALE_LOCAL } from "../abi/constants";
import { column } from "../abi/layout";
import { blocksOf, lowestSlot, slotsWithBit } from "../abi/masks";
import { doubtCollapse } from "../derive/singular";
import { skewBits } from "../local/inputs";
import { updateSoon } from "../local/scattered";
import { turningSlots } from "../propagate/ticks";
import { noteShapes } from "./summaries";

/** A zero scale shows in the quad, but rounding can hide a skew that is singular. */
function doubtSkews(group: i32, slots: u64): void {
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1) {
    const first = lowestSlot(group, blocks);
    if (!v128.any_true(skewBits(first))) continue;
    for (let node = first; node < first + 4; node++) if ((slots >> node) & 1) doubtCollapse(node);
  }
}

/**
 * Makes the axes of some leaves' local matrices fresh, or adds the leaves to `scratch.batch`. That ends at
 * the address `end`, and its new end is returned. The last step is `updateBatch`.
 */
export function prepareLeaves(group: i32, leaves: u64, end: usize): usize {
  const summary = noteShapes(group);
  const stale = leaves & ~summary.steady & slotsWithBit(column.dirty + group, STALE_LOCAL);
  if (!stale) return end;
  end = updateSoon(group, stale, end);
  const blended = stale & slotsWithBit(column.flags + group, BLENDED);
  summary.steady |= blended ? stale ^ (blended & turningSlots(group)) : stale;
  doubtSkews(group, stale & ~summary.measured);
  return end;
}
