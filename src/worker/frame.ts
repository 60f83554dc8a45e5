// One frame in one buffer, the same on both transports: a header, and then a section for each array.
// A section is the code of its type and then its values, each padded to eight bytes.

import { typedArrayKind } from "../checks.js";
import { SceneError } from "../errors.js";
import { COLUMN_TYPES } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";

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
  /** If the result of `pack()` had them: each quad's offset in its rig, or 0 for a node's own. */
  readonly parts?: Uint32Array<AnyBuffer>;
  /** If the result of `pack()` had them: r, g, b and a for each quad. */
  readonly colors?: Uint8Array<AnyBuffer>;
  /** If the result of `pack()` had them: the values of each Column, in its own type. */
  readonly columns?: readonly ColumnValues[];
}

export type Writable<T> = { -readonly [Field in keyof T]: T[Field] };
export type Contents = Omit<Frame, "tick">;

// The header's float64 fields.
const TICK = 0;
const COUNT = 1;
const FLOAT_COUNT = 2;
const HAS_INDICES = 3;
const HAS_COLORS = 4;
/** −1 for a frame without `columns`. */
const COLUMN_COUNT = 5;
const HAS_PARTS = 6;

const HEADER_BYTES = 64;
const CODE_BYTES = 8;
/** The code of `Uint8Array`. */
const BYTES = 1;
export const MIN_BYTES = 4096;

/** V8 copies to shared memory byte by byte unless both ends are 8-aligned. */
function sectionBytes(byteLength: number): number {
  return CODE_BYTES + 8 * Math.ceil(byteLength / 8);
}

/** A place in `COLUMN_TYPES`, or −1 for anything but a typed array of numbers. */
export function codeOf(values: unknown): number {
  const kind = typedArrayKind(values);
  let code = COLUMN_TYPES.length - 1;
  while (code >= 0 && COLUMN_TYPES[code].name !== kind) code--;
  return code;
}

export function byteLengthOf({ indices, matrices, parts, colors, columns }: Contents): number {
  let total = HEADER_BYTES + sectionBytes(matrices.byteLength);
  if (indices) total += sectionBytes(indices.byteLength);
  if (parts) total += sectionBytes(parts.byteLength);
  if (colors) total += sectionBytes(colors.byteLength);
  for (let i = 0; columns && i < columns.length; i++) total += sectionBytes(columns[i].byteLength);
  return total;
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

export function copyOf({ tick, count, indices, matrices, parts, colors, columns }: Frame): Frame {
  return {
    tick,
    count,
    indices: indices && indices.slice(),
    matrices: matrices.slice(),
    ...(parts && { parts: parts.slice() }),
    ...(colors && { colors: colors.slice() }),
    ...(columns && { columns: columns.map((values) => values.slice()) }),
  };
}

export class FrameBuffer<T extends ArrayBufferLike> {
  readonly buffer: T;
  readonly #header: Float64Array;
  /** The whole buffer, by the code of each type that has been asked for. */
  readonly #views: ColumnValues[] = [];
  /** The byte offset of the next section to write or read. */
  #offset = 0;

  constructor(buffer: T) {
    this.buffer = buffer;
    this.#header = new Float64Array(buffer, 0, HEADER_BYTES / 8);
  }

  write(tick: number, contents: Contents): void {
    const { count, indices, matrices, parts, colors, columns } = contents;
    const header = this.#header;
    header[TICK] = tick;
    header[COUNT] = count;
    header[FLOAT_COUNT] = matrices.length;
    header[HAS_INDICES] = indices ? 1 : 0;
    header[HAS_PARTS] = parts ? 1 : 0;
    header[HAS_COLORS] = colors ? 1 : 0;
    header[COLUMN_COUNT] = columns ? columns.length : -1;
    this.#offset = HEADER_BYTES;
    this.#put(matrices);
    if (indices) this.#put(indices);
    if (parts) this.#put(parts);
    if (colors) this.#put(colors);
    for (let i = 0; columns && i < columns.length; i++) this.#put(columns[i]);
  }

  /** Views of the frame in place, or `null` if the header describes none. */
  read(): Frame | null {
    const header = this.#header;
    const tick = header[TICK];
    const count = header[COUNT];
    if (!(tick >= 1)) return null;
    this.#offset = HEADER_BYTES;
    const matrices = this.#take(header[FLOAT_COUNT]) as Float32Array;
    const indices = header[HAS_INDICES] ? (this.#take(count) as Uint32Array) : null;
    const frame: Writable<Frame> = { tick, count, indices, matrices };
    if (header[HAS_PARTS]) frame.parts = this.#take(count) as Uint32Array;
    if (header[HAS_COLORS]) frame.colors = this.#take(4 * count) as Uint8Array;
    if (header[COLUMN_COUNT] >= 0) {
      const columns: ColumnValues[] = (frame.columns = []);
      while (columns.length < header[COLUMN_COUNT] && this.#fits) columns.push(this.#take(count));
    }
    return this.#fits ? frame : null;
  }

  get #fits(): boolean {
    return this.#offset <= this.buffer.byteLength;
  }

  #viewOf(code: number): ColumnValues {
    const type = COLUMN_TYPES[code];
    const length = Math.floor(this.buffer.byteLength / type.BYTES_PER_ELEMENT);
    return (this.#views[code] ??= new type(this.buffer as AnyBuffer, 0, length));
  }

  #put(values: ColumnValues): void {
    const code = codeOf(values);
    this.#viewOf(BYTES)[this.#offset] = code;
    this.#viewOf(code).set(values, (this.#offset + CODE_BYTES) / values.BYTES_PER_ELEMENT);
    this.#offset += sectionBytes(values.byteLength);
  }

  #take(length: number): ColumnValues {
    const code = this.#viewOf(BYTES)[this.#offset];
    const view = this.#viewOf(code < COLUMN_TYPES.length ? code : BYTES);
    const start = (this.#offset + CODE_BYTES) / view.BYTES_PER_ELEMENT;
    this.#offset += length >= 0 ? sectionBytes(length * view.BYTES_PER_ELEMENT) : Infinity;
    return view.subarray(start, start + length);
  }
}
