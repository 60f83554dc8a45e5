// 2D matrices in Spine's space, where y is up, and the node inputs that give them.

/** The x axis, the y axis and the origin. */
export type Affine = readonly [number, number, number, number, number, number];

/** Both skews are equal, so these mean the same in every convention. */
export type Inputs = [x: number, y: number, angle: number, sx: number, sy: number, skew: number];

export const IDENTITY: Affine = [1, 0, 0, 1, 0, 0];
export const ZERO: Affine = [0, 0, 0, 0, 0, 0];
export const RADIANS = Math.PI / 180;

export const determinant = (m: Affine): number => m[0] * m[3] - m[1] * m[2];
export const size = (m: Affine): number => Math.sqrt(m[0] ** 2 + m[1] ** 2 + m[2] ** 2 + m[3] ** 2);
export const finite = (m: Affine): Affine | undefined =>
  Math.fround(size(m) + Math.abs(m[4]) + Math.abs(m[5])) < Infinity ? m : undefined;

/** `angle`, give or take the whole turns that bring it nearest to `other`. */
export const near = (angle: number, other: number): number =>
  angle + 360 * Math.round((other - angle) / 360);

export function multiply(p: Affine, m: Affine): Affine {
  return [
    p[0] * m[0] + p[2] * m[1],
    p[1] * m[0] + p[3] * m[1],
    p[0] * m[2] + p[2] * m[3],
    p[1] * m[2] + p[3] * m[3],
    p[0] * m[4] + p[2] * m[5] + p[4],
    p[1] * m[4] + p[3] * m[5] + p[5],
  ];
}

export function apply(m: Affine, x: number, y: number): [x: number, y: number] {
  return [m[0] * x + m[2] * y + m[4], m[1] * x + m[3] * y + m[5]];
}

/** It is not finite if there is none. */
export function invert(m: Affine): Affine {
  const k = 1 / determinant(m);
  const [a, b, c, d] = [k * m[3], -k * m[1], -k * m[2], k * m[0]];
  return [a, b, c, d, -a * m[4] - c * m[5], -b * m[4] - d * m[5]];
}

/** The farthest apart that two matrices put a corner of the square from −`half` to `half`. */
export function distance(p: Affine, q: Affine, half: number): number {
  let most = 0;
  for (let corner = 0; corner < 4; corner++) {
    const u = corner & 1 ? half : -half;
    const v = corner & 2 ? half : -half;
    const x = (p[0] - q[0]) * u + (p[2] - q[2]) * v + p[4] - q[4];
    const y = (p[1] - q[1]) * u + (p[3] - q[3]) * v + p[5] - q[5];
    most = Math.max(most, x * x + y * y);
  }
  return Math.sqrt(most);
}

export function compose(inputs: ArrayLike<number>, at = 0): Affine {
  const cos = Math.cos(inputs[at + 2] * RADIANS);
  const sin = Math.sin(inputs[at + 2] * RADIANS);
  const t = inputs[at + 5] && Math.tan(inputs[at + 5] * RADIANS);
  const a = cos * inputs[at + 3];
  const b = sin * inputs[at + 3];
  const c = -sin * inputs[at + 4];
  const d = cos * inputs[at + 4];
  return [a + t * c, b + t * d, c + t * a, d + t * b, inputs[at], inputs[at + 1]];
}

/**
 * With the axes as complex numbers, twice the angle is the argument of x² − y². That is smooth as a
 * scale passes through 0, and keeps the skew within 45°. `like` decides what the matrix leaves open:
 * which axis is mirrored, the whole turns, and the angle of a matrix of zeros.
 */
export function decompose(m: Affine, like = { rotation: 0, scaleX: 1, scaleY: 1 }): Inputs {
  const [a, b, c, d, x, y] = m;
  if (size(m) === 0) return [x, y, like.rotation, 0, 0, 0];
  const turn = Math.atan2(2 * (a * b - c * d), a * a - b * b - c * c + d * d) / 2;
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  const [sx, sy] = [cos * a + sin * b, cos * d - sin * c];
  const t = (sx * (cos * c + sin * d) + sy * (cos * b - sin * a)) / (sx * sx + sy * sy);
  const sign = (like.scaleX < 0 ? -sx : sx) + (like.scaleY < 0 ? -sy : sy) / 1e3 < 0 ? -1 : 1;
  // Without the noise of rounding, a part that neither scales nor skews takes the quickest path.
  const scale = (s: number) => sign * (Math.abs(Math.abs(s) - 1) < 1e-6 ? Math.sign(s) : s);
  const angle = near(turn / RADIANS + (sign < 0 ? 180 : 0), like.rotation || 0);
  return [x, y, angle, scale(sx), scale(sy), Math.abs(t) < 1e-6 ? 0 : Math.atan(t) / RADIANS];
}
