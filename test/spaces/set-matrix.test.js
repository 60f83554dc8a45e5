import fc from "fast-check";
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { allProps, check, inputs, someOf } from "../support/arbitraries.js";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { IDENTITY, KINDS, QUATERNION_KINDS, T } from "../support/reference.js";

const flat = (a, b, c, d, x = 0, y = 0) => [a, b, 0, 0, c, d, 0, 0, 0, 0, 1, 0, x, y, 0, 1];

function expectMatrix(actual, expected) {
  const size = (at) => Math.max(at === 12 ? 500 : 0.1, ...expected.slice(at, at + 3).map(Math.abs));
  expectClose(
    actual,
    expected,
    expected.map((_, i) => 2e-4 * size(i & 12)),
  );
}

describe.each([...KINDS, ...QUATERNION_KINDS])("%j", (kind) => {
  test("any node takes any other's matrices, under any parent", () => {
    const [scene, source] = [new Scene(kind), new Scene({ ...kind, rotationMode: "euler" })];
    const { rotationSkewX, rotationSkewY, ...unsplit } = allProps(kind.space);
    const any = someOf({ ...unsplit, rotationSkewX, rotationSkewY });
    const own = someOf({ ...unsplit, inheritRotation: fc.boolean(), inheritScale: fc.boolean() });
    check(
      fc.property(any, own, someOf(inputs(kind.space)), (given, props, above) => {
        const matrix = [...source.createNode(given).getLocalMatrix()];
        const node = scene.createNode({ ...props, parent: scene.createNode(above) });
        expectMatrix(node.setLocalMatrix(matrix).getLocalMatrix(), matrix);
        expectMatrix(node.setWorldMatrix(matrix).getWorldMatrix(), matrix);
      }),
      150,
    );
  });

  test("the scale's signs stay where the handedness allows", () => {
    const scene = new Scene(kind);
    const signsAfter = (scaleX, scaleY, matrix) => {
      const node = scene.createNode({ scaleX, scaleY }).setLocalMatrix(matrix);
      return [node.scaleX, node.scaleY];
    };
    expect(signsAfter(-1, -1, flat(2, 0, 0, 3))).toEqual([-2, -3]);
    expect(signsAfter(1, -1, flat(-2, 0, 0, 3))).toEqual([2, -3]);
    expect(signsAfter(1, -1, flat(2, 0, 0, 3))).toEqual([2, 3]);
    expect(signsAfter(1, 1, flat(2, 0, 0, -3))).toEqual([-2, 3]);
  });

  test("a node's own matrix changes nothing, and a flattened one is taken", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ x: 3, angle: 400, scaleX: -1.7, skewX: 10, skewY: 20 });
    const before = scene.snapshot();
    node.setLocalMatrix(node.getLocalMatrix()).setWorldMatrix(node.getWorldMatrix());
    expectSameBytes(scene.snapshot(), before);
    for (const matrix of [flat(0, 0, 0, 0, 4, 5), flat(1, 2, 2, 4), flat(0, 0, 3, 1)]) {
      expectMatrix(node.setLocalMatrix(matrix).getLocalMatrix(), matrix);
    }
  });

  test("between ticks the local matrix is the current pose, and the world matrix both", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ interpolated: true });
    scene.beginTick();
    scene.setTickFraction(0.5);
    expect(node.setLocalMatrix(T(10, 0)).getWorldPosition().x).toBe(5);
    node.setWorldMatrix(flat(0, 2, -2, 0, 30, 0));
    for (const fraction of [0.5, 0, 1]) {
      scene.setTickFraction(fraction);
      expectClose(node.getWorldMatrix(), flat(0, 2, -2, 0, 30, 0));
    }
  });

  test("a bad matrix and a singular parent are refused, and change nothing", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ x: 1, parent: scene.createNode({ scaleX: 0 }) });
    const before = scene.snapshot();
    for (const call of ["setLocalMatrix", "setWorldMatrix"]) {
      for (const bad of [
        undefined,
        [1, 0, 0, 1, 0, 0],
        IDENTITY.with(0, NaN),
        IDENTITY.with(11, -1),
      ]) {
        expectRefusal("INVALID_ARGUMENT", () => node[call](bad));
      }
      if (kind.space === "2d") expectRefusal("NEEDS_3D", () => node[call](T(0, 0, 1)));
    }
    expectRefusal("SINGULAR", () => node.setWorldMatrix(IDENTITY));
    expectSameBytes(scene.snapshot(), before);
    const doomed = Object.defineProperty([...IDENTITY], 0, { get: () => (node.destroy(), 1) });
    expectRefusal("DESTROYED", () => node.setLocalMatrix(doomed));
  });
});

test("a matrix of three.js gives its position, quaternion and scale, and ends a remainder", () => {
  const node = new Scene({ space: "3d", rotationMode: "quaternion" }).createNode();
  expect(node.setLocalMatrix(IDENTITY.with(8, 0.5)).additionalTransform).not.toBeNull();
  const turn = new Quaternion().setFromEuler(new Euler(0.3, -1.1, 2));
  node.setLocalMatrix(
    new Matrix4().compose(new Vector3(1, 2, 3), turn, new Vector3(4, 5, 6)).elements,
  );
  expect(node).toMatchObject({ x: 1, y: 2, z: 3, scaleX: 4, scaleY: 5, scaleZ: 6, skewX: 0 });
  expect(node.additionalTransform).toBeNull();
  expect(Math.abs(turn.dot(new Quaternion().copy(node.getQuaternion())))).toBeCloseTo(1, 6);
});
