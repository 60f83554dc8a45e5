// The simulation's side of the worker engine: it answers calls, and publishes a frame for each step.

import type { Packed, Point, Rect } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";
import { Simulation, type Ending, type State } from "./simulation.js";
import { KernelTransforms } from "./transforms.js";

let simulation: Simulation<Packed>;
let publisher: FramePublisher;

const calls = {
  open(state: State) {
    simulation = new Simulation(state, KernelTransforms);
    publisher = new FramePublisher(simulation.scene, self);
    return publisher.transport;
  },
  step(seconds: number, cull: Rect) {
    const start = performance.now();
    const { packed, marks, transformMs } = simulation.step(seconds, cull);
    publisher.publish(packed);
    return { marks, transformMs, workerMs: performance.now() - start };
  },
  press: (point: Point, reach: number, minSize: number) => simulation.press(point, reach, minSize),
  drag: (point: Point) => simulation.drag(point),
  release: (ending: Ending) => simulation.release(ending),
  close() {
    publisher.close();
    return simulation.close();
  },
};

export type Calls = typeof calls;

addEventListener(
  "message",
  ({ data }: MessageEvent<{ demoCall?: { name: keyof Calls; args: unknown[] } }>) => {
    if (!data.demoCall) return;
    const { name, args } = data.demoCall;
    postMessage({ demoReply: { value: Reflect.apply(calls[name], calls, args) } });
  },
);
