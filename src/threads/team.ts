// The caller's side of a scene's threads: starting workers, sharing a job with them, and ending them.
//
// The caller claims chunks as the workers do, so it never waits for one that has not started. It waits
// only for a chunk that is under way, and only so long.

import {
  CHUNK_COUNT,
  CLAIMS,
  DONE,
  HELPERS,
  JOB_NUMBER,
  OPEN,
  SETTLED,
} from "../../assembly/abi/board.js";
import type { Kernel } from "../kernel/exports.js";
import { claimNear, firstOpen } from "./claims.js";
import type { Briefing } from "./helper.js";
import { type Helper, startHelper } from "./platform.js";

const START_TIMEOUT_MS = 10_000;
/** A chunk takes microseconds, so the caller first spins for about that long. */
const SPINS = 10_000;
/**
 * A worker that holds a chunk for this many pauses is taken for dead. They are counted and not timed,
 * so that time in which the whole process stood still counts as one.
 */
const PATIENCE = 1000;

/** Ends the workers of a scene that was dropped without `dispose()`. */
let orphans: FinalizationRegistry<Team> | undefined;

export class Team {
  readonly #helpers = new Map<number, Helper>();
  #board!: Int32Array;
  #kernel!: Kernel;
  #maySleep = true;

  /** How many workers there are. */
  get size(): number {
    return this.#helpers.size;
  }

  /** Resolves once each worker is ready or has failed. */
  async start(board: Int32Array, kernel: Kernel, briefings: Briefing[]): Promise<void> {
    this.#board = board;
    this.#kernel = kernel;
    try {
      Atomics.wait(board, HELPERS, -1, 0);
    } catch {
      // This is a page's main thread.
      this.#maySleep = false;
    }
    await Promise.all(briefings.map((briefing) => this.#hire(briefing)));
  }

  /** Runs the job that the kernel has put on the board. */
  share(): void {
    const board = this.#board;
    const kernel = this.#kernel;
    const count = board[CHUNK_COUNT];
    Atomics.store(board, SETTLED, 0);
    for (let chunk = 1; chunk < count; chunk++) Atomics.store(board, CLAIMS + chunk, OPEN);
    this.#wake(count - 1);
    // The first chunk is the one that later ones need most, so it is never left to a worker.
    kernel.runChunk(0, 0, 0);
    let pauses = 0;
    for (let settled = 0, first = 0, spins = SPINS; settled < count;) {
      const holder = Atomics.load(board, CLAIMS + settled);
      if (holder === DONE) {
        kernel.settleChunk(settled);
        Atomics.store(board, SETTLED, ++settled);
      } else if (first >= 0 && (first = firstOpen(board, first)) >= 0) {
        const chunk = claimNear(board, first, 0, DONE);
        if (chunk >= 0) kernel.runChunk(chunk, settled, 0);
      } else if (spins > 0) {
        spins--;
      } else if (pauses++ < PATIENCE) {
        this.#pause(CLAIMS + settled, holder);
      } else if (Atomics.compareExchange(board, CLAIMS + settled, holder, DONE) === holder) {
        this.#dismiss(holder);
        kernel.redoChunk(settled);
      }
    }
  }

  endWith(owner: object): void {
    (orphans ??= new FinalizationRegistry((team) => team.end())).register(owner, this, this);
  }

  end(): void {
    orphans?.unregister(this);
    for (const thread of this.#helpers.keys()) this.#dismiss(thread);
    // A browser is slow to end a worker that does not return by itself.
    this.#wake(Infinity);
    this.#board = this.#kernel = undefined as never;
  }

  #hire(briefing: Briefing): Promise<void> {
    const { thread } = briefing;
    return new Promise((resolve) => {
      const onReady = (): void => {
        clearTimeout(timer);
        this.#helpers.get(thread)?.unref?.();
        resolve();
      };
      const onEnd = (): void => {
        onReady();
        this.#dismiss(thread);
      };
      const timer = setTimeout(onEnd, START_TIMEOUT_MS);
      try {
        const helper = startHelper(onReady, onEnd);
        Atomics.store(this.#board, HELPERS, this.#helpers.set(thread, helper).size);
        helper.postMessage(briefing);
      } catch {
        onEnd();
      }
    });
  }

  #dismiss(thread: number): void {
    const helper = this.#helpers.get(thread);
    if (!helper) return;
    this.#helpers.delete(thread);
    Atomics.store(this.#board, HELPERS, this.#helpers.size);
    helper.terminate();
  }

  #wake(count: number): void {
    Atomics.add(this.#board, JOB_NUMBER, 1);
    Atomics.notify(this.#board, JOB_NUMBER, count);
  }

  /** Passes a millisecond, or less if a claim changes. */
  #pause(claim: number, holder: number): void {
    const board = this.#board;
    if (this.#maySleep) Atomics.wait(board, claim, holder, 1);
    else for (const now = Date.now(); Date.now() === now && Atomics.load(board, claim) === holder;);
  }
}
