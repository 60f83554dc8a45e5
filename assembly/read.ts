// One node's matrices between passes. These leave the dirty marks and the world column alone, and
// run the same formulas as the passes do.

import { ALIVE } from "./flags";
import { at, getByte, getInt, is3d, MAT4_BYTES, matrixBytes, setInt } from "./layout";
import { updateLocal } from "./locals";
import { copyMatrix, matrixAt, multiply } from "./matrices";

/** Writes the fresh world matrix to `matrix`, at the cost of the node's depth. */
export function readWorld(index: i32): void {
  let staleDepth = 0;
  let cleanAncestor = index;
  for (let node = index, depth = 0; node >= 0;) {
    setInt(at.work, depth++, node);
    const dirty = getByte(at.dirty, node);
    node = getInt(at.parent, node);
    if (dirty) {
      staleDepth = depth;
      cleanAncestor = node;
    }
  }
  copyMatrix(at.matrix, matrixAt(at.world, cleanAncestor, is3d));
  while (staleDepth) {
    const node = getInt(at.work, --staleDepth);
    if (getByte(at.dirty, node)) updateLocal(node);
    multiply(at.matrix, at.matrix, matrixAt(at.local, node, is3d), is3d);
  }
}

const STORED_BLOCK = memory.data(4 * MAT4_BYTES, 16);

function isSameMatrix(left: usize, right: usize): bool {
  for (let offset = matrixBytes() - 4; offset >= 0; offset -= 4) {
    const a = load<f32>(left + offset);
    const b = load<f32>(right + offset);
    // Overflow gives infinity or NaN, depending on the features that the rest of the block uses.
    if (a != b && (isFinite(a) || isFinite(b))) return false;
  }
  return true;
}

/** In a clean scene, lists in `work` the nodes whose matrices do not follow from their inputs. */
export function listUnmarked(slotCount: i32): i32 {
  const size = matrixBytes();
  let count = 0;
  for (let first = 0; first < slotCount; first += 4) {
    const block = matrixAt(at.local, first, is3d);
    memory.copy(STORED_BLOCK, block, 4 * size);
    updateLocal(first);
    for (let index = first; index < first + 4; index++) {
      if (!(getByte(at.flags, index) & ALIVE)) continue;
      const local = matrixAt(at.local, index, is3d);
      multiply(at.matrix, matrixAt(at.world, getInt(at.parent, index), is3d), local, is3d);
      if (
        !isSameMatrix(local, STORED_BLOCK + (index - first) * size) ||
        !isSameMatrix(at.matrix, matrixAt(at.world, index, is3d))
      ) {
        setInt(at.work, count++, index);
      }
    }
    memory.copy(block, STORED_BLOCK, 4 * size);
  }
  return count;
}
