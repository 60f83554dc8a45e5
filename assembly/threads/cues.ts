// Cues, shared out by the slots that they write.
//
// A cue rewrites whole vectors, its neighbours' lanes too, and a list may have any order and repeats.
// So a chunk is a range of slots, and has a chain of the cues that lie wholly in it, in their order. The
// caller plays those that cross a border afterwards.
//
// A cross-fade that is played twice goes too far. So a worker keeps a journal of the cue that it is
// playing and of what that overwrites, from which the caller can go on if the worker dies.

import { getFloat, getInt, setInt, slotEnd } from "../abi/access";
import { CLAIMS, JOB_NUMBER, JOURNAL_BYTES, MAX_CHUNKS } from "../abi/board";
import { TARGET_KIND, TARGET_OFFSET, TARGET_WORDS } from "../abi/curves";
import { shared, team } from "../abi/layout";
import { playRange } from "../animate/sample";
import { noteMarks } from "../propagate/marks";
import {
  argument,
  CHUNK_SLOTS,
  isWorthSharing,
  Job,
  noteOf,
  setArgument,
  setNote,
  shareOut,
} from "./team";

const SECONDS = 0;
const WEIGHTS = 1;
const PAGES = 2;
const TARGETS = 3;
const TARGETS_END = 4;

const TARGET_BYTES = TARGET_WORDS * 4;
/** `shared.work` has the next cue of each chain, and the board's notes have the first. */
const NO_CUE = -1;
/** The note for the cues that cross a border. No scene has this many chunks. */
const BORDERS = MAX_CHUNKS - 1;

// Entries of a journal.
/** The job and the chunk that the rest is about. */
const SUBJECT = 0;
/** Twice the first cue that may be unfinished, plus 1 once its vectors have been saved. */
const PROGRESS = 1;
const SAVED = 16;

/** `playRange`, on all threads. `marks` are those of all the targets. */
export function playCues(
  first: i32,
  last: i32,
  seconds: usize,
  weights: usize,
  pages: usize,
  targets: usize,
  end: usize,
  marks: i32,
): void {
  if (marks) noteMarks(marks);
  const cost = (3 * <i32>(end - targets)) / TARGET_BYTES;
  if (last > slotEnd() || !isWorthSharing(last - first, cost))
    return playRange(first, last, seconds, weights, pages, targets, end);
  setArgument(SECONDS, seconds);
  setArgument(WEIGHTS, weights);
  setArgument(PAGES, pages);
  setArgument(TARGETS, targets);
  setArgument(TARGETS_END, end);
  // The targets are in the order of their offsets.
  const low = getInt(targets, TARGET_OFFSET);
  const high = getInt(end - TARGET_BYTES, TARGET_OFFSET) + 3;
  for (let chunk = 0; chunk <= BORDERS; chunk++) setNote(chunk, NO_CUE);
  for (let cue = last; cue-- > first;) {
    if (getFloat(weights, cue) == 0) continue;
    const top = <u32>getInt(shared.list, cue);
    let chunk = (top + low) / CHUNK_SLOTS;
    if (chunk != (top + high) / CHUNK_SLOTS || top + low >= <u32>slotEnd()) chunk = BORDERS;
    setInt(shared.work, cue, noteOf(chunk));
    setNote(chunk, cue);
  }
  shareOut(Job.Cues, slotEnd(), CHUNK_SLOTS);
  playChain(noteOf(BORDERS), 0, 0);
}


@inline
function journalOf(thread: i32): usize {
  return team.journals + thread * JOURNAL_BYTES;
}


@inline
function subjectOf(chunk: i32): i32 {
  return getInt(team.board, JOB_NUMBER) * MAX_CHUNKS + chunk;
}

/** Copies the vectors that a cue writes to a journal, or back. */
function copyVectors(cue: i32, journal: usize, back: bool): void {
  const top = getInt(shared.list, cue);
  let saved = journal + SAVED * 4;
  const end = <usize>argument(TARGETS_END);
  for (let target = <usize>argument(TARGETS); target < end; target += TARGET_BYTES) {
    const at = (top + getInt(target, TARGET_OFFSET)) << 2;
    for (let input = min(getInt(target, TARGET_KIND), 4); input--; saved += 16) {
      const inputs = <usize>getInt(target, input) + at;
      v128.store(back ? inputs : saved, v128.load(back ? saved : inputs));
    }
  }
  assert(saved <= journal + JOURNAL_BYTES, "a reel that is too large for a journal");
}

/** The most cues that a worker plays without making sure that the chunk is still its own. */
const RUN = 32;

function playChain(cue: i32, chunk: i32, thread: i32): void {
  const journal = journalOf(thread);
  const weights = argument(WEIGHTS);
  while (cue != NO_CUE && (!thread || getInt(team.board, CLAIMS + chunk) == thread)) {
    let last = cue;
    setInt(journal, PROGRESS, 2 * cue);
    if (thread && getFloat(weights, cue) < 1) {
      copyVectors(cue, journal, false);
      setInt(journal, PROGRESS, 2 * cue + 1);
    } else {
      // What has its full weight can be played twice.
      while (
        last - cue < RUN &&
        getInt(shared.work, last) == last + 1 &&
        (!thread || getFloat(weights, last + 1) >= 1)
      )
        last++;
    }
    playRange(
      cue,
      last + 1,
      argument(SECONDS),
      weights,
      argument(PAGES),
      argument(TARGETS),
      argument(TARGETS_END),
    );
    cue = getInt(shared.work, last);
  }
}

export function playChunk(chunk: i32, thread: i32): void {
  setInt(journalOf(thread), PROGRESS, 2 * noteOf(chunk));
  setInt(journalOf(thread), SUBJECT, subjectOf(chunk));
  playChain(noteOf(chunk), chunk, thread);
}

/** Takes back the cue that a dead worker was playing, and leaves in the chunk what is still to play. */
export function rewindChunk(chunk: i32, thread: i32): void {
  const journal = journalOf(thread);
  if (getInt(journal, SUBJECT) != subjectOf(chunk)) return;
  const progress = getInt(journal, PROGRESS);
  if (progress & 1) copyVectors(progress >> 1, journal, true);
  setNote(chunk, progress >> 1);
}
