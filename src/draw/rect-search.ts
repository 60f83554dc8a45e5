// Finding the nodes in a rectangle: by a scan, or by a tree once a still scene's scans have paid for one.

import { ORDER_EDITS, PASSES, RECT_VIEW } from "../../assembly/abi/constants.js";
import type { Store } from "../store/store.js";
import { BoxTree } from "./box-tree.js";
import { findDrawn } from "./search.js";
import { setRect } from "./view.js";

/** Building the tree costs about this many scans, so a scene that then moves has paid at most double. */
const SCANS_PER_BUILD = 48;
/** The tree beats a scan while no more than about one slot in this many is found. */
const SMALL_SHARE = 128;

export class RectSearch {
  #tree: BoxTree | undefined;
  #isBuilt = false;
  /** The small queries that have been scanned since the kernel's state had these counters. */
  #scans = 0;
  #passes = 0;
  #orderEdits = 0;

  /** `findDrawn` for the rectangle in `shared.view`. */
  find(store: Store): number {
    store.refresh();
    const { state } = store.columns;
    if (state[PASSES] !== this.#passes || state[ORDER_EDITS] !== this.#orderEdits) {
      this.#passes = state[PASSES];
      this.#orderEdits = state[ORDER_EDITS];
      this.#scans = 0;
      this.#isBuilt = false;
    }
    if (!this.#isBuilt && this.#scans >= SCANS_PER_BUILD) this.#build(store);

    const { view, picks } = store.shared;
    const limit = 16 + store.slotEnd / SMALL_SHARE;
    let count = this.#isBuilt && this.#tree ? this.#tree.search(view, picks, limit) : -1;
    if (count >= 0) return count;
    count = findDrawn(store, RECT_VIEW);
    if (count <= limit) this.#scans++;
    return count;
  }

  #build(store: Store): void {
    const [minX, minY, maxX, maxY] = store.shared.view;
    this.#scans = 0;
    const count = findDrawn(store, setRect(store, -Infinity, -Infinity, Infinity, Infinity));
    setRect(store, minX, minY, maxX, maxY);
    if (count === 0) return;
    (this.#tree ??= new BoxTree()).build(store, count);
    this.#isBuilt = true;
  }
}
