// Tint and alpha, multiplied down the tree. Their views need no marking, so nothing is kept.

import { getInt, parentOf, setInt, uses } from "../abi/access";
import { clearBits, hasBit } from "../abi/bits";
import { USES_COLORS } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { add, mul, zero } from "../math/lanes";
import { listUnknown } from "../propagate/subtrees";

/** Takes the bytes of 0xRRGGBB to the low ends of the first three lanes. */
const SPREAD = memory.data<i8>([2, -1, -1, -1, 1, -1, -1, -1, 0, -1, -1, -1, -1, -1, -1, -1], 16);
const FULL = memory.data<f32>([255, 255, 255, 1], 16);
/** A half, and a number whose sum with a small whole one has that in its low bits. */
const ROUNDING = memory.data<f32>([0.5, 12582912]);

const WHITE = 0xffffff;
const OPAQUE = 0x3f800000;


@inline
function isPlain(node: i32): bool {
  return !((getInt(column.tint, node) ^ WHITE) | (getInt(column.alpha, node) ^ OPAQUE));
}

/** Red, green, blue and alpha, each from 0 to 255 and not rounded, from those of the parent. */
@inline
function colorOf(node: i32, inherited: v128): v128 {
  const tint = i8x16.swizzle(v128.load32_zero(column.tint + (node << 2)), v128.load(SPREAD));
  const own = v128.load32_lane(column.alpha + (node << 2), f32x4.convert_i32x4_s(tint), 3);
  return mul(inherited, f32x4.div(own, v128.load(FULL)));
}

/** Too much or too little alpha is clamped. */
@inline
function rounded(color: v128): i32 {
  const magic = v128.load32_splat(ROUNDING, 4);
  const whole = i32x4.sub(
    add(f32x4.floor(add(f32x4.pmax(zero(), color), v128.load32_splat(ROUNDING, 0))), magic),
    magic,
  );
  const halves = i16x8.narrow_i32x4_s(whole, whole);
  return i32x4.extract_lane(i8x16.narrow_i16x8_u(halves, halves), 0);
}


@inline
function memoOf(node: i32): usize {
  return shared.memos + (node << 4);
}

/** Writes four bytes for each node of a list: r, g, b and a. */
export function packColors(list: usize, count: i32, out: usize): void {
  if (!uses(USES_COLORS)) return memory.fill(out, 255, count << 2);
  clearBits(shared.known);
  let inherited = f32x4.splat(255);
  v128.store(memoOf(-1), inherited);
  // Most nodes take their colour, unchanged, from the same parent as the node before, or from that node.
  let word = -1;
  for (let i = 0, parent = -1, twin = -1; i < count; i++) {
    const node = getInt(list, i);
    const above = parentOf(node);
    if (above != parent && above != twin) {
      for (let left = hasBit(shared.known, above) ? 0 : listUnknown(above); left;) {
        const next = getInt(shared.work, --left);
        v128.store(memoOf(next), colorOf(next, v128.load(memoOf(parentOf(next)))));
      }
      inherited = v128.load(memoOf(above));
      word = rounded(inherited);
      twin = above;
    }
    parent = above;
    if (isPlain(node)) {
      setInt(out, i, word);
      twin = node;
    } else {
      setInt(out, i, rounded(colorOf(node, inherited)));
    }
  }
}
