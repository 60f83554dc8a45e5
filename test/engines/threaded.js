// What each engine is asked for with threads.

import { watchChunks } from "../support/chunks.js";
import { hashesWith, PINNED_HASHES } from "./hashes.js";

export const expectedOn = (threads) => ({
  hashes: PINNED_HASHES,
  threads: `${threads}`,
  workersHelped: threads > 1,
});

export async function hashesOn(threads) {
  const watch = watchChunks();
  const result = await hashesWith({ threads }).finally(watch.stop);
  return { ...result, workersHelped: watch.byWorkers > 0 };
}
