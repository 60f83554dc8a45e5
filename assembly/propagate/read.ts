// The matrices of a few nodes, between passes. These run the formulas of the passes and write to the
// same columns, but leave the marks alone: the next pass does the work again, and reports it.

import { getByte, getInt, hasFlag, parentOf, setInt, slotEnd } from "../abi/access";
import { clearBits } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE, GROUP, MOVED, RESHAPED } from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import { updateBatch } from "../local/scattered";
import { updateLocal } from "../local/stage";
import { copyMatrix, matrixAt, worldOf, ZEROS } from "../math/matrices";
import { composeNode, updateWorld } from "./compose";
import { isClean, refresh } from "./refresh";
import { instanceEnd, listUnknown } from "./subtrees";

/** A pass over the scene costs about as much as reading through one parent in this many slots. */
const READ_SHARE = 20;

/** Recomputes the first `count` nodes of `work`, from the last. Returns whether any was marked. */
function recomputeChain(count: i32): bool {
  let marks = 0;
  while (count) {
    const node = getInt(claimed(shared.work, Holder.Fresh), --count);
    const own = getByte(column.dirty, node);
    if (own & (MOVED | RESHAPED)) updateLocal(node);
    composeNode(node);
    marks |= own;
  }
  return marks != 0;
}

/** Makes the matrices of a node and its ancestors fresh, at the cost of its depth. */
export function freshen(node: i32): void {
  if (isClean()) return;
  let staleDepth = 0;
  for (let depth = 0; node >= 0; node = parentOf(node)) {
    setInt(claim(shared.work, Holder.Fresh), depth++, node);
    if (getByte(column.dirty, node)) staleDepth = depth;
  }
  recomputeChain(staleDepth);
}

/**
 * The same for one of many nodes: since `shared.known` was cleared, each ancestor is computed once.
 * Returns whether any that this call computed was marked.
 */
export function freshenOnce(node: i32): bool {
  return !isClean() && recomputeChain(listUnknown(node, Holder.Fresh));
}

/** The same for the first `size` slots from each live top of a list. */
export function freshenInstances(tops: usize, count: i32, size: i32): void {
  clearBits(claim(shared.known, Holder.Fresh));
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    for (let slot = instanceEnd(top, size); slot-- > top;)
      if (hasFlag(slot, ALIVE)) freshenOnce(slot);
  }
}

function recomputeQueued(batchEnd: usize, queued: i32): void {
  updateBatch(batchEnd);
  for (let i = 0; i < queued; i++)
    updateWorld(getInt(claimed(shared.queue, Holder.Fresh), i), is3d);
}

/** `freshenOnce` for each node of a list, or for their `parents`, a batch at a time. */
function freshenListed(list: usize, end: usize, parents: bool): void {
  clearBits(claim(shared.known, Holder.Fresh));
  // The nodes of the batch get their world matrices together too, from a list in `shared.queue`.
  let batchEnd = scratch.batch;
  let queued = 0;
  for (let entry = list; entry < end; entry += 4) {
    const listed = load<i32>(entry);
    const lowest = parents ? parentOf(listed) : hasFlag(listed, ALIVE) ? listed : -1;
    let count = listUnknown(lowest, Holder.Fresh);
    if (queued + count > GROUP) {
      recomputeQueued(batchEnd, queued);
      batchEnd = scratch.batch;
      queued = 0;
      if (count > GROUP) {
        recomputeChain(count);
        continue;
      }
    }
    while (count) {
      const node = getInt(claimed(shared.work, Holder.Fresh), --count);
      setInt(claim(shared.queue, Holder.Fresh), queued++, node);
      store<i32>(batchEnd, node);
      batchEnd += (<i32>((getByte(column.dirty, node) & (MOVED | RESHAPED)) != 0)) << 2;
    }
  }
  recomputeQueued(batchEnd, queued);
}

/** Makes the matrices fresh of the parents of a list's nodes, by a whole pass if that is cheaper. */
export function freshenParents(list: usize, count: i32): void {
  if (isClean()) return;
  const end = list + (count << 2);
  let changes = 0;
  for (let entry = list, last = -1; entry < end; entry += 4) {
    const parent = parentOf(load<i32>(entry));
    changes += <i32>(parent != last);
    last = parent;
    if (changes * READ_SHARE <= slotEnd()) continue;
    refresh();
    return;
  }
  freshenListed(list, end, true);
}

/** Writes the world matrix of each node of a list, or zeros for a free slot or −1. It runs no pass. */
export function worldMatrices(list: usize, count: i32, out: usize): void {
  if (!isClean()) freshenListed(list, list + (count << 2), false);
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    copyMatrix(matrixAt(out, i, is3d), hasFlag(node, ALIVE) ? worldOf(node) : ZEROS);
  }
}
