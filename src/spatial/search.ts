// One query at a time, through the tree, in float64. No answer depends on the tree's shape.
//
// Numbers pass between these functions in typed arrays, since V8 allocates for a fraction that is an
// argument or a result. No search runs the caller's code, so every index shares them.

import { CELL_WORDS, END, FRAME, HALVES, HIGH, START } from "../../assembly/spatial/constants.js";
import { LOWEST_NODE, NO_NODE, WIDEST_RADIUS } from "../../assembly/spatial/constants.js";
import { LeadingView } from "../store/result.js";
import { allocateValues } from "../store/user-columns.js";
import type { Entries } from "./entries.js";
import { Tree } from "./tree.js";

const WITHIN = 0;
const NEAREST = 1;
const ON_PATH = 2;

/** Relative to the distances, this is more than a path's tests can be wrong by. */
const SLACK = 1e-9;

/** To be set before a search: the query's centre and radius. They are rounded as positions are. */
export const circle = /* @__PURE__ */ new Float32Array(4);
/** To be set before `first`: a direction, and the dot product with it that makes a score of 1. */
export const heading = /* @__PURE__ */ new Float64Array(4);
/** The worst score that still counts: a squared distance, or how far along a path. Then the winner's. */
export const best = /* @__PURE__ */ new Float64Array(1);
/** To be set before `within`: it finds the nodes whose radius is above the first, and up to the second. */
export const radiusRange = /* @__PURE__ */ new Float32Array(2);

/** The cells that wait, and the least score that each might hold. No tree of float32s is this deep. */
const STACK = /* @__PURE__ */ new Int32Array(1024);
const BOUNDS = /* @__PURE__ */ new Float64Array(1024);
/** Along each axis of a frame: the path's origin, its direction, and its score for a unit. Then that frame. */
const LOCAL = /* @__PURE__ */ new Float64Array(10);

/** A vector's coordinate along one of a cell's axes. */
function along(axes: Float64Array, frame: number, axis: number, x: number, y: number, z: number) {
  if (frame === 0) return axis === 0 ? x : axis === 1 ? y : z;
  const at = (frame >> 1) + 3 * axis;
  return axes[at] * x + axes[at + 1] * y + axes[at + 2] * z;
}

/** Where a path from the origin enters a sphere, as a dot product, or NaN. Whole numbers touch exactly. */
function enter(x: number, y: number, z: number, radius: number, u: number, v: number, w: number) {
  if (x * x + y * y + z * z <= radius * radius) return 0;
  const ahead = x * u + y * v + z * w;
  const a = y * w - z * v;
  const b = z * u - x * w;
  const c = x * v - y * u;
  const depth = radius * radius * (u * u + v * v + w * w) - (a * a + b * b + c * c);
  return depth < 0 || ahead <= 0 ? NaN : Math.max(0, ahead - Math.sqrt(depth));
}

/** How far a coordinate is outside a side of a box, without a branch. */
function gap(boxes: Float32Array, side: number, coordinate: number): number {
  const below = boxes[side] - coordinate;
  const above = coordinate - boxes[side + HIGH];
  return (below + Math.abs(below) + (above + Math.abs(above))) / 2;
}

/** Bounds a cell by where the path enters the box around its spheres, or with NaN for a miss. */
function boundPath({ floats: boxes, words, doubles }: Tree, cell: number, top: number): void {
  const local = LOCAL;
  if (words[cell + FRAME] !== local[9]) turnPath(doubles, words[cell + FRAME]);
  const radius = boxes[cell + WIDEST_RADIUS] + circle[3];
  const x = (boxes[cell] + boxes[cell + HIGH]) / 2 - local[0];
  const y = (boxes[cell + 1] + boxes[cell + HIGH + 1]) / 2 - local[1];
  const z = (boxes[cell + 2] + boxes[cell + HIGH + 2]) / 2 - local[2];
  const sides =
    boxes[cell + HIGH] -
    boxes[cell] +
    (boxes[cell + HIGH + 1] - boxes[cell + 1]) +
    (boxes[cell + HIGH + 2] - boxes[cell + 2]);
  const margin = radius + SLACK * (radius + sides + Math.abs(x) + Math.abs(y) + Math.abs(z));
  let near = 0;
  let far = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    // A path that runs along a side gives NaN, which changes neither.
    const pace = local[6 + axis];
    const low = (boxes[cell + axis] - local[axis] - margin) * pace;
    const high = (boxes[cell + HIGH + axis] - local[axis] + margin) * pace;
    const enters = pace > 0 ? low : high;
    const leaves = pace > 0 ? high : low;
    if (enters > near) near = enters;
    if (leaves < far) far = leaves;
  }
  // A knot is more of a sphere than a box. One on a single point gets just the score of its nodes.
  if (sides <= radius) {
    const reach = sides > 0 ? margin + sides / 2 : radius;
    near = Math.max(near, enter(x, y, z, reach, local[3], local[4], local[5]) / heading[3]);
  }
  BOUNDS[top] = near <= far ? near : NaN;
}

function turnPath(frames: Float64Array, frame: number): void {
  const pace = (heading[0] ** 2 + heading[1] ** 2 + heading[2] ** 2) / heading[3] || 1;
  for (let axis = 0; axis < 3; axis++) {
    LOCAL[axis] = along(frames, frame, axis, circle[0], circle[1], circle[2]);
    LOCAL[3 + axis] = along(frames, frame, axis, heading[0], heading[1], heading[2]);
    LOCAL[6 + axis] = pace / LOCAL[3 + axis];
  }
  LOCAL[9] = frame;
}

export class Search {
  /** To be set when the entries change. */
  isStale = true;
  readonly #entries: Entries;
  readonly #tree = new Tree();
  #found: Uint32Array = new Uint32Array(0);
  readonly #view = new LeadingView<Uint32Array>();
  #count = 0;
  #answer = NO_NODE;

  constructor(entries: Entries) {
    this.#entries = entries;
  }

  /** The nodes that meet the circle, ascending, until the next search. None of these finds `skipped`. */
  within(call: string, skipped = -1): Uint32Array {
    const { count } = this.#entries;
    if (this.#found.length < count) this.#found = allocateValues(call, Uint32Array, 2 * count);
    best[0] = this.#count = 0;
    this.#run(call, WITHIN, skipped);
    return this.#view.of(this.#found, this.#count).sort();
  }

  /** The node with the nearest centre within the circle, or −1. */
  nearest(call: string, skipped = -1): number {
    best[0] = circle[3] * circle[3];
    return this.#run(call, NEAREST, skipped);
  }

  /** The first node that the circle meets along the heading, with a score of at most `best`, or −1. */
  first(call: string, skipped = -1): number {
    LOCAL[9] = -1;
    return this.#run(call, ON_PATH, skipped);
  }

  #run(call: string, goal: number, skipped: number): number {
    const tree = this.#tree;
    if (!Number.isFinite(circle[0] + circle[1] + circle[2])) return -1;
    if (this.isStale) tree.copy(call, this.#entries.growTree(call));
    this.isStale = false;
    this.#answer = NO_NODE;
    const stack = STACK;
    const bounds = BOUNDS;
    const worst = best;
    const x = circle[0];
    const y = circle[1];
    const z = circle[2];
    const radius = circle[3];
    const { floats: boxes, words: cells, doubles: frames } = tree;
    stack[0] = bounds[0] = 0;
    for (let top = 0; top >= 0; top--) {
      const cell = stack[top];
      if (!(bounds[top] <= worst[0]) || cells[cell + LOWEST_NODE] === NO_NODE) continue;
      if (bounds[top] === worst[0] && cells[cell + LOWEST_NODE] >= this.#answer) continue;
      const half = cells[cell + HALVES];
      if (half === 0) {
        this.#scan(cell, goal, skipped);
        continue;
      }
      let first = 0;
      let second = 0;
      for (let each = half; each <= half + CELL_WORDS; each += CELL_WORDS) {
        first = second;
        if (goal === ON_PATH) {
          boundPath(tree, each, top);
          second = bounds[top];
          continue;
        }
        const frame = cells[each + FRAME];
        const reach = goal === WITHIN ? radius + boxes[each + WIDEST_RADIUS] : 0;
        const a = gap(boxes, each, along(frames, frame, 0, x, y, z));
        const b = gap(boxes, each + 1, along(frames, frame, 1, x, y, z));
        const c = gap(boxes, each + 2, along(frames, frame, 2, x, y, z));
        second = a * a + b * b + c * c - reach * reach;
      }
      // The more promising half goes on top: the nearer, or else that with the lower node.
      const leads =
        first < second ||
        (first === second && cells[half + LOWEST_NODE] < cells[half + CELL_WORDS + LOWEST_NODE]);
      stack[top] = leads ? half + CELL_WORDS : half;
      bounds[top++] = leads ? second : first;
      stack[top] = leads ? half : half + CELL_WORDS;
      bounds[top++] = leads ? first : second;
    }
    return this.#answer === NO_NODE ? -1 : this.#answer;
  }

  #scan(cell: number, goal: number, skipped: number): void {
    const { floats: points, words: cells } = this.#tree;
    const entries = this.#entries;
    const { radius: only, radii, floats } = entries;
    const query = circle;
    const path = heading;
    let worst = best[0];
    let hasDead = false;
    for (let i = cells[cell + START], end = cells[cell + END]; i < end; i += 4) {
      const x = points[i] - query[0];
      const y = points[i + 1] - query[1];
      const z = points[i + 2] - query[2];
      const entry = cells[i + 3];
      const radius = goal === NEAREST ? 0 : (only ?? floats[radii + entry]);
      const reach = radius + query[3];
      let score = x * x + y * y + z * z;
      if (goal === WITHIN) score -= reach * reach;
      else if (goal === ON_PATH) score = enter(x, y, z, reach, path[0], path[1], path[2]) / path[3];
      if (!(score <= worst)) continue;
      const node = entries.words[entry];
      if (node === skipped) continue;
      if (!entries.lives(entry)) hasDead = true;
      else if (goal === WITHIN) {
        if (radius > radiusRange[0] && radius <= radiusRange[1]) this.#found[this.#count++] = node;
      } else if (score < worst || node < this.#answer) {
        best[0] = worst = score;
        this.#answer = node;
      }
    }
    if (hasDead) this.#tree.prune(entries, cell);
  }
}
