// The usual case of look.ts, four at a time: plain 2D nodes under plainly regular parents. towards.ts
// takes several times as long for each.

import { gather, gatherBytes, getInt, getSplat, parentOf } from "../abi/access";
import { ALIVE, BLENDED, GROUP, TICK_REST } from "../abi/constants";
import { column, previous } from "../abi/layout";
import { SPECIAL_FLAGS } from "../local/flat";
import { isBetweenTicks, positionBetween } from "../local/ticks";
import {
  add,
  cross,
  dot,
  highHalves,
  lanesHaving,
  lowHalves,
  mul,
  sub,
  zero,
  zipPairs,
} from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { INHERITS_PART } from "../propagate/compose";
import { NOISE, PLAINLY_REGULAR } from "./frame";

/** The last three are the squared sizes that leave float32 room to spare, and a sign bit. */
const CONSTANTS = memory.data<f32>([PLAINLY_REGULAR, 4 * NOISE * NOISE, 1e-30, 1e30, -0.0]);

/** Writes the directions that four nodes' x axes must take: x to `out`, and y a group of floats later. */
@inline
export function findDirections(
  list: usize,
  points: usize,
  step: i32,
  axis: usize,
  out: usize,
): void {
  const alongY = load<f32>(axis) == 0;
  const n0 = getInt(list, 0);
  const n1 = getInt(list, 1);
  const n2 = getInt(list, 2);
  const n3 = getInt(list, 3);
  let x = gather(column.x, n0, n1, n2, n3);
  let y = gather(column.y, n0, n1, n2, n3);
  const flags = gatherBytes(column.flags, n0, n1, n2, n3);
  if (isBetweenTicks() && i32x4.bitmask(lanesHaving(flags, BLENDED))) {
    const rests = v128.and(getSplat(column.state, TICK_REST), lanesHaving(flags, BLENDED));
    x = positionBetween(x, gather(previous.x, n0, n1, n2, n3), rests);
    y = positionBetween(y, gather(previous.y, n0, n1, n2, n3), rests);
  }
  const skews = v128.or(gather(column.skewX, n0, n1, n2, n3), gather(column.skewY, n0, n1, n2, n3));
  // Adding 0 makes a scale of −0 count as positive.
  const scale = add(gather(alongY ? column.scaleY : column.scaleX, n0, n1, n2, n3), zero());

  const m0 = matrixAt(column.world, parentOf(n0), false);
  const m1 = matrixAt(column.world, parentOf(n1), false);
  const m2 = matrixAt(column.world, parentOf(n2), false);
  const m3 = matrixAt(column.world, parentOf(n3), false);
  const a = lowHalves(zipPairs(m0, m1), zipPairs(m2, m3));
  const b = highHalves(zipPairs(m0, m1), zipPairs(m2, m3));
  const c = lowHalves(zipPairs(m0 + 8, m1 + 8), zipPairs(m2 + 8, m3 + 8));
  const d = highHalves(zipPairs(m0 + 8, m1 + 8), zipPairs(m2 + 8, m3 + 8));
  const originX = lowHalves(zipPairs(m0 + 16, m1 + 16), zipPairs(m2 + 16, m3 + 16));
  const originY = highHalves(zipPairs(m0 + 16, m1 + 16), zipPairs(m2 + 16, m3 + 16));
  const near = zipPairs(points, points + step);
  const far = zipPairs(points + 2 * step, points + 3 * step);
  let wayX = sub(lowHalves(near, far), originX);
  let wayY = sub(highHalves(near, far), originY);
  wayX = sub(wayX, dot(a, x, c, y));
  wayY = sub(wayY, dot(b, x, d, y));

  const area = cross(a, d, b, c);
  const squares = add(dot(a, a, b, b), dot(c, c, d, d));
  // This overstates the square of the noise in towards.ts, which has the last word on a near target.
  const sizes = add(mul(squares, dot(x, x, y, y)), dot(originX, originX, originY, originY));
  const distance = dot(wayX, wayX, wayY, wayY);
  const reach = mul(distance, squares);
  const kinds = v128.and(flags, i32x4.splat(ALIVE | INHERITS_PART | SPECIAL_FLAGS));
  let isPlain = v128.and(i32x4.eq(skews, zero()), i32x4.eq(kinds, i32x4.splat(ALIVE)));
  isPlain = v128.and(isPlain, f32x4.gt(f32x4.abs(area), mul(squares, getSplat(CONSTANTS, 0))));
  isPlain = v128.and(isPlain, f32x4.gt(distance, mul(sizes, getSplat(CONSTANTS, 1))));
  isPlain = v128.and(isPlain, f32x4.gt(reach, getSplat(CONSTANTS, 2)));
  isPlain = v128.and(isPlain, f32x4.lt(reach, getSplat(CONSTANTS, 3)));

  // Each number of a negative axis has its sign, the zeros too.
  const flips = v128.and(
    v128.xor(v128.xor(area, scale), getSplat(axis, 0)),
    getSplat(CONSTANTS, 4),
  );
  const forward = v128.xor(cross(d, wayX, c, wayY), flips);
  const aside = v128.xor(cross(a, wayY, b, wayX), flips);
  // All ones is a NaN, which says that the node is not plain.
  v128.store(out, v128.or(alongY ? aside : forward, v128.not(isPlain)));
  v128.store(out, alongY ? f32x4.neg(forward) : aside, GROUP * 4);
}
