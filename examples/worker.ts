// A simulation in a worker: frames come out, and input goes in, over the same port.
// Run it with `npm run example:worker`.

import { parentPort, Worker, type MessagePort } from "node:worker_threads";
import { Scene } from "worldmatrix";
import { FramePublisher, FrameReader } from "worldmatrix/worker";

if (parentPort) simulate(parentPort);
else await draw();

function simulate(port: MessagePort): void {
  const scene = new Scene();
  const ship = scene.createNode({ width: 40, height: 20 });
  scene.createNode({ parent: ship, x: 20, width: 10, height: 4 });
  const publisher = new FramePublisher(scene, port);

  let speed = 10;
  const onInput = (message: { type: string; speed: number }) => {
    if (message.type === "steer") speed = message.speed;
  };
  port.on("message", onInput);

  const timer = setInterval(() => {
    ship.x += speed;
    publisher.publish(scene.pack({ reuse: true }));
    if (ship.x > 0) return;
    // With no timer and no listener left, the worker exits.
    clearInterval(timer);
    port.off("message", onInput);
    publisher.close();
  }, 16);
}

async function draw(): Promise<void> {
  const worker = new Worker(new URL(import.meta.url));
  const reader = new FrameReader(worker);

  let steered = false;
  for (let frame; (frame = await reader.next());) {
    // The first matrix is the ship's: [a, b, c, d, tx, ty], from the unit square to its quad.
    const left = frame.matrices[4];
    console.log(`frame ${frame.tick}: ${frame.count} quads, the ship's left edge at ${left}`);
    if (left >= 30 && !steered) {
      console.log("turning back");
      worker.postMessage({ type: "steer", speed: -10 });
      steered = true;
    }
  }
  console.log(`home at frame ${reader.latest()?.tick}`);
}
