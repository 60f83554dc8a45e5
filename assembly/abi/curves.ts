// The form in which clips reach the kernel. This file is compiled by both asc and tsc.
//
// Every track is baked to a curve: pieces that are each a cubic of four lanes. A page holds what some
// tracks need for one window of time, so short that one comparison of four lanes finds a piece. It has
// a head for each track, and then the pieces. All sizes and offsets are in 32-bit words.

export const PIECES_A_WINDOW = 5;
/** The coefficients of 1, u, u² and u³, for u from 0 to 1. */
export const PIECE_WORDS = 16;

/** A head starts with the times at which the pieces after the first take over: infinity for none. */
export const HEAD_WORDS = 16;
/** For each piece, the seconds from the window's start to its own. */
export const HEAD_STARTS = 4;
/** For each piece, 1 over its length. */
export const HEAD_RATES = 9;
/** An integer: the bytes from the head to its first piece. */
export const HEAD_PIECES = 14;

/** A target says where a track goes in one scene. It starts with the address of each lane's column. */
export const TARGET_WORDS = 8;
export const TARGET_OFFSET = 4;
export const TARGET_MARKS = 5;
/** From 1 to 3 plain numbers, or one of the two values below. */
export const TARGET_KIND = 6;
export const UNIT_QUATERNION = 4;
export const RAW_QUATERNION = 5;

/** A cue asks for one instance to be posed. It starts with the top. */
export const CUE_WORDS = 5;
/** The address of the page. */
export const CUE_PAGE = 1;
/** Seconds in the clip, which choose the piece. */
export const CUE_TIME = 2;
/** Seconds in the window, which place the sample: they stay precise late in a long clip. */
export const CUE_ELAPSED = 3;
export const CUE_WEIGHT = 4;
