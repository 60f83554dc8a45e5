// The instances of one mesh as the CPU sees them, for Box3 and Raycaster. All is in the mesh's own space.

import {
  BackSide,
  Box3,
  type BufferAttribute,
  type BufferGeometry,
  FrontSide,
  type Intersection,
  type Mesh,
  Ray,
  type Raycaster,
  Triangle,
  Vector2,
  Vector3,
} from "three";
import { flatten, type Hull, pose } from "./hull.js";
import type { Binding } from "./layout.js";
import type { Palette } from "./palette.js";
import type { Selection } from "./selection.js";
import { Vertices } from "./vertices.js";

/** What the meshes of one InstancedModel share. */
export interface Drawn {
  readonly palette: Palette;
  readonly hull: Hull;
  /** By instance. */
  nodes: Int32Array;
}

type Instanced = Mesh & { crowd: Drawn; binding: Binding; selection: Selection };

export class PosedMesh {
  readonly #mesh: Instanced;
  /** With each triangle once. */
  readonly #geometry: BufferGeometry;
  /** The morph weights and the positions' version that `#vertices` has. */
  #shape = "";
  #vertices!: Vertices;
  #boxes!: Float64Array;
  #sides!: Uint8Array;
  /** The matrices of the instance in hand: where they are, and where they start. */
  #rows: Float32Array = new Float32Array(0);
  #first = 0;
  readonly #corners = new Box3();

  constructor(mesh: Instanced) {
    this.#mesh = mesh;
    this.#geometry = mesh.geometry;
    this.#shown();
  }

  /** It holds the box of each joint's vertices, so it is a little generous. */
  bounds(): Box3 {
    const [all, box] = [new Box3(), new Box3()];
    for (const instance of this.#shown()) all.union(this.#take(instance, box));
    return all;
  }

  /** The two corners, in turn, of the exact box in the world. Asking for the first works it out. */
  corner(index: number, target: Vector3): Vector3 {
    const { matrixWorld } = this.#mesh;
    const corners = this.#corners;
    if (index === 0) {
      const box = new Box3();
      corners.makeEmpty();
      for (const instance of this.#shown()) {
        if (corners.containsBox(this.#take(instance, box).applyMatrix4(matrixWorld))) continue;
        for (let i = 0; i < this.#sides.length; i++)
          corners.expandByPoint(this.#skin(i, target).applyMatrix4(matrixWorld));
      }
      const inverse = matrixWorld.clone().invert();
      for (const corner of [corners.min, corners.max]) corner.applyMatrix4(inverse);
    }
    return target.copy(index % 2 ? corners.max : corners.min);
  }

  anyVertex(target: Vector3): Vector3 {
    this.#take(this.#shown()[0], new Box3());
    return this.#skin(0, target);
  }

  raycast({ ray: inWorld, near, far }: Raycaster, hits: Intersection[]): void {
    const { matrixWorld, crowd, binding } = this.#mesh;
    const { palette, hull, nodes } = crowd;
    const ray = new Ray().copy(inWorld).applyMatrix4(matrixWorld.clone().invert());
    const [instances, box] = [this.#shown(), new Box3()];
    // The hull knows nothing of a detached mesh's own matrices.
    const isMet =
      binding.unbind === binding.place && instances.length > 0 && hull.meets(ray, palette);
    for (let i = 0; i < instances.length; i++) {
      if ((isMet && !isMet[instances[i]]) || !ray.intersectsBox(this.#take(instances[i], box)))
        continue;
      for (const corner of this.#trianglesOn(ray)) {
        const hit = this.#hit(instances[i], corner, ray);
        const distance = hit?.point.applyMatrix4(matrixWorld).distanceTo(inWorld.origin) ?? NaN;
        if (hit && distance >= near && distance <= far)
          hits.push({ ...hit, distance, object: this.#mesh, index: nodes[instances[i]] });
      }
    }
  }

  /** Brings the vertices up to date, and returns the instances that are on show. */
  #shown(): Uint32Array {
    const { morphTargetInfluences, visible, crowd, binding, selection } = this.#mesh;
    const { place, bindMatrix, skinIndex } = binding;
    const { position } = this.#geometry.attributes;
    const { version } = "data" in position ? position.data : position;
    if (this.#shape !== (this.#shape = [version, morphTargetInfluences].join())) {
      const plain = { geometry: this.#geometry, morphTargetInfluences };
      this.#vertices = new Vertices(plain, bindMatrix, skinIndex ? undefined : place);
      this.#boxes = flatten(this.#vertices.boxes);
      this.#sides = new Uint8Array(position.count);
      crowd.hull.add(this.#vertices.boxes);
    }
    return selection.instances.subarray(0, visible ? selection.count : 0);
  }

  /** Takes an instance in hand, and returns its box. */
  #take(instance: number, box: Box3): Box3 {
    const { palette } = this.#mesh.crowd;
    const { place, unbind } = this.#mesh.binding;
    this.#rows = palette.floats;
    this.#first = instance * palette.stride;
    if (unbind !== place) {
      const after = palette.read(instance, place).multiply(palette.read(instance, unbind).invert());
      [this.#rows, this.#first] = [new Float32Array(palette.stride), 0];
      for (const bone of this.#vertices.boxes.keys()) {
        const { elements } = palette.read(instance, bone).premultiply(after).transpose();
        this.#rows.set(elements.slice(0, 12), 12 * bone);
      }
    }
    return pose(this.#boxes, this.#rows, this.#first, box);
  }

  #skin(vertex: number, out: Vector3): Vector3 {
    const m = this.#rows;
    const { points, joints, weights } = this.#vertices;
    const x = points[3 * vertex];
    const y = points[3 * vertex + 1];
    const z = points[3 * vertex + 2];
    out.set(0, 0, 0);
    for (let k = 4 * vertex; k < 4 * vertex + 4 && weights[k] !== 0; k++) {
      const at = this.#first + 12 * joints[k];
      out.x += weights[k] * (m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3]);
      out.y += weights[k] * (m[at + 4] * x + m[at + 5] * y + m[at + 6] * z + m[at + 7]);
      out.z += weights[k] * (m[at + 8] * x + m[at + 9] * y + m[at + 10] * z + m[at + 11]);
    }
    return out;
  }

  /** The first corners of the triangles that lie on both sides of each of two planes along the ray. */
  #trianglesOn({ origin, direction }: Ray): number[] {
    const { points, joints, weights, boxes } = this.#vertices;
    const u = new Vector3(0, 0, 0).setComponent(+(Math.abs(direction.y) < 0.7), 1).cross(direction);
    // For each joint, both planes as its vertices see them.
    const planes = new Float64Array(8 * (1 + Math.max(...boxes.keys(), 0)));
    const m = this.#rows;
    [u, u.clone().cross(direction)].forEach((n, plane) => {
      for (const joint of boxes.keys()) {
        for (let i = 0, at = this.#first + 12 * joint; i < 4; i++, at++)
          planes[8 * joint + 4 * plane + i] =
            n.x * m[at] + n.y * m[at + 4] + n.z * m[at + 8] - (i === 3 ? n.dot(origin) : 0);
      }
    });
    const sides = this.#sides;
    for (let i = 0; i < sides.length; i++) {
      const x = points[3 * i];
      const y = points[3 * i + 1];
      const z = points[3 * i + 2];
      let across = 0;
      let up = 0;
      for (let k = 4 * i; k < 4 * i + 4 && weights[k] !== 0; k++) {
        const at = 8 * joints[k];
        across +=
          weights[k] * (planes[at] * x + planes[at + 1] * y + planes[at + 2] * z + planes[at + 3]);
        up +=
          weights[k] *
          (planes[at + 4] * x + planes[at + 5] * y + planes[at + 6] * z + planes[at + 7]);
      }
      sides[i] = +(across < 0) | (+(across > 0) << 1) | (+(up < 0) << 2) | (+(up > 0) << 3);
    }

    const { index, drawRange } = this.#geometry;
    const corners = index?.array;
    const end = Math.min(corners?.length ?? sides.length, drawRange.start + drawRange.count);
    const found = [];
    for (let at = drawRange.start; at + 2 < end; at += 3) {
      const common = corners
        ? sides[corners[at]] & sides[corners[at + 1]] & sides[corners[at + 2]]
        : sides[at] & sides[at + 1] & sides[at + 2];
      if (common === 0) found.push(at);
    }
    return found;
  }

  #hit(
    instance: number,
    corner: number,
    ray: Ray,
  ): Omit<Intersection, "distance" | "object"> | null {
    const { index, groups, attributes } = this.#geometry;
    const [a, b, c] = [0, 1, 2].map((i) => index?.getX(corner + i) ?? corner + i);
    const [p, q, r] = [a, b, c].map((vertex) => this.#skin(vertex, new Vector3()));
    const point = ray.intersectTriangle(p, q, r, false, new Vector3());
    const barycoord = point && Triangle.getBarycoord(point, p, q, r, new Vector3());
    if (!barycoord) return null;

    const { material, crowd, binding } = this.#mesh;
    const world = crowd.palette.read(instance, binding.place);
    const normal = Triangle.getNormal(p, q, r, new Vector3());
    if (world.multiply(binding.ownMatrix).determinant() < 0) normal.negate();
    const isFront = normal.dot(ray.direction) < 0;
    const group = groups.find(({ start, count }) => corner >= start && corner < start + count);
    const materialIndex = Array.isArray(material) ? (group?.materialIndex ?? -1) : 0;
    const side = [material].flat()[materialIndex]?.side;
    if (side === undefined || side === (isFront ? BackSide : FrontSide)) return null;
    const coordinatesOf = (uv?: BufferAttribute) =>
      uv && Triangle.getInterpolatedAttribute(uv, a, b, c, barycoord, new Vector2());
    const [uv, uv1] = ([attributes.uv, attributes.uv1] as BufferAttribute[]).map(coordinatesOf);
    const face = { a, b, c, normal: normal.clone(), materialIndex };
    return {
      point,
      face,
      faceIndex: corner / 3,
      barycoord,
      uv,
      uv1,
      normal: isFront ? normal : normal.negate(),
    };
  }
}
