// Turning the nodes of `shared.list` towards points of the world.

import { gather, getByte, getFloat, getInt, getSplat, hasFlag } from "../abi/access";
import {
  ALIVE,
  BLENDED,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  IGNORES_ANCHOR,
  RESHAPED,
  TICK_REST,
} from "../abi/constants";
import { column, is3d, previous, scratch, shared } from "../abi/layout";
import { displayedCoordinate, hasFraction } from "../local/ticks";
import {
  add,
  areFinite,
  cross,
  dot,
  highHalves,
  lowHalves,
  mul,
  sub,
  zero,
  zipHigh,
  zipLow,
} from "../math/lanes";
import { axisOf, originOf } from "../math/matrices";
import { part } from "../math/quaternion";
import { directions } from "../math/trig";
import { dot3, lengthOf } from "../math/vector";
import { inheritedAs, inheritedMatrix } from "../propagate/compose";
import { mark, markSlot, noteMarks } from "../propagate/marks";
import { directionInFrame, enterFrame, NOISE, PLAINLY_REGULAR, SINGULAR } from "./frame";
import { runParentsFirst } from "./order";
import { basis, crossed, times, unit } from "./rotation";
import { drawnAxis, setInput, turn, turnFlat } from "./turn";

// The arguments of `lookAtListed`.
let targets: usize = 0;
let targetStep = 0;
let axisIndex = 0;
let axisSign: f32 = 1;
let up: usize = 0;

/** Where the node's y axis goes if `axis` takes the shortest way to `forward`. */
function unrolled(node: i32, axis: v128, forward: v128): v128 {
  const before = drawnAxis(node, axis);
  const y = crossed(crossed(before, drawnAxis(node, basis(1))), before);
  const halfway = add(before, forward);
  if (lengthOf(halfway) < 1e-3) return f32x4.neg(y);
  return sub(y, times(halfway, (2 * dot3(forward, y)) / dot3(halfway, halfway)));
}

/** Draws the y axis as near `up` as it can be. `way` is in the world, and `noise` is its doubt. */
function aimSolid(node: i32, axis: v128, way: v128, noise: v128): void {
  const forward = directionInFrame(way);
  // The y axis can be drawn anywhere in the plane that has this normal, and is nearest `up` in its shadow.
  const frame = scratch.frame;
  const normal = unit(
    f32x4(
      dot3(part(frame, 0), forward),
      dot3(part(frame, 1), forward),
      dot3(part(frame, 2), forward),
      0,
    ),
  );
  const upward = unit(v128.load(up));
  const shadow = crossed(crossed(normal, upward), normal);
  const aside = f32x4.abs(sub(way, times(upward, dot3(way, upward))));
  const slack = add(noise, f32x4.splat(NOISE * 4 * lengthOf(way)));
  const isUpright = !v128.any_true(f32x4.gt(aside, slack)) || lengthOf(shadow) < NOISE;
  const toward = isUpright ? unrolled(node, axis, forward) : directionInFrame(shadow);
  turn(node, axis, basis(1), forward, toward);
}

/** Any live node, in either space. Returns false under a singular parent. */
function lookOne(node: i32, target: usize): bool {
  if (enterFrame(node) == SINGULAR) return false;
  let x = displayedCoordinate(column.x, previous.x, node);
  let y = displayedCoordinate(column.y, previous.y, node);
  if (hasFlag(node, IGNORES_ANCHOR)) {
    x += getFloat(column.anchorX, node) * getFloat(column.width, node);
    y += getFloat(column.anchorY, node) * getFloat(column.height, node);
  }
  const m = inheritedMatrix(node);
  const alongX = times(axisOf(m, 0, is3d), x);
  const alongY = times(axisOf(m, 1, is3d), y);
  let alongZ = zero();
  if (is3d) alongZ = times(axisOf(m, 2, true), displayedCoordinate(column.z, previous.z, node));
  const origin = originOf(m, is3d);
  const point = is3d ? f32x4.replace_lane(v128.load(target), 3, 1) : v128.load64_zero(target);
  const way = sub(sub(point, origin), add(add(alongX, alongY), alongZ));
  const sizes = add(add(f32x4.abs(alongX), f32x4.abs(alongY)), f32x4.abs(alongZ));
  const noise = times(add(sizes, f32x4.abs(origin)), NOISE);
  if (!areFinite(way) || !v128.any_true(f32x4.gt(f32x4.abs(way), noise))) return true;

  const axis = times(basis(axisIndex), axisSign);
  if (is3d) aimSolid(node, axis, way, noise);
  else turnFlat(node, axis, directionInFrame(way));
  mark(node, RESHAPED);
  return true;
}

function lookSingly(start: i32, end: i32): i32 {
  let skipped = 0;
  for (let i = start; i < end; i++) {
    const node = getInt(shared.list, i);
    if (hasFlag(node, ALIVE) && !lookOne(node, targets + i * targetStep)) skipped++;
  }
  return skipped;
}

/** PLAINLY_REGULAR, 4·NOISE², the squared sizes that leave float32 room to spare, and a sign bit. */
const CONSTANTS = memory.data<f32>([PLAINLY_REGULAR, 4 * NOISE * NOISE, 1e-30, 1e30, -0.0]);


@inline
function constant(position: i32): v128 {
  return getSplat(CONSTANTS, position);
}

/** The same lane, a constant, of the four vectors at an address. */
@inline
function lanesOf(vectors: usize, lane: i32): v128 {
  const low =
    lane < 2
      ? zipLow(part(vectors, 0), part(vectors, 1))
      : zipHigh(part(vectors, 0), part(vectors, 1));
  const high =
    lane < 2
      ? zipLow(part(vectors, 2), part(vectors, 3))
      : zipHigh(part(vectors, 2), part(vectors, 3));
  return lane & 1 ? highHalves(low, high) : lowHalves(low, high);
}

/** One coordinate of four displayed positions. */
@inline
function displayedFour(
  current: usize,
  before: usize,
  n0: i32,
  n1: i32,
  n2: i32,
  n3: i32,
  rests: v128,
): v128 {
  const now = gather(current, n0, n1, n2, n3);
  if (!v128.any_true(rests)) return now;
  const back = mul(sub(now, gather(before, n0, n1, n2, n3)), rests);
  return sub(now, v128.and(back, f32x4.gt(rests, zero())));
}

/** In 2D, four entries at a time. What is out of the ordinary in any way is left to `lookOne`. */
function lookFlat(start: i32, end: i32): i32 {
  const scales = axisIndex ? column.scaleY : column.scaleX;
  const blended = hasFraction() ? BLENDED : 0;
  const staged = scratch.block;
  let skipped = 0;
  for (let i = start; i < end; i += 4) {
    // A lane past the end repeats the last entry.
    for (let lane = 0; lane < 4; lane++) {
      const entry = min(i + lane, end - 1);
      const node = getInt(shared.list, entry);
      const m = inheritedAs(node, false);
      const point = v128.load64_zero(targets + entry * targetStep);
      v128.store(staged + (lane << 4), v128.load(m));
      v128.store(staged + (lane << 4), lowHalves(point, v128.load64_zero(m, 16)), 64);
    }
    const n0 = getInt(shared.list, i);
    const n1 = getInt(shared.list, min(i + 1, end - 1));
    const n2 = getInt(shared.list, min(i + 2, end - 1));
    const n3 = getInt(shared.list, min(i + 3, end - 1));
    const flags = i32x4(
      getByte(column.flags, n0),
      getByte(column.flags, n1),
      getByte(column.flags, n2),
      getByte(column.flags, n3),
    );
    const isBlended = i32x4.ne(v128.and(flags, i32x4.splat(BLENDED)), zero());
    const rests = v128.and(getSplat(column.state, TICK_REST), isBlended);
    const x = displayedFour(column.x, previous.x, n0, n1, n2, n3, rests);
    const y = displayedFour(column.y, previous.y, n0, n1, n2, n3, rests);
    const skews = v128.or(
      gather(column.skewX, n0, n1, n2, n3),
      gather(column.skewY, n0, n1, n2, n3),
    );
    const telling = v128.and(
      flags,
      i32x4.splat(ALIVE | IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL),
    );
    let isPlain = v128.and(i32x4.eq(telling, i32x4.splat(ALIVE)), i32x4.eq(skews, zero()));

    const a = lanesOf(staged, 0);
    const b = lanesOf(staged, 1);
    const c = lanesOf(staged, 2);
    const d = lanesOf(staged, 3);
    const originX = lanesOf(staged + 64, 2);
    const originY = lanesOf(staged + 64, 3);
    const wayX = sub(sub(lanesOf(staged + 64, 0), originX), dot(a, x, c, y));
    const wayY = sub(sub(lanesOf(staged + 64, 1), originY), dot(b, x, d, y));
    const area = cross(a, d, b, c);
    const squares = add(dot(a, a, b, b), dot(c, c, d, d));
    isPlain = v128.and(isPlain, f32x4.gt(f32x4.abs(area), mul(squares, constant(0))));
    // These overstate the noise of `lookOne`, and are compared as squares.
    const sizes = add(mul(squares, dot(x, x, y, y)), dot(originX, originX, originY, originY));
    const distance = dot(wayX, wayX, wayY, wayY);
    isPlain = v128.and(isPlain, f32x4.gt(distance, mul(sizes, constant(1))));
    const reach = mul(distance, squares);
    isPlain = v128.and(
      isPlain,
      v128.and(f32x4.gt(reach, constant(2)), f32x4.lt(reach, constant(3))),
    );

    // Adding 0 makes a scale of −0 count as positive.
    const scale = add(gather(scales, n0, n1, n2, n3), zero());
    const flips = v128.and(v128.xor(v128.xor(area, scale), f32x4.splat(axisSign)), constant(4));
    const forward = v128.xor(cross(d, wayX, c, wayY), flips);
    const aside = v128.xor(cross(a, wayY, b, wayX), flips);
    const angles = directions(axisIndex ? aside : forward, axisIndex ? f32x4.neg(forward) : aside);

    const plain = i32x4.bitmask(isPlain);
    v128.store(staged, angles);
    for (let lane = 0; lane < min(4, end - i); lane++) {
      const node = getInt(shared.list, i + lane);
      if (plain & (1 << lane)) {
        setInput(
          column.angle,
          previous.angle,
          node,
          getFloat(staged, lane),
          hasFlag(node, blended),
        );
        markSlot(node, RESHAPED);
      } else {
        skipped += lookSingly(i + lane, i + lane + 1);
      }
    }
  }
  noteMarks(RESHAPED);
  return skipped;
}

/**
 * `step` is the bytes from one entry's point to the next, or 0. `axis` is 0, 1 or 2, and `sign` ±1.
 * `upVector` is four floats, the last 0. Returns how many nodes were under a singular parent.
 */
export function lookAtListed(
  count: i32,
  points: usize,
  step: i32,
  axis: i32,
  sign: f32,
  upVector: usize,
  spare: usize,
): i32 {
  targets = points;
  targetStep = step;
  axisIndex = axis;
  axisSign = sign;
  up = upVector;
  return runParentsFirst(is3d ? lookSingly : lookFlat, count, spare);
}
