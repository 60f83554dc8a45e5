// Writes format 2.

import { ALIVE, ARRIVAL_CLOCK, USES_NAMES } from "../../assembly/abi/constants.js";
import { refuse } from "../checks.js";
import { outOfMemory } from "../kernel/instance.js";
import { type ArrayType, type Storage, SWITCHES } from "../schema/columns.js";
import { isUniform } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { COLUMN_TYPES } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";
import { type Saved, savedColumns } from "./contents.js";
import {
  ALIGNMENT,
  bytesOf,
  checksum,
  CHECKSUM_BYTES,
  CONVENTIONS,
  HEADER,
  MAGIC,
  padded,
  unitsOf,
  USER_COLUMN,
  VERSION,
} from "./format.js";
import { rigSections } from "./rigs.js";

/** Most sections are gathered in the kernel's shared space, so only one exists at a time. */
interface Section {
  name: string;
  byteLength: number;
  gather(): ColumnValues;
}

function section(name: string, values: ColumnValues): Section {
  return { name, byteLength: values.byteLength, gather: () => values };
}

function listFlagged(store: Store, column: Uint8Array, mask: number, value: number): Int32Array {
  const { list } = store.shared;
  return list.subarray(
    0,
    store.kernel.listFlagged(column.byteOffset, mask, value, store.slots.count, list.byteOffset),
  );
}

function treeSections(store: Store): Section[] {
  const { kernel, shared } = store;
  const { liveCount } = store.slots;
  // Nothing else in a snapshot uses `work`.
  kernel.listNodes(store.slots.count);
  const gather = (): Int32Array => {
    kernel.gatherWords(
      shared.work.byteOffset,
      liveCount,
      store.columns.parent.byteOffset,
      shared.list.byteOffset,
    );
    return shared.list.subarray(0, liveCount);
  };
  return [
    section("nodes", shared.work.subarray(0, liveCount)),
    { name: "parents", byteLength: 4 * liveCount, gather },
  ];
}

/** Every slot has a generation, free or not. They are stored as runs where that is shorter. */
function generationSections(store: Store): Section[] {
  const { count } = store.slots;
  const generation = store.columns.generation.subarray(0, count);
  let runs = 1;
  let bits = 0;
  for (let slot = isUniform(store.kernel, generation, count) ? count : 1; slot < count; slot++) {
    runs += +(generation[slot] !== generation[slot - 1]);
    bits |= generation[slot];
  }
  const type = bits < 2 ** 8 ? Uint8Array : bits < 2 ** 16 ? Uint16Array : Int32Array;
  if (runs > 1 && 8 * runs > count * type.BYTES_PER_ELEMENT)
    return [section("generations", new type(generation))];
  const pairs = new Int32Array(2 * runs);
  for (let slot = runs > 1 ? 1 : count, pair = 0; slot <= count; slot++) {
    if (slot < count && generation[slot] === generation[slot - 1]) continue;
    pairs[pair++] = generation[slot - 1];
    pairs[pair++] = slot;
  }
  return [section("generationRuns", pairs)];
}

function packed(store: Store, { values, width, flag }: Saved): Storage {
  const { count } = store.slots;
  if (flag === ALIVE && store.slots.liveCount === count) return values.subarray(0, count * width);
  const { buffer, byteOffset } = store.shared.bulk;
  const size = values.BYTES_PER_ELEMENT;
  const bytes = store.kernel.packColumn(values.byteOffset, size * width, flag, count, byteOffset);
  return new (values.constructor as ArrayType)(buffer as ArrayBuffer, byteOffset, bytes / size);
}

/** A column of one value is stored as that value, and one of defaults not at all. */
function columnSections(store: Store, column: Saved): Section[] {
  const { name, values, width, flag, initial } = column;
  const isPlainlyUniform = flag === ALIVE && isUniform(store.kernel, values, store.slots.count);
  const entries = isPlainlyUniform ? values.subarray(0, 1) : packed(store, column);
  if (entries.length === 0) return [];
  if (width > 1 || !isUniform(store.kernel, entries, entries.length)) {
    return [{ name, byteLength: entries.byteLength, gather: () => packed(store, column) }];
  }
  return Object.is(entries[0], initial) ? [] : [section(name, entries.slice(0, 1))];
}

function nameSections(store: Store, column: Saved): Section[] {
  const ids = packed(store, column).slice() as Int32Array;
  const { strings } = store.names.compacted(ids);
  return strings.length === 1
    ? []
    : [section("name", ids), section("names", unitsOf(JSON.stringify(strings)))];
}

function userSections(store: Store): Section[] {
  const { all } = store.userColumns;
  const live =
    all.length > 0 &&
    store.slots.liveCount < store.slots.count &&
    listFlagged(store, store.columns.flags, ALIVE, ALIVE);
  return all
    .map(({ name, type, values }) => {
      const entries = live ? new type(live.length) : values.subarray(0, store.slots.liveCount);
      for (let i = 0; live && i < live.length; i++) entries[i] = values[live[i]];
      let same = 1;
      while (same < entries.length && Object.is(entries[same], entries[0])) same++;
      return section(
        USER_COLUMN + name,
        same === entries.length ? entries.subarray(0, 1) : entries,
      );
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function collectSections(store: Store): Section[] {
  const sections = [...treeSections(store), ...generationSections(store)];
  for (const [name, { column, mask, value = mask, feature = 0 }] of Object.entries(SWITCHES)) {
    const nodes =
      feature & ~store.features ? [] : listFlagged(store, store.columns[column], mask, value);
    if (nodes.length > 0) sections.push(section(name, nodes.slice() as Int32Array));
  }
  for (const column of savedColumns(store)) {
    const { feature, listedIn } = column;
    if (feature & ~store.features || (listedIn && !sections.some(({ name }) => name === listedIn)))
      continue;
    sections.push(...(feature === USES_NAMES ? nameSections : columnSections)(store, column));
  }
  return [
    ...sections,
    ...userSections(store),
    ...rigSections(store).map((each) => section(...each)),
  ];
}

function allocate(store: Store, byteLength: number, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  if (reuse !== undefined) {
    const isBuffer = Object.prototype.toString.call(reuse) === "[object ArrayBuffer]";
    const isOurs =
      reuse === store.floats.buffer ||
      store.userColumns.all.some(({ values }) => values.buffer === reuse);
    if (!isBuffer || isOurs)
      refuse("snapshot", "reuse", "an ArrayBuffer, such as that of an earlier snapshot", reuse);
    if (reuse.byteLength >= byteLength) return new Uint8Array(reuse, 0, byteLength);
  }
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw outOfMemory("snapshot", byteLength, cause);
  }
}

/** Writes `values` and its padding. Returns the offset after them. */
function put(bytes: Uint8Array, offset: number, values: ColumnValues): number {
  const end = offset + padded(values.byteLength);
  bytes.set(bytesOf(values), offset);
  bytes.fill(0, offset + values.byteLength, end);
  return end;
}

export function writeSnapshot(store: Store, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  const sections = collectSections(store);
  const size = sections.reduce(
    (sum, { name, byteLength }) => sum + ALIGNMENT + padded(2 * name.length) + padded(byteLength),
    0,
  );
  const bytes = allocate(store, HEADER.end + size + CHECKSUM_BYTES, reuse);
  const data = new DataView(bytes.buffer);
  data.setUint32(HEADER.magic, MAGIC, true);
  data.setUint32(HEADER.version, VERSION, true);
  data.setUint32(HEADER.byteLength, bytes.length, true);
  data.setUint16(HEADER.dimensions, store.is3d ? 3 : 2, true);
  data.setUint16(HEADER.convention, CONVENTIONS.indexOf(store.settings.convention), true);
  data.setUint32(HEADER.slotCount, store.slots.count, true);
  data.setUint32(HEADER.liveCount, store.slots.liveCount, true);
  data.setUint32(HEADER.arrivalClock, store.columns.state[ARRIVAL_CLOCK], true);
  data.setUint32(HEADER.rotationMode, +store.settings.usesQuaternions, true);

  let offset: number = HEADER.end;
  for (const { name, gather } of sections) {
    const values = gather();
    data.setUint16(offset, name.length, true);
    data.setUint16(offset + 2, COLUMN_TYPES.indexOf(values.constructor as ArrayType), true);
    data.setUint32(offset + 4, values.length, true);
    offset = put(bytes, put(bytes, offset + ALIGNMENT, unitsOf(name)), values);
  }
  data.setUint32(offset, checksum(store, bytes), true);
  return bytes;
}
