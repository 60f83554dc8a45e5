// The only module that uses the AssemblyScript loader, which decodes a checked build's aborts.

import { instantiateSync } from "@assemblyscript/loader";
import { SceneError } from "../errors.js";
import type { Kernel } from "./exports.js";
import { unavailable } from "./module.js";

export const PAGE_BYTES = 65536;

export function outOfMemory(call: string, byteLength: number, cause: unknown): SceneError {
  return new SceneError(
    "CAPACITY",
    `${call}: no memory for ${Math.ceil(byteLength / 2 ** 20)} MiB (${String(cause)}); ` +
      "use fewer nodes, or dispose() of the scenes that you no longer need",
    { cause },
  );
}

export function createMemory(call: string, byteLength: number): WebAssembly.Memory {
  const pages = Math.ceil(byteLength / PAGE_BYTES);
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages });
  } catch (cause) {
    throw outOfMemory(call, byteLength, cause);
  }
}

/** `layout` holds the values that assembly/abi/layout.ts declares. */
export function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  layout: Record<string, number>,
): Kernel {
  let kernel: Kernel;
  try {
    const { instance } = instantiateSync(module, { env: { memory }, layout });
    kernel = instance.exports as unknown as Kernel;
  } catch (cause) {
    throw unavailable(cause);
  }
  kernel.prepare();
  return kernel;
}
