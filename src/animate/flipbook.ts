// A track of a Column. Those live outside the kernel, so it is played here.

import { SceneError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import { lastStarted } from "./pages.js";
import type { Timing } from "./timing.js";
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

  play(store: Store, { count, tops, seconds, weights }: Timing): void {
    const { node, values } = this.#track;
    const column = this.bind(store);
    const members = store.shared.list;
    for (let start = 0; start < count; start += members.length) {
      const size = Math.min(members.length, count - start);
      for (let i = 0; i < size; i++) members[i] = tops[start + i];
      store.kernel.replaceWithMembers(members.byteOffset, size, node);
      for (let i = 0; i < size; i++) {
        if (members[i] < 0 || weights[start + i] < DECIDING_WEIGHT) continue;
        column[members[i]] = values[lastStarted(this.#starts, Math.fround(seconds[start + i]))];
      }
    }
  }
}
