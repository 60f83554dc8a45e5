// The order of a node's quads, where tracks or controls can change it.

import { BY_Y_ASCENDING, BY_Y_DESCENDING } from "../abi/constants";
import { trait } from "../abi/layout";
import * as R from "../abi/rigs";
import { colorOffset } from "./quads";
import { fieldOf, operand } from "./records";


@unmanaged
class Key {
  first: f32;
  second: f32;
  /** Breaks ties. */
  place: i32;
  /** The address of what is being sorted. */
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
 * Gives a part and its children their places in the order of the tree. Operands: the part, its `childOrder`,
 * and for each child, in the order that breaks ties, its record and how many parts its subtree has.
 */
export function arrange(space: usize, step: usize, end: usize, keys: usize): void {
  const order = operand(step, 2);
  const sign: f32 = order == BY_Y_ASCENDING ? 1 : order == BY_Y_DESCENDING ? -1 : 0;
  const count = <i32>((end - step - 12) >> 3);
  for (let lane = space; lane < space + 16; lane += 4) {
    for (let i = 0; i < count; i++) {
      const key = keyAt(keys + (i << 4));
      key.item = step + 8 + (i << 3);
      key.first = load<f32>(fieldOf(lane, key.item, 1), R.Z_INDEX);
      key.second = sign ? sign * load<f32>(fieldOf(lane, key.item, 1), R.Y) : 0;
      key.place = i;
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

/** Sorts each lane's staged quads by `globalZIndex` and then by place. */
export function sortQuads(job: usize, space: usize, keys: usize): void {
  const starts = space + R.SPACE_STARTS;
  const size = load<u32>(job, R.JOB_QUAD_BYTES);
  const color = colorOffset(job);
  for (let lane = 0; lane < 16; lane += 4) {
    const start = load<usize>(starts + lane);
    // The lanes that fill up a short batch repeat the one before.
    if (lane && start == load<usize>(starts + lane - 4)) break;
    const end = load<usize>(space + lane, R.SPACE_CURSORS);
    let next = keys;
    for (let quad = start; quad < end; quad += size, next += 16) {
      const part = space + lane + R.SPACE_PARTS + load<i32>(quad + color, 4) * R.PART_BYTES;
      keyAt(next).first = load<f32>(part, R.GLOBAL_Z);
      keyAt(next).second = 0;
      keyAt(next).place = load<i32>(part, R.PLACE);
      keyAt(next).item = quad - start;
    }
    if (!sort(keys, <i32>((next - keys) >> 4))) continue;
    memory.copy(next, start, end - start);
    for (let quad = start, key = keys; quad < end; quad += size, key += 16)
      for (let i: u32 = 0; i < size; i += 16)
        v128.store(quad + i, v128.load(next + keyAt(key).item + i));
  }
}
