// The specification of the matrices, in plain float64: 4×4, column-major, column vectors, degrees.

export const CONVENTIONS = ["creator", "cocos2d-x", "cocos2d-x-3.2"];
export const SPACES = ["2d", "3d"];
export const KINDS = CONVENTIONS.flatMap((convention) =>
  SPACES.map((space) => ({ convention, space })),
);
export const QUATERNION_KINDS = ["creator", "cocos2d-x"].map((convention) => ({
  convention,
  space: "3d",
  rotationMode: "quaternion",
}));

const sin = (degrees) => Math.sin(((degrees % 360) * Math.PI) / 180);
const cos = (degrees) => Math.cos(((degrees % 360) * Math.PI) / 180);
const tan = (degrees) => sin(degrees) / cos(degrees);

/** From three rows, as one would write them on paper. */
// prettier-ignore
const rows = (a, b, c) => [
  a[0], b[0], c[0], 0, a[1], b[1], c[1], 0, a[2], b[2], c[2], 0, a[3] ?? 0, b[3] ?? 0, c[3] ?? 0, 1,
];

export const T = (x, y, z = 0) => rows([1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z]);
export const IDENTITY = T(0, 0);
const S = (x, y, z) => rows([x, 0, 0], [0, y, 0], [0, 0, z]);
const Z = (rx, ry) => rows([cos(ry), sin(rx), 0], [-sin(ry), cos(rx), 0], [0, 0, 1]);
const K = (u, v) => rows([1, tan(u), 0], [tan(v), 1, 0], [0, 0, 1]);
const Rx = (a) => rows([1, 0, 0], [0, cos(a), -sin(a)], [0, sin(a), cos(a)]);
const Ry = (a) => rows([cos(a), 0, sin(a)], [0, 1, 0], [-sin(a), 0, cos(a)]);

/** The rotation of a quaternion of any length. */
export function R({ x, y, z, w }) {
  const s = 2 / (x * x + y * y + z * z + w * w);
  return rows(
    [1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)],
    [s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)],
    [s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)],
  );
}

export const axisLengths = (m) => [0, 4, 8].map((at) => Math.hypot(m[at], m[at + 1], m[at + 2]));

function multiply(a, b) {
  const result = [];
  for (let i = 0; i < 16; i++) {
    let sum = 0;
    for (let k = 0; k < 4; k++) sum += a[4 * k + (i & 3)] * b[(i & 12) + k];
    result.push(sum);
  }
  return result;
}

export const product = (...matrices) => matrices.reduce(multiply);

/** `m · factor`, except that the entries in `kept` stay as they were. */
const keeping = (kept, m, factor) =>
  product(m, factor).map((v, i) => (kept.includes(i) ? m[i] : v));

export function defaults(convention) {
  const anchor = convention === "creator" ? 0.5 : 0;
  return {
    ...{ x: 0, y: 0, z: 0, scaleX: 1, scaleY: 1, scaleZ: 1, skewX: 0, skewY: 0 },
    ...{ rotationSkewX: 0, rotationSkewY: 0, rotationX: 0, rotationY: 0 },
    ...{ anchorX: anchor, anchorY: anchor, width: 0, height: 0, visible: true, zIndex: 0 },
    ...{ ignoreAnchorPointForPosition: false, additionalTransform: null },
  };
}

/** A `quaternion` stands for the three turns. */
export function localMatrix(convention, n) {
  const [ax, ay] = [n.anchorX * n.width, n.anchorY * n.height];
  const ignores = n.ignoreAnchorPointForPosition;
  const place = ignores ? T(n.x + ax, n.y + ay, n.z) : T(n.x, n.y, n.z);
  const [turn, rx, ry] = n.quaternion
    ? [R(n.quaternion), IDENTITY, IDENTITY]
    : [Z(n.rotationSkewX, n.rotationSkewY), Rx(n.rotationX), Ry(n.rotationY)];
  const scale = S(n.scaleX, n.scaleY, n.scaleZ);
  const pivot = T(-ax, -ay);
  const A = n.additionalTransform ?? IDENTITY;

  if (convention === "creator") {
    return product(keeping([2, 6], product(place, ry, turn, rx, scale), K(n.skewX, n.skewY)), A);
  }
  if (convention === "cocos2d-x") {
    return product(place, turn, ry, rx, scale, K(n.skewX, n.skewY), pivot, A);
  }
  const [bx, by] = ignores ? [0, 0] : [n.scaleX * ax, n.scaleY * ay];
  const Q = product(T(bx, by), ry, rx, T(-bx, -by));
  if (n.skewX === 0 && n.skewY === 0) return product(place, turn, scale, pivot, Q, A);
  return product(keeping([14], product(place, turn, scale, Q, K(n.skewY, n.skewX)), pivot), A);
}

/** A node's anchor, in the space where its children start. */
export const anchorOf = (convention, n) =>
  convention === "creator" ? [0, 0] : [n.anchorX * n.width, n.anchorY * n.height];

/** As much of the parent's world matrix `P` as a node inherits. `c` is the parent's anchor. */
export function inheritedMatrix(P, c, { inheritRotation, inheritScale }) {
  if (inheritRotation && inheritScale) return P;
  const lengths = axisLengths(P);
  const D = P.map((v, i) => (i < 12 ? v / lengths[i >> 2] || 0 : IDENTITY[i]));
  return product(
    T(...product(P, T(...c)).slice(12, 15)),
    inheritRotation ? D : IDENTITY,
    inheritScale ? S(...lengths) : IDENTITY,
    T(-c[0], -c[1]),
  );
}

/** Takes the unit square to the content rectangle, in the space where the children start. */
export function contentMatrix(convention, n) {
  const corner =
    convention === "creator" ? T(-n.anchorX * n.width, -n.anchorY * n.height) : IDENTITY;
  return product(corner, S(n.width, n.height, 1));
}
