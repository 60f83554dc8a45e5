import { CONTENT, EVERYTHING, POSITION, ROTATION, SCALE, SKEW } from "../assembly/flags.js";

/** Bits for `markDirty` that say which views were written. Join them with `|`. */
export const Dirty: {
  /** `x`, `y` and `z`. On its own it skips the trigonometry. */
  readonly Position: number;
  /** `angle`, `rotationX` and `rotationY`. */
  readonly Rotation: number;
  readonly Scale: number;
  readonly Skew: number;
  /** Anchor and size. */
  readonly Content: number;
  /** Everything, including bits that later versions add. */
  readonly All: number;
} = /* @__PURE__ */ Object.freeze({
  Position: POSITION,
  Rotation: ROTATION,
  Scale: SCALE,
  Skew: SKEW,
  Content: CONTENT,
  All: EVERYTHING,
});
