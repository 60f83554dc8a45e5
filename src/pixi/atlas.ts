// The frames of an atlas, as a float texture that the vertex shader looks them up in. Unlike an array
// of uniforms, it has room for any number.

import { BufferImageSource, Texture } from "pixi.js";
import { refuse } from "../checks.js";

/**
 * A frame is four texels in a row: its trimmed rectangle's corner in the unit square, with that
 * corner's u; its size, with the corner's v; and the u and v of its top edge and of its left edge.
 * The table is square and its alpha is 1, as early releases of PixiJS 8 upload no other correctly.
 */
export const TEXELS_A_FRAME = 4;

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
  /** It is padded with zeros, which are frames of no size. */
  readonly #texels: Float32Array;
  #isStale = true;

  constructor(textures: readonly Texture[]) {
    const side = TEXELS_A_FRAME * Math.ceil(Math.sqrt(textures.length / TEXELS_A_FRAME));
    this.textures = textures;
    this.#texels = new Float32Array(4 * side * side);
    this.source = new BufferImageSource({
      resource: this.#texels,
      width: side,
      height: side,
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
      const [left, top, across, down] = trim
        ? [trim.x / width, trim.y / height, trim.width / width, trim.height / height]
        : [0, 0, 1, 1];
      // PixiJS has already turned the corners of a rotated frame.
      const { x0, y0, x1, y1, x3, y3 } = uvs;
      const entry = [
        [left, top, x0, 1],
        [across, down, y0, 1],
        [x1 - x0, y1 - y0, 0, 1],
        [x3 - x0, y3 - y0, 0, 1],
      ];
      this.#texels.set(entry.flat(), 4 * TEXELS_A_FRAME * i);
    });
    this.source.update();
  }

  destroy(): void {
    for (const texture of this.textures) texture.off("update", this.#markStale, this);
    this.source.destroy();
  }
}
