// How far the present tick has advanced one rig. It lies in the heap, as assembly/abi/motions.ts says.

import { TICK_REST } from "../../assembly/abi/constants.js";
import * as M from "../../assembly/abi/motions.js";
import type { Heap } from "../animate/heap.js";
import type { Store } from "../store/store.js";

type Saved = { readonly tick: number; readonly after: number };

export class Clock {
  readonly #store: Store;
  readonly #heap: Heap;
  readonly #address: number;
  /** The scene's tick that it speaks of. */
  #tick = 0;

  constructor(store: Store, heap: Heap, address: number) {
    this.#store = store;
    this.#heap = heap;
    this.#address = address;
  }

  /** Whether what is advanced now is displayed bit by bit, and not at once. */
  get isInTick(): boolean {
    return this.#store.rigs.hasTicked && this.#store.columns.state[TICK_REST] === 0;
  }

  /** Brings it to the scene's tick and fraction. */
  update(): void {
    const { rigs, floats, columns } = this.#store;
    if (this.#tick !== rigs.ticks) this.load(undefined);
    const rest = floats[columns.state.byteOffset / 4 + TICK_REST];
    this.#set(M.CLOCK_REST, this.#get(M.CLOCK_TICK) > 0 ? rest : 0);
  }

  /** Returns whether the tick had advanced already. */
  advance(seconds: number): boolean {
    this.update();
    this.#set(M.CLOCK_STEP, seconds);
    const before = this.#get(M.CLOCK_TICK);
    if (this.isInTick) this.#set(M.CLOCK_TICK, before + seconds);
    this.#set(M.CLOCK_AFTER, before > 0 && !this.isInTick ? this.#get(M.CLOCK_AFTER) + seconds : 0);
    return before > 0;
  }

  save(): Saved {
    this.update();
    return { tick: this.#get(M.CLOCK_TICK), after: this.#get(M.CLOCK_AFTER) };
  }

  load(saved: Saved | undefined): void {
    this.#tick = this.#store.rigs.ticks;
    this.#set(M.CLOCK_TICK, saved?.tick ?? 0);
    this.#set(M.CLOCK_AFTER, saved?.after ?? 0);
  }

  #get(field: number): number {
    return this.#heap.doubles[(this.#address + field) >> 3];
  }

  #set(field: number, value: number): void {
    this.#heap.doubles[(this.#address + field) >> 3] = value;
  }
}
