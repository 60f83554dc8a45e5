// Pure JavaScript as engines write it: see ../baselines/objects.ts.

import { ObjectNode } from "../baselines/objects.js";
import type { Workload } from "../workload.js";

export function create({ count, parents, x, y, angle, scale }: Workload) {
  const nodes = Array.from(scale, (value) => {
    const node = new ObjectNode();
    node.scaleX = node.scaleY = value;
    return node;
  });
  parents.forEach((parent, i) => nodes[parent]?.addChild(nodes[i]));
  function move(i: number, t: number) {
    const node = nodes[i];
    node.x = x[i] + t;
    node.y = y[i] - t;
    node.angle = angle[i] + t;
    node.mark();
  }
  return {
    move,
    moveAll(t: number) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    markAll() {
      for (let i = 0; i < count; i++) nodes[i].mark();
    },
    update: () => nodes[0].update(),
    world: (i: number) => Object.values(nodes[i].world) as number[],
  };
}
