// The stream: stale 2D leaves go from their displayed positions and their parents' world matrices straight
// to their quads, in write.ts. No world matrix is stored, and they stay stale. The bits are those of a pass.
//
// The rest of a leaf's pose comes from the axes of its local matrix. A leaf is *steady* once those have been
// computed, if they are the same all through a tick. From then on it costs no trigonometry, until it is reshaped.

import { getLanes } from "../abi/access";
import { BLENDED, STALE_LOCAL } from "../abi/constants";
import { column, previous } from "../abi/layout";
import { blocksOf, lowestSlot, slotsWithBit } from "../abi/masks";
import { doubtCollapse } from "../derive/singular";
import { skewBits } from "../local/inputs";
import { updateSoon } from "../local/scattered";
import { noteShapes } from "./summaries";


@inline
function changes(current: usize, before: usize, first: i32): v128 {
  return f32x4.ne(getLanes(current, first), getLanes(before, first));
}

/** Those of some slots whose angle or scale is on its way from one value to another. */
function turningSlots(group: i32, slots: u64): u64 {
  let turning: u64 = 0;
  slots &= slotsWithBit(column.flags + group, BLENDED);
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1) {
    const first = lowestSlot(group, blocks);
    const scales = v128.or(
      changes(column.scaleX, previous.scaleX, first),
      changes(column.scaleY, previous.scaleY, first),
    );
    const lanes = v128.or(scales, changes(column.angle, previous.angle, first));
    turning |= (<u64>i32x4.bitmask(lanes)) << first;
  }
  return slots & turning;
}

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
  summary.steady |= stale ^ turningSlots(group, stale);
  doubtSkews(group, stale);
  return end;
}
