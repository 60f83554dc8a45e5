import { BOUNDED } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import type { Problem } from "../types.js";

const UNMARKED =
  "its matrices do not follow from its inputs: a view was written without markDirty(), or with " +
  "flags that leave that input out, or views.local or views.world was written";

/** Beyond this many degrees, float32's steps are a sixteenth of a degree or more. */
const COARSE_ANGLE = 1e6;

export function validate(store: Store): Problem[] {
  store.refresh();
  const slotCount = store.slots.count;
  const { parent, parentView, drawFlags, cullRadius } = store.columns;
  const unmarked = new Set(store.shared.work.subarray(0, store.kernel.listUnmarked(slotCount)));
  const viewed = store.fields.active.filter(({ name, row }) => row.marks || name === "alpha");
  const problems: Problem[] = [];
  const add = (index: number, message: string): void => {
    problems.push({ index, message: `node ${index}: ${message}` });
  };

  for (let index = 0; index < slotCount; index++) {
    if (!store.isAlive(index)) continue;
    for (const { name, row, values } of viewed) {
      const value = values[index];
      if (!Number.isFinite(value)) add(index, `${name} is ${value}; write a finite value`);
      else if (row.turn && Math.abs(value) > COARSE_ANGLE)
        add(index, `${name} is ${value}, too large to be precise; write it modulo 360`);
    }
    if (unmarked.has(index)) add(index, UNMARKED);
    const isBounded = drawFlags[index] & BOUNDED;
    let outside = isBounded ? store.kernel.findOutsideRadius(index) : -1;
    if (isBounded && outside < 0) outside = store.rigs.findOutside?.(index) ?? -1;
    if (outside >= 0) {
      const radius = `its cullRadius of ${cullRadius[index]}`;
      add(index, `${radius} is too small for the quad of node ${outside}; make it larger, or 0`);
    }
    if (parentView[index] !== parent[index]) {
      add(index, `views.parent was written, but the parent is ${parent[index]}; use reparent()`);
    }
  }
  return problems;
}
