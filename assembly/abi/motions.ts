// A rig's table of motions, which are its clips and blends. Both asc and tsc compile this file.
// Sizes and offsets are in bytes.

// The table starts with the rig's clock, of four float64, and its room for mixing.
/** The seconds that the present tick has advanced. */
export const CLOCK_TICK = 0;
/** The share of those by which the displayed pose is behind. */
export const CLOCK_REST = 8;
/** The seconds that were advanced after the tick's fraction was set, and so show at once. */
export const CLOCK_AFTER = 16;
/** The seconds of the `advance` that is under way, or of the fade that is being started. */
export const CLOCK_STEP = 24;
/** The address of the first thread's, and the size of each: MIX_BYTES, and then MIX_POSES poses. */
export const TABLE_ROOM = 32;
export const TABLE_ROOM_BYTES = 36;
export const TABLE_MOTIONS = 64;
export const MIX_BYTES = 4096;
export const MIX_POSES = 24;

// Then come the motions, from number 0, which stands for none.
/** A float64: a clip's duration, or 1 for a blend. */
export const MOTION_PERIOD = 0;
/** The address of the baked clip, or 0 for a blend. */
export const MOTION_CLIP = 8;
/** The addresses of a clip's events as a play meets them: once, in a loop, and both again backwards; or 0. */
export const MOTION_EVENTS = 12;
/** A blend has these instead. Its stops are by rising value: a float32 and a motion's number for each. */
export const MOTION_STOPS = 12;
export const MOTION_STOP_COUNT = 16;
export const MOTION_INPUT = 20;
export const MOTION_BYTES = 32;

/**
 * Events are a count, and then a float64 and a number for each: the seconds from where a lap starts, rising,
 * and the event. Three more are at infinity, of which the count has the first.
 */
export const EVENT_BYTES = 16;

/**
 * Steps that should add up to a time miss it by rounding, the more so as speeds and durations are float32.
 * They count as reaching it within this share of the way there, and at most within these seconds.
 */
export const SLACK = 2.4e-7;
export const MOST_SLACK = 1e-4;

// Options of `playListed` that were given.
export const GIVES_TIME = 1;
export const GIVES_SPEED = 2;
export const GIVES_WEIGHT = 4;
export const GIVES_LOOP = 8;
