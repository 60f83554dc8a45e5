// Snapshot format 1, written from docs/snapshots.md alone, so that tests can edit a file.

const [P1, P2, P3, P4, P5] = [0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1];
const rotate = (x, bits) => (x << bits) | (x >>> (32 - bits));
const mix = (state, input, a, bits, b) =>
  Math.imul(rotate((state + Math.imul(input, a)) | 0, bits), b);

/** XXH32 with seed 0, for 16 bytes or more. */
export function xxh32(bytes) {
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lanes = [P1 + P2, P2, 0, -P1];
  let at = 0;
  for (; at < (bytes.length & ~15); at += 4) {
    lanes[(at >> 2) & 3] = mix(lanes[(at >> 2) & 3], data.getInt32(at, true), P2, 13, P1);
  }
  let hash = [1, 7, 12, 18].reduce((sum, bits, i) => sum + rotate(lanes[i], bits), bytes.length);
  for (; at + 4 <= bytes.length; at += 4) hash = mix(hash, data.getInt32(at, true), P3, 17, P4);
  for (; at < bytes.length; at++) hash = mix(hash, bytes[at], P5, 11, P1);
  hash = Math.imul(hash ^ (hash >>> 15), P2);
  hash = Math.imul(hash ^ (hash >>> 13), P3);
  return (hash ^ (hash >>> 16)) >>> 0;
}

export function repairChecksum(bytes) {
  new DataView(bytes.buffer).setUint32(bytes.length - 4, xxh32(bytes.subarray(0, -4)), true);
  return bytes;
}

const floats = (names) => names.split(" ").map((name) => [name, Float32Array]);

/** A copy of a snapshot, changed by `edit(arrays, header)`, with its checksum repaired. */
export function edited(snapshot, edit) {
  const bytes = snapshot.slice();
  const header = new DataView(bytes.buffer);
  const layout = [
    ...[
      ["parent", Int32Array],
      ["nodes", Int32Array],
      ["state", Uint8Array],
      ["generation", Int32Array],
    ],
    ...[
      ["zIndex", Float32Array],
      ["arrival", Float64Array],
      ["split", Float64Array],
    ],
    ...floats("x y angle scaleX scaleY skewX skewY anchorX anchorY width height"),
    ...(header.getUint16(12, true) === 3 ? floats("z scaleZ rotationX rotationY") : []),
    ...[
      ["additionalIndices", Int32Array],
      ["additionalMatrices", Float32Array],
    ],
  ];
  const arrays = {};
  let at = 32;
  for (const [name, type] of layout) {
    arrays[name] = new type(bytes.buffer, at + 8, header.getUint32(at, true));
    at += 8 + Math.ceil(arrays[name].byteLength / 8) * 8;
  }
  if (at + 4 !== bytes.length) throw new Error("The snapshot does not follow its format.");
  edit(arrays, header);
  return repairChecksum(bytes);
}
