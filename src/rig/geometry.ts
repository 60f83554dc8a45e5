// Points, rays and boxes against packed quads, each of which is a matrix that takes the unit square to it.

import { cross, dot, type Vector } from "../algebra/vector.js";
import type { PartHit } from "../draw/rigs.js";
import type { Point } from "../types.js";

/** How far rounding may have moved an edge, as a share of its coordinates. No point falls between two tiles. */
const SLACK = 4.8e-7;

/** For six floats from `at`. */
export function covers(m: Float32Array, at: number, { x, y }: Point): boolean {
  const [ux, uy, vx, vy, cornerX, cornerY] = m.subarray(at, at + 6);
  const [wide, high] = [Math.abs(ux) + Math.abs(vx), Math.abs(uy) + Math.abs(vy)];
  const [slackX, slackY] = [SLACK * (wide + Math.abs(cornerX)), SLACK * (high + Math.abs(cornerY))];
  const [dx, dy] = [x - cornerX - (ux + vx) / 2, y - cornerY - (uy + vy) / 2];
  const half = Math.abs(ux * vy - uy * vx) / 2;
  const isBeside = (ex: number, ey: number) =>
    Math.abs(dx * ey - dy * ex) - half <= slackX * Math.abs(ey) + slackY * Math.abs(ex);
  return (
    Math.abs(dx) <= wide / 2 + slackX &&
    Math.abs(dy) <= high / 2 + slackY &&
    isBeside(ux, uy) &&
    isBeside(vx, vy)
  );
}

const sizes = (a: Vector): Vector => [Math.abs(a[0]), Math.abs(a[1]), Math.abs(a[2])];
const vectorOf = (at: (axis: number) => number): Vector => [at(0), at(1), at(2)];
const columnOf = (m: ArrayLike<number>, at: number): Vector => [m[at], m[at + 1], m[at + 2]];

/** For sixteen floats from `at`. `ray` is an origin, a unit direction and the greatest distance. */
export function hitOnRay(m: Float32Array, at: number, ray: readonly number[]): PartHit | undefined {
  const [u, v, corner, direction] = [
    columnOf(m, at),
    columnOf(m, at + 4),
    columnOf(m, at + 12),
    columnOf(ray, 3),
  ];
  const normal = cross(u, v);
  const rate = dot(normal, direction);
  const way = vectorOf((i) => corner[i] - ray[i]);
  const distance = dot(normal, way) / rate + 0;
  if (!(distance >= 0 && distance <= ray[6] && distance < Infinity)) return undefined;
  const point = vectorOf((i) => distance * direction[i] - way[i]);
  const doubt = vectorOf((i) => SLACK * (Math.abs(corner[i]) + Math.abs(u[i]) + Math.abs(v[i])));
  const square = dot(normal, normal);
  for (const across of [cross(v, normal), cross(normal, u)])
    if (Math.abs(dot(point, across) - square / 2) > square / 2 + dot(doubt, sizes(across)))
      return undefined;
  return { distance, slack: dot(doubt, sizes(normal)) / Math.abs(rate) };
}

/** Of the area that two edges could span, rounding leaves less than this share of none. */
const NO_AREA = 2e-6;

/** Widens [minX, minY, maxX, maxY] to hold quads of sixteen floats, as `space` sees them along its z axis. */
export function joinBox(box: number[], quads: Float32Array, space?: ArrayLike<number>): void {
  const rows = [0, 1].map((axis): Vector =>
    space ? [space[axis], space[4 + axis], space[8 + axis]] : [1 - axis, axis, 0],
  );
  const towardsViewer = cross(rows[0], rows[1]);
  for (let at = 0; at < quads.length; at += 16) {
    const columns = [0, 4, 12].map((column) => columnOf(quads, at + column));
    const normal = cross(columns[0], columns[1]);
    const most = Math.sqrt(dot(normal, normal) * dot(towardsViewer, towardsViewer));
    if (space && Math.abs(dot(normal, towardsViewer)) <= NO_AREA * most) continue;
    rows.forEach((row, axis) => {
      const [u, v, corner] = columns.map((column) => dot(row, column));
      const start = corner + (space?.[12 + axis] ?? 0);
      box[axis] = Math.min(box[axis], start + Math.min(u, 0) + Math.min(v, 0));
      box[2 + axis] = Math.max(box[2 + axis], start + Math.max(u, 0) + Math.max(v, 0));
    });
  }
}
