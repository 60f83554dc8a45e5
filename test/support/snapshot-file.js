// Snapshot format 1, written from docs/snapshots.md alone, so that tests can edit a file.

import { deflateSync } from "node:zlib";

/** A zlib stream ends with the Adler-32 of its contents. */
function adler32(bytes) {
  const stream = deflateSync(bytes, { level: 0 });
  return stream.readUInt32BE(stream.length - 4);
}

export function repairChecksum(bytes) {
  new DataView(bytes.buffer).setUint32(bytes.length - 4, adler32(bytes.subarray(0, -4)), true);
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
