// Plain work on lists of indices. A list may hold free slots and −1, which are passed over.

import { changeInt, getByte, getFloat, getSplat, setFloat, setInt } from "../abi/access";
import { ALIVE, BLENDED, MOVED } from "../abi/constants";
import { column } from "../abi/layout";
import { markSlot, noteMarks } from "../propagate/marks";

/** Whether every entry is from `least` to `most`. Overwrites up to three entries past the end. */
export function isWithin(list: usize, count: i32, least: i32, most: i32): bool {
  const end = list + (count << 2);
  let low = getSplat(list, 0);
  let high = low;
  for (let entry = end; entry < end + 12; entry += 4) store<i32>(entry, load<i32>(list));
  for (let entry = list; entry < end; entry += 16) {
    low = i32x4.min_s(low, v128.load(entry));
    high = i32x4.max_s(high, v128.load(entry));
  }
  return !v128.any_true(
    v128.or(i32x4.lt_s(low, i32x4.splat(least)), i32x4.gt_s(high, i32x4.splat(most))),
  );
}

/** Writes to an input column. `step` is 4 for one by position in the list, or 0 for one for all. */
export function scatter(base: usize, list: usize, count: i32, values: usize, step: i32): void {
  // An input of a free slot means nothing, so only slot −1 has to be put back.
  for (const end = list + (count << 2); list < end; list += 4, values += step)
    setInt(base, load<i32>(list), load<i32>(values));
  changeInt(base, -1, 0);
}

/** Adds to a coordinate in both poses, and marks the nodes that move. `step` is as for `scatter`. */
export function shift(
  current: usize,
  before: usize,
  list: usize,
  count: i32,
  amounts: usize,
  step: i32,
): void {
  noteMarks(MOVED);
  for (const end = list + (count << 2); list < end; list += 4, amounts += step) {
    const node = load<i32>(list);
    const amount = load<f32>(amounts);
    const flags = getByte(column.flags, node);
    if (!(flags & ALIVE) || amount == 0) continue;
    setFloat(current, node, getFloat(current, node) + amount);
    if (flags & BLENDED) setFloat(before, node, getFloat(before, node) + amount);
    markSlot(node, MOVED);
  }
}

/** Whether each float is within ±`limit`, and so not NaN. */
export function areWithin(values: usize, count: i32, limit: f32): bool {
  const end = values + (count << 2);
  let good = i32x4.splat(-1);
  for (; values + 16 <= end; values += 16) {
    good = v128.and(good, f32x4.le(f32x4.abs(v128.load(values)), f32x4.splat(limit)));
  }
  for (; values < end; values += 4) if (!(abs(load<f32>(values)) <= limit)) return false;
  return i32x4.all_true(good);
}
