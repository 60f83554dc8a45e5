// Workers as Node and browsers have them. Node's modules are looked up and never imported, so that no
// bundler needs telling about them.

/** The build replaces this with worker.ts. */
declare const WORKER_SOURCE: string;

export interface Thread {
  postMessage(message: unknown): void;
  terminate(): unknown;
  /** Node's alone. */
  unref?(): void;
}

interface NodeWorker extends Thread {
  on(event: string, listener: () => void): NodeWorker;
}

interface NodeModules {
  os: { availableParallelism(): number };
  worker_threads: {
    Worker: new (source: string, options: object) => NodeWorker;
    parentPort: MessagePort | null;
  };
}

export function nodeModule<K extends keyof NodeModules>(name: K): NodeModules[K] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: K): NodeModules[K] } };
  return process?.getBuiltinModule?.(name);
}

export function coreCount(): number {
  return nodeModule("os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
}

/** Throws, or calls `onEnd`, if the worker cannot start. */
export function startWorker(onMessage: () => void, onEnd: () => void): Thread {
  const node = nodeModule("worker_threads");
  if (node) {
    const worker = new node.Worker(WORKER_SOURCE, { eval: true, execArgv: [] });
    return worker.on("message", onMessage).on("error", onEnd).on("exit", onEnd);
  }
  const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url);
  worker.onmessage = () => {
    URL.revokeObjectURL(url);
    onMessage();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    onEnd();
  };
  return worker;
}
