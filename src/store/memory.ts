// Making a scene's memory, and moving to a larger one.

import type { Kernel } from "../kernel/exports.js";
import { createMemory, type Host, importsFor } from "../kernel/instance.js";
import type { Storage } from "../schema/columns.js";
import type { Kind } from "../schema/conventions.js";
import { importsOf, layOut } from "../schema/layout.js";
import type { Team } from "../threads/team.js";

/** A new memory, laid out, and what a kernel over it imports. */
export function allocate(call: string, kind: Kind, capacity: number, team?: Team, host?: Host) {
  const byteLength = layOut(capacity, kind, undefined, team?.threads).byteLength;
  const memory = createMemory(call, byteLength + (host?.heapBytes ?? 0), host?.Memory, !!team);
  const layout = layOut(capacity, kind, memory.buffer, team?.threads);
  return { layout, imports: importsFor(memory, importsOf(kind, layout), team?.share.bind(team)) };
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
