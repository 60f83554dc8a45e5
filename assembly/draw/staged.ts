// The order and the output of a direct pack, from what direct.ts has staged.
//
// A run is sorted as one *stretch*: the place of its first entry, and above SLOT_BITS how many more it has.

import { getFloat, slotEnd, uses } from "../abi/access";
import { hasBit } from "../abi/bits";
import { SLOT_BITS, USES_GLOBAL_Z, USES_Z_INDEX } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { AFFINE_BYTES, copyAffine } from "../math/affine";
import { floatKey, PAIR_BYTES, sortPairs } from "../math/sort";
import { STAGED_BYTES, STAGED_NODE } from "./direct";
import { Band, bandCount } from "./runs";
import { childOrderOf, findTieKeys } from "./siblings";
import { isDrawnBehind } from "./spans";

const PLACE = (1 << SLOT_BITS) - 1;
/** In a stretch of one: the node's children are in bands, which have not yet been sorted. */
const UNOPENED = 1 << 31;

/** Where `gatherStaged` has got to. */
let nextStretch: usize = 0;
let nextEntry: usize = 0;
let nextStop: usize = 0;
let nextIndex: usize = 0;
let toColors: usize = 0;


@inline
function entryOf(stretch: i32): usize {
  return shared.staged + (stretch & PLACE) * STAGED_BYTES;
}


@inline
function topOf(stretch: i32): i32 {
  const node = load<i32>(entryOf(stretch), STAGED_NODE);
  return node ^ (node >> 31);
}

function firstBandOf(parent: i32): Band {
  let low = 0;
  for (let high = bandCount; low < high;) {
    const middle = (low + high) >> 1;
    if (Band.at(middle).parent < parent) low = middle + 1;
    else high = middle;
  }
  return Band.at(low);
}

/** Lists a parent's runs in `shared.pairs`, as stretches in draw order. Returns their end. */
function sortFamily(parent: i32): usize {
  const start = shared.pairs;
  let end = start;
  let disorder = 0;
  for (let band = firstBandOf(parent), last = -1; band.parent == parent; band = band.next) {
    const length = <i32>band.length;
    let stretch = band.place + ((length - 1) << SLOT_BITS);
    const stop = band.next.start;
    let entry = band.start;
    do {
      const node = load<i32>(entry);
      store<i32>(end, stretch | (length == 1 && hasBit(shared.kept, node) ? UNOPENED : 0));
      store<i32>(end, node, 4);
      disorder |= node - last;
      last = node;
      stretch += length;
      end += PAIR_BYTES;
    } while ((entry += 4) != stop);
  }
  if (disorder < 0) sortPairs(start, end);
  if (parent >= 0 && findTieKeys(start, end, childOrderOf(parent), 4)) sortPairs(start, end);
  if (!uses(USES_Z_INDEX)) return end;
  for (let pair = start; pair < end; pair += PAIR_BYTES)
    store<u32>(pair, floatKey(getFloat(column.zIndex, topOf(load<i32>(pair)))), 4);
  sortPairs(start, end);
  return end;
}

/** Pushes what `sortFamily` has listed from `start`, so that the first is on top. */
function pushFamily(stack: usize, start: usize, end: usize): usize {
  while (end > start) store<i32>((stack -= 4), load<i32>((end -= PAIR_BYTES)));
  return stack;
}

/** Lists the stretches in `shared.work`, in draw order. The stack shares it, from the other end. */
function listStretches(): usize {
  const bottom = shared.work + (slotEnd() << 2);
  let out = shared.work;
  for (let stack = pushFamily(bottom, shared.pairs, sortFamily(-1)); stack != bottom;) {
    const stretch = load<i32>(stack);
    stack += 4;
    if (stretch >= 0) {
      store<i32>(out, stretch);
      out += 4;
      continue;
    }
    const end = sortFamily(topOf(stretch));
    let front = shared.pairs;
    while (front < end && uses(USES_Z_INDEX) && isDrawnBehind(topOf(load<i32>(front))))
      front += PAIR_BYTES;
    stack = pushFamily(stack, front, end) - 4;
    store<i32>(stack, stretch ^ UNOPENED);
    stack = pushFamily(stack, shared.pairs, front);
  }
  return out;
}

/** Replaces the stretches with their drawn entries, one by one, sorted by `globalZIndex`. */
function sortEntries(end: usize): void {
  let pair = shared.pairs;
  for (let at = shared.work; at < end; at += 4) {
    const stretch = load<i32>(at);
    for (
      let place = stretch & PLACE, last = place + (stretch >> SLOT_BITS);
      place <= last;
      place++
    ) {
      const node = load<i32>(entryOf(place), STAGED_NODE);
      if (node < 0) continue;
      store<i32>(pair, place);
      store<u32>(pair, floatKey(getFloat(column.globalZIndex, node)), 4);
      pair += PAIR_BYTES;
    }
  }
  sortPairs(shared.pairs, pair);
  pushFamily(shared.work + ((pair - shared.pairs) >> 1), shared.pairs, pair);
}

/** Works out the draw order, and tells `gatherStaged` where the nodes and their colours go. */
export function orderStaged(indices: usize, colors: usize): void {
  const end = listStretches();
  if (uses(USES_GLOBAL_Z)) sortEntries(end);
  nextStretch = shared.work;
  nextEntry = nextStop;
  nextIndex = indices;
  toColors = colors - indices;
}

/** Writes the next `count` nodes that are drawn, at least one. Their matrices go to `out`. */
export function gatherStaged(count: i32, out: usize): void {
  const end = nextIndex + (count << 2);
  const offset = toColors;
  let index = nextIndex;
  let at = nextStretch;
  let entry = nextEntry;
  let stop = nextStop;
  nextIndex = end;
  do {
    if (entry == stop) {
      entry = entryOf(load<i32>(at));
      stop = entry + ((load<i32>(at) >> SLOT_BITS) + 1) * STAGED_BYTES;
      at += 4;
    }
    const tail = load<u64>(entry, STAGED_NODE);
    if (<i32>tail >= 0) {
      copyAffine(out, entry);
      store<i32>(index, <i32>tail);
      store<i32>(index + offset, <i32>(tail >> 32));
      out += AFFINE_BYTES;
      index += 4;
    }
    entry += STAGED_BYTES;
  } while (index != end);
  nextStretch = at;
  nextEntry = entry;
  nextStop = stop;
}
