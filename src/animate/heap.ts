// The memory in which clips are sampled and rigs are posed. A scene's own memory cannot grow without
// replacing its views, and keys and parts have no bound that follows its capacity. So a scene that
// animates has this second one, which is replaced by a larger one when it is full. Addresses stay.
//
// It starts with the layout of an empty scene for each thread, which gives the kernel its scratch, and
// spare slots in which to use the formulas for nodes. A host gives a scene just one memory and one
// instance: there the heap is a fixed part at the end of that memory.

import { SceneError } from "../errors.js";
import type { Kernel } from "../kernel/exports.js";
import {
  createMemory,
  importsFor,
  instantiate,
  type Origin,
  originOf,
} from "../kernel/instance.js";
import { importsOf, layOut, trialSlot } from "../schema/layout.js";
import type { Store } from "../store/store.js";
import { aligned } from "./bake.js";

const FIRST_BYTES = 4_194_304;
/** Addresses stay positive as 32-bit integers. */
const MOST_BYTES = 0x7fff_0000;
/** Growth copies this much at a time, unless it is all zeros: those pages need not become resident. */
const COPY_BYTES = 16384;

/** A stretch of the heap, on a cache line. */
export interface Block {
  address: number;
  size: number;
}

export const emptyBlock = (): Block => ({ address: 0, size: 0 });

export class Heap {
  // Growth replaces all of these.
  kernel!: Kernel;
  bytes!: Uint8Array;
  words!: Int32Array;
  floats!: Float32Array;
  doubles!: Float64Array;
  /** For each thread, what its kernel imports, and the address of its `shared.list`. */
  threads: { imports: Record<string, number>; list: number }[] = [];
  /** The first of the spare slots. The scene tries inputs out in those before it. */
  readonly spareSlot: number;
  /** Frees what is only a cache, when the heap is full. Returns whether there was any. */
  evict?: () => boolean;

  readonly #store: Store;
  /** Ascending, and none touches the next. */
  readonly #gaps: Block[] = [];
  /** All from here is free, and zeros. */
  #top: number;
  /** Some mini-game hosts lack this. */
  readonly #finalizer =
    globalThis.FinalizationRegistry && new FinalizationRegistry<Block>((block) => this.free(block));

  constructor(store: Store, call: string) {
    this.#store = store;
    const isHosted = !originOf(store.kernel);
    this.spareSlot = trialSlot(isHosted ? store.capacity : 0) + 8;
    if (isHosted) {
      this.#top = aligned(layOut(store.capacity, store.settings).byteLength);
      this.#adopt(store.kernel, store.floats.buffer);
    } else {
      this.#top = aligned(this.#layOut(undefined));
      this.#moveTo(call, this.#top + FIRST_BYTES);
    }
  }

  /** New zeros. It may replace the views. */
  allocate(call: string, byteLength: number): Block {
    const size = aligned(byteLength || 1);
    const gap = this.#gaps.find((each) => each.size >= size);
    if (gap) {
      gap.size -= size;
      if (gap.size === 0) this.#gaps.splice(this.#gaps.indexOf(gap), 1);
      return this.clear({ address: gap.address + gap.size, size });
    }
    // A job may read or write a vector past the end of its block.
    const end = this.#top + size + 64;
    const most = this.kernel === this.#store.kernel ? this.bytes.length : MOST_BYTES;
    if (end > most) return this.evict?.() ? this.allocate(call, size) : this.#refuse(call, end);
    if (end > this.bytes.length) this.#moveTo(call, Math.min(2 * end, MOST_BYTES));
    return { address: (this.#top += size) - size, size };
  }

  clear(block: Block): Block {
    this.#eachWritten(block.address, block.address + block.size, (start, end) =>
      this.bytes.fill(0, start, end),
    );
    return block;
  }

  /** Frees a block once `owner` is garbage, unless that has been done. */
  freeWith(owner: object, block: Block): void {
    this.#finalizer?.register(owner, block);
  }

  free(block: Block): void {
    const { address } = block;
    let { size } = block;
    block.address = block.size = 0;
    if (size === 0) return;
    const gaps = this.#gaps;
    let place = gaps.findIndex((gap) => gap.address > address) >>> 0;
    place = Math.min(place, gaps.length);
    if (gaps[place]?.address === address + size) size += gaps.splice(place, 1)[0].size;
    const before = gaps[place - 1];
    if (before && before.address + before.size === address) before.size += size;
    else gaps.splice(place, 0, { address, size });
  }

  /** Makes a block at least this large, and returns its address. Only `keeps` saves its contents. */
  reserve(call: string, block: Block, byteLength: number, keeps = false): number {
    return block.size >= byteLength ? block.address : this.#enlarge(call, block, byteLength, keeps);
  }

  /** Apart from `reserve`, where its closure would be garbage in every call. */
  #enlarge(call: string, block: Block, byteLength: number, keeps: boolean): number {
    if (!keeps) this.free(block);
    const grown = this.allocate(call, keeps ? byteLength : byteLength * 1.25);
    const shift = grown.address - block.address;
    this.#eachWritten(block.address, block.address + block.size, (start, end) =>
      this.bytes.copyWithin(start + shift, start, end),
    );
    this.free(block);
    return Object.assign(block, grown).address;
  }

  #eachWritten(first: number, last: number, visit: (start: number, end: number) => void): void {
    for (let start = first; start < last; start += COPY_BYTES) {
      const end = Math.min(start + COPY_BYTES, last);
      if (this.bytes[start] !== 0 || !this.kernel.isUniform(start, end - start, 1))
        visit(start, end);
    }
  }

  #refuse(call: string, needed: number): never {
    const isHosted = this.kernel === this.#store.kernel;
    const missing = Math.ceil((needed - this.bytes.length) / 2 ** 20);
    const remedy = isHosted
      ? `give the host ${missing} MiB more of animationBytes`
      : "a scene has 2 GiB for them";
    throw new SceneError(
      "CAPACITY",
      `${call}: no room for more clips, rigs and their results; ${remedy}`,
    );
  }

  /** Lays out each thread's scene. Returns where they end. */
  #layOut(buffer: ArrayBuffer | undefined): number {
    const { settings } = this.#store;
    let end: number | undefined;
    this.threads = Array.from({ length: settings.team?.threads ?? 1 }, () => {
      const layout = layOut(0, settings, buffer, 1, end);
      end = layout.byteLength;
      return { imports: importsOf(settings, layout), list: layout.shared.list.byteOffset };
    });
    return end as number;
  }

  #moveTo(call: string, byteLength: number): void {
    const { module } = originOf(this.#store.kernel) as Origin;
    const memory = createMemory(call, byteLength, undefined, !!this.#store.settings.team);
    const start = aligned(this.#layOut(memory.buffer));
    const kernel = instantiate(call, module, importsFor(memory, this.threads[0].imports));
    const bytes = new Uint8Array(memory.buffer);
    this.#eachWritten(start, this.#top, (from, to) =>
      bytes.set(this.bytes.subarray(from, to), from),
    );
    this.#adopt(kernel, memory.buffer);
  }

  #adopt(kernel: Kernel, buffer: ArrayBufferLike): void {
    this.kernel = kernel;
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.doubles = new Float64Array(buffer);
  }
}

export function heapOf(store: Store, call: string): Heap {
  return (store.heap ??= new Heap(store, call)) as Heap;
}
