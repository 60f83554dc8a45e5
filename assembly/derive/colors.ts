// Tint and alpha, multiplied down the tree. Their views need no marking, so nothing is kept.

import { getInt, parentOf, setInt, uses } from "../abi/access";
import { addBit, clearBits, hasBit } from "../abi/bits";
import { USES_COLORS } from "../abi/constants";
import { column, shared } from "../abi/layout";
import { add, mul } from "../math/lanes";
import { listUnknown } from "../propagate/subtrees";

/** Takes the bytes of 0xRRGGBB to the low ends of the first three lanes. */
const SPREAD = memory.data<i8>([2, -1, -1, -1, 1, -1, -1, -1, 0, -1, -1, -1, -1, -1, -1, -1], 16);
const FULL = memory.data<f32>([255, 255, 255, 1], 16);
const HALF = memory.data<f32>([0.5]);

/** Red, green, blue and alpha, each from 0 to 255 and not rounded, from those of the parent. */
@inline
function colorOf(node: i32, parent: i32): v128 {
  const tint = i8x16.swizzle(v128.load32_zero(column.tint + (node << 2)), v128.load(SPREAD));
  const own = v128.load32_lane(column.alpha + (node << 2), f32x4.convert_i32x4_s(tint), 3);
  return mul(v128.load(shared.memos + (parent << 4)), f32x4.div(own, v128.load(FULL)));
}

function computeAncestors(node: i32): void {
  for (let count = listUnknown(node); count;) {
    const next = getInt(shared.work, --count);
    v128.store(shared.memos + (next << 4), colorOf(next, parentOf(next)));
  }
}

/** Writes four bytes for each node of a list: r, g, b and a. */
export function packColors(list: usize, count: i32, out: usize): void {
  if (!uses(USES_COLORS)) return memory.fill(out, 255, count << 2);
  clearBits(shared.known);
  v128.store(shared.memos - 16, f32x4.splat(255));
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    const parent = parentOf(node);
    if (!hasBit(shared.known, parent)) computeAncestors(parent);
    const color = colorOf(node, parent);
    if (getInt(column.firstChild, node)) {
      v128.store(shared.memos + (node << 4), color);
      addBit(shared.known, node);
    }
    const whole = i32x4.trunc_sat_f32x4_s(add(color, v128.load32_splat(HALF)));
    const halves = i16x8.narrow_i32x4_s(whole, whole);
    setInt(out, i, i32x4.extract_lane(i8x16.narrow_i16x8_u(halves, halves), 0));
  }
}
