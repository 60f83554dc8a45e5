// The clips that `Clip.apply` has baked into a heap. Nothing tells us when a Clip is no longer wanted, so
// those that have not been applied lately give way to new ones, and are baked again if they return.

import type { Store } from "../store/store.js";
import type { Channel } from "./channels.js";
import type { Block, Heap } from "./heap.js";
import { type Group, groupsOf } from "./targets.js";

/** What a clip has to give `apply`. */
export interface Playable {
  readonly channels: readonly Channel[];
  readonly duration: number;
}

/** It must not keep its clip alive. */
interface Lease extends Block {
  isUsed: boolean;
}

interface Baked {
  readonly block: Lease;
  readonly groups: readonly Group[];
}

/** Below this many bytes, nothing gives way unless the heap is full. */
const LEAST_BUDGET = 2 ** 21;

export class ClipCache {
  readonly #store: Store;
  readonly #heap: Heap;
  readonly #baked = new WeakMap<Playable, Baked>();
  readonly #leases = new Set<Lease>();
  /** How many more bytes new clips may take before the next sweep. */
  #budget = LEAST_BUDGET;

  constructor(store: Store, heap: Heap) {
    this.#store = store;
    this.#heap = heap;
    heap.evict = () => this.#sweep(false);
  }

  /** It lasts until the heap's next allocation. Refuses a scene that lacks an input. */
  get(clip: Playable): Baked {
    const known = this.#baked.get(clip);
    const baked = known?.block.size ? known : this.#bake(clip, !known);
    baked.block.isUsed = true;
    return baked;
  }

  /** A clip that returns drives out no other, so no set of clips is baked over and over. */
  #bake(clip: Playable, isNew: boolean): Baked {
    const heap = this.#heap;
    const block = { address: 0, size: 0, isUsed: true };
    const groups = groupsOf(this.#store, clip.channels, clip.duration, (byteLength) => {
      if (isNew && (this.#budget -= byteLength) < 0) this.#sweep(true);
      this.#leases.add(Object.assign(block, heap.allocate("apply", byteLength)));
      return heap.words.subarray(block.address / 4);
    });
    this.#baked.set(clip, { block, groups });
    return { block, groups };
  }

  /** Frees them all or, if it `spares`, those not applied since the last sweep. Returns whether any went. */
  #sweep(spares: boolean): boolean {
    const before = this.#leases.size;
    let kept = 0;
    for (const lease of this.#leases) {
      if (!spares || !lease.isUsed) this.#heap.free(lease);
      if (lease.size === 0) this.#leases.delete(lease);
      kept += lease.size;
      lease.isUsed = false;
    }
    this.#budget = Math.max(LEAST_BUDGET, kept / 2);
    return this.#leases.size < before;
  }
}
