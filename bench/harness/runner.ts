// Sets jobs up and times them, inside a process or a page of their own.

import { Bench } from "tinybench";
import type { Task } from "../row.js";
import { ROWS } from "../rows/index.js";

/** Shorter calls are timed in batches, which a browser's clock can resolve. The p99 is then a batch's. */
const SHORTEST_SAMPLE_MS = 0.1;
/** The first call of a turn finds the caches cold, so even the slowest job makes several. */
const FEWEST_SAMPLES = 5;

export type Request =
  | { step: "setUp"; row: string; label: string }
  | { step: "warmUp" | "time"; label: string; milliseconds: number };

export interface Reply {
  evidence?: unknown;
  /** Milliseconds a call, or the one reading of a gauge. */
  samples: number[];
}

const prepared = new Map<string, { task: Task<unknown>; batch: number }>();

async function sample({ before, run }: Task<unknown>, batch: number, milliseconds: number) {
  const bench = new Bench({
    time: milliseconds,
    iterations: FEWEST_SAMPLES,
    warmup: false,
    retainSamples: true,
    throws: true,
  });
  const repeat = () => {
    for (let i = 0; i < batch; i++) run();
  };
  // With an untimed step, `time` would count only the rest, so the clock on the wall ends it.
  const stop = new AbortController();
  const end = performance.now() + milliseconds;
  let taken = 0;
  const afterEach = () => {
    if (++taken >= FEWEST_SAMPLES && performance.now() > end) stop.abort();
  };
  const beforeEach = before as (() => void) | undefined;
  bench.add("job", repeat, { async: true, beforeEach, afterEach, signal: stop.signal });
  const [{ result }] = await bench.run();
  if (!("latency" in result && result.latency.samples)) throw new Error("it gave no samples");
  return result.latency.samples.map((duration) => duration / batch);
}

export async function answer(request: Request): Promise<Reply> {
  const { label } = request;
  if (request.step === "setUp") {
    const [{ jobs }] = ROWS.filter(({ id }) => id === request.row);
    const task = await jobs[label].setUp();
    if (typeof task === "number") return { samples: [task] };
    // What setting up leaves in the heap can make later calls several times as slow.
    globalThis.gc?.();
    prepared.set(label, { task, batch: 1 });
    return { samples: [], evidence: task.evidence };
  }

  const job = prepared.get(label);
  if (!job) throw new Error("it gave no task to time");
  const take = () => sample(job.task, job.batch, request.milliseconds);
  if (request.step === "time") return { samples: await take() };
  // Twice, since a call that is timed alone is mostly the clock's own time.
  for (let pass = 0; pass < 2; pass++) {
    const [shortest] = await take();
    const estimate = shortest || SHORTEST_SAMPLE_MS / 20 / job.batch;
    if (!job.task.before) job.batch = Math.ceil(SHORTEST_SAMPLE_MS / estimate);
  }
  return { samples: [] };
}
