// Writes format 2.

import { USES_NAMES } from "../../assembly/abi/constants.js";
import { refuse } from "../checks.js";
import { type ArrayType, SWITCHES } from "../schema/columns.js";
import { isUniform } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { allocateValues, COLUMN_TYPES } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";
import { areAlike, listFlagged, savedColumns, transfer } from "./contents.js";
import * as F from "./format.js";
import { headerOf } from "./header.js";
import { rigSections } from "./rigs.js";

/** All of `values`, or with `nodes` just theirs, `width` for each. */
type Section = [name: string, values: ColumnValues, nodes?: Int32Array, width?: number];

/** Every slot has a generation, free or not. They are stored as runs where that is shorter. */
function generationSection({ columns, kernel, slots: { count } }: Store): Section {
  const generation = columns.generation.subarray(0, count);
  let runs = 1;
  let bits = 0;
  for (let slot = isUniform(kernel, generation, count) ? count : 1; slot < count; slot++) {
    runs += +(generation[slot] !== generation[slot - 1]);
    bits |= generation[slot];
  }
  const type = bits < 2 ** 8 ? Uint8Array : bits < 2 ** 16 ? Uint16Array : Int32Array;
  if (runs > 1 && 8 * runs > count * type.BYTES_PER_ELEMENT)
    return ["generations", new type(generation)];
  const pairs = new Int32Array(2 * runs);
  for (let slot = runs > 1 ? 1 : count, pair = 0; slot <= count; slot++) {
    if (slot < count && generation[slot] === generation[slot - 1]) continue;
    pairs[pair++] = generation[slot - 1];
    pairs[pair++] = slot;
  }
  return ["generationRuns", pairs];
}

/** A column of one value is stored as that value. */
function columnSection(
  name: string,
  values: ColumnValues,
  nodes: Int32Array,
  isAlike = false,
): Section {
  isAlike ||= areAlike(values, nodes);
  return isAlike ? [name, values.subarray(nodes[0], nodes[0] + 1)] : [name, values, nodes];
}

function nameSections({ columns, names }: Store, live: Int32Array): Section[] {
  const ids = new Int32Array(live.length);
  transfer(columns.name, ids, live, true);
  const { strings } = names.compacted(ids);
  const text: Section = ["names", F.unitsOf(JSON.stringify(strings))];
  return strings.length === 1 ? [] : [["name", ids], text];
}

/** Some of these lie in the kernel's shared space. */
function collectSections(store: Store): Section[] {
  const { columns, kernel, shared, slots } = store;
  // First, since a rig may use that space too.
  const rigs = rigSections(store);
  const nodes = shared.work.subarray(0, slots.liveCount);
  const parents = new Int32Array(nodes.buffer, shared.bulk.byteOffset, nodes.length);
  kernel.listNodes(slots.count);
  kernel.gatherWords(nodes.byteOffset, nodes.length, columns.parent.byteOffset, parents.byteOffset);

  const lists = new Map<string, Int32Array>();
  for (const [name, { column, mask, value, feature = 0 }] of Object.entries(SWITCHES)) {
    const listed = !(feature & ~store.features) && listFlagged(store, columns[column], mask, value);
    if (listed && listed.length > 0) lists.set(name, listed.slice());
  }
  const sections: Section[] = [
    ["nodes", nodes],
    ["parents", parents],
    generationSection(store),
    ...lists,
  ];

  const live = listFlagged(store);
  for (const { name, values, width, initial, feature, listedIn } of savedColumns(store)) {
    const listed = listedIn ? lists.get(listedIn) : live;
    if (feature & ~store.features || !listed) continue;
    if (feature === USES_NAMES) sections.push(...nameSections(store, live));
    else if (width > 1) sections.push([name, values, listed, width]);
    else {
      const section = columnSection(name, values, listed, isUniform(kernel, values, slots.count));
      // One of defaults is not stored at all.
      if (section[2] || !Object.is(section[1][0], initial)) sections.push(section);
    }
  }
  const own = store.userColumns.all
    .map(({ name, values }) => columnSection(F.USER_COLUMN + name, values, live))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return [...sections, ...own, ...rigs];
}

function allocate(store: Store, byteLength: number, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  if (reuse !== undefined) {
    const isBuffer = Object.prototype.toString.call(reuse) === "[object ArrayBuffer]";
    if (!isBuffer || store.holds(reuse))
      refuse("snapshot", "reuse", "an ArrayBuffer, such as that of an earlier snapshot", reuse);
    if (reuse.byteLength >= byteLength) return new Uint8Array(reuse, 0, byteLength);
  }
  return allocateValues("snapshot", Uint8Array, byteLength);
}

function lengthOf([, values, nodes, width = 1]: Section): number {
  return nodes ? nodes.length * width : values.length;
}

function sizeOf(section: Section): number {
  const [name, { BYTES_PER_ELEMENT: size }] = section;
  return F.ALIGNMENT + F.padded(2 * name.length) + F.padded(size * lengthOf(section));
}

export function writeSnapshot(store: Store, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  const sections = collectSections(store);
  const end = sections.reduce((sum, section) => sum + sizeOf(section), F.HEADER_BYTES);
  const bytes = allocate(store, end + F.CHECKSUM_BYTES, reuse);
  const words = new Uint32Array(bytes.buffer, 0, bytes.length / 4);
  words.set(headerOf(store, bytes.length));

  let offset = F.HEADER_BYTES;
  /** The next array of the file, whose padding is cleared. */
  function next(type: ArrayType<ColumnValues>, length: number): ColumnValues {
    const array = new type(bytes.buffer, offset, length);
    bytes.fill(0, offset + array.byteLength, (offset += F.padded(array.byteLength)));
    return array;
  }
  for (const section of sections) {
    const [name, values, nodes] = section;
    const type = values.constructor as ArrayType;
    next(Uint32Array, 2).set([name.length | (COLUMN_TYPES.indexOf(type) << 16), lengthOf(section)]);
    next(Uint16Array, name.length).set(F.unitsOf(name));
    const start = offset;
    const entries = next(type, lengthOf(section));
    // As bytes: with `entries.set`, snapshots in a row fault in eight times the pages under glibc.
    if (nodes) transfer(values, entries, nodes, true);
    else bytes.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), start);
  }
  words[end / 4] = F.checksum(store, bytes);
  return bytes;
}
