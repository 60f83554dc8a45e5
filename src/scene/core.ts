// The first of the classes that make up `Scene`: its life, its size, its views and its updates.

import { RESHAPED } from "../../assembly/abi/constants.js";
import { checkInteger, refuse } from "../checks.js";
import { ALL_DIRTY } from "../dirty.js";
import { createRoot } from "../graph/create.js";
import { beginTick, setTickFraction } from "../graph/ticks.js";
import { validate } from "../graph/validate.js";
import { kernelModule } from "../kernel/module.js";
import { Node } from "../node/node.js";
import { readHeader } from "../snapshot/header.js";
import { readSnapshot } from "../snapshot/read.js";
import { restoreSnapshot } from "../snapshot/restore.js";
import { writeSnapshot } from "../snapshot/write.js";
import { listRoom, readList, uploadPart } from "../store/lists.js";
import { marksOf } from "../store/marks.js";
import { ChangeReport } from "../store/report.js";
import { type NodeClass, Store } from "../store/store.js";
import type {
  Convention,
  IndexRange,
  Indices,
  List,
  Problem,
  RotationMode,
  Space,
} from "../types.js";
import { LAUNCHED } from "./launch.js";
import {
  checkCapacity,
  INITIAL_CAPACITY,
  kindOf,
  readOptions,
  type SceneOptions,
} from "./options.js";

let nodeClass: NodeClass | undefined;

/** `V` is the type of the transform views. */
export class SceneCore<S extends Space, R extends RotationMode, V> {
  readonly convention: Convention;
  /** `S`, written so that it is `Space` for a scene that was made without naming one. */
  readonly space: Space & Extract<{ [K in keyof Record<S, 0>]: K }[S], string>;
  readonly rotationMode: R;
  readonly #store: Store;
  readonly #report = new ChangeReport();

  constructor(given?: SceneOptions<S, R>) {
    const options = readOptions("new Scene", given);
    const kind = kindOf("new Scene", options);
    const { capacity, onGrow, wasm } = options;
    this.convention = kind.convention;
    this.space = (kind.is3d ? "3d" : "2d") as typeof this.space;
    this.rotationMode = (kind.usesQuaternions ? "quaternion" : "euler") as R;
    nodeClass ??= Node.describe();
    const launched = given && LAUNCHED.get(given);
    const settings = {
      ...kind,
      module: launched ? launched.module : kernelModule("new Scene", wasm),
      team: launched?.team,
      growsItself: capacity === undefined,
      onGrow,
      owner: this,
      nodeClass,
    };
    const store = (this.#store = new Store(
      settings,
      capacity ?? INITIAL_CAPACITY,
      launched?.ready,
    ));
    createRoot(store);
    // The root comes with the scene, so it is not among the first changes.
    store.kernel.update();
    store.kernel.update();
  }

  /** @internal `undefined` for anything but a Scene. */
  static storeOf(value: unknown): Store | undefined {
    return typeof value === "object" && value !== null && #store in value
      ? value.#store
      : undefined;
  }

  /** @internal */
  static open(scene: AnyScene, call: string): Store {
    scene.#store.checkOpen(call);
    return scene.#store;
  }

  /** Index 0. It can be moved, but not destroyed or given a parent. */
  get root(): Node {
    return open(this, "root").objects.of(0) as Node;
  }

  /** The live nodes, without the root. */
  get nodeCount(): number {
    return open(this, "nodeCount").liveCount - 1;
  }

  /** How many nodes fit without growth, besides the root. */
  get capacity(): number {
    return open(this, "capacity").capacity;
  }

  /** How many threads share the large passes, with the caller's. It falls if a worker dies. */
  get threads(): number {
    return 1 + (open(this, "threads").settings.team?.size ?? 0);
  }

  /** A number above every index in use. */
  get slotCount(): number {
    return open(this, "slotCount").slots.count;
  }

  /** Growth replaces this object and its arrays. A write through an old one is `STALE_VIEWS`. */
  get views(): V {
    return open(this, "views").views.take() as V;
  }

  get disposed(): boolean {
    return this.#store.disposed;
  }

  /** Announces writes to the views. `flags` are `Dirty` bits. Free slots are ignored. */
  markDirty(index: number, count = 1, flags: number = ALL_DIRTY): void {
    // Games call this for each node that they move, so the usual case has a short path of its own.
    const { views, marks } = this.#store;
    if (count !== 1 || (views.hasOld && !views.isClear(index)) || !marks.addIfValid(index, flags))
      markRange(this, index, count, flags);
  }

  /** `markDirty` for a list. */
  markEach(list: List, flags: number = ALL_DIRTY): void {
    const store = open(this, "markEach");
    checkInteger("markEach", "flags", flags, 0, ALL_DIRTY);
    const checked = readList(store, "markEach", list);
    if (flags !== 0) store.views.checkMark("markEach", 0, checked.length, checked);
    for (let start = 0; flags !== 0 && start < checked.length; start += listRoom(store)) {
      store.kernel.markListed(
        store.shared.list.byteOffset,
        uploadPart(store, checked, start),
        marksOf(flags),
      );
    }
  }

  /** Marks every node, the root too. */
  markAllDirty(): void {
    const store = open(this, "markAllDirty");
    store.views.checkMark("markAllDirty", 0, store.slots.count);
    store.kernel.markRange(0, store.slots.count, RESHAPED);
  }

  /**
   * Makes `views.local` and `views.world` fresh, at a cost that follows what changed. Returns how
   * many live nodes were created, marked, moved or reparented since the previous call, with their
   * descendants.
   */
  update(): number {
    const store = open(this, "update");
    if (store.views.hasOld) store.views.checkUnmarked("update", false);
    return this.#report.update(store);
  }

  /** The slots that the last `update()` changed or emptied. */
  get changedRange(): IndexRange {
    return this.#report.range(open(this, "changedRange"));
  }

  /** The nodes that the last `update()` counted, ascending. */
  changedIndices(out?: Uint32Array): Indices {
    return this.#report.indices(open(this, "changedIndices"), out);
  }

  /** A debugging aid that costs a pass over the scene: finds bad and unmarked writes to the views. */
  validate(): Problem[] {
    const store = open(this, "validate");
    return [...store.views.findProblems(), ...validate(store)];
  }

  /** Grows to hold `capacity` nodes now. It never shrinks a scene. */
  reserve(capacity: number): void {
    const store = open(this, "reserve");
    checkCapacity("reserve", capacity);
    if (capacity > store.capacity) store.growTo("reserve", capacity);
    store.announceGrowth(undefined);
  }

  /** Keeps the pose of each `interpolated` node as its previous one, and sets the fraction to 1. */
  beginTick(): void {
    beginTick(open(this, "beginTick"));
  }

  /** Displays each `interpolated` node this share of the way, 0 to 1, from its previous pose to its current one. */
  setTickFraction(fraction: number): void {
    setTickFraction(open(this, "setTickFraction"), fraction);
  }

  /** `teleport` for a list. */
  teleportEach(list: List): void {
    const store = open(this, "teleportEach");
    const checked = readList(store, "teleportEach", list);
    for (let start = 0; start < checked.length; start += listRoom(store)) {
      store.kernel.teleportListed(store.shared.list.byteOffset, uploadPart(store, checked, start));
    }
  }

  /**
   * The inputs, tree, order, columns, handles and free slots, in bytes that later versions also open. They
   * overwrite the start of `reuse` if that is large enough, which is much faster than a new buffer.
   */
  snapshot(reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
    const store = open(this, "snapshot");
    store.views.checkUnmarked("snapshot", true);
    return writeSnapshot(store, reuse);
  }

  /** Replaces the contents. Node objects whose handle is alive on both sides keep working. */
  restore(bytes: ArrayBufferView | ArrayBufferLike): void {
    const store = open(this, "restore");
    restoreSnapshot(store, readSnapshot(store, readHeader("restore", bytes)));
    store.announceGrowth(undefined);
  }

  /** @internal Fresh world matrices for `worldmatrix/worker`. It leaves the change set open. */
  _refresh(): Float32Array {
    const store = open(this, "publish");
    store.views.checkUnmarked("publish", false);
    store.refresh();
    return store.columns.world;
  }

  /** Ends the scene, its nodes and its workers, and lets go of the memory. A second call does nothing. */
  dispose(): void {
    if (!this.#store.disposed) this.#store.dispose();
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "Scene";
  }
}

export type AnyScene = SceneCore<Space, RotationMode, unknown>;

/** @internal */
export function open(scene: AnyScene, call: string): Store {
  return SceneCore.open(scene, call);
}

/** @internal */
export function openRange(scene: AnyScene, call: string, start: number, count: number): Store {
  const store = open(scene, call);
  checkInteger(call, "the first index", start, 0, store.capacity + (count === 0 ? 1 : 0));
  checkInteger(call, "count", count, 0, store.capacity + 1 - start);
  return store;
}

function markRange(scene: AnyScene, start: number, count: number, flags: number): void {
  const store = openRange(scene, "markDirty", start, count);
  checkInteger("markDirty", "flags", flags, 0, ALL_DIRTY);
  const end = Math.min(start + count, store.slots.count);
  if (flags === 0 || start >= end) return;
  store.views.checkMark("markDirty", start, end);
  store.kernel.markRange(start, end, marksOf(flags));
}

/** @internal The store of an argument that must be a Scene that has not been disposed of. */
export function storeOfScene(call: string, scene: unknown): Store {
  const store = SceneCore.storeOf(scene) ?? refuse(call, "scene", "a Scene", scene);
  store.checkOpen(call);
  return store;
}
