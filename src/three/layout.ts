// Which matrices an instance's palette holds: one for each joint and bind matrix that moves a vertex.

import { type BufferGeometry, Matrix4, Uint16BufferAttribute } from "three";
import { Skin } from "../index.js";
import type { Joint } from "./joints.js";
import type { Part, Place } from "./parts.js";

/** How a mesh finds its matrices in the palette. */
export interface Binding {
  /** Its own world matrix is that at `place`, times `ownMatrix`. */
  readonly place: number;
  readonly ownMatrix: Matrix4;
  /** The place of the inverse of three.js's `bindMatrixInverse`. It differs only for a detached mesh. */
  readonly unbind: number;
  /** What its vertices go through before the palette: for a rigid mesh, `ownMatrix`. */
  readonly bindMatrix: Matrix4;
  /** In place of the geometry's own: the places of the bones. */
  readonly skinIndex?: Uint16BufferAttribute;
}

export class Layout {
  readonly #places: Place[] = [];
  readonly #numbers = new Map<string, number>();
  /** For each offset, the nearest joint at or above it that can move. */
  readonly #anchors: Place[] = [{ offset: 0, bind: new Matrix4() }];

  /** A joint that never `moves` from its rest pose needs no matrix of its own. */
  constructor(joints: readonly Joint[], moves: (offset: number) => boolean) {
    for (const { offset, parent, position, quaternion, scale, extra } of joints) {
      const local = new Matrix4().compose(position, quaternion.clone().normalize(), scale);
      const above = this.#anchors[parent];
      const bind = local.multiply(extra ?? new Matrix4()).premultiply(above.bind);
      this.#anchors.push(moves(offset) ? { offset, bind: new Matrix4() } : { ...above, bind });
    }
  }

  get size(): number {
    return this.#places.length;
  }

  placeOf(offset: number, bind = new Matrix4()): number {
    const anchor = this.#anchors[offset];
    const place = { offset: anchor.offset, bind: anchor.bind.clone().multiply(bind) };
    const key = [place.offset, place.bind.elements.map(Math.fround)].join();
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#places.push(place) - 1);
    return this.#numbers.get(key) as number;
  }

  /** Skinned parts should come first: a rigid one then borrows the place of the bone that it hangs on. */
  bind({ mesh, offset, bones, bindMatrix, isDetached }: Part): Binding {
    if (bones) {
      const skinIndex = this.#placesOf(mesh.geometry, bones);
      const place = this.placeOf(offset);
      // Detached bones count as standing at the origin, so that the top moves their mesh only once.
      const unbind = isDetached ? this.placeOf(0, bindMatrix) : place;
      return { place, ownMatrix: new Matrix4(), unbind, bindMatrix, skinIndex };
    }
    const anchor = this.#anchors[offset];
    const canLend = (each: Place) => each.offset === anchor.offset && each.bind.determinant() > 0;
    let place = this.#places.findIndex(canLend);
    if (place < 0) place = this.placeOf(anchor.offset);
    const ownMatrix = this.#places[place].bind.clone().invert().multiply(anchor.bind);
    return { place, ownMatrix, unbind: place, bindMatrix: ownMatrix };
  }

  /** With a `socket`, every place follows that part. */
  skin(socket?: number): Skin {
    // A model with nothing to draw still has its tops checked.
    if (this.size === 0) this.placeOf(0);
    return new Skin({
      joints: this.#places.map(({ offset }) => socket ?? offset),
      inverseBindMatrices: this.#places.flatMap(({ bind }) => bind.elements),
    });
  }

  #placesOf({ attributes }: BufferGeometry, bones: readonly Place[]): Uint16BufferAttribute {
    const { skinIndex, skinWeight } = attributes;
    const places = new Uint16BufferAttribute(4 * skinIndex.count, 4);
    const known: number[] = [];
    for (let i = 0; i < skinIndex.count; i++) {
      for (let k = 0; k < skinWeight.itemSize; k++) {
        const bone = skinIndex.getComponent(i, k);
        if (skinWeight.getComponent(i, k) === 0 || !bones[bone]) continue;
        places.array[4 * i + k] = known[bone] ??= this.placeOf(
          bones[bone].offset,
          bones[bone].bind,
        );
      }
    }
    return places;
  }
}
