// The instances of one mesh as the CPU sees them, for Box3 and Raycaster. All is in the mesh's own space.

import {
  BackSide,
  Box3,
  type BufferAttribute,
  type BufferGeometry,
  FrontSide,
  type Intersection,
  Matrix4,
  type Mesh,
  Ray,
  type Raycaster,
  Triangle,
  Vector2,
  Vector3,
} from "three";
import type { Binding } from "./layout.js";
import type { Palette } from "./palette.js";
import type { Selection } from "./selection.js";
import { Vertices } from "./vertices.js";

export class PosedMesh {
  readonly #mesh: Mesh;
  readonly #geometry: BufferGeometry;
  readonly #palette: Palette;
  readonly #binding: Binding;
  readonly #selection: Selection;
  #vertices!: Vertices;
  /** What `#vertices` and `#boxes` were made from. */
  #shape = "";
  #version = -1;
  /** For each instance of the selection, the least x, y and z, and then the greatest. */
  #boxes = new Float32Array(0);
  /** The matrices of the instance in hand, as in the palette, and its vertices. */
  #rows = new Float32Array(0);
  #points = new Float32Array(0);
  readonly #corners = new Box3();
  readonly #matrices = [new Matrix4(), new Matrix4()];

  constructor(
    mesh: Mesh,
    geometry: BufferGeometry,
    palette: Palette,
    binding: Binding,
    selection: Selection,
  ) {
    this.#mesh = mesh;
    this.#geometry = geometry;
    this.#palette = palette;
    this.#binding = binding;
    this.#selection = selection;
  }

  /** It holds the box of each joint's vertices, so it is a little generous. */
  bounds(): Box3 {
    const [all, box] = [new Box3(), new Box3()];
    for (let i = 0, count = this.#refresh(); i < count; i++) all.union(this.#boxOf(i, box));
    return all;
  }

  /** The two corners, in turn, of the exact box in the world. Asking for the first works it out. */
  corner(index: number, target: Vector3): Vector3 {
    const { matrixWorld } = this.#mesh;
    const corners = this.#corners;
    if (index === 0) {
      const box = new Box3();
      corners.makeEmpty();
      for (let i = 0, count = this.#refresh(); i < count; i++) {
        if (corners.containsBox(this.#boxOf(i, box).applyMatrix4(matrixWorld))) continue;
        const points = this.#skin(this.#selection.instances[i]);
        for (let at = 0; at < points.length; at += 3)
          corners.expandByPoint(target.fromArray(points, at).applyMatrix4(matrixWorld));
      }
      const inverse = matrixWorld.clone().invert();
      for (const corner of [corners.min, corners.max]) corner.applyMatrix4(inverse);
    }
    return target.copy(index % 2 ? corners.max : corners.min);
  }

  anyVertex(target: Vector3): Vector3 {
    this.#refresh();
    return target.fromArray(this.#skin(this.#selection.instances[0]));
  }

  raycast(raycaster: Raycaster, nodes: Int32Array, hits: Intersection[]): void {
    const { matrixWorld } = this.#mesh;
    const ray = new Ray().copy(raycaster.ray).applyMatrix4(matrixWorld.clone().invert());
    const box = new Box3();
    for (let i = 0, count = this.#refresh(); i < count; i++) {
      if (!ray.intersectsBox(this.#boxOf(i, box))) continue;
      const instance = this.#selection.instances[i];
      for (const hit of this.#hitsOn(instance, ray)) {
        const distance = hit.point.applyMatrix4(matrixWorld).distanceTo(raycaster.ray.origin);
        if (distance >= raycaster.near && distance <= raycaster.far)
          hits.push({ ...hit, distance, object: this.#mesh, index: nodes[instance] });
      }
    }
  }

  #boxOf(i: number, out: Box3): Box3 {
    out.min.fromArray(this.#boxes, 6 * i);
    out.max.fromArray(this.#boxes, 6 * i + 3);
    return out;
  }

  /** Brings the vertices and the boxes up to date. Returns how many instances are on show. */
  #refresh(): number {
    if (!this.#mesh.visible) return 0;
    const { morphTargetInfluences } = this.#mesh;
    const { place, bindMatrix, skinIndex } = this.#binding;
    const { count, instances, version } = this.#selection;
    const position = this.#geometry.attributes.position;
    const shape = [
      ("data" in position ? position.data : position).version,
      morphTargetInfluences,
    ].join();
    if (shape !== this.#shape) {
      const plain = { geometry: this.#geometry, morphTargetInfluences };
      this.#vertices = new Vertices(plain, bindMatrix, skinIndex ? undefined : place);
      this.#points = new Float32Array(3 * position.count);
      this.#rows = new Float32Array(this.#palette.stride);
    } else if (version === this.#version) return count;
    this.#shape = shape;
    this.#version = version;
    if (this.#boxes.length < 6 * count) this.#boxes = new Float32Array(12 * count);

    const out = this.#boxes;
    const own = Float64Array.from(
      [...this.#vertices.boxes].flatMap(([joint, box]) => [
        12 * joint,
        ...box.getCenter(new Vector3()),
        ...box.getSize(new Vector3()).multiplyScalar(0.5),
      ]),
    );
    const isDetached = skinIndex && this.#binding.unbind !== place;
    const m = isDetached ? this.#rows : this.#palette.floats;
    for (let i = 0; i < count; i++) {
      if (isDetached) this.#load(instances[i]);
      for (let axis = 0; axis < 3; axis++) {
        const first = (isDetached ? 0 : instances[i] * this.#palette.stride) + 4 * axis;
        let least = Infinity;
        let most = -Infinity;
        for (let k = 0; k < own.length; k += 7) {
          const at = first + (own[k] | 0);
          const middle =
            m[at] * own[k + 1] + m[at + 1] * own[k + 2] + m[at + 2] * own[k + 3] + m[at + 3];
          const half =
            Math.abs(m[at]) * own[k + 4] +
            Math.abs(m[at + 1]) * own[k + 5] +
            Math.abs(m[at + 2]) * own[k + 6];
          if (middle - half < least) least = middle - half;
          if (middle + half > most) most = middle + half;
        }
        out[6 * i + axis] = least;
        out[6 * i + axis + 3] = most;
      }
    }
    return count;
  }

  /** Puts in `#rows` the matrices that take an instance's `Vertices` to where they are drawn. */
  #load(instance: number): Float32Array {
    const palette = this.#palette;
    const { place, unbind = place } = this.#binding;
    const rows = this.#rows;
    rows.set(palette.floats.subarray(instance * palette.stride, (instance + 1) * palette.stride));
    if (unbind === place) return rows;
    const [after, matrix] = this.#matrices;
    palette.read(instance, place, after).multiply(palette.read(instance, unbind, matrix).invert());
    for (const joint of this.#vertices.boxes.keys())
      rows.set(
        palette.read(instance, joint, matrix).premultiply(after).transpose().elements.slice(0, 12),
        12 * joint,
      );
    return rows;
  }

  #skin(instance: number): Float32Array {
    const m = this.#load(instance);
    const { points, joints, weights } = this.#vertices;
    const out = this.#points;
    for (let i = 0, first = 0; i < points.length; i += 3, first += 4) {
      const x = points[i];
      const y = points[i + 1];
      const z = points[i + 2];
      let sumX = 0;
      let sumY = 0;
      let sumZ = 0;
      for (let k = first; k < first + 4 && weights[k] !== 0; k++) {
        const at = 12 * joints[k];
        sumX += weights[k] * (m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3]);
        sumY += weights[k] * (m[at + 4] * x + m[at + 5] * y + m[at + 6] * z + m[at + 7]);
        sumZ += weights[k] * (m[at + 8] * x + m[at + 9] * y + m[at + 10] * z + m[at + 11]);
      }
      out[i] = sumX;
      out[i + 1] = sumY;
      out[i + 2] = sumZ;
    }
    return out;
  }

  #hitsOn(instance: number, ray: Ray): Omit<Intersection, "distance" | "object">[] {
    const points = this.#skin(instance);
    const sides = sidesOf(points, ray);
    const { index, groups, drawRange, attributes } = this.#geometry;
    const { material } = this.#mesh;
    const corners = index?.array;
    const end = Math.min(corners?.length ?? sides.length, drawRange.start + drawRange.count);
    const hits = [];
    for (let at = drawRange.start; at + 2 < end; at += 3) {
      const a = corners ? corners[at] : at;
      const b = corners ? corners[at + 1] : at + 1;
      const c = corners ? corners[at + 2] : at + 2;
      if (sides[a] & sides[b] & sides[c]) continue;
      const group =
        Array.isArray(material) &&
        groups.find(({ start, count }) => at >= start && at < start + count);
      const materialIndex = group ? (group.materialIndex ?? 0) : 0;
      const side = group === undefined ? undefined : [material].flat()[materialIndex]?.side;
      const { place, bindMatrix, skinIndex } = this.#binding;
      const world = this.#palette.read(instance, place, this.#matrices[0]);
      const isMirrored = (skinIndex ? world : world.multiply(bindMatrix)).determinant() < 0;
      const [p, q, r] = [a, b, c].map((vertex) => new Vector3().fromArray(points, 3 * vertex));
      const normal = Triangle.getNormal(p, q, r, new Vector3()).multiplyScalar(isMirrored ? -1 : 1);
      const facing = normal.dot(ray.direction) < 0 ? FrontSide : BackSide;
      const point = ray.intersectTriangle(p, q, r, false, new Vector3());
      if (!point || side === undefined || side === FrontSide + BackSide - facing) continue;
      const barycoord = Triangle.getBarycoord(point, p, q, r, new Vector3());
      const [uv, uv1] = [attributes.uv, attributes.uv1].map((each) =>
        each && barycoord
          ? Triangle.getInterpolatedAttribute(
              each as BufferAttribute,
              a,
              b,
              c,
              barycoord,
              new Vector2(),
            )
          : undefined,
      );
      const face = { a, b, c, normal, materialIndex };
      const seen = normal.clone().multiplyScalar(facing === FrontSide ? 1 : -1);
      hits.push({ point, face, faceIndex: at / 3, barycoord, uv, uv1, normal: seen });
    }
    return hits;
  }
}

let spareSides = /* @__PURE__ */ new Uint8Array(0);

/** Four bits a point: on which sides of two planes along the ray. A triangle that it meets has none in common. */
function sidesOf(points: Float32Array, { origin, direction }: Ray): Uint8Array {
  const count = points.length / 3;
  if (spareSides.length < count) spareSides = new Uint8Array(count);
  const sides = spareSides.subarray(0, count);
  const u = (Math.abs(direction.y) < 0.7 ? new Vector3(0, 1, 0) : new Vector3(1, 0, 0)).cross(
    direction,
  );
  const v = u.clone().cross(direction);
  for (let i = 0; i < count; i++) {
    const x = points[3 * i] - origin.x;
    const y = points[3 * i + 1] - origin.y;
    const z = points[3 * i + 2] - origin.z;
    const across = x * u.x + y * u.y + z * u.z;
    const up = x * v.x + y * v.y + z * v.z;
    sides[i] = +(across < 0) | (+(across > 0) << 1) | (+(up < 0) << 2) | (+(up > 0) << 3);
  }
  return sides;
}
