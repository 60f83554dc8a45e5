import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { allProps, check, inputs, only, scale, someOf } from "../support/arbitraries.js";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { seeded } from "../support/random.js";
import { CONVENTIONS, KINDS, QUATERNION_KINDS } from "../support/reference.js";

const pose = (node) => [node.angle, node.scaleX, node.scaleY, node.skewX, node.skewY];

function moveAndCompare(node, parent, share = 2e-4) {
  const before = [...node.getWorldMatrix()];
  node.setParent(parent, { keepWorld: true });
  expect(node.parent).toBe(parent);
  const size = (at) => Math.max(at === 12 ? 500 : 0.1, ...before.slice(at, at + 3).map(Math.abs));
  expectClose(
    node.getWorldMatrix(),
    before,
    before.map((_, i) => share * size(i & 12)),
  );
}

describe.each(KINDS)("$convention in $space", (kind) => {
  test("a stretched, turned child keeps its matrix through skewX", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ parent: scene.createNode({ scaleX: 2 }), angle: 45 });
    moveAndCompare(node, scene.root, 1e-6);
    const expected =
      kind.convention === "cocos2d-x-3.2"
        ? [63.435, 1.265, 1.581, -30.964, 0]
        : [26.565, 1.581, 1.265, -30.964, 0];
    expectClose(pose(node), expected, 1e-3);
    expect([node.rotationSkewY, node.additionalTransform]).toEqual([node.rotationSkewX, null]);
  });

  const mirrors = [
    [-2, 3],
    [2, -3],
    [-2, -3],
    [2, 3],
  ];
  test.each(mirrors)("the scale (%d, %d) keeps its signs, there and back", (scaleX, scaleY) => {
    const scene = new Scene(kind);
    const node = scene.createNode({ scaleX, scaleY, angle: 30 });
    moveAndCompare(node, scene.createNode());
    expect(pose(node)).toEqual([30, scaleX, scaleY, 0, 0]);
    moveAndCompare(node, scene.createNode({ angle: 170, scaleX: 2, scaleY: 2 }));
    expectClose(pose(node), [-140, scaleX / 2, scaleY / 2, 0, 0]);
    for (const mirror of [{ scaleX: -1 }, { scaleY: -1 }]) {
      moveAndCompare(node, scene.createNode(mirror));
      moveAndCompare(node, scene.root);
      expectClose(pose(node), [30, scaleX, scaleY, 0, 0]);
    }
  });

  test("a parent's mirror stays on its axis", () => {
    const scene = new Scene(kind);
    for (const [scaleX, scaleY] of [
      [-1, 1],
      [1, -1],
    ]) {
      const node = scene.createNode({ parent: scene.createNode({ scaleX, scaleY }), angle: 80 });
      moveAndCompare(node, null);
      expectClose(pose(node), [-80, scaleX, scaleY, 0, 0]);
    }
  });

  test("any node keeps its matrix between any parents", () => {
    const scene = new Scene(kind);
    const parentProps = someOf(inputs(kind.space));
    const ownProps = someOf({ ...allProps(kind.space), scaleX: fc.oneof(scale, fc.constant(0)) });
    check(
      fc.property(parentProps, parentProps, ownProps, (from, to, own) => {
        const node = scene.createNode({ ...own, parent: scene.createNode(from) });
        const { additionalTransform } = node;
        const target = scene.createNode(to);
        fc.pre(
          target.getWorldToNodeTransform()?.every((v, i) => i >= 12 || Math.abs(v) < 20) ?? false,
        );
        moveAndCompare(node, target);
        if (kind.space === "2d") expect(node.additionalTransform).toEqual(additionalTransform);
      }),
      300,
    );
  });

  test.each([{ scaleX: 0 }, { scaleY: 0 }, { scaleX: 0, scaleY: 0 }])(
    "%j can be moved",
    (props) => {
      const scene = new Scene(kind);
      const node = scene.createNode({
        ...props,
        angle: 20,
        x: 4,
        parent: scene.createNode({ angle: 40 }),
      });
      moveAndCompare(node, scene.root);
      expect(node).toMatchObject({ ...props, additionalTransform: null });
    },
  );

  test("a flattened node keeps its matrix, whatever flattened it", () => {
    const scene = new Scene(kind);
    const flat = [
      { scaleX: 0 },
      { scaleY: 0 },
      { rotationSkewY: 90, rotationSkewX: 0 },
      { scaleY: -1 },
    ];
    if (kind.space === "3d") flat.push({ scaleZ: 0 }, { scaleZ: -1 });
    const turn = fc.constantFrom(0, 40, 90, 277);
    const turns = only({ ...inputs(kind.space) }, "angle", "rotationX", "rotationY");
    const turned = someOf({
      ...Object.fromEntries(Object.keys(turns).map((name) => [name, turn])),
      skewX: fc.constant(20),
    });
    const flattened = fc.tuple(turned, fc.constantFrom(...flat)).map(([a, b]) => ({ ...a, ...b }));
    check(
      fc.property(flattened, flattened, turned, (from, own, to) => {
        const node = scene.createNode({ ...own, width: 20, parent: scene.createNode(from) });
        moveAndCompare(node, scene.createNode(to));
      }),
      1500,
    );
  });

  test("a shear too steep for skewX still keeps the matrix", () => {
    const scene = new Scene(kind);
    for (const [scaleX, scaleY] of [
      [1e-4, 1e3],
      [1e3, 1e-4],
    ]) {
      const node = scene.createNode({
        scaleX,
        scaleY,
        angle: 45,
        parent: scene.createNode({ scaleX: 2 }),
      });
      moveAndCompare(node, scene.root);
      expect(node.additionalTransform).toBeNull();
    }
  });

  test("a singular new parent and an overflow are refused, and change nothing", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ x: 1, scaleX: 1e30 });
    const flat = scene.createNode({ parent: scene.createNode({ scaleY: 0 }) });
    const tiny = scene.createNode({ scaleX: 1e-30, scaleY: 1e-30 });
    const before = scene.snapshot();
    expectRefusal("SINGULAR", () => node.setParent(flat, { keepWorld: true }));
    expectRefusal("INVALID_ARGUMENT", () => node.setParent(tiny, { keepWorld: true }));
    expect(scene.snapshot()).toEqual(before);
  });
});

describe.each([...KINDS, ...QUATERNION_KINDS])("%j", (kind) => {
  const tilt = (rotationY) => (kind.space === "3d" ? { rotationY } : {});

  function grabAndDrop(node, hand, times, inHand = () => {}) {
    for (let i = 0; i < times; i++) {
      node.setParent(hand, { keepWorld: true });
      inHand();
      node.setParent(node.scene.root, { keepWorld: true });
    }
  }

  test("a node that a stretched hand grabs and drops comes back as it was", () => {
    const scene = new Scene(kind);
    const hand = scene.createNode({ x: 900, scaleX: 2, angle: 30, ...tilt(30) });
    const node = scene.createNode({ angle: 20, x: 5, width: 40, anchorX: 1 });
    const before = [...node.getWorldMatrix()];
    grabAndDrop(node, hand, 100);
    expect(node).toMatchObject({ scaleX: 1, scaleY: 1, scaleZ: 1, skewX: 0, skewY: 0 });
    expect(node.additionalTransform).toBeNull();
    expectClose(node.getWorldMatrix(), before, [...Array(12).fill(1e-6), 0.02, 0.02, 0.02, 0]);
  });

  test.each([
    [1, 1],
    [Math.SQRT2, 1],
    [Math.SQRT2, 1.5],
  ])("a scale of %d does not drift in a turning hand of scale %d", (own, size) => {
    const scene = new Scene(kind);
    const even = (s) => ({ scaleX: s, scaleY: s, ...(kind.space === "3d" && { scaleZ: s }) });
    const hand = scene.createNode({ angle: 30, ...tilt(30), ...even(size) });
    const node = scene.createNode({ angle: 20, ...even(own) });
    const random = seeded(1);
    grabAndDrop(node, hand, 200);
    grabAndDrop(node, hand, 200, () => (hand.angle = 360 * random()));
    expectClose([node.scaleX, node.scaleY], [own, own], own === 1 ? 0 : 2e-7);
    expect([node.skewX, node.skewY, node.additionalTransform]).toEqual([0, 0, null]);
  });

  test("a parent that is stretched a millionfold does not distort the node", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ scaleX: 1000, scaleY: 0.001, angle: 30 });
    for (const angle of [10, 30, 75, 120, -150])
      moveAndCompare(scene.createNode({ angle, x: 7 }), parent);
  });

  test("under any stretch the matrix holds, or the call is SINGULAR and changes nothing", () => {
    const scene = new Scene(kind);
    const random = seeded(2);
    const turned = () => ({ angle: 360 * random(), ...tilt(random() < 0.5 ? 0 : 360 * random()) });
    const outcomes = { held: 0, SINGULAR: 0 };
    for (let i = 0; i < 150; i++) {
      const stretch = 10 ** (4 * random());
      const top = scene.createNode({ ...turned(), scaleX: stretch, scaleY: 1 / stretch });
      const parent = i % 2 ? top : scene.createNode({ ...turned(), parent: top });
      const node = scene.createNode({ ...turned(), x: 400 * random() });
      const before = scene.snapshot();
      try {
        moveAndCompare(node, parent);
        outcomes.held++;
      } catch (error) {
        if (error.code !== "SINGULAR") throw error;
        expectSameBytes(scene.snapshot(), before);
        outcomes.SINGULAR++;
      }
      for (const each of [top, node]) each.destroy();
    }
    expect(outcomes.held).toBeGreaterThan(60);
    expect(outcomes.SINGULAR).toBeGreaterThan(0);
  });

  test("the game's own additionalTransform stays where the parents only turn", () => {
    const scene = new Scene(kind);
    const additionalTransform = [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    const node = scene.createNode({ additionalTransform, angle: 10 });
    moveAndCompare(node, scene.createNode({ angle: 50 }));
    expect([...node.additionalTransform]).toEqual(additionalTransform);
  });

  test("a node keeps its matrix by what it inherits, even from a parent with no inverse", () => {
    const scene = new Scene(kind);
    const from = scene.createNode({ angle: 40, scaleX: -2, scaleY: 3, width: 50, anchorX: 1 });
    const to = scene.createNode({
      x: 9,
      angle: -70,
      scaleY: 0.5,
      height: 30,
      anchorY: 1,
      ...tilt(20),
    });
    for (const own of [{ inheritRotation: false }, { inheritScale: false }]) {
      moveAndCompare(scene.createNode({ ...own, parent: from, angle: 15, x: 4 }), to, 1e-5);
    }
    const bar = scene.createNode({
      parent: from,
      inheritRotation: false,
      inheritScale: false,
      angle: 15,
    });
    const before = pose(bar);
    moveAndCompare(bar, to.set({ scaleX: 0 }), 1e-6);
    expect(pose(bar)).toEqual(before);
  });

  test("between ticks, the current pose is solved against the parent's current one", () => {
    const scene = new Scene(kind);
    const [hand, node, other] = [1, 2, 3].map(() => scene.createNode({ interpolated: true }));
    scene.beginTick();
    hand.set({ y: 40, angle: 60 });
    for (const each of [node, other]) each.set({ x: 100, angle: 90, scaleX: 3 });
    scene.setTickFraction(0.5);
    node.setParent(hand, { keepWorld: true });
    moveAndCompare(other, scene.root, 1e-5);
    expectClose([node.angle, node.scaleX, other.angle, other.x], [30, 3, 90, 100], 1e-3);
  });
});

describe.each(CONVENTIONS)("%s in 3D", (convention) => {
  test("shear does not pile up between stretched parents", () => {
    const scene = new Scene({ convention, space: "3d" });
    const hands = [
      scene.createNode({ scaleX: 2, angle: 30, rotationY: 30 }),
      scene.createNode({ scaleZ: 3, angle: -50, rotationX: 70 }),
    ];
    const additionalTransform = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1];
    for (const own of [{}, { additionalTransform }]) {
      const node = scene.createNode({ angle: 20, ...own });
      const before = [...node.getWorldMatrix()];
      for (let i = 0; i < 200; i++) node.setParent(hands[i % 2], { keepWorld: true });
      node.setParent(scene.root, { keepWorld: true });
      expectClose(node.getWorldMatrix(), before, 1e-3);
      expectClose([node.scaleX, node.scaleY, node.scaleZ], [1, 1, 1]);
    }
  });

  test("turns and uniform scales need no additionalTransform", () => {
    const scene = new Scene({ convention, space: "3d" });
    const turns = only(
      inputs("3d"),
      "x",
      "z",
      "angle",
      "rotationX",
      "rotationY",
      "width",
      "anchorX",
    );
    const rigid = fc
      .tuple(someOf(turns), scale)
      .map(([props, s]) => ({ ...props, scaleX: s, scaleY: s, scaleZ: s }));
    // Version 3.2 scales after tilting, so a stretched node cannot be tilted further.
    const stretched = someOf({ ...turns, scaleX: scale, scaleY: scale, scaleZ: scale });
    check(
      fc.property(
        rigid,
        rigid,
        convention === "cocos2d-x-3.2" ? rigid : stretched,
        (from, to, own) => {
          const node = scene.createNode({ ...own, parent: scene.createNode(from) });
          moveAndCompare(node, scene.createNode(to));
          expect([node.additionalTransform, node.skewX, node.skewY]).toEqual([null, 0, 0]);
        },
      ),
      300,
    );
  });

  test("a shear out of the plane goes into additionalTransform", () => {
    const scene = new Scene({ convention, space: "3d" });
    const parent = scene.createNode({ scaleZ: 3 });
    const node = scene.createNode({ parent, rotationX: 30, rotationY: 40, angle: 10 });
    moveAndCompare(node, scene.createNode({ rotationX: 25, angle: 50 }), 1e-5);
    expect(node.additionalTransform).not.toBeNull();
  });
});
