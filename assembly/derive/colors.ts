// Tint and alpha, multiplied down the tree. Their views need no marking, so nothing is kept.

import { gatherListed, getInt, getLanes, parentOf, uses } from "../abi/access";
import { clearBits, hasBit } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import { USES_COLORS } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { add, mul, zero } from "../math/lanes";
import { listUnknown } from "../propagate/subtrees";

/** Takes the bytes of 0xRRGGBB to the low ends of the first three lanes. */
const SPREAD = memory.data<i8>([2, -1, -1, -1, 1, -1, -1, -1, 0, -1, -1, -1, -1, -1, -1, -1], 16);
const FULL = memory.data<f32>([255, 255, 255, 1], 16);
/** A half, and a number whose sum with a small whole one has that in its low bits. */
const ROUNDING = memory.data<f32>([0.5, 12582912]);

/** Takes four reds, greens, blues and alphas to four colours. */
const INTERLEAVE = memory.data<i8>([0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15], 16);

/** White and opaque. */
const PLAIN: u64 = 0x3f80000000ffffff;

/** The bits of a node's own alpha and tint. */
@inline
function ownOf(node: i32): u64 {
  return ((<u64>getInt(column.alpha, node)) << 32) | (<u32>getInt(column.tint, node));
}

/** Red, green, blue and alpha, each from 0 to 255 and not rounded, from those of the parent. */
@inline
function colorOf(node: i32, inherited: v128): v128 {
  const tint = i8x16.swizzle(v128.load32_zero(column.tint + (node << 2)), v128.load(SPREAD));
  const own = v128.load32_lane(column.alpha + (node << 2), f32x4.convert_i32x4_s(tint), 3);
  return mul(inherited, f32x4.div(own, v128.load(FULL)));
}

/** Each lane as the nearest integer. Below zero is clamped here, and above 255 by narrowing. */
@inline
function wholeOf(levels: v128): v128 {
  const magic = v128.load32_splat(ROUNDING, 4);
  const whole = f32x4.floor(add(f32x4.pmax(zero(), levels), v128.load32_splat(ROUNDING, 0)));
  return i32x4.sub(add(whole, magic), magic);
}


@inline
function rounded(color: v128): i32 {
  const whole = wholeOf(color);
  const halves = i16x8.narrow_i32x4_s(whole, whole);
  return i32x4.extract_lane(i8x16.narrow_i16x8_u(halves, halves), 0);
}


@inline
function memoOf(node: i32): usize {
  return shared.memos + (node << 4);
}

function beginColors(): void {
  clearBits(claim(shared.known, Holder.Colors));
  v128.store(memoOf(-1), f32x4.splat(255));
}

/** The colour of a node that has children. Those above it are remembered, and each worked out once. */
function inheritedFrom(node: i32): v128 {
  if (node < 0) return v128.load(memoOf(node));
  for (
    let left = hasBit(shared.known, parentOf(node))
      ? 0
      : listUnknown(parentOf(node), Holder.Colors);
    left;
  ) {
    const next = getInt(claimed(shared.work, Holder.Colors), --left);
    v128.store(memoOf(next), colorOf(next, v128.load(memoOf(parentOf(next)))));
  }
  return colorOf(node, v128.load(memoOf(parentOf(node))));
}

/**
 * Writes the colour `word` for the entries from `entry` that have it, and returns where they end. They have
 * the tint and alpha `own`, and are children of `parent` or, if that is PLAIN, of the entry before.
 */
function writeAlike(
  entry: usize,
  end: usize,
  toOut: usize,
  parent: i32,
  own: u64,
  word: i32,
): usize {
  let last = parent;
  do {
    const node = load<i32>(entry);
    const above = parentOf(node);
    if (ownOf(node) != own) break;
    if (above != parent) {
      if (above != last || own != PLAIN) break;
      parent = above;
    }
    last = node;
    store<i32>(entry + toOut, word);
  } while ((entry += 4) != end);
  return entry;
}

/** One channel of four nodes' colours, from their tints and that channel of their parent's. */
@inline
function channelOf(tints: v128, shift: i32, inherited: v128): v128 {
  const levels = f32x4.convert_i32x4_s(i32x4.shr_u(i32x4.shl(tints, 24 - shift), 24));
  return wholeOf(mul(inherited, f32x4.div(levels, v128.load32_splat(FULL))));
}

/** Writes the entries' colours four at a time while they are children of `parent`: a fifth to two fifths off a flat pack. */
function writeSiblings(
  entry: usize,
  end: usize,
  toOut: usize,
  parent: i32,
  inherited: v128,
): usize {
  const red = v128.shuffle<f32>(inherited, inherited, 0, 0, 0, 0);
  const green = v128.shuffle<f32>(inherited, inherited, 1, 1, 1, 1);
  const blue = v128.shuffle<f32>(inherited, inherited, 2, 2, 2, 2);
  const alpha = v128.shuffle<f32>(inherited, inherited, 3, 3, 3, 3);
  // Black with no alpha, to begin with.
  let lastTints = zero();
  let lastAlphas = zero();
  let words = zero();
  for (; entry + 16 <= end; entry += 16) {
    const first = getInt(entry, 0);
    const inRow = getInt(entry, 3) == first + 3;
    const parents = inRow ? getLanes(column.parent, first) : gatherListed(column.parent, entry);
    const tints = inRow ? getLanes(column.tint, first) : gatherListed(column.tint, entry);
    const alphas = inRow ? getLanes(column.alpha, first) : gatherListed(column.alpha, entry);
    if (v128.any_true(v128.xor(parents, i32x4.splat(parent)))) break;
    if (v128.any_true(v128.or(v128.xor(tints, lastTints), v128.xor(alphas, lastAlphas)))) {
      const low = i16x8.narrow_i32x4_s(channelOf(tints, 16, red), channelOf(tints, 8, green));
      const high = i16x8.narrow_i32x4_s(channelOf(tints, 0, blue), wholeOf(mul(alpha, alphas)));
      words = i8x16.swizzle(i8x16.narrow_i16x8_u(low, high), v128.load(INTERLEAVE));
      lastTints = tints;
      lastAlphas = alphas;
    }
    v128.store(entry + toOut, words);
  }
  return entry;
}

/** Writes four bytes for each node of an ascending list: r, g, b and a. */
export function packColors(list: usize, count: i32, out: usize): void {
  if (!count || !uses(USES_COLORS)) return memory.fill(out, 255, count << 2);
  beginColors();
  const toOut = out - list;
  const end = list + (count << 2);
  let parent = -1;
  let inherited = f32x4.splat(255);
  do {
    const node = load<i32>(list);
    if (parentOf(node) != parent) inherited = inheritedFrom((parent = parentOf(node)));
    if (list + 16 <= end && parentOf(getInt(list, 3)) == parent) {
      const start = list;
      if ((list = writeSiblings(list, end, toOut, parent, inherited)) != start) continue;
    }
    const own = ownOf(node);
    const word = rounded(own == PLAIN ? inherited : colorOf(node, inherited));
    list = writeAlike(list, end, toOut, parent, own, word);
  } while (list != end);
}

/** Writes four floats for each node of a list: r, g, b and a, from 0 to 255 and not rounded. */
export function listColors(list: usize, count: i32, out: usize): void {
  const isTinted = uses(USES_COLORS);
  beginColors();
  let parent = -1;
  let inherited = f32x4.splat(255);
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    if (isTinted && parentOf(node) != parent) inherited = inheritedFrom((parent = parentOf(node)));
    v128.store(out + (i << 4), isTinted ? colorOf(node, inherited) : inherited);
  }
}
