// A worker whose scene has threads of its own, and which publishes one frame of it.

import { parentPort, workerData } from "node:worker_threads";
import { Scene } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";

const { port, transport, count } = workerData;
const scene = await Scene.create({ capacity: count, threads: 3 });
scene.createNodes(count, { x: 2, width: 1, height: 1, anchorX: 0, tint: 0x102030 });
scene.root.x = 40;
const publisher = new FramePublisher(scene, port, { transport });
publisher.publish(workerData.packs ? scene.pack({ colors: true }) : undefined);
parentPort.postMessage(scene.threads);
