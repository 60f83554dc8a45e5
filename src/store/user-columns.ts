import { isObject, refuse } from "../checks.js";
import { outOfMemory } from "../kernel/instance.js";
import type { ArrayType } from "../schema/columns.js";
import type { Column, ColumnValues } from "../types.js";
import { MAX_CAPACITY } from "./slots.js";

/** In the order of their codes in a snapshot, which never changes. */
export const COLUMN_TYPES: readonly ArrayType<ColumnValues>[] = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
];

const MAX_COLUMN_NAME = 255;

/** Room for every slot that a scene can have, in a multiple of eight so that columns stay aligned. */
const FULL_LENGTH = MAX_CAPACITY + 8;
/**
 * Full-length columns are cut from buffers of this size, whose pages become resident only when they are
 * written. That needs more than 32 MiB: below it, glibc recycles freed memory, and has to clear it all.
 * A resizable buffer would reserve less, but V8 runs loops over one at a third of the speed.
 */
const SLAB_BYTES = 9 * FULL_LENGTH;

export interface UserColumn {
  readonly name: string;
  readonly type: ArrayType<ColumnValues>;
  values: ColumnValues;
  /** What the game is given. */
  readonly face: Column;
}

function columnOf(name: string, type: ArrayType<ColumnValues>, values: ColumnValues): UserColumn {
  const face = Object.freeze({
    name,
    get values() {
      return column.values;
    },
  });
  const column: UserColumn = { name, type, values, face };
  return column;
}

export function allocateValues<T>(call: string, type: ArrayType<T>, length: number): T {
  try {
    return new type(length);
  } catch (cause) {
    throw outOfMemory(call, length * type.BYTES_PER_ELEMENT, cause);
  }
}

/** Whether a value is meant as a Column, and not as an array. */
export function looksLikeColumn(value: unknown): value is Column {
  return isObject(value) && !("length" in value) && "values" in value;
}

/** The game's own columns. The kernel has no use for them, so they are outside its memory. */
export class UserColumns {
  readonly all: UserColumn[] = [];
  /** Those that the values lie in. */
  readonly buffers = new WeakSet<ArrayBufferLike>();
  /** In a scene that grows itself, a column has its full length at once, and is never replaced. */
  readonly #areFull: boolean;
  #slab: ArrayBuffer | undefined;
  #slabUsed = 0;

  constructor(growsItself: boolean) {
    this.#areFull = growsItself;
  }

  /** In `all`, or −1. */
  placeOf(name: string): number {
    const { all } = this;
    for (let i = 0; i < all.length; i++) if (all[i].name === name) return i;
    return -1;
  }

  find(name: string): UserColumn | undefined {
    return this.all[this.placeOf(name)];
  }

  /** The column behind a Column, which must be one of this scene's. */
  behind(call: string, name: string, face: unknown): UserColumn {
    const { all } = this;
    for (let i = 0; i < all.length; i++) if (all[i].face === face) return all[i];
    refuse(call, name, "a Column from this scene's column()", face);
  }

  /** `scene.column`. `length` is that of the views. */
  open(name: unknown, given: unknown, length: number): Column {
    if (typeof name !== "string" || name.length > MAX_COLUMN_NAME)
      refuse("column", "name", `a string of up to ${MAX_COLUMN_NAME} characters`, name);
    // By name, so that the types of another realm will do.
    const type = COLUMN_TYPES.find(
      (each) => typeof given === "function" && each.name === given.name,
    );
    if (type === undefined)
      refuse("column", "the type", "a typed array class of numbers, such as Float32Array", given);
    this.addMissing("column", [[name, type]], length);
    const column = this.find(name) as UserColumn;
    if (column.type !== type)
      refuse("column", `the type of "${name}"`, `${column.type.name}, as before`, type.name);
    return column.face;
  }

  /** Adds those of these columns that the scene lacks, or none if memory runs out. */
  addMissing(call: string, wanted: [string, ArrayType<ColumnValues>][], length: number): void {
    const added = wanted
      .filter(([name]) => !this.find(name))
      .map(([name, type]) => columnOf(name, type, this.#allocate(call, type, length)));
    for (const column of added) this.all.push(column);
  }

  #allocate(call: string, type: ArrayType<ColumnValues>, length: number): ColumnValues {
    const values = this.#areFull ? this.#cut(call, type) : allocateValues(call, type, length);
    this.buffers.add(values.buffer);
    return values;
  }

  #cut(call: string, type: ArrayType<ColumnValues>): ColumnValues {
    const byteLength = FULL_LENGTH * type.BYTES_PER_ELEMENT;
    if (!this.#slab || this.#slabUsed + byteLength > SLAB_BYTES) {
      const where = `${call}, in a scene with no capacity`;
      this.#slab = allocateValues(where, Uint8Array, SLAB_BYTES).buffer;
      this.#slabUsed = 0;
    }
    this.#slabUsed += byteLength;
    return new type(this.#slab, this.#slabUsed - byteLength, MAX_CAPACITY + 1);
  }

  /** Moves every column to a longer array, or none if memory runs out. */
  grow(call: string, length: number): void {
    if (this.#areFull) return;
    const grown = this.all.map(({ type }) => this.#allocate(call, type, length));
    this.all.forEach((column, i) => {
      grown[i].set(column.values);
      column.values = grown[i];
    });
  }

  dispose(): void {
    for (const column of this.all) column.values = new column.type(0);
    this.#slab = undefined;
  }
}

type Indices = Int32Array | Uint32Array;

// These three are the same on purpose. V8 compiles a loop for the types of array that it has seen: two types
// double its time, and five make it forty times as long.

function gatherSigned(
  out: ColumnValues,
  values: ColumnValues,
  indices: Indices,
  end: number,
): void {
  for (let i = 0; i < end; i += 4) {
    const a = values[indices[i]];
    const b = values[indices[i + 1]];
    const c = values[indices[i + 2]];
    const d = values[indices[i + 3]];
    out[i] = a;
    out[i + 1] = b;
    out[i + 2] = c;
    out[i + 3] = d;
  }
}

function gatherUnsigned(
  out: ColumnValues,
  values: ColumnValues,
  indices: Indices,
  end: number,
): void {
  for (let i = 0; i < end; i += 4) {
    const a = values[indices[i]];
    const b = values[indices[i + 1]];
    const c = values[indices[i + 2]];
    const d = values[indices[i + 3]];
    out[i] = a;
    out[i + 1] = b;
    out[i + 2] = c;
    out[i + 3] = d;
  }
}

function gatherFloats(
  out: ColumnValues,
  values: ColumnValues,
  indices: Indices,
  end: number,
): void {
  for (let i = 0; i < end; i += 4) {
    const a = values[indices[i]];
    const b = values[indices[i + 1]];
    const c = values[indices[i + 2]];
    const d = values[indices[i + 3]];
    out[i] = a;
    out[i + 1] = b;
    out[i + 2] = c;
    out[i + 3] = d;
  }
}

/** An index of −1 gives NaN, or 0 if `out` holds integers. */
export function gatherValues(out: ColumnValues, values: ColumnValues, indices: Indices): void {
  const { length } = indices;
  const initial = values.constructor.name[0];
  let i = length & ~3;
  (initial === "I" ? gatherSigned : initial === "U" ? gatherUnsigned : gatherFloats)(
    out,
    values,
    indices,
    i,
  );
  for (; i < length; i++) out[i] = values[indices[i]];
}
