// worldmatrix, written through a Node object for each node.

import type { Churn, Workload } from "../workload.js";
import { create as createViews } from "./views.js";

export function create(workload: Workload) {
  const { count, x, y, angle, size } = workload;
  const { scene, update, world, draw, quad } = createViews(workload);
  const nodes = Array.from(x, (_, i) => scene.node(i + 1));
  function move(i: number, t: number) {
    const node = nodes[i];
    node.x = x[i] + t;
    node.y = y[i] - t;
    node.angle = angle[i] + t;
  }
  function moveAll(t: number) {
    for (let i = 0; i < count; i++) move(i, t);
  }
  function replace({ doomed, born, bodies }: Churn) {
    for (const i of doomed) nodes[i].destroy();
    born.forEach((i, k) => {
      nodes[i] = scene.createNode({ parent: nodes[bodies[k]], width: size[i], height: size[i] });
    });
  }
  return { scene, update, world, draw, quad, move, moveAll, replace };
}
