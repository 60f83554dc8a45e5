// The second step of a query: one pass in slot order keeps the candidates that meet the view. It
// lists them, and notes them in the set `shared.kept`.

import { gather, getFour, getInt, setInt } from "../abi/access";
import { addBit, getBits, setBits } from "../abi/bits";
import { GROUP, MATRIX_VIEW, RECT_VIEW } from "../abi/constants";
import { column, is3d, scratch, shared, trait } from "../abi/layout";
import { listSlots, lowestSlot } from "../abi/masks";
import { storeFourAffine } from "../math/affine";
import {
  add,
  areFinite,
  CONSECUTIVE,
  highHalves,
  lowHalves,
  mul,
  zero,
  zipHigh,
  zipLow,
} from "../math/lanes";
import { matrixAt } from "../math/matrices";
import {
  arePlainlyOpen,
  cornerFromAnchor,
  cornerOf,
  edgeU,
  edgeV,
  isFiniteQuad,
  meetsAlong,
  spansArea,
} from "./quad";
import { distanceOnRay, isInFrustum, putSides } from "./view";

/** With more candidates than this, a 2D group is read as whole vectors. Those of the others are gathered. */
const DENSE: u64 = 30;

/** While fewer than one slot in this many has been kept, a test along x alone goes first. */
const RARE = 32;

/** `[c0, c1, d0, d1]` of two matrices. */
@inline
function zipYAxes(m0: usize, m1: usize, wide: bool): v128 {
  if (wide) return zipLow(v128.load(m0, 16), v128.load(m1, 16));
  return zipHigh(v128.load(m0), v128.load(m1));
}

/** `[tx0, tx1, ty0, ty1]` of two matrices. */
@inline
function zipOrigins(m0: usize, m1: usize, wide: bool): v128 {
  if (wide) return zipLow(v128.load(m0, 48), v128.load(m1, 48));
  return zipLow(v128.load(m0, 16), v128.load(m1, 16));
}

/** The z axis plus the origin of a 3D matrix, which its box does not show to be finite. */
@inline
function depthsOf(m: usize): v128 {
  return add(v128.load(m, 32), v128.load(m, 48));
}

/** Inlined, though rare: a call would have the loop save its vectors for every block. */
@inline
function isOpen(node: i32, wide: bool): bool {
  const world = matrixAt(column.world, node, wide);
  const u = edgeU(world, node, wide);
  const v = edgeV(world, node, wide);
  return (
    isFiniteQuad(world, cornerOf(world, node, u, v, wide), u, v, wide) &&
    inline.always(spansArea(u, v))
  );
}

/** Writes two quads and their nodes at position `count`, and returns it past those that are kept. */
@inline
function keepTwo(
  indices: usize,
  quads: usize,
  count: i32,
  first: i32,
  second: i32,
  lanes: i32,
  us: v128,
  vs: v128,
  corners: v128,
): i32 {
  const next = count + (lanes & 1);
  setInt(indices, count, first);
  setInt(indices, next, second);
  if (quads) {
    v128.store(matrixAt(quads, count, false), lowHalves(us, vs));
    v128.store64_lane(matrixAt(quads, count, false), corners, 0, 16);
    v128.store(matrixAt(quads, next, false), highHalves(us, vs));
    v128.store64_lane(matrixAt(quads, next, false), corners, 1, 16);
  }
  return next + ((lanes >> 1) & 1);
}


@inline
function lanesOf(base: usize, n0: i32, n1: i32, n2: i32, n3: i32, inRow: bool): v128 {
  return inRow ? getFour(base, n0) : gather(base, n0, n1, n2, n3);
}

/**
 * Keeps those of four nodes that are among `lanes` and meet the view, from position `count` on. Returns
 * their lanes. With the constant `inRow` the four are a block.
 */
@inline
function selectFour(
  n0: i32,
  n1: i32,
  n2: i32,
  n3: i32,
  lanes: i32,
  indices: usize,
  quads: usize,
  count: i32,
  inRow: bool,
  wide: bool,
): i32 {
  const m0 = matrixAt(column.world, n0, wide);
  const m1 = inRow ? matrixAt(m0, 1, wide) : matrixAt(column.world, n1, wide);
  const m2 = inRow ? matrixAt(m0, 2, wide) : matrixAt(column.world, n2, wide);
  const m3 = inRow ? matrixAt(m0, 3, wide) : matrixAt(column.world, n3, wide);
  const width = lanesOf(column.width, n0, n1, n2, n3, inRow);
  const height = lanesOf(column.height, n0, n1, n2, n3, inRow);
  const anchorX = lanesOf(column.anchorX, n0, n1, n2, n3, inRow);
  const anchorY = lanesOf(column.anchorY, n0, n1, n2, n3, inRow);
  const abLow = zipLow(v128.load(m0), v128.load(m1));
  const cdLow = zipYAxes(m0, m1, wide);
  const abHigh = zipLow(v128.load(m2), v128.load(m3));
  const cdHigh = zipYAxes(m2, m3, wide);
  const originLow = zipOrigins(m0, m1, wide);
  const originHigh = zipOrigins(m2, m3, wide);

  const ux = mul(lowHalves(abLow, abHigh), width);
  const vx = mul(lowHalves(cdLow, cdHigh), height);
  let x = lowHalves(originLow, originHigh);
  if (!trait.pivotsAtAnchor) x = cornerFromAnchor(x, ux, vx, anchorX, anchorY);
  lanes &= i32x4.bitmask(meetsAlong(scratch.axes, x, ux, vx));
  // Neighbouring slots tend to be near each other, so the branches are mostly predicted.
  if (inRow && !lanes) return 0;

  const uy = mul(highHalves(abLow, abHigh), width);
  const vy = mul(highHalves(cdLow, cdHigh), height);
  let y = highHalves(originLow, originHigh);
  if (!trait.pivotsAtAnchor) y = cornerFromAnchor(y, uy, vy, anchorX, anchorY);
  lanes &= i32x4.bitmask(meetsAlong(scratch.axes + 16, y, uy, vy));
  if (!lanes) return 0;

  let open = i32x4.bitmask(arePlainlyOpen(ux, uy, vx, vy));
  if (wide && !areFinite(add(add(depthsOf(m0), depthsOf(m1)), add(depthsOf(m2), depthsOf(m3)))))
    open = 0;
  if (inRow && (lanes & open) == 15) {
    v128.store(indices + (count << 2), i32x4.add(i32x4.splat(n0), v128.load(CONSECUTIVE)));
    if (quads) storeFourAffine(matrixAt(quads, count, false), ux, uy, vx, vy, x, y);
    return 15;
  }
  // Most quads that are not plainly open are mere groups, with no size.
  let doubtful = lanes & ~open & i32x4.bitmask(f32x4.ne(width, zero()));
  lanes &= open;
  if (doubtful) {
    v128.store(scratch.lanes, i32x4(n0, n1, n2, n3));
    do if (isOpen(getInt(scratch.lanes, ctz(doubtful)), wide)) lanes |= doubtful & -doubtful;
    while ((doubtful &= doubtful - 1));
  }
  count = keepTwo(
    indices,
    quads,
    count,
    n0,
    n1,
    lanes,
    zipLow(ux, uy),
    zipLow(vx, vy),
    zipLow(x, y),
  );
  keepTwo(
    indices,
    quads,
    count,
    n2,
    n3,
    lanes >> 2,
    zipHigh(ux, uy),
    zipHigh(vx, vy),
    zipHigh(x, y),
  );
  return lanes;
}

/** The slots of a 2D group whose quads meet the view along x. This loop has no branch on the data. */
function slotsAcross(group: i32): u64 {
  let slots: u64 = 0;
  let first = group;
  do {
    const m = matrixAt(column.world, first, false);
    const low = v128.shuffle<f32>(v128.load(m, 0), v128.load(m, 24), 0, 2, 4, 6);
    const high = v128.shuffle<f32>(v128.load(m, 48), v128.load(m, 72), 0, 2, 4, 6);
    const ux = mul(v128.shuffle<f32>(low, high, 0, 2, 4, 6), getFour(column.width, first));
    const vx = mul(v128.shuffle<f32>(low, high, 1, 3, 5, 7), getFour(column.height, first));
    const origins = gather(m + 16, 0, 6, 12, 18);
    const anchorX = getFour(column.anchorX, first);
    const anchorY = getFour(column.anchorY, first);
    const x = trait.pivotsAtAnchor ? origins : cornerFromAnchor(origins, ux, vx, anchorX, anchorY);
    slots = (slots >> 4) | ((<u64>i32x4.bitmask(meetsAlong(scratch.axes, x, ux, vx))) << 60);
  } while ((first += 4) & 63);
  return slots;
}

function selectGroup(group: i32, slots: u64, indices: usize, quads: usize, count: i32): i32 {
  let kept: u64 = 0;
  let n = group;
  do {
    const lanes = selectFour(
      n,
      n + 1,
      n + 2,
      n + 3,
      <i32>slots,
      indices,
      quads,
      count,
      true,
      false,
    );
    kept = (kept >> 4) | ((<u64>lanes) << 60);
    slots >>= 4;
    count += popcnt(lanes);
  } while ((n += 4) & 63);
  setBits(shared.kept, group, kept);
  return count;
}

/** Selects the nodes in `scratch.batch`, up to the address `end`. */
@inline
function selectBatchAs(end: usize, indices: usize, quads: usize, count: i32, wide: bool): i32 {
  // Slot −1 has no size.
  v128.store(end, i32x4.splat(-1));
  let position = count;
  let entry = scratch.batch;
  do {
    const a = getInt(entry, 0);
    const b = getInt(entry, 1);
    const c = getInt(entry, 2);
    const d = getInt(entry, 3);
    count += popcnt(selectFour(a, b, c, d, 15, indices, quads, count, false, wide));
  } while ((entry += 16) < end);
  if (position == count) return count;
  do addBit(shared.kept, getInt(indices, position));
  while (++position < count);
  return count;
}

function selectAffine(end: usize, indices: usize, quads: usize, count: i32): i32 {
  return selectBatchAs(end, indices, quads, count, false);
}

function selectMat4(end: usize, indices: usize, quads: usize, count: i32): i32 {
  return selectBatchAs(end, indices, quads, count, true);
}

function selectBoxes(start: i32, end: i32, indices: usize, quads: usize): i32 {
  putSides();
  let count = 0;
  let batchEnd = scratch.batch;
  for (let group = start; group < end; group += GROUP) {
    let slots = getBits(shared.candidates, group);
    if (!is3d && popcnt(slots) > DENSE && count * RARE < group - start) slots &= slotsAcross(group);
    const isDense = !is3d && popcnt(slots) > DENSE;
    setBits(shared.kept, group, 0);
    if (slots && !isDense) batchEnd = listSlots(batchEnd, group, slots);
    const room = isDense || group + GROUP >= end ? 0 : 4 * GROUP;
    if (batchEnd > scratch.batch + room) {
      count = is3d
        ? selectMat4(batchEnd, indices, quads, count)
        : selectAffine(batchEnd, indices, quads, count);
      batchEnd = scratch.batch;
    }
    if (isDense) count = selectGroup(group, slots, indices, quads, count);
  }
  return count;
}

function selectOneByOne(start: i32, end: i32, kind: i32, indices: usize): i32 {
  let count = 0;
  for (let group = start; group < end; group += GROUP) {
    let kept = getBits(shared.candidates, group);
    for (let slots = kept; slots; slots &= slots - 1) {
      const node = lowestSlot(group, slots);
      const meets =
        getInt(column.width, node) &&
        (kind == MATRIX_VIEW ? isInFrustum(node) : distanceOnRay(node) >= 0);
      if (meets) setInt(indices, count++, node);
      else kept ^= slots & -slots;
    }
    setBits(shared.kept, group, kept);
  }
  return count;
}

/**
 * Writes the nodes of a range of groups that are kept to `indices`, and returns how many. For a RECT_VIEW,
 * unless `quads` is 0, the 2D matrices that take the unit square to their world quads go there.
 */
export function selectRange(start: i32, end: i32, kind: i32, indices: usize, quads: usize): i32 {
  if (kind != RECT_VIEW) return selectOneByOne(start, end, kind, indices);
  return selectBoxes(start, end, indices, quads);
}
