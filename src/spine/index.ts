// worldmatrix/spine: a Spine skeleton as what a Rig and a SceneSprites need.

import * as spine from "@esotericsoftware/spine-core";
import {
  checkBoolean,
  checkChoice,
  checkFunction,
  checkInteger,
  checkOptions,
  isFloat32,
  refuse,
} from "../checks.js";
import { Clip, type NodeProps, Prefab } from "../index.js";
import { Parts, placeOf, tintOf } from "./parts.js";
import { isImage, regionsOf } from "./pictures.js";
import { Poser } from "./poser.js";
import { CALL, checkData, Puppet, type Runtime } from "./puppet.js";
import type { SpineSkipped } from "./skipped.js";
import { describeRegion, loadTextures, type PixiClasses, type SpineRegion } from "./textures.js";

export type { PixiClasses, SpineRegion, SpineSkipped };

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
  propsOf(slot: string, attachment: string): Omit<NodeProps, "parent">;
  /** A PixiJS texture for each region. `folder` holds the atlas's images, or gives the URL of each. */
  loadTextures<Texture>(
    pixi: PixiClasses<Texture>,
    folder: string | ((page: string) => string),
  ): Promise<Texture[]>;
}

const OPTIONS = ["skin", "yDown", "firstFrame", "frame", "additive", "tolerance", "runtime"];

/** Samples what spine-core has loaded, at a cost that follows its bones and its seconds of animation. */
export function fromSpine(
  skeletonData: { version: string | null },
  options?: SpineOptions,
): SpineModel {
  checkOptions(CALL, options, OPTIONS);
  const { skin = [], yDown = true, firstFrame = 0, tolerance, ...others } = options ?? {};
  const { frame = "frame", additive = "additive", runtime: given = spine } = others;
  const [runtime, data] = [given as Runtime, skeletonData as spine.SkeletonData];
  checkFunction(CALL, "the Skeleton of runtime", runtime?.Skeleton);
  checkData(runtime, data);
  checkBoolean(CALL, "yDown", yDown);
  checkInteger(CALL, "firstFrame", firstFrame, 0, 2 ** 24);
  for (const name of [frame, additive])
    if (typeof name !== "string") refuse(CALL, "a Column's name", "a string", name);
  if (tolerance !== undefined && !(isFloat32(tolerance) && tolerance > 0))
    refuse(CALL, "tolerance", "a number above 0", tolerance);
  const skins = [skin].flat().map((name) => {
    checkChoice(
      CALL,
      "skin",
      name,
      data.skins.map((each) => each.name),
    );
    return data.findSkin(name) as spine.Skin;
  });

  const attachments = data.skins.flatMap((each) =>
    each.getAttachments().map((one) => one.attachment),
  );
  const regions = [
    ...new Set(attachments.filter((one) => isImage(runtime, one)).flatMap(regionsOf)),
  ];
  const frames = new Map(regions.map((region, i) => [region, firstFrame + i]));
  const settings = {
    yDown,
    frame,
    additive,
    frameOf: (region: spine.TextureAtlasRegion) => frames.get(region) as number,
  };
  const described = regions.map((region) => describeRegion(region, runtime.TextureFilter.Nearest));

  const puppet = new Puppet(runtime, data, skins);
  const poser = new Poser(puppet, tolerance);
  const parts = new Parts(poser, settings);
  const tracks = data.animations.map((animation) => parts.tracksOf(animation));
  return {
    prefab: new Prefab(parts.entries),
    clips: data.animations.map(({ name, duration }, i) => new Clip(tracks[i], { name, duration })),
    rest: new Clip(parts.restOf(tracks.flat())),
    events: data.animations.flatMap(({ name: clip, timelines }) =>
      timelines
        .flatMap((timeline) => (timeline instanceof runtime.EventTimeline ? timeline.events : []))
        .map((event) => ({ clip, name: event.data.name, time: Math.fround(event.time) })),
    ),
    regions: described,
    skipped: poser.losses.list(),
    propsOf(slot, attachment) {
      const names = poser.holders.map((holder) => data.slots[holder.slot].name);
      checkChoice("propsOf", "slot", slot, names);
      const { slot: index, pictures } = poser.holders[names.indexOf(slot)];
      const worn = puppet.attachments(index);
      checkChoice(
        "propsOf",
        "attachment",
        attachment,
        Object.keys(worn).filter((key) => pictures.has(worn[key])),
      );
      const all = pictures.get(worn[attachment]) ?? [];
      const { color, sequence } = all[0].attachment;
      const { frame: value, ...place } = placeOf(
        all[sequence?.setupIndex ?? 0] ?? all[0],
        settings,
      );
      // A plain attachment leaves the colour to its slot's keys.
      const tint = tintOf(color.r, color.g, color.b);
      const own = { ...(tint < 0xffffff && { tint }), ...(color.a < 1 && { alpha: color.a }) };
      return { ...place, ...own, visible: true, columns: { [frame]: value } };
    },
    loadTextures: (pixi, folder) => loadTextures(described, yDown, pixi, folder),
  };
}
