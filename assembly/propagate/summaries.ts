// What culling remembers of each group of slots. It is a cache: draw/summaries.ts fills it in, and edits
// empty it. A move leaves it as it is.

import { NEW_SHAPE, SUMMARY_BYTES } from "../abi/constants";
import { column } from "../abi/layout";
import { slotsWith } from "../abi/masks";

/** All zeros is a group of which nothing is known. */
@unmanaged
export class Summary {
  /** Three sets: the slots with no children, with a radius for their subtrees, and within such a radius. */
  leaves: u64;
  spheres: u64;
  enclosed: u64;
  /** The children of `parent`, unless this is 0. */
  siblings: u64;
  /** The slots that draw no farther than `extent` from their positions, in their parents' spaces. */
  measured: u64;
  /** The stale leaves whose local axes are good all the same: see draw/stream.ts. */
  steady: u64;
  extent: f32;
  parent: i32;
  /** Whether the first or the last of the leaves has many siblings. */
  hasCrowd: bool;
  /** Whether that and the first four sets are good. */
  knowsTree: bool;
  /** Whether a measured slot may hold something that does not shrink with its parent. */
  keepsSize: bool;
}


@inline
export function summaryAt(slot: i32): Summary {
  return changetype<Summary>(column.summaries + (slot >> 6) * SUMMARY_BYTES);
}


@inline
function forgetSlots(summary: Summary, slots: u64): void {
  summary.measured &= ~slots;
  summary.steady &= ~slots;
}

/** Follows a change of a slot's parent, children, radius or rig. */
@inline
export function forgetPlace(slot: i32): void {
  const summary = summaryAt(slot);
  if (summary.knowsTree) summary.knowsTree = false;
  forgetExtent(slot);
}


@inline
export function forgetExtent(slot: i32): void {
  const summary = summaryAt(slot);
  if (summary.measured | summary.steady) forgetSlots(summary, (<u64>1) << slot);
}

/** The same for the reshaped slots of a group, before their marks are cleared. */
@inline
export function forgetExtents(group: i32): void {
  const summary = summaryAt(group);
  if (summary.measured | summary.steady)
    forgetSlots(summary, slotsWith(column.dirty + group, NEW_SHAPE));
}
