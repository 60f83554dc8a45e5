// Where the simulation runs. An engine gives frames, takes calls by name, and closes to a state.

import { type Rect, Scene } from "worldmatrix";
import { FrameReader, type FrameTransport } from "worldmatrix/worker";
import { Simulation, type State, type Step } from "./simulation.js";
import { BaselineTransforms, KernelTransforms, type Quads } from "./transforms.js";
import type { Calls } from "./worker.js";

/** Only a worker's frames have a tick. Their `transformMs` is a part of `workerMs`. */
export type EngineFrame = Step<Quads & { tick?: number }> & { workerMs: number };
type Edit = "press" | "drag" | "release";
type Answer<Name extends keyof Calls> = Promise<ReturnType<Calls[Name]> | undefined>;
type OnFailure = (reason: string) => void;

const PATIENCE_MS = 10_000;
/** The smallest 2D scene whose pass the library shares among its threads. */
export const LEAST_SHARED = 65_536;

export interface Engine {
  readonly transport?: FrameTransport;
  /** How many threads do the work. */
  readonly threads?: number;
  frame(seconds: number, cull: Rect): EngineFrame | null;
  call<Name extends Edit>(name: Name, ...args: Parameters<Calls[Name]>): Answer<Name>;
  close(): Promise<State>;
}

class LocalEngine implements Engine {
  readonly #simulation: Simulation;

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
  }

  get threads(): number {
    const { slotCount, threads } = this.#simulation.scene;
    return slotCount < LEAST_SHARED ? 1 : threads;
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

/** If the worker fails, this engine says so once, does nothing more, and closes to its first state. */
class WorkerEngine implements Engine {
  transport?: FrameTransport;
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #reader = new FrameReader(this.#worker);
  readonly #firstState: State;
  readonly #onFailure: OnFailure;
  /** The worker answers in the order that it is asked. */
  readonly #waiting: ((answer?: unknown) => void)[] = [];
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  #ended = false;
  #stepping = false;
  #owedSeconds = 0;
  #report: ReturnType<Calls["step"]> | undefined;

  constructor(state: State, onFailure: OnFailure) {
    this.#firstState = state;
    this.#onFailure = onFailure;
    // The port carries the frames' messages too, so the demo's own have a key of their own.
    this.#worker.addEventListener("message", ({ data }) => {
      if (!data.demoReply) return;
      this.#waiting.shift()?.(data.demoReply.value);
      this.#watch();
    });
    this.#worker.addEventListener("error", (event) => {
      event.preventDefault();
      this.#end(event.message ?? "its script did not load");
    });
  }

  static async open(state: State, onFailure: OnFailure): Promise<WorkerEngine> {
    const engine = new WorkerEngine(state, onFailure);
    engine.transport = await engine.call("open", state);
    return engine;
  }

  /** Never waits: it asks for the next frame and returns the newest, or `null` before the first. */
  frame(seconds: number, cull: Rect): EngineFrame | null {
    if (this.#ended) return null;
    this.#owedSeconds += seconds;
    const packed = this.#reader.latest();
    // One step at a time, so that a slow worker builds up no queue in front of the user's input.
    if (!this.#stepping) this.#step(cull);
    return packed && this.#report ? { ...this.#report, packed, animateMs: 0 } : null;
  }

  async call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Answer<Name> {
    if (this.#ended) return undefined;
    this.#worker.postMessage({ demoCall: { name, args } });
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve as (answer?: unknown) => void) === 1) this.#watch();
    });
  }

  async close(): Promise<State> {
    const state = await this.call("close");
    this.#end();
    return state ?? this.#firstState;
  }

  async #step(cull: Rect): Promise<void> {
    const seconds = this.#owedSeconds;
    this.#owedSeconds = 0;
    this.#stepping = true;
    this.#report = await this.call("step", seconds, cull);
    this.#stepping = false;
  }

  /** A worker that hangs, or that the browser ends, sends no event. */
  #watch(): void {
    clearTimeout(this.#watchdog);
    if (this.#waiting.length === 0) return;
    this.#watchdog = setTimeout(() => this.#end("it stopped answering"), PATIENCE_MS);
  }

  #end(failure?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#watchdog);
    this.#reader.close();
    this.#worker.terminate();
    for (const resolve of this.#waiting.splice(0)) resolve();
    if (failure !== undefined) this.#onFailure(failure);
  }
}

export const ENGINE_NAMES = ["baseline", "worldmatrix", "threads", "worker"] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

/** Gives `null` if the browser refuses to start a worker at all. */
export async function openEngine(
  name: EngineName,
  state: State,
  onFailure: OnFailure,
): Promise<Engine | null> {
  if (name === "baseline") return new LocalEngine(new Simulation(state, BaselineTransforms));
  if (name === "worldmatrix") return new LocalEngine(new Simulation(state, KernelTransforms));
  if (name === "threads") {
    const scene = await Scene.create({ capacity: state.count, threads: "auto" });
    return new LocalEngine(new Simulation(state, KernelTransforms, scene));
  }
  return WorkerEngine.open(state, onFailure).catch((error: Error) => {
    onFailure(error.message);
    return null;
  });
}
