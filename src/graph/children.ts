import type { Result } from "../store/result.js";
import type { Store } from "../store/store.js";

/** Sorting a child costs about as much as looking at this many slots. */
const SORT_COST = 32;

/** `scene.childrenOf`. The links are in the order attached, and the result is ascending. */
export function listChildren(
  store: Store,
  index: number,
  result: Result<Uint32Array>,
  out?: Uint32Array,
): Uint32Array {
  const { childCount, firstChild, nextSibling, parent } = store.columns;
  const count = childCount[index];
  const children = result.take("childrenOf", count, out);
  if (count * SORT_COST >= store.slots.count) {
    for (let slot = 1, found = 0; found < count; slot++)
      if (parent[slot] === index) children[found++] = slot;
    return children;
  }
  for (let child = firstChild[index], i = 0; i < count; child = nextSibling[child])
    children[i++] = child;
  return children.sort();
}
