// The board, through which a scene's threads share out one job at a time, in chunks. These are its
// entries, in 32-bit words. This file is compiled by both asc and tsc.

/** How many workers there are. A scene without threads has only this entry. */
export const HELPERS = 0;
/** Counts the jobs, and wraps. Idle workers wait on it. */
export const JOB_NUMBER = 1;
export const CHUNK_COUNT = 2;
/** The chunks below this one are done, and the caller has settled them. */
export const SETTLED = 3;
/** Sixteen words that describe the job: see assembly/threads/team.ts. */
export const JOB = 16;

export const MAX_CHUNKS = 1024;
/** For each chunk: OPEN, DONE, or the number of the worker that has claimed it, from 1. */
export const CLAIMS = 32;
export const OPEN = -1;
export const DONE = 0;
/** A word for each chunk, which its job uses as it likes. */
export const NOTES = CLAIMS + MAX_CHUNKS;
export const BOARD_LENGTH = NOTES + MAX_CHUNKS;

/** Each thread's journal: a cache line, and four vectors for each bundle of a reel. See threads/cues.ts. */
export const JOURNAL_BYTES = 4096;
