// Turns bytes into checked sections, without touching the scene.

import { MAX_ARRIVAL } from "../../assembly/abi/constants.js";
import { isInRange, SWITCHES } from "../schema/columns.js";
import { RETIRED } from "../store/handles.js";
import { isListWithin } from "../store/lists.js";
import type { SavedRig } from "../store/rigs.js";
import { MAX_CAPACITY } from "../store/slots.js";
import type { Store } from "../store/store.js";
import { COLUMN_TYPES } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";
import { type Saved, savedColumns } from "./contents.js";
import {
  ALIGNMENT,
  checksum,
  CHECKSUM_BYTES,
  damaged,
  HEADER,
  padded,
  parseJson,
  reject,
  type Sections,
  textOf,
  USER_COLUMN,
} from "./format.js";
import { readFormat1 } from "./format1.js";
import type { Header } from "./header.js";
import { readRigs } from "./rigs.js";

export interface Snapshot {
  call: string;
  slotCount: number;
  arrivalClock: number;
  /** The live nodes, each after its parent and after its earlier siblings; and their parents. */
  nodes: Int32Array;
  parents: Int32Array;
  /** 1 for each live slot. */
  live: Uint8Array;
  names: string[];
  rigs: SavedRig[];
  sections: Sections;
}

function readFormat2(header: Header, bytes: Uint8Array<ArrayBuffer>): Sections {
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = bytes.length - CHECKSUM_BYTES;
  const sections: Sections = new Map();
  for (let offset: number = HEADER.end; offset < end;) {
    if (offset + ALIGNMENT > end) damaged(header, `${end - offset} bytes are left over`);
    const nameLength = data.getUint16(offset, true);
    const type = COLUMN_TYPES[data.getUint16(offset + 2, true)];
    const length = data.getUint32(offset + 4, true);
    const nameStart = offset + ALIGNMENT;
    const start = nameStart + padded(2 * nameLength);
    offset = start + padded(length * type?.BYTES_PER_ELEMENT);
    if (!(offset <= end)) damaged(header, `a section cannot have ${length} entries of its type`);
    const name = textOf(new Uint16Array(bytes.buffer, bytes.byteOffset + nameStart, nameLength));
    if (sections.has(name)) damaged(header, `${name} comes twice`);
    sections.set(name, new type(bytes.buffer, bytes.byteOffset + start, length));
  }
  return sections;
}

/** Checks sections one by one, and knows which have not been asked for. */
class Checker {
  readonly call: string;
  readonly unchecked: Sections;

  constructor(call: string, sections: Sections) {
    this.call = call;
    this.unchecked = new Map(sections);
  }

  /** Without `lengths`, any will do. Without a `type`, too. */
  take(name: string, type: unknown, ...lengths: number[]): ColumnValues | undefined {
    const values = this.unchecked.get(name);
    this.unchecked.delete(name);
    if (values === undefined) return undefined;
    if (type && values.constructor !== type) damaged(this, `${name} has the wrong type`);
    if (lengths.length > 0 && !lengths.includes(values.length))
      damaged(this, `${name} cannot have ${values.length} entries`);
    return values;
  }

  need(name: string, length: number): Int32Array {
    return (
      (this.take(name, Int32Array, length) as Int32Array | undefined) ??
      damaged(this, `${name} is missing`)
    );
  }
}

/** Sets `live` to 1 for each of `nodes`. Returns the position of the first bad entry, or −1. */
function findMisplaced(nodes: Int32Array, parents: Int32Array, live: Uint8Array): number {
  for (let i = 0; i < nodes.length; i++) {
    const index = nodes[i];
    const above = parents[i];
    // A slot that is out of range reads `undefined`.
    if (live[index] !== 0 || (above !== -1 && live[above] !== 1)) return i;
    live[index] = 1;
  }
  return -1;
}

/** A list with parents first cannot hold a cycle. */
function checkTree(snapshot: Snapshot): void {
  const { parents, nodes, live } = snapshot;
  if (nodes[0] !== 0) damaged(snapshot, "the root is not the first node");
  const position = findMisplaced(nodes, parents, live);
  if (position < 0) return;
  const index = nodes[position];
  if (live[index] !== 0) damaged(snapshot, `node ${index} is out of range, or listed twice`);
  damaged(snapshot, `the parent of node ${index}, ${parents[position]}, is missing or below it`);
}

function checkGenerations(checker: Checker, { slotCount, live }: Snapshot): void {
  const runs = checker.take("generationRuns", Int32Array);
  const each = runs ? undefined : checker.take("generations", undefined, slotCount);
  const values = runs ?? each ?? damaged(checker, "the generations are missing");
  if (values[0] !== 0) damaged(checker, "the root's handle has changed");
  let start = 0;
  for (let i = 0; i < values.length; i += runs ? 2 : 1) {
    const value = values[i];
    const end = runs ? runs[i + 1] : i + 1;
    const isGood =
      (value | 0) === value &&
      value >= 0 &&
      (value < RETIRED || !live.subarray(start, end).includes(1));
    if (!isGood || !(end > start)) damaged(checker, `slot ${start} has generation ${value}`);
    start = end;
  }
  if (start !== slotCount) damaged(checker, `the generations cannot have ${start} entries`);
}

function checkSwitches(checker: Checker, { live }: Snapshot): void {
  for (const name of Object.keys(SWITCHES)) {
    const nodes = checker.take(name, Int32Array) ?? [];
    for (let i = 0; i < nodes.length; i++) {
      if (live[nodes[i]] !== 1 || (i > 0 && nodes[i] <= nodes[i - 1]))
        damaged(checker, `${name} lists slot ${nodes[i]}`);
    }
  }
}

function readNames(checker: Checker): string[] {
  const units = checker.take("names", Uint16Array) as Uint16Array | undefined;
  const names = units ? parseJson(units) : [""];
  const isGood =
    Array.isArray(names) &&
    names[0] === "" &&
    names.every((name) => typeof name === "string") &&
    new Set(names).size === names.length;
  return isGood
    ? (names as string[])
    : damaged(checker, "the names are not a list of different strings");
}

/** What entry `i` of a section may be. Columns that have views may hold anything, as they may in a scene. */
function ruleFor(
  { name, row, width }: Saved,
  snapshot: Snapshot,
): ((value: number, i: number) => boolean) | undefined {
  const { names, live } = snapshot;
  if (row.marks || name === "alpha" || name === "tint" || name === "arrival") return undefined;
  if (name === "name") return (value) => value >= 0 && value < names.length;
  if (name === "member") {
    const isUniform = snapshot.sections.get(name)?.length === 1;
    let slot = isUniform ? live.lastIndexOf(1) - 1 : -1;
    return (value) => {
      while (live[++slot] === 0);
      return slot + value <= live.length;
    };
  }
  if (width === 16)
    return (value, i) => (i % 4 === 3 ? value === +(i % 16 === 15) : Number.isFinite(value));
  return (value) => isInRange(row.prop ?? "finite", value);
}

/** Apart from the other rules, since most scenes have this section and a call for each entry is slow. */
function checkArrivals(store: Store, { call, sections, arrivalClock }: Snapshot): void {
  const arrivals = sections.get("arrival") as Int32Array | undefined;
  if (!arrivals || isListWithin(store, arrivals, -arrivalClock, arrivalClock)) return;
  const bad = arrivals.find((arrival) => Math.abs(arrival) > arrivalClock);
  damaged({ call }, `an arrival of ${bad} is in the future`);
}

function checkColumns(store: Store, checker: Checker, snapshot: Snapshot): void {
  const liveCount = snapshot.nodes.length;
  for (const column of savedColumns(store)) {
    const { name, width, listedIn } = column;
    const count = listedIn ? (snapshot.sections.get(listedIn)?.length ?? 0) : liveCount;
    const values = checker.take(
      name,
      column.values.constructor,
      count * width,
      width > 1 ? NaN : 1,
    );
    if (!values && width > 1 && count > 0) damaged(checker, `${name} is missing`);
    const isGood = values && ruleFor(column, snapshot);
    for (let i = 0; isGood && i < values.length; i++) {
      if (!isGood(values[i], i)) damaged(checker, `${name} has the impossible value ${values[i]}`);
    }
  }
  for (const name of [...checker.unchecked.keys()]) {
    if (!name.startsWith(USER_COLUMN))
      reject(
        checker.call,
        `the snapshot has a section that this package does not know, ${JSON.stringify(name.slice(0, 40))}`,
        "upgrade worldmatrix",
      );
    const type = checker.take(name, undefined, liveCount, 1)?.constructor;
    const ours = store.userColumns.find(name.slice(USER_COLUMN.length));
    if (ours && ours.type !== type) {
      reject(
        checker.call,
        `the snapshot's column "${ours.name}" is a ${type?.name}, and the scene's a ${ours.type.name}`,
        "create it with the same type",
      );
    }
  }
}

export function readSnapshot(store: Store, header: Header): Snapshot {
  const { call, convention, space, rotationMode, slotCount, liveCount } = header;
  // Typed arrays need alignment, and what has been checked must not be changed by another thread.
  const usable =
    header.bytes.byteOffset % ALIGNMENT === 0 && header.bytes.buffer instanceof ArrayBuffer;
  const bytes = (usable ? header.bytes : header.bytes.slice()) as Uint8Array<ArrayBuffer>;
  const stored = new DataView(bytes.buffer, bytes.byteOffset + bytes.length - CHECKSUM_BYTES);
  if (stored.getUint32(0, true) !== checksum(store, bytes)) damaged(header, "a wrong checksum");
  if (convention !== store.settings.convention || (space === "3d") !== store.is3d) {
    const problem = `the snapshot is of a '${space}' scene with the '${convention}' convention`;
    reject(
      call,
      problem,
      "open it in a scene with those options, as Scene.fromSnapshot(bytes) does",
    );
  }
  if ((rotationMode === "quaternion") !== store.settings.usesQuaternions) {
    reject(
      call,
      `the snapshot is of a scene in '${rotationMode}' mode`,
      `open it with rotationMode: '${rotationMode}'`,
    );
  }
  if (slotCount < 1 || slotCount > MAX_CAPACITY + 1) damaged(header, `${slotCount} slots`);

  const sections = (header.version === 1 ? readFormat1 : readFormat2)(header, bytes);
  const { arrivalClock } = header;
  // One edit may take the clock two past the point at which the next winds it back.
  if (arrivalClock > MAX_ARRIVAL + 2) damaged(header, `the arrival clock is ${arrivalClock}`);
  const checker = new Checker(call, sections);
  const nodes = checker.need("nodes", liveCount);
  const parents = checker.need("parents", liveCount);
  const snapshot: Snapshot = {
    call,
    slotCount,
    arrivalClock,
    nodes,
    parents,
    live: new Uint8Array(slotCount),
    names: readNames(checker),
    rigs: [],
    sections,
  };
  checkTree(snapshot);
  checkGenerations(checker, snapshot);
  checkSwitches(checker, snapshot);
  snapshot.rigs = readRigs(call, checker.take.bind(checker), snapshot.live);
  checkColumns(store, checker, snapshot);
  checkArrivals(store, snapshot);
  return snapshot;
}
