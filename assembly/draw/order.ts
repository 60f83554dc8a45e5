// The third step of a query: the draw order of the nodes that were kept. If they are in few runs (see
// spans.ts), few.ts sorts just those and their ancestors. If in many, this filters the whole order.
//
// The result is `shared.picks`: for each place in the order, a position in the list that was kept.

import { getFloat, getInt, hasDrawFlag, parentOf, setInt, slotEnd, uses } from "../abi/access";
import { getBits } from "../abi/bits";
import { GROUP, HIDDEN, USES_GLOBAL_Z, USES_HIDDEN } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { floatKey, PAIR_BYTES, sortPairs } from "../math/sort";
import { headOf, orderFew, WIDE } from "./few";
import { expectedWork, updateWholeOrder } from "./whole";

const SAMPLES = 16;
// Costs, in the time that filtering one slot of the whole order takes.
/** Ordering a run of kept nodes, among the children of a wide parent and of another. */
const WIDE_COST = 7;
const LINKED_COST = 16;
/** Placing a child, when the whole order is brought up to date. */
const PLACING_COST = 16;

/** About what `orderFew` would cost, from a few of the kept nodes. */
function costOfFew(kept: i32): f32 {
  let cost: f32 = 0;
  for (let i = 0; i < SAMPLES; i++) {
    const head = headOf(
      getInt(shared.list, <i32>((<i64>kept * (2 * i + 1)) / (2 * SAMPLES))),
      true,
    );
    const each = getInt(column.childCount, parentOf(head)) > WIDE ? WIDE_COST : LINKED_COST;
    cost += <f32>each / <f32>max(getInt(column.span, head), 1);
  }
  return (cost * <f32>kept) / <f32>SAMPLES;
}

function orderMany(): i32 {
  const end = column.order + (updateWholeOrder() << 2);
  const kept = shared.kept;
  const ranks = shared.ranks;
  let out = shared.picks;
  let entry = column.order;
  do {
    const node = load<i32>(entry);
    // The node's own bit goes to the top, and those above it fall off.
    const upTo = load<u64>(kept + ((node >> 6) << 3)) << ~node;
    store<i32>(out, getInt(ranks, node >> 6) + <i32>popcnt(upTo) - 1);
    out += (<i32>(upTo >> 63)) << 2;
  } while ((entry += 4) < end);
  return <i32>((out - shared.picks) >> 2);
}

/** Sorts the picks. `nodes` is the list that they are positions in, or 0 if they are nodes themselves. */
function sortByGlobalZ(count: i32, nodes: usize): i32 {
  if (!uses(USES_GLOBAL_Z)) return count;
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    setInt(shared.pairs, 2 * i, pick);
    setInt(
      shared.pairs,
      2 * i + 1,
      floatKey(getFloat(column.globalZIndex, nodes ? getInt(nodes, pick) : pick)),
    );
  }
  sortPairs(shared.pairs, shared.pairs + count * PAIR_BYTES);
  for (let i = 0; i < count; i++) setInt(shared.picks, i, getInt(shared.pairs, 2 * i));
  return count;
}

/** Orders the `kept` nodes in `shared.list`. Returns how many of them are drawn under `top`. */
export function orderKept(top: i32, kept: i32): i32 {
  const end = slotEnd() + GROUP;
  let group = 0;
  let rank = 0;
  do {
    setInt(shared.ranks, group >> 6, rank);
    rank += <i32>popcnt(getBits(shared.kept, group));
  } while ((group += GROUP) <= end);
  const cost = <f32>slotEnd() + <f32>PLACING_COST * expectedWork();
  const measures = kept * LINKED_COST > slotEnd();
  const areMany = top == 0 && measures && costOfFew(kept) > cost;
  const count = areMany ? orderMany() : orderFew(top, measures);
  assert(count <= kept, "a node that is drawn twice");
  return sortByGlobalZ(count, shared.list);
}

/** `drawOrder`: lists in `shared.picks` every node that is drawn, and returns how many. */
export function listDrawn(): i32 {
  const length = updateWholeOrder();
  let count = uses(USES_HIDDEN) ? 0 : length;
  memory.copy(shared.picks, column.order, count << 2);
  for (let i = count; i < length; i++) {
    const node = getInt(column.order, i);
    setInt(shared.picks, count, node);
    count += <i32>!hasDrawFlag(node, HIDDEN);
  }
  return sortByGlobalZ(count, 0);
}
