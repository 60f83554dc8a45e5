// A cache of world boxes, for points and rectangles in the whole scene: a bounding volume hierarchy, which
// any edit empties.
//
// Every query takes the same steps. It enters some more slots, searches those that have been entered, and
// leaves the rest to a scan. It also splits, once, each large cell that it has to read. So no query costs more
// than a few scans, and only what is asked about is sorted.

import { getFloat, getInt, hasDrawFlag, hasFlag, setInt, slotEnd } from "../abi/access";
import { ALIVE, GROUP, HIDDEN, RIGGED } from "../abi/constants";
import { hierarchy, is3d, shared } from "../abi/layout";
import { anyCollapsed } from "../derive/singular";
import { add, lowHalves, sub } from "../math/lanes";
import { originOf, worldOf } from "../math/matrices";
import { PAIR_BYTES, sortPairs } from "../math/sort";
import { measure } from "./bounds";
import { spanOf } from "./spans";
import { partsRadius } from "./spheres";

/** An entry is a box and then its node. A box here is minX, minY, −maxX and −maxY. */
const ENTRY_BYTES = 20;
/** A split leaves at least this much on each side, which bounds the number of cells. */
const LEAST_BYTES: usize = 8 * ENTRY_BYTES;
const LEAF_BYTES: usize = 3 * LEAST_BYTES;
const CELL_BYTES = 32;


@unmanaged
class Cell {
  box: v128;
  start: usize;
  end: usize;
  /** The first of its two halves, or 0. */
  halves: usize;
}

/** A query doubles the slots that have been entered, within these limits. The first costs a scan little. */
const LEAST_ENTERED = 512;
const MOST_ENTERED = 32768;
/** The hierarchy beats a scan while no more than about one slot in this many is found. */
const SMALL_SHARE = 16;

/** The slots below this have been entered. */
let entered = 0;
let entriesEnd: usize = 0;
let cellsEnd: usize = 0;


@inline
function withHighNegated(box: v128): v128 {
  return v128.shuffle<f64>(box, f32x4.neg(box), 0, 3);
}

function addCell(start: usize, end: usize): void {
  const cell = changetype<Cell>(cellsEnd);
  cellsEnd += CELL_BYTES;
  cell.start = start;
  cell.end = end;
  cell.halves = 0;
  let box = f32x4.splat(Infinity);
  for (; start < end; start += ENTRY_BYTES) box = f32x4.pmin(box, v128.load(start));
  cell.box = box;
}

/** Follows an edit. */
export function emptyHierarchy(): void {
  entered = 0;
  entriesEnd = hierarchy.entries;
}

/** Enters more slots of a clean scene, and makes one cell of all. Returns the first slot that is left. */
export function enterSlots(): i32 {
  if (entered == slotEnd()) return entered;
  const end = min(entered + min(max(entered, LEAST_ENTERED), MOST_ENTERED), slotEnd());
  for (let node = entered; node < end; node++) {
    if (!hasFlag(node, ALIVE) || hasDrawFlag(node, HIDDEN)) continue;
    const hasArea = measure(worldOf(node), node);
    if (!hasArea && !hasDrawFlag(node, RIGGED)) continue;
    let box = withHighNegated(v128.load(shared.box));
    if (hasDrawFlag(node, RIGGED)) {
      const origin = originOf(worldOf(node), is3d);
      const radius = f32x4.splat(partsRadius(node, worldOf(node)));
      const parts = withHighNegated(lowHalves(sub(origin, radius), add(origin, radius)));
      box = hasArea ? f32x4.pmin(box, parts) : parts;
    }
    v128.store(entriesEnd, box);
    store<i32>(entriesEnd, node, 16);
    entriesEnd += ENTRY_BYTES;
  }
  cellsEnd = hierarchy.cells;
  addCell(hierarchy.entries, entriesEnd);
  if (end == slotEnd()) {
    // These fill two more caches, which spare each later query a sort and a check of each hit for area.
    spanOf(0);
    anyCollapsed();
  }
  return (entered = end);
}

/** Parts a cell's entries along its longer side, at the median of three of them. */
function split(cell: Cell): void {
  const start = cell.start;
  const end = cell.end;
  const box = changetype<usize>(cell);
  const axis = <i32>(getFloat(box, 1) + getFloat(box, 3) < getFloat(box, 0) + getFloat(box, 2));
  const quarter = ((end - start) / (4 * ENTRY_BYTES)) * ENTRY_BYTES;
  const a = getFloat(start + quarter, axis);
  const b = getFloat(start + 2 * quarter, axis);
  const pivot = max(min(a, b), min(max(a, b), getFloat(start + 3 * quarter, axis)));
  let middle = start;
  for (let entry = start; entry < end; entry += ENTRY_BYTES) {
    const isBelow = <i32>(getFloat(entry, axis) < pivot);
    const moving = v128.load(entry);
    const node = load<i32>(entry, 16);
    v128.store(entry, v128.load(middle));
    store<i32>(entry, load<i32>(middle, 16), 16);
    v128.store(middle, moving);
    store<i32>(middle, node, 16);
    middle += isBelow * ENTRY_BYTES;
  }
  if (middle < start + LEAST_BYTES || middle > end - LEAST_BYTES) middle = start + 2 * quarter;
  cell.halves = cellsEnd;
  addCell(start, middle);
  addCell(middle, end);
}

/**
 * Lists in `shared.list`, ascending, the entered nodes whose boxes meet the RECT_VIEW. Returns how many, or −1
 * for so many that a scan is quicker.
 */
export function searchHierarchy(stack: usize): i32 {
  // A box meets the view if each of its numbers is at most the one here.
  const view = v128.load(shared.view);
  const most = withHighNegated(v128.shuffle<f64>(view, view, 1, 0));
  const pairs = shared.pairs;
  const limit = pairs + (GROUP + slotEnd() / SMALL_SHARE) * PAIR_BYTES;
  let found = pairs;
  store<usize>(stack, hierarchy.cells);
  for (let top = stack + 4; top > stack;) {
    const cell = load<Cell>((top -= 4));
    const halves = cell.halves;
    if (halves) {
      store<usize>(top, halves);
      top += (<i32>i32x4.all_true(f32x4.le(v128.load(halves), most))) << 2;
      store<usize>(top, halves + CELL_BYTES);
      top += (<i32>i32x4.all_true(f32x4.le(v128.load(halves, CELL_BYTES), most))) << 2;
      continue;
    }
    for (let entry = cell.start, end = cell.end; entry < end; entry += ENTRY_BYTES) {
      store<i32>(found, load<i32>(entry, 16), 4);
      found += <i32>i32x4.all_true(f32x4.le(v128.load(entry), most)) * PAIR_BYTES;
      if (found > limit) return -1;
    }
    // Entering more slots would undo a split.
    if (cell.end - cell.start > LEAF_BYTES && entered == slotEnd()) split(cell);
  }
  sortPairs(pairs, found);
  const count = <i32>(found - pairs) / PAIR_BYTES;
  for (let i = 0; i < count; i++) setInt(shared.list, i, getInt(pairs, 2 * i + 1));
  return count;
}
