// Reading the inputs of some runs of one band (see runs.ts) into a row of abi/fours.ts's records.
//
// Four runs go side by side, so that a record has the same member of each. The records of all the tops
// come first, then those of the second members, and so on. So each has its parents in earlier ones.

import { gatherListed, getFour, getInt, getSplat, held, setFour } from "../abi/access";
import { FOUR_BYTES } from "../abi/constants";
import { ABOVE_RUNS, Four } from "../abi/fours";
import { column, scratch } from "../abi/layout";
import { CONSECUTIVE, storeLanes, zero } from "../math/lanes";

/** The end of the row's tops in `scratch.batch`. */
let topsEnd: usize = 0;
/** The bytes from a record to that of the next member, and of the whole row. */
let stride = 0;
let rowBytes = 0;
/** Whether the runs are single nodes in consecutive slots. */
let areAdjacent = false;

/** Reads four members of each run, or with the constant `isHalf` two. */
@inline
function readMembers(base: usize, out: usize, isHalf: bool): void {
  const step = stride;
  const end = topsEnd;
  let tops = scratch.batch;
  do {
    const a = v128.load(base + (getInt(tops, 0) << 2));
    const b = v128.load(base + (getInt(tops, 1) << 2));
    const c = v128.load(base + (getInt(tops, 2) << 2));
    const d = v128.load(base + (getInt(tops, 3) << 2));
    storeLanes(out, step, a, b, c, d, isHalf);
    out += FOUR_BYTES;
  } while ((tops += 16) != end);
}

/** It may write the records of one member too many. */
function readColumn(base: usize, field: usize): void {
  let out = scratch.fours + field;
  let left = rowBytes;
  for (; left > 2 * stride; left -= 4 * stride) {
    readMembers(base, out, false);
    base += 16;
    out += 4 * stride;
  }
  if (left > stride) return readMembers(base, out, true);
  if (left <= 0) return;
  const end = out + left;
  let tops = scratch.batch;
  if (areAdjacent) {
    base += getInt(tops, 0) << 2;
    do {
      v128.store(out, v128.load(base));
      base += 16;
    } while ((out += FOUR_BYTES) != end);
    return;
  }
  do {
    v128.store(out, gatherListed(base, tops));
    tops += 16;
  } while ((out += FOUR_BYTES) != end);
}

/** Gives the records their nodes and flags, and turns their parents' slots into addresses. */
function linkRow(): void {
  const flagColumn = held(column.flags);
  const step = held(stride);
  const steps = i32x4.splat(step);
  const above = i32x4.splat(<i32>Four.at(ABOVE_RUNS).address);
  const end = held(scratch.fours + rowBytes);
  let top = Four.at(0);
  let tops = scratch.batch;
  do {
    let nodes = v128.load(tops);
    // The address of the record of a member, less `step` for each of its slot.
    const origins = i32x4.sub(i32x4.splat(<i32>top.address), i32x4.mul(nodes, steps));
    let four = top;
    let flags = zero();
    let member = 0;
    do {
      // The bytes above a node's flags are those of the next three.
      flags = i32x4.shr_u(flags, 8);
      if (!(member & 3)) flags = gatherUnaligned(flagColumn + member, tops);
      four.flags = flags;
      four.nodes = nodes;
      four.parents = i32x4.add(origins, i32x4.mul(four.parents, steps));
      nodes = i32x4.sub(nodes, i32x4.splat(-1));
      member++;
    } while ((four = changetype<Four>(four.address + step)).address < end);
    top.parents = above;
    top = top.after();
  } while ((tops += 16) != topsEnd);
}

/** Four bytes from each of four listed slots. */
@inline
function gatherUnaligned(base: usize, list: usize): v128 {
  const low = v128.load32_lane(base + getInt(list, 1), v128.load32_zero(base + getInt(list, 0)), 1);
  return v128.load32_lane(
    base + getInt(list, 3),
    v128.load32_lane(base + getInt(list, 2), low, 2),
    3,
  );
}

/** Reads the `count` runs that are listed at `tops`. The last is repeated to fill its records. Returns the row's end. */
export function readRow(tops: usize, count: i32, length: i32, colors: bool): Four {
  const width = (count + 3) >> 2;
  const last = getSplat(tops, count - 1);
  let gaps = zero();
  let i = 0;
  do {
    const places = i32x4.add(i32x4.splat(i), v128.load(CONSECUTIVE));
    const four = v128.bitselect(getFour(tops, i), last, i32x4.gt_s(i32x4.splat(count), places));
    setFour(scratch.batch, i, four);
    gaps = v128.or(gaps, v128.xor(i32x4.sub(four, places), getSplat(tops, 0)));
  } while ((i += 4) < count);
  areAdjacent = !v128.any_true(gaps);
  topsEnd = scratch.batch + (width << 4);
  stride = width * FOUR_BYTES;
  rowBytes = length * stride;
  if (length > 1) readColumn(column.parent, offsetof<Four>("parents"));
  readColumn(column.angle, offsetof<Four>("a"));
  readColumn(column.scaleX, offsetof<Four>("c"));
  readColumn(column.scaleY, offsetof<Four>("d"));
  readColumn(column.x, offsetof<Four>("x"));
  readColumn(column.y, offsetof<Four>("y"));
  readColumn(column.skewX, offsetof<Four>("unusual"));
  readColumn(column.skewY, offsetof<Four>("lost"));
  readColumn(column.width, offsetof<Four>("width"));
  readColumn(column.height, offsetof<Four>("height"));
  readColumn(column.anchorX, offsetof<Four>("anchorX"));
  readColumn(column.anchorY, offsetof<Four>("anchorY"));
  if (colors) {
    readColumn(column.tint, offsetof<Four>("red"));
    readColumn(column.alpha, offsetof<Four>("alpha"));
  }
  linkRow();
  return Four.at(length * width);
}
