// The scenes and the motion that every contender is given. Nodes are numbered from 0.

import { range, seeded, shuffled } from "../test/support/random.js";

/** The nodes directly under the top spread over a square of twice this. */
export const EXTENT = 5000;

/** The parent of node `i`, which is at least 1. Node 0 is the top. */
export const SHAPES = {
  flat: () => 0,
  tree: (i) => (i - 1) >> 2,
  chain: (i) => i - 1,
  /** Bodies, each followed by five limbs of three joints. */
  rigs(i) {
    const joint = (i - 1) % 16;
    if (joint === 0) return 0;
    return joint % 3 === 1 ? i - joint : i - 1;
  },
};

export function createWorkload(options) {
  const { shape = "rigs", count = 100_000, space = "2d", shuffle = false } = options;
  const random = seeded(1);
  const slots = shuffle ? shuffled(range(0, count), seeded(2)) : range(0, count);
  const parents = new Int32Array(count);
  slots.forEach((slot, i) => (parents[slot] = i === 0 ? -1 : slots[SHAPES[shape](i)]));

  const column = (value, wanted = true) => {
    const values = new Float32Array(wanted ? count : 0);
    for (let i = 0; i < values.length; i++) values[i] = value(parents[i]);
    return values;
  };
  const offset = (parent) => (2 * random() - 1) * (parent === slots[0] ? EXTENT : 20);
  const angle = (parent) => (parent < 0 ? 0 : 360 * random() - 180);
  return {
    ...options,
    ...{ shape, count, space, parents },
    x: column(offset),
    y: column(offset),
    angle: column(angle),
    scale: column(() => (shape === "chain" ? 1 : 0.9 + 0.2 * random())),
    size: column(() => 8 + 8 * random()),
    /** These three are for 3D, and stay as they are during a frame. */
    z: column(offset, space === "3d"),
    rotationX: column(angle, space === "3d"),
    rotationY: column(angle, space === "3d"),
    /** Every node once. A frame moves a window of it. */
    anyOrder: new Int32Array(shuffled(slots, random)),
  };
}

/** Returns a function that gives each frame's 1% of leaves to replace, and their new bodies. */
export function createChurn({ parents, count }) {
  const random = seeded(3);
  const hasChildren = new Set(parents);
  const leaves = Int32Array.from(
    range(1, count).filter((i) => !hasChildren.has(i) && parents[i] > 0),
  );
  const bodies = range(1, count).filter((i) => parents[i] === 0);
  const size = count / 100;
  const churn = {
    doomed: leaves.subarray(0, size),
    born: new Int32Array(size),
    bodies: new Int32Array(size),
  };
  return () => {
    for (let k = 0; k < size; k++) {
      const other = k + Math.floor(random() * (leaves.length - k));
      churn.born[k] = leaves[other];
      leaves[other] = leaves[k];
      leaves[k] = churn.born[k];
      churn.bodies[k] = bodies[Math.floor(random() * bodies.length)];
    }
    // Created in ascending order, a new node gets its forerunner's number in every contender.
    churn.born.sort();
    return churn;
  };
}

/** Where node `i` of a top-down game is at frame `t`: it paces up and down at its own speed. */
export function depthAt({ y, angle }, i, t) {
  return Math.fround(-y[i] - (angle[i] / 90) * Math.abs((t & 127) - 64));
}
