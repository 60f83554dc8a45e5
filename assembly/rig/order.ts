// The order of a node's quads, where tracks or controls can change it.

import { getByte, getInt } from "../abi/access";
import { BY_ARRIVAL, BY_Y_ASCENDING, BY_Y_DESCENDING, CHILD_ORDER } from "../abi/constants";
import { trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { fieldOf, operand } from "./records";


@unmanaged
class Key {
  first: f32;
  second: f32;
  /** Breaks ties. */
  place: i32;
  /** What is being sorted. */
  item: usize;
}


@inline
function keyAt(address: usize): Key {
  return changetype<Key>(address);
}


@inline
function follows(key: Key, first: f32, second: f32, place: i32): bool {
  if (key.first != first) return key.first > first;
  return key.second != second ? key.second > second : key.place > place;
}

/** Shell's sort. Returns whether anything moved. */
function sort(keys: usize, count: i32): bool {
  let gap = 1;
  while (9 * gap < count) gap = 3 * gap + 1;
  let moved = false;
  for (; gap; gap /= 3) {
    const back = <usize>(gap << 4);
    for (let next = keys + back; next < keys + (count << 4); next += 16) {
      const key = v128.load(next);
      let to = next;
      const first = keyAt(next).first;
      const second = keyAt(next).second;
      const place = keyAt(next).place;
      for (; to >= keys + back && follows(keyAt(to - back), first, second, place); to -= back)
        v128.store(to, v128.load(to - back));
      v128.store(to, key);
      moved = moved || to != next;
    }
  }
  return moved;
}

/**
 * Gives a part and its children their places in the order of the tree. Operands: the part, its `childOrder` or
 * −1 for the node's, and for each child its record, how many parts its subtree has, and when it arrived.
 */
export function arrange(job: usize, space: usize, step: usize, end: usize): void {
  const keys = load<usize>(job, R.JOB_SPARE);
  const count = <i32>(end - step) / 12 - 1;
  for (let lane = space; lane < space + 16; lane += 4) {
    let order = operand(step, 2);
    if (order < 0)
      order = getByte(load<usize>(job, R.JOB_ORDERS), load<i32>(lane, R.SPACE_RANKS)) & CHILD_ORDER;
    const sign: f32 = order == BY_Y_ASCENDING ? 1 : order == BY_Y_DESCENDING ? -1 : 0;
    for (let i = 0; i < count; i++) {
      const key = keyAt(keys + (i << 4));
      key.item = step + 8 + 12 * i;
      key.first = load<f32>(fieldOf(lane, key.item, 1), R.Z_INDEX);
      key.second = sign ? sign * load<f32>(fieldOf(lane, key.item, 1), R.Y) : 0;
      key.place = operand(key.item, order == BY_ARRIVAL ? 3 : 1);
    }
    sort(keys, count);
    const parent = fieldOf(lane, step, 1);
    let place = load<i32>(parent, R.FIRST_PLACE);
    let own = place;
    for (let i = 0; i < count; i++) {
      const key = keyAt(keys + (i << 4));
      const isBehind = trait.drawsNegativeZBehind && key.first < 0;
      const child = fieldOf(lane, key.item, 1);
      store<i32>(child, place + <i32>!isBehind, R.FIRST_PLACE);
      store<i32>(child, place + <i32>!isBehind, R.PLACE);
      place += operand(key.item, 2);
      if (isBehind) own = place;
    }
    store<i32>(parent, own, R.PLACE);
  }
}

/** Puts the values of an output, from that of quad `start`, in the order of the keys. */
function permute(output: usize, start: i32, keys: usize, end: usize): void {
  const size = load<u32>(output, R.OUTPUT_SIZE);
  let to = load<usize>(output, R.OUTPUT_TO) + start * size;
  const bytes = ((end - keys) >> 4) * size;
  for (let i: usize = 0; i < bytes; i += 16) v128.store(end + i, v128.load(to + i));
  for (; keys != end; keys += 16, to += size) {
    const from = end + keyAt(keys).item * size;
    if (size == 4) store<u32>(to, load<u32>(from));
    else if (size == 1) store<u8>(to, load<u8>(from));
    else if (size == 2) store<u16>(to, load<u16>(from));
    else for (let i: u32 = 0; i < size; i += 8) store<u64>(to + i, load<u64>(from + i));
  }
}

/** Sorts each lane's quads by `globalZIndex` and then by place. */
export function sortQuads(job: usize, space: usize): void {
  const keys = load<usize>(job, R.JOB_SPARE);
  const outputs = load<usize>(job, R.JOB_OUTPUTS);
  const offsets = load<usize>(outputs, 2 * R.OUTPUT_BYTES + R.OUTPUT_TO);
  for (let lane = space; lane < space + 16; lane += 4) {
    const start = load<i32>(lane, R.SPACE_STARTS);
    // The lanes that fill up a short batch repeat the one before.
    if (lane != space && start == load<i32>(lane - 4, R.SPACE_STARTS)) break;
    const count = load<i32>(lane, R.SPACE_CURSORS) - start;
    for (let i = 0; i < count; i++) {
      const part = lane + R.SPACE_PARTS + getInt(offsets, start + i) * R.PART_BYTES;
      const key = keyAt(keys + (i << 4));
      key.first = load<f32>(part, R.GLOBAL_Z);
      key.second = 0;
      key.place = load<i32>(part, R.PLACE);
      key.item = i;
    }
    if (!sort(keys, count)) continue;
    for (let each = outputs; each != load<usize>(job, R.JOB_OUTPUTS_END); each += R.OUTPUT_BYTES)
      if (each != outputs + R.OUTPUT_BYTES) permute(each, start, keys, keys + (count << 4));
  }
}
