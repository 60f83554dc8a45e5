import type { Field } from "./columns.js";
import type { Layout } from "./layout.js";

/** `scene.views`, for `slots` slots. The colour views call `useColors` first. */
export function createViews(
  { columns }: Layout,
  fields: readonly Field[],
  slots: number,
  matrixLength: number,
  useColors: () => void,
): object {
  const inputs = fields.filter(({ row }) => row.marks);
  const views = Object.fromEntries([
    ...inputs.map(({ name, values }) => [name, values.subarray(0, slots)]),
    ["local", columns.local.subarray(0, slots * matrixLength)],
    ["world", columns.world.subarray(0, slots * matrixLength)],
    ["parent", columns.parentView.subarray(0, slots)],
  ]);
  // Not enumerable, so that a loop over the views does not make their memory resident.
  for (const name of ["alpha", "tint"] as const) {
    const view = columns[name].subarray(0, slots);
    Object.defineProperty(views, name, { get: () => (useColors(), view) });
  }
  return Object.freeze(views);
}
