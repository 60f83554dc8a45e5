// An index's copy of the tree that assembly/spatial/tree.ts builds, which outlives the call.

import * as at from "../../assembly/spatial/constants.js";
import { allocateValues } from "../store/user-columns.js";
import type { Entries } from "./entries.js";

export class Tree {
  words = new Int32Array(0);
  floats = new Float32Array(0);
  doubles = new Float64Array(0);

  /** Takes the words of a tree. */
  copy(call: string, source: Int32Array): void {
    if (this.words.length < source.length) {
      this.doubles = allocateValues<Float64Array<ArrayBuffer>>(
        call,
        Float64Array,
        Math.ceil(0.6 * source.length),
      );
      this.words = new Int32Array(this.doubles.buffer);
      this.floats = new Float32Array(this.doubles.buffer);
    }
    this.words.set(source);
  }

  /** Takes the dead out of a leaf below `cell`, and shrinks the boxes, so that no later search comes for them. */
  prune(entries: Entries, leaf: number, cell = 0): void {
    const { words, floats } = this;
    const first = words[cell + at.HALVES];
    const second = first + at.CELL_WORDS;
    // Only a box along x, y and z is made smaller.
    let shrinks = words[cell + at.FRAME] === 0;
    let lowest = at.NO_NODE;
    if (first > 0) {
      this.prune(entries, leaf, words[leaf + at.START] < words[second + at.START] ? first : second);
      lowest = Math.min(words[first + at.LOWEST_NODE], words[second + at.LOWEST_NODE]);
      shrinks &&= words[first + at.FRAME] === 0 && words[second + at.FRAME] === 0;
    } else {
      for (let point = words[cell + at.END] - 4; point >= words[cell + at.START]; point -= 4) {
        if (entries.lives(words[point + 3]))
          lowest = Math.min(lowest, entries.words[words[point + 3]]);
        else words.copyWithin(point, (words[cell + at.END] -= 4), words[cell + at.END] + 4);
      }
    }
    words[cell + at.LOWEST_NODE] = lowest;
    for (let axis = 0; shrinks && axis < 3; axis++) {
      let low = first > 0 ? Math.min(floats[first + axis], floats[second + axis]) : Infinity;
      let high =
        first > 0
          ? Math.max(floats[first + at.HIGH + axis], floats[second + at.HIGH + axis])
          : -Infinity;
      for (let point = words[cell + at.START]; !first && point < words[cell + at.END]; point += 4) {
        low = Math.min(low, floats[point + axis]);
        high = Math.max(high, floats[point + axis]);
      }
      floats[cell + axis] = low;
      floats[cell + at.HIGH + axis] = high;
    }
  }
}
