// The whole program of a worker, which the build makes into a string. It takes chunks from the queue,
// and sleeps when there are none.

import { nodeModule } from "./platform.js";
import * as Q from "./queue.js";

/** The jobs of a frame follow each other closely, so a worker looks out for this long first. */
const SPINS = 10_000;

const { compareExchange, load, notify, store } = Atomics;
const port = nodeModule("worker_threads")?.parentPort ?? self;
/** By role. */
const runners: Q.RunChunk[] = [];

function instantiate({ module, memory, values }: Q.Message): Q.RunChunk {
  const fail = (): never => {
    throw new Error("A chunk failed.");
  };
  const imports: WebAssembly.Imports = {};
  for (const { module: space, name, kind } of WebAssembly.Module.imports(module))
    (imports[space] ??= {})[name] =
      kind === "global" ? values[name] : kind === "memory" ? memory : fail;
  return new WebAssembly.Instance(module, imports).exports.runChunk as Q.RunChunk;
}

/** Returns once there is a later message, or the worker has been dismissed. */
function serve({ number, queue, thread }: Q.Message): void {
  const own = thread * Q.THREAD_WORDS;
  const isCurrent = (): boolean => load(queue, own + Q.MESSAGE) === number;
  for (let signal; (signal = load(queue, Q.SIGNAL)), isCurrent();) {
    for (let ticket; (ticket = load(queue, Q.LEFT)) > 0;) {
      // No job ends while a ticket shows. So once LEFT is confirmed, what follows is of one job.
      store(queue, own + Q.TICKET, ticket);
      if (load(queue, Q.LEFT) !== ticket) continue;
      if (!isCurrent()) break;
      if (compareExchange(queue, Q.LEFT, ticket, ticket - 1) !== ticket) continue;
      try {
        runners[queue[Q.MODULE]](queue[Q.CHUNK_COUNT] - ticket, load(queue, Q.FINISHED));
      } catch (error) {
        store(queue, own + Q.TICKET, Q.FAILED);
        throw error;
      }
    }
    store(queue, own + Q.TICKET, 0);
    notify(queue, own + Q.TICKET);
    for (let spins = SPINS; spins > 0 && load(queue, Q.SIGNAL) === signal;) spins--;
    Atomics.wait(queue, Q.SIGNAL, signal);
  }
}

port.onmessage = ({ data }: MessageEvent<Q.Message>) => {
  runners[data.role] = instantiate(data);
  if (data.role === Q.KERNEL) port.postMessage(0);
  serve(data);
};
