// The start of a snapshot, which says what kind of scene it needs.

import { ARRIVAL_CLOCK } from "../../assembly/abi/constants.js";
import { refuse } from "../checks.js";
import type { Store } from "../store/store.js";
import * as F from "./format.js";

/** Typed arrays need alignment, and what has been checked must not be changed by another thread. */
function usableBytes(call: string, source: unknown): Uint8Array<ArrayBuffer> {
  const isView = ArrayBuffer.isView(source);
  if (!isView && !Object.prototype.toString.call(source).endsWith("ArrayBuffer]"))
    refuse(call, "the snapshot", "a Uint8Array or an ArrayBuffer", source);
  const buffer = (isView ? source.buffer : source) as ArrayBuffer;
  // A buffer that has been transferred away has no length, and cannot be viewed.
  if (buffer.byteLength === 0) return new Uint8Array(0);
  const { byteOffset = 0, byteLength } = source as ArrayBufferView;
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  return byteOffset % F.ALIGNMENT === 0 && buffer instanceof ArrayBuffer ? bytes : bytes.slice();
}

export function readHeader(call: string, source: unknown) {
  const bytes = usableBytes(call, source);
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  const [magic = F.MAGIC, version, byteLength, kind, slotCount, liveCount, clock, last] = words;
  if (magic !== F.MAGIC)
    F.reject(
      { call },
      "these bytes are not a worldmatrix snapshot",
      "pass the bytes of snapshot()",
    );
  if (bytes.length < F.HEADER_BYTES + F.CHECKSUM_BYTES)
    F.damaged({ call }, `only ${bytes.length} bytes`);
  if (version > F.VERSION) {
    const problem = `the snapshot has format ${version}, and this package reads up to ${F.VERSION}`;
    F.reject({ call }, problem, "upgrade worldmatrix");
  }
  if (byteLength !== bytes.length) F.damaged({ call }, `${bytes.length} bytes of ${byteLength}`);

  const space = ({ 2: "2d", 3: "3d" } as const)[kind & 0xffff];
  const convention = F.CONVENTIONS[kind >>> 16];
  // In format 1 the arrival clock is a float64, and covers the mode.
  const rotationMode = ["euler", "quaternion"][version === 1 ? 0 : last];
  const arrivalClock = version === 1 ? new Float64Array(words.slice(6, 8).buffer)[0] : clock;
  if (!version || !space || !convention || !rotationMode)
    F.damaged({ call }, "an unknown format, space or convention");
  return {
    call,
    bytes,
    version,
    convention,
    space,
    rotationMode,
    slotCount,
    liveCount,
    arrivalClock,
  };
}

export type Header = ReturnType<typeof readHeader>;

export function headerOf({ settings, slots, columns }: Store, byteLength: number): number[] {
  const kind = (settings.is3d ? 3 : 2) | (F.CONVENTIONS.indexOf(settings.convention) << 16);
  const clock = columns.state[ARRIVAL_CLOCK];
  const mode = +settings.usesQuaternions;
  return [F.MAGIC, F.VERSION, byteLength, kind, slots.count, slots.liveCount, clock, mode];
}
