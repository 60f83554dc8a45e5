// Where the simulation runs. An engine gives frames, takes calls by name, and closes to a state.

import { FrameReader } from "worldmatrix/worker";
import { Simulation } from "./simulation.js";
import { BaselineTransforms, KernelTransforms } from "./transforms.js";

class LocalEngine {
  #simulation;

  constructor(state, Transforms) {
    this.#simulation = new Simulation(state, Transforms);
  }

  frame(seconds, cull) {
    return { ...this.#simulation.step(seconds, cull), workerMs: 0 };
  }

  async call(name, ...args) {
    return this.#simulation[name](...args);
  }

  close() {
    return this.call("close");
  }
}

class WorkerEngine {
  #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  #reader = new FrameReader(this.#worker);
  /** The worker answers in the order that it is asked. */
  #waiting = [];
  #stepping = false;
  #owedSeconds = 0;
  #report = null;

  constructor() {
    // The port carries the frames' messages too, so the demo's own have a key of their own.
    this.#worker.addEventListener("message", ({ data }) => {
      if (data.demoReply) this.#waiting.shift().resolve(data.demoReply.value);
    });
    this.#worker.addEventListener("error", (event) => {
      const error = new Error(`The worker failed: ${event.message ?? "its script did not load"}`);
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    });
  }

  static async open(state) {
    const engine = new WorkerEngine();
    engine.transport = await engine.call("open", state);
    return engine;
  }

  /** Never waits: it asks for the next frame and returns the newest, or `null` before the first. */
  frame(seconds, cull) {
    this.#owedSeconds += seconds;
    const packed = this.#reader.latest();
    // One step at a time, so that a slow worker builds up no queue in front of the user's input.
    if (!this.#stepping) this.#step(cull);
    return packed && this.#report && { ...this.#report, packed, animateMs: 0, transformMs: 0 };
  }

  call(name, ...args) {
    this.#worker.postMessage({ demoCall: { name, args } });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  async close() {
    const state = await this.call("close");
    this.#reader.close();
    this.#worker.terminate();
    return state;
  }

  async #step(cull) {
    const seconds = this.#owedSeconds;
    this.#owedSeconds = 0;
    this.#stepping = true;
    this.#report = await this.call("step", seconds, cull);
    this.#stepping = false;
  }
}

export const ENGINES = {
  baseline: (state) => new LocalEngine(state, BaselineTransforms),
  worldmatrix: (state) => new LocalEngine(state, KernelTransforms),
  worker: (state) => WorkerEngine.open(state),
};
