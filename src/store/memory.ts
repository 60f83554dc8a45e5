// Making a scene's memory, and moving to a larger one.

import { SceneError } from "../errors.js";
import type { Kernel } from "../kernel/exports.js";
import { createMemory, importsFor, instantiate } from "../kernel/instance.js";
import type { Storage } from "../schema/columns.js";
import type { Kind } from "../schema/conventions.js";
import { importsOf, type Layout, layOut } from "../schema/layout.js";

/** A scene that was given `threads` or `host` has no `module`, and so no second memory. */
export function allocate(
  call: string,
  kind: Kind,
  module: WebAssembly.Module | undefined,
  capacity: number,
): [Layout, Kernel] {
  if (!module) {
    throw new SceneError(
      "CAPACITY",
      `${call}: this needs a capacity of ${capacity}, and a scene with threads or a host cannot ` +
        "grow; give Scene.create a larger capacity",
    );
  }
  const memory = createMemory(call, layOut(capacity, kind).byteLength);
  const layout = layOut(capacity, kind, memory.buffer);
  return [layout, instantiate(call, module, importsFor(memory, importsOf(kind, layout)))];
}

/** Whether the first `length` entries of an array in the kernel's memory have the same bits. */
export function isUniform(kernel: Kernel, values: Storage, length: number): boolean {
  const size = values.BYTES_PER_ELEMENT;
  return length === 0 || !!kernel.isUniform(values.byteOffset, length * size, size);
}

/** Copies columns from the memory of `kernel` to a new one. */
export function copyColumns(
  kernel: Kernel,
  from: Record<string, Storage>,
  to: Record<string, Storage>,
): void {
  for (const [name, values] of Object.entries(from)) {
    // Copying zeros would make the pages of an unused feature resident.
    const isBlank = Object.is(values[0], 0) && isUniform(kernel, values, values.length);
    if (!isBlank) to[name].set(values);
  }
}
