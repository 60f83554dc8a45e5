// Where things are. src/store/layout.ts decides, and passes every address in as an import.

import { CREATOR } from "./flags";

export declare const is3d: bool;
export declare const convention: i32;

/** The byte address of each column, under the name that src/store/layout.ts explains. */
export declare namespace at {
  const x: usize;
  const y: usize;
  const z: usize;
  const angle: usize;
  const split: usize;
  const rotationX: usize;
  const rotationY: usize;
  const scaleX: usize;
  const scaleY: usize;
  const scaleZ: usize;
  const skewX: usize;
  const skewY: usize;
  const anchorX: usize;
  const anchorY: usize;
  const width: usize;
  const height: usize;
  const additional: usize;
  const local: usize;
  const world: usize;
  const dirty: usize;
  const flags: usize;
  const round: usize;
  const queue: usize;
  const parent: usize;
  const firstChild: usize;
  const nextSibling: usize;
  const previousSibling: usize;
  const childCount: usize;
  const zIndex: usize;
  const arrival: usize;
  const firstDrawn: usize;
  const nextDrawn: usize;
  const order: usize;
  const pending: usize;
  const pendingGroups: usize;
  const reported: usize;
  const reportedGroups: usize;
  const counters: usize;
  const work: usize;
  const plans: usize;
  const planned: usize;
  const pairs: usize;
  const sparePairs: usize;
  const histograms: usize;
  const matrix: usize;
  const box: usize;
  const chunk: usize;
}

export const AFFINE_BYTES = 24;
export const MAT4_BYTES = 64;


@inline
export function matrixBytes(): i32 {
  return is3d ? MAT4_BYTES : AFFINE_BYTES;
}

/** Whether a matrix starts at the content's bottom-left corner, as against at the anchor. */
@inline
export function startsAtCorner(): bool {
  return convention != CREATOR;
}


@inline
export function getByte(column: usize, index: i32): i32 {
  return load<u8>(column + index);
}


@inline
export function setByte(column: usize, index: i32, value: i32): void {
  store<u8>(column + index, value);
}


@inline
export function getInt(column: usize, index: i32): i32 {
  return load<i32>(column + (index << 2));
}


@inline
export function setInt(column: usize, index: i32, value: i32): void {
  store<i32>(column + (index << 2), value);
}

/** One float from each of the four slots from `first + ahead`. A constant `ahead` is free. */
@inline
export function getFour(column: usize, first: i32, ahead: i32 = 0): v128 {
  return v128.load(column + (first << 2) + (ahead << 2));
}

/** One slot's float in every lane. */
@inline
export function getSplat(column: usize, index: i32): v128 {
  return v128.load32_splat(column + (index << 2));
}
