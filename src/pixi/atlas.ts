// The frames of an atlas, as a float texture that the vertex shader looks them up in. Unlike an array
// of uniforms, it has room for any number.

import { BufferImageSource, Texture } from "pixi.js";
import { refuse } from "../checks.js";

export const FRAMES_A_ROW = 256;
/**
 * A frame is three texels: its trimmed rectangle in the unit square, the u and v of that rectangle's
 * top and left edges, and those of its corner.
 */
export const TEXELS_A_FRAME = 3;

export function readTextures(call: string, given: unknown): Texture[] {
  if (!Array.isArray(given) || given.length === 0)
    refuse(call, "textures", "an array of one or more Textures", given);
  const textures: unknown[] = [...given];
  return textures.map((texture, i) => {
    if (!(texture instanceof Texture) || texture.destroyed)
      refuse(call, `textures[${i}]`, "a Texture that has not been destroyed", texture);
    if (texture.source !== (textures[0] as Texture).source)
      refuse(call, `textures[${i}]`, "a frame of the same atlas as textures[0]", texture);
    return texture;
  });
}

export class FrameTable {
  readonly source: BufferImageSource;
  readonly textures: readonly Texture[];
  /** The last row is padded with zeros, which are frames of no size. */
  readonly #texels: Float32Array;
  #isStale = true;

  constructor(textures: readonly Texture[]) {
    const width = FRAMES_A_ROW * TEXELS_A_FRAME;
    const height = Math.ceil(textures.length / FRAMES_A_ROW);
    this.textures = textures;
    this.#texels = new Float32Array(4 * width * height);
    this.source = new BufferImageSource({
      resource: this.#texels,
      width,
      height,
      format: "rgba32float",
      scaleMode: "nearest",
      alphaMode: "no-premultiply-alpha",
      autoGenerateMipmaps: false,
    });
    for (const texture of textures) texture.on("update", this.#markStale, this);
  }

  #markStale(): void {
    this.#isStale = true;
  }

  /** Catches up with frames that have been updated, as all are when their atlas is resized. */
  refresh(): void {
    if (!this.#isStale) return;
    this.#isStale = false;
    this.textures.forEach(({ orig, trim, uvs }, i) => {
      const { width, height } = orig;
      const rect = trim
        ? [trim.x / width, trim.y / height, trim.width / width, trim.height / height]
        : [0, 0, 1, 1];
      // PixiJS has already turned the corners of a rotated frame.
      const { x0, y0, x1, y1, x3, y3 } = uvs;
      const entry = [...rect, x1 - x0, y1 - y0, x3 - x0, y3 - y0, x0, y0];
      this.#texels.set(entry, 4 * TEXELS_A_FRAME * i);
    });
    this.source.update();
  }

  destroy(): void {
    for (const texture of this.textures) texture.off("update", this.#markStale, this);
    this.source.destroy();
  }
}
