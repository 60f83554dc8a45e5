// Sharing a job out. The kernel cuts it into chunks, and src/threads/ does all the atomics.
//
// Any thread may run a chunk, and must be able to run it again if a worker dies in it. The caller then
// settles the chunks one by one, in order, which is the place for whatever ties them together.

import { getInt, setInt, slotEnd } from "../abi/access";
import { CHUNK_COUNT, HELPERS, JOB, MAX_CHUNKS, NOTES } from "../abi/board";
import { team } from "../abi/layout";

/** Returns once every chunk has been run and settled. */
declare function share(): void;

export const enum Job {
  Sweep,
  Select,
}

/** The smallest chunk of slots, whose bytes of `dirtyGroups` are one cache line. */
export const CHUNK_SLOTS = 4096;

// Entries of the board.
const LENGTH = JOB + 1;
const STEP = JOB + 2;
const SUM = JOB + 3;
const ARGUMENTS = JOB + 4;

/** Waking a worker pays from about this much work, in units of a 2D node's update. */
const LEAST_WORK = 65536;

/** Follows a change of a slot's parent. A 0 makes `farParentOf` in sweep.ts look at its group again. */
@inline
export function forgetFarParent(slot: i32): void {
  if (getInt(team.board, HELPERS)) setInt(team.farParents, slot >> 6, 0);
}

export function isWorthSharing(count: i32, costOfEach: i32): bool {
  return getInt(team.board, HELPERS) != 0 && <i64>count * costOfEach >= LEAST_WORK;
}

/** Runs a job over `length` slots or entries, `step` to a chunk. Returns what it gave to `addToSum`. */
export function shareOut(job: Job, length: i32, step: i32): i32 {
  step = max(step, length / MAX_CHUNKS + 1);
  setInt(team.board, JOB, job);
  setInt(team.board, LENGTH, length);
  setInt(team.board, STEP, step);
  setInt(team.board, SUM, 0);
  setInt(team.board, CHUNK_COUNT, (length + step - 1) / step);
  share();
  return addToSum(0);
}

/** The same over all slots. Longer chunks serve the prefetcher, so each thread gets about 32. */
export function shareSlots(job: Job): i32 {
  const multiple = slotEnd() / (32 * CHUNK_SLOTS * (getInt(team.board, HELPERS) + 1));
  return shareOut(job, slotEnd(), max(multiple, 1) * CHUNK_SLOTS);
}

/** For the step that settles. Returns the sum as it was. */
export function addToSum(count: i32): i32 {
  const sum = getInt(team.board, SUM);
  setInt(team.board, SUM, sum + count);
  return sum;
}

export function startOf(chunk: i32): i32 {
  return min(chunk * getInt(team.board, STEP), getInt(team.board, LENGTH));
}


@inline
export function argument(place: i32): i32 {
  return getInt(team.board, ARGUMENTS + place);
}


@inline
export function setArgument(place: i32, value: usize): void {
  setInt(team.board, ARGUMENTS + place, <i32>value);
}


@inline
export function noteOf(chunk: i32): i32 {
  return getInt(team.board, NOTES + chunk);
}


@inline
export function setNote(chunk: i32, value: i32): void {
  setInt(team.board, NOTES + chunk, value);
}
