// The regions of an atlas as plain data, and as PixiJS textures.

import type * as Spine from "@esotericsoftware/spine-core";
import { checkFunction, refuse } from "../checks.js";
import type { PixiClasses, SpineRegion } from "./types.js";

export function describeRegion(region: Spine.TextureAtlasRegion, nearest: number): SpineRegion {
  const { name, page, x, y, degrees } = region;
  const [width, height] =
    degrees % 180 ? [region.height, region.width] : [region.width, region.height];
  const look = { premultiplied: page.pma, smooth: page.magFilter !== nearest };
  return {
    name,
    page: { name: page.name, width: page.width, height: page.height, ...look },
    x,
    y,
    width,
    height,
    degrees,
  };
}

export async function loadTextures<Texture>(
  regions: readonly SpineRegion[],
  yDown: boolean,
  pixi: PixiClasses<Texture>,
  folder: string | ((page: string) => string),
): Promise<Texture[]> {
  const call = "loadTextures";
  for (const each of [pixi?.Assets?.load, pixi?.Rectangle, pixi?.Texture])
    if (typeof each !== "function")
      refuse(call, "pixi", "{ Assets, Rectangle, Texture } of pixi.js", pixi);
  if (typeof folder !== "string") checkFunction(call, "the folder, unless it is a string,", folder);
  const textureOf = async ({ name, page, x, y, width, height, degrees }: SpineRegion) => {
    const src =
      typeof folder === "string" ? folder.replace(/[^/]$/, "$&/") + page.name : folder(page.name);
    const alphaMode = page.premultiplied ? "premultiplied-alpha" : "premultiply-alpha-on-upload";
    const data = { alphaMode, scaleMode: page.smooth ? "linear" : "nearest" };
    // PixiJS fetches a file once, however often it is asked for.
    const { source } = (await pixi.Assets.load({ src, data } as never)) as { source: SpineRegion };
    // A file named "@2x", or one that was resized, has another size than the atlas says.
    const [u, v] = [
      source.width / (page.width || source.width),
      source.height / (page.height || source.height),
    ];
    const frame = new pixi.Rectangle(x * u, y * v, width * u, height * v);
    const orig =
      degrees % 180
        ? new pixi.Rectangle(0, 0, height, width)
        : new pixi.Rectangle(0, 0, width, height);
    // PixiJS counts eighths of a turn the other way, and adds 8 for a mirror.
    const rotate = ((-degrees / 45) & 7) + (yDown ? 0 : 8);
    return new pixi.Texture({ source, label: name, frame, orig, rotate } as never);
  };
  return Promise.all(regions.map(textureOf));
}
