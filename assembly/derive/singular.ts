// Which matrices have no inverse, and which nodes that leaves without area. This is judged from the
// inputs, because rounding hides a zero determinant, and can also fake one.
//
// A node is "collapsed" if its local matrix is singular. In 2D nothing that inherits from it has area.
// In 3D a plane may be left, and a quad that still spans that plane has. So each node has a "loss",
// four floats: the direction in its own space that its world matrix takes to zero (all zeros if more
// than one is), and then REGULAR, SINGULAR, or EDGE_ON if the plane is a line when seen along z.

import {
  getByte,
  getFloat,
  getLanes,
  getInt,
  getState,
  hasFlag,
  parentOf,
  setInt,
  setState,
  slotEnd,
  uses,
} from "../abi/access";
import { addBit, clearBits, getBits, setBits } from "../abi/bits";
import { claim, claimed, Holder } from "../abi/claims";
import {
  ALIVE,
  BLENDED,
  COLLAPSED_COUNT,
  CREATOR,
  FEATURES,
  GROUP,
  HAS_ADDITIONAL,
  HAS_SPLIT,
  OWN_ROTATION,
  OWN_SCALE,
  TICK_REST,
  USES_AREA,
} from "../abi/constants";
import { column, is3d, shared, trait } from "../abi/layout";
import { blocksOf, liveSlots, lowestSlot, slotsWith } from "../abi/masks";
import { skewBits } from "../local/inputs";
import { updateLocal } from "../local/stage";
import { displayedSlot } from "../local/ticks";
import { add, mul, sub, zero } from "../math/lanes";
import { axisOf, matrixAt, worldOf } from "../math/matrices";
import { cosine, tangent } from "../math/trig";
import { basis, dot3, lengthOf, rolled, unit } from "../math/vector";
import { addChanges, groupAt, sizeOf, takeSize, takeSlots, UNJUDGED } from "../propagate/changes";
import { inheritedMatrix, INHERITS_PART } from "../propagate/compose";
import { listAncestors, listUnknown } from "../propagate/subtrees";

const SINGULAR_BELOW: f32 = 1e-6;
/** A length or a sum that is less than this share of those beside it is rounding noise on a zero. */
const NOISE: f32 = 2e-6;

/** Judging one node and its ancestors costs about as much as looking through this many groups. */
const NODE_COST = 32;

const REGULAR: f32 = 0;
const SINGULAR: f32 = 1;
const EDGE_ON: f32 = 2;

/** `vector · (a × b)`, or 0 if that is no more than `share` of its terms. */
function volume(vector: v128, a: v128, b: v128, share: f32): f32 {
  const along = mul(rolled(a), rolled(rolled(b)));
  const against = mul(rolled(rolled(a)), rolled(b));
  const sum = dot3(vector, sub(along, against));
  const size = dot3(f32x4.abs(vector), add(f32x4.abs(along), f32x4.abs(against)));
  return abs(sum) <= share * size ? 0 : sum;
}

function isFlatMatrix(matrix: usize, share: f32): bool {
  const z = is3d ? unit(axisOf(matrix, 2, true)) : basis(2);
  return volume(unit(axisOf(matrix, 0, is3d)), unit(axisOf(matrix, 1, is3d)), z, share) == 0;
}

export function isCollapsed(node: i32): bool {
  const skewX = getFloat(column.skewX, node);
  const skewY = getFloat(column.skewY, node);
  if (is3d && trait.formula == CREATOR && (skewX != 0 || skewY != 0)) {
    // This skew leaves the z row alone, so on a tilted node it is no factor that can be judged apart.
    if (getByte(column.dirty, node)) updateLocal(node);
    const local = matrixAt(column.local, node, true);
    if (getFloat(local, 2) != 0 || getFloat(local, 6) != 0) return isFlatMatrix(local, NOISE);
  }
  const posed = displayedSlot(node);
  if (getFloat(column.scaleX, posed) == 0 || getFloat(column.scaleY, posed) == 0) return true;
  if (is3d && getFloat(column.scaleZ, posed) == 0) return true;
  if (skewX != 0 && skewY != 0 && abs(1 - <f64>tangent(skewX) * tangent(skewY)) <= SINGULAR_BELOW)
    return true;
  if (
    hasFlag(node, HAS_SPLIT) &&
    abs(cosine(load<f64>(column.split + (node << 3)))) <= SINGULAR_BELOW
  )
    return true;
  if (!hasFlag(node, HAS_ADDITIONAL)) return false;
  return isFlatMatrix(matrixAt(column.additional, node, is3d), SINGULAR_BELOW);
}

/** The adjugate of a 3D matrix, applied to `vector`. It is the inverse, but for a factor. */
function throughAdjugate(matrix: usize, vector: v128): v128 {
  const x = axisOf(matrix, 0, true);
  const y = axisOf(matrix, 1, true);
  const z = axisOf(matrix, 2, true);
  return f32x4(
    volume(vector, y, z, NOISE),
    volume(vector, z, x, NOISE),
    volume(vector, x, y, NOISE),
    0,
  );
}

function lossOf(direction: v128, kind: f32): v128 {
  return f32x4.replace_lane(unit(direction), 3, kind);
}

/** The loss of a collapsed node under a regular matrix. */
function firstLoss(node: i32): v128 {
  if (!is3d) return lossOf(zero(), EDGE_ON);
  // Of a singular matrix, the adjugate takes every vector to a multiple of the lost direction, and
  // those in the plane that is left to zero.
  const local = matrixAt(column.local, node, true);
  const towardsViewer = throughAdjugate(inheritedMatrix(node), basis(2));
  const kind = lengthOf(throughAdjugate(local, towardsViewer)) == 0 ? EDGE_ON : SINGULAR;
  let lost = zero();
  for (let axis = 0; axis < 3; axis++) {
    const other = throughAdjugate(local, basis(axis));
    if (lengthOf(other) > lengthOf(lost)) lost = other;
  }
  const isNoise = f32x4.le(f32x4.abs(lost), f32x4.splat(NOISE * lengthOf(lost)));
  return lossOf(v128.andnot(lost, isNoise), kind);
}

/** What a node inherits of its parent's loss. */
function passedOn(node: i32, loss: v128): v128 {
  if (f32x4.extract_lane(loss, 3) == REGULAR || !hasFlag(node, INHERITS_PART)) return loss;
  if (hasFlag(node, OWN_ROTATION) && hasFlag(node, OWN_SCALE)) return zero();
  const world = worldOf(parentOf(node));
  const x = lengthOf(axisOf(world, 0, is3d));
  const y = lengthOf(axisOf(world, 1, is3d));
  const z: f32 = is3d ? lengthOf(axisOf(world, 2, true)) : max(x, y);
  const lengths = f32x4(x, y, z, 1);
  const vanished = f32x4.le(lengths, f32x4.splat(NOISE * max(max(x, y), z)));
  if (hasFlag(node, OWN_SCALE)) {
    return lossOf(
      mul(loss, v128.bitselect(f32x4.splat(1), lengths, vanished)),
      f32x4.extract_lane(loss, 3),
    );
  }
  const axes = i32x4.bitmask(vanished) & 7;
  if (!axes) return zero();
  return axes == 4
    ? f32x4(0, 0, 1, SINGULAR)
    : lossOf(popcnt(axes) > 1 ? zero() : v128.and(vanished, f32x4.splat(1)), EDGE_ON);
}

/** A node's loss, from its parent's. The matrices of both are fresh. */
function nextLoss(node: i32, parentLoss: v128): v128 {
  const loss = passedOn(node, parentLoss);
  const kind = f32x4.extract_lane(loss, 3);
  if (kind == REGULAR) return isCollapsed(node) ? firstLoss(node) : loss;
  return is3d ? lossOf(throughAdjugate(matrixAt(column.local, node, true), loss), kind) : loss;
}

/** `onScreen` asks about the area as seen along z, and not in space. */
@inline
function leavesNoArea(loss: v128, onScreen: bool): bool {
  const kind = f32x4.extract_lane(loss, 3);
  return kind != REGULAR && (f32x4.extract_lane(loss, 2) == 0 || (onScreen && kind == EDGE_ON));
}

/** A bit for each of four slots in a row that has skew, or a scale that may be zero. */
@inline
function doubtsOf(first: i32): i32 {
  let scale = mul(getLanes(column.scaleX, first), getLanes(column.scaleY, first));
  if (is3d) scale = mul(scale, getLanes(column.scaleZ, first));
  return i32x4.bitmask(v128.or(f32x4.eq(scale, zero()), i32x4.ne(skewBits(first), zero())));
}

/** Costs the node's depth. Its matrices are fresh. */
function worldLoss(node: i32): v128 {
  let count = listAncestors(node, Holder.Loss);
  // Nothing above the highest node that may be collapsed can matter.
  for (; count; count--) {
    node = getInt(shared.work, count - 1);
    if (doubtsOf(node) & 1 || hasFlag(node, HAS_SPLIT | HAS_ADDITIONAL | BLENDED)) break;
  }
  let loss = zero();
  while (count) loss = nextLoss(getInt(claimed(shared.work, Holder.Loss), --count), loss);
  return loss;
}

export function isSingular(node: i32): bool {
  return f32x4.extract_lane(worldLoss(node), 3) != REGULAR;
}

/** Whether the matrix that the node's local one is multiplied into is singular. */
export function inheritsSingular(node: i32): bool {
  return f32x4.extract_lane(passedOn(node, worldLoss(parentOf(node))), 3) != REGULAR;
}

export function isFlattened(node: i32): bool {
  return leavesNoArea(worldLoss(node), true);
}

/** The slots of a group that may be collapsed. At a fraction of 0, a previous scale of 0 shows. */
@inline
function suspectsOf(group: i32, slots: u64): u64 {
  const unusual =
    HAS_SPLIT | HAS_ADDITIONAL | (getFloat(column.state, TICK_REST) == 1 ? BLENDED : 0);
  let suspects = slotsWith(column.flags + group, unusual);
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1)
    suspects |= (<u64>doubtsOf(lowestSlot(group, blocks))) << ctz(blocks);
  return suspects & slots;
}

/**
 * Whether any node that has been computed is collapsed. This follows a change set, and so costs what
 * has changed since it was last asked. If so, `isFlattenedOnce` may be asked about many nodes.
 */
export function anyCollapsed(): bool {
  if (!uses(USES_AREA)) {
    setState(FEATURES, getState(FEATURES) | USES_AREA);
    for (let group = 0; group < slotEnd(); group += GROUP)
      addChanges(UNJUDGED, group, u64.MAX_VALUE);
  }
  let count = getState(COLLAPSED_COUNT);
  for (let i = takeSize(UNJUDGED); i--;) {
    const group = groupAt(UNJUDGED, i);
    const changed = takeSlots(UNJUDGED, group);
    const before = getBits(column.collapsed, group);
    let after = before & ~changed;
    for (let slots = suspectsOf(group, changed & liveSlots(group)); slots; slots &= slots - 1) {
      if (isCollapsed(lowestSlot(group, slots))) after |= slots & -slots;
    }
    setBits(column.collapsed, group, after);
    count += <i32>popcnt(after) - <i32>popcnt(before);
  }
  setState(COLLAPSED_COUNT, count);
  return count > 0;
}

/**
 * Starts a series of calls of `isFlattenedOnce`, which uses `shared.known` and `shared.memos`. They
 * ask only about the subtree of `regular`, and take that node to have lost nothing.
 */
export function forgetLosses(regular: i32 = -1): void {
  clearBits(claim(shared.known, Holder.Losses));
  addBit(shared.known, regular);
  v128.store(shared.memos + (regular << 4), zero());
}

/** `worldLoss`, for one of many nodes: each ancestor is judged once. */
@inline
function lossOnce(node: i32): v128 {
  for (let count = listUnknown(node, Holder.Losses); count;) {
    const next = getInt(claimed(shared.work, Holder.Losses), --count);
    const above = v128.load(shared.memos + (parentOf(next) << 4));
    v128.store(shared.memos + (next << 4), nextLoss(next, above));
  }
  return v128.load(shared.memos + (node << 4));
}

export function isFlattenedOnce(node: i32, onScreen: bool): bool {
  return leavesNoArea(lossOnce(node), onScreen);
}

/** For a node that a query has computed and left stale, of which `anyCollapsed` would not hear. */
export function doubtCollapse(node: i32): void {
  if (uses(USES_AREA) && isCollapsed(node)) addChanges(UNJUDGED, node & ~63, (<u64>1) << node);
}

/** Whether `count` nodes have to be judged one by one. For a few, that beats looking at all that changed. */
export function mayBeFlattened(count: i32): bool {
  const unjudged = uses(USES_AREA) ? sizeOf(UNJUDGED) : slotEnd() / GROUP;
  return count * NODE_COST < unjudged || anyCollapsed();
}

/** Writes a word for each entry of a list: all ones if it is a node that `isSingular`. */
export function listSingular(list: usize, count: i32, out: usize): void {
  forgetLosses();
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    const isLost = hasFlag(node, ALIVE) && f32x4.extract_lane(lossOnce(node), 3) != REGULAR;
    setInt(out, i, -(<i32>isLost));
  }
}
