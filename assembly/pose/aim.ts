// The usual case of look.ts: plain 2D nodes under plainly regular parents, four at a time. Each step
// is a short loop of its own over a group of entries, which lets the processor overlap them.

import {
  gather,
  getByte,
  getFloat,
  getLanes,
  getInt,
  getSplat,
  parentOf,
  setFloat,
  setLanes,
} from "../abi/access";
import {
  ALIVE,
  BLENDED,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  IGNORES_ANCHOR,
  RESHAPED,
  TICK_REST,
} from "../abi/constants";
import { column, previous, scratch } from "../abi/layout";
import { hasFraction, isBetweenTicks } from "../local/ticks";
import { add, cross, dot, highHalves, lowHalves, mul, sub, zero, zipLow } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { directions } from "../math/trig";
import { INHERITS_PART } from "../propagate/compose";
import { markSlot, noteMarks } from "../propagate/marks";
import { NOISE, PLAINLY_REGULAR } from "./frame";

/** The last three are the squared sizes that leave float32 room to spare, and a sign bit. */
const CONSTANTS = memory.data<f32>([PLAINLY_REGULAR, 4 * NOISE * NOISE, 1e-30, 1e30, -0.0]);

const UNUSUAL = INHERITS_PART | IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL;

/** The float pairs at two addresses, as `[first0, second0, first1, second1]`. */
@inline
function zipAt(first: usize, second: usize): v128 {
  return zipLow(v128.load64_zero(first), v128.load64_zero(second));
}

/** Writes the directions that four nodes' x axes must take: x to `out`, and y a group of floats later. */
@inline
function findDirections(
  list: usize,
  points: usize,
  step: i32,
  axis: i32,
  sign: v128,
  out: usize,
): void {
  const n0 = getInt(list, 0);
  const n1 = getInt(list, 1);
  const n2 = getInt(list, 2);
  const n3 = getInt(list, 3);
  let x = gather(column.x, n0, n1, n2, n3);
  let y = gather(column.y, n0, n1, n2, n3);
  if (isBetweenTicks()) {
    const low = getByte(column.flags, n0) | (getByte(column.flags, n1) << 8);
    const flags = low | (getByte(column.flags, n2) << 16) | (getByte(column.flags, n3) << 24);
    const blended = flags & (BLENDED * 0x01010101);
    if (blended) {
      const bytes = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(blended)));
      const lanes = i32x4.ne(bytes, zero());
      const rest = getSplat(column.state, TICK_REST);
      x = sub(x, v128.and(mul(sub(x, gather(previous.x, n0, n1, n2, n3)), rest), lanes));
      y = sub(y, v128.and(mul(sub(y, gather(previous.y, n0, n1, n2, n3)), rest), lanes));
    }
  }
  const skews = v128.or(gather(column.skewX, n0, n1, n2, n3), gather(column.skewY, n0, n1, n2, n3));
  // Adding 0 makes a scale of −0 count as positive.
  const scale = add(gather(axis ? column.scaleY : column.scaleX, n0, n1, n2, n3), zero());

  const m0 = matrixAt(column.world, parentOf(n0), false);
  const m1 = matrixAt(column.world, parentOf(n1), false);
  const m2 = matrixAt(column.world, parentOf(n2), false);
  const m3 = matrixAt(column.world, parentOf(n3), false);
  const a = lowHalves(zipAt(m0, m1), zipAt(m2, m3));
  const b = highHalves(zipAt(m0, m1), zipAt(m2, m3));
  const c = lowHalves(zipAt(m0 + 8, m1 + 8), zipAt(m2 + 8, m3 + 8));
  const d = highHalves(zipAt(m0 + 8, m1 + 8), zipAt(m2 + 8, m3 + 8));
  const originX = lowHalves(zipAt(m0 + 16, m1 + 16), zipAt(m2 + 16, m3 + 16));
  const originY = highHalves(zipAt(m0 + 16, m1 + 16), zipAt(m2 + 16, m3 + 16));
  const near = zipAt(points, points + step);
  const far = zipAt(points + 2 * step, points + 3 * step);
  let wayX = sub(lowHalves(near, far), originX);
  let wayY = sub(highHalves(near, far), originY);
  wayX = sub(wayX, dot(a, x, c, y));
  wayY = sub(wayY, dot(b, x, d, y));

  const area = cross(a, d, b, c);
  const squares = add(dot(a, a, b, b), dot(c, c, d, d));
  // This overstates the square of the noise in look.ts, which has the last word on a near target.
  const sizes = add(mul(squares, dot(x, x, y, y)), dot(originX, originX, originY, originY));
  const distance = dot(wayX, wayX, wayY, wayY);
  const reach = mul(distance, squares);
  let isPlain = i32x4.eq(skews, zero());
  isPlain = v128.and(isPlain, f32x4.gt(f32x4.abs(area), mul(squares, getSplat(CONSTANTS, 0))));
  isPlain = v128.and(isPlain, f32x4.gt(distance, mul(sizes, getSplat(CONSTANTS, 1))));
  isPlain = v128.and(isPlain, f32x4.gt(reach, getSplat(CONSTANTS, 2)));
  isPlain = v128.and(isPlain, f32x4.lt(reach, getSplat(CONSTANTS, 3)));

  const flips = v128.and(v128.xor(v128.xor(area, scale), sign), getSplat(CONSTANTS, 4));
  const forward = v128.xor(cross(d, wayX, c, wayY), flips);
  const aside = v128.xor(cross(a, wayY, b, wayX), flips);
  // All ones is a NaN, which says that the node is not plain.
  v128.store(out, v128.or(axis ? aside : forward, v128.not(isPlain)));
  v128.store(out, axis ? f32x4.neg(forward) : aside, GROUP * 4);
}

/**
 * Turns up to a group of entries, and reads up to three more. Returns a bit for each that it has left
 * alone, because it is out of the ordinary in some way.
 */
export function aimFlat(
  list: usize,
  count: i32,
  points: usize,
  step: i32,
  axis: i32,
  sign: f32,
): u64 {
  const aims = scratch.block;
  for (let i = 0; i < count; i += 4) {
    findDirections(
      list + (i << 2),
      points + i * step,
      step,
      axis,
      f32x4.splat(sign),
      aims + (i << 2),
    );
  }
  for (let i = 0; i < count; i += 4) {
    setLanes(aims, GROUP + i, directions(getLanes(aims, i), getLanes(aims, i, GROUP)));
  }
  const blended = hasFraction() ? BLENDED : 0;
  let left: u64 = 0;
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    const flags = getByte(column.flags, node);
    if ((flags & (ALIVE | UNUSUAL)) != ALIVE || getInt(aims, i) == -1) {
      left |= (<u64>1) << i;
      continue;
    }
    const angle = getFloat(aims + GROUP * 4, i);
    setFloat(column.angle, node, angle);
    if (flags & blended) setFloat(previous.angle, node, angle);
    markSlot(node, RESHAPED);
  }
  noteMarks(RESHAPED);
  return left;
}
