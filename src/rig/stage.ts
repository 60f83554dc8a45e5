// What all the rigs of a scene share in its heap: the state of each layer, and one job at a time, which is
// given what the kernel needs to know of its nodes.

import * as R from "../../assembly/abi/rigs.js";
import { type Block, emptyBlock, type Heap, heapOf } from "../animate/heap.js";
import { originOf } from "../kernel/instance.js";
import { rigKernel } from "../kernel/extensions.js";
import type { ArrayType } from "../schema/columns.js";
import { indexOfHandle } from "../store/handles.js";
import { LeadingView } from "../store/result.js";
import { MAX_RIG_LAYERS } from "../store/rigs.js";
import type { Store } from "../store/store.js";
import { gatherValues } from "../store/user-columns.js";
import type { ColumnValues } from "../types.js";
import type { Source } from "./controls.js";
import type { Plan, Program } from "./program.js";

/** A scene of up to this capacity gets room for all of it at once. Unwritten pages cost nothing. */
const AMPLE_SLOTS = 1_048_576;
/** In the units of a plan's cost: how much work makes a chunk, and how much pays for waking a worker. */
const CHUNK_COST = 1 << 14;
const SHARED_COST = 131_072;

/** A block of the heap as a typed array, which is made anew only when it has to be. */
export class Room {
  readonly block = emptyBlock();
  #view: ColumnValues | undefined;

  /** The kernel may write two vectors past the end. It may replace the heap's views. */
  reserve(heap: Heap, call: string, byteLength: number): number {
    return heap.reserve(call, this.block, byteLength + 32);
  }

  view<T extends ColumnValues>(heap: Heap, type: ArrayType<T>, length: number): T {
    const view = this.#view;
    const { buffer } = heap.bytes;
    const { address } = this.block;
    if (
      view?.length === length &&
      view.buffer === buffer &&
      view.byteOffset === address &&
      view.constructor === type
    )
      return view as T;
    return (this.#view = new type(buffer as ArrayBuffer, address, length));
  }

  take<T extends ColumnValues>(heap: Heap, call: string, type: ArrayType<T>, length: number): T {
    this.reserve(heap, call, length * type.BYTES_PER_ELEMENT);
    return this.view(heap, type, length);
  }
}

/** A Room that is filled from the scene's memory. */
class Stream extends Room {
  readonly source = new LeadingView<Int32Array>();
}

export class Stage {
  readonly store: Store;
  readonly heap: Heap;
  /** The addresses of the job, and of RIG_LAYERS. */
  readonly job: number;
  readonly layers: number;
  /** The nodes that the job poses, by rank. −1 is skipped. */
  readonly nodes = new Room();
  readonly matrices = new Stream();
  /** For the options or the result of one call. */
  readonly spare = new Room();
  /** How many slots the layers have room for: a multiple of 64. */
  slots = 0;
  readonly #plays: Block[] = [];
  readonly #fades: Block[] = [];
  readonly #sizes = new Stream();
  readonly #colors = new Stream();
  readonly #singular = new Stream();
  readonly #orders = new Room();
  readonly #inputs: Stream[] = [];
  /** The sources whose values the job has, in the first of those. */
  readonly #brought: Source[] = [];
  #broughtCount = 0;
  #count = 0;
  /** The heap's kernels whose memory the workers have been given. */
  readonly #attached = new WeakSet<object>();
  readonly #runChunk = (chunk: number): void =>
    rigKernel("", this.heap.kernel).poseChunk(this.job, chunk, 0);

  constructor(store: Store, call: string) {
    this.store = store;
    this.heap = heapOf(store, call);
    this.job = this.heap.allocate(call, R.JOB_BYTES).address;
    this.layers = this.heap.allocate(call, 8 * MAX_RIG_LAYERS).address;
  }

  /** The address of slot 0's play on a layer, or 0 if no node has played anything there. */
  playsOf(layer: number): number {
    return this.#plays[layer]?.address ?? 0;
  }

  /** Makes room on a layer, and on all that are in use, for this many slots. */
  open(call: string, layer: number, slotCount: number): void {
    if (slotCount <= this.slots && this.playsOf(layer)) return;
    const ample = Math.min(
      Math.max(this.store.capacity + 1, slotCount),
      Math.max(AMPLE_SLOTS, 2 * slotCount),
    );
    const slots = slotCount <= this.slots ? this.slots : Math.ceil(ample / 64) * 64;
    this.#plays[layer] ??= emptyBlock();
    for (const [each, plays] of this.#plays.entries()) {
      if (!plays) continue;
      const at = (this.layers + 8 * each) / 4;
      const fades = (this.#fades[each] ??= emptyBlock());
      this.heap.reserve(call, fades, slots * R.FADE_BYTES, true);
      this.heap.words[at + 1] = fades.address;
      this.heap.reserve(call, plays, slots * R.PLAY_BYTES, true);
      this.heap.words[at] = plays.address;
    }
    this.slots = slots;
  }

  set(field: number, value: number): void {
    this.heap.words[(this.job + field) / 4] = value;
  }

  /** Starts a job on the first `count` of `nodes`. */
  begin(count: number): void {
    this.#count = count;
    this.#broughtCount = 0;
    this.set(R.JOB_SPARE_SLOT, this.heap.spareSlot);
    this.set(R.JOB_SINGULAR, 0);
  }

  bringMatrices(call: string): number {
    return this.#bring(
      call,
      this.matrices,
      4 * this.store.matrixLength,
      this.store.kernel.worldMatrices,
    );
  }

  bringSizes(call: string): void {
    this.set(
      R.JOB_SIZES,
      this.#bring(call, this.#sizes, 16, rigKernel(call, this.store.kernel).listSizes),
    );
  }

  bringColors(call: string): void {
    this.set(
      R.JOB_COLORS,
      this.#bring(call, this.#colors, 16, rigKernel(call, this.store.kernel).listColors),
    );
  }

  bringOrders(call: string): void {
    const orders = this.#orders.take(this.heap, call, Uint8Array, this.#count);
    const nodes = this.nodes.view(this.heap, Int32Array, this.#count);
    gatherValues(orders, this.store.columns.drawFlags, nodes);
    this.set(R.JOB_ORDERS, orders.byteOffset);
  }

  /** What the kernel's `scanNodes` finds. The nodes are all different. */
  scan(call: string): number {
    const { kernel, shared } = this.store;
    shared.list.set(this.nodes.view(this.heap, Int32Array, this.#count));
    return this.#count && rigKernel(call, kernel).scanNodes(shared.list.byteOffset, this.#count);
  }

  /** Follows a query of the nodes, or `bringMatrices`. */
  bringSingular(call: string): void {
    const { listSingular } = rigKernel(call, this.store.kernel);
    this.set(R.JOB_SINGULAR, this.#bring(call, this.#singular, 4, listSingular));
  }

  /** Gives a rig the present values of the first `count` of its sources. */
  bringInputs(call: string, program: Program, count = program.definition.sources.all.length): void {
    for (let i = 0; i < count; i++) {
      const source = program.definition.sources.all[i];
      const address = this.#valuesOf(call, source);
      const width = source.isTarget ? (this.store.is3d ? 3 : 2) : 1;
      for (let k = 0, at = program.inputs / 4 + 2 * source.input; k < width; k++) {
        this.heap.words[at++] = address + 4 * k;
        this.heap.words[at++] = typeof source.from === "number" ? 0 : 4 * width;
      }
    }
  }

  /** Runs a plan whose every entry has a result of one size, on all threads if that pays. */
  pose(call: string, program: Program, plan: Plan, out: number): void {
    const count = this.#count;
    this.set(R.JOB_MATRICES, this.bringMatrices(call));
    if (plan.aims) this.bringSingular(call);
    if (plan.usesSizes) this.bringSizes(call);
    this.bringInputs(call, program);
    const { team } = this.store.settings;
    const isShared = team !== undefined && count * plan.cost >= SHARED_COST;
    const step = isShared ? R.LANES * Math.ceil(CHUNK_COST / R.LANES / plan.cost) : count;
    this.set(R.JOB_NODES, this.nodes.block.address);
    this.set(R.JOB_COUNT, count);
    this.set(R.JOB_PLAN, plan.address);
    this.set(R.JOB_OUT, out);
    this.set(R.JOB_OUT_BYTES, 4 * plan.size);
    this.set(R.JOB_STEP, step);
    if (!isShared) return this.#runChunk(0);
    this.attach(call);
    team.run(Math.ceil(count / step), this.#runChunk);
  }

  /** Gives the workers the heap, unless they have it. They miss the jobs that come before they are ready. */
  attach(call: string): void {
    const { heap } = this;
    const origin = originOf(rigKernel(call, heap.kernel));
    const { team } = this.store.settings;
    if (!team || !origin || this.#attached.has(heap.kernel)) return;
    this.#attached.add(heap.kernel);
    heap.threads.forEach(({ list }, thread) => heap.words.set([this.job, thread], list / 4));
    team.attach(origin.module, origin.imports.env.memory, (thread) => heap.threads[thread].imports);
  }

  /** Has the scene's kernel write `size` bytes for each node, and copies those to the heap. */
  #bring(
    call: string,
    into: Stream,
    size: number,
    job: (list: number, count: number, out: number) => unknown,
    handles?: Source["from"],
  ): number {
    const { store, heap } = this;
    const { list, quads } = store.shared;
    const count = typeof handles === "number" ? 1 : this.#count;
    const address = into.reserve(heap, call, count * size);
    const nodes = this.nodes.view(heap, Int32Array, this.#count);
    const room = store.capacity + 1;
    for (let start = 0; start < count; start += room) {
      const part = Math.min(room, count - start);
      if (typeof handles === "number") list[0] = indexOfHandle(store, handles);
      else list.set(part === count ? nodes : nodes.subarray(start, start + part));
      for (let i = 0; typeof handles === "object" && i < part; i++)
        list[i] = list[i] < 0 ? -1 : indexOfHandle(store, handles.values[list[i]]);
      job(list.byteOffset, part, quads.byteOffset);
      heap.words.set(into.source.of(quads, (part * size) / 4), (address + start * size) / 4);
    }
    return address;
  }

  #valuesOf(call: string, source: Source): number {
    const { store, heap } = this;
    const { from, isTarget } = source;
    const brought = this.#brought;
    for (let i = 0; i < this.#broughtCount; i++)
      if (brought[i].from === from && brought[i].isTarget === isTarget)
        return this.#inputs[i].block.address;
    const into = (this.#inputs[this.#broughtCount] ??= new Stream());
    brought[this.#broughtCount++] = source;
    if (isTarget || typeof from === "number")
      return this.#bring(call, into, store.is3d ? 12 : 8, store.kernel.worldPositions, from);
    const values = into.take(heap, call, Float32Array, this.#count);
    gatherValues(values, from.values, this.nodes.view(heap, Int32Array, this.#count));
    return into.block.address;
  }
}
