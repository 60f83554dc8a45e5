// A tiny module for a team to attach.

import asc from "assemblyscript/asc";

/** Counts each run of a chunk, and notes the thread's `mark` beside the count. */
const SOURCE = `
  declare const mark: i32;
  export function runChunk(chunk: i32): void {
    atomic.add<i32>(8 * chunk, 1);
    store<i32>(8 * chunk, mark, 4);
  }`;

export const MEMORY = { initial: 2, maximum: 2, shared: true };

export const { binary: COUNTER } = await asc.compileString(SOURCE, {
  ...{ runtime: "stub", enable: ["threads"], importMemory: true, sharedMemory: true },
  ...{ initialMemory: MEMORY.initial, maximumMemory: MEMORY.maximum },
});
