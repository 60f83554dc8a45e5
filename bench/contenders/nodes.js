// worldmatrix, written through the setters of a Node object for each node.

import { create as createViews } from "./views.js";

export function create(workload) {
  const { count, x, y, angle } = workload;
  const { scene, update, world } = createViews(workload);
  const nodes = Array.from(x, (_, i) => scene.node(i + 1));
  function move(i, t) {
    const node = nodes[i];
    node.x = x[i] + t;
    node.y = y[i] - t;
    node.angle = angle[i] + t;
  }
  function moveAll(t) {
    for (let i = 0; i < count; i++) move(i, t);
  }
  return { scene, update, world, move, moveAll };
}
