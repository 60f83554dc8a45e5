// The whole program of a worker, which the build makes into a string. It takes chunks from the queue,
// and sleeps when there are none.

import { nodeModule } from "./platform.js";
import {
  CHUNK_COUNT,
  FAILED,
  FINISHED,
  KERNEL,
  LEFT,
  MESSAGE,
  type Message,
  MODULE,
  type RunChunk,
  SIGNAL,
  THREAD_WORDS,
  TICKET,
} from "./queue.js";

/** The jobs of a frame follow each other closely, so a worker looks out for this long first. */
const SPINS = 10_000;

const { compareExchange, load, notify, store } = Atomics;
const port = nodeModule("worker_threads")?.parentPort ?? self;
/** By role. */
const runners: RunChunk[] = [];

function instantiate({ module, memory, values }: Message): RunChunk {
  const fail = (): never => {
    throw new Error("A chunk failed.");
  };
  const imports: WebAssembly.Imports = {};
  for (const { module: space, name, kind } of WebAssembly.Module.imports(module))
    (imports[space] ??= {})[name] =
      kind === "global" ? values[name] : kind === "memory" ? memory : fail;
  return new WebAssembly.Instance(module, imports).exports.runChunk as RunChunk;
}

/** Returns once there is a later message, or the worker has been dismissed. */
function serve({ number, queue, thread }: Message): void {
  const own = thread * THREAD_WORDS;
  const isCurrent = (): boolean => load(queue, own + MESSAGE) === number;
  for (let signal; (signal = load(queue, SIGNAL)), isCurrent();) {
    for (let ticket; (ticket = load(queue, LEFT)) > 0;) {
      // No job ends while a ticket shows. So once LEFT is confirmed, what follows is of one job.
      store(queue, own + TICKET, ticket);
      if (load(queue, LEFT) !== ticket) continue;
      if (!isCurrent()) break;
      if (compareExchange(queue, LEFT, ticket, ticket - 1) !== ticket) continue;
      try {
        runners[queue[MODULE]](queue[CHUNK_COUNT] - ticket, load(queue, FINISHED));
      } catch (error) {
        store(queue, own + TICKET, FAILED);
        throw error;
      }
    }
    store(queue, own + TICKET, 0);
    notify(queue, own + TICKET);
    for (let spins = SPINS; spins > 0 && load(queue, SIGNAL) === signal;) spins--;
    Atomics.wait(queue, SIGNAL, signal);
  }
}

port.onmessage = ({ data }: MessageEvent<Message>) => {
  runners[data.role] = instantiate(data);
  if (data.role === KERNEL) port.postMessage(0);
  serve(data);
};
