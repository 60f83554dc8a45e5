// Finds the writes to the views that were never marked, for `validate()`.

import { hasFlag, setInt } from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { updateLocal } from "../local/stage";
import { matrixAt, matrixBytes, multiply, worldOf } from "../math/matrices";
import { inheritedMatrix } from "./compose";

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
  const stored = shared.chunk;
  const expected = stored + 4 * size;
  let count = 0;
  claim(shared.work, Holder.Result);
  for (let first = 0; first < slotCount; first += 4) {
    const block = matrixAt(column.local, first, is3d);
    memory.copy(stored, block, 4 * size);
    updateLocal(first);
    for (let index = first; index < first + 4; index++) {
      if (!hasFlag(index, ALIVE)) continue;
      const local = matrixAt(column.local, index, is3d);
      multiply(expected, inheritedMatrix(index), local, is3d);
      const isRight = isSameMatrix(local, stored + (index - first) * size);
      if (!isRight || !isSameMatrix(expected, worldOf(index)))
        setInt(claimed(shared.work, Holder.Result), count++, index);
    }
    memory.copy(block, stored, 4 * size);
  }
  return count;
}
