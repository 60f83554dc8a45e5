// Rectangles and points in the whole scene. While it is still, assembly/draw/bvh.ts is their broad phase.

import { ORDER_EDITS, PASSES, RECT_VIEW } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import type { DrawList } from "./search.js";

/** The hierarchy beats a scan while no more than about one slot in this many is found. */
const SMALL_SHARE = 64;

export class Hierarchy {
  /** The version of the scene that it is for. Growth drops it. */
  #capacity = -1;
  #passes = 0;
  #orderEdits = 0;

  /** `list.find` under the root, for the rectangle in `shared.view`. */
  find(store: Store, list: DrawList): void {
    store.refresh();
    const count = this.#search(store);
    if (count < 0) list.find(store, 0, RECT_VIEW);
    else list.order(store, 0, count, true);
  }

  /** Returns −1 to ask for a scan: while the hierarchy is incomplete, or for a large result. */
  #search(store: Store): number {
    const { kernel, columns, shared, capacity } = store;
    const passes = columns.state[PASSES];
    const orderEdits = columns.state[ORDER_EDITS];
    if (capacity !== this.#capacity || passes !== this.#passes || orderEdits !== this.#orderEdits) {
      this.#capacity = capacity;
      this.#passes = passes;
      this.#orderEdits = orderEdits;
      kernel.emptyHierarchy();
      return -1;
    }
    return kernel.searchHierarchy(64 + store.slotEnd / SMALL_SHARE, shared.work.byteOffset);
  }
}
