// The matrices of every drawn instance, as a float texture: four texels a matrix, row after row.

import { DataTexture, FloatType, RGBAFormat } from "three";

export class PaletteTexture {
  /** The uniform that every material of one InstancedModel shares. */
  readonly uniform: { value: DataTexture | null } = { value: null };
  #floats: Float32Array = new Float32Array(0);
  /** An update range for each row, as three.js takes none that is longer. */
  #rows: { start: number; count: number }[] = [];

  /** Room for `length` floats: the present array, or a larger one that `upload` will take on. */
  roomFor(length: number): Float32Array {
    if (length <= this.#floats.length) return this.#floats;
    // Sides that are powers of two and nearly equal stay within a device's limit the longest.
    return new Float32Array(2 ** Math.max(8, Math.ceil(Math.log2(length))));
  }

  /** Sends the first `length` floats with the next render. */
  upload(floats: Float32Array, length: number): void {
    if (floats !== this.#floats) this.#replace(floats);
    const texture = this.uniform.value;
    if (!texture || length === 0) return;
    const rowCount = Math.ceil(length / this.#rows[0].count);
    for (let row = 0; row < rowCount; row++) texture.updateRanges[row] = this.#rows[row];
    texture.updateRanges.length = rowCount;
    texture.needsUpdate = true;
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
    this.#floats = new Float32Array(0);
  }

  /** three.js cannot resize a texture. */
  #replace(floats: Float32Array): void {
    this.dispose();
    const texels = floats.length / 4;
    const width = 2 ** Math.ceil(Math.log2(texels) / 2);
    const height = texels / width;
    this.#floats = floats;
    this.#rows = Array.from({ length: height }, (_, y) => ({
      start: 4 * width * y,
      count: 4 * width,
    }));
    this.uniform.value = new DataTexture(floats, width, height, RGBAFormat, FloatType);
  }
}
