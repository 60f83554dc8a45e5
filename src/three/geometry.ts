// three.js chooses the front of a triangle once for a draw call, and a mirrored instance needs the
// other. So while one is drawn, the geometry holds each triangle both ways round, each with
// vertices of its own, and the vertex shader drops the one that an instance does not need.

import {
  BufferAttribute,
  type BufferGeometry,
  InstancedBufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  type TypedArray,
} from "three";

type Attribute = BufferAttribute | InterleavedBufferAttribute;

/**
 * Every vertex `times` over, in buffers of its own. It does not use `BufferGeometry.copy`, which before
 * r187 gives every interleaved slice of one ArrayBuffer the data of the first.
 */
export function instancedGeometry(source: BufferGeometry, times = 1): InstancedBufferGeometry {
  const { count } = source.attributes.position;
  const buffers = new Map<InterleavedBuffer, InterleavedBuffer>();
  function repeat(array: TypedArray, stride: number): TypedArray {
    const all = new (array.constructor as new (length: number) => TypedArray)(
      times * count * stride,
    );
    for (let i = 0; i < times; i++) all.set(array.subarray(0, count * stride), i * count * stride);
    return all;
  }
  function copy(attribute: Attribute): Attribute {
    const { itemSize, normalized, array } = attribute;
    if (!("data" in attribute))
      return Object.assign(attribute.clone(), {
        array: repeat(array, itemSize),
        count: times * count,
      });
    const { data, offset } = attribute;
    const own = buffers.get(data) ?? new InterleavedBuffer(repeat(array, data.stride), data.stride);
    buffers.set(data, own);
    return new InterleavedBufferAttribute(own, itemSize, offset, normalized);
  }

  const geometry = new InstancedBufferGeometry().setIndex(source.index?.clone() ?? null);
  for (const [name, attribute] of Object.entries(source.attributes))
    geometry.setAttribute(name, copy(attribute));
  const morphs = Object.entries(source.morphAttributes).map(([name, all]) => [name, all.map(copy)]);
  for (const { start, count, materialIndex } of source.groups)
    geometry.addGroup(times * start, times * count, materialIndex);
  geometry.setDrawRange(times * source.drawRange.start, times * source.drawRange.count);
  const { name, userData, morphTargetsRelative } = source;
  const morphAttributes = Object.fromEntries(morphs);
  return Object.assign(geometry, {
    name,
    userData,
    morphTargetsRelative,
    morphAttributes,
    instanceCount: 0,
  });
}

export function bothWaysRound(source: BufferGeometry): InstancedBufferGeometry {
  const { index } = source;
  const vertexCount = source.attributes.position.count;
  // Each triangle is followed by its reverse, so every range of the index simply doubles.
  const corners = new Uint32Array(6 * Math.floor((index?.count ?? vertexCount) / 3));
  for (let corner = 0; corner < corners.length / 2; corner++) {
    const vertex = index ? index.getX(corner) : corner;
    const triangle = 6 * Math.floor(corner / 3);
    corners[triangle + (corner % 3)] = vertex;
    corners[triangle + 5 - (corner % 3)] = vertex + vertexCount;
  }
  return instancedGeometry(source, 2).setIndex(new BufferAttribute(corners, 1));
}
