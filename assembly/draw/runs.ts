// A direct pack, for a stale 2D scene that is culled by radius. No pass computes the rigs and sprites
// near the view. direct.ts works out their quads, which spares the cache their matrices and marks.
//
// `shared.runs` is the set of their tops. Each is a member of a survey, and a run (see spans.ts).

import { getInt, getState, parentOf, setState, slotEnd } from "../abi/access";
import { addBit, clearBits, getBits, hasBit, setBits } from "../abi/bits";
import { FOURS, GROUP, STALE_PACKS } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { dirtySlots, lowestSlot } from "../abi/masks";
import { isCollapsed } from "../derive/singular";
import { surveyOf } from "../propagate/edits";
import { listUnknown } from "../propagate/subtrees";
import { isWorthSharing } from "../threads/team";
import { spanOf } from "./spans";

/** For how many packs the passes take over from a direct one that did badly. */
const PAUSE = 256;
/** A direct pack clears no marks, so only a pass can show that the view has come to rest. One has a turn this often. */
const LONGEST_STREAK = 128;
/** A node outside the runs is computed twice, which loses as much as this many within them gain. */
const LOSS = 2;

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

/** Puts the runs in `shared.runs`. Returns whether a direct pack of them is likely to pay. */
function findRuns(): bool {
  clearBits(shared.known);
  clearBits(shared.kept);
  const end = slotEnd();
  let parent = -1;
  let isFit = false;
  let count = 0;
  let limbs = 0;
  let others = 0;
  for (let group = 0; group < end; group += GROUP) {
    const tops = getBits(shared.wanted, group);
    const slots = tops | getBits(shared.candidates, group);
    let runs = slots ? slots & surveyOf(group).members : 0;
    if (runs && surveyOf(group).parent != parent)
      isFit = isRegular((parent = surveyOf(group).parent));
    if (!isFit) runs = 0;
    for (let left = tops; left; left &= left - 1) {
      const top = lowestSlot(group, left);
      const span = spanOf(top);
      if (<u32>span > <u32>FOURS) runs &= ~(left & -left);
      if (runs & left & -left) limbs += span - 1;
      else others += max(span - 1, getInt(column.childCount, top));
    }
    count += <i32>popcnt(runs);
    others += <i32>popcnt(slots ^ runs);
    setBits(shared.runs, group, runs);
  }
  // With much of the scene in view, whole groups are computed faster, and threads can share those.
  const nodes = count + limbs;
  if (5 * count > end || (isWorthSharing(nodes, 2) ? 4 : 2) * nodes > end) return false;
  return nodes > LOSS * others;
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
  const goesOn = streak < 0 || (streak < LONGEST_STREAK && areMostStale());
  setState(STALE_PACKS, goesOn ? streak + 1 : 1);
  if (streak <= 1 || !goesOn || !findRuns()) return false;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const runs = getBits(shared.runs, group);
    if (!runs) continue;
    setBits(shared.wanted, group, getBits(shared.wanted, group) & ~runs);
    setBits(shared.candidates, group, getBits(shared.candidates, group) & ~runs);
  }
  return true;
}
