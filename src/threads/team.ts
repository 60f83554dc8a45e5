// The caller's side of a scene's threads: starting workers, sharing a job with them, and ending them.
//
// The caller takes chunks as the workers do, so it never waits for one that has not started. It does
// wait for each that is under way, so nothing is written once a job has returned.

import { SceneError } from "../errors.js";
import { startWorker, type Thread } from "./platform.js";
import * as Q from "./queue.js";

const START_TIMEOUT_MS = 10_000;
/** A chunk takes microseconds, so the caller first spins for about that long. */
const SPINS = 10_000;
/**
 * A worker that holds a chunk for this many pauses of a millisecond is taken for dead. They are counted
 * and not timed, so that a time in which the whole process slept counts as one.
 */
const MAX_PAUSES = 10_000;

/** A module's numeric imports, by name. The caller is thread 0. */
type ImportsOfThread = (thread: number) => Record<string, number>;

interface KernelJobs {
  runChunk: Q.RunChunk;
  /** The caller does this for each chunk that has been run, in their order. */
  finishChunk(chunk: number): void;
}

interface Owner {
  dispose(): void;
}

/** Ends the workers of a scene that was dropped without `dispose()`. */
let orphans: FinalizationRegistry<Team> | undefined;

export class Team {
  /** Every thread's number is below this, however many workers are left. */
  readonly threads: number;
  readonly #queue: Int32Array;
  /** By the number of their thread. */
  readonly #workers: (Thread | undefined)[] = [];
  #kernel!: KernelJobs;
  #owner?: WeakRef<Owner>;
  #maySleep = true;

  constructor(threads: number) {
    this.threads = threads;
    this.#queue = new Int32Array(new SharedArrayBuffer(4 * Q.THREAD_WORDS * threads));
    try {
      Atomics.wait(this.#queue, Q.SIGNAL, 1, 0);
    } catch {
      // This is a page's main thread.
      this.#maySleep = false;
    }
  }

  /** How many workers there are. */
  get size(): number {
    return this.#workers.reduce((count, worker) => count + (worker ? 1 : 0), 0);
  }

  /** Resolves once each worker has its own instance of the kernel, or has failed. */
  async start(
    kernel: KernelJobs,
    module: WebAssembly.Module,
    memory: WebAssembly.Memory,
    importsOfThread: ImportsOfThread,
  ): Promise<void> {
    this.#kernel = kernel;
    const starts = Array.from({ length: this.threads - 1 }, (_, i) => this.#startWorker(i + 1));
    this.attach(module, memory, importsOfThread, Q.KERNEL);
    await Promise.all(starts);
  }

  /** Runs a job of the kernel's. */
  share(chunkCount: number): void {
    this.run(chunkCount, this.#kernel.runChunk, this.#kernel.finishChunk);
  }

  /**
   * Gives each worker an instance of another module over another shared memory, in place of the last
   * one. A worker misses the jobs that come before it is ready. It cannot call an imported function.
   */
  attach(
    module: WebAssembly.Module,
    memory: WebAssembly.Memory,
    importsOfThread: ImportsOfThread,
    role: Q.Message["role"] = Q.ATTACHED,
  ): void {
    const queue = this.#queue;
    this.#workers.forEach((worker, thread) => {
      const values = worker && importsOfThread(thread);
      const number = this.#interrupt(thread);
      worker?.postMessage({ number, queue, thread, role, module, memory, values });
    });
  }

  /** The team ends when `owner` is collected, and disposes of it if a chunk is lost. */
  endWith(owner: Owner): void {
    this.#owner = new WeakRef(owner);
    (orphans ??= new FinalizationRegistry((team) => team.end())).register(owner, this, this);
  }

  end(): void {
    orphans?.unregister(this);
    for (let thread = 1; thread < this.threads; thread++) this.#dismiss(thread);
    this.#kernel = undefined as never;
  }

  /**
   * Has each chunk done once: here by `run`, or by the attached module's `runChunk`. Only a job of the
   * kernel's has a `finish`.
   */
  run(count: number, run: Q.RunChunk, finish?: KernelJobs["finishChunk"]): void {
    if (count < 1) return;
    const queue = this.#queue;
    queue[Q.MODULE] = finish ? Q.KERNEL : Q.ATTACHED;
    queue[Q.CHUNK_COUNT] = count;
    queue[Q.FINISHED] = 0;
    // The first chunk is the one that later ones need most, so it is never left to a worker.
    Atomics.store(queue, Q.LEFT, count - 1);
    if (count > 1) this.#wake(count - 1);
    try {
      for (let ticket = count; ticket > 0; ticket = Atomics.sub(queue, Q.LEFT, 1)) {
        run(count - ticket, queue[Q.FINISHED]);
        if (finish) this.#finishBelow(count - this.#highestTicket(), finish);
      }
    } finally {
      Atomics.store(queue, Q.LEFT, 0);
      for (let thread = 1; thread < this.threads; thread++) this.#waitFor(thread);
    }
    if (finish) this.#finishBelow(count, finish);
  }

  /** That of the first chunk which has not been run, or 0. */
  #highestTicket(): number {
    // LEFT is read first, because a worker shows its ticket before it counts down.
    let highest = Math.max(Atomics.load(this.#queue, Q.LEFT), 0);
    for (let thread = 1; thread < this.threads; thread++)
      highest = Math.max(highest, this.#ticketOf(thread));
    return highest;
  }

  #ticketOf(thread: number): number {
    return this.#workers[thread]
      ? Atomics.load(this.#queue, thread * Q.THREAD_WORDS + Q.TICKET)
      : 0;
  }

  #finishBelow(end: number, finish: KernelJobs["finishChunk"]): void {
    for (let chunk = this.#queue[Q.FINISHED]; chunk < end; chunk++) {
      finish(chunk);
      Atomics.store(this.#queue, Q.FINISHED, chunk + 1);
    }
  }

  #waitFor(thread: number): void {
    for (let tries = 0, ticket; (ticket = this.#ticketOf(thread)); tries++) {
      if (ticket === Q.FAILED || tries === SPINS + MAX_PAUSES) this.#giveUp();
      if (tries < SPINS) continue;
      if (this.#maySleep) Atomics.wait(this.#queue, thread * Q.THREAD_WORDS + Q.TICKET, ticket, 1);
      else for (const now = Date.now(); Date.now() === now && this.#ticketOf(thread););
    }
  }

  /** The chunk is half done, and its worker may yet write more, so the scene cannot go on. */
  #giveUp(): never {
    this.end();
    this.#owner?.deref()?.dispose();
    throw new SceneError(
      "DISPOSED",
      "a worker thread failed or stopped in the middle of this call, so the scene has been " +
        "disposed of; create a new one, and restore a snapshot",
    );
  }

  #startWorker(thread: number): Promise<void> {
    return new Promise((resolve) => {
      const onReady = (): void => {
        clearTimeout(timer);
        this.#workers[thread]?.unref?.();
        resolve();
      };
      const onEnd = (): void => {
        onReady();
        this.#dismiss(thread);
      };
      const timer = setTimeout(onEnd, START_TIMEOUT_MS);
      try {
        this.#workers[thread] = startWorker(onReady, onEnd);
      } catch {
        onEnd();
      }
    });
  }

  #dismiss(thread: number): void {
    // A browser is slow to end a worker that does not return by itself.
    this.#interrupt(thread);
    this.#workers[thread]?.terminate();
    this.#workers[thread] = undefined;
  }

  /** Sends a worker back to its event loop. Returns the number of the message that it then waits for. */
  #interrupt(thread: number): number {
    const number = Atomics.add(this.#queue, thread * Q.THREAD_WORDS + Q.MESSAGE, 1) + 1;
    this.#wake(Infinity);
    return number;
  }

  #wake(count: number): void {
    Atomics.add(this.#queue, Q.SIGNAL, 1);
    Atomics.notify(this.#queue, Q.SIGNAL, count);
  }
}
