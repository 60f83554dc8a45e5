import fc from "fast-check";

/** Multiples of a sixteenth, which float32 holds exactly, with round values likely. */
export const number = (min, max) =>
  fc.integer({ min: min * 16, max: max * 16 }).map((sixteenths) => sixteenths / 16);

const angle = fc.oneof(number(-720, 720), fc.constantFrom(0, 90, -90, 180, 45));
export const scale = fc.oneof(number(0.25, 2), number(-2, -0.25));
const small = number(-1, 1);

/** Of any length but zero. */
export const quaternion = fc
  .record({ x: small, y: small, z: small, w: small })
  .map(({ x, y, z, w }) => ({ x, y, z, w: x || y || z ? w : w || 1 }));

const additional = (space) =>
  fc
    .tuple(...Array(12).fill(small))
    .map(([a, b, c, d, e, f, g, h, i, x, y, z]) =>
      space === "3d"
        ? [1.5 + a, b, c, 0, d, 1.5 + e, f, 0, g, h, 1.5 + i, 0, 16 * x, 16 * y, 16 * z, 1]
        : [1.5 + a, b, 0, 0, d, 1.5 + e, 0, 0, 0, 0, 1, 0, 16 * x, 16 * y, 0, 1],
    );

/** The properties that have views. */
export const inputs = (space) => ({
  x: number(-200, 200),
  y: number(-200, 200),
  angle,
  scaleX: scale,
  scaleY: scale,
  skewX: number(-40, 40),
  skewY: number(-40, 40),
  anchorX: number(-1, 2),
  anchorY: number(-1, 2),
  width: number(0, 100),
  height: number(0, 100),
  ...(space === "3d" && {
    z: number(-200, 200),
    scaleZ: scale,
    rotationX: angle,
    rotationY: angle,
  }),
});

export const allProps = (space) => ({
  ...inputs(space),
  rotationSkewX: angle,
  rotationSkewY: angle,
  ignoreAnchorPointForPosition: fc.boolean(),
  additionalTransform: fc.option(additional(space)),
  visible: fc.nat(5).map((n) => n > 0),
  zIndex: fc.integer({ min: -2, max: 2 }),
});

const mostly = (value) => fc.nat(3).map((n) => (n > 0 ? value : !value));

/** What a node has besides its local matrix. The scene needs the columns `hp` and `heat`. */
export const traits = {
  inheritRotation: mostly(true),
  inheritScale: mostly(true),
  interpolated: mostly(true),
  name: fc.constantFrom("", "arm", "leg", "épée"),
  alpha: number(0, 1),
  tint: fc.nat(0xffffff),
  cullRadius: fc.constantFrom(0, 30),
  globalZIndex: fc.constantFrom(0, 0, -1, 1),
  childOrder: fc.constantFrom(
    "arrival",
    "arrival",
    "arrival",
    "index",
    "y-ascending",
    "y-descending",
  ),
  columns: fc.record({ hp: fc.nat(99), heat: number(-9, 9) }, { requiredKeys: [] }),
};

/** A few of the given properties, or many. */
export const someOf = (model) =>
  fc
    .oneof(
      fc.subarray(Object.keys(model), { maxLength: Math.min(3, Object.keys(model).length) }),
      fc.subarray(Object.keys(model)),
    )
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, model[key]]))));

export const only = (model, ...keys) =>
  Object.fromEntries(keys.filter((key) => key in model).map((key) => [key, model[key]]));

export function check(property, numRuns, seed = 20_261_225) {
  fc.assert(property, { seed, numRuns });
}
