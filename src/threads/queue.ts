// The job queue that a team's threads share. These are its entries, in 32-bit words.
//
// It holds one job at a time, in chunks that are taken in order. A thread takes one by counting LEFT
// down, and the value that it found there is its ticket: the chunk's place from the end.

/** Changes whenever the workers have something to look at. Idle ones wait on it. */
export const SIGNAL = 0;
/** KERNEL or ATTACHED: whose `runChunk` does the job. */
export const MODULE = 1;
export const CHUNK_COUNT = 2;
/** How many chunks no thread has taken. It may end below 0. */
export const LEFT = 3;
/** The chunks below this one have been run, and the caller has finished them. */
export const FINISHED = 4;

export const KERNEL = 0;
export const ATTACHED = 1;

/** Each thread has a cache line. That of thread 0, the caller, holds the entries above. */
export const THREAD_WORDS = 16;
/** In a worker's line: the ticket that it holds or is about to take, 0 for none, or FAILED. */
export const TICKET = 0;
export const FAILED = 0x7fffffff;
/** In a worker's line: the number of its latest message. It takes no chunk until it has read that. */
export const MESSAGE = 1;

/** Gives a worker a module, in place of the one that it had in that `role`. */
export interface Message {
  number: number;
  queue: Int32Array;
  thread: number;
  role: typeof KERNEL | typeof ATTACHED;
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** The module's numeric imports, by name. */
  values: Record<string, number>;
}

/** Does one chunk. Those below `finished` were finished before this call. */
export type RunChunk = (chunk: number, finished: number) => void;
