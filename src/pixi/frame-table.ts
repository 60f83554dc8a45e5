// The frames, as a float texture that the vertex shader looks them up in. Unlike an array of uniforms,
// it has room for any number.

import { BufferImageSource, type Texture, type TextureSource } from "pixi.js";

/**
 * A frame is four texels in a row:
 * - its trimmed rectangle's corner in the unit square, and that corner's u;
 * - that rectangle's size, and the corner's v;
 * - the u and v of its top edge, and the number of its atlas;
 * - the u and v of its left edge, and 1 if the atlas is not premultiplied.
 *
 * Each texel's alpha is 1, so that no way of uploading it can change the rest.
 */
export const TEXELS_A_FRAME = 4;

const EVENTS = ["update", "destroy"] as const;

export class FrameTable {
  readonly source: BufferImageSource;
  /** The frames' sources, each once. It is replaced when they change. */
  atlases: readonly TextureSource[] = [];
  /** Each frame's place in `atlases`, or −1 once it is destroyed. */
  readonly atlasOf: Int32Array;
  readonly #textures: readonly Texture[];
  /** It is padded with zeros, which are frames of no size. */
  readonly #texels: Float32Array;
  #isStale = true;

  constructor(textures: readonly Texture[]) {
    const side = TEXELS_A_FRAME * Math.ceil(Math.sqrt(textures.length / TEXELS_A_FRAME));
    this.#textures = textures;
    this.atlasOf = new Int32Array(textures.length);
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
    for (const texture of new Set(textures))
      for (const event of EVENTS) texture.on(event, this.#markStale, this);
    this.refresh();
  }

  #markStale(): void {
    this.#isStale = true;
  }

  /** Whether a frame had been destroyed or updated, as all are when their atlas is resized. */
  refresh(): boolean {
    for (const atlas of this.atlases) this.#isStale ||= atlas.destroyed;
    if (!this.#isStale) return false;
    this.#isStale = false;
    this.#texels.fill(0);
    this.atlasOf.fill(-1);
    const places = new Map<TextureSource, number>();
    this.#textures.forEach(({ destroyed, source, orig, trim, uvs }, i) => {
      if (destroyed || source.destroyed) return;
      places.set(source, (this.atlasOf[i] = places.get(source) ?? places.size));
      const { width, height } = orig;
      const [left, top, across, down] = trim
        ? [trim.x / width, trim.y / height, trim.width / width, trim.height / height]
        : [0, 0, 1, 1];
      // PixiJS has already turned the corners of a rotated frame.
      const { x0, y0, x1, y1, x3, y3 } = uvs;
      const entry = [
        [left, top, x0, 1],
        [across, down, y0, 1],
        [x1 - x0, y1 - y0, this.atlasOf[i], 1],
        [x3 - x0, y3 - y0, +(source.alphaMode === "no-premultiply-alpha"), 1],
      ];
      this.#texels.set(entry.flat(), 4 * TEXELS_A_FRAME * i);
    });
    const isSame = this.atlases.every((atlas, place) => places.get(atlas) === place);
    if (!isSame || places.size !== this.atlases.length) this.atlases = [...places.keys()];
    this.source.update();
    return true;
  }

  destroy(): void {
    for (const texture of this.#textures)
      for (const event of EVENTS) texture.off(event, this.#markStale, this);
    this.source.destroy();
  }
}
