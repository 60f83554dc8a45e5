// three.js chooses the front of a triangle once for a draw call, and a mirrored instance needs the
// other. So while one is drawn, the geometry holds each triangle both ways round, each with
// vertices of its own, and the vertex shader drops the one that an instance does not need.

import {
  BufferAttribute,
  type BufferGeometry,
  InstancedBufferGeometry,
  type InterleavedBuffer,
  type TypedArray,
} from "three";

/** It shares no buffer with `source`, so that either can be disposed of alone. */
export function instancedGeometry(source: BufferGeometry): InstancedBufferGeometry {
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry);
  geometry.instanceCount = 0;
  return geometry;
}

function repeat(store: BufferAttribute | InterleavedBuffer, vertexCount: number): void {
  const length = vertexCount * ("stride" in store ? store.stride : store.itemSize);
  const once = store.array.subarray(0, length);
  const array = new (once.constructor as new (length: number) => TypedArray)(2 * length);
  array.set(once);
  array.set(once, length);
  Object.assign(store, { array, count: 2 * vertexCount });
}

export function bothWaysRound(source: BufferGeometry): InstancedBufferGeometry {
  const geometry = instancedGeometry(source);
  const { index, attributes, morphAttributes } = geometry;
  const vertexCount = attributes.position.count;
  const all = [...Object.values(attributes), ...Object.values(morphAttributes).flat()];
  for (const store of new Set(all.map((each) => ("data" in each ? each.data : each))))
    repeat(store, vertexCount);

  // Each triangle is followed by its reverse, so every range of the index simply doubles.
  const corners = new Uint32Array(6 * Math.floor((index?.count ?? vertexCount) / 3));
  for (let corner = 0; corner < corners.length / 2; corner++) {
    const vertex = index ? index.getX(corner) : corner;
    const triangle = 6 * Math.floor(corner / 3);
    corners[triangle + (corner % 3)] = vertex;
    corners[triangle + 5 - (corner % 3)] = vertex + vertexCount;
  }
  geometry.setIndex(new BufferAttribute(corners, 1));
  for (const range of [geometry.drawRange, ...geometry.groups]) {
    range.start *= 2;
    range.count *= 2;
  }
  return geometry;
}
