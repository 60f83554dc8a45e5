import { isAlive } from "../store/handles.js";
import { refresh } from "../store/marks.js";
import type { Store } from "../store/store.js";
import type { Problem } from "../types.js";

const UNMARKED =
  "its matrices do not follow from its inputs: a view was written without markDirty(), or with " +
  "flags that leave that input out, or views.local or views.world was written";

export function validate(store: Store): Problem[] {
  refresh(store);
  const { slotCount, inputs, inputColumns } = store;
  const { parent, parentView } = store.columns;
  const unmarked = new Set(store.buffers.work.subarray(0, store.kernel.listUnmarked(slotCount)));
  const problems: Problem[] = [];
  const add = (index: number, message: string): void => {
    problems.push({ index, message: `node ${index}: ${message}` });
  };

  for (let index = 0; index < slotCount; index++) {
    if (!isAlive(store, index)) continue;
    for (let id = 0; id < inputs.length; id++) {
      const value = inputColumns[id][index];
      if (!Number.isFinite(value))
        add(index, `${inputs[id].name} is ${value}; write a finite value`);
    }
    if (unmarked.has(index)) add(index, UNMARKED);
    if (parentView[index] !== parent[index]) {
      add(index, `views.parent was written, but the parent is ${parent[index]}; use reparent()`);
    }
  }
  return problems;
}
