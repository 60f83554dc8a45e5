// Turns bytes into checked arrays, without touching the scene.

import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import type { Column, ColumnType } from "../store/layout.js";
import { RETIRED } from "../store/slots.js";
import { MAX_CAPACITY, type Store } from "../store/store.js";
import type { Convention, Space } from "../types.js";
import {
  ALIGNMENT,
  checksum,
  CHECKSUM_BYTES,
  CONVENTIONS,
  HEADER,
  MAGIC,
  padded,
  slotArrayNames,
  STATE_HIDDEN,
  STATE_IGNORES_ANCHOR,
  VERSION,
} from "./format.js";

/** Leaves room for more changes of zIndex than a game could make. */
const MAX_ARRIVAL_CLOCK = 2 ** 52;

export interface Header {
  call: string;
  bytes: Uint8Array;
  convention: Convention;
  space: Space;
  slotCount: number;
  liveCount: number;
  arrivalClock: number;
}

export interface Snapshot extends Pick<Header, "call" | "slotCount" | "arrivalClock"> {
  parent: Int32Array;
  /** The live nodes, each after its parent and after its earlier siblings. */
  nodes: Int32Array;
  state: Uint8Array;
  slotArrays: Record<ReturnType<typeof slotArrayNames>[number], Column>;
  additionalIndices: Int32Array;
  additionalMatrices: Float32Array;
}

function reject(call: string, problem: string, remedy: string): never {
  throw new SceneError("BAD_SNAPSHOT", `${call}: ${problem}; ${remedy}`);
}

function damaged({ call }: { call: string }, problem: string): never {
  reject(
    call,
    `the snapshot is damaged (${problem})`,
    "pass the whole, unchanged bytes of snapshot()",
  );
}

function asBytes(call: string, source: unknown): Uint8Array {
  // A buffer that has been transferred away has no length, and cannot be viewed.
  if (ArrayBuffer.isView(source)) {
    if (source.buffer.byteLength === 0) return new Uint8Array(0);
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (!Object.prototype.toString.call(source).endsWith("ArrayBuffer]")) {
    refuse(call, "the snapshot", "a Uint8Array or an ArrayBuffer", source);
  }
  const buffer = source as ArrayBuffer;
  return buffer.byteLength === 0 ? new Uint8Array(0) : new Uint8Array(buffer);
}

export function readHeader(call: string, source: unknown): Header {
  const bytes = asBytes(call, source);
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length >= 4 && data.getUint32(HEADER.magic, true) !== MAGIC) {
    reject(call, "these bytes are not a worldmatrix snapshot", "pass the bytes of snapshot()");
  }
  if (bytes.length < HEADER.end + CHECKSUM_BYTES) damaged({ call }, `only ${bytes.length} bytes`);
  const version = data.getUint32(HEADER.version, true);
  if (version > VERSION) {
    const problem = `the snapshot has format ${version}, and this package reads up to ${VERSION}`;
    reject(call, problem, "upgrade worldmatrix");
  }
  const byteLength = data.getUint32(HEADER.byteLength, true);
  if (byteLength !== bytes.length) damaged({ call }, `${bytes.length} bytes of ${byteLength}`);

  const dimensions = data.getUint16(HEADER.dimensions, true);
  const convention = CONVENTIONS[data.getUint16(HEADER.convention, true)] as Convention | undefined;
  if (version === 0 || convention === undefined || (dimensions !== 2 && dimensions !== 3)) {
    damaged({ call }, "an unknown format, space or convention");
  }
  return {
    call,
    bytes,
    convention,
    space: dimensions === 3 ? "3d" : "2d",
    slotCount: data.getUint32(HEADER.slotCount, true),
    liveCount: data.getUint32(HEADER.liveCount, true),
    arrivalClock: data.getFloat64(HEADER.arrivalClock, true),
  };
}

function readArrays(store: Store, header: Header): Snapshot {
  const { slotCount, liveCount } = header;
  // Typed arrays need alignment, and what has been checked must not be changed by another thread.
  const usable =
    header.bytes.byteOffset % ALIGNMENT === 0 && header.bytes.buffer instanceof ArrayBuffer;
  const bytes = (usable ? header.bytes : header.bytes.slice()) as Uint8Array<ArrayBuffer>;
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = bytes.length - CHECKSUM_BYTES;
  let offset: number = HEADER.end;

  const next = <T>(name: string, type: ColumnType<T>, ...lengths: number[]): T => {
    const start = offset + ALIGNMENT;
    if (start > end) damaged(header, `${name} is missing`);
    const length = data.getUint32(offset, true) + data.getUint32(offset + 4, true) * 2 ** 32;
    offset = start + padded(length * type.BYTES_PER_ELEMENT);
    if (offset > end || (lengths.length > 0 && !lengths.includes(length))) {
      damaged(header, `${name} cannot have ${length} entries`);
    }
    return new type(bytes.buffer, bytes.byteOffset + start, length);
  };

  const parent = next<Int32Array>("parent", Int32Array, slotCount);
  const nodes = next<Int32Array>("nodes", Int32Array, liveCount);
  const state = next<Uint8Array>("state", Uint8Array, 1, slotCount);
  const slotArrays = {} as Snapshot["slotArrays"];
  for (const name of slotArrayNames(store.is3d)) {
    const wide = name === "arrival" || name === "split";
    const type = name === "generation" ? Int32Array : wide ? Float64Array : Float32Array;
    slotArrays[name] = next<Column>(name, type, 1, slotCount);
  }
  const additionalIndices = next<Int32Array>("additionalIndices", Int32Array);
  const floats = additionalIndices.length * store.matrixLength;
  const additionalMatrices = next<Float32Array>("additionalMatrices", Float32Array, floats);
  if (offset !== end) damaged(header, `${end - offset} bytes are left over`);
  // Spreading the header would give each result a new shape, which deoptimizes every loop over it.
  const { call, arrivalClock } = header;
  return {
    call,
    slotCount,
    arrivalClock,
    parent,
    nodes,
    state,
    slotArrays,
    additionalIndices,
    additionalMatrices,
  };
}

/** Sets `live` to 1 for each of `nodes`. Returns the position of the first bad entry, or −1. */
function findMisplaced(nodes: Int32Array, parent: Int32Array, live: Uint8Array): number {
  for (let i = 0; i < nodes.length; i++) {
    const index = nodes[i];
    if (index < 0 || index >= live.length || live[index] !== 0) return i;
    const above = parent[index];
    if (above !== -1 && (above < 0 || above >= live.length || live[above] === 0)) return i;
    live[index] = 1;
  }
  return -1;
}

/** Returns a 1 for each live slot. A list with parents first cannot hold a cycle. */
function checkTree(snapshot: Snapshot): Uint8Array {
  const { parent, nodes, slotCount } = snapshot;
  const live = new Uint8Array(slotCount);
  if (nodes[0] !== 0) damaged(snapshot, "the root is not the first node");
  const position = findMisplaced(nodes, parent, live);
  if (position >= 0) {
    const index = nodes[position];
    if (live[index] !== 0) damaged(snapshot, `node ${index} is out of range, or listed twice`);
    damaged(snapshot, `the parent of node ${index}, ${parent[index]}, is missing or below it`);
  }
  const stray = nodes.length < slotCount ? findFreeChild(parent, live) : -1;
  if (stray >= 0) damaged(snapshot, `free slot ${stray} has a parent`);
  return live;
}

function findFreeChild(parent: Int32Array, live: Uint8Array): number {
  for (let index = 0; index < live.length; index++) {
    if (live[index] === 0 && parent[index] !== -1) return index;
  }
  return -1;
}

function checkGenerations(snapshot: Snapshot, live: Uint8Array): void {
  const { generation } = snapshot.slotArrays;
  if (generation[0] !== 0) damaged(snapshot, "the root's handle has changed");
  for (let index = 1; index < generation.length; index++) {
    const value = generation[index];
    if (value < 0 || (value === RETIRED && live[index] !== 0)) {
      damaged(snapshot, `slot ${index} has generation ${value}`);
    }
  }
}

/** The inputs that have views may hold anything, as they may in a scene. The rest may not. */
function checkValues(snapshot: Snapshot): void {
  const { state, arrivalClock } = snapshot;
  const { zIndex, arrival, split } = snapshot.slotArrays;
  const bad = (name: string, index: number): never =>
    damaged(snapshot, `${name} has an impossible value for slot ${index}`);
  if (!Number.isInteger(arrivalClock) || arrivalClock < 0 || arrivalClock > MAX_ARRIVAL_CLOCK) {
    damaged(snapshot, `the arrival clock is ${arrivalClock}`);
  }
  for (let i = 0; i < state.length; i++) {
    if (state[i] & ~(STATE_HIDDEN | STATE_IGNORES_ANCHOR)) bad("state", i);
  }
  for (let i = 0; i < zIndex.length; i++) if (!Number.isFinite(zIndex[i])) bad("zIndex", i);
  for (let i = 0; i < split.length; i++) if (!Number.isFinite(split[i])) bad("split", i);
  for (let i = 0; i < arrival.length; i++) {
    if (!Number.isInteger(arrival[i]) || Math.abs(arrival[i]) > arrivalClock) bad("arrival", i);
  }
}

function checkAdditional(snapshot: Snapshot, live: Uint8Array, is3d: boolean): void {
  snapshot.additionalIndices.forEach((index, i, indices) => {
    if (live[index] !== 1 || (i > 0 && index <= indices[i - 1])) {
      damaged(snapshot, `an additionalTransform belongs to slot ${index}`);
    }
  });
  snapshot.additionalMatrices.forEach((value, i) => {
    const inLastRow = is3d && i % 4 === 3;
    if (inLastRow ? value !== +(i % 16 === 15) : !Number.isFinite(value)) {
      damaged(snapshot, "an additionalTransform is not finite and affine");
    }
  });
}

export function readSnapshot(store: Store, header: Header): Snapshot {
  const { call, bytes, convention, space, slotCount } = header;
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
  if (slotCount < 1 || slotCount > MAX_CAPACITY + 1) damaged(header, `${slotCount} slots`);

  const snapshot = readArrays(store, header);
  const live = checkTree(snapshot);
  checkGenerations(snapshot, live);
  checkValues(snapshot);
  checkAdditional(snapshot, live, store.is3d);
  return snapshot;
}
