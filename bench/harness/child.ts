// The process of a job: it passes requests to runner.ts, and sends back the replies.

import { parentPort, Worker } from "node:worker_threads";
import type { Request } from "./runner.js";

const send = (message: unknown) =>
  parentPort ? parentPort.postMessage(message) : process.send?.(message);

if (process.argv.includes("--deep-stack")) {
  // Recursion needs a far deeper stack for a chain than a main thread can have.
  const resourceLimits = { stackSizeMb: 1024, maxOldGenerationSizeMb: 4096 };
  const worker = new Worker(import.meta.filename, { execArgv: [], resourceLimits });
  worker.on("message", send);
  process.on("message", (message) => worker.postMessage(message));
} else {
  (parentPort ?? process).on("message", async (request: Request) => {
    try {
      const { answer } = await import("./runner.js");
      send({ reply: await answer(request) });
    } catch (error) {
      send({ error });
    }
  });
}
process.on("disconnect", () => process.exit());
