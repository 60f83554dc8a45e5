// The candidates of a query: the nodes that it may still have to draw. They are a set of slots, with a
// second set of the groups that have any, so that each step costs those groups and no others.

import { getInt, hasDrawFlag, setInt, slotEnd } from "../abi/access";
import { addBit, addRun, getBits, hasBit, nextGroup, removeBit, setBits } from "../abi/bits";
import { ENCLOSED, GROUP } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { liveSlots, lowestSlot } from "../abi/masks";
import { cullsSubtree, hasManyChildren, nextInSubtree } from "../propagate/subtrees";
import { spanOf } from "./spans";
import { childrenIn, summaryOf } from "./summaries";

export function clearCandidates(): void {
  memory.fill(shared.groups, 0, ((slotEnd() >> 12) + 2) << 3);
}

/** The group after this one that has candidates, or −1. The first follows −GROUP. */
@inline
export function groupAfter(group: i32): i32 {
  return hasBit(shared.groups, (group >> 6) + 1) ? group + GROUP : nextGroup(shared.groups, group);
}


@inline
export function candidatesIn(group: i32): u64 {
  return getBits(shared.candidates, group);
}


@inline
export function keepCandidates(group: i32, slots: u64): void {
  setBits(shared.candidates, group, (slots &= candidatesIn(group)));
  // Whether any are left is too random for a branch.
  const word = (group >> 6) & ~63;
  setBits(shared.groups, word, getBits(shared.groups, word) & ~((<u64>!slots) << (group >> 6)));
}


@inline
function addSlots(group: i32, slots: u64): void {
  if (hasBit(shared.groups, group >> 6)) slots |= candidatesIn(group);
  else setBits(shared.streamed, group, 0);
  addBit(shared.groups, group >> 6);
  setBits(shared.candidates, group, slots);
}

/** Adds `count` slots in a row: at least one. */
function addRange(start: i32, count: i32): void {
  const last = start + count - 1;
  let slots = u64.MAX_VALUE << start;
  for (let group = start & ~63; group < (last & ~63); group += GROUP) {
    addSlots(group, slots);
    slots = u64.MAX_VALUE;
  }
  addSlots(last & ~63, slots & (u64.MAX_VALUE >> ~last));
}

/** Starts with all nodes from a group on, attached or not. If it `stopsAtRadii`, those within one are left out. */
export function addAll(group: i32, stopsAtRadii: bool): void {
  const end = slotEnd();
  addRun(shared.groups, group >> 6, (end - group + 63) >> 6);
  do {
    setBits(
      shared.candidates,
      group,
      liveSlots(group) & ~(stopsAtRadii ? summaryOf(group).enclosed : 0),
    );
    setBits(shared.streamed, group, 0);
  } while ((group += GROUP) < end);
}

/** Adds a node's children. Pushes those that have children on the `stack`, if any, and returns its new end. */
export function addChildren(node: i32, stopsAtRadii: bool, stack: usize): usize {
  if (!hasManyChildren(node)) {
    let child = getInt(column.firstChild, node);
    for (; child; child = getInt(column.nextSibling, child)) {
      addSlots(child & ~63, (<u64>1) << child);
      if (!stack || !getInt(column.firstChild, child)) continue;
      store<i32>(stack, child);
      stack += 4;
    }
    return stack;
  }
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    let children = childrenIn(group, node);
    if (!children) continue;
    addSlots(group, children);
    children &= ~summaryOf(group).leaves;
    if (stopsAtRadii) children &= ~summaryOf(group).spheres | summaryOf(group).enclosed;
    for (; stack && children; children &= children - 1, stack += 4)
      store<i32>(stack, lowestSlot(group, children));
  }
  return stack;
}

/** Adds a subtree. If it `stopsAtRadii`, it need not add what is below a node with an outermost one. */
export function addSubtree(top: i32, stopsAtRadii: bool, stack: usize): void {
  setInt(stack, 0, top);
  for (let end = stack + 4; end > stack;) {
    const node = load<i32>((end -= 4));
    const stops = stopsAtRadii && cullsSubtree(node) && !hasDrawFlag(node, ENCLOSED);
    const span = stops ? 1 : spanOf(node);
    addRange(node, max(span, 1));
    if (span < 0) end = addChildren(node, stopsAtRadii, end);
  }
}

/** A node that is no candidate has none below it, so this costs what it removes. */
export function removeSubtree(top: i32): void {
  let node = top;
  do {
    const isCandidate = hasBit(shared.candidates, node);
    removeBit(shared.candidates, node);
    node = nextInSubtree(isCandidate ? getInt(column.firstChild, node) : 0, node, top);
  } while (node);
}
