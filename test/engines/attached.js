// A team's jobs in the module of test/threads/counter.js, with no return to the event loop between them.

import { Team } from "../../src/threads/team.ts";

/** For each of three attachments, the mark that the worker left. `source` is the worker's program. */
export async function marksOfWorker(source, bytes, limits) {
  globalThis.WORKER_SOURCE = source;
  const module = new WebAssembly.Module(Uint8Array.from(bytes));
  const team = new Team(2);
  await team.start({}, module, new WebAssembly.Memory(limits), () => ({ mark: -1 }));
  const marks = [10, 20, 30].map((base) => {
    const memory = new WebAssembly.Memory(limits);
    const words = new Int32Array(memory.buffer);
    team.attach(module, memory, (thread) => ({ mark: base + thread }));
    for (const end = Date.now() + 20_000; words[3] === 0 && Date.now() < end;) {
      team.run(2, () => {
        for (const now = Date.now(); Date.now() < now + 2;);
      });
    }
    return words[3];
  });
  team.end();
  return marks;
}
