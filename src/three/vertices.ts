// A mesh's vertices as flat arrays, for the bounds and rays that the CPU works out.

import { Box3, type Matrix4, Mesh, Vector3 } from "three";

export class Vertices {
  /** Three floats each: morphed, and then times the bind matrix. */
  readonly points: Float32Array;
  /** Four each. The weights that are not 0 come first. */
  readonly joints: Uint32Array;
  readonly weights: Float32Array;
  /** For each joint that has a weight, a box of its points. */
  readonly boxes = new Map<number, Box3>();

  /** A rigid mesh follows `joint`, and a skinned one its `skinIndex`. */
  constructor(
    { geometry, morphTargetInfluences }: Pick<Mesh, "geometry" | "morphTargetInfluences">,
    bindMatrix: Matrix4,
    joint?: number,
  ) {
    const { position, skinIndex, skinWeight } = geometry.attributes;
    const unskinned = Object.assign(new Mesh(geometry), { morphTargetInfluences });
    const point = new Vector3();
    this.points = new Float32Array(3 * position.count);
    this.joints = new Uint32Array(4 * position.count);
    this.weights = new Float32Array(4 * position.count);
    for (let i = 0; i < position.count; i++) {
      unskinned.getVertexPosition(i, point).applyMatrix4(bindMatrix);
      point.toArray(this.points, 3 * i);
      for (let k = 0, at = 4 * i; k < (joint === undefined ? skinWeight.itemSize : 1); k++) {
        const weight = joint === undefined ? skinWeight.getComponent(i, k) : 1;
        if (weight === 0) continue;
        const own = (this.joints[at] = joint ?? skinIndex.getComponent(i, k));
        this.weights[at++] = weight;
        if (!this.boxes.get(own)?.expandByPoint(point))
          this.boxes.set(own, new Box3().expandByPoint(point));
      }
    }
  }
}
