// Pure JavaScript at its best: see ../baselines/typed.ts.

import type { Rect } from "worldmatrix";
import { TypedScene } from "../baselines/typed.js";
import type { Workload } from "../workload.js";

export function create(workload: Workload) {
  const { count, x: baseX, y: baseY, angle: baseAngle } = workload;
  const scene = new TypedScene(count);
  const { x, y, angle } = scene;
  scene.setParents(workload.parents);
  x.set(baseX);
  y.set(baseY);
  angle.set(baseAngle);
  for (const column of [scene.scaleX, scene.scaleY]) column.set(workload.scale);
  for (const column of [scene.width, scene.height]) column.set(workload.size);
  // Ascending index is the draw order of the figures, and it is given for free.
  const drawOrder = Uint32Array.from(x, (_, i) => i);
  const packed = { count: 0, matrices: scene.packedMatrices };
  // On its own, since V8 is slow to optimize a function that goes on after a long loop.
  function writeAll(t: number) {
    for (let i = 0; i < count; i++) {
      x[i] = baseX[i] + t;
      y[i] = baseY[i] - t;
      angle[i] = baseAngle[i] + t;
    }
  }
  return {
    update: () => scene.update(),
    markAll: () => scene.markAll(),
    moveAll(t: number) {
      writeAll(t);
      scene.markAll();
    },
    move(i: number, t: number) {
      x[i] = baseX[i] + t;
      y[i] = baseY[i] - t;
      angle[i] = baseAngle[i] + t;
      scene.mark(i);
    },
    world: (i: number) => [...scene.world.subarray(6 * i, 6 * i + 6)],
    pack(cull: Rect) {
      packed.count = scene.pack(drawOrder, cull);
      return packed;
    },
  };
}
