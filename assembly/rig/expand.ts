// The stage of a pack that follows the ordered list: it expands each rigged entry into its parts' quads.
//
// A stretch of entries is staged at a time, in room that stays in the cache. Each rigged entry gets room
// for all of its quads, and joins a batch of its rig, which runs once it has four. Then the staged quads
// and the plain entries are copied to the results, in order.
//
// For n quads, the stage has: those quads; the address of each; two words for each entry; room for sorting.

import { getInt } from "../abi/access";
import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { CONSECUTIVE } from "../math/lanes";
import { at, put } from "./records";
import { fillLanes, runPlan } from "./steps";

// A batch has the entries, ranks and cursors, as a workspace has; then these.
const BATCH_COUNT = 48;
/** Whether it is in the list of batches to finish, and the next of those. */
const BATCH_IS_LISTED = 52;
const BATCH_NEXT = 56;

let job: usize = 0;
/** How many quads the results have. */
let total = 0;
/** Where entry 0 would have the start and the end of its staged quads. */
let ends: usize = 0;
let spare: usize = 0;


@inline
function planOf(id: i32): usize {
  return <usize>getInt(load<usize>(job, R.JOB_PLAN), id);
}

function runBatch(batch: usize): void {
  const plan = planOf(getInt(load<usize>(job, R.JOB_RIGS), load<i32>(batch, R.SPACE_ENTRIES)));
  const space = load<usize>(load<usize>(plan, R.PLAN_RIG), R.RIG_SPACE);
  put(space, R.SPACE_ENTRIES, at(batch, R.SPACE_ENTRIES));
  put(space, R.SPACE_RANKS, at(batch, R.SPACE_RANKS));
  put(space, R.SPACE_CURSORS, at(batch, R.SPACE_CURSORS));
  runPlan(job, plan, space, batch + R.SPACE_CURSORS, spare);
  for (let lane = 0; lane < 16; lane += 4) {
    const entry = ends + (load<i32>(batch + lane, R.SPACE_ENTRIES) << 3);
    store<i32>(entry, load<i32>(batch + lane, R.SPACE_CURSORS), 0);
    store<i32>(entry, load<i32>(space + lane, R.SPACE_CURSORS), 4);
  }
  store<i32>(batch, 0, BATCH_COUNT);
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
      const quad = load<usize>(list);
      v128.store(out, v128.load(quad));
      store<u64>(out, load<u64>(quad, 16), 16);
      out += 24;
    } while ((list += 4) < end);
  } else if (size == 64) {
    do {
      const quad = load<usize>(list);
      v128.store(out, v128.load(quad, 0), 0);
      v128.store(out, v128.load(quad, 16), 16);
      v128.store(out, v128.load(quad, 32), 32);
      v128.store(out, v128.load(quad, 48), 48);
      out += 64;
    } while ((list += 4) < end);
  } else {
    // Each value's eight bytes go out, and the next overwrites those that are too many.
    do {
      store<u64>(out, load<u64>(load<usize>(list, 0) + offset));
      store<u64>(out + size, load<u64>(load<usize>(list, 4) + offset));
      out += 2 * size;
    } while ((list += 8) < end);
  }
}

function writeRigged(first: i32, last: i32, list: usize): void {
  const size = load<i32>(job, R.JOB_QUAD_BYTES);
  const matrixBytes = load<i32>(job, R.JOB_OUT_BYTES);
  const steps = i32x4.mul(v128.load(CONSECUTIVE), i32x4.splat(size));
  const toNodes = load<usize>(job, R.JOB_OUT_NODES) + (total << 2) - list;
  const nodes = load<usize>(job, R.JOB_NODES);
  const bounds = ends;
  const share = <f32>1 / <f32>size;
  let end = list;
  for (let entry = first; entry < last; entry++) {
    const start = load<i32>(bounds + (entry << 3), 0);
    const stop = load<i32>(bounds + (entry << 3), 4);
    const node = v128.load32_splat(nodes + (entry << 2));
    for (let quad = start, to = end; quad < stop; quad += size << 2, to += 16) {
      v128.store(to, i32x4.add(i32x4.splat(quad), steps));
      v128.store(to + toNodes, node);
    }
    // Adding 2²³ leaves the nearest whole number in the low bits.
    end += (reinterpret<i32>(<f32>(stop - start) * share + 8388608) << 2) & 0x1fffffc;
  }
  if (end == list) return;
  store<usize>(end, load<usize>(list));
  gather(load<usize>(job, R.JOB_OUT), matrixBytes, list, end, 0);
  gather(load<usize>(job, R.JOB_OUT_WORDS), 4, list, end, matrixBytes);
  gather(load<usize>(job, R.JOB_OUT_PARTS), 4, list, end, matrixBytes + 4);
  let offset = (matrixBytes + 23) & ~15;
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

/** Returns how many quads the results have. Each has room for all, and for a vector more. */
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
  spare = bounds + (room << 3);
  for (let entry = 0, rank = 0; entry < count;) {
    const first = endOfRun(entry, count, false);
    if (first > entry) writePlain(entry, first - entry);
    ends = bounds - (first << 3);
    let listed: usize = 0;
    let cursor = stage;
    for (entry = first; entry < min(count, first + room); entry++) {
      const id = getInt(rigs, entry);
      if (!id) continue;
      const bytes = load<i32>(planOf(id), R.PLAN_QUADS) * size;
      if (cursor + bytes > list) break;
      const batch = load<usize>(address, R.JOB_BATCHES) + id * R.BATCH_BYTES;
      const lanes = load<i32>(batch, BATCH_COUNT);
      store<i32>(batch + (lanes << 2), entry, R.SPACE_ENTRIES);
      store<i32>(batch + (lanes << 2), rank++, R.SPACE_RANKS);
      store<usize>(batch + (lanes << 2), cursor, R.SPACE_CURSORS);
      store<i32>(batch, lanes + 1, BATCH_COUNT);
      cursor += bytes;
      if (lanes == 3) runBatch(batch);
      if (load<bool>(batch, BATCH_IS_LISTED)) continue;
      store<bool>(batch, true, BATCH_IS_LISTED);
      store<usize>(batch, listed, BATCH_NEXT);
      listed = batch;
    }
    for (; listed; listed = load<usize>(listed, BATCH_NEXT)) {
      store<bool>(listed, false, BATCH_IS_LISTED);
      if (!load<i32>(listed, BATCH_COUNT)) continue;
      fillLanes(listed, load<i32>(listed, BATCH_COUNT));
      runBatch(listed);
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

/** Lists the nodes of the rigged entries, and counts them for each rig's number. Returns how many there are. */
export function listRigged(address: usize, out: usize, counts: usize): i32 {
  job = address;
  const count = load<i32>(address, R.JOB_COUNT);
  const rigs = load<usize>(address, R.JOB_RIGS);
  const nodes = load<usize>(address, R.JOB_NODES);
  let next = out;
  for (
    let entry = endOfRun(0, count, false);
    entry < count;
    entry = endOfRun(entry, count, false)
  ) {
    const id = getInt(rigs, entry);
    const start = next;
    do {
      store<i32>(next, getInt(nodes, entry));
      next += 4;
    } while (++entry < count && getInt(rigs, entry) == id);
    store<i32>(counts + (id << 2), getInt(counts, id) + <i32>((next - start) >> 2));
  }
  return <i32>((next - out) >> 2);
}
