// One LOD of a model, which chooses a level for each instance as three.js would.

import type { Matrix4 } from "three";
import type { Palette } from "./palette.js";
import type { Lod } from "./parts.js";

export class Levels {
  /** By instance. */
  chosen = new Uint8Array(0);
  readonly #place: number;
  /** For each level, the squares of the distances from which it is entered, and down to which it is kept. */
  readonly #enters: number[];
  readonly #keeps: number[];
  /** By node, the level that it had last. */
  #last = new Uint8Array(0);

  constructor({ levels }: Lod, place: number) {
    this.#place = place;
    this.#enters = levels.map(({ distance }) => distance ** 2);
    this.#keeps = levels.map(({ distance, hysteresis }) => (distance * (1 - hysteresis)) ** 2);
  }

  /** `toEye` takes the palette's space to one with the camera at its origin. Without it, all have level 0. */
  choose({ floats, stride, count }: Palette, nodes: Int32Array, toEye?: Matrix4): void {
    if (this.chosen.length < count) this.chosen = new Uint8Array(2 * count);
    if (!toEye) return void this.chosen.fill(0);
    const { chosen } = this;
    const m = toEye.elements;
    const enters = this.#enters;
    const keeps = this.#keeps;
    for (let i = 0, at = 12 * this.#place; i < count; i++, at += stride) {
      const node = Math.max(nodes[i], 0);
      if (node >= this.#last.length) this.#grow(2 * node + 2);
      const x = floats[at + 3];
      const y = floats[at + 7];
      const z = floats[at + 11];
      const dx = m[0] * x + m[4] * y + m[8] * z + m[12];
      const dy = m[1] * x + m[5] * y + m[9] * z + m[13];
      const dz = m[2] * x + m[6] * y + m[10] * z + m[14];
      const square = dx * dx + dy * dy + dz * dz;
      const last = this.#last[node];
      let level = 1;
      while (level < enters.length && square >= (level === last ? keeps : enters)[level]) level++;
      chosen[i] = this.#last[node] = level - 1;
    }
  }

  #grow(length: number): void {
    const last = new Uint8Array(length);
    last.set(this.#last);
    this.#last = last;
  }
}
