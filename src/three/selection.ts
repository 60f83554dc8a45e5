// The instances that show some meshes, in the order in which they are drawn, as instanced attributes.

import {
  Color,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  SRGBColorSpace,
  StreamDrawUsage,
} from "three";
import type { Levels } from "./levels.js";

/** A look is red, green, blue and alpha, from 0 to 1, and then the Columns. A hidden one has this alpha. */
export const HIDDEN = -1;

/** The looks of one joint, by instance. */
export interface Looks {
  readonly offset: number;
  values: Float32Array;
}

type Condition = readonly [Levels, level: number];

export class Selection {
  count = 0;
  /** The first `count` are the numbers of its instances. */
  instances = new Uint32Array(0);
  isFaded = false;
  /** They are replaced when they grow. */
  attributes: Record<string, InterleavedBufferAttribute> = {};
  readonly #looks: Looks;
  readonly #conditions: readonly Condition[];
  readonly #columns: readonly string[];
  /** For each instance, its look and then its number. */
  #buffer!: InstancedInterleavedBuffer;
  readonly #range = { start: 0, count: 0 };
  /** A tint's 256 levels in the working colour space. */
  readonly #shades = Float32Array.from(
    { length: 256 },
    (_, level) => new Color().setRGB(level / 255, 0, 0, SRGBColorSpace).r,
  );

  /** It takes the instances that are not hidden, and whose LODs are at these levels. */
  constructor(looks: Looks, conditions: readonly Condition[], columns: readonly string[]) {
    this.#looks = looks;
    this.#conditions = conditions;
    this.#columns = columns;
    this.#grow(16);
  }

  /** Chooses among `total` instances. With `depths`, by instance, the deepest come first. */
  fill(total: number, depths?: Float32Array): void {
    if (total > this.instances.length) this.#grow(2 * total);
    const instances = this.instances;
    const looks = this.#looks.values;
    const size = 4 + this.#columns.length;
    let count = 0;
    for (let i = 0; i < total; i++) if (looks[i * size + 3] !== HIDDEN) instances[count++] = i;
    for (let c = 0; c < this.#conditions.length; c++) {
      const { chosen } = this.#conditions[c][0];
      const level = this.#conditions[c][1];
      const candidates = count;
      count = 0;
      for (let i = 0; i < candidates; i++)
        count += +(chosen[(instances[count] = instances[i])] === level);
    }
    if (depths) instances.subarray(0, count).sort((a, b) => depths[b] - depths[a]);

    const out = this.#buffer.array as Float32Array;
    const shades = this.#shades;
    let isFaded = false;
    for (let i = 0, to = 0; i < count; i++, to += size + 1) {
      const from = instances[i] * size;
      out[to] = shades[(255 * looks[from] + 0.5) | 0];
      out[to + 1] = shades[(255 * looks[from + 1] + 0.5) | 0];
      out[to + 2] = shades[(255 * looks[from + 2] + 0.5) | 0];
      for (let k = 3; k < size; k++) out[to + k] = looks[from + k];
      out[to + size] = instances[i];
      if (looks[from + 3] < 1) isFaded = true;
    }
    this.count = count;
    this.isFaded = isFaded;
    this.#range.count = Math.max(count, 1) * (size + 1);
    this.#buffer.updateRanges[0] = this.#range;
    this.#buffer.needsUpdate = true;
  }

  #grow(capacity: number): void {
    const stride = 5 + this.#columns.length;
    const buffer = new InstancedInterleavedBuffer(new Float32Array(capacity * stride), stride);
    this.#buffer = buffer.setUsage(StreamDrawUsage);
    this.instances = new Uint32Array(capacity);
    this.attributes = Object.fromEntries([
      ["wmColor", new InterleavedBufferAttribute(buffer, 4, 0)],
      ...[...this.#columns, "wmInstance"].map((name, i) => [
        name,
        new InterleavedBufferAttribute(buffer, 1, 4 + i),
      ]),
    ]);
  }
}
