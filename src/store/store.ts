// One scene's memory and the owners of its state. Everything else below `Node` is a function over a store.

import * as K from "../../assembly/abi/constants.js";
import { fail } from "../checks.js";
import type { Kernel } from "../kernel/exports.js";
import { instantiate } from "../kernel/instance.js";
import { fieldsOf } from "../schema/columns.js";
import type { Kind } from "../schema/conventions.js";
import { type Layout, layOut } from "../schema/layout.js";
import { ViewSet } from "../schema/views.js";
import type { Team } from "../threads/team.js";
import { Marks } from "./marks.js";
import { allocate, copyColumns } from "./memory.js";
import { Names } from "./names.js";
import { type NodeClass, NodeObjects } from "./objects.js";
import { RigTable } from "./rigs.js";
import { MAX_CAPACITY, Slots } from "./slots.js";
import { UserColumns } from "./user-columns.js";
import { SceneViews } from "./views.js";

export interface Settings extends Kind {
  /** What growth instantiates. A scene that was given `threads` or `host` has none. */
  readonly module: WebAssembly.Module | undefined;
  readonly team: Team | undefined;
  readonly growsItself: boolean;
  readonly onGrow: ((views: never) => void) | undefined;
  /** The public Scene. */
  readonly owner: unknown;
  readonly nodeClass: NodeClass<Store>;
}

function refuseCapacity(call: string, capacity: number, obstacle: string, remedy: string): never {
  fail("CAPACITY", call, `this needs a capacity of ${capacity}, and ${obstacle}; ${remedy}`);
}

export function checkMaximum(call: string, capacity: number): void {
  if (capacity <= MAX_CAPACITY) return;
  const obstacle = `a scene holds at most ${MAX_CAPACITY} nodes`;
  refuseCapacity(call, capacity, obstacle, "use fewer, or more than one scene");
}

export class Store {
  readonly marks: Marks<Store> = new Marks(this);
  // Growth replaces all of these.
  columns!: Layout["columns"];
  previous!: Layout["previous"];
  shared!: Layout["shared"];
  scratch!: Layout["scratches"][0];
  results!: Layout["results"];
  kernel!: Kernel;
  /** The whole memory, for reading at an address that the kernel gives. */
  floats!: Float32Array;
  words!: Int32Array;
  fields!: ReturnType<typeof fieldsOf>;
  capacity = 0;

  readonly settings: Settings;
  readonly is3d: boolean;
  readonly matrixLength: number;

  readonly slots = new Slots();
  readonly objects: NodeObjects<Store>;
  readonly userColumns: UserColumns;
  readonly views = new SceneViews(this.slots, () => this.use(K.USES_COLORS));
  names = new Names();
  rigs = new RigTable();
  /** A copy of the state's FEATURES that the wrapper turns on, which setters read faster. */
  features = 0;
  /** The `Heap` of src/animate/, once a clip or a rig has been used. */
  heap: object | undefined;
  disposed = false;

  /** `Scene.create` has the first memory and kernel `ready`. */
  constructor(settings: Settings, capacity: number, ready?: [Layout, Kernel]) {
    this.settings = settings;
    this.is3d = settings.is3d;
    this.matrixLength = settings.is3d ? 16 : 6;
    this.userColumns = new UserColumns(settings.growsItself);
    this.objects = new NodeObjects(this, settings.nodeClass);
    this.#moveTo(...(ready ?? this.#allocate("new Scene", capacity)), 0, capacity);
    settings.team?.endWith(this);
  }

  /** Where the kernel's jobs end: `slots.count`, or more until the first pass after a restore. */
  get slotEnd(): number {
    return this.columns.state[K.SLOT_END];
  }

  checkOpen(call: string): void {
    if (this.disposed) fail("DISPOSED", call, "the scene has been disposed of; create a new one");
  }

  /** `index` is a whole number, and may be out of range. */
  isAlive(index: number): boolean {
    return index >= 0 && index < this.slots.count && (this.columns.flags[index] & K.ALIVE) !== 0;
  }

  /** Whether the views or a Column lie in this buffer. */
  holds(buffer: ArrayBufferLike): boolean {
    return buffer === this.floats.buffer || this.userColumns.buffers.has(buffer);
  }

  /** Makes every matrix fresh. What changed stays pending until `update()` reports it. */
  refresh(): void {
    if (!this.marks.isClean) this.kernel.refresh();
  }

  /** Turns optional features on, for the rest of the scene's life. */
  use(features: number): void {
    const added = features & ~this.features;
    if (added === 0) return;
    this.features |= added;
    this.columns.state[K.FEATURES] |= added;
    this.#noteFeatures();
    this.#fillDefaults(added, 0);
  }

  /** Tells the kernel that `slots.count` has changed. */
  noteSlotCount(): void {
    const { state } = this.columns;
    state[K.SLOT_COUNT] = this.slots.count;
    state[K.SLOT_END] = Math.max(state[K.SLOT_END], this.slots.count);
  }

  /** Makes sure that `capacity` slots exist besides the root's, by growing if the scene may. */
  ensureCapacity(call: string, capacity: number): void {
    if (capacity <= this.capacity) return;
    checkMaximum(call, capacity);
    if (!this.settings.growsItself && this.settings.module) {
      const remedy = `call reserve(${capacity}) or destroy some nodes`;
      refuseCapacity(call, capacity, `the scene's is fixed at ${this.capacity}`, remedy);
    }
    // With a slot to spare, so that the new views are not the padded ones of a full scene.
    const ample = Math.min(Math.max(capacity + 1, 2 * this.capacity), MAX_CAPACITY);
    try {
      this.growTo(call, ample);
    } catch (error) {
      if (capacity === ample) throw error;
      this.growTo(call, capacity);
    }
  }

  /**
   * Moves to a larger memory. Growing the old one would detach its buffer, and one detached buffer
   * makes V8 slow down every typed array in the process.
   */
  growTo(call: string, capacity: number): void {
    const [layout, kernel] = this.#allocate(call, capacity);
    this.userColumns.grow(call, capacity + 1);
    copyColumns(this.kernel, this.previous, layout.previous);
    copyColumns(this.kernel, this.columns, layout.columns);
    // A plan holds addresses in the old memory.
    layout.columns.planned.fill(0);
    this.#moveTo(layout, kernel, this.capacity + 1, capacity);
  }

  /** Ends a call that may have grown the scene, once its edits are finished. */
  announceGrowth<T>(result: T): T {
    if (this.views.endGrowth()) this.settings.onGrow?.call(undefined, this.views.take() as never);
    return result;
  }

  /** Kills every Node object and lets go of the memory. */
  dispose(): void {
    this.objects.killUnless(() => false);
    this.userColumns.dispose();
    this.settings.team?.end();
    this.disposed = true;
    this.heap = undefined;
    this.rigs = new RigTable();
    this.#adopt(layOut(0, this.settings), undefined as never, 0);
    this.views.dispose();
  }

  #allocate(call: string, capacity: number): [Layout, Kernel] {
    const { module } = this.settings;
    if (!module) {
      const obstacle = "a scene with threads or a host cannot grow";
      refuseCapacity(call, capacity, obstacle, "give Scene.create a larger capacity");
    }
    const { layout, imports } = allocate(call, this.settings, capacity);
    return [layout, instantiate(call, module, imports)];
  }

  /** Takes a memory whose slots are new from `start` on. */
  #moveTo(layout: Layout, kernel: Kernel, start: number, capacity: number): void {
    this.#adopt(layout, kernel, capacity);
    // Slot −1 has the identity for its world matrix, and is its own parent.
    kernel.prepare();
    this.words[this.columns.parent.byteOffset / 4 - 1] = -1;
    this.columns.parentView.fill(-1, start);
    this.#fillDefaults(this.features, start);
  }

  /** Gives the columns of some features their defaults, from a slot on, where those are not zero. */
  #fillDefaults(features: number, start: number): void {
    for (const { values, initial, feature } of this.fields.all)
      if (feature & features && initial !== 0) values.fill(initial, start);
  }

  #noteFeatures(): void {
    this.fields = fieldsOf(this.settings, this.columns, this.features);
    this.marks.turnsArePlain = !this.settings.usesQuaternions && !(this.features & K.USES_SPLIT);
  }

  #adopt(layout: Layout, kernel: Kernel, capacity: number): void {
    this.marks.adopt(layout);
    this.columns = layout.columns;
    this.previous = layout.previous;
    this.shared = layout.shared;
    this.scratch = layout.scratches[0];
    this.results = layout.results;
    this.kernel = kernel;
    this.floats = new Float32Array(layout.columns.x.buffer);
    this.words = new Int32Array(this.floats.buffer);
    this.capacity = capacity;
    this.#noteFeatures();
    const { growsItself } = this.settings;
    const shape = { slots: capacity + 1, matrixLength: this.matrixLength, growsItself };
    this.views.replace(new ViewSet(this.views, layout, this.fields.all, shape));
  }
}
