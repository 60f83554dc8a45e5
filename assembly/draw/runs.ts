// A direct pack, for a stale 2D scene that is culled by radius. No pass computes the rigs and sprites
// near the view. direct.ts works out their quads, which spares the cache their matrices and marks.
//
// `shared.runs` is the set of their tops. Each is a member of a survey, and a run (see spans.ts).

import { getInt, getState, parentOf, setState, slotEnd } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import { FOURS, GROUP, STALE_PACKS } from "../abi/constants";
import { shared } from "../abi/layout";
import { dirtySlots, lowestSlot } from "../abi/masks";
import { isCollapsed } from "../derive/singular";
import { surveyOf } from "../propagate/edits";
import { listUnknown } from "../propagate/subtrees";
import { isWorthSharing } from "../threads/team";
import { spanOf } from "./spans";

/** For how many packs the passes take over from a direct one that did badly. */
const PAUSE = 256;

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

/** Puts the runs in `shared.runs`. Returns by how many nodes they outweigh the rest, which slows direct.ts. */
function findRuns(): i32 {
  clearBits(shared.known);
  clearBits(shared.kept);
  let parent = -1;
  let isFit = false;
  let lead = 0;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const tops = getBits(shared.wanted, group);
    const slots = tops | getBits(shared.candidates, group);
    let runs = slots ? slots & surveyOf(group).members : 0;
    if (runs && surveyOf(group).parent != parent)
      isFit = isRegular((parent = surveyOf(group).parent));
    if (!isFit) runs = 0;
    for (let left = runs & tops; left; left &= left - 1) {
      const span = spanOf(lowestSlot(group, left));
      if (<u32>span <= <u32>FOURS) lead += span - 1;
      else runs ^= left & -left;
    }
    lead += <i32>popcnt(runs) - 2 * <i32>popcnt(slots ^ runs);
    setBits(shared.runs, group, runs);
  }
  return lead;
}

/** Whether most of the leaves and tops near the view are marked. */
function areMostStale(): bool {
  let lead = 0;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const slots = getBits(shared.wanted, group) | getBits(shared.candidates, group);
    if (slots) lead += 2 * <i32>popcnt(slots & dirtySlots(group)) - <i32>popcnt(slots);
  }
  return lead > 0;
}

/** Follows a direct pack that did badly. */
export function pauseRuns(): void {
  setState(STALE_PACKS, -PAUSE);
}

/**
 * If that is likely to pay, chooses the runs among the leaves in `shared.candidates` and the tops in
 * `shared.wanted`, and takes them out of those sets. Returns whether it did.
 */
export function chooseRuns(): bool {
  // What stays fresh after a pass is cheaper to leave to the passes, so those get the first try.
  const streak = getState(STALE_PACKS);
  setState(STALE_PACKS, streak < 0 ? streak + 1 : <i32>areMostStale());
  if (streak <= 0 || !getState(STALE_PACKS)) return false;
  // With much of the scene in view, whole groups are computed faster, and threads can share those.
  const lead = findRuns();
  const end = slotEnd();
  if (lead <= 0) return false;
  if (lead > end / (isWorthSharing(lead, 2) ? 4 : 2)) return false;
  for (let group = 0; group < end; group += GROUP) {
    const runs = getBits(shared.runs, group);
    if (!runs) continue;
    setBits(shared.wanted, group, getBits(shared.wanted, group) & ~runs);
    setBits(shared.candidates, group, getBits(shared.candidates, group) & ~runs);
  }
  return true;
}
