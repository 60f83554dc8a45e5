// Draw order. It is given the kept nodes, ascending, in `shared.list`, and sorts only those and their
// ancestors. It writes `shared.picks`: for each place in the order, a position in that list.
//
// Each parent on the way is a *family*, with a pair of siblings.ts for each child that has kept nodes.

import {
  getFloat,
  getLanes,
  getInt,
  hasDrawFlag,
  parentOf,
  setLanes,
  setInt,
  slotEnd,
  uses,
} from "../abi/access";
import { claim, Holder } from "../abi/claims";
import { HIDDEN, SLOT_BITS, USES_CHILD_ORDER, USES_GLOBAL_Z, USES_Z_INDEX } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { CONSECUTIVE, writeRun, zipHigh, zipLow } from "../math/lanes";
import { floatKey, PAIR_BYTES, sortPairs } from "../math/sort";
import { childOf, POSITION, sortSiblings } from "./siblings";
import { isDrawnBehind, spanOf } from "./spans";
import { filterWholeOrder } from "./whole";

/** The most kept nodes of a run that a pair's value can hold. A run with more is a family with no pairs. */
const LONGEST_RUN = 512;
/** Looking for new runs pays once one slot in this many is kept. */
const MEASURING_SHARE = 16;


@unmanaged
class Family {
  node: i32;
  /** The node's own position, or the first of its run. It is −1 if that is not kept or has been written. */
  own: i32;
  /** The pairs that are still to be written. */
  start: usize;
  end: usize;
}

// Where the next family and its pairs will go, and whether this call looks for new runs.
let familiesEnd: usize = 0;
let pairsEnd: usize = 0;
let measures = false;

/** The node's family, if this call has made one. `shared.familyOf` is never cleared, so it may lie. */
@inline
function findFamily(node: i32): usize {
  const family = shared.families + (getInt(shared.familyOf, node) << 4);
  const isMade = family - shared.families < familiesEnd - shared.families;
  return isMade && changetype<Family>(family).node == node ? family : 0;
}

function makeFamily(node: i32): Family {
  const family = changetype<Family>(familiesEnd);
  setInt(shared.familyOf, node, <i32>((familiesEnd - shared.families) >> 4));
  familiesEnd += offsetof<Family>();
  family.node = node;
  family.own = -1;
  family.start = family.end = pairsEnd;
  pairsEnd += getInt(column.childCount, node) * PAIR_BYTES;
  return family;
}


@inline
function addChild(family: Family, child: i32, value: i32): void {
  store<i32>(family.end, value);
  store<i32>(family.end, child, 4);
  family.end += PAIR_BYTES;
}

/** Makes a node's family, and hangs it in its parent's. A hidden or detached one is never reached. */
function addFamily(node: i32): Family {
  const first = makeFamily(node);
  for (let parent: i32; (parent = parentOf(node)) >= 0 && !hasDrawFlag(node, HIDDEN);) {
    const known = findFamily(parent);
    addChild(known ? changetype<Family>(known) : makeFamily(parent), node, ~node);
    if (known) break;
    node = parent;
  }
  return first;
}


@inline
function familyOf(node: i32): Family {
  const known = findFamily(node);
  return known ? changetype<Family>(known) : addFamily(node);
}

/** The length of the run that a node is the top of, or 0. */
@inline
function runLength(node: i32): i32 {
  let span = getInt(column.span, node);
  if (!span) span = !getInt(column.firstChild, node) ? 1 : measures ? spanOf(node) : 0;
  return max(span, 0);
}

/** How many of the kept nodes from a position on are below a slot. */
@inline
function countBelow(position: i32, slot: i32): i32 {
  const limit = i32x4.splat(slot);
  let end = position;
  while (getInt(shared.list, end + 7) < slot) end += 8;
  const low = i32x4.lt_s(getLanes(shared.list, end), limit);
  const high = i32x4.lt_s(getLanes(shared.list, end, 4), limit);
  return end - position + popcnt(i16x8.bitmask(i16x8.narrow_i32x4_s(low, high)));
}

/** Adds the kept nodes from a position on, while they are leaves of this family. Returns the next one. */
function addLeaves(family: Family, position: i32, count: i32): i32 {
  const parent = family.node;
  let end = family.end;
  // Those in a row go four at a time, which saves a fourteenth of a sorted pack with all in view.
  while (
    position + 4 <= count &&
    getInt(shared.list, position + 3) == getInt(shared.list, position) + 3
  ) {
    const first = getInt(shared.list, position);
    const strangers = v128.xor(getLanes(column.parent, first), i32x4.splat(parent));
    if (v128.any_true(v128.or(strangers, getLanes(column.firstChild, first)))) break;
    const positions = i32x4.add(i32x4.splat(position), v128.load(CONSECUTIVE));
    v128.store(end, zipLow(positions, getLanes(shared.list, position)), 0);
    v128.store(end, zipHigh(positions, getLanes(shared.list, position)), 16);
    end += 4 * PAIR_BYTES;
    position += 4;
  }
  for (const stop = min(position + 16, count); position < stop; position++) {
    const node = getInt(shared.list, position);
    if ((parentOf(node) ^ parent) | getInt(column.firstChild, node)) break;
    store<i32>(end, position);
    store<i32>(end, node, 4);
    end += PAIR_BYTES;
  }
  family.end = end;
  return position;
}

function gatherFamilies(top: i32, count: i32): void {
  for (let position = 0; position < count;) {
    let node = getInt(shared.list, position);
    let length = node == top ? 0 : runLength(node);
    if (!length) {
      familyOf(node).own = position++;
      continue;
    }
    let parent = parentOf(node);
    while (parent >= 0 && parent != top) {
      const span = runLength(parent);
      if (!span) break;
      length = span;
      parent = parentOf((node = parent));
    }
    const kept = countBelow(position, node + length);
    if (parent >= 0 && length == 1) {
      position = addLeaves(familyOf(parent), position, count);
      continue;
    }
    if (kept > LONGEST_RUN) familyOf(node).own = position;
    else if (parent >= 0) addChild(familyOf(parent), node, position + ((kept - 1) << SLOT_BITS));
    position += kept;
  }
}

/** Walks the families from that of `top`, depth first. Returns the end of the picks. */
function writeFamilies(top: i32): usize {
  let out = shared.picks;
  let family = familyOf(top);
  sortSiblings(top, family.start, family.end);
  while (true) {
    let pair = family.start;
    let end = family.end;
    if (family.own >= 0) {
      if (pair < end && uses(USES_Z_INDEX) && isDrawnBehind(childOf(pair, family.node))) {
        end = pair + PAIR_BYTES;
      } else {
        const span = getInt(column.span, family.node);
        out = writeRun(out, family.own, span > 0 ? countBelow(family.own, family.node + span) : 1);
        family.own = -1;
      }
    }
    // Single nodes, such as bullets, go four at a time.
    for (; pair + 4 * PAIR_BYTES <= end; pair += 4 * PAIR_BYTES, out += 16) {
      const values = v128.shuffle<i32>(v128.load(pair, 0), v128.load(pair, 16), 0, 2, 4, 6);
      if (v128.any_true(i32x4.shr_u(values, SLOT_BITS))) break;
      v128.store(out, values);
    }
    for (let value: i32; pair < end && (value = load<i32>(pair)) >= 0; pair += PAIR_BYTES)
      out = writeRun(out, value & POSITION, (value >> SLOT_BITS) + 1);
    family.start = pair;
    if (pair < end) {
      family.start += PAIR_BYTES;
      family = changetype<Family>(findFamily(~load<i32>(pair)));
      sortSiblings(family.node, family.start, family.end);
    } else if (family.own < 0) {
      if (family.node == top) return out;
      family = changetype<Family>(findFamily(parentOf(family.node)));
    }
  }
}

function sortByGlobalZ(count: i32): void {
  for (let i = 0; i < count; i++) {
    const pick = getInt(shared.picks, i);
    const key = floatKey(getFloat(column.globalZIndex, getInt(shared.list, pick)));
    setInt(shared.pairs, 2 * i, pick);
    setInt(shared.pairs, 2 * i + 1, key);
  }
  sortPairs(shared.pairs, shared.pairs + count * PAIR_BYTES);
  for (let i = 0; i < count; i++) setInt(shared.picks, i, getInt(shared.pairs, 2 * i));
}

/** Orders `count` kept nodes, none of them hidden itself. Returns how many are drawn under `top`. */
export function orderKept(top: i32, count: i32): i32 {
  if (!count || hasDrawFlag(top, HIDDEN)) return 0;
  setLanes(shared.list, count, i32x4.splat(i32.MAX_VALUE));
  setLanes(shared.list, count + 4, i32x4.splat(i32.MAX_VALUE));
  measures = count * MEASURING_SHARE > slotEnd();
  const span = measures ? spanOf(top) : getInt(column.span, top);
  let end: usize;
  if (span > 0) {
    end = writeRun(shared.picks, 0, countBelow(0, top + span));
  } else if (!top && 2 * count > slotEnd() && !uses(USES_CHILD_ORDER)) {
    end = filterWholeOrder(count, claim(shared.work, Holder.Stack));
  } else {
    familiesEnd = shared.families;
    pairsEnd = shared.pairs;
    makeFamily(top);
    gatherFamilies(top, count);
    end = writeFamilies(top);
  }
  const drawn = <i32>((end - shared.picks) >> 2);
  assert(drawn <= count, "a node that is drawn twice");
  if (uses(USES_GLOBAL_Z)) sortByGlobalZ(drawn);
  return drawn;
}
