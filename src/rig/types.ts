// The options and results of a Rig.

import type { Clip } from "../animate/clip.js";
import type { NumberProperty } from "../animate/tracks.js";
import type { Node, NodeProps } from "../node/node.js";
import type { Prefab } from "../prefab.js";
import type { Column, LookAtOptions, PerEntry } from "../types.js";

/** The name of an entry of the prefab, or its offset. */
export type RigPart = string | number;

export interface RigOptions {
  /** What snapshots know it by. No two live Rigs of a scene share one. */
  name: string;
  /** Entry 0 becomes the node, and the other entries its parts. */
  prefab: Prefab;
  /** Each has a name of its own. */
  clips?: readonly Clip[];
  blends?: Readonly<Record<string, RigBlend>>;
  /** They apply after the base layer, in this order. */
  layers?: Readonly<Record<string, RigLayer>>;
  events?: readonly RigEvent[];
  /** They apply after the clips, in this order. */
  controls?: readonly RigControl[];
  /** The part whose travel along the ground moves the node instead. */
  rootMotion?: RigPart;
}

/** Clips that are mixed by a number of the game's, such as a speed. */
export interface RigBlend {
  by: Column;
  /** For each clip's name, the value at which it plays alone. */
  clips: Readonly<Record<string, number>>;
}

export interface RigLayer {
  /** Keeps the layer to these parts and their descendants. */
  mask?: readonly RigPart[];
  /** Adds what the clip differs from its first frame. */
  additive?: boolean;
}

export interface RigEvent {
  clip: string;
  name: string;
  /** Seconds, within the clip. */
  time: number;
}

/** Sets one property of a part from a Column. */
export interface PropertyControl {
  part: RigPart;
  property: NumberProperty;
  from: Column;
  /** Clamps the value. Position, scale, skew, anchor and size need it. */
  range?: readonly number[];
}

/** Gives a part the props at the place that a Column names. */
export interface ChoiceControl {
  part: RigPart;
  from: Column;
  choices: readonly NodeProps[];
}

/** Turns a part towards a node. */
export interface LookAtControl extends LookAtOptions {
  part: RigPart;
  /** One Node for all, or a Column of handles, in which 0 or a dead one means no target. */
  lookAt: Node | Column<Float64Array>;
  /** Degrees: the most that it turns from the animated pose. */
  maxAngle?: number;
  /** From 0 to 1: the share of that turn that it takes. */
  weight?: number;
}

export type RigControl = PropertyControl | ChoiceControl | LookAtControl;

export interface StopOptions {
  /** The base layer by default. */
  layer?: string;
  /** Seconds: 0 by default. */
  fade?: number;
}

export interface PlayOptions extends StopOptions {
  /** `true` by default. */
  loop?: boolean;
  /** Seconds, or for a blend a share of its cycle. */
  time?: PerEntry;
  /** 1 by default. It may be negative. */
  speed?: PerEntry;
  /** From 0 to 1: 1 by default. */
  weight?: PerEntry;
}

/** What a node plays on one layer. */
export interface PlayState {
  clip: string;
  time: number;
  speed: number;
  loop: boolean;
  weight: number;
}
