// Creating and destroying nodes in bulk. The wrapper chooses the slots and builds the first instance.

import {
  changeInt,
  getByte,
  getInt,
  hasFlag,
  parentOf,
  setByte,
  setInt,
  uses,
} from "../abi/access";
import { claim, claimed, Holder } from "../abi/claims";
import { ALIVE, MOVED, RELINKED, RESHAPED, USES_NESTING } from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { isBlank } from "../math/bytes";
import { markSlot, noteMarks } from "../propagate/marks";
import { nextInSubtree } from "../propagate/subtrees";
import { attachAll, detach, setParent } from "./links";

const NEW = MOVED | RESHAPED | RELINKED;

/** `memory.copy` leaves the kernel, which costs more than a short copy. */
@inline
function copyShort(out: usize, source: usize, bytes: usize): void {
  if (bytes >= 16) {
    for (let offset: usize = 0; offset < bytes - 16; offset += 16)
      v128.store(out + offset, v128.load(source + offset));
    v128.store(out + bytes - 16, v128.load(source + bytes - 16));
  } else if (bytes >= 4) {
    for (let offset: usize = 0; offset < bytes - 4; offset += 4)
      store<u32>(out + offset, load<u32>(source + offset));
    store<u32>(out + bytes - 4, load<u32>(source + bytes - 4));
  } else {
    for (let offset: usize = 0; offset < bytes; offset++)
      store<u8>(out + offset, load<u8>(source + offset));
  }
}

/** Writes `word` to the entries at `tops`, four at a time, so that their cache misses overlap. */
function spreadWord(base: usize, word: i32, tops: usize, end: usize): void {
  v128.store(end, v128.load32_splat(tops));
  do {
    const n0 = getInt(tops, 0);
    const n1 = getInt(tops, 1);
    const n2 = getInt(tops, 2);
    const n3 = getInt(tops, 3);
    if (!word && !(getInt(base, n0) | getInt(base, n1) | getInt(base, n2) | getInt(base, n3)))
      continue;
    setInt(base, n0, word);
    setInt(base, n1, word);
    setInt(base, n2, word);
    setInt(base, n3, word);
  } while ((tops += 16) < end);
}

/**
 * Copies one column's entries for the `size` slots from the first of `tops` to those from the others.
 * It writes no zeros over zeros, which would make the pages of an unused column resident. It may
 * overwrite four entries past the end of `tops`.
 */
export function copyToInstances(
  base: usize,
  slotBytes: i32,
  size: i32,
  tops: usize,
  count: i32,
): void {
  const bytes = slotBytes * size;
  const source = base + getInt(tops, 0) * slotBytes;
  if (size == 1 && slotBytes == 4)
    return spreadWord(base, load<i32>(source), tops, tops + (count << 2));
  if (bytes == 1) {
    const byte = load<u8>(source);
    for (let i = 1; i < count; i++) {
      if (byte | getByte(base, getInt(tops, i))) setByte(base, getInt(tops, i), byte);
    }
    return;
  }
  const spares = isBlank(source, bytes);
  for (let i = 1; i < count; i++) {
    const out = base + getInt(tops, i) * slotBytes;
    if (!spares || !isBlank(out, bytes)) copyShort(out, source, bytes);
  }
}


@inline
function copyLink(links: usize, node: i32, shift: i32): void {
  const link = getInt(links, node);
  setInt(links, node + shift, link ? link + shift : 0);
}

/**
 * Gives the instances whose tops are in `list` the links of the first, and puts them all under `parent`.
 * Each has `size` slots, of which `lead` come before its top.
 */
export function linkInstances(size: i32, lead: i32, count: i32, parent: i32): void {
  const tops = shared.list;
  const source = getInt(tops, 0);
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    const shift = top - source;
    markSlot(top, NEW);
    if (size == 1) continue;
    copyLink(column.firstChild, source, shift);
    setInt(column.childCount, top, getInt(column.childCount, source));
    for (let node = source - lead; node < source - lead + size; node++) {
      if (node == source) continue;
      setParent(node + shift, parentOf(node) + shift);
      copyLink(column.firstChild, node, shift);
      copyLink(column.nextSibling, node, shift);
      copyLink(column.previousSibling, node, shift);
      setInt(column.childCount, node + shift, getInt(column.childCount, node));
      markSlot(node + shift, NEW);
    }
  }
  attachAll(tops, count, parent);
  noteMarks(NEW);
}

/** A free slot has no flags, links, children or span. Creating a node relies on that. */
@inline
function vacate(node: i32): void {
  setParent(node, -1);
  if (getInt(column.firstChild, node)) {
    setInt(column.firstChild, node, 0);
    setInt(column.childCount, node, 0);
  }
  changeInt(column.span, node, 0);
  setInt(column.nextSibling, node, 0);
  setInt(column.generation, node, getInt(column.generation, node) + 1);
  markSlot(node, RELINKED);
}

/** Destroys the subtrees of the live nodes in `list`. Lists the freed slots in `work`; returns how many. */
export function destroyListed(count: i32): i32 {
  const list = shared.list;
  // In a loop this short the cache misses overlap, where the one below would wait for each in turn.
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    sum +=
      parentOf(node) +
      getInt(column.nextSibling, node) +
      getInt(column.previousSibling, node) +
      getInt(column.generation, node) +
      getInt(column.firstChild, node) +
      getByte(column.flags, node);
  }
  store<i32>(scratch.lanes, sum);

  let freed = 0;
  for (let i = 0; i < count; i++) {
    const top = getInt(list, i);
    if (!hasFlag(top, ALIVE)) continue;
    assert(top > 0, "destroying the root");
    detach(top);
    let node = top;
    do {
      setInt(claim(shared.work, Holder.Result), freed++, node);
      setByte(column.flags, node, 0);
    } while ((node = nextInSubtree(getInt(column.firstChild, node), node, top)));
  }
  for (let i = 0; i < freed; i++) vacate(getInt(claimed(shared.work, Holder.Result), i));
  if (freed) noteMarks(RELINKED);
  return freed;
}

/**
 * Whether a slot still holds entry `offset`, which is not 0, of an instance whose top lives and is known to
 * have had one. `member` holds an instance's size at its top, and minus the offset at the others. Another
 * instance cannot put the same offset in the same slot while this top lives.
 */
@inline
export function isMemberAt(slot: i32, offset: i32): bool {
  if (!hasFlag(slot, ALIVE)) return false;
  return getInt(column.member, slot) == -offset || isNestedIn(slot, slot - offset);
}

/**
 * Whether a node belongs to an instance that was made as a part of the one at `top`. `nested` holds, at
 * the top of such an instance, its offset in the one that encloses it.
 */
function isNestedIn(node: i32, top: i32): bool {
  if (!uses(USES_NESTING)) return false;
  node += min(getInt(column.member, node), 0);
  while (node > top && hasFlag(node, ALIVE) && getInt(column.nested, node) > 0)
    node -= getInt(column.nested, node);
  return node == top;
}

/** Replaces each top in `list` with its entry `offset`, or with −1 if either is gone. */
export function replaceWithMembers(count: i32, offset: i32): void {
  for (let i = 0; i < count; i++) {
    const top = getInt(shared.list, i);
    const exists = hasFlag(top, ALIVE) && (!offset || isMemberAt(top + offset, offset));
    setInt(shared.list, i, exists ? top + offset : -1);
  }
}
