// The scenes and the motion that every contender is given. Nodes are numbered from 0.

import type { Rect, Space } from "worldmatrix";
import { permutation, seeded, upTo } from "./random.js";

export const RADIANS = Math.PI / 180;

/** The nodes directly under the top spread over a square of twice this. */
export const EXTENT = 5000;

/** The parent of node `i`, which is at least 1. Node 0 is the top. */
export const SHAPES = {
  flat: () => 0,
  tree: (i: number) => (i - 1) >> 2,
  chain: (i: number) => i - 1,
  /** Bodies, each followed by five limbs of three joints. */
  figures(i: number) {
    const joint = (i - 1) % 16;
    if (joint === 0) return 0;
    return joint % 3 === 1 ? i - joint : i - 1;
  },
};

export interface WorkloadOptions {
  shape?: keyof typeof SHAPES;
  count?: number;
  space?: Space;
  /** Numbers the nodes at random. */
  shuffle?: boolean;
  /** Gives the peers' nodes an area to hit. */
  pickable?: boolean;
}

export type Workload = ReturnType<typeof createWorkload>;

export function createWorkload(options: WorkloadOptions) {
  const { shape = "figures", count = 100_000, space = "2d", shuffle = false } = options;
  const random = seeded(1);
  const slots = shuffle ? permutation(count, seeded(2)) : upTo(count);
  const parents = new Int32Array(count);
  slots.forEach((slot, i) => (parents[slot] = i === 0 ? -1 : slots[SHAPES[shape](i)]));

  const column = (value: (parent: number) => number, wanted = true) => {
    const values = new Float32Array(wanted ? count : 0);
    for (let i = 0; i < values.length; i++) values[i] = value(parents[i]);
    return values;
  };
  const offset = (parent: number) => (2 * random() - 1) * (parent === slots[0] ? EXTENT : 20);
  const angle = (parent: number) => (parent < 0 ? 0 : 360 * random() - 180);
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
    anyOrder: permutation(count, random),
  };
}

/** The leaves to destroy, the same ones in the order of their rebirth, and their new parents. */
export type Churn = Record<"doomed" | "born" | "bodies", Int32Array>;

/** Each call of `next` fills `changes` with another 1% of the nodes. */
export function createChurn({ parents, count }: Workload): { changes: Churn; next(): void } {
  const random = seeded(3);
  const hasChildren = new Set(parents);
  const leaves = upTo(count).filter((i) => !hasChildren.has(i) && parents[i] > 0);
  const bodies = upTo(count).filter((i) => parents[i] === 0);
  const size = count / 100;
  const changes = {
    doomed: leaves.subarray(0, size),
    born: new Int32Array(size),
    bodies: new Int32Array(size),
  };
  const next = () => {
    for (let k = 0; k < size; k++) {
      const other = k + Math.floor(random() * (leaves.length - k));
      changes.born[k] = leaves[other];
      leaves[other] = leaves[k];
      leaves[k] = changes.born[k];
      changes.bodies[k] = bodies[Math.floor(random() * bodies.length)];
    }
    // Created in ascending order, a new node gets its forerunner's number in every contender.
    changes.born.sort();
  };
  return { changes, next };
}

/** Where node `i` of a top-down game is at frame `t`: it paces up and down at its own speed. */
export function depthAt({ y, angle }: Workload, i: number, t: number): number {
  return Math.fround(-y[i] - (angle[i] / 90) * Math.abs((t & 127) - 64));
}

/** A square about the origin that shows roughly `share` of the scene. */
export function viewOf(share: number): Rect {
  const half = share === 1 ? 2 * EXTENT : EXTENT * Math.sqrt(share);
  return { x: -half, y: -half, width: 2 * half, height: 2 * half };
}
