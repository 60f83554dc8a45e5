// One round of the dense pass, on all threads.
//
// A node's parent may be in a chunk that another thread is still sweeping. No thread waits for that.
// It sweeps on, and notes such nodes and their descendants in the set `team.speculative`. When the
// caller finishes the chunk, all before it is final, and it takes those nodes again. A mark spreads only
// downwards and is never taken off in a round, so the first try marks nothing that should be clean.

import { getByte, getLanes, getInt, parentOf, setInt, slotEnd } from "../abi/access";
import { getBits, setBits } from "../abi/bits";
import { GROUP } from "../abi/constants";
import { column, is3d, team } from "../abi/layout";
import { liveSlots, lowestSlot, slotsEqualTo } from "../abi/masks";
import { sweepRange } from "./dense";

/**
 * Has some thread call `runChunk` for each chunk, and then the caller `finishChunk`, in their order. Returns
 * once that is done. src/threads/ has the job queue and all the atomics.
 */
declare function share(chunkCount: i32): void;

// Entries of `team.sweep`.
const ONLY = 0;
const ROUND = 1;
const CHUNK_SLOTS = 2;
/** For each chunk: twice what its sweep returned, plus 1 if any of its slots is speculative. */
const RESULTS = 16;

/** Waking a worker pays from about this many 2D nodes, or a third as many in 3D. */
const LEAST_NODES = 65536;
/** The smallest chunk, whose bytes of `dirtyGroups` are one cache line. */
const LEAST_SLOTS = 4096;
/** Long chunks serve the prefetcher, so each thread gets only about this many. */
const CHUNKS_A_THREAD = 32;
/** The slots that most nodes descend from, which are swept before the rest is shared. */
const HEAD = 512;
const SAMPLES = 8;

function startOf(chunk: i32): i32 {
  return min(max(chunk * getInt(team.sweep, CHUNK_SLOTS), HEAD), slotEnd());
}

/**
 * Whether most of the round would be speculative, as a long chain is, which the caller then sweeps
 * a fifth faster alone. It follows the parents of a few nodes, each from the middle of a chunk.
 */
function isSerial(round: i32, chunkCount: i32): bool {
  let balance = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const chunk = ((2 * sample + 1) * chunkCount) / (2 * SAMPLES);
    const start = startOf(chunk);
    let node = (start + startOf(chunk + 1)) >> 1;
    if (getByte(column.round, node) != round) continue;
    while (node >= start && parentOf(node) < node) node = parentOf(node);
    // Three in four have to hang from a chunk that would be under way at the same time.
    balance += node < start && node >= startOf(chunk + 1 - team.threads) ? 1 : -3;
  }
  return balance > 0;
}

/** `sweepRange` of all slots. The round has at most `count` nodes. */
export function sweepRound(only: usize, round: i32, count: i32): i32 {
  const end = slotEnd();
  if (team.threads == 1 || count * (is3d ? 3 : 1) < LEAST_NODES)
    return sweepRange(0, end, only, round);
  const slots = max(end / (CHUNKS_A_THREAD * LEAST_SLOTS * team.threads), 1) * LEAST_SLOTS;
  const chunkCount = (end + slots - 1) / slots;
  setInt(team.sweep, ONLY, <i32>only);
  setInt(team.sweep, ROUND, round);
  setInt(team.sweep, CHUNK_SLOTS, slots);
  if (isSerial(round, chunkCount)) return sweepRange(0, end, only, round);
  let sum = sweepRange(0, HEAD, only, round);
  share(chunkCount);
  for (let chunk = 0; chunk < chunkCount; chunk++) sum += getInt(team.sweep, RESULTS + chunk) >> 1;
  return sum;
}

/**
 * The highest parent of a group's slots that is more than a group below it, or −1. It is kept plus 2, until
 * `forgetPlan`. Reading the parents instead would slow two threads by a sixth.
 */
function farParentOf(group: i32): i32 {
  let known = getInt(team.farParents, group >> 6);
  if (known) return known - 2;
  for (let slot = group; slot < group + GROUP; slot++)
    known = max(known, parentOf(slot) < group - GROUP ? parentOf(slot) + 2 : 1);
  setInt(team.farParents, group >> 6, known);
  return known - 2;
}

/** The slots of a group whose parents are from `start` up to `end`. */
function childrenOf(group: i32, start: i32, end: i32): u64 {
  const starts = i32x4.splat(start);
  const size = i32x4.splat(end - start);
  let slots: u64 = 0;
  for (let first = group; first < group + GROUP; first += 8) {
    const low = i32x4.lt_u(i32x4.sub(getLanes(column.parent, first), starts), size);
    const high = i32x4.lt_u(i32x4.sub(getLanes(column.parent, first, 4), starts), size);
    slots |= (<u64>i16x8.bitmask(i16x8.narrow_i32x4_s(low, high))) << first;
  }
  return slots;
}

/** The speculative slots of a group. Of those before it, only some from `final` up to `limit` are. */
@inline
function findSpeculative(group: i32, start: i32, final: i32, limit: i32): u64 {
  if (limit <= group - GROUP && farParentOf(group) < final) return 0;
  let members = slotsEqualTo(column.round + group, i8x16.splat(<i8>getInt(team.sweep, ROUND)));
  const only = getInt(team.sweep, ONLY);
  if (only) members &= getBits(only, group);
  let slots = members ? members & childrenOf(group, final, limit) : 0;
  if (!slots) return 0;
  let speculative: u64 = 0;
  slots |= members & childrenOf(group, group, group + GROUP);
  for (slots &= liveSlots(group); slots; slots &= slots - 1) {
    const parent = parentOf(lowestSlot(group, slots));
    const above = parent >= group ? speculative : getBits(team.speculative, parent & ~63);
    if (parent < start || (above >> parent) & 1) speculative |= slots & -slots;
  }
  return speculative;
}

/** The chunks below `finished` are final. */
export function runChunk(chunk: i32, finished: i32): void {
  const start = startOf(chunk);
  const end = startOf(chunk + 1);
  const final = startOf(finished);
  const count = sweepRange(start, end, getInt(team.sweep, ONLY), getInt(team.sweep, ROUND));
  let limit = start;
  for (let group = start; group < end; group += GROUP) {
    const speculative = findSpeculative(group, start, final, limit);
    setBits(team.speculative, group, speculative);
    if (speculative) limit = group + GROUP - <i32>clz(speculative);
  }
  setInt(team.sweep, RESULTS + chunk, (count << 1) | (<i32>(limit > start)));
}

export function finishChunk(chunk: i32): void {
  if (getInt(team.sweep, RESULTS + chunk) & 1)
    sweepRange(startOf(chunk), startOf(chunk + 1), team.speculative, getInt(team.sweep, ROUND));
}
