import { HAS_ADDITIONAL, HIDDEN, IGNORES_ANCHOR } from "../../assembly/flags.js";
import { refuse } from "../checks.js";
import { outOfMemory } from "../kernel/instance.js";
import type { Column } from "../store/layout.js";
import type { Store } from "../store/store.js";
import {
  ALIGNMENT,
  checksum,
  CHECKSUM_BYTES,
  CONVENTIONS,
  HEADER,
  MAGIC,
  padded,
  slotArrayNames,
  STATE_HIDDEN,
  STATE_IGNORES_ANCHOR,
  VERSION,
} from "./format.js";

/** The first `slotCount` entries of a column, or only one if they are all the same. */
function shortened(store: Store, column: Column): Column {
  return column.subarray(0, store.isUniform(column, store.slotCount) ? 1 : store.slotCount);
}

/** The `state` array, in scratch space, and the nodes that have an `additionalTransform`. */
function readFlags(store: Store): [state: Uint8Array, additionalIndices: number[]] {
  const { flags } = store.columns;
  // Four slots at a time. Those past `slotCount` have no flags.
  const words = new Int32Array(flags.buffer, flags.byteOffset, (store.slotCount + 3) >> 2);
  const state = store.buffers.pairs;
  const additionalIndices = [];
  for (let i = 0; i < words.length; i++) {
    const word = words[i];
    state[i] = 0;
    if (!(word & ((HIDDEN | IGNORES_ANCHOR | HAS_ADDITIONAL) * 0x01010101))) continue;
    for (let lane = 0; lane < 4; lane++) {
      const bits = word >> (8 * lane);
      if (bits & HIDDEN) state[i] |= STATE_HIDDEN << (8 * lane);
      if (bits & IGNORES_ANCHOR) state[i] |= STATE_IGNORES_ANCHOR << (8 * lane);
      if (bits & HAS_ADDITIONAL) additionalIndices.push(4 * i + lane);
    }
  }
  return [new Uint8Array(state.buffer, state.byteOffset, store.slotCount), additionalIndices];
}

/** The arrays of the file, in order. Most are views of the scene's memory. */
function collectArrays(store: Store): Column[] {
  const { columns, slotCount, matrixLength } = store;
  const { parent, additional } = columns;
  const [state, additionalIndices] = readFlags(store);
  store.kernel.listNodes(slotCount);
  const matrices = new Float32Array(additionalIndices.length * matrixLength);
  additionalIndices.forEach((index, i) => {
    for (let k = 0; k < matrixLength; k++) {
      matrices[i * matrixLength + k] = additional[index * matrixLength + k];
    }
  });
  return [
    parent.subarray(0, slotCount),
    store.buffers.work.subarray(0, store.nodeCount + 1),
    shortened(store, state),
    ...slotArrayNames(store.is3d).map((name) => shortened(store, columns[name])),
    Int32Array.from(additionalIndices),
    matrices,
  ];
}

function allocate(store: Store, byteLength: number, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  if (reuse !== undefined) {
    const isBuffer = Object.prototype.toString.call(reuse) === "[object ArrayBuffer]";
    if (!isBuffer || reuse === store.columns.x.buffer) {
      refuse("snapshot", "reuse", "an ArrayBuffer, such as that of an earlier snapshot", reuse);
    }
    if (reuse.byteLength >= byteLength) return new Uint8Array(reuse, 0, byteLength);
  }
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw outOfMemory("snapshot", byteLength, cause);
  }
}

export function writeSnapshot(store: Store, reuse?: ArrayBuffer): Uint8Array<ArrayBuffer> {
  const arrays = collectArrays(store);
  const size = arrays.reduce((sum, array) => sum + ALIGNMENT + padded(array.byteLength), 0);
  const bytes = allocate(store, HEADER.end + size + CHECKSUM_BYTES, reuse);
  const data = new DataView(bytes.buffer);
  data.setUint32(HEADER.magic, MAGIC, true);
  data.setUint32(HEADER.version, VERSION, true);
  data.setUint32(HEADER.byteLength, bytes.length, true);
  data.setUint16(HEADER.dimensions, store.is3d ? 3 : 2, true);
  data.setUint16(HEADER.convention, CONVENTIONS.indexOf(store.settings.convention), true);
  data.setUint32(HEADER.slotCount, store.slotCount, true);
  data.setUint32(HEADER.liveCount, store.nodeCount + 1, true);
  data.setFloat64(HEADER.arrivalClock, store.arrivalClock, true);

  let offset = HEADER.end;
  for (const array of arrays) {
    const start = offset + ALIGNMENT;
    data.setBigUint64(offset, BigInt(array.length), true);
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), start);
    offset = start + padded(array.byteLength);
    bytes.fill(0, start + array.byteLength, offset);
  }
  data.setUint32(offset, checksum(store, bytes), true);
  return bytes;
}
