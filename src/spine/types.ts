// The public types. They name nothing of spine-core, whose own differ between versions.

import type { Clip, Prefab, PrefabEntry } from "../index.js";

export interface SpineOptions {
  /** A skin's name, or several to wear together, of which the later wins. */
  skin?: string | readonly string[];
  /** `true` by default, as in PixiJS. `false` keeps Spine's own y up. */
  yDown?: boolean;
  /** The frame of the first region, if other textures come before them: 0 by default. */
  firstFrame?: number;
  /** The name of the Column of frames: `'frame'` by default. */
  frame?: string;
  /** The name of the Column that marks additive slots: `'additive'` by default. */
  additive?: string;
  /** How far a corner may stray, in the skeleton's units: 0.2% of its height by default. */
  tolerance?: number;
  /** The spine-core module that loaded the data, if your program has more than one. */
  runtime?: object;
}

export interface SpineModel {
  /** An empty top, each bone under its name, and each slot as `slot:` and its name. */
  readonly prefab: Prefab;
  /** One for each animation, under its name. */
  readonly clips: Clip[];
  /** The setup pose, for `Clip.apply`. A Rig does not need it. */
  readonly rest: Clip;
  readonly events: { clip: string; name: string; time: number }[];
  /** By frame, from `firstFrame`. They are the same for every skin. */
  readonly regions: SpineRegion[];
  readonly skipped: SpineSkipped[];
  /** The props that show an attachment on its slot's part, as for a Rig's `choices`. */
  propsOf(slot: string, attachment: string): Omit<PrefabEntry, "parent">;
  /** A PixiJS texture for each region. `folder` holds the atlas's images, or gives the URL of each. */
  loadTextures<Texture>(
    pixi: PixiClasses<Texture>,
    folder: string | ((page: string) => string),
  ): Promise<Texture[]>;
}

/** One image of the atlas, less its trimmed margins. It fills the quad of a part that shows it. */
export interface SpineRegion {
  name: string;
  /** The file that holds it. `smooth` is false for the nearest-pixel filter. */
  page: { name: string; width: number; height: number; premultiplied: boolean; smooth: boolean };
  /** Where it lies, in pixels from the page's top left. */
  x: number;
  y: number;
  width: number;
  height: number;
  /** How far the packer turned it, anticlockwise. The rectangle is that of the turned image. */
  degrees: number;
}

/** The three exports of `pixi.js` that make textures. */
export interface PixiClasses<T> {
  Assets: { load(asset: never): Promise<unknown> };
  Rectangle: new (x: number, y: number, width: number, height: number) => unknown;
  Texture: new (options: never) => T;
}

/** Something that is drawn less well than Spine draws it. */
export interface SpineSkipped {
  kind: "mesh" | "clipping" | "physics" | "two-color tint" | "blend mode" | "jitter";
  /** Of the attachment, the constraint, the slot or the animation. */
  name: string;
  slot?: string;
  /** The largest in any animation: a distance in the skeleton's units, or a colour from 0 to 1. */
  error: number;
}
