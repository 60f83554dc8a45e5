// three.js: Object3Ds and updateMatrixWorld.

import { Object3D } from "three";
import { type Churn, RADIANS, type Workload } from "../workload.js";

export function create(workload: Workload) {
  const { count, space, parents, x, y, z, angle, rotationX, rotationY, scale } = workload;
  const nodes = Array.from(scale, (value, i) => {
    const node = new Object3D();
    node.scale.set(value, value, 1);
    if (space === "3d") {
      node.position.z = z[i];
      node.rotation.set(rotationX[i] * RADIANS, rotationY[i] * RADIANS, 0, "YZX");
    }
    return node;
  });
  parents.forEach((parent, i) => nodes[parent]?.add(nodes[i]));

  function move(i: number, t: number) {
    const node = nodes[i];
    node.position.x = x[i] + t;
    node.position.y = y[i] - t;
    node.rotation.z = (angle[i] + t) * RADIANS;
  }
  return {
    move,
    moveAll(t: number) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    update: () => nodes[0].updateMatrixWorld(),
    replace({ doomed, born, bodies }: Churn) {
      for (const i of doomed) nodes[i].removeFromParent();
      born.forEach((i, k) => nodes[bodies[k]].add((nodes[i] = new Object3D())));
    },
    world(i: number) {
      const { elements } = nodes[i].matrixWorld;
      return space === "3d" ? [...elements] : [0, 1, 4, 5, 12, 13].map((k) => elements[k]);
    },
  };
}
