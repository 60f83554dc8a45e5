// The stage of a pack that follows the ordered list: it expands each rigged entry into its parts' quads.
//
// Each rigged entry is given room in the outputs for all of its quads, and joins a batch of its rig, which runs
// once it is full. A quad that is dropped leaves a gap at the end of that room. The gaps are closed after each
// stretch of entries, while those are still in the cache.

import { getInt, getLanes, getSplat, setInt } from "../abi/access";
import { is3d } from "../abi/layout";
import * as R from "../abi/rigs";
import { zipHigh, zipLow } from "../math/lanes";
import { at } from "./records";
import { fillLanes, runPlan } from "./steps";

let job: usize = 0;
/** Where entry 0 would have the start and the end of its gap, and whether the stretch has any. */
let gaps: usize = 0;
let hasGaps = false;

function runBatch(rig: usize, count: i32): void {
  let space = load<usize>(rig, R.RIG_SPACE);
  runPlan(job, load<usize>(rig, R.RIG_PLAN), space, count);
  for (let i = 0; i < count; i += 4, space += load<u32>(rig, R.RIG_BLOCK_BYTES)) {
    const starts = at(space, R.SPACE_CURSORS);
    const ends = i32x4.add(at(space, R.SPACE_STARTS), v128.load32_splat(rig, R.RIG_QUADS));
    if (!v128.any_true(v128.xor(starts, ends))) continue;
    hasGaps = true;
    const low = zipLow(starts, ends);
    const high = zipHigh(starts, ends);
    v128.store64_lane(gaps + (load<i32>(space, R.SPACE_ENTRIES) << 3), low, 0);
    v128.store64_lane(gaps + (load<i32>(space, R.SPACE_ENTRIES + 4) << 3), low, 1);
    v128.store64_lane(gaps + (load<i32>(space, R.SPACE_ENTRIES + 8) << 3), high, 0);
    v128.store64_lane(gaps + (load<i32>(space, R.SPACE_ENTRIES + 12) << 3), high, 1);
  }
}

/** May copy up to two vectors more than it is asked to. `from` may lie within the copy. */
@inline
function copy(to: usize, from: usize, size: i32): void {
  // Leaving the kernel costs more than a short copy.
  if (size > 1024) return memory.copy(to, from, size);
  const end = to + size;
  do {
    const second = v128.load(from, 16);
    v128.store(to, v128.load(from));
    v128.store(to, second, 16);
    from += 32;
  } while ((to += 32) < end);
}

/** Closes the gaps of a stretch of `count` entries, whose quads end at `total`. Returns where they end then. */
function closeGaps(count: i32, total: i32): i32 {
  const first = load<usize>(job, R.JOB_GAPS);
  let last = first;
  for (let gap = first; gap != first + (count << 3); gap += 8) {
    const size = load<i32>(gap, 4) - load<i32>(gap, 0);
    store<u64>(last, load<u64>(gap));
    last += (<i32>(size != 0)) << 3;
  }
  store<i32>(last, total);
  let output = load<usize>(job, R.JOB_OUTPUTS);
  do {
    const size = load<i32>(output, R.OUTPUT_SIZE);
    const values = load<usize>(output, R.OUTPUT_TO);
    total = load<i32>(first);
    for (let gap = first; gap != last; gap += 8) {
      const to = values + total * size;
      const length = load<i32>(gap, 8) - load<i32>(gap, 4);
      // What the copy spills over may be yet to be moved.
      const low = v128.load(to + length * size);
      const high = v128.load(to + length * size, 16);
      copy(to, values + load<i32>(gap, 4) * size, length * size);
      v128.store(to + length * size, low);
      v128.store(to + length * size, high, 16);
      total += length;
    }
  } while ((output += R.OUTPUT_BYTES) != load<usize>(job, R.JOB_OUTPUTS_END));
  memory.fill(first, 0, (count + 1) << 3);
  return total;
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

/** Copies `count` entries from `first` to the quads from `total`. */
function writePlain(first: i32, count: i32, total: i32): void {
  let output = load<usize>(job, R.JOB_OUTPUTS);
  const own = is3d ? 64 : 24;
  if (load<i32>(output, R.OUTPUT_SIZE) != own) {
    const to = load<usize>(output, R.OUTPUT_TO) + total * load<i32>(output, R.OUTPUT_SIZE);
    convert(to, load<usize>(output, R.OUTPUT_FROM) + first * own, count);
    output += R.OUTPUT_BYTES;
  }
  do {
    const size = load<i32>(output, R.OUTPUT_SIZE);
    const from = load<usize>(output, R.OUTPUT_FROM) + first * size;
    copy(load<usize>(output, R.OUTPUT_TO) + total * size, from, count * size);
  } while ((output += R.OUTPUT_BYTES) != load<usize>(job, R.JOB_OUTPUTS_END));
}

/** How many entries from `entry`, but not from `end`, have the same rig or none. */
@inline
function runFrom(rigs: usize, entry: i32, end: i32): i32 {
  const id = getSplat(rigs, entry);
  let next = entry - 3;
  let same: i32;
  do same = i32x4.bitmask(i32x4.eq(getLanes(rigs, (next += 4)), id));
  while (same == 15 && next < end);
  return min(next + ctz(~same), end) - entry;
}

/** Gives `count` entries lanes of their rig's batches, and room from the quad `total`. */
@inline
function enlist(rig: usize, entry: i32, count: i32, rank: i32, total: i32): void {
  const first = load<usize>(rig, R.RIG_SPACE);
  const stride = load<u32>(rig, R.RIG_BLOCK_BYTES);
  const quads = load<i32>(rig, R.RIG_QUADS);
  let filled = load<i32>(rig, R.RIG_FILLED);
  let done = 0;
  do {
    fillLanes(first, stride, filled, entry + done, rank + done, total + done * quads, quads);
    const more = min(count - done, 4 - (filled & 3));
    done += more;
    if ((filled += more) < R.LANES) continue;
    runBatch(rig, filled);
    filled = 0;
  } while (done < count);
  store<i32>(rig, filled, R.RIG_FILLED);
}

/** Returns how many quads the outputs have. Each has room for all, and for two vectors more. */
export function expand(address: usize): i32 {
  job = address;
  const count = load<i32>(address, R.JOB_COUNT);
  const rigs = load<usize>(address, R.JOB_RIGS);
  const table = load<usize>(address, R.JOB_PLAN);
  let total = 0;
  for (let entry = 0, rank = 0; entry < count;) {
    const first = entry;
    const limit = min(count, first + load<i32>(address, R.JOB_STEP));
    gaps = load<usize>(address, R.JOB_GAPS) - (first << 3);
    hasGaps = false;
    let listed: usize = 1;
    do {
      const rig = <usize>getInt(table, getInt(rigs, entry));
      const length = runFrom(rigs, entry, limit);
      if (rig) {
        enlist(rig, entry, length, rank, total);
        rank += length;
        total += length * load<i32>(rig, R.RIG_QUADS);
        if (!load<usize>(rig, R.RIG_NEXT)) {
          store<usize>(rig, listed, R.RIG_NEXT);
          listed = rig;
        }
      } else {
        writePlain(entry, length, total);
        total += length;
      }
      entry += length;
    } while (entry != limit);
    while (listed != 1) {
      const rig = listed;
      listed = load<usize>(rig, R.RIG_NEXT);
      if (load<i32>(rig, R.RIG_FILLED)) runBatch(rig, load<i32>(rig, R.RIG_FILLED));
      store<usize>(rig, 0, R.RIG_NEXT);
      store<i32>(rig, 0, R.RIG_FILLED);
    }
    if (hasGaps) total = closeGaps(limit - first, total);
  }
  return total;
}

/** Lists the nodes of the rigged entries, and counts them for each rig's number. Returns how many there are. */
export function listRigged(address: usize, out: usize, counts: usize): i32 {
  const count = load<i32>(address, R.JOB_COUNT);
  const rigs = load<usize>(address, R.JOB_RIGS);
  const nodes = load<usize>(address, R.JOB_NODES);
  let next = out;
  for (let entry = 0; entry < count;) {
    const id = getInt(rigs, entry);
    const length = runFrom(rigs, entry, count);
    setInt(counts, id, getInt(counts, id) + length);
    if (id) {
      copy(next, nodes + (entry << 2), length << 2);
      next += length << 2;
    }
    entry += length;
  }
  return <i32>((next - out) >> 2);
}
