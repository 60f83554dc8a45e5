// Bringing matrices up to date. What changed is added to the change sets.

import { getState, setState, slotEnd } from "../abi/access";
import { nextGroup } from "../abi/bits";
import { ANY_DIRTY, GROUP, PASSES, SLOT_COUNT, SLOT_END } from "../abi/constants";
import { report } from "./changes";
import { commit, followLastRound, sweepRange } from "./dense";
import { sweepRound } from "./parallel";
import { LAST_ROUND, classifyRelinked } from "./rounds";
import { sparsePass } from "./sparse";


@inline
export function isClean(): bool {
  return !getState(ANY_DIRTY);
}

function finish(anyLeft: bool): void {
  setState(ANY_DIRTY, <i32>anyLeft);
  setState(SLOT_END, getState(SLOT_COUNT));
  setState(PASSES, getState(PASSES) + 1);
}

/** Makes every matrix fresh if few are stale. Returns whether they all are now. */
export function refreshIfCheap(): bool {
  if (isClean()) return true;
  classifyRelinked();
  if (!sparsePass()) return false;
  finish(false);
  return true;
}

/** Sweeps the groups of the set `groups`, or all for 0. Returns how many nodes are too deep for rounds. */
function sweepRounds(only: usize, groups: usize): i32 {
  let waiting = slotEnd();
  for (let round = 0; waiting && round < LAST_ROUND; round++) {
    let count = groups ? 0 : sweepRound(only, round, waiting);
    for (let group = -GROUP; groups && (group = nextGroup(groups, group)) >= 0;)
      count += sweepRange(group, group + GROUP, only, round);
    waiting = round ? waiting - count : count;
  }
  return waiting;
}

/**
 * Computes the nodes of the set `only`, or all for 0, and leaves them marked. If a set's tree is too deep
 * for rounds, this makes every matrix fresh instead, and returns false.
 */
export function sweep(only: usize): bool {
  classifyRelinked();
  const waiting = sweepRounds(only, 0);
  if (waiting && only) {
    sweep(0);
    endSweep(0);
    return false;
  }
  if (waiting) followLastRound(slotEnd());
  return true;
}

/** Follows `sweep`. A child that the set leaves out has been marked if its parent is. */
export function endSweep(only: usize): void {
  finish(commit(0, slotEnd(), only));
}

/** Makes every matrix fresh. Returns whether that took the dense pass. */
export function refresh(): bool {
  if (refreshIfCheap()) return false;
  sweep(0);
  endSweep(0);
  return true;
}

/**
 * Refreshes a set of nodes, at the cost of its `groups`. The parent of each is in the set or clean, and
 * so are the children of each stale one.
 */
export function refreshGroups(set: usize, groups: usize): void {
  if (sweepRounds(set, groups)) refresh();
  for (let group = -GROUP; (group = nextGroup(groups, group)) >= 0;)
    commit(group, group + GROUP, set);
}

/** `refresh` and then `report`, in one call. */
export function update(): i32 {
  refresh();
  return report();
}
