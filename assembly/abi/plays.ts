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
/** Of a clip that is fading out: what the earlier fades had left of it when this one began. */
export const ROW_WEIGHT = 8;
/** How far its time has moved in the tick. */
export const ROW_MOVED = 9;
/** If the fade began in the tick: how much more that weight was at the tick's start. */
export const ROW_EXCESS = 10;
/** In place 0, during a fade: its seconds so far, and in all. Otherwise 0. */
export const ROW_ELAPSED = 11;
export const ROW_LENGTH = 12;
export const ROW_SIZE = 13;

export const LOOPS = 1;
export const ENDED = 2;
/** It started when the tick had advanced already. */
export const LATE = 4;
/** The tick found it at its last moment, which in a loop is otherwise the first. */
export const FROM_END = 8;
/** Place 0 is fading out too. */
export const STOPPED = 16;
