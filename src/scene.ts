// The face of a scene. Each member checks its arguments, and hands on.

import { EVERYTHING, INPUTS } from "../assembly/flags.js";
import { checkChoice, checkFunction, checkInteger, checkNumber, checkOptions } from "./checks.js";
import { Queries } from "./draw/queries.js";
import { createNode, createNodes, createRoot, setNodes, spawn } from "./graph/nodes.js";
import { checkNotRoot, despawn, destroy, reparent } from "./graph/tree.js";
import { validate } from "./graph/validate.js";
import { kernelModule } from "./kernel/module.js";
import { Node, type NodeProps } from "./node.js";
import { CONVENTIONS } from "./snapshot/format.js";
import { readHeader, readSnapshot } from "./snapshot/read.js";
import { restoreSnapshot } from "./snapshot/restore.js";
import { writeSnapshot } from "./snapshot/write.js";
import { checkLive, handleOf, indexOfHandle, isAlive, objectOf } from "./store/handles.js";
import { markIfValid, markRange, refresh } from "./store/marks.js";
import { ChangeReport } from "./store/report.js";
import { checkMaximum } from "./store/slots.js";
import { Store } from "./store/store.js";
import type {
  Convention,
  IndexRange,
  Packed,
  PackOptions,
  Point,
  Problem,
  Rect,
  Space,
  Views,
  ViewsOf,
} from "./types.js";

export interface SceneOptions<S extends Space = Space> {
  /** `'creator'` by default. */
  convention?: Convention;
  /** `'2d'` by default. */
  space?: S;
  /**
   * Fixes the number of nodes, so that only `reserve` replaces the views. Without it, creating
   * nodes and `restore` grow the scene. At most 4,000,000.
   */
  capacity?: number;
  /** Called with the new views once the call that grew the scene has finished its edits. */
  onGrow?: (views: ViewsOf<S>) => void;
  /** A compiled `WebAssembly.Module` of `worldmatrix/core.wasm`, from this package version. */
  wasm?: object;
}

export interface PickOptions {
  /** Asked about each hit, topmost first, until it accepts one. */
  filter?: (node: Node) => unknown;
}

const OPTIONS = ["convention", "space", "capacity", "onGrow", "wasm"];
const SPACES = ["2d", "3d"];
const INITIAL_CAPACITY = 1023;

function checkCapacity(call: string, capacity: number): void {
  checkInteger(call, "capacity", capacity, 0, Infinity);
  checkMaximum(call, capacity);
}

/** A tree of nodes whose transforms live in one WebAssembly memory. It belongs to one thread. */
export class Scene<S extends Space = Space> {
  readonly convention: Convention;
  readonly space: S;
  readonly #store: Store;
  readonly #onGrow: ((views: Views) => void) | undefined;
  #report: ChangeReport;
  #queries: Queries;

  constructor(options?: SceneOptions<S>) {
    const call = "new Scene";
    checkOptions(call, options, OPTIONS);
    const { convention = "creator", space = "2d", capacity, onGrow, wasm } = options ?? {};
    checkChoice(call, "convention", convention, CONVENTIONS);
    checkChoice(call, "space", space, SPACES);
    if (capacity !== undefined) checkCapacity(call, capacity);
    if (onGrow !== undefined) checkFunction(call, "onGrow", onGrow);

    this.convention = convention;
    this.space = space as S;
    this.#onGrow = onGrow as ((views: Views) => void) | undefined;
    this.#store = new Store(
      {
        module: kernelModule(wasm),
        convention,
        is3d: space === "3d",
        growsItself: capacity === undefined,
        owner: this,
        createObject: (index) => Node.forSlot(this.#store, index),
      },
      capacity ?? INITIAL_CAPACITY,
    );
    this.#report = new ChangeReport(this.#store);
    this.#queries = new Queries(this.#store);
    createRoot(this.#store);
    // The root comes with the scene, so it is not among the first changes.
    this.#report.update();
    this.#report.update();
  }

  /** Opens a snapshot as a new scene, with the snapshot's convention and space. */
  static fromSnapshot<S extends Space = Space>(
    bytes: ArrayBufferView | ArrayBufferLike,
    options?: SceneOptions<S>,
  ): Scene<S> {
    const call = "fromSnapshot";
    checkOptions(call, options, OPTIONS);
    const header = readHeader(call, bytes);
    const { convention = header.convention, space = header.space as S, capacity } = options ?? {};
    if (capacity !== undefined) checkCapacity(call, capacity);
    // The scene starts small, so that bad bytes are refused before any large allocation.
    const scene = new Scene({ ...options, convention, space, capacity: capacity && 0 });
    const store = scene.#store;
    const snapshot = readSnapshot(store, header);
    if (capacity) store.growTo(call, capacity);
    restoreSnapshot(store, snapshot);
    store.grew = false;
    return scene;
  }

  /** Index 0. It can be moved, but not destroyed or given a parent. */
  get root(): Node {
    return objectOf(this.#open("root"), 0) as Node;
  }

  /** The live nodes, without the root. */
  get nodeCount(): number {
    return this.#open("nodeCount").nodeCount;
  }

  /** How many nodes fit without growth, besides the root. */
  get capacity(): number {
    return this.#open("capacity").capacity;
  }

  /** A number above every index in use. */
  get slotCount(): number {
    return this.#open("slotCount").slotCount;
  }

  /** Growth replaces this object and its arrays: the old ones are then dead. */
  get views(): ViewsOf<S> {
    return this.#open("views").views as ViewsOf<S>;
  }

  get disposed(): boolean {
    return this.#store.disposed;
  }

  createNode(props?: NodeProps): Node {
    const store = this.#open("createNode");
    return this.#announceGrowth(objectOf(store, createNode(store, props)) as Node);
  }

  /** Creates nodes at consecutive indices, without Node objects. Returns the first index. */
  createNodes(count: number, props?: NodeProps): number {
    return this.#announceGrowth(createNodes(this.#open("createNodes"), count, props));
  }

  /** Destroys the nodes in a range of slots, with their subtrees. Free slots are ignored. */
  destroyNodes(start: number, count: number): void {
    const store = this.#openRange("destroyNodes", start, count);
    if (count > 0) checkNotRoot("destroyNodes", start);
    const end = Math.min(start + count, store.slotCount);
    for (let index = start; index < end; index++) destroy(store, index);
  }

  /** Creates nodes in any free slots. Returns their indices, in the start of `out` if it is given. */
  spawn(count: number, props?: NodeProps, out?: Uint32Array): Uint32Array {
    return this.#announceGrowth(spawn(this.#open("spawn"), count, props, out));
  }

  /** Destroys nodes, with their subtrees. Free slots are ignored. */
  despawn(indices: ArrayLike<number>): void {
    despawn(this.#open("despawn"), indices);
  }

  /** Makes a node the last child of another, or detaches it for −1. */
  reparent(index: number, parentIndex: number): void {
    const store = this.#open("reparent");
    checkLive(store, "reparent", "index", index);
    if (parentIndex !== -1) checkLive(store, "reparent", "parentIndex (−1 detaches)", parentIndex);
    reparent(store, "reparent", index, parentIndex);
  }

  /** Sets the same properties on a range of slots. Free slots are ignored. */
  setNodes(start: number, count: number, props: NodeProps): void {
    setNodes(this.#openRange("setNodes", start, count), "setNodes", start, start + count, props);
  }

  isAlive(index: number): boolean {
    const store = this.#open("isAlive");
    checkNumber("isAlive", "index", index);
    return Number.isInteger(index) && isAlive(store, index);
  }

  handleOf(index: number): number {
    const store = this.#open("handleOf");
    checkLive(store, "handleOf", "index", index);
    return handleOf(store, index);
  }

  /** −1 for a dead handle. */
  indexOf(handle: number): number {
    return this.#find("indexOf", handle);
  }

  /** The one Node object of a live node, made on demand. */
  node(index: number): Node {
    const store = this.#open("node");
    checkLive(store, "node", "index", index);
    return objectOf(store, index) as Node;
  }

  /** `undefined` for a dead handle. */
  fromHandle(handle: number): Node | undefined {
    const index = this.#find("fromHandle", handle);
    return index < 0 ? undefined : (objectOf(this.#store, index) as Node);
  }

  /** Announces writes to the views. `flags` are `Dirty` bits. Free slots are ignored. */
  markDirty(index: number, count = 1, flags: number = EVERYTHING): void {
    // Games call this for each node that they move, so the usual case has a short path of its own.
    if (count === 1 && markIfValid(this.#store, index, flags)) return;
    const store = this.#openRange("markDirty", index, count);
    checkInteger("markDirty", "flags", flags, 0, EVERYTHING);
    if (flags !== 0) markRange(store, index, index + count, flags & INPUTS || INPUTS);
  }

  /** Marks every node, the root too. */
  markAllDirty(): void {
    const store = this.#open("markAllDirty");
    markRange(store, 0, store.slotCount, INPUTS);
  }

  /**
   * Makes `views.local` and `views.world` fresh, at a cost that follows what changed. Returns how
   * many live nodes were created, marked, moved or reparented since the previous call, with their
   * descendants.
   */
  update(): number {
    this.#open("update");
    return this.#report.update();
  }

  /** The slots that the last `update()` changed or emptied. The same object serves every frame. */
  get changedRange(): IndexRange {
    this.#open("changedRange");
    return this.#report.range();
  }

  /** The nodes that the last `update()` counted, ascending. Lasts until the next one, or growth. */
  changedIndices(): Uint32Array {
    this.#open("changedIndices");
    return this.#report.indices();
  }

  /** A debugging aid that costs a pass over the scene: finds bad and unmarked writes to the views. */
  validate(): Problem[] {
    return validate(this.#open("validate"));
  }

  /** Grows to hold `capacity` nodes now. It never shrinks a scene. */
  reserve(capacity: number): void {
    const store = this.#open("reserve");
    checkCapacity("reserve", capacity);
    if (capacity > store.capacity) store.growTo("reserve", capacity);
    this.#announceGrowth(undefined);
  }

  /** Ends the scene and its nodes, and lets go of the memory. A second call does nothing. */
  dispose(): void {
    if (this.#store.disposed) return;
    this.#store.dispose();
    // The old ones hold views, which would keep the memory alive.
    this.#report = new ChangeReport(this.#store);
    this.#queries = new Queries(this.#store);
  }

  /** The root and what is visible under it. To read only; lasts until the next call, or growth. */
  drawOrder(): Uint32Array {
    this.#open("drawOrder");
    return this.#queries.drawOrder();
  }

  /** The topmost drawn node that covers the point. */
  pick(worldPoint: Point, options?: PickOptions): Node | null {
    this.#open("pick");
    return this.#queries.pick(worldPoint, options as object | undefined) as Node | null;
  }

  /** The drawn nodes whose world box meets `rect`, in draw order. Lasts as `drawOrder` does. */
  queryRect(rect: Rect): Uint32Array {
    this.#open("queryRect");
    return this.#queries.queryRect(rect);
  }

  /** The drawn nodes that have area, in draw order, ready for one instanced draw. */
  pack(options?: PackOptions): Packed {
    this.#open("pack");
    return this.#queries.pack(options);
  }

  /**
   * The inputs, tree, order, handles and free slots, in bytes that later versions also open. They
   * overwrite the start of `reuse` if that is large enough, which is much faster than a new buffer.
   */
  snapshot(reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
    return writeSnapshot(this.#open("snapshot"), reuse);
  }

  /** Replaces the contents. Node objects whose handle is alive on both sides keep working. */
  restore(bytes: ArrayBufferView | ArrayBufferLike): void {
    const store = this.#open("restore");
    restoreSnapshot(store, readSnapshot(store, readHeader("restore", bytes)));
    this.#announceGrowth(undefined);
  }

  /** @internal Makes the matrices fresh for `worldmatrix/worker`, and leaves the change set open. */
  _refresh(): void {
    refresh(this.#open("publish"));
  }

  #open(call: string): Store {
    this.#store.checkOpen(call);
    return this.#store;
  }

  #openRange(call: string, start: number, count: number): Store {
    const store = this.#open(call);
    checkInteger(call, "the first index", start, 0, store.capacity + (count === 0 ? 1 : 0));
    checkInteger(call, "count", count, 0, store.capacity + 1 - start);
    return store;
  }

  #find(call: string, handle: number): number {
    const store = this.#open(call);
    checkNumber(call, "handle", handle);
    return indexOfHandle(store, handle);
  }

  #announceGrowth<T>(result: T): T {
    const store = this.#store;
    if (store.grew) {
      store.grew = false;
      this.#onGrow?.call(undefined, store.views);
    }
    return result;
  }
}
