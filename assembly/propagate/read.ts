// The matrices of a few nodes, between passes. These run the formulas of the passes and write to the
// same columns, but leave the marks alone: the next pass does the work again, and reports it.

import { getByte, getInt, hasFlag, parentOf, slotEnd } from "../abi/access";
import { clearBits } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE, GROUP } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { updateLocal } from "../local/stage";
import { copyMatrix, matrixAt, worldOf, ZEROS } from "../math/matrices";
import { composeNode, computeList, computeNode } from "./compose";
import { isClean, refresh } from "./refresh";
import { instanceEnd, listAncestors, listUnknown } from "./subtrees";

/** A pass over the scene costs about as much as reading through one parent in this many slots. */
const READ_SHARE = 20;

/** Computes the first `count` nodes of `work`, from the last. */
function computeChain(count: i32): void {
  while (count) computeNode(getInt(claimed(shared.work, Holder.Fresh), --count));
}

/** Makes the matrices of a node and its ancestors fresh, at the cost of its depth. */
export function freshen(node: i32): void {
  let count = isClean() ? 0 : listAncestors(node, Holder.Fresh);
  while (count && !getByte(column.dirty, getInt(shared.work, count - 1))) count--;
  computeChain(count);
}

/** The same whether or not they are marked, for a tick fraction that no marks know of. */
export function redisplay(node: i32): void {
  for (let count = listAncestors(node, Holder.Fresh); count;) {
    node = getInt(claimed(shared.work, Holder.Fresh), --count);
    updateLocal(node);
    composeNode(node);
  }
}

/** `freshen` for one of many nodes: since `shared.known` was cleared, each ancestor is computed once. */
export function freshenOnce(node: i32): void {
  if (!isClean()) computeChain(listUnknown(node, Holder.Fresh));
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

/** The same for each live node of a list, or for their `parents`, a batch at a time. */
function freshenListed(list: usize, end: usize, parents: bool): void {
  clearBits(claim(shared.known, Holder.Fresh));
  let queueEnd = claim(shared.queue, Holder.Fresh);
  for (let entry = list; entry < end; entry += 4) {
    const listed = load<i32>(entry);
    const lowest = parents ? parentOf(listed) : hasFlag(listed, ALIVE) ? listed : -1;
    for (let count = listUnknown(lowest, Holder.Fresh); count;) {
      store<i32>(queueEnd, getInt(claimed(shared.work, Holder.Fresh), --count));
      if ((queueEnd += 4) < shared.queue + 4 * GROUP) continue;
      computeList(shared.queue, queueEnd);
      queueEnd = shared.queue;
    }
  }
  computeList(shared.queue, queueEnd);
}

/** Makes the matrices fresh of the parents of a list's nodes, by a whole pass if that is cheaper. */
export function freshenParents(list: usize, count: i32): void {
  if (!count || isClean()) return;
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
