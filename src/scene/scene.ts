// The public Scene. Its members check their arguments, and hand on to functions over its Store.

import * as K from "../../assembly/abi/constants.js";
import { checkInteger, checkNumber, isObject, refuse } from "../checks.js";
import { ALL_DIRTY } from "../dirty.js";
import { Packer } from "../draw/pack.js";
import { Queries } from "../draw/queries.js";
import { BLUEPRINTS } from "../graph/blueprint.js";
import { createNodes, spawn } from "../graph/create.js";
import { markEach, markRange } from "../graph/mark.js";
import { members } from "../graph/members.js";
import { beginSetting, setEach, setNodes } from "../graph/set.js";
import { shiftEach } from "../graph/shift.js";
import { beginTick, setTickFraction, teleportEach } from "../graph/ticks.js";
import { despawn, destroyRange, listChildren, reparent } from "../graph/tree.js";
import { validate } from "../graph/validate.js";
import { kernelModule } from "../kernel/module.js";
import { Node, type NodeProps } from "../node/node.js";
import type { Prefab } from "../prefab.js";
import { readHeader } from "../snapshot/header.js";
import { readSnapshot } from "../snapshot/read.js";
import { restoreSnapshot } from "../snapshot/restore.js";
import { writeSnapshot } from "../snapshot/write.js";
import { getWorldPositions, lookAtEach, setWorldPoses } from "../spaces/solve.js";
import { checkLive, handleOf, indexOfHandle, indexOfNode } from "../store/handles.js";
import { Result } from "../store/result.js";
import { Store } from "../store/store.js";
import type {
  Column,
  ColumnValues,
  Convention,
  Floats,
  IndexRange,
  Indices,
  List,
  LookAtOptions,
  Packed,
  PerEntry,
  Point,
  PointLike,
  Problem,
  Rect,
  RotationMode,
  Space,
  View,
  ViewsOf,
} from "../types.js";
import type {
  EachProps,
  InViewOptions,
  PackedFor,
  PackOptions,
  PickOptions,
  QueryRectOptions,
  RaycastOptions,
  RayHit,
} from "./arguments.js";
import { launch, LAUNCHED } from "./launch.js";
import {
  checkCapacity,
  type CreateOptions,
  INITIAL_CAPACITY,
  kindOf,
  readOptions,
  type SceneOptions,
} from "./options.js";

/** So that a bare `Scene` is one of either space, while `new Scene()` also fits a `Scene<"2d">`. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type UnnamedSpace = any;

declare module "../node/node.js" {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface NodeScene extends Scene<Space> {}
}

/** A tree of nodes whose transforms live in one WebAssembly memory. Only one thread may call it. */
export class Scene<S extends Space = UnnamedSpace, R extends RotationMode = "euler"> {
  readonly convention: Convention;
  /** `S`, written so that it is `Space` for a scene that was made without naming one. */
  readonly space: Space & Extract<{ [K in keyof Record<S, 0>]: K }[S], string>;
  readonly rotationMode: R;
  readonly #store: Store;
  /** How many calls of `update()` there have been, up to 2. */
  #updates = 0;
  readonly #changed = new Result<Uint32Array>(Uint32Array);
  readonly #members = new Result<Int32Array>(Int32Array);
  readonly #children = new Result<Uint32Array>(Uint32Array);
  readonly #positions = new Result<Float32Array>(Float32Array);
  #queries = new Queries();
  #packer = new Packer(true);

  constructor(given?: SceneOptions<S, R>) {
    const options = readOptions("new Scene", given);
    const kind = kindOf("new Scene", options);
    const { capacity, onGrow, wasm } = options;
    this.convention = kind.convention;
    this.space = (kind.is3d ? "3d" : "2d") as typeof this.space;
    this.rotationMode = (kind.usesQuaternions ? "quaternion" : "euler") as R;
    Node.finishPrototype();
    const launched = given && LAUNCHED.get(given);
    const settings = {
      ...kind,
      module: launched ? launched.module : kernelModule("new Scene", wasm),
      team: launched?.team,
      growsItself: capacity === undefined,
      onGrow,
      owner: this,
      nodeClass: Node,
    };
    this.#store = new Store(settings, capacity ?? INITIAL_CAPACITY, launched?.ready);
    createNodes(this.#store, "new Scene", 1, undefined, -1);
    // The root comes with the scene, so it is not among the first changes.
    this.#store.kernel.update();
    this.#store.kernel.update();
  }

  /** Makes a scene without compiling on this thread. Only this takes `threads` and `host`. */
  static async create<S extends Space = UnnamedSpace, R extends RotationMode = "euler">(
    options?: CreateOptions<S, R>,
  ): Promise<Scene<S, R>> {
    return new Scene((await launch(options as object | undefined)) as SceneOptions<S, R>);
  }

  /** Opens a snapshot as a new scene, with the snapshot's convention and space. */
  static fromSnapshot<S extends Space = Space, R extends RotationMode = "euler">(
    bytes: ArrayBufferView | ArrayBufferLike,
    options?: SceneOptions<S, R>,
  ): Scene<S, R> {
    const call = "fromSnapshot";
    const given = readOptions(call, options);
    const header = readHeader(call, bytes);
    const { convention = header.convention, space = header.space, capacity } = given;
    // The scene starts small, so that bad bytes are refused before any large allocation.
    const small = { ...given, convention, space, capacity: capacity && 0 };
    const scene = new Scene(small as SceneOptions<S, R>);
    const store = scene._open(call);
    const snapshot = readSnapshot(store, header);
    if (capacity) store.growTo(call, capacity);
    restoreSnapshot(store, snapshot);
    // Nobody has had the small views, so `onGrow` is not told.
    store.views.endGrowth();
    return scene;
  }

  /** @internal `undefined` for anything but a Scene. */
  static storeOf(value: unknown): Store | undefined {
    return isObject(value) && #store in value ? value.#store : undefined;
  }

  /** Index 0. It can be moved, but not destroyed or given a parent. */
  get root(): Node {
    return this._open("root").objects.of(0) as Node;
  }

  /** The live nodes, without the root. */
  get nodeCount(): number {
    return this._open("nodeCount").slots.liveCount - 1;
  }

  /** How many nodes fit without growth, besides the root. */
  get capacity(): number {
    return this._open("capacity").capacity;
  }

  /** How many threads share the large passes, with the caller's. It falls if a worker dies. */
  get threads(): number {
    return 1 + (this._open("threads").settings.team?.size ?? 0);
  }

  /** A number above every index in use. */
  get slotCount(): number {
    return this._open("slotCount").slots.count;
  }

  /** Growth replaces this object and its arrays. A write through an old one is `STALE_VIEWS`. */
  get views(): ViewsOf<S, R> {
    return this._open("views").views.take() as ViewsOf<S, R>;
  }

  get disposed(): boolean {
    return this.#store.disposed;
  }

  /** Announces writes to the views. `flags` are `Dirty` bits. Free slots are ignored. */
  markDirty(index: number, count = 1, flags: number = ALL_DIRTY): void {
    // Games call this for each node that they move, so the usual case has a short path of its own.
    const { views, marks } = this.#store;
    if (count !== 1 || (views.hasOld && !views.isClear(index)) || !marks.addIfValid(index, flags))
      this.#markRange(index, count, flags);
  }

  /** `markDirty` for a list. */
  markEach(list: List, flags: number = ALL_DIRTY): void {
    const store = this._open("markEach");
    checkInteger("markEach", "flags", flags, 0, ALL_DIRTY);
    markEach(store, list, flags);
  }

  /** Marks every node, the root too. */
  markAllDirty(): void {
    const store = this._open("markAllDirty");
    store.views.checkMark("markAllDirty", 0, store.slots.count);
    store.kernel.markRange(0, store.slots.count, K.RESHAPED);
  }

  /**
   * Makes `views.local` and `views.world` fresh, at a cost that follows what changed. Returns how
   * many live nodes were created, marked, moved or reparented since the previous call, with their
   * descendants.
   */
  update(): number {
    const store = this._open("update");
    if (store.views.hasOld) store.views.checkUnmarked("update", false);
    if (this.#updates < 2) this.#updates++;
    // With no mark, nothing to report and nothing reported, all stays as it is. Those are the first
    // two sets of assembly/propagate/changes.ts.
    const { state } = store.columns;
    if ((state[K.ANY_DIRTY] | state[K.SET_SIZES] | state[K.SET_SIZES + 1]) === 0) return 0;
    return store.kernel.update();
  }

  /** The slots that the last `update()` changed or emptied. */
  get changedRange(): IndexRange {
    const { state } = this._open("changedRange").columns;
    // The root comes with the scene, so it is not counted, but its matrix is part of the first upload.
    if (this.#updates === 1) return { start: 0, end: Math.max(state[K.RANGE_END], 1) };
    return { start: state[K.RANGE_START], end: state[K.RANGE_END] };
  }

  /** The nodes that the last `update()` counted, ascending. */
  changedIndices(out?: Uint32Array): Indices {
    const { kernel, shared } = this._open("changedIndices");
    const count = kernel.listReported(shared.work.byteOffset);
    return this.#changed.copy("changedIndices", shared.work, count, out);
  }

  /** A debugging aid that costs a pass over the scene: finds bad and unmarked writes to the views. */
  validate(): Problem[] {
    const store = this._open("validate");
    return [...store.views.findProblems(), ...validate(store)];
  }

  /** Grows to hold `capacity` nodes now. It never shrinks a scene. */
  reserve(capacity: number): void {
    const store = this._open("reserve");
    checkCapacity("reserve", capacity);
    if (capacity > store.capacity) store.growTo("reserve", capacity);
    store.announceGrowth(undefined);
  }

  /** Keeps the pose of each `interpolated` node as its previous one, and sets the fraction to 1. */
  beginTick(): void {
    beginTick(this._open("beginTick"));
  }

  /** Displays each `interpolated` node this share of the way, 0 to 1, from its previous pose to its current one. */
  setTickFraction(fraction: number): void {
    setTickFraction(this._open("setTickFraction"), fraction);
  }

  /** `teleport` for a list. */
  teleportEach(list: List): void {
    teleportEach(this._open("teleportEach"), list);
  }

  /**
   * The inputs, tree, order, columns, handles and free slots, in bytes that later versions also open. They
   * overwrite the start of `reuse` if that is large enough, which is much faster than a new buffer.
   */
  snapshot(reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
    const store = this._open("snapshot");
    store.views.checkUnmarked("snapshot", true);
    return writeSnapshot(store, reuse);
  }

  /** Replaces the contents. Node objects whose handle is alive on both sides keep working. */
  restore(bytes: ArrayBufferView | ArrayBufferLike): void {
    const store = this._open("restore");
    restoreSnapshot(store, readSnapshot(store, readHeader("restore", bytes)));
    store.announceGrowth(undefined);
  }

  /** Ends the scene, its nodes and its workers, and lets go of the memory. A second call does nothing. */
  dispose(): void {
    if (this.#store.disposed) return;
    this.#store.dispose();
    // The old ones hold views, which would keep the memory alive.
    this.#queries = new Queries();
    this.#packer = new Packer(true);
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "Scene";
  }

  // Nodes and the tree.

  createNode(props?: NodeProps): Node {
    const store = this._open("createNode");
    return store.announceGrowth(
      store.objects.of(createNodes(store, "createNode", 1, props)) as Node,
    );
  }

  /** Creates nodes at consecutive indices, without Node objects. Returns the first index. */
  createNodes(count: number, props?: NodeProps): number {
    const store = this._open("createNodes");
    checkInteger("createNodes", "count", count, 0, Infinity);
    return store.announceGrowth(createNodes(store, "createNodes", count, props));
  }

  /** Destroys the nodes in a range of slots, with their subtrees. Free slots are ignored. */
  destroyNodes(start: number, count: number): void {
    const store = this.#openRange("destroyNodes", start, count);
    destroyRange(store, "destroyNodes", start, Math.min(count, store.slots.count - start));
  }

  /** Creates nodes in any free slots. Returns their indices, in the start of `out` if it is given. */
  spawn(count: number, props?: NodeProps, out?: Uint32Array): Indices {
    const store = this._open("spawn");
    return store.announceGrowth(spawn(store, "spawn", count, props, out));
  }

  /** Makes instances of a prefab, each in the lowest run of free slots. Returns their tops, which take `props`. */
  instantiate(prefab: Prefab, count: number, props?: NodeProps, out?: Uint32Array): Indices {
    const store = this._open("instantiate");
    const blueprint = BLUEPRINTS.get(prefab) ?? refuse("instantiate", "prefab", "a Prefab", prefab);
    return store.announceGrowth(spawn(store, "instantiate", count, props, out, blueprint));
  }

  /** That member of each instance, or −1 once it is destroyed. */
  members(tops: List, offset: number, out?: Int32Array): Int32Array {
    const store = this._open("members");
    checkInteger("members", "offset", offset, 0, Infinity);
    return members(store, tops, offset, this.#members, out);
  }

  /** The children of a Node or an index, ascending. */
  childrenOf(parent: Node | number, out?: Uint32Array): Indices {
    const store = this._open("childrenOf");
    if (typeof parent === "number") checkLive(store, "childrenOf", "parent", parent);
    else parent = indexOfNode(store, "childrenOf", "parent", parent);
    return listChildren(store, parent, this.#children, out);
  }

  /** Destroys nodes, with their subtrees. */
  despawn(indices: List): void {
    despawn(this._open("despawn"), indices);
  }

  /** Makes a node the last child of another, or detaches it for −1. */
  reparent(index: number, parentIndex: number): void {
    const store = this._open("reparent");
    checkLive(store, "reparent", "index", index);
    if (parentIndex !== -1) checkLive(store, "reparent", "parentIndex (−1 detaches)", parentIndex);
    reparent(store, "reparent", index, parentIndex);
  }

  /** Sets the same properties on a range of slots. Free slots are ignored. */
  setNodes(start: number, count: number, props: NodeProps): void {
    const store = this.#openRange("setNodes", start, count);
    setNodes(store, "setNodes", beginSetting("setNodes", props), start, start + count);
  }

  /** `setNodes` for a list. All is checked before anything is set. */
  setEach(list: List, props: EachProps): void {
    setEach(this._open("setEach"), list, props);
  }

  /** Gets or creates a Column of the game's own data. */
  column<T extends ColumnValues>(
    name: string,
    type: { new (length: number): T; readonly BYTES_PER_ELEMENT: number },
  ): Column<T> {
    const store = this._open("column");
    return store.userColumns.open(name, type, store.capacity + 1) as Column<T>;
  }

  isAlive(index: number): boolean {
    const store = this._open("isAlive");
    checkNumber("isAlive", "index", index);
    return Number.isInteger(index) && store.isAlive(index);
  }

  handleOf(index: number): number {
    const store = this._open("handleOf");
    checkLive(store, "handleOf", "index", index);
    return handleOf(store, index);
  }

  /** −1 for a dead handle. */
  indexOf(handle: number): number {
    return this.#find("indexOf", handle);
  }

  /** The one Node object of a live node, made on demand. */
  node(index: number): Node {
    const store = this._open("node");
    checkLive(store, "node", "index", index);
    return store.objects.of(index) as Node;
  }

  /** `undefined` for a dead handle. */
  fromHandle(handle: number): Node | undefined {
    const index = this.#find("fromHandle", handle);
    return index < 0 ? undefined : (this._open("fromHandle").objects.of(index) as Node);
  }

  // World poses, for a list at a time.

  /** Two floats an entry, or three in 3D; NaN for one that is skipped. */
  getWorldPositions(list: List, out?: Float32Array): Floats {
    return getWorldPositions(this._open("getWorldPositions"), list, this.#positions, out);
  }

  /**
   * Takes two floats an entry and an angle, or in 3D three floats and a quaternion's x, y, z and w.
   * Ancestors in the list move first. Returns how many live nodes it could not place, as under a
   * singular parent. Those stay as they are.
   */
  setWorldPoses(list: List, positions: ArrayLike<number>, rotations?: ArrayLike<number>): number {
    return setWorldPoses(this._open("setWorldPoses"), list, positions, rotations);
  }

  /** `shift` for a list. A node that is listed twice is shifted twice. */
  shiftEach(list: List, offset: { x?: PerEntry; y?: PerEntry; z?: PerEntry }): void {
    shiftEach(this._open("shiftEach"), list, offset);
  }

  /**
   * `lookAt` for a list. `target` is one world point or Node, or two floats an entry (three in 3D).
   * Ancestors in the list turn first. Returns how many live nodes it could not turn, as under a
   * singular parent. Those stay as they are.
   */
  lookAtEach(list: List, target: PointLike | ArrayLike<number>, options?: LookAtOptions): number {
    return lookAtEach(this._open("lookAtEach"), list, target, options);
  }

  // Drawing and picking.

  /** The root and what is visible under it. */
  drawOrder(out?: Uint32Array): Indices {
    return this.#queries.drawOrder(this._open("drawOrder"), out);
  }

  /** The topmost drawn node that covers the point. */
  pick(worldPoint: Point, options?: PickOptions): Node | null {
    return this.#queries.pick(
      this._open("pick"),
      worldPoint,
      options as object | undefined,
    ) as Node | null;
  }

  /** The nearest drawn quad on the ray, from either side. A tie goes to the topmost. It needs 3D. */
  raycast(origin: PointLike, direction: PointLike, options?: RaycastOptions): RayHit | null {
    return this.#queries.raycast(
      this._open("raycast"),
      origin,
      direction,
      options as object | undefined,
    ) as RayHit | null;
  }

  /** The drawn nodes whose world box meets `rect`, in draw order. */
  queryRect(rect: Rect, outOrOptions?: Uint32Array | QueryRectOptions): Indices {
    return this.#queries.queryRect(this._open("queryRect"), rect, outOrOptions);
  }

  /** The drawn nodes whose `cullRadius` meets the view, ascending. */
  inView(view: View, options?: InViewOptions): Indices {
    return this.#queries.inView(this._open("inView"), view, options);
  }

  /** The drawn nodes that have area, in draw order, ready for one instanced draw. */
  pack<const Options extends PackOptions<View>>(
    options?: Options & PackOptions<View>,
  ): PackedFor<Options> {
    return this.#packer.pack(this.#openToDraw("pack"), options) as PackedFor<Options>;
  }

  /** @internal A `pack` with results of its own, for a renderer. */
  _packer(call: string): (options?: PackOptions<View>) => Packed {
    this._open(call);
    const packer = new Packer(false);
    return (options) => packer.pack(this.#openToDraw(call), { ...options, reuse: true });
  }

  /** @internal The store, unless it has been disposed of. Renderers, which are bundled apart, use it too. */
  _open(call: string): Store {
    this.#store.checkOpen(call);
    return this.#store;
  }

  /** @internal Fresh world matrices for `worldmatrix/worker`. It leaves the change set open. */
  _refresh(): Float32Array {
    const store = this._open("publish");
    store.views.checkUnmarked("publish", false);
    store.refresh();
    return store.columns.world;
  }

  #openRange(call: string, start: number, count: number): Store {
    const store = this._open(call);
    checkInteger(call, "the first index", start, 0, store.capacity + (count === 0 ? 1 : 0));
    checkInteger(call, "count", count, 0, store.capacity + 1 - start);
    return store;
  }

  /** Refuses to draw after a write through views that growth has replaced. */
  #openToDraw(call: string): Store {
    const store = this._open(call);
    store.views.checkUnmarked(call, true);
    return store;
  }

  #markRange(start: number, count: number, flags: number): void {
    const store = this.#openRange("markDirty", start, count);
    checkInteger("markDirty", "flags", flags, 0, ALL_DIRTY);
    markRange(store, start, count, flags);
  }

  #find(call: string, handle: number): number {
    const store = this._open(call);
    checkNumber(call, "handle", handle);
    return indexOfHandle(store, handle);
  }
}

export type AnyScene = Scene<Space, RotationMode>;

/** @internal The store of an argument that must be a Scene that has not been disposed of. */
export function storeOfScene(call: string, scene: unknown): Store {
  const store = Scene.storeOf(scene) ?? refuse(call, "scene", "a Scene", scene);
  store.checkOpen(call);
  return store;
}
