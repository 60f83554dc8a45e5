// Boxes and hit tests of single nodes. A box is four floats, [minX, minY, maxX, maxY], at `box`.

import { HIDDEN } from "./flags";
import { lowHalves } from "./lanes";
import { at, getByte, getInt, is3d, startsAtCorner } from "./layout";
import { matrixAt } from "./matrices";
import { cornerOf, edgeU, edgeV, highest, lowest, PLUMP } from "./quad";
import { nextInSubtree } from "./subtrees";

/** How far outside an edge a point may round to, as a share of its coordinates: two ulps. */
const EDGE_SLACK: f64 = 2.4e-7;

/** Edges that are parallel to within this share are rounding noise on a line. */
const FLAT: f64 = 4.8e-7;
/** Bounds the search of `isUnderZeroScale`, or a chain of slivers would take quadratic time. */
const SEARCH_DEPTH = 64;

function isUnderZeroScale(node: i32): bool {
  for (let left = SEARCH_DEPTH; left && (node = getInt(at.parent, node)) >= 0; left--) {
    if (!(getInt(at.scaleX, node) << 1) || !(getInt(at.scaleY, node) << 1)) return true;
  }
  return false;
}

/** In float64 the products are exact. An edge that is not finite fails the first comparison. */
function spansArea(index: i32, ux: f64, uy: f64, vx: f64, vy: f64): bool {
  const area = abs(ux * vy - uy * vx);
  if (!(area > (FLAT / 2) * abs(ux * vy + uy * vx))) return false;
  // Under a zero scale, an edge that should vanish can be left as noise in any direction.
  const size = abs(ux) + abs(uy) + abs(vx) + abs(vy);
  return area > PLUMP * size * size || !isUnderZeroScale(index);
}

/** Writes the box of the node's content under `matrix`. Returns whether it has area. */
export function measure(matrix: usize, index: i32): bool {
  const u = edgeU(matrix, index, is3d);
  const v = edgeV(matrix, index, is3d);
  const corner = cornerOf(matrix, index, u, v, is3d, startsAtCorner());
  v128.store(at.box, lowHalves(lowest(corner, u, v), highest(corner, u, v)));
  return (
    isFinite(f32x4.extract_lane(corner, 0)) &&
    isFinite(f32x4.extract_lane(corner, 1)) &&
    spansArea(
      index,
      f32x4.extract_lane(u, 0),
      f32x4.extract_lane(u, 1),
      f32x4.extract_lane(v, 0),
      f32x4.extract_lane(v, 1),
    )
  );
}

/** Whether the node's content under `matrix` has area and covers the point, edges included. */
export function covers(matrix: usize, index: i32, x: f32, y: f32): bool {
  if (!measure(matrix, index)) return false;
  // The box test makes this agree with `pick`, which finds its candidates by box.
  if (x < load<f32>(at.box, 0) || y < load<f32>(at.box, 4)) return false;
  if (x > load<f32>(at.box, 8) || y > load<f32>(at.box, 12)) return false;

  const u = edgeU(matrix, index, is3d);
  const v = edgeV(matrix, index, is3d);
  const corner = cornerOf(matrix, index, u, v, is3d, startsAtCorner());
  const ux = <f64>f32x4.extract_lane(u, 0);
  const uy = <f64>f32x4.extract_lane(u, 1);
  const vx = <f64>f32x4.extract_lane(v, 0);
  const vy = <f64>f32x4.extract_lane(v, 1);
  const fromCentreX = <f64>x - f32x4.extract_lane(corner, 0) - (ux + vx) / 2;
  const fromCentreY = <f64>y - f32x4.extract_lane(corner, 1) - (uy + vy) / 2;
  const halfArea = abs(ux * vy - uy * vx) / 2;
  const slackX = EDGE_SLACK * (abs(x) + abs(ux) + abs(vx));
  const slackY = EDGE_SLACK * (abs(y) + abs(uy) + abs(vy));
  return (
    abs(fromCentreX * vy - fromCentreY * vx) <= halfArea + slackX * abs(vy) + slackY * abs(vx) &&
    abs(fromCentreX * uy - fromCentreY * ux) <= halfArea + slackX * abs(uy) + slackY * abs(ux)
  );
}

/** Joins the world boxes of `top` and its visible descendants. Returns whether any had area. */
export function measureSubtree(top: i32): bool {
  let low = f32x4.splat(Infinity);
  let high = f32x4.splat(-Infinity);
  let found = false;
  let node = top;
  do {
    let child = 0;
    if (node == top || !(getByte(at.flags, node) & HIDDEN)) {
      if (measure(matrixAt(at.world, node, is3d), node)) {
        low = f32x4.pmin(low, v128.load64_zero(at.box, 0));
        high = f32x4.pmax(high, v128.load64_zero(at.box, 8));
        found = true;
      }
      child = getInt(at.firstChild, node);
    }
    node = nextInSubtree(child, node, top);
  } while (node);
  v128.store(at.box, lowHalves(low, high));
  return found;
}
