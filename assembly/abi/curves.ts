// The form in which clips reach the kernel. This file is compiled by both asc and tsc.
//
// A bundle is the tracks of one property on four slots in a row, one in each lane. It is baked to
// pieces of cubic. A page holds what some bundles need for one window of time, so short that one
// comparison of four lanes finds a piece. It has a head for each bundle, and then the pieces.
// All sizes and offsets are in 32-bit words.

export const PIECES_A_WINDOW = 5;
/** The coefficients of 1, u, u² and u³, for u from 0 to 1. A piece has a cubic for each input. */
export const CUBIC_WORDS = 16;

/** A head starts with the time at which each piece takes over: infinity for none. */
export const HEAD_WORDS = 16;
/** What rounding took off each of those times, so that samples stay precise late in a long clip. */
export const HEAD_RESTS = 5;
/** For each piece, 1 over its length. */
export const HEAD_RATES = 10;
/** An integer: the bytes from the head to its first piece. */
export const HEAD_PIECES = 15;

/** A target says where a bundle goes in one scene. It starts with the address of each input's column. */
export const TARGET_WORDS = 16;
/** For each lane: minus its offset in the prefab, or NO_TRACK. */
export const TARGET_MEMBERS = 4;
export const NO_TRACK = -0x80000000;
/** For each lane: all ones if it has a track of the top itself. */
export const TARGET_TOPS = 8;
/** The offset of lane 0. */
export const TARGET_OFFSET = 12;
/** In each of four bytes. */
export const TARGET_MARKS = 13;
/** From 1 to 3 plain inputs, or one of the two values below. */
export const TARGET_KIND = 14;
export const UNIT_QUATERNION = 4;
export const RAW_QUATERNION = 5;
export const TARGET_PIECE_BYTES = 15;
