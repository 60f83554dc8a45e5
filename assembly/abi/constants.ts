// The constants that the kernel and the wrapper share. This file is compiled by both asc and tsc.

// Bits of the `dirty` column. Any non-zero byte means that the slot's world matrix is stale.
/** Only the translation of the local matrix is stale. */
export const STALE_ORIGIN = 1;
/** All of the local matrix is. */
export const STALE_LOCAL = 2;
/** Created, destroyed, or tied to its parent in a new way. */
export const RELINKED = 4;
/** Stale only because an ancestor is. */
export const INHERITED = 8;
/** Already in the list that propagate/subtrees.ts is building. Never outlives a kernel call. */
export const LISTED = 16;
/** An edit of more than the position, which draw/summaries.ts has not yet heard of. */
export const NEW_SHAPE = 64;

/** The marks that follow a write to the position alone, and to any other input. */
export const MOVED = STALE_ORIGIN;
export const RESHAPED = STALE_LOCAL | NEW_SHAPE;

// Bits of the `flags` column, which bear on the matrices. A free slot has none.
export const IGNORES_ANCHOR = 1;
export const HAS_SPLIT = 2;
export const HAS_ADDITIONAL = 4;
/** `inheritRotation` is false. */
export const OWN_ROTATION = 8;
/** `inheritScale` is false. */
export const OWN_SCALE = 16;
export const INTERPOLATED = 32;
/** Has a previous pose, which the last `beginTick` kept. */
export const BLENDED = 64;
/** The top bit, so that one instruction gathers it from sixteen slots. */
export const ALIVE = 128;

// Bits of the `drawFlags` column.
export const HIDDEN = 1;
/** Has a `cullRadius`. */
export const BOUNDED = 2;
/** Has an ancestor whose `cullRadius` stands for its subtree. Not yet known for a RELINKED subtree. */
export const ENCLOSED = 4;
/** Two bits, which hold one of the four values below. */
export const CHILD_ORDER = 24;
export const BY_ARRIVAL = 0;
export const BY_INDEX = 8;
export const BY_Y_ASCENDING = 16;
export const BY_Y_DESCENDING = 24;
/** Has a rig, whose parts lie within `reach`. With KEEPS_SIZE that does not shrink with the node. */
export const RIGGED = 32;
export const KEEPS_SIZE = 64;
/** May have a descendant that does not shrink with it. Not yet known for a RELINKED subtree. */
export const HOLDS_UNSCALED = 128;

// Formulas of the local matrix in 3D.
export const CREATOR = 0;
export const COCOS = 1;
export const COCOS_3_2 = 2;

// Entries of the `state` column.
/** Non-zero while any slot is dirty. */
export const ANY_DIRTY = 0;
export const ANY_RELINKED = 1;
/** A number above every index in use. */
export const SLOT_COUNT = 2;
/** A number above every dirty slot. It exceeds SLOT_COUNT only just after a restore. */
export const SLOT_END = 3;
/** The bits below, of the optional features that any node has ever used. */
export const FEATURES = 4;
/** See graph/links.ts. */
export const ARRIVAL_CLOCK = 5;
/**
 * A float32: how much of the way from the previous poses is still to go. It is −0 at a fraction of 1,
 * so its bits are 0 only until `setTickFraction` follows a tick.
 */
export const TICK_REST = 6;
/** Counts the edits that may have changed the draw order, and wraps. */
export const ORDER_EDITS = 7;
/** Counts the passes that may have changed a matrix, and wraps. */
export const PASSES = 8;
/** How many nodes have a singular local matrix: see derive/singular.ts. */
export const COLLAPSED_COUNT = 9;
export const RANGE_START = 10;
export const RANGE_END = 11;
/** In three entries from here, the number of groups in each change set. */
export const SET_SIZES = 12;
export const STATE_LENGTH = 15;

// Optional features. The columns of one that is not in use are never read or written.
export const USES_SPLIT = 1;
export const USES_ADDITIONAL = 2;
export const USES_Z_INDEX = 4;
export const USES_GLOBAL_Z = 8;
export const USES_CHILD_ORDER = 16;
export const USES_COLORS = 32;
export const USES_CULL_RADIUS = 64;
export const USES_INHERITANCE = 128;
export const USES_TICKS = 256;
export const USES_NAMES = 512;
export const USES_PREFABS = 1024;
/** An instance has been copied as a part of another. */
export const USES_NESTING = 32768;
/** A query has asked which nodes have area. */
export const USES_AREA = 2048;
/** A query has needed the order of the whole tree. */
export const USES_ORDER = 4096;
export const USES_HIDDEN = 8192;
export const USES_RIGS = 16384;

/** Slots that share one 64-bit mask. Every column is padded to a whole number of groups. */
export const GROUP = 64;

/** Every slot fits in this many bits. */
export const SLOT_BITS = 22;

/** How many change sets there are: see propagate/changes.ts. */
export const CHANGE_SETS = 3;

/** What culling keeps for each group: see propagate/summaries.ts. */
export const SUMMARY_BYTES = 64;

/** The `offset` of a subtree that is not in the cached order: see draw/whole.ts. */
export const LOST = -1;

/** Bytes that pass through `shared.chunk` at a time. */
export const CHUNK_BYTES = 16384;

/** The most that draw/operands.ts takes. */
export const OPERANDS_BYTES = 7168;

/** The most buckets of math/sort.ts. */
export const SORT_BUCKETS = 65536;

// Kinds of view: see draw/view.ts.
export const NO_VIEW = 0;
export const RECT_VIEW = 1;
export const MATRIX_VIEW = 2;
export const RAY_VIEW = 3;

// Options of a query: see draw/cull.ts.
export const HEEDS_RADII = 1;
/** The query wants 2D quads and no matrices, so leaves may stay stale. */
export const STREAMS = 2;

/** Beyond this many degrees, a setter takes the whole turns off. */
export const LARGE_ANGLE = 3600;

/** The arrival clock is wound back before it gets here, which leaves room for any one call. */
export const MAX_ARRIVAL = 0x7e000000;
