// The order of the dense pass. It sweeps the slots upwards, which reaches a parent before its child
// unless the child has the lower index. Such a child waits for the next sweep, or round.
//
// So a scene needs no order list. Only a relinked subtree, which is stale anyway, changes rounds.

import { at, getByte, getInt, setByte } from "./layout";
import { forgetPlan } from "./worlds";

/** Nodes that would need this many sweeps are followed through their links instead. */
export const LAST_ROUND = 16;

/** Gives the nodes in `work`, which lists parents first, their rounds. */
export function assignRounds(start: i32, end: i32): void {
  for (let position = start; position < end; position++) {
    const node = getInt(at.work, position);
    const parent = getInt(at.parent, node);
    forgetPlan(node);
    // The byte before the column, where a parent of −1 leads, is zero.
    setByte(at.round, node, min(getByte(at.round, parent) + <i32>(parent > node), LAST_ROUND));
  }
}
