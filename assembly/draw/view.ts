// What a query looks for. src/draw/view.ts writes it to `shared.view`, as float32 unless noted:
//
// - RECT_VIEW: minX, minY, maxX and maxY, all finite.
// - MATRIX_VIEW: five rows of eight, a column for each plane: the x, y and z of its unit normal, which
//   points inwards; its offset; and how far a unit circle or sphere reaches along it. Planes 6 and 7
//   are padding, and have everything inside.
// - RAY_VIEW: in float64, an origin, a unit direction and the greatest distance.

import { RAY_VIEW, RECT_VIEW } from "../abi/constants";
import { is3d, shared } from "../abi/layout";
import { add, dot, highHalves, mul, sub, zero } from "../math/lanes";
import { axisOf, originOf, worldOf } from "../math/matrices";
import { crossed, dot3, lengthOf, rolled } from "../math/vector";
import { edgeSlack } from "./bounds";
import { cornerOf, edgeU, edgeV, highest, isFiniteQuad, spansArea } from "./quad";

export const ROW_BYTES = 32;
/** More than rounding can move a point, as a share of the coordinates that it is worked out from. */
export const ROUNDING: f32 = 1e-6;
/** The most slack that a ray gets at an edge, as a share of the quad. */
const RAY_SLACK: f64 = 1.0 / 256;

/** One vector's dot products with the normals of the four planes at `planes`. */
@inline
function alongNormals(planes: usize, vector: v128): v128 {
  const x = v128.shuffle<f32>(vector, vector, 0, 0, 0, 0);
  const y = v128.shuffle<f32>(vector, vector, 1, 1, 1, 1);
  const z = v128.shuffle<f32>(vector, vector, 2, 2, 2, 2);
  return add(
    dot(v128.load(planes), x, v128.load(planes, ROW_BYTES), y),
    mul(v128.load(planes, 2 * ROW_BYTES), z),
  );
}


@inline
function distancesOf(planes: usize, point: v128): v128 {
  return add(alongNormals(planes, point), v128.load(planes, 3 * ROW_BYTES));
}

/** A RECT_VIEW as the first four rows of a MATRIX_VIEW's. */
function writeSides(planes: usize): void {
  for (let offset = 16; offset < 4 * ROW_BYTES; offset += 16) v128.store(planes + offset, zero());
  v128.store(planes, f32x4(1, 0, -1, 0));
  v128.store(planes, f32x4(0, 1, 0, -1), ROW_BYTES);
  v128.store(planes, mul(v128.load(shared.view), f32x4(-1, -1, 1, 1)), 3 * ROW_BYTES);
}

/**
 * Writes the view's planes as they are in the space under a matrix. They still measure in world units.
 * Each is moved outwards by what rounding may do, and the most that one is moved is returned.
 */
export function planesUnder(out: usize, kind: i32, matrix: usize): f32 {
  if (kind == RECT_VIEW) writeSides(out);
  const planes = kind == RECT_VIEW ? out : shared.view;
  const origin = originOf(matrix, is3d);
  let most = zero();
  for (let half = 0; half < ROW_BYTES; half += 16) {
    const x = alongNormals(planes + half, axisOf(matrix, 0, is3d));
    const y = alongNormals(planes + half, axisOf(matrix, 1, is3d));
    const z = alongNormals(planes + half, is3d ? axisOf(matrix, 2, true) : zero());
    const offsets = v128.load(planes + half, 3 * ROW_BYTES);
    const noise = mul(
      add(f32x4.abs(offsets), f32x4.splat(lengthOf(origin))),
      f32x4.splat(ROUNDING),
    );
    most = f32x4.max(most, noise);
    v128.store(out + half, add(distancesOf(planes + half, origin), noise), 3 * ROW_BYTES);
    v128.store(out + half, x);
    v128.store(out + half, y, ROW_BYTES);
    v128.store(out + half, z, 2 * ROW_BYTES);
  }
  // A rectangle has no more than four sides.
  if (kind == RECT_VIEW) v128.store(out, f32x4.splat(f32.MAX_VALUE), 3 * ROW_BYTES + 16);
  most = f32x4.max(most, highHalves(most, most));
  return max(f32x4.extract_lane(most, 0), f32x4.extract_lane(most, 1));
}

function rayMeetsSphere(centre: v128, radius: f32): bool {
  const ray = shared.view;
  const x = f32x4.extract_lane(centre, 0) - load<f64>(ray, 0);
  const y = f32x4.extract_lane(centre, 1) - load<f64>(ray, 8);
  const z = f32x4.extract_lane(centre, 2) - load<f64>(ray, 16);
  const along = x * load<f64>(ray, 24) + y * load<f64>(ray, 32) + z * load<f64>(ray, 40);
  const nearest = min(max(along, 0), load<f64>(ray, 48));
  return x * x + y * y + z * z + nearest * (nearest - 2 * along) <= <f64>radius * radius;
}

export function meetsSphere(kind: i32, centre: v128, radius: f32): bool {
  if (kind == RAY_VIEW) return rayMeetsSphere(centre, radius);
  if (kind == RECT_VIEW) {
    const nearest = f32x4.pmin(
      f32x4.pmax(centre, v128.load64_zero(shared.view)),
      v128.load64_zero(shared.view, 8),
    );
    const x = <f64>f32x4.extract_lane(sub(centre, nearest), 0);
    const y = <f64>f32x4.extract_lane(sub(centre, nearest), 1);
    return x * x + y * y <= <f64>radius * radius;
  }
  let inside = i32x4.splat(-1);
  for (let planes = shared.view; planes < shared.view + ROW_BYTES; planes += 16) {
    const reach = mul(v128.load(planes, 4 * ROW_BYTES), f32x4.splat(min(radius, f32.MAX_VALUE)));
    inside = v128.and(inside, f32x4.ge(add(distancesOf(planes, centre), reach), zero()));
  }
  return i32x4.all_true(inside);
}

/** Whether the edges span an area in space. */
@inline
function spansSpace(u: v128, v: v128): bool {
  if (spansArea(u, v)) return true;
  return (
    is3d && (spansArea(rolled(u), rolled(v)) || spansArea(rolled(rolled(u)), rolled(rolled(v))))
  );
}

/** Whether the node's quad is open, and not wholly outside any plane. */
@inline
export function isInFrustum(node: i32): bool {
  const world = worldOf(node);
  const u = edgeU(world, node, is3d);
  const v = edgeV(world, node, is3d);
  const corner = cornerOf(world, node, u, v, is3d);
  const sides = shared.view;
  const ends = sides + 16;
  const withinSides = highest(
    distancesOf(sides, corner),
    alongNormals(sides, u),
    alongNormals(sides, v),
  );
  if (!i32x4.all_true(f32x4.ge(withinSides, zero()))) return false;
  const withinEnds = highest(
    distancesOf(ends, corner),
    alongNormals(ends, u),
    alongNormals(ends, v),
  );
  return (
    i32x4.all_true(f32x4.ge(withinEnds, zero())) &&
    isFiniteQuad(world, corner, u, v, is3d) &&
    spansSpace(u, v)
  );
}


@inline
function volumeOf(ax: f64, ay: f64, az: f64, bx: f64, by: f64, bz: f64, c: v128): f64 {
  const x = (ay * bz - az * by) * f32x4.extract_lane(c, 0);
  return (
    x +
    (az * bx - ax * bz) * f32x4.extract_lane(c, 1) +
    (ax * by - ay * bx) * f32x4.extract_lane(c, 2)
  );
}

/** The most that moving a quad by `slack` changes `volumeOf` the direction, its corner and an edge. */
function swayOf(slack: v128, direction: v128, edge: v128): f64 {
  return dot3(slack, f32x4.abs(crossed(direction, edge)));
}

/** How far along the ray the node's quad is, from either side, or −1 if the ray misses it. */
export function distanceOnRay(node: i32): f64 {
  const world = worldOf(node);
  const u = edgeU(world, node, true);
  const v = edgeV(world, node, true);
  const corner = cornerOf(world, node, u, v, true);
  const ray = shared.view;
  const ox = load<f64>(ray, 0) - f32x4.extract_lane(corner, 0);
  const oy = load<f64>(ray, 8) - f32x4.extract_lane(corner, 1);
  const oz = load<f64>(ray, 16) - f32x4.extract_lane(corner, 2);
  const dx = load<f64>(ray, 24);
  const dy = load<f64>(ray, 32);
  const dz = load<f64>(ray, 40);
  const ux = <f64>f32x4.extract_lane(u, 0);
  const uy = <f64>f32x4.extract_lane(u, 1);
  const uz = <f64>f32x4.extract_lane(u, 2);
  // Cramer's rule, for origin + distance·direction = corner + s·u + t·v.
  const whole = volumeOf(dx, dy, dz, ux, uy, uz, v);
  const s = volumeOf(dx, dy, dz, ox, oy, oz, v) / whole;
  if (!(abs(s - 0.5) <= 0.5 + RAY_SLACK)) return -1;
  const t = volumeOf(ox, oy, oz, dx, dy, dz, u) / whole;
  const distance = volumeOf(ux, uy, uz, ox, oy, oz, v) / whole;
  if (!(abs(t - 0.5) <= 0.5 + RAY_SLACK && distance >= 0 && distance <= load<f64>(ray, 48)))
    return -1;
  // As in `covers`, so that no ray slips between two quads that share an edge.
  const slack = edgeSlack(node, u, v);
  const direction = f32x4(<f32>dx, <f32>dy, <f32>dz, 0);
  if ((abs(s - 0.5) - 0.5) * abs(whole) > swayOf(slack, direction, v)) return -1;
  if ((abs(t - 0.5) - 0.5) * abs(whole) > swayOf(slack, direction, u)) return -1;
  return isFiniteQuad(world, corner, u, v, true) && spansSpace(u, v) ? distance : -1;
}
