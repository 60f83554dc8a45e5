// A unit square, instanced once for each packed quad.

import { Bounds, Buffer, BufferUsage, Geometry, type PointData, type WebGLRenderer } from "pixi.js";
import type { ColumnValues, Packed } from "../types.js";

const instanceBuffer = (data: Float32Array | Uint8Array) =>
  new Buffer({ data, usage: BufferUsage.VERTEX | BufferUsage.COPY_DST });

/**
 * `values` are the start of a larger array. The GPU's buffer mirrors all of that array, so it is made
 * anew only when the array is, and not whenever the count changes.
 */
function upload(buffer: Buffer, values: Float32Array | Uint8Array, length: number): void {
  const type = values.constructor as new (buffer: ArrayBufferLike) => typeof values;
  const isSame = buffer.data.buffer === values.buffer;
  buffer.setDataWithSize(isSame ? buffer.data : new type(values.buffer), length, true);
}

/** The quads of rigs are lent from the middle of a kernel's memory, and PixiJS uploads from the start. */
function atStart<T extends Float32Array | Uint8Array>(values: T, room: T): T {
  if (values.byteOffset === 0) return values;
  room.set(values);
  return room;
}

/** The values of each quad, in the order of their locations in the shader, which start at 1. */
export const ATTRIBUTES = [
  { name: "aAxisX", format: "float32x2", size: 2, stride: 24, offset: 0 },
  { name: "aAxisY", format: "float32x2", size: 2, stride: 24, offset: 8 },
  { name: "aOrigin", format: "float32x2", size: 2, stride: 24, offset: 16 },
  { name: "aColor", format: "unorm8x4", size: 4, stride: 4, offset: 0 },
  { name: "aFrame", format: "float32", size: 1, stride: 4, offset: 0 },
  { name: "aAdditive", format: "float32", size: 1, stride: 4, offset: 0 },
  { name: "aSlot", format: "float32", size: 1, stride: 4, offset: 0 },
] as const;

export class Quads extends Geometry {
  count = 0;
  /** A Column may be of any type, and the shader takes floats. What is not in use stays 0. */
  frames = new Float32Array(0);
  slots = new Float32Array(0);
  #additive = new Float32Array(0);
  #matrices = new Float32Array(0);
  #colors = new Uint8Array(0);
  readonly #box = new Bounds();
  #isBoxStale = true;

  constructor() {
    const corners = {
      buffer: new Float32Array([0, 0, 1, 0, 1, 1, 0, 1]),
      format: "float32x2",
    } as const;
    const matrices = instanceBuffer(new Float32Array(6));
    const attributes = ATTRIBUTES.map(({ name, format, size, stride, offset }) => {
      const buffer = size === 2 ? matrices : instanceBuffer(new Uint8Array(4));
      return [name, { buffer, format, stride, offset, instance: true }];
    });
    super({
      attributes: { aPosition: corners, ...Object.fromEntries(attributes) },
      indexBuffer: new Uint16Array([0, 1, 2, 0, 2, 3]),
    });
  }

  /** Takes the affine matrices, the colours and the columns of a packer that nothing else uses. */
  show({ count, matrices, colors }: Packed, frames?: ColumnValues, additive?: ColumnValues): void {
    this.count = count;
    this.#isBoxStale = true;
    if (count === 0) return;
    const grows = this.frames.length < count;
    if (grows) {
      this.frames = new Float32Array(count + (count >> 2));
      this.slots = this.frames.slice();
      this.#additive = this.frames.slice();
      this.#matrices = new Float32Array(6 * this.frames.length);
      this.#colors = new Uint8Array(4 * this.frames.length);
      this.uploadSlots();
    }
    if (frames) this.frames.set(frames);
    if (additive) this.#additive.set(additive);
    upload(this.getBuffer("aOrigin"), atStart(matrices, this.#matrices), 6 * count);
    upload(this.getBuffer("aColor"), atStart(colors as Uint8Array, this.#colors), 4 * count);
    if (frames || grows) upload(this.getBuffer("aFrame"), this.frames, count);
    if (additive || grows) upload(this.getBuffer("aAdditive"), this.#additive, count);
  }

  uploadSlots(): void {
    if (this.count > 0) upload(this.getBuffer("aSlot"), this.slots, this.count);
  }

  /** WebGL's draw calls have no first instance, so this moves the pointers of the bound geometry. */
  startAt({ gl, buffer }: WebGLRenderer, first: number): void {
    for (let i = 0; i < ATTRIBUTES.length; i++) {
      const { name, size, stride, offset } = ATTRIBUTES[i];
      const type = name === "aColor" ? gl.UNSIGNED_BYTE : gl.FLOAT;
      buffer.bind(this.getBuffer(name));
      gl.vertexAttribPointer(i + 1, size, type, true, stride, offset + first * stride);
    }
  }

  /** Filters and `getBounds` ask for this. A frame that needs neither does not pay for it. */
  override get bounds(): Bounds {
    if (!this.#isBoxStale) return this.#box;
    this.#isBoxStale = false;
    const m = this.getBuffer("aOrigin").data;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 0; at < 6 * this.count; at += 6) {
      left = Math.min(left, m[at + 4] + Math.min(m[at], 0) + Math.min(m[at + 2], 0));
      right = Math.max(right, m[at + 4] + Math.max(m[at], 0) + Math.max(m[at + 2], 0));
      top = Math.min(top, m[at + 5] + Math.min(m[at + 1], 0) + Math.min(m[at + 3], 0));
      bottom = Math.max(bottom, m[at + 5] + Math.max(m[at + 1], 0) + Math.max(m[at + 3], 0));
    }
    // PixiJS leaves out a box of NaN. Its own empty box, of infinities, fills the plane when turned.
    if (this.count === 0) this.#box.set(NaN, NaN, NaN, NaN);
    else this.#box.set(left, top, right, bottom);
    return this.#box;
  }

  covers({ x, y }: PointData): boolean {
    const m = this.getBuffer("aOrigin").data;
    for (let at = 0; at < 6 * this.count; at += 6) {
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
