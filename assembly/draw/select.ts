// The narrow phase of a query: one pass in slot order keeps the candidates whose quads meet the view.
// A candidate that is still stale is a 2D leaf under a fresh parent, and is streamed: see stream.ts.

import { getInt, hasDrawFlag, setInt, slotEnd, uses } from "../abi/access";
import {
  GROUP,
  HIDDEN,
  MATRIX_VIEW,
  RECT_VIEW,
  RIGGED,
  USES_HIDDEN,
  USES_RIGS,
} from "../abi/constants";
import { column, is3d, scratch, shared } from "../abi/layout";
import {
  anyWith,
  blocksOf,
  dirtySlots,
  listSlots,
  liveSlots,
  lowestSlot,
  slotsWith,
} from "../abi/masks";
import { isClean } from "../propagate/refresh";
import { candidatesIn, groupAfter } from "./candidates";
import { farSlots } from "./far";
import { keepEntries } from "./keep";
import { partsMeet } from "./spheres";
import { distanceOnRay, isInFrustum } from "./view";
import { putSides } from "./write";

/** While fewer than half of the slots have been kept, a fresh group with this many is thinned out first. */
const CROWDED: u64 = 30;

/** The batch ends at the address `end`, and has at least one node and at most 64. */
function selectBatch(end: usize, streams: bool, quads: usize, count: i32): i32 {
  v128.store(end, v128.load32_splat(end - 4));
  const entries = u64.MAX_VALUE >> (GROUP - ((<i32>(end - scratch.batch)) >> 2));
  return keepEntries(-1, entries, streams, quads, count);
}


@inline
function shownIn(group: i32): u64 {
  const slots = candidatesIn(group);
  return uses(USES_HIDDEN) ? slots & ~slotsWith(column.drawFlags + group, HIDDEN) : slots;
}

function selectBoxes(quads: usize, count: i32): i32 {
  putSides();
  let end = scratch.batch;
  let batchStreams = false;
  // How many slots of crowded groups have been passed.
  let seen = -GROUP;
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    let slots = shownIn(group);
    const streams = !isClean() && (slots & dirtySlots(group)) != 0;
    const hasRigs = uses(USES_RIGS) && anyWith(column.drawFlags + group, RIGGED);
    if (!streams && !hasRigs && popcnt(slots) > CROWDED && 2 * count < (seen += GROUP))
      slots &= ~farSlots(group);
    if (!slots) continue;
    // A group with more than a node or two to a block is read in place, or in 3D one that is nearly full. Other
    // nodes join a batch.
    const isDense = popcnt(slots) > popcnt(blocksOf(slots)) + (is3d ? 40 : 8);
    const room = isDense || streams != batchStreams ? 0 : GROUP - <i32>popcnt(slots);
    if (end > scratch.batch + 4 * room) {
      count = selectBatch(end, batchStreams, quads, count);
      end = scratch.batch;
    }
    if (isDense) {
      count = keepEntries(group, slots, streams, quads, count);
    } else {
      end = listSlots(end, group, slots);
      batchStreams = streams;
    }
  }
  return end > scratch.batch ? selectBatch(end, batchStreams, quads, count) : count;
}

function meetsView(kind: i32, node: i32): bool {
  if (hasDrawFlag(node, RIGGED) && partsMeet(kind, node)) return true;
  if (!getInt(column.width, node)) return false;
  return kind == MATRIX_VIEW ? isInFrustum(node) : distanceOnRay(node) >= 0;
}

/**
 * Adds the candidates that are kept to the `count` nodes in `shared.list`, and returns the new count.
 * Unless `quads` is 0, the scene is 2D and the view a rectangle, and their quads' matrices go there.
 */
export function selectCandidates(kind: i32, quads: usize, count: i32): i32 {
  if (kind == RECT_VIEW) return selectBoxes(quads, count);
  for (let group = groupAfter(-GROUP); group >= 0; group = groupAfter(group)) {
    for (let slots = shownIn(group); slots; slots &= slots - 1) {
      setInt(shared.list, count, lowestSlot(group, slots));
      count += <i32>meetsView(kind, lowestSlot(group, slots));
    }
  }
  return count;
}

/** For `drawOrder`: lists in `shared.list` every node that is not hidden itself. Returns how many. */
export function listShown(): i32 {
  let end = shared.list;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    const slots = liveSlots(group) & ~slotsWith(column.drawFlags + group, HIDDEN);
    if (slots) end = listSlots(end, group, slots);
  }
  return <i32>((end - shared.list) >> 2);
}
