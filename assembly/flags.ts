// The constants that the kernel and the wrapper share. This file is compiled by both asc and tsc.

// Bits of the `dirty` column. Any non-zero byte means that the slot's world matrix is stale.
export const POSITION = 1;
export const ROTATION = 2;
export const SCALE = 4;
export const SKEW = 8;
export const CONTENT = 16;
export const INPUTS = 31;
/** The public `Dirty.All`, which leaves room for more inputs. It is never stored. */
export const EVERYTHING = 255;
/** Created, destroyed or given a parent. */
export const RELINKED = 32;
/** Stale only because an ancestor is. Never outlives a kernel call. */
export const INHERITED = 64;
/** Already in the list that `subtrees.ts` is building. Never outlives a kernel call. */
export const LISTED = 128;

// Bits of the `flags` column.
export const IGNORES_ANCHOR = 1;
export const HAS_SPLIT = 2;
export const HAS_ADDITIONAL = 4;
export const HIDDEN = 8;
/** The node's children have to be sorted again before they are drawn. */
export const UNSORTED = 16;
/** The top bit, so that one instruction gathers it from sixteen slots. */
export const ALIVE = 128;

// Conventions.
export const CREATOR = 0;
export const COCOS = 1;
export const COCOS_3_2 = 2;

/** Slots that share one 64-bit mask. Every column is padded to a whole number of groups. */
export const GROUP = 64;

/** The sparse pass wins while about one slot in this many is stale, or fewer. */
export const SPARSE_SHARE = 16;

// Entries of the `counters` column.
export const PENDING_GROUPS = 0;
export const REPORTED_GROUPS = 1;
export const RANGE_START = 2;
export const RANGE_END = 3;

/** Bytes that the checksum takes in at a time. */
export const CHUNK_BYTES = 16384;
