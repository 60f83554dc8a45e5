// This file imports nothing, which lets the build inline its constants into `markDirty`.

export const POSITION = 1;
export const ALL_DIRTY = 255;

/** Bits for `markDirty` that say which views were written. Join them with `|`. */
export const Dirty: {
  /** `x`, `y` and `z`. On its own it skips the trigonometry. */
  readonly Position: number;
  /** `angle`, `rotationX` and `rotationY`, or the quaternion. */
  readonly Rotation: number;
  readonly Scale: number;
  readonly Skew: number;
  /** Anchor and size. */
  readonly Content: number;
  /** Everything, including bits that later versions add. */
  readonly All: number;
} = /* @__PURE__ */ Object.freeze({
  Position: POSITION,
  Rotation: 2,
  Scale: 4,
  Skew: 8,
  Content: 16,
  All: ALL_DIRTY,
});
