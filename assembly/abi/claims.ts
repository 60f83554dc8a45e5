// Any job may use `shared.work`, `shared.queue` and `shared.known`, so one that calls another can lose
// what it has put there. The debug kernel notes who wrote last, and traps when anyone else reads. In
// the release kernel both functions are just their first argument.

/** The jobs that keep something in those spaces. */
export const enum Holder {
  Subtrees = 1,
  Marked,
  Fresh,
  Loss,
  Losses,
  Colors,
  Cull,
  Visited,
  Siblings,
  Entries,
  /** A walk that is handed its stack. */
  Stack,
  /** A list that the wrapper reads as soon as the kernel returns. */
  Result,
}

/** The holder is noted this far before the space, in the cache line that precedes every array. */
const NOTE: usize = 16;

/** Gives a space to `holder`, which is about to fill it anew. */
@inline
export function claim(space: usize, holder: Holder): usize {
  if (!ASC_NO_ASSERT) store<i32>(space - NOTE, holder);
  return space;
}

/** A space that still has what `holder` put there. */
@inline
export function claimed(space: usize, holder: Holder): usize {
  if (!ASC_NO_ASSERT) assert(load<i32>(space - NOTE) == holder, "scratch that another job took");
  return space;
}
