// One query at a time, through the tree, in float64. No answer depends on the tree's shape.
//
// Numbers pass between these methods in typed arrays, since V8 allocates for a fraction that is an
// argument or a result.

import type { Store } from "../store/store.js";
import type { Entries } from "./entries.js";
import { Tree } from "./tree.js";

export const WITHIN = 0;
export const NEAREST = 1;
export const ON_RAY = 2;
type Goal = typeof WITHIN | typeof NEAREST | typeof ON_RAY;

/** Deeper than any tree. */
const DEPTH = 32;
/** Relative to a box, this is more than the ray's tests can be wrong by. */
const SLACK = 1e-12;

/** Shell's sort, since sorting a part of a typed array takes a view, which would be garbage. */
function sortFirst(values: Uint32Array, count: number): void {
  for (let gap = count; gap > 1;) {
    gap = gap < 12 ? 1 : (gap * 0.4) | 0 | 1;
    for (let i = gap; i < count; i++) {
      const value = values[i];
      let hole = i;
      for (; hole >= gap && values[hole - gap] > value; hole -= gap)
        values[hole] = values[hole - gap];
      values[hole] = value;
    }
  }
}

export class Search {
  /** To be set before `run`: the point or origin, and the radius. They are rounded as positions are. */
  readonly circle = new Float32Array(4);
  /** To be set before a run ON_RAY: the direction and its length. */
  readonly heading = new Float64Array(4);
  /** The worst score that still counts: the squared distance, or that along a ray. Then the winner's. */
  readonly best = new Float64Array(1);
  /** What a run WITHIN found, ascending. */
  found = new Uint32Array(0);
  /** To be set when the entries change. */
  isStale = true;

  readonly #store: Store;
  readonly #entries: Entries;
  readonly #tree = new Tree();
  /** The cells that wait, and the least score that each might hold. */
  readonly #stack = new Int32Array(DEPTH);
  readonly #bounds = new Float64Array(DEPTH);
  #goal: Goal = WITHIN;
  #skipped = -1;
  #answer = 0;

  constructor(store: Store, entries: Entries) {
    this.#store = store;
    this.#entries = entries;
  }

  /** Returns how many nodes are WITHIN, or else the best node or −1. It never finds `skipped`. */
  run(call: string, goal: Goal, skipped = -1): number {
    const tree = this.#tree;
    if (this.isStale) {
      tree.plant(call, this.#entries, this.#store.is3d);
      if (this.found.length < tree.order.length) this.found = new Uint32Array(tree.order.length);
      this.isStale = false;
    }
    const { circle, best } = this;
    const { cells } = tree;
    const stack = this.#stack;
    const bounds = this.#bounds;
    this.#goal = goal;
    this.#skipped = skipped;
    this.#answer = goal === WITHIN ? 0 : -1;
    if (goal !== ON_RAY) best[0] = goal === WITHIN ? 0 : circle[3] * circle[3];
    if (!Number.isFinite(circle[0] + circle[1] + circle[2])) return this.#answer;
    this.#push(0, 1);
    for (let top = 0; top >= 0; top--) {
      const cell = stack[top];
      if (!(bounds[top] <= best[0])) continue;
      const loses = goal !== WITHIN && this.#answer >= 0 && cells[4 * cell + 2] >= this.#answer;
      if (loses && bounds[top] === best[0]) continue;
      if (!tree.opens(cell)) {
        this.#scan(cells[4 * cell], cells[4 * cell + 1]);
        continue;
      }
      this.#push(top, 2 * cell);
      this.#push(top + 1, 2 * cell + 1);
      // The more promising half goes on top: the nearer, or else that with the lower node.
      const first = bounds[top];
      const second = bounds[top + 1];
      if (first < second || (first === second && cells[8 * cell + 2] < cells[8 * cell + 6])) {
        stack[top]++;
        stack[top + 1]--;
        bounds[top] = second;
        bounds[top + 1] = first;
      }
      top += 2;
    }
    if (goal === WITHIN) sortFirst(this.found, this.#answer);
    return this.#answer;
  }

  #push(top: number, cell: number): void {
    this.#stack[top] = cell;
    if (this.#goal === ON_RAY) return this.#enter(top, 8 * cell);
    const { circle } = this;
    const { boxes } = this.#tree;
    let squared = 0;
    for (let axis = 0, at = 8 * cell; axis < 3; axis++, at++) {
      const below = boxes[at] - circle[axis];
      const above = circle[axis] - boxes[at + 4];
      // The larger of the two and 0, without a branch.
      const gap = (below + Math.abs(below) + (above + Math.abs(above))) / 2;
      squared += gap * gap;
    }
    const reach = this.#goal === WITHIN ? circle[3] + boxes[8 * cell + 7] : 0;
    this.#bounds[top] = squared - reach * reach;
  }

  /** Bounds a cell by where the ray enters the box around its spheres, or with NaN for a miss. */
  #enter(top: number, at: number): void {
    const { circle, heading } = this;
    const { boxes } = this.#tree;
    const radius = boxes[at + 7];
    let near = 0;
    let far = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      const low = boxes[at + axis] - circle[axis];
      const high = boxes[at + 4 + axis] - circle[axis];
      const margin = radius + SLACK * (radius + Math.abs(low) + Math.abs(high));
      if (heading[axis] === 0) {
        if (low > margin || high < -margin) far = -1;
        continue;
      }
      const a = ((low - margin) * heading[3]) / heading[axis];
      const b = ((high + margin) * heading[3]) / heading[axis];
      near = Math.max(near, Math.min(a, b));
      far = Math.min(far, Math.max(a, b));
    }
    this.#bounds[top] = near <= far ? near : NaN;
  }

  #scan(start: number, end: number): void {
    const { circle, heading, best } = this;
    const { points, order } = this.#tree;
    const goal = this.#goal;
    for (let i = start; i < end; i++) {
      const x = points[4 * i] - circle[0];
      const y = points[4 * i + 1] - circle[1];
      const z = points[4 * i + 2] - circle[2];
      const radius = points[4 * i + 3];
      let score = x * x + y * y + z * z;
      if (goal === WITHIN) score -= (radius + circle[3]) * (radius + circle[3]);
      else if (goal === ON_RAY && score <= radius * radius) score = 0;
      else if (goal === ON_RAY) {
        // The heading is not made a unit vector, so that whole numbers that touch do so exactly.
        const u = heading[0];
        const v = heading[1];
        const w = heading[2];
        const along = x * u + y * v + z * w;
        const a = y * w - z * v;
        const b = z * u - x * w;
        const c = x * v - y * u;
        const depth = radius * radius * (u * u + v * v + w * w) - (a * a + b * b + c * c);
        if (along < 0 || depth < 0) continue;
        score = Math.max(0, (along - Math.sqrt(depth)) / heading[3]);
      }
      if (score > best[0]) continue;
      const node = this.#entries.words[order[i]];
      if (node === this.#skipped || !this.#entries.lives(this.#store, order[i])) continue;
      if (goal === WITHIN) this.found[this.#answer++] = node;
      else if (score < best[0] || this.#answer < 0 || node < this.#answer) {
        best[0] = score;
        this.#answer = node;
      }
    }
  }
}
