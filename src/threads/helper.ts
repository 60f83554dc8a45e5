// The whole program of a worker, which scripts/kernel.js makes into a string. It claims chunks from the
// board of assembly/abi/board.ts, and sleeps when there are none.

import { CLAIMS, DONE, HELPERS, JOB_NUMBER, SETTLED } from "../../assembly/abi/board.js";
import type { Kernel } from "../kernel/exports.js";
import { claimNear, firstOpen } from "./claims.js";
import { nodeModule } from "./platform.js";

export interface Briefing {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  layout: Record<string, number>;
  thread: number;
}

/** The jobs of a frame follow each other closely, so a worker looks out for this long first. */
const SPINS = 10_000;

const port = nodeModule("worker_threads")?.parentPort ?? self;

port.onmessage = ({ data: { module, memory, layout, thread } }: MessageEvent<Briefing>) => {
  const fail = (): never => {
    throw new Error("The kernel failed.");
  };
  const imports = { env: { memory, abort: fail }, layout, team: { share: fail } };
  const { runChunk } = new WebAssembly.Instance(module, imports).exports as unknown as Kernel;
  const board = new Int32Array(memory.buffer, layout["team.board"]);
  const { compareExchange, load } = Atomics;
  port.postMessage(0);
  for (let job; (job = load(board, JOB_NUMBER)), load(board, HELPERS);) {
    // A claim that succeeds is of the present job, whichever one woke this worker.
    for (let first = 0; (first = firstOpen(board, first)) >= 0;) {
      const chunk = claimNear(board, first, thread, thread);
      if (chunk < 0) continue;
      runChunk(chunk, load(board, SETTLED), thread);
      if (compareExchange(board, CLAIMS + chunk, thread, DONE) !== thread) return;
      Atomics.notify(board, CLAIMS + chunk);
    }
    for (let spins = SPINS; spins > 0 && load(board, JOB_NUMBER) === job;) spins--;
    Atomics.wait(board, JOB_NUMBER, job);
  }
};
