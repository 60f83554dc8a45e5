// The start of a snapshot, which says what kind of scene it needs.

import { refuse } from "../checks.js";
import type { Convention, RotationMode, Space } from "../types.js";
import { CHECKSUM_BYTES, CONVENTIONS, damaged, HEADER, MAGIC, reject, VERSION } from "./format.js";

export interface Header {
  call: string;
  bytes: Uint8Array;
  version: number;
  convention: Convention;
  space: Space;
  rotationMode: RotationMode;
  slotCount: number;
  liveCount: number;
  arrivalClock: number;
}

function asBytes(call: string, source: unknown): Uint8Array {
  // A buffer that has been transferred away has no length, and cannot be viewed.
  if (ArrayBuffer.isView(source)) {
    if (source.buffer.byteLength === 0) return new Uint8Array(0);
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (!Object.prototype.toString.call(source).endsWith("ArrayBuffer]")) {
    refuse(call, "the snapshot", "a Uint8Array or an ArrayBuffer", source);
  }
  const buffer = source as ArrayBuffer;
  return buffer.byteLength === 0 ? new Uint8Array(0) : new Uint8Array(buffer);
}

export function readHeader(call: string, source: unknown): Header {
  const bytes = asBytes(call, source);
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length >= 4 && data.getUint32(HEADER.magic, true) !== MAGIC) {
    reject(call, "these bytes are not a worldmatrix snapshot", "pass the bytes of snapshot()");
  }
  if (bytes.length < HEADER.end + CHECKSUM_BYTES) damaged({ call }, `only ${bytes.length} bytes`);
  const version = data.getUint32(HEADER.version, true);
  if (version > VERSION) {
    const problem = `the snapshot has format ${version}, and this package reads up to ${VERSION}`;
    reject(call, problem, "upgrade worldmatrix");
  }
  const byteLength = data.getUint32(HEADER.byteLength, true);
  if (byteLength !== bytes.length) damaged({ call }, `${bytes.length} bytes of ${byteLength}`);

  const dimensions = data.getUint16(HEADER.dimensions, true);
  const convention = CONVENTIONS[data.getUint16(HEADER.convention, true)] as Convention | undefined;
  const mode = version === 1 ? 0 : data.getUint32(HEADER.rotationMode, true);
  if (
    version === 0 ||
    mode > 1 ||
    convention === undefined ||
    (dimensions !== 2 && dimensions !== 3)
  ) {
    damaged({ call }, "an unknown format, space or convention");
  }
  return {
    call,
    bytes,
    version,
    convention,
    space: dimensions === 3 ? "3d" : "2d",
    rotationMode: mode ? "quaternion" : "euler",
    slotCount: data.getUint32(HEADER.slotCount, true),
    liveCount: data.getUint32(HEADER.liveCount, true),
    arrivalClock:
      version === 1
        ? data.getFloat64(HEADER.arrivalClock, true)
        : data.getUint32(HEADER.arrivalClock, true),
  };
}
