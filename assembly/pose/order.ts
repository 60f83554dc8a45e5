// Runs a job that moves the nodes of `shared.list`, so that it finds each one's parent fresh, and
// already moved if that or a node above it is in the list too.

import { getInt, hasFlag, parentOf, setInt, slotEnd } from "../abi/access";
import { addBit, clearBits, hasBit } from "../abi/bits";
import { claim, Holder } from "../abi/claims";
import { ALIVE } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { freshen, freshenOnce, freshenParents } from "../propagate/read";

/** Works on a range of the list's entries. Returns how many live nodes it had to skip. */
export type Job = (start: i32, end: i32) => i32;

/** Whether one listed node is below another. If so, `shared.wanted` is the set of those listed. */
function isNested(count: i32): bool {
  let children = 0;
  for (let i = 0; i < count && !children; i++)
    children = getInt(column.childCount, getInt(shared.list, i));
  if (!children) return false;
  clearBits(shared.wanted);
  clearBits(claim(shared.known, Holder.Visited));
  for (let i = 0; i < count; i++) {
    const node = getInt(shared.list, i);
    if (hasFlag(node, ALIVE)) addBit(shared.wanted, node);
  }
  for (let i = 0; i < count; i++) {
    // Parents often differ where grandparents do not, so only those are worth remembering.
    const parent = parentOf(getInt(shared.list, i));
    if (parent >= 0 && hasBit(shared.wanted, parent)) return true;
    for (let above = parentOf(parent); !hasBit(shared.known, above); above = parentOf(above)) {
      if (hasBit(shared.wanted, above)) return true;
      addBit(shared.known, above);
    }
  }
  return false;
}

/** Of a node that is listed twice, the last entry counts. `spare` has eight bytes for each slot. */
export function runParentsFirst(job: Job, count: i32, spare: usize): i32 {
  if (count == 1) {
    freshen(parentOf(getInt(shared.list, 0)));
    return job(0, 1);
  }
  if (!isNested(count)) {
    freshenParents(shared.list, count);
    return job(0, count);
  }
  const entries = spare;
  const chain = spare + (slotEnd() << 2);
  const done = shared.kept;
  clearBits(done);
  clearBits(claim(shared.known, Holder.Fresh));
  for (let i = 0; i < count; i++) {
    const node = getInt(shared.list, i);
    if (hasFlag(node, ALIVE)) setInt(entries, node, i);
  }
  let skipped = 0;
  for (let i = 0; i < count; i++) {
    let node = getInt(shared.list, i);
    if (!hasFlag(node, ALIVE)) continue;
    let length = 0;
    for (; !hasBit(done, node); node = parentOf(node)) {
      addBit(done, node);
      if (hasBit(shared.wanted, node)) setInt(chain, length++, node);
    }
    while (length) {
      node = getInt(chain, --length);
      freshenOnce(parentOf(node));
      skipped += job(getInt(entries, node), getInt(entries, node) + 1);
    }
  }
  return skipped;
}
