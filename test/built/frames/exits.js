// Ends a stream from one side, and then leaves the process to exit by itself.

import { Worker } from "node:worker_threads";
import { FrameReader } from "worldmatrix/worker";

const [transport, side] = process.argv.slice(2);
const { port1, port2 } = new MessageChannel();
new Worker(new URL("publisher.js", import.meta.url), {
  workerData: { transport, port: port1, frameCount: side === "reader" ? Infinity : 50 },
  transferList: [port1],
});
const reader = new FrameReader(port2);
while (await reader.next()) if (side === "reader") reader.close();
console.log("ended");
