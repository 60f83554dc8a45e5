// One frame in one buffer, the same on both transports: a header, the matrices, then any indices.

import { SceneError } from "../errors.js";

// Either kind of buffer may be behind a frame. WebGPU takes both, but its types refuse their union.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type AnyBuffer = any;

/** What one `publish()` handed over. To read only; it holds still until the reader's next call. */
export interface Frame {
  /** Counts the calls of `publish()`, from 1. A gap means that frames were skipped. */
  readonly tick: number;
  /** How many matrices there are: the scene's `slotCount`, or the `count` of `pack()`. */
  readonly count: number;
  /** The node of each matrix for the result of `pack()`; `null` for plain world matrices. */
  readonly indices: Uint32Array<AnyBuffer> | null;
  /** Six or sixteen floats each. */
  readonly matrices: Float32Array<AnyBuffer>;
}

export type Contents = Omit<Frame, "tick">;

// The header's float64 fields.
const TICK = 0;
const COUNT = 1;
const FLOAT_COUNT = 2;
const HAS_INDICES = 3;

/** V8 copies to shared memory byte by byte unless both ends are 8-aligned, as matrices keep them. */
const HEADER_BYTES = 64;
export const MIN_BYTES = 4096;

export function byteLengthOf({ indices, matrices }: Contents): number {
  return HEADER_BYTES + matrices.byteLength + (indices?.byteLength ?? 0);
}

/** Doubling keeps the number of replacements, and so of messages, logarithmic. */
export function grownByteLength(current: number, needed: number): number {
  return needed <= current ? current : Math.max(needed, current * 2);
}

/** Unlike `instanceof`, this works across realms, and where the class is hidden. */
export function isBuffer(value: unknown, kind: string, minBytes: number): boolean {
  if (Object.prototype.toString.call(value) !== `[object ${kind}]`) return false;
  const { byteLength } = value as ArrayBufferLike;
  return byteLength >= minBytes && byteLength % 4 === 0;
}

export function allocate<T>(Kind: new (byteLength: number) => T, byteLength: number): T {
  try {
    return new Kind(byteLength);
  } catch (cause) {
    const message = `publish: no memory for a frame of ${byteLength} bytes; publish fewer nodes`;
    throw new SceneError("CAPACITY", message, { cause });
  }
}

export function copyOf({ tick, count, indices, matrices }: Frame): Frame {
  return { tick, count, indices: indices && indices.slice(), matrices: matrices.slice() };
}

export class FrameBuffer<T extends ArrayBufferLike> {
  readonly buffer: T;
  readonly #header: Float64Array;
  readonly #floats: Float32Array;
  readonly #words: Uint32Array;

  constructor(buffer: T) {
    this.buffer = buffer;
    this.#header = new Float64Array(buffer, 0, HEADER_BYTES / 8);
    this.#floats = new Float32Array(buffer, HEADER_BYTES);
    this.#words = new Uint32Array(buffer, HEADER_BYTES);
  }

  write(tick: number, { count, indices, matrices }: Contents): void {
    const header = this.#header;
    header[TICK] = tick;
    header[COUNT] = count;
    header[FLOAT_COUNT] = matrices.length;
    header[HAS_INDICES] = indices ? 1 : 0;
    this.#floats.set(matrices);
    if (indices) this.#words.set(indices, matrices.length);
  }

  /** Views of the frame in place, or `null` if the header describes none. */
  read(): Frame | null {
    const header = this.#header;
    const tick = header[TICK];
    const count = header[COUNT];
    const floatCount = header[FLOAT_COUNT];
    const end = floatCount + (header[HAS_INDICES] ? count : 0);
    if (!(tick >= 1 && count >= 0 && floatCount >= 0 && end <= this.#floats.length)) return null;
    return {
      tick,
      count,
      indices: header[HAS_INDICES] ? this.#words.subarray(floatCount, end) : null,
      matrices: this.#floats.subarray(0, floatCount),
    };
  }
}
