// One clip that a node plays, as a row of float64. Snapshots hold these rows, so no place ever changes.
// Both asc and tsc compile this file.

export const ROW_NODE = 0;
export const ROW_LAYER = 1;
/** 0 for the clip that was played last on the layer. Then 1 and 2 for older ones, which are fading out. */
export const ROW_PLACE = 2;
/** The number of a clip or a blend, from 1. */
export const ROW_MOTION = 3;
/** For a blend: that of the clip whose events it fires, or 0. */
export const ROW_LEAD = 4;
export const ROW_FLAGS = 5;
/** It runs on past the end of a clip that does not loop. */
export const ROW_TIME = 6;
export const ROW_SPEED = 7;
export const ROW_WEIGHT = 8;
/** The seconds that ticks have advanced since it started. */
export const ROW_AGE = 9;
/** Of a clip that is fading out: its share of the layer when the fade began. */
export const ROW_SHARE = 10;
/** In place 0, if FADING: the seconds of the fade so far, and in all. */
export const ROW_ELAPSED = 11;
export const ROW_LENGTH = 12;
export const ROW_SIZE = 13;

export const LOOPS = 1;
export const ENDED = 2;
/** Place 0 is fading out too. */
export const STOPPED = 4;
export const FADING = 8;
