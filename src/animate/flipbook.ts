// A track of a Column. Those live outside the kernel, so it is played here.

import { SceneError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import type { Cues } from "./cues.js";
import { lastStarted } from "./pages.js";
import type { CheckedTrack } from "./tracks.js";

/** There is nothing between two frames, so a cross-fade changes over at this weight. */
const DECIDING_WEIGHT = 0.5;

export class Flipbook {
  readonly #track: CheckedTrack;
  readonly #starts: Float32Array;

  constructor(track: CheckedTrack) {
    this.#track = track;
    this.#starts = Float32Array.from(track.times);
  }

  /** Where the track goes in a scene. Refuses one that lacks the Column. */
  bind(store: Store): ColumnValues {
    const { name, label } = this.#track;
    const column = store.userColumns.find(name);
    if (column) return column.values;
    const message = `apply: ${label} names no column of this scene; create it with column()`;
    throw new SceneError("INVALID_ARGUMENT", message);
  }

  play(store: Store, { count, seconds, weights, pages: members }: Cues): void {
    const { node, values } = this.#track;
    const { words, floats } = store;
    const column = this.bind(store);
    const tops = store.shared.list.byteOffset >> 2;
    words.copyWithin(members, tops, tops + count);
    store.kernel.replaceWithMembers(4 * members, count, node);
    for (let i = 0; i < count; i++) {
      if (words[members + i] < 0 || floats[weights + i] < DECIDING_WEIGHT) continue;
      column[words[members + i]] = values[lastStarted(this.#starts, Math.fround(seconds[i]))];
    }
  }
}
