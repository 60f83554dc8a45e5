// The kernel's side of a scene's threads. It cuts a job into chunks, and src/threads/ has the job queue
// and all the atomics.

import { team } from "../abi/layout";

/**
 * Has some thread call the export `runChunk` for each chunk, and then the caller `finishChunk`, in their
 * order. Returns once that is done.
 */
export declare function share(chunkCount: i32): void;

/** Waking a worker pays from about this much work, in units of a 2D node's update. */
const LEAST_WORK = 65536;

export function isWorthSharing(count: i32, costOfEach: i32): bool {
  return team.threads > 1 && <i64>count * costOfEach >= LEAST_WORK;
}
