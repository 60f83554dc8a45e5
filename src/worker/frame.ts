// One frame in one buffer, the same on both transports: a header, and then a section for each array.
// A section is two words, the code of its type and its length, and then its values, padded to eight bytes.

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

/** A frame as the transports see it. */
export interface Contents {
  tick: number;
  count: number;
  hasColumns: boolean;
  /** `matrices`, `indices`, `parts` and `colors`, where it has them, and then the columns. */
  arrays: (ColumnValues | undefined)[];
}

/** Four float64s: the fields of `Contents`, with the number of its arrays last. */
const HEADER_BYTES = 32;
const SECTION_HEAD_BYTES = 8;
export const MIN_BYTES = 4096;

/** V8 copies to shared memory byte by byte unless both ends are 8-aligned. */
function sectionBytes(values: ColumnValues | undefined): number {
  return SECTION_HEAD_BYTES + 8 * Math.ceil((values?.byteLength ?? 0) / 8);
}

/** A place in `COLUMN_TYPES`, or −1 for anything but a typed array of numbers. */
export function codeOf(values: unknown): number {
  const kind = typedArrayKind(values);
  let code = COLUMN_TYPES.length - 1;
  while (code >= 0 && COLUMN_TYPES[code].name !== kind) code--;
  return code;
}

/** What buffers of `current` bytes must become. Doubling keeps the number of replacements, and so of messages, logarithmic. */
export function byteLengthFor({ arrays }: Contents, current: number): number {
  let needed = HEADER_BYTES;
  for (let i = 0; i < arrays.length; i++) needed += sectionBytes(arrays[i]);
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

export function frameOf({ tick, count, hasColumns, arrays }: Contents): Frame {
  const [matrices, indices = null, parts, colors, ...columns] = arrays;
  const optional = {
    ...(parts && { parts }),
    ...(colors && { colors }),
    ...(hasColumns && { columns }),
  };
  return { tick, count, indices, matrices, ...optional } as Frame;
}

/** Views of a frame in place, or `undefined` if the buffer holds none. */
export function readContents(buffer: AnyBuffer): Contents | undefined {
  const [tick, count, hasColumns, arrayCount] = new Float64Array(buffer, 0, HEADER_BYTES / 8);
  const arrays: Contents["arrays"] = [];
  try {
    for (
      let offset = HEADER_BYTES;
      arrays.length < arrayCount;
      offset += sectionBytes(arrays.at(-1))
    ) {
      const [code, length] = new Int32Array(buffer, offset, 2);
      const start = offset + SECTION_HEAD_BYTES;
      arrays.push(code < 0 ? undefined : new COLUMN_TYPES[code](buffer, start, length));
    }
  } catch {
    // A section has no type, or runs past the end.
    return undefined;
  }
  return tick >= 1 && arrays[0] ? { tick, count, hasColumns: !!hasColumns, arrays } : undefined;
}

/** Writes frame after frame to one buffer, with no garbage. */
export class FrameWriter<T extends ArrayBufferLike> {
  readonly buffer: T;
  /** The whole buffer, by the code of each type that has been asked for. */
  readonly #views: ColumnValues[] = [];

  constructor(buffer: T) {
    this.buffer = buffer;
  }

  write({ tick, count, hasColumns, arrays }: Contents): void {
    const header = this.#viewOf(COLUMN_TYPES.indexOf(Float64Array));
    const words = this.#viewOf(COLUMN_TYPES.indexOf(Int32Array));
    header[0] = tick;
    header[1] = count;
    header[2] = +hasColumns;
    header[3] = arrays.length;
    for (let i = 0, offset = HEADER_BYTES; i < arrays.length; offset += sectionBytes(arrays[i++])) {
      const values = arrays[i];
      const code = (words[offset / 4] = codeOf(values));
      if (!values) continue;
      words[offset / 4 + 1] = values.length;
      this.#viewOf(code).set(values, (offset + SECTION_HEAD_BYTES) / values.BYTES_PER_ELEMENT);
    }
  }

  #viewOf(code: number): ColumnValues {
    const type = COLUMN_TYPES[code];
    const length = Math.floor(this.buffer.byteLength / type.BYTES_PER_ELEMENT);
    return (this.#views[code] ??= new type(this.buffer as AnyBuffer, 0, length));
  }
}
