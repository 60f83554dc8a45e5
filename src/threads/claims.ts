// How any thread takes its next chunk from the board of assembly/abi/board.ts.

import { CHUNK_COUNT, CLAIMS, HELPERS, OPEN } from "../../assembly/abi/board.js";

/** The first open chunk from `chunk` on, or −1. */
export function firstOpen(board: Int32Array, chunk: number): number {
  for (; chunk < Atomics.load(board, CHUNK_COUNT); chunk++)
    if (Atomics.load(board, CLAIMS + chunk) === OPEN) return chunk;
  return -1;
}

/**
 * Claims a chunk near the first open one by writing `mark`, or returns −1. A thread prefers the same
 * chunks in every job, since those are in its core's cache.
 */
export function claimNear(board: Int32Array, first: number, thread: number, mark: number): number {
  const threads = board[HELPERS] + 1;
  const own = first + ((thread + (threads - 1) * first) % threads);
  for (let i = 0; i < 3; i++) {
    const chunk = i < 2 ? own + i * threads : first;
    if (chunk >= board[CHUNK_COUNT]) continue;
    if (Atomics.compareExchange(board, CLAIMS + chunk, OPEN, mark) === OPEN) return chunk;
  }
  return -1;
}
