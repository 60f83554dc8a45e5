// Warms up, waits for the word, and reports how many frames a second it then manages.

import { parentPort } from "node:worker_threads";
import { moveAll } from "../actions.js";
import { create } from "../contenders/views.js";
import { createWorkload } from "../workload.js";

const workload = createWorkload({});
const { run } = moveAll(create(workload), workload);

function framesPerSecond(milliseconds: number): number {
  const start = performance.now();
  let frames = 0;
  for (; performance.now() - start < milliseconds; frames++) run();
  return (1000 * frames) / (performance.now() - start);
}

framesPerSecond(300);
parentPort?.once("message", () => {
  // These runs cannot take turns, so each reports its best stretch, the one with the least noise.
  parentPort?.postMessage(Math.max(...Array.from({ length: 15 }, () => framesPerSecond(200))));
});
parentPort?.postMessage("ready");
