// One round of the dense pass, shared out.
//
// A node's parent may be in a chunk that another thread is still sweeping. No thread waits for that.
// It sweeps on, and notes such nodes and their descendants in the set `team.doubtful`. When the caller
// settles the chunk, all before it is final, and it takes those nodes again. A mark spreads only
// downwards and is never taken off in a round, so the first try marks nothing that should be clean.

import { getFour, getInt, parentOf, setInt, slotEnd } from "../abi/access";
import { getBits, setBits } from "../abi/bits";
import { GROUP } from "../abi/constants";
import { column, is3d, team } from "../abi/layout";
import { liveSlots, lowestSlot, slotsEqualTo } from "../abi/masks";
import { firstSweep, laterSweep } from "../propagate/dense";
import {
  addToSum,
  argument,
  isWorthSharing,
  Job,
  noteOf,
  setArgument,
  setNote,
  shareSlots,
} from "./team";

const ONLY = 0;
const ROUND = 1;

/** The slots that most nodes descend from, which are swept before the rest is shared out. */
const HEAD = 512;
const LONGEST_STREAK = 8;

// Only the caller uses these. After a streak of rounds that took most of their nodes again, as a chain's
// do, it sweeps alone for a rest, which doubles with the streak.
let repeated = 0;
let streak = 0;
let rest = 0;

function sweepRange(start: i32, end: i32, only: usize, round: i32): i32 {
  return round ? laterSweep(start, end, only, round) : firstSweep(start, end, only);
}

/** `firstSweep` or `laterSweep` of all slots. The round has at most `count` nodes. */
export function sweepRound(only: usize, round: i32, count: i32): i32 {
  if (!isWorthSharing(count, is3d ? 3 : 1) || (rest && rest--))
    return sweepRange(0, slotEnd(), only, round);
  setArgument(ONLY, only);
  setArgument(ROUND, round);
  repeated = 0;
  const result = sweepRange(0, HEAD, only, round) + shareSlots(Job.Sweep);
  streak = repeated > count - (count >> 2) ? min(streak + 1, LONGEST_STREAK) : 0;
  rest = (1 << streak) >> 2;
  return result;
}

/** The highest parent of a group's slots that is more than a group below it, or −1. It is kept plus 2. */
function farParentOf(group: i32): i32 {
  let known = getInt(team.farParents, group >> 6);
  if (!known) {
    for (let slot = group; slot < group + GROUP; slot++) {
      const parent = parentOf(slot);
      known = max(known, parent < group - GROUP ? parent + 2 : 1);
    }
    setInt(team.farParents, group >> 6, known);
  }
  return known - 2;
}

/** The slots of a group whose parents are from `start` up to `end`. */
function childrenOf(group: i32, start: i32, end: i32): u64 {
  const starts = i32x4.splat(start);
  const size = i32x4.splat(end - start);
  let slots: u64 = 0;
  for (let first = group; first < group + GROUP; first += 8) {
    const low = i32x4.lt_u(i32x4.sub(getFour(column.parent, first), starts), size);
    const high = i32x4.lt_u(i32x4.sub(getFour(column.parent, first, 4), starts), size);
    slots |= (<u64>i16x8.bitmask(i16x8.narrow_i32x4_s(low, high))) << first;
  }
  return slots;
}

/** The doubtful slots of a group. Of those before it, only some from `settled` up to `limit` are. */
@inline
function findDoubtful(group: i32, start: i32, settled: i32, limit: i32): u64 {
  // Mostly this spares reading the parents, which the sweep itself seldom needs.
  if (limit <= group - GROUP && farParentOf(group) < settled) return 0;
  let members = slotsEqualTo(column.round + group, i8x16.splat(<i8>argument(ROUND)));
  if (argument(ONLY)) members &= getBits(argument(ONLY), group);
  let slots = members ? members & childrenOf(group, settled, limit) : 0;
  if (!slots) return 0;
  let doubtful: u64 = 0;
  slots |= members & childrenOf(group, group, group + GROUP);
  for (slots &= liveSlots(group); slots; slots &= slots - 1) {
    const parent = parentOf(lowestSlot(group, slots));
    const above = parent >= group ? doubtful : getBits(team.doubtful, parent & ~63);
    if (parent < start || (above >> parent) & 1) doubtful |= slots & -slots;
  }
  return doubtful;
}

/** The slots below `settled` are final. The note is twice the count, plus 1 if any slot is doubtful. */
export function sweepChunk(chunk: i32, start: i32, end: i32, settled: i32): void {
  start = max(start, HEAD);
  const count = sweepRange(start, end, argument(ONLY), argument(ROUND));
  let limit = start;
  for (let group = start; group < end; group += GROUP) {
    const doubtful = findDoubtful(group, start, max(settled, HEAD), limit);
    setBits(team.doubtful, group, doubtful);
    if (doubtful) limit = group + GROUP - <i32>clz(doubtful);
  }
  setNote(chunk, (count << 1) | (<i32>(limit > start)));
}

export function settleSweep(chunk: i32, start: i32, end: i32): void {
  if (noteOf(chunk) & 1) repeated += laterSweep(start, end, team.doubtful, argument(ROUND));
  addToSum(noteOf(chunk) >> 1);
}
