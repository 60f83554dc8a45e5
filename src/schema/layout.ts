// The memory layout. The kernel learns every address from here, and nothing else knows one.
//
// Most of this is only reserved: a page becomes resident when it is first written. So zero is the
// default wherever it can be, and a scene that does not use a feature never writes its columns.
//
// Every array has a cache line of zeros before it. That is its entry −1, which stands for a missing
// parent and for a skipped entry of a list, so that neither needs a branch.

import {
  CHANGE_SETS,
  CHUNK_BYTES,
  GROUP,
  OPERANDS_BYTES,
  SORT_BUCKETS,
  STATE_LENGTH,
  SUMMARY_BYTES,
} from "../../assembly/abi/constants.js";
import { PAGE_BYTES } from "../kernel/instance.js";
import { allRows, type ArrayType, hasRow, type PoseName, type RowColumns } from "./columns.js";
import { type Kind, TRAITS } from "./conventions.js";

type Take = <T>(type: ArrayType<T>, length: number) => T;

/** The rows, and the rest of what growth copies. One entry a slot, unless a length says otherwise. */
function takeColumns(take: Take, slots: number, kind: Kind, threads: number) {
  const matrices = slots * (kind.is3d ? 16 : 6);
  const groups = slots / GROUP;
  const rows = allRows().map(([name, row]) => {
    // A pose column has a spare group for each thread, which is its `scratch.poseSlot`.
    const length = row.matrix ? matrices : slots + (row.pose ? threads * GROUP : 0);
    return [name, take(row.type ?? Float32Array, hasRow(kind, row) ? length : 0)];
  });
  const ints = (length = slots) => take<Int32Array>(Int32Array, length);
  const bytes = (length = slots) => take<Uint8Array>(Uint8Array, length);
  const others = {
    local: take<Float32Array>(Float32Array, matrices),
    world: take<Float32Array>(Float32Array, matrices),
    /** These hold what assembly/abi/constants.ts lists. */
    flags: bytes(),
    drawFlags: bytes(),
    // `Marks` has one view from `dirty` on, so `state` and `dirtyGroups` have to follow it.
    dirty: bytes(),
    state: ints(STATE_LENGTH),
    /** See assembly/propagate/: marks.ts, rounds.ts and changes.ts. */
    dirtyGroups: bytes(groups + GROUP),
    round: bytes(),
    changeBits: ints(2 * CHANGE_SETS * groups),
    changeGroups: ints(CHANGE_SETS * groups),
    /** See assembly/draw/: spans.ts and whole.ts; and assembly/derive/singular.ts. */
    span: ints(),
    order: ints(),
    offset: ints(),
    collapsed: ints(2 * groups),
    /** See assembly/propagate/summaries.ts. */
    summaries: ints((SUMMARY_BYTES / 4) * groups),

    /** −1 for none. */
    parent: ints(),
    /** The copy in `views`, so that a stray write there cannot send the kernel astray. */
    parentView: ints(),
    /** In the links between siblings 0 means none, since the root is nobody's child. */
    firstChild: ints(),
    nextSibling: ints(),
    /** That of a first child is the last child. */
    previousSibling: ints(),
    childCount: ints(),
    /** How many nodes have been destroyed in the slot. */
    generation: ints(),

    /** See assembly/propagate/plans.ts. */
    plans: ints(kind.is3d ? 0 : 2 * slots),
    planned: bytes(groups),
  };
  // Built in one step, or V8 would make a dictionary of it.
  return Object.fromEntries([...rows, ...Object.entries(others)]) as RowColumns & typeof others;
}

/** The poses that `beginTick` kept. Growth copies these too. */
function takePrevious(take: Take, slots: number, kind: Kind) {
  const entries = allRows()
    .filter(([, row]) => row.pose)
    .map(([name, row]) => [name, take(Float32Array, hasRow(kind, row) ? slots : 0)]);
  return Object.fromEntries(entries) as Record<PoseName, Float32Array>;
}

/** `shared.queue` has an entry for one slot in this many. */
const QUEUE_SHARE = 16;
/** Bytes that the bulk area has even in the smallest scene. */
const BULK_MINIMUM = 128 * 1024;

/**
 * Space for the call that is running. Nothing in it outlasts that call, or a call of the user's code,
 * so arguments are read before any of it is written.
 */
function takeShared(take: Take, slots: number, is3d: boolean) {
  const ints = (length = slots) => take<Int32Array>(Int32Array, length);
  const set = () => ints(slots / 32 + 4);
  return {
    /** Any kernel function may overwrite these four: see assembly/abi/claims.ts. */
    work: ints(),
    queue: ints(slots / QUEUE_SHARE + GROUP),
    known: set(),
    buckets: ints(Math.min(2 * slots, SORT_BUCKETS) + 4),
    /** A list argument, or the nodes that a query has kept. No pass touches it, nor what follows. */
    list: ints(slots + 4096),
    /** Whatever the call needs. A query divides it as `divideBulk` says. */
    bulk: take<Uint8Array>(Uint8Array, slots * (is3d ? 88 : 68) + BULK_MINIMUM),
    chunk: take<Float32Array>(Float32Array, CHUNK_BYTES / 4),
    /** Sets of slots, and the rest of what assembly/draw/ explains. */
    candidates: set(),
    kept: set(),
    wanted: set(),
    streamed: set(),
    groups: ints((slots >> 11) + 6),
    view: take<Float32Array>(Float32Array, 40),
    box: take<Float32Array>(Float32Array, 4),
  };
}

/** The parts of the bulk area. Those that overlap are never in use together. A few kilobytes past the last may be written. */
function divideBulk({ buffer, byteOffset, length }: Uint8Array, slots: number, is3d: boolean) {
  const part = (start: number, slotBytes: number) =>
    new Int32Array(
      buffer,
      length && byteOffset + CACHE_LINE + start * slots,
      length && (slotBytes * slots) / 4,
    );
  return {
    memos: part(0, 16),
    pairs: part(0, 8),
    sparePairs: part(8, 8),
    pairWords: part(16, 4),
    colors: part(16, 4),
    picks: part(20, 4),
    quads: part(24, is3d ? 64 : 24),
    families: part(48, 16),
    familyOf: part(64, 4),
    rigs: part(48, 4),
    orderedColors: part(52, 4),
    ordered: part(64, 4),
  };
}

/** Space for one thread's ranged jobs. The paths are in assembly/. */
function takeScratch(take: Take) {
  const floats = (length: number) => take<Float32Array>(Float32Array, length);
  return {
    /** One vector, for a moment: `held` overwrites it. */
    lanes: floats(4),
    /** One sine pair, and those of four angles for each slot of a group: see math/trig.ts. */
    sines: floats(8),
    groupSines: floats(4 * 2 * GROUP),
    /** The matrices of local/axes.ts. */
    axes: floats(48),
    /** The view: its sides for draw/keep.ts, and in the space under a parent for draw/positions.ts. */
    sides: floats(16),
    planes: floats(32),
    /** What a node inherits, if that is only a part: see propagate/compose.ts. */
    matrix: floats(16),
    /** Each job that uses these two lays them out for itself. */
    block: floats(128),
    frame: floats(36),
    /** A list of nodes from several groups, to be taken four at a time. */
    batch: floats(2 * GROUP + 4),
    /** See draw/operands.ts. */
    operands: floats(OPERANDS_BYTES / 4),
  };
}

/** What `pack()` and `palettes()` lend with `reuse`. Growth drops it. */
function takeResults(take: Take, slots: number, is3d: boolean) {
  return {
    indices: take<Uint32Array>(Uint32Array, slots),
    matrices: take<Float32Array>(Float32Array, slots * (is3d ? 16 : 6)),
    /** See src/animate/palette-room.ts. */
    palettes: take<Float32Array>(Float32Array, is3d ? 32 * slots : 0),
  };
}

/** See assembly/draw/bvh.ts. Growth drops it. */
function takeHierarchy(take: Take, slots: number) {
  return { entries: take(Int32Array, 5 * slots), cells: take(Int32Array, 2 * slots) };
}

/** What a scene with threads adds: see assembly/propagate/parallel.ts. */
function takeTeam(take: Take, slots: number, threads: number) {
  const ints = (length: number) => take<Int32Array>(Int32Array, threads > 1 ? length : 1);
  return {
    sweep: ints(16 + Math.ceil(slots / 4096)),
    speculative: ints(slots / 32),
    farParents: ints(slots / GROUP),
  };
}

/** A slot past every group that holds a node, for trying inputs out. */
export function trialSlot(capacity: number): number {
  return Math.ceil((capacity + 1) / GROUP) * GROUP;
}

const CACHE_LINE = 64;
/** Addresses that are this far apart compete for one cache set. */
const CACHE_PERIOD = 4096;
const STAGGER = 7 * CACHE_LINE;

/** Lays the columns out over `buffer`. Without one they are all empty, which measures the size. */
export function layOut(
  capacity: number,
  kind: Kind,
  buffer?: ArrayBuffer,
  threads = 1,
  from = PAGE_BYTES,
) {
  // The first page is the kernel's own: asconfig.json makes sure that its static data fits there.
  let end = from;
  let phase = 0;
  const take: Take = (type, length) => {
    let start = Math.ceil(end / CACHE_LINE + 1) * CACHE_LINE;
    if (length >= CACHE_PERIOD / 4) {
      phase += STAGGER;
      start += (phase - start) & (CACHE_PERIOD - 1);
    }
    end = start + length * type.BYTES_PER_ELEMENT;
    return buffer ? new type(buffer, start, length) : new type(0);
  };
  const slots = trialSlot(capacity) + GROUP;
  const columns = takeColumns(take, slots, kind, threads);
  const previous = takePrevious(take, slots, kind);
  const whole = takeShared(take, slots, kind.is3d);
  const shared = Object.fromEntries([
    ...Object.entries(whole),
    ...Object.entries(divideBulk(whole.bulk, slots, kind.is3d)),
  ]) as typeof whole & ReturnType<typeof divideBulk>;
  const hierarchy = takeHierarchy(take, slots);
  const scratches = Array.from({ length: threads }, () => takeScratch(take));
  // `readList` copies a list that lies below the results, since the call may change it.
  const results = takeResults(take, slots, kind.is3d);
  const team = takeTeam(take, slots, threads);
  const layout = { columns, previous, shared, hierarchy, scratches, results, team };
  return { ...layout, poseSlot: slots, byteLength: end };
}

export type Layout = ReturnType<typeof layOut>;

/** What assembly/abi/layout.ts declares, in its order, for one thread. An array stands for its address. */
export function namespacesOf(kind: Kind, layout: Layout, thread: number) {
  const { columns, previous, shared, hierarchy, scratches, team, poseSlot } = layout;
  return {
    "": { is3d: kind.is3d, usesQuaternions: kind.usesQuaternions },
    // The first of these gives every convention's traits the same order.
    trait: { ...TRAITS.creator, ...kind.traits },
    column: columns,
    previous,
    shared,
    hierarchy,
    team: { ...team, threads: scratches.length },
    scratch: { ...scratches[thread], poseSlot: poseSlot + thread * GROUP },
  };
}

/** The kernel imports each of those by its place, so that it holds no names. The caller is thread 0. */
export function importsOf(kind: Kind, layout: Layout, thread = 0): Record<string, number> {
  const values = Object.values(namespacesOf(kind, layout, thread)).flatMap(Object.values);
  return Object.fromEntries(
    values.map((value, place) => [`_${place}`, value.byteOffset ?? +value]),
  );
}
