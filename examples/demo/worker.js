// The simulation's side of the worker engine: it answers calls, and publishes a frame for each step.

import { FramePublisher } from "worldmatrix/worker";
import { Simulation } from "./simulation.js";
import { KernelTransforms } from "./transforms.js";

let simulation;
let publisher;

const calls = {
  open(state) {
    simulation = new Simulation(state, KernelTransforms);
    publisher = new FramePublisher(simulation.scene, self);
    return publisher.transport;
  },
  step(seconds, cull) {
    const start = performance.now();
    const { packed, marks } = simulation.step(seconds, cull);
    publisher.publish(packed);
    return { marks, workerMs: performance.now() - start };
  },
  grab: (point, minSize) => simulation.grab(point, minSize),
  drag: (point) => simulation.drag(point),
  drop: (adopt) => simulation.drop(adopt),
  close() {
    publisher.close();
    return simulation.close();
  },
};

addEventListener("message", ({ data: { demoCall } }) => {
  if (demoCall) postMessage({ demoReply: { value: calls[demoCall.name](...demoCall.args) } });
});
