import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Scene, Viewport } from "worldmatrix";
import { allProps, check, only, someOf } from "../support/arbitraries.js";
import { expectClose, expectRefusal } from "../support/expect.js";
import { IDENTITY, KINDS, product, T } from "../support/reference.js";
import { xy, xywh } from "../support/shapes.js";

describe.each(KINDS)("$convention in $space", (kind) => {
  test("every read is fresh with no update()", () => {
    const reads = [
      (node) => node.getWorldPosition().x,
      (node) => node.getWorldMatrix()[12],
      (node) => node.getNodeToWorldTransform()[12],
      (node) => -node.getWorldToNodeTransform()[12],
      (node) => node.convertToWorldSpace({ x: 0, y: 0 }).x,
      (node) => -node.convertToNodeSpaceAR({ x: 0, y: 0 }).x,
      (node) => node.getWorldBounds().x,
      (node) => node.getSubtreeBounds().x,
      (node) => node.scene.pack().matrices[kind.space === "3d" ? 12 : 4],
    ];
    for (const read of reads) {
      const scene = new Scene(kind);
      const parent = scene.createNode({ x: 100 });
      const child = scene.createNode({ parent, x: 10, width: 1, height: 1, anchorX: 0 });
      expect(read(child)).toBe(110);
      scene.update();
      parent.x = 200;
      expect(read(child)).toBe(210);
      expect(scene.update()).toBe(2);
    }
  });

  const flattened = [1, 2, 0, 0, 0.1, 0.2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  test.each([
    { scaleX: 0 },
    { scaleY: 0 },
    { skewX: 45, skewY: 45 },
    { skewX: 30, skewY: 60 },
    { rotationSkewX: 100, rotationSkewY: 10 },
    { additionalTransform: flattened },
    { scaleX: 1e-39 },
    ...(kind.space === "3d" ? [{ scaleZ: 0 }] : []),
  ])("%j has no inverse, spoils nothing, and recovers", (props) => {
    const scene = new Scene(kind);
    const node = scene.createNode({ parent: scene.createNode({ angle: 17 }), angle: 33, ...props });
    const child = scene.createNode({ parent: node, angle: 21, x: 5 });
    const out = { x: 7, y: 7 };
    expect(node.getParentToNodeTransform()).toBeNull();
    for (const each of [node, child]) {
      expect(each.convertToNodeSpace({ x: 1, y: 2 }, out)).toBeNull();
      expect(each.convertToNodeSpaceAR({ x: 1, y: 2 })).toBeNull();
      expect(each.getWorldToNodeTransform()).toBeNull();
    }
    expect(out).toEqual({ x: 7, y: 7 });
    expect(child.getParentToNodeTransform()).not.toBeNull();
    expectRefusal("SINGULAR", () => child.setWorldPosition(1, 1));
    scene.update();
    expect(scene.views.world.every(Number.isFinite)).toBe(true);

    node.set({ scaleX: 1, scaleY: 1, scaleZ: 1, skewX: 0, angle: 0, additionalTransform: null });
    expectClose(xy(child.convertToNodeSpace(child.convertToWorldSpace({ x: 1, y: 2 }))), [1, 2]);
  });

  test.each([
    [1e-6, 1e-6],
    [1000, 0.001],
    [1e-25, -1e-25],
  ])("the scale (%d, %d) has an inverse", (scaleX, scaleY) => {
    const node = new Scene(kind).createNode({ scaleX, scaleY, angle: 30 });
    expectClose(xy(node.convertToNodeSpace(node.convertToWorldSpace({ x: 3, y: 4 }))), [3, 4]);
  });

  test("a stretch too great for a float32 determinant still has its inverse", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ scaleX: 1e5, scaleY: 1e-5, angle: 45 });
    const inverse = scene.createNode({ parent, angle: 45 }).getWorldToNodeTransform();
    expectClose(
      [0, 1, 4, 5].map((i) => inverse[i]),
      [-5e4, -5e4, 5e4, 5e4],
      0.1,
    );
  });

  test("the transforms start at the content's corner, and their inverses undo them", () => {
    const names = [
      "x",
      "y",
      "z",
      "angle",
      "rotationX",
      "scaleX",
      "skewX",
      "width",
      "height",
      "anchorX",
    ];
    const props = someOf(only(allProps(kind.space), ...names));
    const scene = new Scene(kind);
    check(
      fc.property(props, props, (above, own) => {
        const node = scene.createNode({ ...own, parent: scene.createNode(above) });
        const fromAnchor = T(-node.anchorX * node.width, -node.anchorY * node.height);
        const corner = kind.convention === "creator" ? fromAnchor : IDENTITY;
        const toParent = [...node.getNodeToParentTransform()];
        const toWorld = [...node.getNodeToWorldTransform()];
        expectClose(toParent, product([...node.getLocalMatrix()], corner), 1e-3);
        expectClose(toWorld, product([...node.getWorldMatrix()], corner), 1e-3);
        expectClose(product(toParent, [...node.getParentToNodeTransform()]), IDENTITY, 1e-3);
        expectClose(product(toWorld, [...node.getWorldToNodeTransform()]), IDENTITY, 1e-2);

        const { z } = node.getWorldPosition();
        const moved = node.setWorldPosition(12, -34).getWorldPosition();
        expectClose([moved.x, moved.y, moved.z], [12, -34, z], 1e-3);
      }),
      40,
    );
  });
});

test("results go to `out`, which may be the input", () => {
  const node = new Scene().createNode({ x: 10, angle: 90, width: 2, height: 4 });
  const point = { x: 1, y: 2 };
  expect(node.convertToWorldSpaceAR(point, point)).toBe(point);
  expect(point).toEqual({ x: 8, y: 1 });
  expect(node.convertToNodeSpaceAR(point, point)).toEqual({ x: 1, y: 2 });
  for (const out of [[], new Float64Array(16), new Float32Array(20)]) {
    expect(node.getWorldMatrix(out)).toBe(out);
    expect([...out].slice(0, 16)).toEqual([0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]);
  }
  const rect = {};
  expect(node.getWorldBounds(rect)).toBe(rect);
  expect(xywh(rect)).toEqual([8, -1, 4, 2]);
});

test("a touch goes from the screen to the node", () => {
  const node = new Scene().createNode({ x: 100, y: 100, width: 20, height: 20 });
  const sizes = { frameSize: { width: 800, height: 400 }, designSize: { width: 200, height: 200 } };
  const viewport = new Viewport({ ...sizes, policy: "show-all" });
  expect(node.convertTouchToNodeSpaceAR({ x: 402, y: 196 }, viewport)).toEqual({ x: 1, y: 2 });
  expect(node.convertTouchToNodeSpace({ x: 402, y: 196 }, viewport)).toEqual({ x: 11, y: 12 });
});

test("additionalTransform is copied in and out", () => {
  const given = T(5, 6);
  const node = new Scene().createNode({ additionalTransform: given });
  given[12] = 0;
  node.additionalTransform[13] = 0;
  expect([...node.getLocalMatrix()]).toEqual(T(5, 6));
});
