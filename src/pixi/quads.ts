// A unit square, instanced once for each packed node.

import { Bounds, Buffer, BufferUsage, Geometry, type PointData } from "pixi.js";
import type { Packed } from "../types.js";

const instanceBuffer = (data: Float32Array | Uint8Array) =>
  new Buffer({ data, usage: BufferUsage.VERTEX | BufferUsage.COPY_DST });

/**
 * A packer's result is the start of a larger array. The GPU's buffer mirrors all of that array, so it
 * is made anew only when the array is, and not whenever the count changes.
 */
function upload(
  buffer: Buffer,
  values: Float32Array | Uint8Array,
  type: new (buffer: ArrayBuffer) => Float32Array | Uint8Array,
  length: number,
): void {
  const isSame = buffer.data.buffer === values.buffer;
  buffer.setDataWithSize(
    isSame ? buffer.data : new type(values.buffer as ArrayBuffer),
    length,
    true,
  );
}

export class Quads extends Geometry {
  readonly #box = new Bounds();
  #isBoxStale = true;
  #frames = new Float32Array(1);

  constructor() {
    const matrices = instanceBuffer(new Float32Array(6));
    const colors = instanceBuffer(new Uint8Array(4));
    const frames = instanceBuffer(new Float32Array(1));
    const pair = { buffer: matrices, format: "float32x2", stride: 24, instance: true } as const;
    super({
      attributes: {
        aPosition: { buffer: new Float32Array([0, 0, 1, 0, 1, 1, 0, 1]), format: "float32x2" },
        aAxisX: { ...pair, offset: 0 },
        aAxisY: { ...pair, offset: 8 },
        aOrigin: { ...pair, offset: 16 },
        aColor: { buffer: colors, format: "unorm8x4", instance: true },
        aFrame: { buffer: frames, format: "float32", instance: true },
      },
      indexBuffer: new Uint16Array([0, 1, 2, 0, 2, 3]),
    });
    this.instanceCount = 0;
  }

  /** Takes the affine matrices, the colours and any one column of a packer that nothing else uses. */
  show({ count, matrices, colors, columns }: Packed): void {
    this.instanceCount = count;
    this.#isBoxStale = true;
    if (count === 0) return;
    // A column may be of any type, and the shader takes floats.
    if (this.#frames.length < count) this.#frames = new Float32Array(count + (count >> 2));
    if (columns) this.#frames.set(columns[0]);
    upload(this.getBuffer("aOrigin"), matrices, Float32Array, 6 * count);
    upload(this.getBuffer("aColor"), colors as Uint8Array, Uint8Array, 4 * count);
    upload(this.getBuffer("aFrame"), this.#frames, Float32Array, count);
  }

  /** Filters and `getBounds` ask for this. A frame that needs neither does not pay for it. */
  override get bounds(): Bounds {
    if (!this.#isBoxStale) return this.#box;
    this.#isBoxStale = false;
    const m = this.getBuffer("aOrigin").data;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 0; at < 6 * this.instanceCount; at += 6) {
      left = Math.min(left, m[at + 4] + Math.min(m[at], 0) + Math.min(m[at + 2], 0));
      right = Math.max(right, m[at + 4] + Math.max(m[at], 0) + Math.max(m[at + 2], 0));
      top = Math.min(top, m[at + 5] + Math.min(m[at + 1], 0) + Math.min(m[at + 3], 0));
      bottom = Math.max(bottom, m[at + 5] + Math.max(m[at + 1], 0) + Math.max(m[at + 3], 0));
    }
    if (this.instanceCount === 0) this.#box.set(0, 0, 0, 0);
    else this.#box.set(left, top, right, bottom);
    return this.#box;
  }

  covers({ x, y }: PointData): boolean {
    const m = this.getBuffer("aOrigin").data;
    for (let at = 0; at < 6 * this.instanceCount; at += 6) {
      const dx = x - m[at + 4];
      const dy = y - m[at + 5];
      const area = m[at] * m[at + 3] - m[at + 1] * m[at + 2];
      const u = (dx * m[at + 3] - dy * m[at + 2]) / area;
      const v = (dy * m[at] - dx * m[at + 1]) / area;
      if (u >= 0 && u <= 1 && v >= 0 && v <= 1) return true;
    }
    return false;
  }
}
