// Boxes and hit tests of single nodes. A box is four floats, [minX, minY, maxX, maxY], at `shared.box`.

import { getInt, hasDrawFlag, hasFlag, parentOf } from "../abi/access";
import { HIDDEN } from "../abi/constants";
import { column, is3d, shared } from "../abi/layout";
import { anyCollapsed, forgetLosses, isFlattenedOnce } from "../derive/singular";
import { add, lowHalves, mul } from "../math/lanes";
import { matrixAt, multiply, originOf, worldOf } from "../math/matrices";
import { INHERITS_PART } from "../propagate/compose";
import { nextInSubtree } from "../propagate/subtrees";
import { cornerOf, edgeU, edgeV, highest, isFiniteQuad, lowest, spansArea } from "./quad";

/** How far outside an edge a point may round to, as a share of the coordinates on the way: two ulps. */
const EDGE_SLACK: f32 = 2.4e-7;
/** How many ancestors' coordinates count for that. */
const SLACK_DEPTH = 16;

/** Writes the box of the node's content under `matrix`. Returns whether the quad is finite and open. */
export function measure(matrix: usize, index: i32): bool {
  const u = edgeU(matrix, index, is3d);
  const v = edgeV(matrix, index, is3d);
  const corner = cornerOf(matrix, index, u, v, is3d);
  v128.store(shared.box, lowHalves(lowest(corner, u, v), highest(corner, u, v)));
  return isFiniteQuad(matrix, corner, u, v, is3d) && spansArea(u, v);
}

/** How far, along each axis, rounding may have moved an edge of the node's quad. */
export function edgeSlack(index: i32, u: v128, v: v128): v128 {
  let sizes = add(f32x4.abs(u), f32x4.abs(v));
  for (let node = index, left = SLACK_DEPTH; node >= 0 && left; node = parentOf(node), left--) {
    sizes = add(sizes, f32x4.abs(originOf(worldOf(node), is3d)));
  }
  return mul(sizes, f32x4.splat(EDGE_SLACK));
}

/** The most slack that `covers` gives a point, and so how far from it `pick` looks for boxes. */
export function reachOf(x: f32, y: f32): f32 {
  return <f32>0.125 + 4 * EDGE_SLACK * max(abs(x), abs(y));
}

/**
 * Whether the node's quad is open and covers the point. Neighbours that share an edge round it each
 * their own way, so an edge has the slack that closes the gap between them.
 */
export function covers(index: i32, x: f32, y: f32): bool {
  const world = worldOf(index);
  const u = edgeU(world, index, is3d);
  const v = edgeV(world, index, is3d);
  const corner = cornerOf(world, index, u, v, is3d);
  if (!isFiniteQuad(world, corner, u, v, is3d) || !spansArea(u, v)) return false;

  const ux = <f64>f32x4.extract_lane(u, 0);
  const uy = <f64>f32x4.extract_lane(u, 1);
  const vx = <f64>f32x4.extract_lane(v, 0);
  const vy = <f64>f32x4.extract_lane(v, 1);
  const fromCentreX = <f64>x - f32x4.extract_lane(corner, 0) - (ux + vx) / 2;
  const fromCentreY = <f64>y - f32x4.extract_lane(corner, 1) - (uy + vy) / 2;
  const halfArea = abs(ux * vy - uy * vx) / 2;
  const beyondV = abs(fromCentreX * vy - fromCentreY * vx) - halfArea;
  const beyondU = abs(fromCentreX * uy - fromCentreY * ux) - halfArea;
  if (beyondU <= 0 && beyondV <= 0) return true;

  const slack = f32x4.pmin(edgeSlack(index, u, v), f32x4.splat(reachOf(x, y) / 2));
  const slackX = <f64>f32x4.extract_lane(slack, 0);
  const slackY = <f64>f32x4.extract_lane(slack, 1);
  return (
    abs(fromCentreX) <= (abs(ux) + abs(vx)) / 2 + slackX &&
    abs(fromCentreY) <= (abs(uy) + abs(vy)) / 2 + slackY &&
    beyondV <= slackX * abs(vy) + slackY * abs(vx) &&
    beyondU <= slackX * abs(uy) + slackY * abs(ux)
  );
}

/**
 * A node's matrix in the space of the children of `top`, kept in `shared.quads` for its own. A product
 * of local matrices is exact however far out or flat `top` is, so the inverse is the last resort.
 */
function relativeMatrix(node: i32, top: i32, fromWorld: usize): usize {
  const out = matrixAt(shared.quads, node, is3d);
  let left = matrixAt(shared.quads, parentOf(node), is3d);
  let right = matrixAt(column.local, node, is3d);
  if (node == top) {
    left = right = worldOf(-1);
  } else if (hasFlag(node, INHERITS_PART)) {
    left = fromWorld;
    right = worldOf(node);
  }
  multiply(out, left, right, is3d);
  return out;
}

/**
 * Joins the boxes of `top` and its visible descendants, in a clean scene. Returns whether any had
 * area. Unless `fromWorld` is 0, the boxes are in the space of the children of `top`, and the inverse
 * of its world matrix is there, or zeros if it has none.
 */
export function measureSubtree(top: i32, fromWorld: usize): bool {
  const judges = anyCollapsed();
  if (judges) forgetLosses(fromWorld ? top : -1);
  let low = f32x4.splat(Infinity);
  let high = f32x4.splat(-Infinity);
  let found = false;
  let node = top;
  do {
    let child = 0;
    if (node == top || !hasDrawFlag(node, HIDDEN)) {
      const matrix = fromWorld ? relativeMatrix(node, top, fromWorld) : worldOf(node);
      if (measure(matrix, node) && !(judges && isFlattenedOnce(node, !fromWorld))) {
        low = f32x4.pmin(low, v128.load64_zero(shared.box, 0));
        high = f32x4.pmax(high, v128.load64_zero(shared.box, 8));
        found = true;
      }
      child = getInt(column.firstChild, node);
    }
    node = nextInSubtree(child, node, top);
  } while (node);
  v128.store(shared.box, lowHalves(low, high));
  return found;
}
