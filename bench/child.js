// One contender with one workload, in its own process. It answers the requests of session.js.

import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { Bench } from "tinybench";
import { ACTIONS } from "./actions.js";
import { GAUGES } from "./gauges.js";
import { createWorkload } from "./workload.js";

/** Calls shorter than this are timed in batches, which the clock can resolve. */
const SHORTEST_SAMPLE_MS = 0.02;

const { name, options } = JSON.parse(process.argv[2]);

async function sample({ before, run }, milliseconds, batch) {
  const bench = new Bench({
    time: milliseconds,
    iterations: 1,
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
  const afterEach = () => void (performance.now() > end && stop.abort());
  bench.add(name, repeat, { async: true, beforeEach: before, afterEach, signal: stop.signal });
  const [task] = await bench.run();
  return task.result.latency.samples.map((duration) => duration / batch);
}

async function serve(port, send) {
  const { create } = await import(`./contenders/${name}.js`);
  const workload = createWorkload(options);
  const prepared = new Map();
  let contender;

  const requests = {
    async prepare(id, action, argument) {
      contender ??= create(workload);
      const task = await ACTIONS[action](contender, workload, argument);
      prepared.set(id, task);
      return task.evidence;
    },
    async warmUp(id, milliseconds) {
      const task = prepared.get(id);
      const fastest = (samples) => samples.reduce((least, each) => Math.min(least, each));
      task.batch = 1;
      // Twice, since a call that is timed alone is mostly the clock's own time.
      for (let step = 0; step < 2; step++) {
        const shortest = fastest(await sample(task, milliseconds, task.batch));
        if (!task.before) task.batch = Math.ceil(SHORTEST_SAMPLE_MS / Math.max(shortest, 1e-6));
      }
    },
    time: (id, milliseconds) => sample(prepared.get(id), milliseconds, prepared.get(id).batch),
    gauge: (gauge, argument) => GAUGES[gauge](create, workload, argument),
  };
  port.on("message", async ([request, ...args]) =>
    send({ reply: await requests[request](...args) }),
  );
  send({});
}

if (!isMainThread) {
  await serve(parentPort, (message) => parentPort.postMessage(message));
} else if (options.shape === "chain") {
  // Recursion needs a far deeper stack for a chain than a main thread can have.
  const resourceLimits = { stackSizeMb: 1024, maxOldGenerationSizeMb: 4096 };
  const worker = new Worker(import.meta.filename, {
    argv: [process.argv[2]],
    execArgv: [],
    resourceLimits,
  });
  worker.on("message", (message) => process.send(message));
  process.on("message", (message) => worker.postMessage(message));
} else {
  await serve(process, (message) => process.send(message));
}
process.on("disconnect", () => process.exit());
