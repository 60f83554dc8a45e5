// The exact test of quads against a rectangle, for up to 64 nodes. One loop
// writes all of them after those that have been kept, and then the gaps are closed.

import { gather, gatherBytes, getLanes, getInt, getSplat, setLanes } from "../abi/access";
import { KEEPS_SIZE, RIGGED } from "../abi/constants";
import { column, scratch, shared, trait } from "../abi/layout";
import { AFFINE_BYTES, copyAffine, storeBlockAffine } from "../math/affine";
import {
  add,
  areFinite,
  CONSECUTIVE,
  dot,
  highHalves,
  lanesHaving,
  mul,
  sub,
  widenBytes,
  zero,
} from "../math/lanes";
import { arePlainlyOpen, cornerFromAnchor, meetsAlong, spansArea } from "./quad";
import { SWING } from "./spheres";

const ONE = memory.data<f32>([1]);
/** `writeQuadLanes` gives the lanes whose quads are thin this many bits above those that meet the view. */
const THIN = 4;

/** Puts each side of a RECT_VIEW in all lanes of a vector. */
export function putSides(): void {
  for (let side = 0; side < 4; side++)
    setLanes(scratch.sides, 4 * side, getSplat(shared.view, side));
}

/** Where to write the quads from position `count` on, in a query that may want none. */
@inline
export function quadsFrom(quads: usize, count: i32): usize {
  return quads ? quads + count * AFFINE_BYTES : shared.chunk;
}

/** With the constant `inRow` the four are a block. */
@inline
function lanesOf(base: usize, n0: i32, n1: i32, n2: i32, n3: i32, inRow: bool): v128 {
  return inRow ? getLanes(base, n0) : gather(base, n0, n1, n2, n3);
}


@inline
function liesAlong(sides: usize, corner: v128): v128 {
  return v128.and(f32x4.le(v128.load(sides, 0), corner), f32x4.le(corner, v128.load(sides, 32)));
}

/** Where the squares around some circles meet the view along one axis. */
@inline
function reachesAlong(sides: usize, centre: v128, radius: v128): v128 {
  const reaches = f32x4.ge(add(centre, radius), v128.load(sides, 0));
  return v128.and(reaches, f32x4.le(sub(centre, radius), v128.load(sides, 32)));
}

/**
 * With the constant `inRow`, `nodes` is the first of a block, and otherwise the address of four nodes.
 *
 * Writes to `out` the quads of four nodes that have the world matrices `a` to `ty`. Returns the lanes
 * that meet the view, and those of them that are not plainly open. A rigged 2D node has its matrix for a
 * quad, and meets the view if a circle around its parts and its own quad may. With the constant
 * `mayQuit` there are no rigs, and it stops once all four have missed.
 */
@inline
export function writeQuadLanes(
  out: usize,
  nodes: i32,
  inRow: bool,
  hasRigs: bool,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  tx: v128,
  ty: v128,
  mayQuit: bool = false,
): i32 {
  const sides = scratch.sides;
  const n0 = inRow ? nodes : getInt(nodes, 0);
  const n1 = inRow ? 0 : getInt(nodes, 1);
  const n2 = inRow ? 0 : getInt(nodes, 2);
  const n3 = inRow ? 0 : getInt(nodes, 3);
  let width = lanesOf(column.width, n0, n1, n2, n3, inRow);
  let height = lanesOf(column.height, n0, n1, n2, n3, inRow);
  let anchorX = trait.pivotsAtAnchor ? zero() : lanesOf(column.anchorX, n0, n1, n2, n3, inRow);
  let anchorY = trait.pivotsAtAnchor ? zero() : lanesOf(column.anchorY, n0, n1, n2, n3, inRow);
  let plain = 15;
  let lanes = 0;
  if (hasRigs) {
    const drawFlags = column.drawFlags;
    const flags = inRow ? widenBytes(drawFlags + n0) : gatherBytes(drawFlags, n0, n1, n2, n3);
    const rigged = lanesHaving(flags, RIGGED);
    const one = getSplat(ONE, 0);
    // This is `partsRadius` of spheres.ts.
    const longer = f32x4.pmax(dot(a, a, b, b), dot(c, c, d, d));
    const stretch = f32x4.sqrt(add(longer, f32x4.abs(dot(a, c, b, d))));
    const scale = f32x4.pmax(stretch, v128.and(one, lanesHaving(flags, KEEPS_SIZE)));
    const across = mul(f32x4.abs(width), add(f32x4.abs(anchorX), one));
    const own = add(across, mul(f32x4.abs(height), add(f32x4.abs(anchorY), one)));
    let reach = lanesOf(column.reach, n0, n1, n2, n3, inRow);
    if (trait.pivotsAtAnchor) {
      const x = f32x4.abs(mul(width, lanesOf(column.anchorX, n0, n1, n2, n3, inRow)));
      const y = f32x4.abs(mul(height, lanesOf(column.anchorY, n0, n1, n2, n3, inRow)));
      const swing = mul(add(x, y), f32x4.splat(SWING));
      reach = add(reach, v128.and(swing, lanesHaving(flags, KEEPS_SIZE)));
    }
    const radius = mul(f32x4.pmax(reach, own), scale);
    const meets = v128.and(reachesAlong(sides, tx, radius), reachesAlong(sides + 16, ty, radius));
    lanes = i32x4.bitmask(v128.and(rigged, meets));
    plain ^= i32x4.bitmask(rigged);
    width = v128.bitselect(one, width, rigged);
    height = v128.bitselect(one, height, rigged);
    anchorX = v128.andnot(anchorX, rigged);
    anchorY = v128.andnot(anchorY, rigged);
  }
  const ux = mul(a, width);
  const vx = mul(c, height);
  const x = cornerFromAnchor(tx, ux, vx, anchorX, anchorY);
  let meets = meetsAlong(sides, x, ux, vx);
  if (mayQuit && !i32x4.bitmask(meets)) return 0;
  const uy = mul(b, width);
  const vy = mul(d, height);
  const y = cornerFromAnchor(ty, uy, vy, anchorX, anchorY);
  meets = v128.and(meets, meetsAlong(sides + 16, y, uy, vy));
  if (mayQuit && !i32x4.bitmask(meets)) return 0;
  storeBlockAffine(out, ux, uy, vx, vy, x, y);
  // Most quads that are not plainly open are mere groups, with no size.
  meets = v128.and(meets, f32x4.ne(width, zero()));
  const thin = i32x4.bitmask(v128.andnot(meets, arePlainlyOpen(ux, uy, vx, vy)));
  return lanes | (i32x4.bitmask(meets) & plain) | ((thin & plain) << THIN);
}

/**
 * `writeQuadLanes` for a block with no rig that is expected to be wholly in view. Returns the lanes in which a
 * cheaper test bears that out.
 */
@inline
export function writeQuadLanesInside(
  out: usize,
  first: i32,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  x: v128,
  y: v128,
): v128 {
  const width = getLanes(column.width, first);
  const height = getLanes(column.height, first);
  const ux = mul(a, width);
  const uy = mul(b, width);
  const vx = mul(c, height);
  const vy = mul(d, height);
  if (!trait.pivotsAtAnchor) {
    const anchorX = getLanes(column.anchorX, first);
    const anchorY = getLanes(column.anchorY, first);
    x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
    y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
  }
  storeBlockAffine(out, ux, uy, vx, vy, x, y);
  const inside = v128.and(liesAlong(scratch.sides, x), liesAlong(scratch.sides + 16, y));
  return v128.and(inside, arePlainlyOpen(ux, uy, vx, vy));
}

/** What `writeQuadLanes` has given for each four nodes, a byte each in `scratch.verdicts`, as a bit for each node. */
@inline
function verdictsAt(shift: i32): u64 {
  const nibbles = v128.and(i16x8.shr_u(v128.load(scratch.verdicts), shift), i8x16.splat(15));
  const bytes = v128.and(v128.or(nibbles, i16x8.shr_u(nibbles, 4)), i16x8.splat(255));
  return i64x2.extract_lane(i8x16.narrow_i16x8_u(bytes, bytes), 0);
}

/**
 * Keeps those of the `entries` that were written that are open and meet the view. They are the slots of
 * `group`, or for −1 the nodes in `scratch.batch`. Adds them to `shared.list`, and returns the new count.
 */
export function keepWritten(group: i32, entries: u64, quads: usize, count: i32): i32 {
  const written = quadsFrom(quads, count);
  let kept = entries & verdictsAt(0);
  for (let thin = kept & verdictsAt(THIN); thin; thin &= thin - 1) {
    const edges = v128.load(written + <i32>ctz(thin) * AFFINE_BYTES);
    if (!areFinite(edges) || !spansArea(edges, highHalves(edges, edges))) kept ^= thin & -thin;
  }
  // Those before the first gap are where they belong.
  const list = shared.list + (count << 2);
  const placed = <i32>ctz(~kept);
  const batch = scratch.batch;
  let slots = i32x4.add(i32x4.splat(group), v128.load(CONSECUTIVE));
  for (let i = 0; i < placed; i += 4, slots = i32x4.add(slots, i32x4.splat(4)))
    setLanes(list, i, group < 0 ? getLanes(batch, i) : slots);
  count += <i32>popcnt(kept);
  if (!(kept &= kept + 1)) return count;
  let out = written + placed * AFFINE_BYTES;
  let place = list + (placed << 2);
  do {
    const entry = <i32>ctz(kept);
    store<i32>(place, group < 0 ? getInt(batch, entry) : group + entry);
    copyAffine(out, written + entry * AFFINE_BYTES);
    out += AFFINE_BYTES;
    place += 4;
  } while ((kept &= kept - 1));
  return count;
}
