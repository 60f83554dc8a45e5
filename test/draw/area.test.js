// Which nodes have area, where rounding would hide a singular matrix or fake one.

import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { defaults, IDENTITY, KINDS, localMatrix, product } from "../support/reference.js";
import { affineToMat4 } from "../support/shapes.js";

const SQUARE = { width: 100, height: 100 };
const ALL_SPACE = IDENTITY.map((value, i) => (i === 15 ? 1e9 : value));
const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

/** The linear part of what a node inherits of its parent's matrix. */
function inherited(matrix, { inheritRotation = true, inheritScale = true }) {
  return matrix.map((value, i) => {
    if (i >= 12) return IDENTITY[i];
    const length = Math.hypot(...matrix.slice(i & 12, (i & 12) + 3));
    const unit = length < 1e-11 ? 0 : value / length;
    return (inheritRotation ? unit : IDENTITY[i]) * (inheritScale ? length : 1);
  });
}

/** Whether a size is more than float64's rounding, or `undefined` where float32's may decide. */
const isSome = (size) => (size < 1e-11 ? false : size > 1e-2 ? true : undefined);

function anyProps({ space }, random) {
  const oneOf = (...items) => items[Math.floor(random() * items.length)];
  const turn = () => oneOf(0, 0, 90, -90, 45, Math.round(360 * random()));
  const props = { ...SQUARE, angle: turn() };
  if (space === "3d") Object.assign(props, { rotationX: turn(), rotationY: turn() });
  const collapses = [
    { scaleX: 0 },
    { scaleY: 0 },
    { skewX: 45, skewY: 45 },
    { skewX: 30, skewY: 60 },
    { additionalTransform: affineToMat4([1, 2, 2, 4, 0, 0]) },
    space === "3d" ? { scaleZ: 0 } : { scaleX: 0, scaleY: 0 },
  ];
  return {
    ...props,
    ...oneOf({}, {}, oneOf({ scaleX: -2 }, { skewX: 45 }), oneOf(...collapses)),
    ...oneOf({}, {}, {}, { inheritRotation: random() < 0.5, inheritScale: random() < 0.5 }),
  };
}

describe.each(KINDS)("$convention in $space", (kind) => {
  test("every query agrees with float64 on what a singular matrix leaves", () => {
    const random = seeded(KINDS.indexOf(kind));
    const scene = new Scene(kind);
    const cases = range(0, 400).flatMap(() => {
      let [parent, world, chain] = [scene.root, IDENTITY, []];
      return range(0, 4).map(() => {
        const props = anyProps(kind, random);
        const turn = { rotationSkewX: -props.angle, rotationSkewY: -props.angle };
        const local = localMatrix(kind.convention, {
          ...defaults(kind.convention),
          ...props,
          ...turn,
        });
        world = product(inherited(world, props), local);
        parent = scene.createNode({ ...props, parent });
        const [ux, uy, uz, , vx, vy, vz] = world;
        const normal = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
        return {
          node: parent,
          chain: (chain = [...chain, props]),
          onScreen: isSome(Math.abs(normal[2])),
          inSpace: isSome(Math.hypot(...normal)),
          isRegular: isSome(Math.abs(normal.reduce((sum, n, i) => sum + n * world[8 + i], 0))),
        };
      });
    });
    const packed = new Set(scene.pack().indices);
    const found = new Set(scene.queryRect(EVERYWHERE));
    const inFrustum = new Set(scene.pack({ cull: ALL_SPACE }).indices);
    const wrong = cases.flatMap(({ node, chain, onScreen, inSpace, isRegular }) => {
      const middle = node.convertToWorldSpace({ x: 50, y: 50 });
      const checks = {
        // A regular matrix can leave a quad exactly edge-on, and only rounding tells that.
        pack: [packed.has(node.index), isRegular && !onScreen ? undefined : onScreen],
        frustum: [inFrustum.has(node.index), inSpace],
        inverse: [node.convertToNodeSpace(middle) !== null, isRegular],
        queryRect: [found.has(node.index), packed.has(node.index)],
        containsPoint: [node.containsPoint(middle), packed.has(node.index)],
      };
      return Object.entries(checks)
        .filter(([, [actual, expected = actual]]) => actual !== expected)
        .map(([name, [actual]]) => `${name} ${actual}: ${JSON.stringify(chain)}`);
    });
    expect(wrong.slice(0, 1)).toEqual([]);
    expect(Math.min(packed.size, cases.length - packed.size)).toBeGreaterThan(300);
  });

  test("nothing in a chain of 100,000 under a zero scale has area, until the scale is back", () => {
    const scene = new Scene(kind);
    const top = scene.createNode({ scaleX: 0, angle: 5 });
    const first = scene.createNodes(100_000, { ...SQUARE, angle: 5, parent: null });
    for (let i = 99_999; i >= 0; i--) scene.reparent(first + i, first + i - 1);
    expect([scene.pack().count, scene.pack({ cull: ALL_SPACE }).count]).toEqual([0, 0]);
    expect([scene.pick({ x: 0, y: 0 }), top.getSubtreeBounds()]).toEqual([null, null]);
    top.scaleX = 1;
    expect(scene.pack().count).toBe(100_000);
  });

  test("what cannot be converted to is not picked", () => {
    const scene = new Scene(kind);
    const top = scene.createNode({ angle: 5, skewX: 45, skewY: 45 });
    const parent = scene.createNode({ parent: top, angle: 5 });
    const leaf = scene.createNode({ parent, angle: 40, ...SQUARE });
    const origin = { x: 0, y: 0 };
    expect([leaf.convertToNodeSpace(origin), scene.pick(origin)]).toEqual([null, null]);
  });

  test("a scale of zero counts only while it is displayed", () => {
    const scene = new Scene(kind);
    const top = scene.createNode({ scaleX: 0, angle: 5, interpolated: true });
    scene.createNode({ parent: top, angle: 40, ...SQUARE });
    const countsAt = (...fractions) =>
      fractions.map((fraction) => (scene.setTickFraction(fraction), scene.pack().count));
    scene.beginTick();
    top.scaleX = 1;
    expect(countsAt(0, 0.5, 1, 0)).toEqual([0, 1, 1, 0]);
    scene.beginTick();
    top.scaleX = 0;
    expect(countsAt(0, 0.5, 1, 0)).toEqual([1, 1, 0, 1]);
  });

  test("no point or ray falls between tiles", () => {
    const random = seeded(1);
    const floors = range(0, 30).map(() => ({
      ...{ x: 8000 * random() - 4000, y: 8000 * random() - 4000 },
      ...{ scale: 0.1 + 3 * random(), angle: random() < 0.5 ? 0 : 360 * random() },
    }));
    for (const { scale, ...props } of [{ x: -300, scale: 0.8 }, ...floors]) {
      const scene = new Scene(kind);
      const parent = scene.createNode({ ...props, scaleX: scale, scaleY: scale });
      const tile = { parent, width: 32, height: 32, anchorX: 0, anchorY: 0 };
      for (const i of range(0, 40))
        scene.createNode({ ...tile, x: 32 * (i >> 1), y: -32 * (i & 1) });
      const joints = range(1, 20).flatMap((i) =>
        [0, 7.3].map((y) => parent.convertToWorldSpaceAR({ x: 32 * i, y })),
      );
      if (props.x === -300) joints.push({ x: -44, y: 0 });
      expect(joints.filter((point) => !scene.pick(point))).toEqual([]);
      const beside = parent.convertToWorldSpaceAR({ x: -0.1, y: 5 });
      expect(scene.pick(beside)).toBeNull();
      if (kind.space === "3d") {
        const cast = ({ x, y }) => scene.raycast({ x: x - 9, y, z: 3 }, { x: 3, y: 0, z: -1 });
        expect([...joints, beside].filter((point) => !cast(point))).toEqual([beside]);
      }
      scene.dispose();
    }
  });

  test("a negative size means the same rectangle", () => {
    const scene = new Scene(kind);
    for (const x of [0, 200, 400]) scene.createNode({ ...SQUARE, x, y: x });
    const drag = { x: 260, y: 260, width: -250, height: -250 };
    expect([...scene.queryRect(drag)]).toEqual([1, 2]);
    expect([...scene.pack({ cull: drag }).indices]).toEqual([1, 2]);
  });

  test.each([NaN, Infinity])("%d in any view leaves the node and its subtree out", (value) => {
    const names = ["x", "y", "angle", "scaleX", "scaleY", "skewX"];
    if (kind.space === "3d") names.push("z", "rotationX", "rotationY", "scaleZ");
    for (const name of names) {
      const scene = new Scene(kind);
      const [bad, good] = [0, 1].map(() => scene.createNode({ ...SQUARE, cullRadius: 200 }));
      scene.createNode({ ...SQUARE, parent: bad });
      scene.views[name][bad.index] = value;
      for (const cull of [undefined, EVERYWHERE, ALL_SPACE])
        for (const layout of ["affine", "mat4"])
          expect([...scene.pack({ cull, layout }).indices], name).toEqual([good.index]);
      scene.dispose();
    }
  });
});

test("noise in the axes of a tilted, singular skew is no area", () => {
  const scene = new Scene({ convention: "cocos2d-x", space: "3d" });
  const parent = scene.createNode({ angle: -90, rotationX: 233, rotationY: 90 });
  const turns = { angle: 59, rotationX: 54, rotationY: 45 };
  scene.createNode({ ...SQUARE, ...turns, parent, skewX: 30, skewY: 60 });
  expect(scene.pack({ cull: ALL_SPACE }).count).toBe(0);
});

test("a quad that still spans a flattened plane has area", () => {
  const scene = new Scene({ space: "3d" });
  const parent = scene.createNode({ rotationX: 90, scaleY: 0 });
  const { index } = scene.createNode({ parent, rotationX: -90, width: 2000, height: 1 });
  expect([...scene.pack().indices]).toEqual([index]);
  expect(scene.pick({ x: 900, y: 0.2 })?.index).toBe(index);
});
