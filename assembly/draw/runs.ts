// A direct pack, for a stale 2D scene that is culled by radius. No pass computes the rigs and sprites
// near the view. direct.ts works out their quads, which spares the cache their matrices and marks.
//
// `shared.runs` is the set of their tops. Each is a member of a survey, and a run (see spans.ts).

import { getInt, parentOf, slotEnd } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import { FOURS, GROUP, HIDDEN } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { lowestSlot, slotsWithBit } from "../abi/masks";
import { isCollapsed } from "../derive/singular";
import { surveyOf } from "../propagate/edits";
import { listUnknown } from "../propagate/subtrees";
import { spanOf } from "./spans";

/** Whether neither a node nor an ancestor is collapsed. `shared.kept` remembers those that fail. */
function isRegular(node: i32): bool {
  for (let count = listUnknown(node); count;) {
    const next = getInt(shared.work, --count);
    const parent = parentOf(next);
    if ((parent >= 0 && hasBit(shared.kept, parent)) || isCollapsed(next))
      addBit(shared.kept, next);
  }
  return !hasBit(shared.kept, node);
}

/**
 * Chooses the runs among the leaves in `shared.candidates` and the tops in `shared.wanted`, and takes
 * them out of those sets, unless too much else is there. Returns whether it did.
 */
export function chooseRuns(): bool {
  clearBits(shared.known);
  clearBits(shared.kept);
  clearBits(shared.runs);
  const end = slotEnd();
  let parent = -1;
  let isFit = false;
  let lead = 0;
  for (let group = 0; group < end; group += GROUP) {
    const tops = getBits(shared.wanted, group);
    const slots = tops | getBits(shared.candidates, group);
    if (!slots) continue;
    const survey = surveyOf(group);
    let runs = slots & survey.members;
    if (runs && survey.parent != parent) isFit = isRegular((parent = survey.parent));
    if (!isFit) runs = 0;
    lead += <i32>popcnt(runs) - 2 * <i32>popcnt(slots ^ runs);
    for (let left = runs & tops; left; left &= left - 1) {
      const span = spanOf(lowestSlot(group, left));
      if (<u32>span <= <u32>FOURS) lead += span - 1;
      else runs ^= left & -left;
    }
    setBits(shared.runs, group, runs);
  }
  if (lead <= 0) return false;
  for (let group = 0; group < end; group += GROUP) {
    const runs = getBits(shared.runs, group);
    if (!runs) continue;
    setBits(shared.wanted, group, getBits(shared.wanted, group) & ~runs);
    setBits(shared.candidates, group, getBits(shared.candidates, group) & ~runs);
    setBits(shared.runs, group, runs & ~slotsWithBit(column.drawFlags + group, HIDDEN));
  }
  return true;
}
