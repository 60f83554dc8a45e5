// The libraries that can be given a workload, and the jobs that put one to work.

import { type Job, ours, rival, type Task } from "../row.js";
import { createWorkload, type Workload, type WorkloadOptions } from "../workload.js";

/** What they all can do. `t` is the time of a frame, and `i` a node of the workload. */
export interface Contender {
  move(i: number, t: number): void;
  moveAll(t: number): void;
  update(): unknown;
  world(i: number): number[];
}

export const LABELS = {
  views: "worldmatrix, views",
  nodes: "worldmatrix, Node objects",
  typed: "JavaScript, typed arrays",
  objects: "JavaScript, objects",
  pixi: "PixiJS",
  particles: "PixiJS, ParticleContainer",
  three: "three.js",
  glMatrix: "gl-matrix, typed arrays",
};

const MODULES = {
  views: () => import("./views.js"),
  nodes: () => import("./nodes.js"),
  typed: () => import("./typed.js"),
  objects: () => import("./objects.js"),
  pixi: () => import("./pixi.js"),
  particles: () => import("./particles.js"),
  three: () => import("./three.js"),
  glMatrix: () => import("./gl-matrix.js"),
};

export type Name = keyof typeof MODULES;
export type Made<N extends Name> = ReturnType<Awaited<ReturnType<(typeof MODULES)[N]>>["create"]>;
export type Action<N extends Name> = (made: Made<N>, workload: Workload) => Task | Promise<Task>;

export const isOurs = (name: Name): boolean => name === "views" || name === "nodes";

export async function load<N extends Name>(name: N): Promise<(workload: Workload) => Made<N>> {
  return (await MODULES[name]()).create as (workload: Workload) => Made<N>;
}

/** A job in which one contender does `action` with a workload. */
export function on<N extends Name>(name: N, action: Action<N>, options: WorkloadOptions = {}): Job {
  const setUp = async () => {
    const workload = createWorkload(options);
    return action((await load(name))(workload), workload);
  };
  return (isOurs(name) ? ours : rival)(setUp);
}

/** The same job for several contenders, under their own labels. */
export function each<N extends Name>(
  names: N[],
  action: Action<NoInfer<N>>,
  options?: WorkloadOptions,
): Record<string, Job> {
  return Object.fromEntries(names.map((name) => [LABELS[name], on(name, action, options)]));
}

/** A job for worldmatrix's views whose work no other job of the row does. */
export function alone(action: Action<"views">, options?: WorkloadOptions): Job {
  return { ...on("views", action, options), work: Symbol() };
}
