// A k-d tree over the entries, which grows where it is searched.
//
// It starts as one leaf. A leaf is halved once searches have scanned it a few times, so one query costs a
// scan, and many cost the logarithm each. Cell `k` has the halves `2k` and `2k + 1`, and the root is 1.

import { allocateValues } from "../store/user-columns.js";
import type { Entries } from "./entries.js";

const LEAF_SIZE = 8;
/** Halving a leaf costs about as much as this many scans of it. */
const SCANS_A_SPLIT = 3;

export class Tree {
  /** x, y, z and the radius of each point. The points of a cell are in a row. */
  points = new Float32Array(0);
  /** The entry of each point. */
  order = new Int32Array(0);
  /** Eight for each cell: the least x, y and z of its centres, a spare, the greatest, and the greatest radius. */
  boxes = new Float32Array(0);
  /** Four for each cell: its first point, the end of its points, its lowest node, and its scans. */
  cells = new Int32Array(0);
  #nodes = new Int32Array(0);

  /** Starts again, with the entries whose position is finite. */
  plant(call: string, entries: Entries, is3d: boolean): void {
    const { count, radii, radius, words, floats } = entries;
    if (this.order.length <= count) {
      const room = count + (count >> 2) + 1;
      const cellCount = 2 << (32 - Math.clz32(room / LEAF_SIZE));
      this.points = allocateValues(call, Float32Array, 4 * room);
      this.boxes = allocateValues(call, Float32Array, 8 * cellCount);
      this.cells = allocateValues(call, Int32Array, 4 * cellCount);
      this.order = allocateValues(call, Int32Array, room);
    }
    const { points, order } = this;
    let kept = 0;
    for (let entry = 0, at = entries.room; entry < count; entry++) {
      const x = (points[4 * kept] = floats[at++]);
      const y = (points[4 * kept + 1] = floats[at++]);
      const z = (points[4 * kept + 2] = is3d ? floats[at++] : 0);
      points[4 * kept + 3] = radius ?? floats[radii + entry];
      if (Number.isFinite(x + y + z)) order[kept++] = entry;
    }
    this.#nodes = words;
    this.#enclose(1, 0, kept);
  }

  /** Counts a visit to a cell, and returns whether to go on into its halves. */
  opens(cell: number): boolean {
    const { cells, boxes } = this;
    if (cells[4 * cell + 3] > SCANS_A_SPLIT) return true;
    const start = cells[4 * cell];
    const end = cells[4 * cell + 1];
    if (end - start <= LEAF_SIZE || cells[4 * cell + 3]++ < SCANS_A_SPLIT) return false;
    let axis = 0;
    for (let other = 1, at = 8 * cell; other < 3; other++) {
      if (boxes[at + 4 + other] - boxes[at + other] > boxes[at + 4 + axis] - boxes[at + axis])
        axis = other;
    }
    const middle = (start + end) >> 1;
    this.#select(axis, start, end - 1, middle);
    this.#enclose(2 * cell, start, middle);
    this.#enclose(2 * cell + 1, middle, end);
    return true;
  }

  #enclose(cell: number, start: number, end: number): void {
    const { points, order, boxes, cells } = this;
    for (let axis = 0; axis < 4; axis++) {
      let least = Infinity;
      let most = -Infinity;
      for (let at = 4 * start + axis; at < 4 * end; at += 4) {
        if (points[at] < least) least = points[at];
        if (points[at] > most) most = points[at];
      }
      boxes[8 * cell + axis] = least;
      boxes[8 * cell + 4 + axis] = most;
    }
    let lowest = 2 ** 29;
    for (let i = start; i < end; i++) lowest = Math.min(lowest, this.#nodes[order[i]]);
    cells[4 * cell] = start;
    cells[4 * cell + 1] = end;
    cells[4 * cell + 2] = lowest;
    cells[4 * cell + 3] = 0;
  }

  /** Quickselect: leaves no greater coordinate before `middle`, and no lesser one after it. */
  #select(axis: number, first: number, last: number, middle: number): void {
    const { points, order } = this;
    // A scrambled choice of pivot, so that no regular layout is slow.
    for (let seed = last; first < last;) {
      seed = Math.imul(seed + 1, 0x2c9277b5);
      const pivot = points[4 * (first + ((seed >>> 8) % (last - first + 1))) + axis];
      let low = first;
      let high = last;
      while (low <= high) {
        while (points[4 * low + axis] < pivot) low++;
        while (points[4 * high + axis] > pivot) high--;
        if (low > high) break;
        for (let k = 0; k < 4; k++) {
          const value = points[4 * low + k];
          points[4 * low + k] = points[4 * high + k];
          points[4 * high + k] = value;
        }
        const entry = order[low];
        order[low++] = order[high];
        order[high--] = entry;
      }
      if (middle >= low) first = low;
      else if (middle <= high) last = high;
      else return;
    }
  }
}
