// Bounds of posed vertices, from a box for each place of the palette that moves them.

import { Box3, Ray, Vector3 } from "three";
import type { Palette } from "./palette.js";

/** For each place: its first float in a palette, and its box's centre and half size. */
export function flatten(boxes: ReadonlyMap<number, Box3>): Float64Array {
  const numbers = [...boxes].flatMap(([place, box]) => [
    12 * place,
    ...box.getCenter(new Vector3()),
    ...box.getSize(new Vector3()).multiplyScalar(0.5),
  ]);
  return Float64Array.from(numbers);
}

/** The box of those boxes, posed by the palette that starts at `first`. */
// prettier-ignore
export function pose(boxes: Float64Array, m: Float32Array, first: number, out: Box3): Box3 {
  const { abs } = Math;
  let minX = Infinity, minY = Infinity, minZ = Infinity;
  let maxX = -Infinity, maxY = -Infinity, maxZ = -Infinity;
  for (let k = 0; k < boxes.length; k += 7) {
    const at = first + (boxes[k] | 0);
    const x = boxes[k + 1], y = boxes[k + 2], z = boxes[k + 3];
    const a = boxes[k + 4], b = boxes[k + 5], c = boxes[k + 6];
    let middle = m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3];
    let half = abs(m[at]) * a + abs(m[at + 1]) * b + abs(m[at + 2]) * c;
    if (middle - half < minX) minX = middle - half;
    if (middle + half > maxX) maxX = middle + half;
    middle = m[at + 4] * x + m[at + 5] * y + m[at + 6] * z + m[at + 7];
    half = abs(m[at + 4]) * a + abs(m[at + 5]) * b + abs(m[at + 6]) * c;
    if (middle - half < minY) minY = middle - half;
    if (middle + half > maxY) maxY = middle + half;
    middle = m[at + 8] * x + m[at + 9] * y + m[at + 10] * z + m[at + 11];
    half = abs(m[at + 8]) * a + abs(m[at + 9]) * b + abs(m[at + 10]) * c;
    if (middle - half < minZ) minZ = middle - half;
    if (middle + half > maxZ) maxZ = middle + half;
  }
  out.min.set(minX, minY, minZ);
  out.max.set(maxX, maxY, maxZ);
  return out;
}

/** A box around all the meshes of each instance, so that they can share the first test of a ray. */
export class Hull {
  readonly #byPlace = new Map<number, Box3>();
  /** Six floats an instance, as of that draw. */
  #boxes = new Float32Array(0);
  #version = -1;
  #isMet = new Uint8Array(0);
  readonly #ray = new Ray();

  add(boxes: ReadonlyMap<number, Box3>): void {
    for (const [place, box] of boxes)
      this.#byPlace.set(place, (this.#byPlace.get(place) ?? new Box3()).union(box));
    this.#version = -1;
  }

  /** By instance, whether the ray meets its box. */
  meets(ray: Ray, { floats, stride, count, version }: Palette): Uint8Array {
    const box = new Box3();
    if (version !== this.#version) {
      if (this.#isMet.length < count)
        [this.#boxes, this.#isMet] = [new Float32Array(12 * count), new Uint8Array(2 * count)];
      const own = flatten(this.#byPlace);
      for (let i = 0; i < count; i++) {
        pose(own, floats, i * stride, box).min.toArray(this.#boxes, 6 * i);
        box.max.toArray(this.#boxes, 6 * i + 3);
      }
    } else if (ray.equals(this.#ray)) return this.#isMet;
    this.#version = version;
    this.#ray.copy(ray);
    for (let i = 0; i < count; i++) {
      box.min.fromArray(this.#boxes, 6 * i);
      box.max.fromArray(this.#boxes, 6 * i + 3);
      this.#isMet[i] = +ray.intersectsBox(box);
    }
    return this.#isMet;
  }
}
