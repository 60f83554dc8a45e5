// What `Scene.create` makes ready before the constructor runs: a memory, its kernel and any workers.

import { checkFunction, checkInteger, checkObject, refuse } from "../checks.js";
import type { Kernel } from "../kernel/exports.js";
import { type Host, instantiateOn } from "../kernel/instance.js";
import { compileKernel, kernelModule } from "../kernel/module.js";
import type { Kind } from "../schema/conventions.js";
import { importsOf, type Layout } from "../schema/layout.js";
import { allocate } from "../store/memory.js";
import { coreCount } from "../threads/platform.js";
import { Team } from "../threads/team.js";
import {
  type AnyOptions,
  type CreateOptions,
  INITIAL_CAPACITY,
  kindOf,
  OPTIONS,
  readOptions,
  type SceneHost,
} from "./options.js";

interface Launched {
  ready: [Layout, Kernel];
  /** Only a scene that may grow has this. */
  module?: WebAssembly.Module;
  team?: Team;
}

/** By the options that `launch` returned. */
export const LAUNCHED = /* @__PURE__ */ new WeakMap<object, Launched>();

const CALL = "Scene.create";
const MAX_THREADS = 64;
/** The passes are bound by memory, which a few cores are enough to keep busy. */
const MAX_AUTO_THREADS = 8;

function readThreads(threads: unknown = 1): number {
  if (threads === "auto") return Math.min(coreCount(), MAX_AUTO_THREADS);
  if (Number.isInteger(threads) && (threads as number) >= 1)
    return Math.min(threads as number, MAX_THREADS);
  refuse(CALL, "threads", "'auto' or a whole number of 1 or more", threads);
}

function readHost(host: unknown, capacity: number): Host {
  checkObject(CALL, "host", host);
  const { Memory, instantiate } = host as Host;
  checkFunction(CALL, "host.Memory", Memory);
  checkFunction(CALL, "host.instantiate", instantiate);
  const { animationBytes = 2 ** 24 + 1024 * Math.min(capacity, 2 ** 16) } = host as SceneHost;
  checkInteger(CALL, "host.animationBytes", animationBytes, 0, 2 ** 30);
  return { Memory, instantiate: instantiate.bind(host), heapBytes: animationBytes };
}

/** Gives `undefined` if no worker can start, and throws if memory cannot be shared. */
async function launchTeam(kind: Kind, capacity: number, threads: number) {
  const module = await compileKernel(CALL, true);
  const team = new Team(threads);
  const { layout, imports } = allocate(CALL, kind, capacity, team);
  const kernel = await instantiateOn(CALL, imports, module);
  await team.start(kernel, module, imports.env.memory, (thread) => importsOf(kind, layout, thread));
  return team.size > 0 ? ({ ready: [layout, kernel], team } satisfies Launched) : undefined;
}

/** Returns the options for the constructor. */
export async function launch(given: CreateOptions | undefined): Promise<AnyOptions> {
  const options = readOptions(CALL, given, [...OPTIONS, "threads", "host"]);
  const { threads: asked, host: givenHost } = given ?? {};
  const { capacity = INITIAL_CAPACITY, wasm } = options;
  const kind = kindOf(CALL, options);
  const threads = readThreads(asked);
  const host = givenHost === undefined ? undefined : readHost(givenHost, capacity);
  const mayGrow = asked === undefined && !host;
  if (!mayGrow && options.capacity === undefined)
    refuse(CALL, "capacity", "given with threads or a host", undefined);
  if (host && wasm !== undefined) refuse(CALL, "wasm", "left out with a host", wasm);

  let launched: Launched | undefined;
  if (threads > 1 && !host && wasm === undefined && typeof SharedArrayBuffer === "function")
    launched = await launchTeam(kind, capacity, threads).catch(() => undefined);
  if (!launched) {
    let module = wasm === undefined ? undefined : kernelModule(CALL, wasm);
    if (!host) module ??= await compileKernel(CALL, false);
    const { layout, imports } = allocate(CALL, kind, capacity, undefined, host);
    const kernel = await instantiateOn(CALL, imports, module, host);
    launched = { ready: [layout, kernel], module: mayGrow ? module : undefined };
  }
  LAUNCHED.set(options, launched);
  return options;
}
