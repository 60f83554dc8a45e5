// worldmatrix, written through its views. Node `i` of the workload has index `i + 1`.

import { type Node, type PackOptions, type Point, type Rect, Scene } from "worldmatrix";
import { type Churn, depthAt, type Workload } from "../workload.js";

export function create(workload: Workload, given?: Scene) {
  const { count, parents, space, size, scale } = workload;
  const { x: baseX, y: baseY, angle: baseAngle } = workload;
  const scene = given ?? new Scene({ space, capacity: count });
  scene.createNodes(count, { anchorX: 0.5, anchorY: 0.5 });
  parents.forEach((parent, i) => scene.reparent(i + 1, parent + 1));
  const { views } = scene;
  for (const name of ["x", "y", "z", "angle", "rotationX", "rotationY"] as const) {
    views[name]?.set(workload[name], 1);
  }
  for (const view of [views.width, views.height]) view.set(size, 1);
  for (const view of [views.scaleX, views.scaleY]) view.set(scale, 1);

  const [x, y, angle] = [views.x, views.y, views.angle].map((view) => view.subarray(1));
  const doomed = new Uint32Array(count / 100);
  const born = new Uint32Array(count / 100);
  const detached = { parent: null };
  const packOptions: PackOptions = { cull: undefined, reuse: true };
  const packAll = { reuse: true };
  let order: Uint32Array;
  let nodes: Node[];
  // On its own, since V8 is slow to optimize a function that goes on after a long loop.
  function writeAll(t: number) {
    for (let i = 0; i < count; i++) {
      x[i] = baseX[i] + t;
      y[i] = baseY[i] - t;
      angle[i] = baseAngle[i] + t;
    }
  }
  return {
    scene,
    update: () => scene.update(),
    markAll: () => scene.markAllDirty(),
    moveAll(t: number) {
      writeAll(t);
      scene.markDirty(1, count);
    },
    move(i: number, t: number) {
      x[i] = baseX[i] + t;
      y[i] = baseY[i] - t;
      angle[i] = baseAngle[i] + t;
      scene.markDirty(i + 1);
    },
    replace(churn: Churn) {
      for (let k = 0; k < doomed.length; k++) doomed[k] = churn.doomed[k] + 1;
      scene.despawn(doomed);
      scene.spawn(born.length, detached, born);
      for (let k = 0; k < born.length; k++) {
        const index = born[k];
        scene.reparent(index, churn.bodies[k] + 1);
        views.width[index] = views.height[index] = size[index - 1];
      }
    },
    world(i: number) {
      const length = space === "3d" ? 16 : 6;
      return [...views.world.subarray((i + 1) * length, (i + 2) * length)];
    },
    pack(cull: Rect) {
      packOptions.cull = cull;
      return scene.pack(packOptions);
    },
    draw: () => void scene.pack(packAll),
    quad: (i: number) => [...scene.pack(packAll).matrices.subarray(6 * i, 6 * i + 6)],
    pick: (point: Point) => (scene.pick(point)?.index ?? 0) - 1,
    sortByDepth(t: number) {
      nodes ??= Array.from(parents, (_, i) => scene.node(i + 1));
      for (let i = 1; i < count; i++) nodes[i].zIndex = depthAt(workload, i, t);
      scene.drawOrder((order ??= new Uint32Array(scene.slotCount)));
    },
    drawnDepths: () =>
      Array.from(
        scene.drawOrder().filter((index) => index > 1),
        (index) => nodes[index - 1].zIndex,
      ),
  };
}
