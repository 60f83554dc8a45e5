// The bounding circle or sphere of one node: that of its `cullRadius`, or that of its rig's parts.

import { getFloat, getInt, getSplat, hasDrawFlag } from "../abi/access";
import { BOUNDED, HIDDEN, HOLDS_UNSCALED, KEEPS_SIZE, RIGGED } from "../abi/constants";
import { column, is3d, trait } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { lengthOf } from "../math/vector";
import { computeNode } from "../propagate/compose";
import { cullsSubtree, isUnscaled, nextInSubtree } from "../propagate/subtrees";
import { cornerOf, edgeU, edgeV } from "./quad";
import { meetsSphere } from "./view";

/** How far beyond a radius rounding may take a corner, as a share of that and of the coordinates. */
const SLACK: f32 = 1e-5;


@inline
function product(a: v128, b: v128): f64 {
  const x = <f64>f32x4.extract_lane(a, 0) * f32x4.extract_lane(b, 0);
  const y = <f64>f32x4.extract_lane(a, 1) * f32x4.extract_lane(b, 1);
  return abs(x + y + <f64>f32x4.extract_lane(a, 2) * f32x4.extract_lane(b, 2));
}

/** The square root of the largest absolute row sum of MᵀM, which no vector is stretched more than. */
export function stretchOf(matrix: usize): f32 {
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

/** HOLDS_UNSCALED may outlive its cause, so this makes sure. */
function holdsUnscaled(top: i32): bool {
  let node = top;
  do {
    if (node != top && isUnscaled(node)) return true;
    const child = hasDrawFlag(node, HOLDS_UNSCALED) ? getInt(column.firstChild, node) : 0;
    node = nextInSubtree(child, node, top);
  } while (node);
  return false;
}

/**
 * What a node's `cullRadius` is multiplied by. A descendant that inherits no scale keeps its size, and
 * shrinking to s moves it by up to 1 − s of the radius, which may be outwards.
 */
function boundScale(node: i32): f32 {
  const world = worldOf(node);
  const stretch = stretchOf(world);
  if (!hasDrawFlag(node, HOLDS_UNSCALED)) return stretch;
  let shortest = min(lengthOf(axisOf(world, 0, is3d)), lengthOf(axisOf(world, 1, is3d)));
  if (is3d) shortest = min(shortest, lengthOf(axisOf(world, 2, true)));
  const unscaled = <f32>2 - shortest;
  return unscaled > stretch && holdsUnscaled(node) ? unscaled : stretch;
}

export function anchorOf(node: i32): v128 {
  const world = worldOf(node);
  if (!trait.pivotsAtAnchor) return originOf(world, is3d);
  const x = mul(getSplat(column.anchorX, node), getSplat(column.width, node));
  const y = mul(getSplat(column.anchorY, node), getSplat(column.height, node));
  return add(originOf(world, is3d), dot(axisOf(world, 0, is3d), x, axisOf(world, 1, is3d), y));
}

/** Times the way to a node's anchor, about which a part that inherits only partly is moved. */
export const SWING: f32 = 3;

/** How far from the origin of its world matrix a rigged node's parts can be. */
export function partsRadius(node: i32, world: usize): f32 {
  const least = <f32>hasDrawFlag(node, KEEPS_SIZE);
  let reach = getFloat(column.reach, node);
  if (trait.pivotsAtAnchor && least) {
    reach += SWING * abs(getFloat(column.anchorX, node) * getFloat(column.width, node));
    reach += SWING * abs(getFloat(column.anchorY, node) * getFloat(column.height, node));
  }
  return reach * max(stretchOf(world), least);
}

export function partsMeet(kind: i32, node: i32): bool {
  return meetsSphere(kind, originOf(worldOf(node), is3d), partsRadius(node, worldOf(node)));
}

/** Whether either of a node's spheres meets the view. Its parent is clean. */
export function meetsBound(kind: i32, node: i32): bool {
  computeNode(node);
  if (hasDrawFlag(node, RIGGED) && partsMeet(kind, node)) return true;
  if (!hasDrawFlag(node, BOUNDED)) return false;
  return meetsSphere(kind, anchorOf(node), getFloat(column.cullRadius, node) * boundScale(node));
}

/** How far from a point the farthest corner of a node's quad is, or 0 if it has no size. */
function farthestCorner(node: i32, point: v128): f32 {
  if (getFloat(column.width, node) == 0 || getFloat(column.height, node) == 0) return 0;
  const u = edgeU(worldOf(node), node, is3d);
  const v = edgeV(worldOf(node), node, is3d);
  const corner = sub(cornerOf(worldOf(node), node, u, v, is3d), point);
  const near = max(lengthOf(corner), lengthOf(add(corner, u)));
  return max(near, max(lengthOf(add(corner, v)), lengthOf(add(add(corner, u), v))));
}

/** How far from `centre`, its anchor, the subtree of a node with a `cullRadius` may draw. */
export function limitOf(top: i32, centre: v128): f32 {
  const radius = getFloat(column.cullRadius, top) * boundScale(top);
  return radius + SLACK * (radius + lengthOf(centre));
}

/** Whether a node's `cullRadius` reaches past a limit. One that does not answers for its own subtree. */
export function reachesPast(node: i32, centre: v128, limit: f32): bool {
  const radius = getFloat(column.cullRadius, node) * boundScale(node);
  return lengthOf(sub(anchorOf(node), centre)) + radius > limit;
}

/** In a clean scene, a visible node of the subtree whose quad leaves the `cullRadius` of `top`, or −1. */
export function findOutsideRadius(top: i32): i32 {
  if (!cullsSubtree(top)) return -1;
  const centre = anchorOf(top);
  const limit = limitOf(top, centre);
  let node = top;
  do {
    let enters = node == top || !hasDrawFlag(node, HIDDEN);
    if (enters && node != top && cullsSubtree(node)) enters = reachesPast(node, centre, limit);
    if (enters && farthestCorner(node, centre) > limit) return node;
    node = nextInSubtree(enters ? getInt(column.firstChild, node) : 0, node, top);
  } while (node);
  return -1;
}
