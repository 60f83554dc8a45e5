// gl-matrix over typed arrays, in 3D: one loop, parents first, with no dirty flags. It keeps
// quaternions, so its update needs no trigonometry, and it stores no local matrices.

import { mat4, quat, vec3 } from "gl-matrix";
import type { Workload } from "../workload.js";

export function create({ count, parents, x, y, z, angle, rotationX, rotationY, scale }: Workload) {
  const poses = new Float32Array(10 * count);
  const matrices = new Float32Array(16 * count);
  const worlds = Array.from(x, (_, i) => matrices.subarray(16 * i, 16 * i + 16));
  const [local, rotation] = [mat4.create(), quat.create()];
  const [position, scaling] = [vec3.create(), vec3.create()];
  scale.forEach((value, i) => poses.set([0, 0, z[i], 0, 0, 0, 1, value, value, 1], 10 * i));

  function move(i: number, t: number) {
    quat.fromEuler(rotation, rotationX[i], rotationY[i], angle[i] + t, "yzx");
    poses[10 * i] = x[i] + t;
    poses[10 * i + 1] = y[i] - t;
    for (let k = 0; k < 4; k++) poses[10 * i + 3 + k] = rotation[k];
  }
  return {
    move,
    moveAll(t: number) {
      for (let i = 0; i < count; i++) move(i, t);
    },
    markAll() {},
    update() {
      for (let i = 0, p = 0; i < count; i++, p += 10) {
        vec3.set(position, poses[p], poses[p + 1], poses[p + 2]);
        quat.set(rotation, poses[p + 3], poses[p + 4], poses[p + 5], poses[p + 6]);
        vec3.set(scaling, poses[p + 7], poses[p + 8], poses[p + 9]);
        mat4.fromRotationTranslationScale(local, rotation, position, scaling);
        if (parents[i] < 0) mat4.copy(worlds[i], local);
        else mat4.multiply(worlds[i], worlds[parents[i]], local);
      }
    },
    world: (i: number) => [...worlds[i]],
  };
}
