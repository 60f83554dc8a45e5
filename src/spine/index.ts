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
import { Clip, Prefab } from "../index.js";
import { Parts } from "./parts.js";
import { isImage, regionsOf } from "./pictures.js";
import { Poser } from "./poser.js";
import { CALL, checkData, Puppet, type Runtime } from "./puppet.js";
import { describeRegion, loadTextures } from "./textures.js";
import type { SpineModel, SpineOptions } from "./types.js";

export type * from "./types.js";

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
  const skinNames = data.skins.map(({ name }) => name);
  const skins = [skin].flat();
  for (const name of skins) checkChoice(CALL, "skin", name, skinNames);

  const entries = data.skins.flatMap((each) => each.getAttachments());
  const images = entries.map((one) => one.attachment).filter((one) => isImage(runtime, one));
  const regions = [...new Set(images.flatMap(regionsOf))];
  const frames = new Map(regions.map((region, i) => [region, firstFrame + i]));

  const described = regions.map((region) => describeRegion(region, runtime.TextureFilter.Nearest));

  const poser = new Poser(new Puppet(runtime, data, skins), tolerance);
  const parts = new Parts(poser, { yDown, frame, additive, frames });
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
    propsOf: (slot, attachment) => parts.propsOf(slot, attachment),
    loadTextures: (pixi, folder) => loadTextures(described, yDown, pixi, folder),
  };
}
