// The matrices of every drawn instance, as a float texture: three texels a matrix, one for each row.
// An instance's matrices lie together, and its number is its position in the drawn list.

import { DataTexture, FloatType, Matrix4, RGBAFormat } from "three";

/** The floats of a texture 8,192 texels square, which is 1 GB. */
export const MAX_FLOATS = 2 ** 28;
/** Below this, a texture is not worth shrinking. */
const FEW_FLOATS = 2 ** 14;

export class Palette {
  /** The floats of one instance. */
  readonly stride: number;
  count = 0;
  /** Counts the draws. */
  version = 0;
  floats: Float32Array = new Float32Array(0);
  /** Under the name that WebGLRenderer looks for. */
  boneTexture = new DataTexture(null, 0, 0);
  /** By place, once asked for: 1 if a determinant is negative, plus 2 if one is positive. */
  readonly #signs: Int8Array;

  constructor(size: number) {
    this.stride = 12 * size;
    this.#signs = new Int8Array(size);
  }

  /** The floats that `show` needs for that many instances. A texture goes up whole, so it has little to spare. */
  lengthFor(count: number): number {
    const needed = count * this.stride;
    const { length } = this.floats;
    if (length > 0 && needed <= length && length <= 1.4 * needed + FEW_FLOATS) return length;
    const texels = Math.min(1.125 * needed + 1, MAX_FLOATS) / 4;
    const side = 3 * Math.ceil(Math.sqrt(texels) / 3);
    return 4 * side * side;
  }

  show(floats: Float32Array, count: number): void {
    if (floats.length !== this.floats.length) {
      // three.js cannot resize a texture.
      const side = Math.sqrt(floats.length / 4);
      this.boneTexture.dispose();
      this.boneTexture = new DataTexture(floats, side, side, RGBAFormat, FloatType);
    }
    this.boneTexture.image.data = this.floats = floats;
    this.boneTexture.needsUpdate = floats.length > 0;
    this.count = count;
    this.version++;
    this.#signs.fill(-1);
  }

  read(instance: number, place: number): Matrix4 {
    const at = instance * this.stride + 12 * place;
    const out = new Matrix4();
    for (let i = 0; i < 12; i++) out.elements[4 * (i & 3) + (i >> 2)] = this.floats[at + i];
    return out;
  }

  /** Whether any instance's matrix at `place`, times one with this determinant, is a mirror image. */
  mirrors(place: number, determinant: number): boolean {
    if (this.#signs[place] < 0) {
      const { floats: m, stride } = this;
      let signs = 0;
      for (let at = 12 * place, end = this.count * stride; at < end; at += stride) {
        const x = m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9];
        const y = m[at + 6] * m[at + 8] - m[at + 4] * m[at + 10];
        const z = m[at + 4] * m[at + 9] - m[at + 5] * m[at + 8];
        const volume = m[at] * x + m[at + 1] * y + m[at + 2] * z;
        signs |= volume < 0 ? 1 : volume > 0 ? 2 : 0;
      }
      this.#signs[place] = signs;
    }
    return (this.#signs[place] & (determinant < 0 ? 2 : 1)) !== 0;
  }

  dispose(): void {
    this.show(new Float32Array(0), 0);
  }
}
