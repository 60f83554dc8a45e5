// The choice of a direct pack, for a stale 2D scene that is culled by radius. It runs no pass: direct.ts
// works out the quads near the view from their inputs, which spares the cache their matrices and marks.
//
// This lists those nodes in `shared.list`, as the tops of short runs: runs (see spans.ts) of up to FOURS
// nodes. A node that is in none counts as a run of one, without its children. The list is divided into *bands*.

import { getByte, getInt, getState, held, parentOf, setState, slotEnd } from "../abi/access";
import { clearBits, getBits, hasBit } from "../abi/bits";
import { CHUNK_BYTES, DIRECT_PAUSE, FOURS, GROUP, STALE_PACKS } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { listSlots } from "../abi/masks";
import { keyOf, PAIR_BYTES, sortPairs } from "../math/sort";
import { isWorthSharing } from "../threads/team";
import { spanOf } from "./spans";
import { enter } from "./spheres";

/** For how many packs the passes take over from a direct one that did badly, or would have. */
const PAUSE = 256;
/** A direct pack clears no marks, so only a pass can show that the view has come to rest. One has a turn this often. */
const LONGEST_STREAK = 128;
/** Starting a band loses as much as this many nodes gain. */
const BAND_COST = 16;
/** The passes take as long to start as this many bands. */
const FREE_BANDS = 4;
/** So many children of tops that are no short runs are put up with, beyond one for each node near the view. */
const SOME_CHILDREN = 256;
const SAMPLES = 61;

const BAND_BYTES = 16;
/** `shared.chunk` holds the bands, and one more that closes the last. */
const MOST_BANDS = CHUNK_BYTES / BAND_BYTES - 1;

/** Runs of one length and one parent. The bands of a parent are neighbours, and in the order of the parents. */
@unmanaged
export class Band {
  /** −1 for the top of the pack, which has a band to itself. */
  parent: i32;
  /** The address of its first run in `shared.list`. */
  start: usize;
  /** The place of its first node in `shared.staged`. */
  place: i32;
  length: u8;
  /** Whether the parent's matrix is singular. */
  isLost: bool;


  @inline
  static at(position: i32): Band {
    return changetype<Band>(shared.chunk + position * BAND_BYTES);
  }


  @inline
  get next(): Band {
    return changetype<Band>(changetype<usize>(this) + BAND_BYTES);
  }
}

export let bandCount = 0;

/** Lists in `shared.picks` the nodes of `shared.wanted` and `shared.candidates`. Returns how many. */
function listNear(): i32 {
  let out = shared.picks;
  for (let group = 0, end = slotEnd(); group < end; group += GROUP) {
    const slots = getBits(shared.wanted, group) | getBits(shared.candidates, group);
    if (slots) out = listSlots(out, group, slots);
  }
  return <i32>((out - shared.picks) >> 2);
}

function areMostStale(count: i32): bool {
  let lead = 0;
  for (let i = 0; i < SAMPLES && count; i++) {
    const node = getInt(shared.picks, <i32>((<i64>count * i) / SAMPLES));
    lead += getByte(column.dirty, node) ? 1 : -1;
  }
  return lead > 0;
}

/** The last of the picks from `pick`, before `end`, that are plainly runs of this length and parent. */
function lastAlike(pick: usize, end: usize, parent: i32, length: i32): usize {
  const parents = held(column.parent);
  const spans = held(column.span);
  const wanted = held(shared.wanted);
  while ((pick += 4) < end) {
    const node = load<i32>(pick);
    if (getInt(parents, node) != parent) break;
    if ((getInt(wanted, node >> 5) >> node) & 1 ? getInt(spans, node) != length : length != 1)
      break;
  }
  return pick - 4;
}

/**
 * Cuts the picks where the parent or the length changes. Each piece is a pair in `shared.pairs`, of its
 * address and a key of that parent and length, and its first pick is complemented. Returns the end of the pairs, or 0
 * if it gave up. The children of a top that is no short run become further picks.
 */
function cutIntoPieces(top: i32, nearEnd: usize): usize {
  let pair = shared.pairs;
  let end = nearEnd;
  let budget = ((<i32>(nearEnd - shared.picks)) >> 2) + SOME_CHILDREN;
  let last = -1;
  for (let pick = shared.picks; pick < end; pick += 4) {
    const node = load<i32>(pick);
    let extra = pick >= nearEnd || hasBit(shared.wanted, node) ? spanOf(node) - 1 : 0;
    if (<u32>extra >= <u32>FOURS) {
      extra = 0;
      // A subtree that is no short run is slower here than in the passes, and may not even be stale.
      if ((budget -= getInt(column.childCount, node)) < 0) return 0;
      for (let child = getInt(column.firstChild, node); child; end += 4) {
        store<i32>(end, child);
        child = getInt(column.nextSibling, child);
      }
    }
    const key = (node == top ? 0 : parentOf(node) + 2) * FOURS + extra;
    if (key == last) {
      if (parentOf(node) != parentOf(top))
        pick = lastAlike(pick, nearEnd, parentOf(node), extra + 1);
      continue;
    }
    store<i32>(pick, ~node);
    store<usize>(pair, pick);
    store<i32>(pair, (last = key), 4);
    pair += PAIR_BYTES;
  }
  store<i32>(end, -1);
  return pair;
}

/** Joins the sorted pieces that are drawn into bands, and makes their parents fresh. Returns whether they fit. */
function joinPieces(top: i32, end: usize): bool {
  clearBits(shared.known);
  clearBits(shared.kept);
  let out = shared.list;
  let place = 0;
  let counts = false;
  bandCount = 0;
  for (let pair = shared.pairs, last = -1; pair < end; pair += PAIR_BYTES) {
    const key = <i32>keyOf(pair);
    const length = (key & (FOURS - 1)) + 1;
    let pick = load<usize>(pair);
    let node = ~load<i32>(pick);
    if (key != last && (counts = enter(parentOf(node), top) || node == top)) {
      if (bandCount == MOST_BANDS) return false;
      const band = Band.at(bandCount++);
      band.parent = node == top ? -1 : parentOf(node);
      band.start = out;
      band.place = place;
      band.length = <u8>length;
    }
    last = key;
    if (!counts) continue;
    do {
      store<i32>(out, node);
      out += 4;
      place += length;
    } while ((node = load<i32>((pick += 4))) >= 0);
  }
  const closing = Band.at(bandCount);
  closing.parent = i32.MAX_VALUE;
  closing.start = out;
  closing.place = place;
  return true;
}

/** Makes bands of the first `near` picks, and returns whether they are likely to pay. */
function makeBands(top: i32, near: i32): bool {
  const end = cutIntoPieces(top, shared.picks + (near << 2));
  if (!end) return false;
  sortPairs(shared.pairs, end);
  if (!joinPieces(top, end)) return false;
  const nodes = Band.at(bandCount).place;
  let singles = 0;
  for (let band = Band.at(0); band != Band.at(bandCount); band = band.next)
    if (band.length == 1) singles += band.next.place - band.place;
  // Where many sprites are in view, whole groups are computed faster. So are rigs, if threads share them.
  if (4 * (isWorthSharing(nodes, 2) ? nodes : singles) > slotEnd()) return false;
  return (bandCount - FREE_BANDS) * BAND_COST <= nodes + slotEnd() / GROUP;
}

/** Follows a direct pack that did badly. */
export function pauseRuns(): void {
  setState(DIRECT_PAUSE, PAUSE);
}

/**
 * Makes the bands, from the tops in `shared.wanted` and the other nodes in `shared.candidates`. Returns
 * whether a direct pack of them is likely to pay. If so, `shared.kept` is the set of the parents that are drawn.
 */
export function chooseRuns(top: i32): bool {
  const streak = getState(STALE_PACKS);
  const pause = getState(DIRECT_PAUSE);
  setState(STALE_PACKS, 1);
  setState(DIRECT_PAUSE, max(pause - 1, 0));
  if (pause || streak >= LONGEST_STREAK) return false;
  const near = listNear();
  if (!areMostStale(near)) return false;
  setState(STALE_PACKS, streak + 1);
  // What stays fresh after a pass is cheaper to leave to the passes, so those get the first try.
  if (streak <= 1) return false;
  if (makeBands(top, near)) return true;
  pauseRuns();
  return false;
}
