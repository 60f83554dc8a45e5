// The stage of a pack that follows the ordered list: it expands each rigged entry into its parts' quads.
//
// A stretch of entries is staged at a time, in room that stays in the cache. Each rigged entry gets room
// for all of its quads, and joins a batch of its rig, which runs once it is full. Then the staged quads
// and the plain entries are copied to the results, in order.
//
// For n quads, the stage has: those quads; the address of each; two words for each entry; room for sorting.

import { getInt, getLanes, getSplat } from "../abi/access";
import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { CONSECUTIVE, zipHigh, zipLow } from "../math/lanes";
import { colorOffset } from "./quads";
import { valuesOf } from "./records";
import { fillLane, runPlan } from "./steps";

// prettier-ignore
const LOW_BYTES = memory.data<i8>([
  0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
], 16);

let job: usize = 0;
/** How many quads the results have. */
let total = 0;
/** Where entry 0 would have the start and the end of its staged quads. */
let ends: usize = 0;

function runBatch(rig: usize): void {
  const count = load<i32>(rig, R.RIG_FILLED);
  let space = load<usize>(rig, R.RIG_SPACE);
  runPlan(job, load<usize>(rig, R.RIG_PLAN), space, count);
  const bounds = ends;
  for (let i = 0; i < count; i += 4, space += load<u32>(rig, R.RIG_BLOCK_BYTES)) {
    const starts = v128.load(space, R.SPACE_STARTS);
    const low = zipLow(starts, v128.load(space, R.SPACE_CURSORS));
    const high = zipHigh(starts, v128.load(space, R.SPACE_CURSORS));
    v128.store64_lane(bounds + (load<i32>(space, R.SPACE_ENTRIES) << 3), low, 0);
    v128.store64_lane(bounds + (load<i32>(space, R.SPACE_ENTRIES + 4) << 3), low, 1);
    v128.store64_lane(bounds + (load<i32>(space, R.SPACE_ENTRIES + 8) << 3), high, 0);
    v128.store64_lane(bounds + (load<i32>(space, R.SPACE_ENTRIES + 12) << 3), high, 1);
  }
  store<i32>(rig, 0, R.RIG_FILLED);
}

/** Copies up to a vector more than it is asked to. */
function copy(to: usize, from: usize, size: i32): void {
  for (let i = 0; i < size; i += 16) v128.store(to + i, v128.load(from + i));
}

/** Gives a result the field at `offset` of each staged quad in a list. */
function gather(out: usize, size: i32, list: usize, end: usize, offset: i32): void {
  if (!out) return;
  out += total * size;
  if (size == 24) {
    do {
      const a = load<usize>(list, 0);
      const b = load<usize>(list, 4);
      v128.store(out, v128.load(a));
      store<u64>(out, load<u64>(a, 16), 16);
      v128.store(out, v128.load(b), 24);
      store<u64>(out, load<u64>(b, 16), 40);
      out += 48;
    } while ((list += 8) < end);
  } else if (size == 64) {
    do {
      const quad = load<usize>(list);
      v128.store(out, v128.load(quad, 0), 0);
      v128.store(out, v128.load(quad, 16), 16);
      v128.store(out, v128.load(quad, 32), 32);
      v128.store(out, v128.load(quad, 48), 48);
      out += 64;
    } while ((list += 4) < end);
  } else if (size == 8) {
    do {
      store<u64>(out, load<u64>(load<usize>(list) + offset));
      out += 8;
    } while ((list += 4) < end);
  } else {
    // The low bytes of four words go to the front.
    const picks = v128.load(LOW_BYTES + ((size >> 1) << 4));
    do {
      v128.store(out, i8x16.swizzle(valuesOf(offset, list, 1), picks));
      out += size << 2;
    } while ((list += 16) < end);
  }
}

function writeRigged(first: i32, last: i32, list: usize): void {
  const size = load<i32>(job, R.JOB_QUAD_BYTES);
  const matrixBytes = load<i32>(job, R.JOB_OUT_BYTES);
  const steps = i32x4.mul(v128.load(CONSECUTIVE), i32x4.splat(size));
  const toNodes = load<usize>(job, R.JOB_OUT_NODES) + (total << 2) - list;
  const nodes = load<usize>(job, R.JOB_NODES);
  const bounds = ends;
  const fours = i32x4.splat(size << 2);
  // A count of quads is that of their vectors times this, over 2³².
  const share = (u32.MAX_VALUE as u64) / (size >> 4) + 1;
  let end = list;
  for (let entry = first; entry < last; entry++) {
    const node = v128.load32_splat(nodes + (entry << 2));
    const bytes = load<i32>(bounds + (entry << 3), 4) - load<i32>(bounds + (entry << 3), 0);
    let quads = i32x4.add(v128.load32_splat(bounds + (entry << 3)), steps);
    let to = end;
    end += (<i32>((share * (bytes >> 4)) >> 32)) << 2;
    do {
      v128.store(to, quads);
      v128.store(to + toNodes, node);
      quads = i32x4.add(quads, fours);
    } while ((to += 16) < end);
  }
  if (end == list) return;
  v128.store(end, v128.load32_splat(list));
  let offset = colorOffset(job);
  gather(load<usize>(job, R.JOB_OUT), matrixBytes, list, end, 0);
  gather(load<usize>(job, R.JOB_OUT_WORDS), 4, list, end, offset);
  gather(load<usize>(job, R.JOB_OUT_PARTS), 4, list, end, offset + 4);
  offset += load<bool>(job, R.JOB_STAGES_PARTS) ? 8 : 4;
  let column = load<usize>(job, R.JOB_COLUMNS);
  for (let i = load<i32>(job, R.JOB_COLUMN_COUNT); i--; column += 12) {
    gather(load<usize>(column, 8), load<i32>(column), list, end, offset);
    offset += max(load<i32>(column), 4);
  }
  total += <i32>((end - list) >> 2);
}

/** From the scene's layout to the other. */
function convert(to: usize, from: usize, count: i32): void {
  for (; count--; from += is3d ? 64 : 24, to += is3d ? 24 : 64) {
    for (let axis = 0; axis < 3; axis++) {
      const wide = (axis == 2 ? 3 : axis) << 4;
      if (is3d) store<u64>(to + (axis << 3), load<u64>(from + wide));
      else v128.store(to + wide, v128.load64_zero(from + (axis << 3)));
    }
    if (is3d) continue;
    v128.store(to, f32x4(0, 0, 1, 0), 32);
    store<f32>(to, 1, 60);
  }
}

function writePlain(first: i32, count: i32): void {
  const size = load<i32>(job, R.JOB_OUT_BYTES);
  const own = is3d ? 64 : 24;
  const matrices = load<usize>(job, R.JOB_MATRICES) + first * own;
  if (size == own) copy(load<usize>(job, R.JOB_OUT) + total * size, matrices, count * size);
  else convert(load<usize>(job, R.JOB_OUT) + total * size, matrices, count);
  copy(
    load<usize>(job, R.JOB_OUT_NODES) + (total << 2),
    load<usize>(job, R.JOB_NODES) + (first << 2),
    count << 2,
  );
  const words = load<usize>(job, R.JOB_OUT_WORDS);
  if (words) copy(words + (total << 2), load<usize>(job, R.JOB_WORDS) + (first << 2), count << 2);
  const parts = load<usize>(job, R.JOB_OUT_PARTS);
  for (let i = 0; parts && i < count; i += 4)
    v128.store(parts + ((total + i) << 2), i32x4.splat(0));
  let column = load<usize>(job, R.JOB_COLUMNS);
  for (let i = load<i32>(job, R.JOB_COLUMN_COUNT); i--; column += 12) {
    const bytes = load<i32>(column);
    copy(
      load<usize>(column, 8) + total * bytes,
      load<usize>(column, 4) + first * bytes,
      count * bytes,
    );
  }
  total += count;
}

/** The first entry from `entry` on that is plain if `isRigged`, and rigged if not; or `end`. */
function endOfRun(entry: i32, end: i32, isRigged: bool): i32 {
  const rigs = load<usize>(job, R.JOB_RIGS);
  for (; entry < end; entry += 4) {
    const plain = i32x4.bitmask(i32x4.eq(v128.load(rigs + (entry << 2)), i32x4.splat(0)));
    const others = isRigged ? plain : plain ^ 15;
    if (others) return min(entry + ctz(others), end);
  }
  return end;
}

/** Returns how many quads the results have. Each has room for all, and for two vectors more. */
export function expand(address: usize): i32 {
  job = address;
  total = 0;
  const count = load<i32>(address, R.JOB_COUNT);
  const rigs = load<usize>(address, R.JOB_RIGS);
  const size = load<i32>(address, R.JOB_QUAD_BYTES);
  const room = load<i32>(address, R.JOB_STAGE_QUADS);
  const stage = load<usize>(address, R.JOB_STAGE);
  const list = stage + room * size;
  const bounds = list + (room << 2) + 16;
  store<usize>(address, bounds + (room << 3), R.JOB_SPARE);
  const table = load<usize>(address, R.JOB_PLAN);
  for (let entry = 0, rank = 0; entry < count;) {
    const first = endOfRun(entry, count, false);
    if (first > entry) writePlain(entry, first - entry);
    ends = bounds - (first << 3);
    let listed: usize = 1;
    let cursor = stage;
    const limit = min(count, first + room);
    for (entry = first; entry < limit; entry++) {
      const id = getInt(rigs, entry);
      if (!id) continue;
      const rig = <usize>getInt(table, id);
      const next = cursor + load<i32>(load<usize>(rig, R.RIG_PLAN), R.PLAN_QUADS) * size;
      if (next > list) break;
      const filled = load<i32>(rig, R.RIG_FILLED);
      store<i32>(rig, filled + 1, R.RIG_FILLED);
      if (fillLane(rig, load<usize>(rig, R.RIG_SPACE), filled, entry, rank++, cursor))
        runBatch(rig);
      cursor = next;
      if (load<usize>(rig, R.RIG_NEXT)) continue;
      store<usize>(rig, listed, R.RIG_NEXT);
      listed = rig;
    }
    while (listed != 1) {
      const rig = listed;
      listed = load<usize>(rig, R.RIG_NEXT);
      store<usize>(rig, 0, R.RIG_NEXT);
      if (load<i32>(rig, R.RIG_FILLED)) runBatch(rig);
    }
    for (let start = first, isRigged = true; start < entry; isRigged = !isRigged) {
      const end = endOfRun(start, entry, isRigged);
      if (isRigged) writeRigged(start, end, list);
      else writePlain(start, end - start);
      start = end;
    }
  }
  return total;
}


@inline
function addCount(counts: usize, id: i32, more: i32): void {
  store<i32>(counts + (id << 2), getInt(counts, id) + more);
}

/** Lists the nodes of the rigged entries, and counts them for each rig's number. Returns how many there are. */
export function listRigged(address: usize, out: usize, counts: usize): i32 {
  job = address;
  const count = load<i32>(address, R.JOB_COUNT);
  const rigs = load<usize>(address, R.JOB_RIGS);
  const nodes = load<usize>(address, R.JOB_NODES);
  let next = out;
  for (let entry = 0; (entry = endOfRun(entry, count, false)) < count;) {
    const end = endOfRun(entry, count, true);
    copy(next, nodes + (entry << 2), (end - entry) << 2);
    next += (end - entry) << 2;
    for (; entry < end; entry += 4) {
      const ids = getLanes(rigs, entry);
      if (entry + 4 <= end && !v128.any_true(v128.xor(ids, getSplat(rigs, entry))))
        addCount(counts, getInt(rigs, entry), 4);
      else for (let i = entry; i < min(entry + 4, end); i++) addCount(counts, getInt(rigs, i), 1);
    }
    entry = end;
  }
  return <i32>((next - out) >> 2);
}
