// gl-matrix over typed arrays, in 3D: one loop, parents first, with no dirty flags. It keeps
// quaternions, so its update needs no trigonometry, and it stores no local matrices.

import { mat4, quat, vec3 } from "gl-matrix";
import type { Workload } from "../workload.js";

export function create({ count, parents, x, y, z, angle, rotationX, rotationY, scale }: Workload) {
  /** One array, with a view of `size` floats for each node. */
  function column(size: number): Float32Array[] {
    const all = new Float32Array(size * count);
    return Array.from(x, (_, i) => all.subarray(size * i, size * (i + 1)));
  }
  const [positions, rotations, scales, worlds] = [3, 4, 3, 16].map(column);
  const local = mat4.create();
  scale.forEach((value, i) => vec3.set(scales[i], value, value, 1));

  function move(i: number, t: number) {
    vec3.set(positions[i], x[i] + t, y[i] - t, z[i]);
    quat.fromEuler(rotations[i], rotationX[i], rotationY[i], angle[i] + t, "yzx");
  }
  return {
    move,
    moveAll(t: number) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    markAll() {},
    update() {
      for (let i = 0; i < count; i++) {
        mat4.fromRotationTranslationScale(local, rotations[i], positions[i], scales[i]);
        if (parents[i] < 0) mat4.copy(worlds[i], local);
        else mat4.multiply(worlds[i], worlds[parents[i]], local);
      }
    },
    world: (i: number) => [...worlds[i]],
  };
}
