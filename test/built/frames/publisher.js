// A worker that publishes frames in which every node is at (tick, 0), so that tearing shows.

import { setImmediate as turn } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { Scene } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";

const {
  transport,
  port = parentPort,
  nodeCount = 500,
  frameCount = Infinity,
  growBy = 0,
  yields = true,
  /** Publishes the result of `pack()`, with the tick in the colours and in a column too. */
  packs = false,
  ending = "close",
  /** Shared, so that a thread that is not reading its messages can follow the ticks. */
  progress = new Int32Array(1),
} = workerData;

const scene = new Scene();
const sprite = { width: 1, height: 1, anchorX: 0 };
scene.createNodes(nodeCount, sprite);
const ticks = scene.column("tick", Float64Array);
const publisher = new FramePublisher(scene, port, { transport });

for (let tick = 1; tick <= frameCount && !publisher.closed; tick++) {
  scene.createNodes(growBy, sprite);
  scene.root.x = tick;
  if (packs) {
    scene.root.tint = tick;
    ticks.values.fill(tick, 0, scene.slotCount);
  }
  publisher.publish(packs ? scene.pack({ colors: true, columns: [ticks] }) : undefined);
  Atomics.store(progress, 0, tick);
  if (yields) await turn();
}

if (ending === "close") publisher.close();
if (ending === "dispose") {
  scene.dispose();
  try {
    publisher.publish();
  } catch (error) {
    if (error.code !== "DISPOSED") throw error;
  }
}
