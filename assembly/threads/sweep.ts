// One round of the dense pass, shared out.
//
// A node's parent may be in a chunk that another thread is still sweeping. No thread waits for that.
// It sweeps on, and notes such nodes and their descendants in the set `team.doubtful`. When the caller
// settles the chunk, all before it is final, and it takes those nodes again. A mark spreads only
// downwards and is never taken off in a round, so the first try marks nothing that should be clean.

import { getFour, parentOf, slotEnd } from "../abi/access";
import { getBits, setBits } from "../abi/bits";
import { GROUP } from "../abi/constants";
import { column, is3d, team } from "../abi/layout";
import { liveSlots, lowestSlot } from "../abi/masks";
import { firstSweep, laterSweep } from "../propagate/dense";
import {
  addToSum,
  argument,
  CHUNK_SLOTS,
  isWorthSharing,
  Job,
  noteOf,
  setArgument,
  setNote,
  shareOut,
} from "./team";

const ONLY = 0;
const ROUND = 1;

function sweepRange(start: i32, end: i32, only: usize, round: i32): i32 {
  return round ? laterSweep(start, end, only, round) : firstSweep(start, end, only);
}

/** `firstSweep` or `laterSweep` of all slots. The round has at most `count` nodes. */
export function sweepRound(only: usize, round: i32, count: i32): i32 {
  if (!isWorthSharing(count, is3d ? 3 : 1)) return sweepRange(0, slotEnd(), only, round);
  setArgument(ONLY, only);
  setArgument(ROUND, round);
  return shareOut(Job.Sweep, slotEnd(), CHUNK_SLOTS);
}

/** Whether a slot of the group has a parent from `start` up to `end`. */
@inline
function hasParentIn(group: i32, start: i32, end: i32): bool {
  const starts = i32x4.splat(start);
  let least = i32x4.splat(-1);
  for (let first = group; first < group + GROUP; first += 8) {
    const low = i32x4.sub(getFour(column.parent, first), starts);
    const high = i32x4.sub(getFour(column.parent, first, 4), starts);
    least = i32x4.min_u(least, i32x4.min_u(low, high));
  }
  return v128.any_true(i32x4.lt_u(least, i32x4.splat(end - start)));
}

/** The slots below `settled` were final before this call. */
export function sweepChunk(chunk: i32, start: i32, end: i32, settled: i32): void {
  const only = <usize>argument(ONLY);
  const set = team.doubtful;
  setNote(chunk, sweepRange(start, end, only, argument(ROUND)));
  // Only a parent from `settled` up to here can be in doubt.
  let limit = start;
  for (let group = start; group < end; group += GROUP) {
    let slots = only ? getBits(only, group) : u64.MAX_VALUE;
    let doubtful: u64 = 0;
    if (slots && hasParentIn(group, settled, limit)) {
      for (slots &= liveSlots(group); slots; slots &= slots - 1) {
        const parent = parentOf(lowestSlot(group, slots));
        if (<u32>(parent - settled) >= <u32>(group + GROUP - settled)) continue;
        const above = parent >= group ? doubtful : getBits(set, parent & ~63);
        if (parent < start || (above >> parent) & 1) doubtful |= slots & -slots;
      }
    }
    setBits(set, group, doubtful);
    if (doubtful) limit = group + GROUP - <i32>clz(doubtful);
  }
}

export function settleSweep(chunk: i32, start: i32, end: i32): void {
  laterSweep(start, end, team.doubtful, argument(ROUND));
  addToSum(noteOf(chunk));
}
