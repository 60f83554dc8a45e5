// One scene's memory and counters. Everything else below `Node` is a function over a store.

import { COCOS, COCOS_3_2, CREATOR } from "../../assembly/flags.js";
import { SceneError } from "../errors.js";
import type { Kernel } from "../kernel/exports.js";
import { createMemory, instantiate } from "../kernel/instance.js";
import type { Convention, Views } from "../types.js";
import { type Input, INPUTS_2D, INPUTS_3D } from "./inputs.js";
import { type Buffers, type Column, type Columns, layOut } from "./layout.js";

export const MAX_CAPACITY = 4_000_000;

const CONVENTION_IDS = { creator: CREATOR, "cocos2d-x": COCOS, "cocos2d-x-3.2": COCOS_3_2 };

/** What the layers below `Node` know of a Node object. */
export interface NodeObject {
  /** The index, or once the node is gone its complement, which is negative. */
  _slot: number;
  readonly scene: unknown;
  readonly handle: number;
  userData: unknown;
}

export interface Settings {
  readonly module: WebAssembly.Module;
  readonly convention: Convention;
  readonly is3d: boolean;
  readonly growsItself: boolean;
  /** The public Scene, and its way of making the object of a node. */
  readonly owner: unknown;
  readonly createObject: (index: number) => NodeObject;
}

/** The parts that growth replaces together. */
interface Memory {
  kernel: Kernel;
  columns: Columns;
  buffers: Buffers;
}

function createViews(columns: Columns, inputs: readonly Input[], is3d: boolean, slots: number) {
  const floats = slots * (is3d ? 16 : 6);
  return Object.freeze({
    ...Object.fromEntries(inputs.map(({ name }) => [name, columns[name].subarray(0, slots)])),
    local: columns.local.subarray(0, floats),
    world: columns.world.subarray(0, floats),
    parent: columns.parentView.subarray(0, slots),
  }) as Views;
}

function allocate(call: string, settings: Settings, capacity: number): Memory {
  const { module, convention, is3d } = settings;
  const memory = createMemory(call, layOut(capacity, is3d).byteLength);
  const { columns, buffers } = layOut(capacity, is3d, memory.buffer);
  const layout: Record<string, number> = { is3d: +is3d, convention: CONVENTION_IDS[convention] };
  for (const [name, column] of Object.entries({ ...columns, ...buffers })) {
    layout[`at.${name}`] = column.byteOffset;
  }
  return { kernel: instantiate(module, memory, layout), columns, buffers };
}

export class Store {
  kernel!: Kernel;
  columns!: Columns;
  buffers!: Buffers;
  views!: Views;
  /** The columns of the setters that run every frame, a step nearer. */
  x!: Float32Array;
  y!: Float32Array;
  angle!: Float32Array;
  dirty!: Uint8Array;
  /** The columns of `inputs`, in the same order. */
  inputColumns!: Float32Array[];
  capacity = 0;

  readonly settings: Settings;
  readonly is3d: boolean;
  /** Whether matrices start at the content's bottom-left corner, as against at the anchor. */
  readonly startsAtCorner: boolean;
  readonly matrixLength: number;
  readonly inputs: readonly Input[];

  /** Node objects by index. Most scenes have far fewer of them than nodes. */
  objects: (NodeObject | undefined)[] = [];
  nodeCount = 0;
  slotCount = 0;
  disposed = false;
  /** Set by growth, until `onGrow` has been told. */
  grew = false;

  // Owned by slots.ts.
  freeCount = 0;
  /** No slot below this one is free. */
  lowestFree = 0;
  /** No run of `runLength` free slots, or more, starts below `runStart`. */
  runLength = 0;
  runStart = 0;

  // Owned by `mark` and marks.ts.
  queued = 0;
  /** Once this many are queued, further dirty slots are left out. */
  queueLength = 0;
  relinked = false;
  /** Slots that the next pass must cover even if `slotCount` has fallen. */
  vacatedCount = 0;

  /** Whether any node may have split rotation, which the `angle` setter has to undo. */
  hasSplits = false;

  /** Counts changes of zIndex, to give out `arrival` values. */
  arrivalClock = 0;
  /** How many nodes `buffers.order` holds, or −1 when it is stale. */
  drawnCount = -1;

  constructor(settings: Settings, capacity: number) {
    this.settings = settings;
    this.is3d = settings.is3d;
    this.startsAtCorner = settings.convention !== "creator";
    this.matrixLength = settings.is3d ? 16 : 6;
    this.inputs = settings.is3d ? INPUTS_3D : INPUTS_2D;
    this.#adopt(allocate("new Scene", settings, capacity), capacity);
    this.views.parent.fill(-1);
  }

  /**
   * Moves to a larger memory. Growing the old one would detach its buffer, and one detached buffer
   * makes V8 slow down every typed array in the process.
   */
  growTo(call: string, capacity: number): void {
    const next = allocate(call, this.settings, capacity);
    for (const name of Object.keys(this.columns) as (keyof Columns)[]) {
      const column = this.columns[name];
      // Copying zeros would make the pages of an unused feature resident.
      if (!this.#isBlank(column)) next.columns[name].set(column);
    }
    const oldSlots = this.capacity + 1;
    this.#adopt(next, capacity);
    this.views.parent.fill(-1, oldSlots);
    this.drawnCount = -1;
    this.grew = true;
  }

  /** Kills every Node object and lets go of the memory. */
  dispose(): void {
    // Unlike a counted loop, this skips the holes of a sparse array.
    this.objects.forEach((object) => object && (object._slot = ~object._slot));
    this.objects = [];
    this.disposed = true;
    this.#adopt({ ...layOut(0, this.is3d), kernel: undefined as never }, 0);
  }

  // These two are methods because V8 inlines those with no check of the callee, and setters are hot.

  mark(index: number, marks: number): void {
    const { dirty, queued } = this;
    const before = dirty[index];
    dirty[index] = before | marks;
    if (queued === this.queueLength || before !== 0) return;
    this.columns.queue[queued] = index;
    this.queued = queued + 1;
  }

  /** Sets one input and marks it. For a dead node or a bad value, returns false and does nothing. */
  write(column: Float32Array, index: number, value: number, marks: number): boolean {
    // `isFloat32`, written out: calling it costs a setter a twelfth of its time.
    if (index < 0 || typeof value !== "number" || !Number.isFinite(Math.fround(value)))
      return false;
    column[index] = value;
    this.mark(index, marks);
    return true;
  }

  checkOpen(call: string): void {
    if (this.disposed) {
      throw new SceneError("DISPOSED", `${call}: the scene has been disposed of; create a new one`);
    }
  }

  /** Whether the first `length` entries of a column have the same bits. */
  isUniform(column: Column, length: number): boolean {
    const size = column.BYTES_PER_ELEMENT;
    return length === 0 || !!this.kernel.isUniform(column.byteOffset, length * size, size);
  }

  #isBlank(column: Column): boolean {
    return Object.is(column[0], 0) && this.isUniform(column, column.length);
  }

  #adopt({ kernel, columns, buffers }: Memory, capacity: number): void {
    this.kernel = kernel;
    this.columns = columns;
    this.buffers = buffers;
    ({ x: this.x, y: this.y, angle: this.angle, dirty: this.dirty } = columns);
    this.capacity = capacity;
    // A full queue stays full, since it may lack some dirty slots.
    if (this.queued > 0 && this.queued === this.queueLength) this.queued = columns.queue.length;
    this.queueLength = columns.queue.length;
    this.inputColumns = this.inputs.map(({ name }) => columns[name]);
    this.views = createViews(columns, this.inputs, this.is3d, capacity + 1);
  }
}
