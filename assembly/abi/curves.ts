// The baked form of a clip, which `Clip.apply` and `Rig` share. Both asc and tsc compile this file.
// All sizes and offsets are in bytes.
//
// A channel is one animated number, or one quaternion. A bundle is four channels of one kind, side by
// side in a vector, or in four vectors for quaternions. A pose is the vectors of all the bundles.

/** Non-zero if any of a baked clip's tracks steps, other than the discrete ones. */
export const CLIP_HAS_STEPS = 0;
/** A word for each bundle: the offset of its curve in the clip, or 0 for none. */
export const CLIP_CURVES = 4;

// Kinds of channel.
export const NUMBER = 0;
/** Degrees, which blend along the shorter arc. */
export const ANGLE = 1;
/** There is nothing between two of its values. */
export const DISCRETE = 2;
export const QUATERNION = 3;

/** All ones in the lanes that the clip animates. The other lanes sample to their rest values. */
export const CURVE_LANES = 0;
/** All ones in the lanes whose tracks step. */
export const CURVE_STEPS = 16;
/** The offset of its timeline in the clip, or 0 if the curve is constant. Neighbours may share one. */
export const CURVE_TIMELINE = 32;
/** From one piece to the next: 0 if the curve is constant. */
export const CURVE_STRIDE = 36;
/** Non-zero if its quaternions leave unit length. */
export const CURVE_IS_RAW = 40;
/** All ones in the lanes that an additive layer takes. */
export const CURVE_ADDS = 48;
/** Each piece has a cubic for each vector: the coefficients of 1, u, u² and u³, for u from 0 to 1. */
export const CURVE_PIECES = 64;
export const CUBIC_BYTES = 64;

/** A float32: cells a second, or 0 for five pieces or fewer. A time's cell narrows the search for its piece. */
export const TIMELINE_RATE = 0;
/** The offset from the timeline to a word for each cell and one more: the first piece that can reach it. */
export const TIMELINE_CELLS = 4;
/** The offset to two float64 for each piece: its start, and 1 over its length. */
export const TIMELINE_SPANS = 8;
/** Each piece's start as a float32, and then four infinities. */
export const TIMELINE_STARTS = 12;

// A sampling job takes a list of items, each of which names one bundle.
/** All ones in the lanes that the job may change. */
export const ITEM_LANES = 0;
/** Where a baked clip has the offset of the curve. */
export const ITEM_CURVE = 16;
/** Where the bundle is in a pose. */
export const ITEM_POSE = 20;
export const ITEM_KIND = 24;
export const ITEM_BYTES = 32;

/** It also takes a list of samples, which assembly/animate/sample.ts lays out, with room for one more. */
export const SAMPLE_BYTES = 24;

// `Clip.apply` writes a bundle to four slots in a row, as its target says.
export const TARGET_LANES = 0;
export const TARGET_STEPS = 16;
/** For each vector, the address of the first lane's entry in its column, if the top were slot 0. */
export const TARGET_COLUMNS = 32;
/** The first lane's offset in the prefab. */
export const TARGET_OFFSET = 48;
/** A dirty byte for each lane. */
export const TARGET_MARKS = 52;
export const TARGET_KIND = 56;
export const TARGET_BYTES = 64;

/** A track that steps changes over at this weight. */
export const DECIDING_WEIGHT = 0.5;
