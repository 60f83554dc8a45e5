// The demo's content: sprites in orbit round sprites, as deep as the node count needs.

import { Scene } from "worldmatrix";

/** Every sprite has this content size. Scale, the same on both axes, makes them differ. */
export const SPRITE_SIZE = 100;
/** Each sprite's children lie along spiral arms. */
const ARMS = 3;
const BRANCHES = 4 * ARMS;

/** Between 0 and 1, and the same on every run. */
function noise(seed: number): number {
  const mixed = Math.imul(seed ^ (seed >>> 11), 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}

/** Returns the scene, and each node's `spin` in degrees a second. A spin carries children round. */
export function createGalaxy(
  count: number,
  scene: Scene = new Scene({ capacity: count }),
): { scene: Scene; spin: Float32Array } {
  const sun = scene.createNodes(count, { width: SPRITE_SIZE, height: SPRITE_SIZE });
  const { x, y, angle, scaleX, scaleY } = scene.views;
  const spin = new Float32Array(scene.slotCount);
  scaleX[sun] = scaleY[sun] = 0.85;
  spin[sun] = 2;

  for (let above = sun, first = sun + 1, depth = 1; first < sun + count; depth++) {
    const parentCount = first - above;
    const levelCount = Math.min(parentCount * BRANCHES, sun + count - first);
    for (let i = 0, previous = -1, rank = 0; i < levelCount; i++) {
      const index = first + i;
      // The last level may be short, and is then shared out evenly.
      const parent = above + Math.floor((i * parentCount) / levelCount);
      rank = parent === previous ? rank + 1 : 0;
      previous = parent;

      const step = Math.floor(rank / ARMS);
      const radius = 165 + 72 * step;
      const turn = (2 * Math.PI * rank) / ARMS + 0.62 * step - 0.04 * step * step;
      scene.reparent(index, parent);
      x[index] = radius * Math.cos(turn);
      y[index] = radius * Math.sin(turn);
      angle[index] = 360 * noise(2 * index);
      scaleX[index] = scaleY[index] = 0.33 - 0.055 * step;
      spin[index] = (depth % 2 ? -1 : 1) * (5 + 7 * depth) * (0.5 + noise(2 * index + 1));
    }
    above = first;
    first += levelCount;
  }
  scene.markAllDirty();
  return { scene, spin };
}
