// What this folder and src/spatial/ agree on. This file is compiled by both asc and tsc.

/** The kernel takes the queries of a list a page at a time. */
export const PAGE_BITS = 9;
export const PAGE = 1 << PAGE_BITS;
/** The bytes of a word for each query of a page, with room to write a vector past the end. */
export const ARRAY = 4 * PAGE + 16;
/** The kernel hands over this many pairs at a time. */
export const PAIR_BATCH = 2 * PAGE;

// Offsets in `shared.bulk`. First come a page's radii, packed positions and motions by axis.
export const RADII = 128;
export const POINTS = RADII + ARRAY;
export const MOTIONS = POINTS + 3 * ARRAY;
/** The best node so far for each query, and its score as a float64. */
export const HITS = MOTIONS + 3 * ARRAY;
export const SCORES = HITS + ARRAY;
export const PAIR_NODES = SCORES + 2 * ARRAY;
export const PAIR_HITS = PAIR_NODES + 2 * ARRAY;
/** The queries of the page that the grid leaves to the tree. */
export const DEFERRED = PAIR_HITS + 2 * ARRAY;
/** The arrays of probes.ts. */
export const PROBES = DEFERRED + ARRAY;
/** An index's entries, and after them the grid. */
export const ENTRIES = PROBES + 19 * ARRAY;
/** The hit of a query that the grid leaves to the tree. */
export const UNANSWERED = -2;

// A tree is its root, its points, and then its other cells and their frames. It counts in words from its
// start. A point is x, y, z and an entry. A cell starts with the least of its centres along its three axes.
export const LOWEST_NODE = 3;
export const HIGH = 4;
export const WIDEST_RADIUS = 7;
/** The range of its points. */
export const START = 8;
export const END = 9;
/** The first of its two halves, or 0 in a leaf. */
export const HALVES = 10;
/** Its three axes, as nine float64s, or 0 for x, y and z, along which a box is exact. */
export const FRAME = 11;
export const CELL_WORDS = 12;
/** The lowest node of a cell that has none. */
export const NO_NODE = 1 << 29;
