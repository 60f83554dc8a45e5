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

/** assembly/abi/layout.ts declares the values in `layout`, and assembly/threads/team.ts `share`. */
export function importsFor(
  memory: WebAssembly.Memory,
  layout: Record<string, number>,
  share = (): void => {},
) {
  return { env: { memory }, layout, team: { share } };
}

type Imports = ReturnType<typeof importsFor>;

/** What makes a kernel asynchronously: the caller's `host`, or WebAssembly itself. */
export interface Host {
  Memory: typeof WebAssembly.Memory;
  instantiate(imports: Imports): unknown;
}

export function hostOf(module: WebAssembly.Module): Host {
  return {
    Memory: WebAssembly.Memory,
    instantiate: (imports) => instantiateAsync(module, imports),
  };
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

export function instantiate(call: string, module: WebAssembly.Module, imports: Imports): Kernel {
  try {
    return instantiateSync(module, imports).instance.exports as unknown as Kernel;
  } catch (cause) {
    throw unavailable(call, cause);
  }
}

export async function instantiateOn(call: string, host: Host, imports: Imports): Promise<Kernel> {
  let made: { instance?: WebAssembly.Instance; exports?: object } | undefined;
  try {
    made = (await host.instantiate(imports)) as typeof made;
  } catch (cause) {
    throw unavailable(call, cause);
  }
  const exports: object = Object((made?.instance ?? made)?.exports);
  if (isThisKernel(exports)) return exports as Kernel;
  const expected = "an instance of worldmatrix/core.wasm from this package version";
  refuse(call, "what host.instantiate gives", expected, made);
}
