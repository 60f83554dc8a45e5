// The library's results as plain arrays.

export const xy = (point) => point && [point.x, point.y];
export const xywh = (rect) => rect && [rect.x, rect.y, rect.width, rect.height];

export function affineToMat4([a, b, c, d, tx, ty]) {
  return [a, b, 0, 0, c, d, 0, 0, 0, 0, 1, 0, tx, ty, 0, 1];
}

/** A matrix of `views.local` or `views.world`, as 16 numbers with no negative zeros. */
export function viewMatrix(scene, view, index) {
  const size = scene.space === "3d" ? 16 : 6;
  const matrix = Array.from(
    scene.views[view].subarray(index * size, (index + 1) * size),
    (v) => v + 0,
  );
  return size === 6 ? affineToMat4(matrix) : matrix;
}
