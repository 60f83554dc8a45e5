// The memory layout. The kernel learns every address from here, and nothing else knows one.
//
// Most of this is only reserved: a page becomes resident when it is first written. So zero is the
// default of every optional feature, and a scene that does not use one never writes its column.

import { CHUNK_BYTES, GROUP, SPARSE_SHARE } from "../../assembly/flags.js";
import { PAGE_BYTES } from "../kernel/instance.js";

export type Column = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;

export interface ColumnType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

type Take = <T>(type: ColumnType<T>, length: number) => T;

/** The scene's state, which growth copies. One entry a slot, unless a length says otherwise. */
function takeColumns(take: Take, slots: number, is3d: boolean) {
  const only3d = is3d ? slots : 0;
  const matrices = slots * (is3d ? 16 : 6);
  const groups = slots / GROUP;
  return {
    x: take<Float32Array>(Float32Array, slots),
    y: take<Float32Array>(Float32Array, slots),
    z: take<Float32Array>(Float32Array, only3d),
    angle: take<Float32Array>(Float32Array, slots),
    /** rotationSkewY − rotationSkewX, in float64 so that both read back as they were set. */
    split: take<Float64Array>(Float64Array, slots),
    rotationX: take<Float32Array>(Float32Array, only3d),
    rotationY: take<Float32Array>(Float32Array, only3d),
    scaleX: take<Float32Array>(Float32Array, slots),
    scaleY: take<Float32Array>(Float32Array, slots),
    scaleZ: take<Float32Array>(Float32Array, only3d),
    skewX: take<Float32Array>(Float32Array, slots),
    skewY: take<Float32Array>(Float32Array, slots),
    anchorX: take<Float32Array>(Float32Array, slots),
    anchorY: take<Float32Array>(Float32Array, slots),
    width: take<Float32Array>(Float32Array, slots),
    height: take<Float32Array>(Float32Array, slots),
    /** Meaningful under HAS_ADDITIONAL. */
    additional: take<Float32Array>(Float32Array, matrices),
    local: take<Float32Array>(Float32Array, matrices),
    world: take<Float32Array>(Float32Array, matrices),

    /** These two hold the bits of assembly/flags.ts. */
    dirty: take<Uint8Array>(Uint8Array, slots),
    flags: take<Uint8Array>(Uint8Array, slots),
    /** The slots that became dirty, each once. When full, it is too long for the sparse pass. */
    queue: take<Int32Array>(Int32Array, slots / SPARSE_SHARE + GROUP),
    /** See assembly/rounds.ts. */
    round: take<Uint8Array>(Uint8Array, slots),

    /** −1 for none. */
    parent: take<Int32Array>(Int32Array, slots),
    /** The copy in `views`, so that a stray write there cannot send the kernel astray. */
    parentView: take<Int32Array>(Int32Array, slots),
    /** In the links between siblings 0 means none, since the root is nobody's child. */
    firstChild: take<Int32Array>(Int32Array, slots),
    nextSibling: take<Int32Array>(Int32Array, slots),
    /** That of a first child is the last child. */
    previousSibling: take<Int32Array>(Int32Array, slots),
    childCount: take<Int32Array>(Int32Array, slots),

    /** How many nodes have been destroyed in the slot. */
    generation: take<Int32Array>(Int32Array, slots),
    /** A bit for each slot that can be reused, and a bit for each word of those that has any. */
    free: take<Int32Array>(Int32Array, slots / 32),
    freeWords: take<Int32Array>(Int32Array, Math.ceil(slots / 1024)),

    zIndex: take<Float32Array>(Float32Array, slots),
    /** Orders siblings of equal zIndex. A whole number in float64, which no game can use up. */
    arrival: take<Float64Array>(Float64Array, slots),
    /** See assembly/order.ts. */
    firstDrawn: take<Int32Array>(Int32Array, slots),
    nextDrawn: take<Int32Array>(Int32Array, slots),

    /** See assembly/changes.ts. */
    pending: take<Int32Array>(Int32Array, slots / 32),
    pendingGroups: take<Int32Array>(Int32Array, groups),
    reported: take<Int32Array>(Int32Array, slots / 32),
    reportedGroups: take<Int32Array>(Int32Array, groups),
    counters: take<Int32Array>(Int32Array, 4),
  };
}

/** Scratch space and results, which growth drops. Each query has its own, so they can be mixed. */
function takeBuffers(take: Take, slots: number) {
  return {
    work: take<Int32Array>(Int32Array, slots),
    matrix: take<Float32Array>(Float32Array, 16),
    box: take<Float32Array>(Float32Array, 4),
    chunk: take<Uint8Array>(Uint8Array, CHUNK_BYTES),
    /** See assembly/worlds.ts. */
    plans: take<Int32Array>(Int32Array, 2 * slots),
    planned: take<Uint8Array>(Uint8Array, slots / GROUP),
    pairs: take<Int32Array>(Int32Array, 2 * slots),
    sparePairs: take<Int32Array>(Int32Array, 2 * slots),
    histograms: take<Int32Array>(Int32Array, 4 * 256),
    order: take<Uint32Array>(Uint32Array, slots),
    changed: take<Uint32Array>(Uint32Array, slots),
    drawn: take<Uint32Array>(Uint32Array, slots),
    queried: take<Uint32Array>(Uint32Array, slots),
    packedIndices: take<Uint32Array>(Uint32Array, slots),
    packedMatrices: take<Float32Array>(Float32Array, 16 * slots),
  };
}

export type Columns = ReturnType<typeof takeColumns>;
export type Buffers = ReturnType<typeof takeBuffers>;

export interface Layout {
  columns: Columns;
  buffers: Buffers;
  byteLength: number;
}

/** A slot past every group that holds a node, for trying inputs out. */
export function trialSlot(capacity: number): number {
  return Math.ceil((capacity + 1) / GROUP) * GROUP;
}

const CACHE_LINE = 64;
/** Addresses that are this far apart compete for one cache set. */
const CACHE_PERIOD = 4096;
const STAGGER = 7 * CACHE_LINE;
const NOTHING = /* @__PURE__ */ new ArrayBuffer(0);

/** Lays the columns out over `buffer`. Without one they are all empty, which measures the size. */
export function layOut(capacity: number, is3d: boolean, buffer?: ArrayBuffer): Layout {
  // The first page is the kernel's own: asconfig.json makes sure that its static data fits there.
  let end = PAGE_BYTES;
  let phase = 0;
  const take: Take = (type, length) => {
    // The line before a column is its entry −1, which stands in for a missing parent.
    let start = Math.ceil(end / CACHE_LINE + 1) * CACHE_LINE;
    if (length >= CACHE_PERIOD / 4) {
      phase += STAGGER;
      start += (phase - start) & (CACHE_PERIOD - 1);
    }
    end = start + length * type.BYTES_PER_ELEMENT;
    return buffer ? new type(buffer, start, length) : new type(NOTHING, 0, 0);
  };
  const slots = trialSlot(capacity) + GROUP;
  const columns = takeColumns(take, slots, is3d);
  const buffers = takeBuffers(take, slots);
  return { columns, buffers, byteLength: end };
}
