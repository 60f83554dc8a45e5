// The only module that uses the AssemblyScript loader, which decodes a checked build's aborts.

import { instantiate as instantiateAsync, instantiateSync } from "@assemblyscript/loader";
import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import type { Kernel } from "./exports.js";
import { isThisKernel, unavailable } from "./module.js";

export const PAGE_BYTES = 65536;

export function outOfMemory(call: string, byteLength: number, cause: unknown): SceneError {
  return new SceneError(
    "CAPACITY",
    `${call}: no memory for ${Math.ceil(byteLength / 2 ** 20)} MiB (${String(cause)}); ` +
      "use fewer nodes, or dispose() of the scenes that you no longer need",
    { cause },
  );
}

/** `layout` is from src/schema/layout.ts, and assembly/propagate/parallel.ts declares `share`. */
export function importsFor(
  memory: WebAssembly.Memory,
  layout: Record<string, number>,
  share: (chunkCount: number) => void = () => {},
) {
  return { env: { memory }, layout, parallel: { share } };
}

type Imports = ReturnType<typeof importsFor>;

/** The caller's `host`, once it has been checked. */
export interface Host {
  Memory: typeof WebAssembly.Memory;
  instantiate(imports: Imports): unknown;
  /** What the memory must have beyond the scene, for src/animate/heap.ts. */
  heapBytes?: number;
}

export function createMemory(
  call: string,
  byteLength: number,
  Memory = WebAssembly.Memory,
  shared = false,
): WebAssembly.Memory {
  const pages = Math.ceil(byteLength / PAGE_BYTES);
  try {
    return new Memory({ initial: pages, maximum: pages, ...(shared && { shared }) });
  } catch (cause) {
    throw outOfMemory(call, byteLength, cause);
  }
}

export interface Origin {
  readonly module: WebAssembly.Module;
  readonly imports: Imports;
}

const ORIGINS = /* @__PURE__ */ new WeakMap<object, Origin>();

/** What an instance was made from, unless a host made it. */
export function originOf(exports: object): Origin | undefined {
  return ORIGINS.get(exports);
}

export function instantiate<T extends object = Kernel>(
  call: string,
  module: WebAssembly.Module,
  imports: Imports,
): T {
  try {
    const { exports } = instantiateSync(module, imports).instance;
    ORIGINS.set(exports, { module, imports });
    return exports as T;
  } catch (cause) {
    throw unavailable(call, cause);
  }
}

/** Makes a kernel asynchronously: from `module`, or else by `host`. */
export async function instantiateOn(
  call: string,
  imports: Imports,
  module?: WebAssembly.Module,
  host?: Host,
): Promise<Kernel> {
  let made: { instance?: WebAssembly.Instance; exports?: object } | undefined;
  try {
    made = (await (module
      ? instantiateAsync(module, imports)
      : host?.instantiate(imports))) as object;
  } catch (cause) {
    throw unavailable(call, cause);
  }
  const exports: object = Object((made?.instance ?? made)?.exports);
  if (module) ORIGINS.set(exports, { module, imports });
  if (module || isThisKernel(exports)) return exports as Kernel;
  const expected = "an instance of worldmatrix/core.wasm from this package version";
  refuse(call, "what host.instantiate gives", expected, made);
}
