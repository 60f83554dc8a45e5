// Creating and destroying nodes in bulk. The wrapper chooses the slots and builds the first instance.

import { changeInt, getInt, hasFlag, parentOf, setByte, setInt, uses } from "../abi/access";
import { ALIVE, MOVED, RELINKED, RESHAPED, USES_PREFABS } from "../abi/constants";
import { column, scratch, shared } from "../abi/layout";
import { markSlot, noteMarks } from "../propagate/marks";
import { nextInSubtree } from "../propagate/subtrees";
import { isBlank } from "../snapshot/bytes";
import { attach, detach } from "./links";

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

/** Copies one column's entries for the `size` slots from the first of `tops` to those from the others. */
export function copyToInstances(
  base: usize,
  slotBytes: i32,
  size: i32,
  tops: usize,
  count: i32,
): void {
  const bytes = slotBytes * size;
  const source = base + getInt(tops, 0) * slotBytes;
  // Writing zeros over zeros would make the pages of an unused column resident.
  const spares = isBlank(source, bytes);
  if (bytes == 4) {
    const word = load<i32>(source);
    if (spares) for (let i = 1; i < count; i++) changeInt(base + getInt(tops, i) * slotBytes, 0, 0);
    else for (let i = 1; i < count; i++) store<i32>(base + getInt(tops, i) * slotBytes, word);
    return;
  }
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

/** Gives the other instances the links of the first, and puts them all under `parent`. */
export function linkInstances(size: i32, tops: usize, count: i32, parent: i32): void {
  const source = getInt(tops, 0);
  for (let i = 0; i < count; i++) {
    const top = getInt(tops, i);
    const shift = top - source;
    markSlot(top, NEW);
    if (size == 1) continue;
    copyLink(column.firstChild, source, shift);
    setInt(column.childCount, top, getInt(column.childCount, source));
    for (let node = source + 1; node < source + size; node++) {
      setInt(column.parent, node + shift, parentOf(node) + shift);
      setInt(column.parentView, node + shift, parentOf(node) + shift);
      copyLink(column.firstChild, node, shift);
      copyLink(column.nextSibling, node, shift);
      copyLink(column.previousSibling, node, shift);
      setInt(column.childCount, node + shift, getInt(column.childCount, node));
      markSlot(node + shift, NEW);
    }
  }
  for (let i = 0; i < count; i++) attach(getInt(tops, i), parent);
  noteMarks(NEW);
}

/** A free slot has no flags, links, children or span. Creating a node relies on that. */
@inline
function vacate(node: i32): void {
  setByte(column.flags, node, 0);
  setInt(column.parent, node, -1);
  setInt(column.parentView, node, -1);
  changeInt(column.firstChild, node, 0);
  changeInt(column.childCount, node, 0);
  changeInt(column.span, node, 0);
  setInt(column.nextSibling, node, 0);
  setInt(column.generation, node, getInt(column.generation, node) + 1);
  markSlot(node, RELINKED);
}

/** Destroys the subtrees of a list's live nodes. Lists the freed slots in `work`; returns how many. */
export function destroyListed(list: usize, count: i32): i32 {
  // In a loop this short the cache misses overlap, where the one below would wait for each in turn.
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    sum +=
      parentOf(node) +
      getInt(column.nextSibling, node) +
      getInt(column.previousSibling, node) +
      getInt(column.generation, node);
  }
  store<i32>(scratch.lanes, sum);

  let freed = 0;
  for (let i = 0; i < count; i++) {
    const top = getInt(list, i);
    if (!hasFlag(top, ALIVE)) continue;
    assert(top > 0, "destroying the root");
    detach(top);
    let position = freed;
    let node = top;
    do setInt(shared.work, freed++, node);
    while ((node = nextInSubtree(getInt(column.firstChild, node), node, top)));
    for (; position < freed; position++) vacate(getInt(shared.work, position));
  }
  if (freed) noteMarks(RELINKED);
  return freed;
}

/**
 * Entry `offset` of the instance at `top`, or −1 if it is gone. `member` holds an instance's size at
 * its top, and minus the offset at the others. Another instance cannot put the same offset in the
 * same slot while this top lives.
 */
@inline
export function memberOf(top: i32, offset: i32): i32 {
  if (!hasFlag(top, ALIVE)) return -1;
  if (!offset) return top;
  if (!uses(USES_PREFABS) || offset >= getInt(column.member, top)) return -1;
  return isMemberAt(top + offset, offset) ? top + offset : -1;
}

/** The last step of that, for a live top that is known to have an entry at `offset`, which is not 0. */
@inline
export function isMemberAt(slot: i32, offset: i32): bool {
  return hasFlag(slot, ALIVE) && getInt(column.member, slot) == -offset;
}

/** The first live node of a list that is not the top of an instance of `size` nodes or more, or −1. */
export function findSmallerInstance(list: usize, count: i32, size: i32): i32 {
  for (let i = 0; i < count; i++) {
    const top = getInt(list, i);
    if (hasFlag(top, ALIVE) && getInt(column.member, top) < size) return top;
  }
  return -1;
}

/** Replaces each top of a list with its member. */
export function replaceWithMembers(list: usize, count: i32, offset: i32): void {
  for (let i = 0; i < count; i++) setInt(list, i, memberOf(getInt(list, i), offset));
}
