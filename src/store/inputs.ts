import { CONTENT, POSITION, ROTATION, SCALE, SKEW } from "../../assembly/flags.js";
import type { Views } from "../types.js";

export type InputName = Exclude<keyof Views, "local" | "world" | "parent">;

/** A float32 column that the matrices are computed from, and that `views` offers. */
export interface Input {
  readonly name: InputName;
  /** The dirty bit that a change sets. */
  readonly mark: number;
  /** What a new node has. The anchor's depends on the convention. */
  readonly initial: number | "anchor";
}

export const INPUTS_2D: readonly Input[] = [
  { name: "x", mark: POSITION, initial: 0 },
  { name: "y", mark: POSITION, initial: 0 },
  { name: "angle", mark: ROTATION, initial: 0 },
  { name: "scaleX", mark: SCALE, initial: 1 },
  { name: "scaleY", mark: SCALE, initial: 1 },
  { name: "skewX", mark: SKEW, initial: 0 },
  { name: "skewY", mark: SKEW, initial: 0 },
  { name: "anchorX", mark: CONTENT, initial: "anchor" },
  { name: "anchorY", mark: CONTENT, initial: "anchor" },
  { name: "width", mark: CONTENT, initial: 0 },
  { name: "height", mark: CONTENT, initial: 0 },
];

export const INPUTS_3D: readonly Input[] = [
  ...INPUTS_2D,
  { name: "z", mark: POSITION, initial: 0 },
  { name: "scaleZ", mark: SCALE, initial: 1 },
  { name: "rotationX", mark: ROTATION, initial: 0 },
  { name: "rotationY", mark: ROTATION, initial: 0 },
];
