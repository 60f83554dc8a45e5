// The snapshot formats, written from docs/snapshots.md alone, so that tests can edit a file.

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

/** A copy of a file of format 1, changed by `edit(arrays, header)`, with its checksum repaired. */
export function editedFormat1(snapshot, edit) {
  const bytes = new Uint8Array(snapshot);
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

const TYPES = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array];
TYPES.push(Int32Array, Uint32Array, Float32Array, Float64Array);
const padded = (length) => Math.ceil(length / 8) * 8;

/** Copies of the sections of a file of format 2, by name. */
export function sectionsOf(snapshot) {
  const bytes = Buffer.from(new Uint8Array(snapshot).buffer);
  const sections = {};
  for (let at = 32; at < bytes.length - 4;) {
    const nameBytes = 2 * bytes.readUInt16LE(at);
    const start = at + 8 + padded(nameBytes);
    const values = new TYPES[bytes.readUInt16LE(at + 2)](
      bytes.buffer,
      start,
      bytes.readUInt32LE(at + 4),
    );
    sections[bytes.toString("utf16le", at + 8, at + 8 + nameBytes)] = values;
    at = start + padded(values.byteLength);
  }
  return sections;
}

/** A file of format 2, written anew once `edit(sections, header)` has changed, added or deleted some. */
export function edited(snapshot, edit) {
  const header = new Uint8Array(snapshot.subarray(0, 32));
  const sections = sectionsOf(snapshot);
  edit(sections, new DataView(header.buffer));
  const pad = (part) => Buffer.concat([part], padded(part.length));
  const parts = Object.entries(sections).flatMap(([name, values]) => [
    new Uint8Array(
      Uint32Array.of(name.length + 2 ** 16 * TYPES.indexOf(values.constructor), values.length)
        .buffer,
    ),
    pad(Buffer.from(name, "utf16le")),
    pad(new Uint8Array(values.buffer, values.byteOffset, values.byteLength)),
  ]);
  const bytes = new Uint8Array(Buffer.concat([header, ...parts, new Uint8Array(4)]));
  new DataView(bytes.buffer).setUint32(8, bytes.length, true);
  return repairChecksum(bytes);
}
