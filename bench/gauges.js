// What is measured once, and is not the time of a call. Each is given the contender's `create`.

import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { Worker } from "node:worker_threads";
import { ACTIONS } from "./actions.js";
import { createWorkload } from "./workload.js";

async function residentBytes() {
  for (let i = 0; i < 3; i++) {
    globalThis.gc();
    await setTimeout(50);
  }
  return process.memoryUsage.rss();
}

export const GAUGES = {
  /** Bytes a node by which the process grows, once the code has been loaded and compiled. */
  async resident(create, workload) {
    const warmUp = createWorkload({ count: 5000 });
    const kept = [ACTIONS.frame(create(warmUp), warmUp)];
    for (let i = 0; i < 200; i++) kept[0].run();
    const before = await residentBytes();
    kept.push(ACTIONS.frame(create(workload), workload));
    const after = await residentBytes();
    kept[1].run();
    return (after - before) / workload.count;
  },

  reserved: (create, workload) => create(workload).scene.views.x.buffer.byteLength / workload.count,

  /** Bytes allocated on the JavaScript heap for each frame. */
  garbage(create, workload, [action, argument]) {
    const { before, run } = ACTIONS[action](create(workload), workload, argument);
    const allocatedBy = (frames) => {
      const profiler = new GCProfiler();
      profiler.start();
      const start = getHeapStatistics().used_heap_size;
      for (let i = 0; i < frames; i++) {
        before?.();
        run();
      }
      const grown = getHeapStatistics().used_heap_size - start;
      const used = ({ heapStatistics }) => heapStatistics.usedHeapSize;
      return profiler
        .stop()
        .statistics.reduce((sum, gc) => sum + used(gc.beforeGC) - used(gc.afterGC), grown);
    };
    // Until V8 has optimized a function, it allocates for every fraction that the function reads.
    for (const end = performance.now() + 1200; performance.now() < end;) allocatedBy(50);
    // The least of a few stretches, since compiling allocates too; less what measuring takes.
    const least = (frames) => Math.min(...[0, 1, 2].map(() => allocatedBy(frames)));
    return Math.max(0, least(100) - least(0)) / 100;
  },

  /** Frames a second, in total, of one scene in each of `threads` workers. */
  async throughput(_create, _workload, threads) {
    const script = new URL("throughput-worker.js", import.meta.url);
    const workers = Array.from({ length: threads }, () => new Worker(script));
    const replies = () =>
      Promise.all(workers.map(async (worker) => (await once(worker, "message"))[0]));
    await replies();
    for (const worker of workers) worker.postMessage("start");
    return (await replies()).reduce((sum, rate) => sum + rate);
  },
};
