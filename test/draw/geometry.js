// The specification of culling, in float64. A verdict is 1 for in, −1 for out, and 0 where rounding
// may decide, so that the verdict on several conditions is the least of theirs.

import { contentMatrix, product } from "../support/reference.js";

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (a, b) => a.map((value, i) => value + b[i]);
const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
const axisOf = (matrix, axis) => matrix.slice(4 * axis, 4 * axis + 3);

/** `depth` is above 0 for inside, and came from numbers as large as those of `terms`. */
function verdictOn(depth, terms) {
  return Math.abs(depth) < 0.01 + 1e-5 * Math.max(...terms.map(Math.abs)) ? 0 : Math.sign(depth);
}

/** Each has a unit normal that points inwards, and an offset. */
function planesOf(view) {
  if (!Array.isArray(view)) {
    const { x, y, width, height } = view;
    return [
      [1, 0, 0, -x],
      [-1, 0, 0, x + width],
      [0, 1, 0, -y],
      [0, -1, 0, y + height],
    ];
  }
  return [0, 1, 2, 3, 4, 5].map((k) => {
    const plane = [0, 4, 8, 12].map((c) => view[c + 3] + (k & 1 ? -1 : 1) * view[c + (k >> 1)]);
    return plane.map((value) => value / Math.hypot(...plane.slice(0, 3)));
  });
}

/** Judges the nodes of a kind of scene against a view, from their props and world matrices. */
export function judgeFor({ convention, space }, view) {
  const planes = planesOf(view);
  const isRect = !Array.isArray(view);
  const quadOf = (node, world) => product(world, contentMatrix(convention, node));

  function quad(node, world) {
    if (node.width * node.height === 0) return -1;
    const matrix = quadOf(node, world);
    const [u, v, , corner] = [0, 1, 2, 3].map((axis) => axisOf(matrix, axis));
    const normal = cross(u, v);
    const area = isRect ? Math.abs(normal[2]) : Math.hypot(...normal);
    if (area === 0) return -1;
    const corners = [corner, plus(corner, u), plus(corner, v), plus(corner, plus(u, v))];
    const depths = planes.map((p) => Math.max(...corners.map((point) => dot(p, point))) + p[3]);
    const isOpen = area > 1e-4 * Math.hypot(...u) * Math.hypot(...v);
    return Math.min(+isOpen, verdictOn(Math.min(...depths), matrix));
  }

  function sphere(node, world, holdsUnscaled) {
    const anchor = quadOf(node, world);
    const centre = [0, 1, 2].map(
      (i) => anchor[12 + i] + node.anchorX * anchor[i] + node.anchorY * anchor[4 + i],
    );
    const axes = (space === "3d" ? [0, 1, 2] : [0, 1]).map((axis) => axisOf(world, axis));
    const sums = axes.map((a) => axes.reduce((sum, b) => sum + Math.abs(dot(a, b)), 0));
    const least = holdsUnscaled ? 2 - Math.min(...axes.map((axis) => Math.hypot(...axis))) : 0;
    const radius = node.cullRadius * Math.max(Math.sqrt(Math.max(...sums)), least);
    const depths = planes.map((plane) => dot(plane, centre) + plane[3]);
    const reach = (plane) => radius * (space === "3d" ? 1 : Math.hypot(plane[0], plane[1]));
    const depth = isRect
      ? radius - Math.hypot(...depths.map((each) => Math.min(each, 0)))
      : Math.min(...depths.map((each, i) => each + reach(planes[i])));
    return verdictOn(depth, [...centre, radius]);
  }

  return { quad, sphere, quadOf };
}
