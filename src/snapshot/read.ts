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
import * as F from "./format.js";
import { damaged, reject, type Sections } from "./format.js";
import { readFormat1 } from "./format1.js";
import type { Header } from "./header.js";
import { readRigs } from "./rigs.js";

function readFormat2(header: Header): Sections {
  const { buffer, byteOffset, length: fileLength } = header.bytes;
  const end = byteOffset + fileLength - F.CHECKSUM_BYTES;
  const sections: Sections = new Map();
  for (let offset = byteOffset + F.HEADER_BYTES; offset < end;) {
    const nameStart = offset + F.ALIGNMENT;
    if (nameStart > end) damaged(header, `${end - offset} bytes are left over`);
    const [sizes, length] = new Uint32Array(buffer, offset, 2);
    const type = COLUMN_TYPES[sizes >>> 16];
    const start = nameStart + F.padded(2 * (sizes & 0xffff));
    offset = start + F.padded(length * type?.BYTES_PER_ELEMENT);
    if (!(offset <= end)) damaged(header, `a section cannot have ${length} entries of its type`);
    const name = F.textOf(new Uint16Array(buffer, nameStart, sizes & 0xffff));
    if (sections.has(name)) damaged(header, `${name} comes twice`);
    sections.set(name, new type(buffer, start, length));
  }
  return sections;
}

export class Snapshot {
  readonly call: string;
  readonly slotCount: number;
  readonly arrivalClock: number;
  readonly sections: Sections;
  /** Those that `take` has not been asked for. */
  readonly unchecked: Sections;
  /** The live nodes, each after its parent and after its earlier siblings; and their parents. */
  readonly nodes: Int32Array;
  readonly parents: Int32Array;
  /** 1 for each live slot. */
  readonly live: Uint8Array;
  names = [""];
  rigs: SavedRig[] = [];

  constructor(header: Header) {
    this.sections = (header.version === 1 ? readFormat1 : readFormat2)(header);
    this.unchecked = new Map(this.sections);
    ({ call: this.call, slotCount: this.slotCount, arrivalClock: this.arrivalClock } = header);
    [this.nodes, this.parents] = ["nodes", "parents"].map(
      (name) =>
        this.take(name, Int32Array, header.liveCount) ?? damaged(this, `${name} is missing`),
    ) as Int32Array[];
    this.live = new Uint8Array(header.slotCount);
  }

  /** Checks a section, if it is there. Without `lengths`, any will do. Without a `type`, too. */
  take(name: string, type: unknown, ...lengths: number[]): ColumnValues | undefined {
    const values = this.unchecked.get(name);
    this.unchecked.delete(name);
    if (values === undefined) return undefined;
    if (type && values.constructor !== type) damaged(this, `${name} has the wrong type`);
    if (lengths.length > 0 && !lengths.includes(values.length))
      damaged(this, `${name} cannot have ${values.length} entries`);
    return values;
  }
}

/** Sets `live` to 1 for each of `nodes`. Returns the position of the first bad entry, or −1. */
function findMisplaced(nodes: Int32Array, parents: Int32Array, live: Uint8Array): number {
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    const parent = parents[i];
    // A slot that is out of range reads `undefined`.
    if (live[node] !== 0 || (parent !== -1 && live[parent] !== 1)) return i;
    live[node] = 1;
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

function checkGenerations(snapshot: Snapshot): void {
  const { slotCount, live } = snapshot;
  const runs = snapshot.take("generationRuns", Int32Array);
  const each = runs ? undefined : snapshot.take("generations", undefined, slotCount);
  const values = runs ?? each ?? damaged(snapshot, "the generations are missing");
  if (values[0] !== 0) damaged(snapshot, "the root's handle has changed");
  let start = 0;
  for (let i = 0; i < values.length; i += runs ? 2 : 1) {
    const value = values[i];
    const end = runs ? runs[i + 1] : i + 1;
    const isGood =
      (value | 0) === value &&
      value >= 0 &&
      (value < RETIRED || !live.subarray(start, end).includes(1));
    if (!isGood || !(end > start)) damaged(snapshot, `slot ${start} has generation ${value}`);
    start = end;
  }
  if (start !== slotCount)
    damaged(snapshot, `the generations cannot have ${values.at(-1)} entries`);
}

function checkSwitches(snapshot: Snapshot): void {
  for (const name of Object.keys(SWITCHES)) {
    const nodes = snapshot.take(name, Int32Array) ?? [];
    for (let i = 0; i < nodes.length; i++) {
      if (snapshot.live[nodes[i]] !== 1 || (i > 0 && nodes[i] <= nodes[i - 1]))
        damaged(snapshot, `${name} lists slot ${nodes[i]}`);
    }
  }
}

function readNames(snapshot: Snapshot): string[] {
  const units = snapshot.take("names", Uint16Array) as Uint16Array | undefined;
  const names = units ? F.parseJson(units) : [""];
  const areStrings = Array.isArray(names) && names.every((name) => typeof name === "string");
  if (areStrings && names[0] === "" && new Set(names).size === names.length) return names;
  damaged(snapshot, "the names are not a list of different strings");
}

/** Whether entry `i` of a section may be this. */
type Rule = (value: number, i: number) => boolean;

/** Columns that have views may hold anything, as they may in a scene. */
function ruleFor({ name, row, width }: Saved, snapshot: Snapshot): Rule | undefined {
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

function checkColumns(store: Store, snapshot: Snapshot): void {
  for (const column of savedColumns(store)) {
    const { name, width, listedIn } = column;
    const count = (listedIn ? snapshot.sections.get(listedIn) : snapshot.nodes)?.length ?? 0;
    const type = column.values.constructor;
    const values = snapshot.take(name, type, count * width, width > 1 ? NaN : 1);
    if (!values && width > 1 && count > 0) damaged(snapshot, `${name} is missing`);
    const isGood = values && ruleFor(column, snapshot);
    for (let i = 0; isGood && i < values.length; i++)
      if (!isGood(values[i], i)) damaged(snapshot, `${name} has the impossible value ${values[i]}`);
  }
}

/** What is left once all else has been taken. */
function checkUserColumns(store: Store, snapshot: Snapshot): void {
  for (const name of snapshot.unchecked.keys()) {
    if (!name.startsWith(F.USER_COLUMN)) {
      const shown = JSON.stringify(name.slice(0, 40));
      const problem = `the snapshot has a section that this package does not know, ${shown}`;
      reject(snapshot, problem, "upgrade worldmatrix");
    }
    const type = snapshot.take(name, undefined, snapshot.nodes.length, 1)?.constructor;
    const ours = store.userColumns.find(name.slice(F.USER_COLUMN.length));
    if (!ours || ours.type === type) continue;
    const problem = `the snapshot's column "${ours.name}" is a ${type?.name}, and the scene's a ${ours.type.name}`;
    reject(snapshot, problem, "create it with the same type");
  }
}

export function readSnapshot(store: Store, header: Header): Snapshot {
  const { call, bytes, convention, space, rotationMode, slotCount } = header;
  const stored = new Uint32Array(bytes.slice(-F.CHECKSUM_BYTES).buffer)[0];
  if (stored !== F.checksum(store, bytes)) damaged(header, "a wrong checksum");
  if (convention !== store.settings.convention || (space === "3d") !== store.is3d) {
    const problem = `the snapshot is of a '${space}' scene with the '${convention}' convention`;
    reject(
      header,
      problem,
      "open it in a scene with those options, as Scene.fromSnapshot(bytes) does",
    );
  }
  if ((rotationMode === "quaternion") !== store.settings.usesQuaternions) {
    const problem = `the snapshot is of a scene in '${rotationMode}' mode`;
    reject(header, problem, `open it with rotationMode: '${rotationMode}'`);
  }
  if (slotCount < 1 || slotCount > MAX_CAPACITY + 1) damaged(header, `${slotCount} slots`);

  const snapshot = new Snapshot(header);
  const { arrivalClock } = snapshot;
  // One edit may take the clock two past the point at which the next winds it back.
  if (arrivalClock > MAX_ARRIVAL + 2) damaged(header, `the arrival clock is ${arrivalClock}`);
  snapshot.names = readNames(snapshot);
  checkTree(snapshot);
  checkGenerations(snapshot);
  checkSwitches(snapshot);
  snapshot.rigs = readRigs(call, snapshot.take.bind(snapshot), snapshot.live);
  checkColumns(store, snapshot);
  checkUserColumns(store, snapshot);
  checkArrivals(store, snapshot);
  return snapshot;
}
