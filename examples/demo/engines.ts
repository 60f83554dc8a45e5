// Where the simulation runs. An engine gives frames, takes calls by name, and closes to a state.

import type { Rect } from "worldmatrix";
import { FrameReader, type FrameTransport } from "worldmatrix/worker";
import { Simulation, type State, type Step } from "./simulation.js";
import { BaselineTransforms, KernelTransforms, type Quads } from "./transforms.js";
import type { Calls } from "./worker.js";

export type EngineFrame = Step<Quads & { tick?: number }> & { workerMs: number };
type Edit = "grab" | "drag" | "drop";
type Answer<Name extends keyof Calls> = Promise<ReturnType<Calls[Name]>>;

export interface Engine {
  readonly transport?: FrameTransport;
  frame(seconds: number, cull: Rect): EngineFrame | null;
  call<Name extends Edit>(name: Name, ...args: Parameters<Calls[Name]>): Answer<Name>;
  close(): Promise<State>;
}

class LocalEngine implements Engine {
  readonly #simulation: Simulation;

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
  }

  frame(seconds: number, cull: Rect): EngineFrame | null {
    return { ...this.#simulation.step(seconds, cull), workerMs: 0 };
  }

  async call<Name extends Edit>(name: Name, ...args: Parameters<Calls[Name]>): Answer<Name> {
    return Reflect.apply(this.#simulation[name], this.#simulation, args);
  }

  async close(): Promise<State> {
    return this.#simulation.close();
  }
}

class WorkerEngine implements Engine {
  transport?: FrameTransport;
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #reader = new FrameReader(this.#worker);
  /** The worker answers in the order that it is asked. */
  readonly #waiting: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  #stepping = false;
  #owedSeconds = 0;
  #report: ReturnType<Calls["step"]> | null = null;

  constructor() {
    // The port carries the frames' messages too, so the demo's own have a key of their own.
    this.#worker.addEventListener("message", ({ data }) => {
      if (data.demoReply) this.#waiting.shift()?.resolve(data.demoReply.value);
    });
    this.#worker.addEventListener("error", (event) => {
      const error = new Error(`The worker failed: ${event.message ?? "its script did not load"}`);
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    });
  }

  static async open(state: State): Promise<WorkerEngine> {
    const engine = new WorkerEngine();
    engine.transport = await engine.call("open", state);
    return engine;
  }

  /** Never waits: it asks for the next frame and returns the newest, or `null` before the first. */
  frame(seconds: number, cull: Rect): EngineFrame | null {
    this.#owedSeconds += seconds;
    const packed = this.#reader.latest();
    // One step at a time, so that a slow worker builds up no queue in front of the user's input.
    if (!this.#stepping) this.#step(cull);
    return packed && this.#report && { ...this.#report, packed, animateMs: 0, transformMs: 0 };
  }

  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Answer<Name> {
    this.#worker.postMessage({ demoCall: { name, args } });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  async close(): Promise<State> {
    const state = await this.call("close");
    this.#reader.close();
    this.#worker.terminate();
    return state;
  }

  async #step(cull: Rect): Promise<void> {
    const seconds = this.#owedSeconds;
    this.#owedSeconds = 0;
    this.#stepping = true;
    this.#report = await this.call("step", seconds, cull);
    this.#stepping = false;
  }
}

export type EngineName = "baseline" | "worldmatrix" | "worker";

export const ENGINES: Record<EngineName, (state: State) => Engine | Promise<Engine>> = {
  baseline: (state) => new LocalEngine(new Simulation(state, BaselineTransforms)),
  worldmatrix: (state) => new LocalEngine(new Simulation(state, KernelTransforms)),
  worker: (state) => WorkerEngine.open(state),
};
