import { ALIVE, HAS_ADDITIONAL, HIDDEN, IGNORES_ANCHOR } from "../../assembly/flags.js";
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

/** The arrays of the file, in order. Most are views of the scene's memory. */
function collectArrays(store: Store): Column[] {
  const { columns, slotCount, matrixLength } = store;
  const { flags, parent, additional } = columns;
  const { work, sparePairs } = store.buffers;
  const state = new Uint8Array(sparePairs.buffer, sparePairs.byteOffset, slotCount);
  const additionalIndices = [];
  let topCount = 0;
  for (let index = 0; index < slotCount; index++) {
    const bits = flags[index];
    state[index] =
      (bits & HIDDEN ? STATE_HIDDEN : 0) | (bits & IGNORES_ANCHOR ? STATE_IGNORES_ANCHOR : 0);
    if (bits & HAS_ADDITIONAL) additionalIndices.push(index);
    if (parent[index] < 0 && bits & ALIVE) work[topCount++] = index;
  }

  const matrices = new Float32Array(additionalIndices.length * matrixLength);
  additionalIndices.forEach((index, i) => {
    for (let k = 0; k < matrixLength; k++) {
      matrices[i * matrixLength + k] = additional[index * matrixLength + k];
    }
  });
  return [
    parent.subarray(0, slotCount),
    work.subarray(0, store.kernel.listLevels(topCount)),
    shortened(store, state),
    ...slotArrayNames(store.is3d).map((name) => shortened(store, columns[name])),
    Int32Array.from(additionalIndices),
    matrices,
  ];
}

function allocate(byteLength: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw outOfMemory("snapshot", byteLength, cause);
  }
}

export function writeSnapshot(store: Store): Uint8Array<ArrayBuffer> {
  const arrays = collectArrays(store);
  const size = arrays.reduce((sum, array) => sum + ALIGNMENT + padded(array.byteLength), 0);
  const bytes = allocate(HEADER.end + size + CHECKSUM_BYTES);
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
    data.setUint32(offset, array.length, true);
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), offset + ALIGNMENT);
    offset += ALIGNMENT + padded(array.byteLength);
  }
  data.setUint32(offset, checksum(store, bytes), true);
  return bytes;
}
