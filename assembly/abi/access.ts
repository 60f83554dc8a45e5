// Reading and writing the entries of a column, or of any array, that starts at `base`.

import { FEATURES, SLOT_END } from "./constants";
import { column, scratch } from "./layout";


@inline
export function getByte(base: usize, index: i32): i32 {
  return load<u8>(base + index);
}


@inline
export function setByte(base: usize, index: i32, value: i32): void {
  store<u8>(base + index, value);
}


@inline
export function getInt(base: usize, index: i32): i32 {
  return load<i32>(base + (index << 2));
}


@inline
export function setInt(base: usize, index: i32, value: i32): void {
  store<i32>(base + (index << 2), value);
}

/** Writes only what differs, so that a page of defaults does not become resident. */
@inline
export function changeInt(base: usize, index: i32, value: i32): void {
  if (getInt(base, index) != value) setInt(base, index, value);
}


@inline
export function getFloat(base: usize, index: i32): f32 {
  return load<f32>(base + (index << 2));
}


@inline
export function setFloat(base: usize, index: i32, value: f32): void {
  store<f32>(base + (index << 2), value);
}

/** One float from each of the four slots from `first + ahead`. A constant `ahead` is free. */
@inline
export function getLanes(base: usize, first: i32, ahead: i32 = 0): v128 {
  return v128.load(base + (first << 2) + (ahead << 2));
}


@inline
export function setLanes(base: usize, first: i32, lanes: v128): void {
  v128.store(base + (first << 2), lanes);
}

/** One slot's float in every lane. */
@inline
export function getSplat(base: usize, index: i32): v128 {
  return v128.load32_splat(base + (index << 2));
}

/**
 * A value to keep in a register through a loop. V8 works out anything else again where it is used, an
 * imported global included, unless that place comes before every exit of the loop. It never moves a load.
 */
@inline
export function held<T>(value: T): T {
  store<T>(scratch.lanes, value);
  return load<T>(scratch.lanes);
}

/** One float from each of any four slots. */
@inline
export function gather(base: usize, n0: i32, n1: i32, n2: i32, n3: i32): v128 {
  let lanes = v128.load32_zero(base + (n0 << 2));
  lanes = v128.load32_lane(base + (n1 << 2), lanes, 1);
  lanes = v128.load32_lane(base + (n2 << 2), lanes, 2);
  return v128.load32_lane(base + (n3 << 2), lanes, 3);
}

/** The same for the first four entries of a list. */
@inline
export function gatherListed(base: usize, list: usize): v128 {
  return gather(base, getInt(list, 0), getInt(list, 1), getInt(list, 2), getInt(list, 3));
}

/** `gather` for a byte column. */
@inline
export function gatherBytes(base: usize, n0: i32, n1: i32, n2: i32, n3: i32): v128 {
  const low = v128.load8_lane(base + n1, v128.load8_lane(base + n0, i32x4.splat(0), 0), 4);
  return v128.load8_lane(base + n3, v128.load8_lane(base + n2, low, 8), 12);
}


@inline
export function getState(entry: i32): i32 {
  return getInt(column.state, entry);
}


@inline
export function setState(entry: i32, value: i32): void {
  setInt(column.state, entry, value);
}


@inline
export function uses(features: i32): bool {
  return (getState(FEATURES) & features) != 0;
}


@inline
export function slotEnd(): i32 {
  return getState(SLOT_END);
}


@inline
export function parentOf(node: i32): i32 {
  return getInt(column.parent, node);
}

/** Whether the node has any of these bits of `flags`. Slot −1 has none. */
@inline
export function hasFlag(node: i32, flags: i32): bool {
  return (getByte(column.flags, node) & flags) != 0;
}


@inline
export function hasDrawFlag(node: i32, flags: i32): bool {
  return (getByte(column.drawFlags, node) & flags) != 0;
}
