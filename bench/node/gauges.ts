// What only Node can measure: memory, garbage, and the use of the processor.

import { setTimeout } from "node:timers/promises";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { moveAll } from "../actions.js";
import type { Contender } from "../contenders/index.js";
import type { Task } from "../row.js";
import { createWorkload, type Workload } from "../workload.js";

async function residentBytes(): Promise<number> {
  for (let i = 0; i < 3; i++) {
    globalThis.gc?.();
    await setTimeout(50);
  }
  return process.memoryUsage.rss();
}

/** Bytes a node by which the process grows, once the code has been loaded and compiled. */
export async function resident(create: (workload: Workload) => Contender): Promise<number> {
  const [warmUp, workload] = [createWorkload({ count: 5000 }), createWorkload({})];
  const kept = [moveAll(create(warmUp), warmUp)];
  for (let i = 0; i < 200; i++) kept[0].run();
  const before = await residentBytes();
  kept.push(moveAll(create(workload), workload));
  const after = await residentBytes();
  kept[1].run();
  return (after - before) / workload.count;
}

/** The same for what `create` makes of a count of nodes. */
export async function residentEach(
  create: (count: number) => Task,
  count: number,
): Promise<number> {
  const kept = [create(5000)];
  for (let i = 0; i < 200; i++) kept[0].run();
  const before = await residentBytes();
  kept.push(create(count));
  kept[1].run();
  const after = await residentBytes();
  kept[1].run();
  return (after - before) / count;
}

/** Bytes allocated on the JavaScript heap for each call, once V8 has optimized it. */
export function garbage({ before, run }: Task<unknown>): number {
  const allocatedBy = (calls: number) => {
    const profiler = new GCProfiler();
    profiler.start();
    const start = getHeapStatistics().used_heap_size;
    for (let i = 0; i < calls; i++) {
      before?.();
      run();
    }
    let allocated = getHeapStatistics().used_heap_size - start;
    for (const { beforeGC, afterGC } of profiler.stop().statistics) {
      allocated += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
    }
    return allocated;
  };
  // Until V8 has optimized a function, it allocates for every fraction that the function reads.
  for (const end = performance.now() + 1200; performance.now() < end;) allocatedBy(50);
  // The least of a few stretches, since compiling allocates too; less what measuring takes.
  const least = (calls: number) => Math.min(...[0, 1, 2].map(() => allocatedBy(calls)));
  return Math.max(0, least(100) - least(0)) / 100;
}

/** The share of one core that the whole process uses, once it has had time to go idle. */
export async function busyShare(): Promise<number> {
  globalThis.gc?.();
  await setTimeout(500);
  const start = process.cpuUsage();
  await setTimeout(1000);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}
