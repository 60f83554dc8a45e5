// Which nodes' circles or spheres, of their `cullRadius`, meet a view.
//
// Four nodes at a time are placed by their positions alone, and given a radius that is never too
// small. Only for one near the view's edge are its matrices computed, so stale nodes far from the
// view stay stale.

import {
  gather,
  getByte,
  getFloat,
  getInt,
  getSplat,
  hasDrawFlag,
  parentOf,
  setInt,
  slotEnd,
} from "../abi/access";
import { addBit, clearBits, getBits, hasBit } from "../abi/bits";
import {
  BLENDED,
  COCOS_3_2,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  HIDDEN,
  IGNORES_ANCHOR,
  MOVED,
  RESHAPED,
  TICK_REST,
} from "../abi/constants";
import { column, is3d, previous, shared, trait } from "../abi/layout";
import { lowestSlot } from "../abi/masks";
import { updateLocal } from "../local/stage";
import { isBetweenTicks } from "../local/ticks";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { INHERITS_PART, updateWorld } from "../propagate/compose";
import { isClean } from "../propagate/refresh";
import { listUnknown } from "../propagate/subtrees";
import { depthsIn, meetsSphere } from "./view";

/** `stretchOf` a matrix is at most the fourth root of 3 times its true largest stretch. */
const OVERSTATEMENT: f32 = 1.32;
/** The flags of nodes whose anchor is not at their position, or that stretch more than their scale. */
const UNUSUAL = IGNORES_ANCHOR | HAS_SPLIT | HAS_ADDITIONAL | INHERITS_PART;


@inline
function product(a: v128, b: v128): f64 {
  const x = <f64>f32x4.extract_lane(a, 0) * f32x4.extract_lane(b, 0);
  const y = <f64>f32x4.extract_lane(a, 1) * f32x4.extract_lane(b, 1);
  return abs(x + y + <f64>f32x4.extract_lane(a, 2) * f32x4.extract_lane(b, 2));
}

/** The square root of the largest absolute row sum of MᵀM, which no vector is stretched more than. */
function stretchOf(matrix: usize): f32 {
  const x = axisOf(matrix, 0, is3d);
  const y = axisOf(matrix, 1, is3d);
  const z = is3d ? axisOf(matrix, 2, true) : zero();
  const xy = product(x, y);
  const xz = product(x, z);
  const yz = product(y, z);
  return <f32>(
    sqrt(max(max(product(x, x) + xy + xz, product(y, y) + xy + yz), product(z, z) + xz + yz))
  );
}


@inline
function freshenChild(node: i32): void {
  if (isClean()) return;
  if (getByte(column.dirty, node) & (MOVED | RESHAPED)) updateLocal(node);
  updateWorld(node, is3d);
}

function meetsExactly(kind: i32, node: i32): bool {
  freshenChild(node);
  const world = worldOf(node);
  let centre = originOf(world, is3d);
  if (trait.pivotsAtAnchor) {
    const x = mul(getSplat(column.anchorX, node), getSplat(column.width, node));
    const y = mul(getSplat(column.anchorY, node), getSplat(column.height, node));
    centre = add(centre, dot(axisOf(world, 0, is3d), x, axisOf(world, 1, is3d), y));
  }
  return meetsSphere(kind, centre, getFloat(column.cullRadius, node) * stretchOf(world));
}

/** Makes a parent's matrices fresh, and returns whether it is drawn. `shared.kept` remembers that. */
function enter(parent: i32): bool {
  for (let count = listUnknown(parent); count;) {
    const node = getInt(shared.work, --count);
    freshenChild(node);
    const above = parentOf(node);
    const isAttached = above < 0 ? node == 0 : hasBit(shared.kept, above);
    if (isAttached && !hasDrawFlag(node, HIDDEN)) addBit(shared.kept, node);
  }
  return parent >= 0 && hasBit(shared.kept, parent);
}


@inline
function flagLanes(flags: v128, bits: i32): v128 {
  return i32x4.gt_s(v128.and(flags, i32x4.splat(bits)), zero());
}

/** One coordinate of four points, through a matrix. */
@inline
function through(matrix: usize, row: i32, x: v128, y: v128, z: v128, wide: bool): v128 {
  const flat = dot(getSplat(matrix, row), x, getSplat(matrix, row + (wide ? 4 : 2)), y);
  return add(
    wide ? add(flat, mul(getSplat(matrix, row + 8), z)) : flat,
    getSplat(matrix, row + (wide ? 12 : 4)),
  );
}

/** The entries of a column for the four nodes at `entry`, which are in a row if `inRow`. */
@inline
function lanesOf(base: usize, entry: usize, inRow: bool): v128 {
  if (inRow) return v128.load(base + (load<i32>(entry) << 2));
  return gather(
    base,
    load<i32>(entry, 0),
    load<i32>(entry, 4),
    load<i32>(entry, 8),
    load<i32>(entry, 12),
  );
}

/** Of four children of `parent`: a bit for each that meets the view, and four higher, for each that may. */
@inline
function judgeAs(kind: i32, entry: usize, parent: i32, stretch: f32, inRow: bool, wide: bool): i32 {
  const flags = i32x4(
    getByte(column.flags, load<i32>(entry, 0)),
    getByte(column.flags, load<i32>(entry, 4)),
    getByte(column.flags, load<i32>(entry, 8)),
    getByte(column.flags, load<i32>(entry, 12)),
  );
  let x = lanesOf(column.x, entry, inRow);
  let y = lanesOf(column.y, entry, inRow);
  let z = wide ? lanesOf(column.z, entry, inRow) : zero();
  const blended = flagLanes(flags, BLENDED);
  const blends = isBetweenTicks() && v128.any_true(blended);
  if (blends) {
    const rest = getSplat(column.state, TICK_REST);
    x = sub(x, v128.and(mul(sub(x, lanesOf(previous.x, entry, inRow)), rest), blended));
    y = sub(y, v128.and(mul(sub(y, lanesOf(previous.y, entry, inRow)), rest), blended));
    if (wide) z = sub(z, v128.and(mul(sub(z, lanesOf(previous.z, entry, inRow)), rest), blended));
  }
  const m = worldOf(parent);
  const depths = depthsIn(
    kind,
    through(m, 0, x, y, z, wide),
    through(m, 1, x, y, z, wide),
    wide ? through(m, 2, x, y, z, true) : zero(),
  );
  const unusual =
    wide && trait.formula == COCOS_3_2 ? 15 : i32x4.bitmask(flagLanes(flags, UNUSUAL));
  const inside = i32x4.bitmask(f32x4.ge(depths, zero())) & ~unusual;
  if (inside == 15) return inside;

  let scale = f32x4.pmax(
    f32x4.abs(lanesOf(column.scaleX, entry, inRow)),
    f32x4.abs(lanesOf(column.scaleY, entry, inRow)),
  );
  if (wide) scale = f32x4.pmax(scale, f32x4.abs(lanesOf(column.scaleZ, entry, inRow)));
  if (blends) {
    let before = f32x4.pmax(
      f32x4.abs(lanesOf(previous.scaleX, entry, inRow)),
      f32x4.abs(lanesOf(previous.scaleY, entry, inRow)),
    );
    if (wide) before = f32x4.pmax(before, f32x4.abs(lanesOf(previous.scaleZ, entry, inRow)));
    scale = f32x4.pmax(scale, v128.and(before, blended));
  }
  const radius = mul(mul(lanesOf(column.cullRadius, entry, inRow), scale), f32x4.splat(stretch));
  const skews = v128.or(lanesOf(column.skewX, entry, inRow), lanesOf(column.skewY, entry, inRow));
  const far = i32x4.bitmask(
    v128.and(f32x4.lt(add(depths, radius), zero()), i32x4.eq(skews, zero())),
  );
  return inside | ((((far ^ 15) | unusual) & ~inside) << 4);
}

/** The loop is written out three times: for 2D, and in 3D for nodes in a row and for any. */
function judge(kind: i32, entry: usize, parent: i32, stretch: f32): i32 {
  if (!is3d) return judgeAs(kind, entry, parent, stretch, false, false);
  if (load<i32>(entry, 12) - load<i32>(entry) == 3)
    return judgeAs(kind, entry, parent, stretch, true, true);
  return judgeAs(kind, entry, parent, stretch, false, true);
}

/**
 * Lists in `shared.list`, ascending, the drawn nodes of `set` that meet the view, and returns how many.
 * Each node of the set has a `cullRadius` and is not hidden. Unless `only` is −1, so is its parent.
 */
export function listMeeting(kind: i32, set: usize, only: i32): i32 {
  let end = shared.list;
  for (let group = 0; group < slotEnd(); group += GROUP) {
    for (let slots = getBits(set, group); slots; slots &= slots - 1, end += 4)
      store<i32>(end, lowestSlot(group, slots));
  }
  // The list is read four entries at a time. The padding is never in a row with the entries before it.
  v128.store(end, i32x4.splat(-1));
  clearBits(shared.known);
  clearBits(shared.kept);

  let count = 0;
  let parent = -1;
  let counts = false;
  let stretch: f32 = 0;
  for (let entry = shared.list; entry < end; entry += 16) {
    const nodes = v128.load(entry);
    const parents = lanesOf(column.parent, entry, false);
    let meeting = 0;
    for (let left = ~i32x4.bitmask(nodes) & 15; left;) {
      const node = getInt(entry, ctz(left));
      if (parentOf(node) != parent) {
        parent = parentOf(node);
        counts = (only < 0 || parent == only) && enter(parent);
        if (counts) stretch = stretchOf(worldOf(parent)) * OVERSTATEMENT;
      }
      const siblings = left & i32x4.bitmask(i32x4.eq(parents, i32x4.splat(parent)));
      left ^= siblings;
      if (!counts) {
        if (!node && only < 0 && meetsExactly(kind, 0)) meeting = 1;
        continue;
      }
      const verdicts = judge(kind, entry, parent, stretch);
      meeting |= verdicts & siblings;
      for (let unsure = (verdicts >> 4) & siblings; unsure; unsure &= unsure - 1) {
        if (meetsExactly(kind, getInt(entry, ctz(unsure)))) meeting |= unsure & -unsure;
      }
    }
    for (; meeting; meeting &= meeting - 1)
      setInt(shared.list, count++, getInt(entry, ctz(meeting)));
  }
  return count;
}
