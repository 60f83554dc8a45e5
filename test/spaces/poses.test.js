import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { seeded } from "../support/random.js";

const values = Object.values;
const UPRIGHT = { x: 0, y: 0, z: 0, w: 1 };

function family(parentProps, props, options) {
  const scene = new Scene(options);
  const parent = scene.createNode(parentProps);
  return { scene, parent, node: scene.createNode({ ...props, parent }) };
}

describe("world scale and rotation", () => {
  test("under a parent of scale 2, world (−4, 2) is local (−2, 1)", () => {
    const { node } = family({ scaleX: 2, scaleY: 2 });
    expect(node.setWorldScale(-4, 2).getScale()).toEqual({ x: -2, y: 1, z: 1 });
    expect(node.getWorldScale()).toEqual({ x: -4, y: 2, z: 1 });
    expect(node.setWorldScale(0).setWorldScale(6).getScale()).toEqual({ x: 3, y: 3, z: 1 });
  });

  test.each([
    { convention: "creator" },
    { convention: "cocos2d-x" },
    { convention: "creator", space: "3d" },
    { convention: "cocos2d-x-3.2", space: "3d" },
  ])("under skew, setWorldScale finds the scale that fits, in %o", (options) => {
    const random = seeded(5);
    const between = (least, most) => least + (most - least) * random();
    const scales = () => ({ scaleX: between(-3, -0.3), scaleY: between(0.3, 3) });
    for (let run = 0; run < 200; run++) {
      const shape = { skewX: between(-25, 25), skewY: between(-25, 25), angle: between(0, 360) };
      if (options.space) shape.rotationX = between(-30, 30);
      const { node } = family({ scaleX: between(1, 2) }, { ...shape, ...scales() }, options);
      const goal = node.getWorldScale();
      node.set(scales()).setWorldScale(goal);
      expectClose(values(node.getWorldScale()), values(goal), 1e-3);
    }
  });

  test("where skew lets no scale fit, setWorldScale comes near, and does not flatten the node", () => {
    const { node } = family({}, { skewY: 45 });
    expectClose(values(node.setWorldScale(1, 4).getScale()), [Math.SQRT1_2, 4, 1]);
  });

  test("without z, setWorldScale leaves it", () => {
    const { node } = family({ scaleZ: -2 }, { scaleZ: 3 }, { space: "3d" });
    expect(node.setWorldScale(5).getWorldScale()).toEqual({ x: 5, y: 5, z: -6 });
    expect(node.setWorldScale({ x: 1, y: 1, z: 1 }).scaleZ).toBe(-0.5);
  });

  test.each([{}, { space: "3d" }, { space: "3d", rotationMode: "quaternion" }])(
    "a node reads its own angle when mirrored or scaled to nothing: %o",
    (options) => {
      for (const [scaleX, scaleY] of [
        [-1, 1],
        [2, -3],
        [-1, -1],
        [0, 1],
        [0, 0],
      ]) {
        const { node, parent } = family({}, { angle: 130, scaleX, scaleY }, options);
        expectClose([node.getWorldAngle()], [130]);
        expectClose(values(node.getWorldQuaternion()), values(node.getQuaternion()));
        parent.set({ angle: 20, scaleX: 0, scaleY: 0 });
        expectClose([node.getWorldAngle()], [150]);
      }
    },
  );

  test("a half turn reads 180, never −180", () => {
    for (const space of ["2d", "3d"]) {
      expect(family({}, { angle: -180 }, { space }).node.getWorldAngle()).toBe(180);
    }
  });

  test("in 3D, setWorldAngle keeps the other two turns", () => {
    const { node } = family({}, { rotationX: 60, rotationY: 60 }, { space: "3d" });
    node.setWorldAngle(170);
    expectClose([node.rotationX, node.rotationY, node.getWorldAngle()], [60, 60, 170], 1e-3);
  });

  test("a camera that inherits nothing follows a mirrored player, and is not mirrored", () => {
    const own = { inheritRotation: false, inheritScale: false };
    const { node, parent } = family({ x: 7, scaleX: -1, angle: 30 }, { y: 5, ...own });
    expect(node.getWorldPosition()).toEqual({ x: 7, y: 5, z: 0 });
    expect(node.getWorldScale()).toEqual({ x: 1, y: 1, z: 1 });
    expect(node.getWorldAngle()).toBe(0);
    parent.scaleX = 0;
    expect(node.lookAt({ x: 8, y: 6 }).angle).toBe(45);
    expect(node.setWorldPosition({ x: 9, y: 9 }).getPosition()).toEqual({ x: 2, y: 9, z: 0 });
  });
});

describe("lookAt", () => {
  test("under a parent with scaleX −1, (10, 10) is at 135°", () => {
    expect(family({ scaleX: -1 }).node.lookAt({ x: 10, y: 10 }).angle).toBe(135);
  });

  test.each(["2d", "3d"])("a target on the node changes nothing in %s", (space) => {
    const { node } = family(
      { x: 1234.5, angle: 37, scaleX: 1.3 },
      { x: 3.3, angle: 12 },
      { space },
    );
    expect(node.lookAt(node.getWorldPosition()).angle).toBe(12);
  });

  test("a target along up keeps the roll", () => {
    const { node } = family({}, { rotationY: 40 }, { space: "3d" });
    const side = () => node.getWorldMatrix().subarray(0, 3);
    const before = side();
    for (const y of [9, -9]) {
      node.lookAt({ x: 0, y, z: 0 });
      expectClose(node.getWorldMatrix().subarray(8, 11), [0, Math.sign(y), 0]);
      expectClose(side(), before);
    }
  });

  test("a node that is scaled to nothing still turns", () => {
    const { node } = family({}, { scaleX: 0, scaleY: 0, scaleZ: 0 }, { space: "3d" });
    expectClose([node.lookAt({ x: 1, y: 0, z: 1 }).rotationY], [45]);
  });
});

describe("points and bounds", () => {
  test("transformPoint and its inverse take z", () => {
    const { node, parent } = family({ z: 5, rotationY: 90 }, { x: 1 }, { space: "3d" });
    expect(node.transformPoint({ x: 1, y: 2, z: 3 })).toEqual({ x: 3, y: 2, z: 3 });
    expect(node.inverseTransformPoint({ x: 3, y: 2, z: 3 })).toEqual({ x: 1, y: 2, z: 3 });
    parent.scaleZ = 0;
    expect(node.inverseTransformPoint({ x: 3, y: 2 })).toBeNull();
  });

  test("projectToNodeSpace undoes convertToWorldSpace for a tilted node", () => {
    const { node, parent } = family(
      {},
      { rotationY: 60 },
      { space: "3d", convention: "cocos2d-x" },
    );
    expectClose(values(node.projectToNodeSpace({ x: 40, y: 10 })), [80, 10]);
    node.set({ width: 9, height: 5, anchorX: 0.3, rotationX: 20, angle: 70, scaleZ: 0 });
    expectClose(values(node.projectToNodeSpace(node.convertToWorldSpace({ x: 4, y: 7 }))), [4, 7]);
    node.set({ rotationX: 0, angle: 0 });
    parent.rotationY = 30;
    expect(node.projectToNodeSpace({ x: 0, y: 0 })).toBeNull();
  });

  test.each(["2d", "3d"])("getLocalSubtreeBounds ignores the top's own pose in %s", (space) => {
    const size = { width: 40, height: 20 };
    const { scene, parent, node } = family({ angle: 45, x: 1e7 }, { x: 30, ...size }, { space });
    scene.createNode({ parent, x: -30, ...size });
    scene.createNode({ parent, x: 500, visible: false, ...size });
    scene.createNode({
      parent: scene.createNode({ parent, x: 500, scaleX: 0 }),
      angle: 30,
      ...size,
    });
    const box = { x: -50, y: -10, width: 100, height: 20 };
    expect(parent.getLocalSubtreeBounds()).toEqual(box);
    expect(parent.setScale(0).getLocalSubtreeBounds()).toEqual(box);
    expect(node.getLocalSubtreeBounds()).toEqual({ x: -20, y: -10, ...size });
    expect(scene.createNode().getLocalSubtreeBounds()).toBeNull();
  });

  test("getLocalSubtreeBounds honours inheritance", () => {
    const { parent } = family({ angle: 90 }, { width: 40, height: 20, inheritRotation: false });
    expectClose(values(parent.getLocalSubtreeBounds()), [-10, -20, 20, 40]);
    expect(parent.setScale(0).getLocalSubtreeBounds()).toBeNull();
  });
});

describe.each([{}, { space: "3d" }, { space: "3d", rotationMode: "quaternion" }])(
  "%o",
  (options) => {
    const width = options.space ? 3 : 2;
    const zeros = (count) => Array(count).fill(0);

    test.each([0, 0.5, 1])("at a tick fraction of %d, setters write both poses", (fraction) => {
      const { scene, parent, node } = family(
        { interpolated: true },
        { interpolated: true },
        options,
      );
      scene.beginTick();
      parent.set({ x: 10, angle: 40, scaleX: 3, scaleY: 3 });
      node.set({ x: 4, angle: 70, scaleX: 2 });
      scene.setTickFraction(fraction);
      node.setWorldScale(6).lookAt({ x: 0, y: 50 }, { axis: "+x", up: { x: -1, y: 0 } });
      const { x, y } = node.getWorldPosition();
      expectClose([node.getWorldAngle()], [(Math.atan2(50 - y, -x) * 180) / Math.PI], 1e-3);
      scene.setWorldPoses([node.index], [1, 2, 0].slice(0, width));
      node.setWorldAngle(25);
      const { x: scaleX, y: scaleY } = node.getWorldScale();
      expectClose([node.getWorldAngle(), scaleX, scaleY], [25, 6, 6], 1e-3);
      expectClose(values(node.getWorldPosition()), [1, 2, 0]);
      const local = node.getLocalMatrix();
      scene.setTickFraction(0.25);
      expectClose(node.getLocalMatrix(), local);
    });

    test("during a tick, setters leave the previous pose", () => {
      const { scene, node } = family({}, { interpolated: true }, options);
      scene.setTickFraction(1);
      scene.beginTick();
      node.setWorldAngle(80).setWorldScale(3);
      scene.setTickFraction(0.5);
      expectClose([node.getWorldAngle(), node.getWorldScale().x], [40, 2], 1e-3);
    });

    test("bad input is refused, and changes nothing", () => {
      const { scene, parent, node } = family({ angle: 10, scaleX: 1e-10 }, { x: 3 }, options);
      const stuck = scene.createNode({ parent: scene.createNode({ scaleY: 0 }) });
      const [list, point] = [[parent.index, node.index], { x: 1, y: 2 }];
      const rotations = options.space ? [0, 0, 1, 0, 0, 0, 0, 0] : [1, NaN];
      scene.update();
      const before = scene.snapshot();
      for (const action of [
        () => node.lookAt({ x: NaN, y: 0 }),
        () => node.lookAt(point, { axis: "x" }),
        () => node.lookAt(point, { upward: point }),
        () => node.lookAt(point, { up: { x: 0, y: 0 } }),
        () => node.setWorldAngle("9"),
        () => node.setWorldScale(1, null),
        () => node.setWorldScale(1e30, 1),
        () => node.setWorldPosition({ x: 1 }),
        () => node.setWorldQuaternion({ ...UPRIGHT, w: 0 }),
        () => node.transformPoint(null),
        () => node.getWorldScale(Object.freeze({})),
        () => scene.lookAtEach([...list, 1e6], point),
        () => scene.lookAtEach(list, zeros(2 * width + 1)),
        () => scene.lookAtEach(list, [...zeros(2 * width - 1), 1e39]),
        () => scene.lookAtEach(list, 5),
        () => scene.setWorldPoses(list, zeros(width)),
        () => scene.setWorldPoses(list),
        () => scene.setWorldPoses(list, zeros(2 * width), zeros(3)),
        () => scene.setWorldPoses(list, zeros(2 * width), rotations),
        () => scene.getWorldPositions([-2]),
        () => scene.getWorldPositions(list, new Float32Array(3)),
      ]) {
        expectRefusal("INVALID_ARGUMENT", action);
      }
      expectRefusal("SINGULAR", () => stuck.lookAt(point));
      expectRefusal("SINGULAR", () => stuck.setWorldAngle(1));
      expectRefusal("SINGULAR", () => stuck.setWorldScale(1));
      expectRefusal("SINGULAR", () => stuck.setWorldQuaternion(UPRIGHT));
      if (options.space) {
        expectRefusal("INVALID_ARGUMENT", () => node.lookAt(point, { axis: "+y" }));
      } else {
        expectRefusal("NEEDS_3D", () => node.lookAt(point, { axis: "+z" }));
        expectRefusal("NEEDS_3D", () => node.setWorldQuaternion({ ...UPRIGHT, x: 1 }));
        expectRefusal("NEEDS_3D", () => node.setWorldScale(1, 1, 2));
      }
      expectSameBytes(scene.snapshot(), before);
      expect(scene.update()).toBe(0);
    });

    test.each([
      "lookAt",
      "setWorldPosition",
      "setWorldScale",
      "setWorldQuaternion",
      "transformPoint",
      "inverseTransformPoint",
      "projectToNodeSpace",
    ])("%s reads its argument once, and before it looks at the node", (call) => {
      const { node } = family({}, {}, options);
      let reads = 0;
      const spy = (action) => ({
        ...UPRIGHT,
        z: undefined,
        ...(call.endsWith("nion") && UPRIGHT),
        get x() {
          action();
          return 0;
        },
      });
      node[call](spy(() => reads++));
      expect(reads).toBe(1);
      expectRefusal("DESTROYED", () => node[call](spy(() => node.destroy())));
    });

    test("a getter that grows the scene and aims another node disturbs nothing", () => {
      const { scene, node, parent } = family({}, {}, options);
      const aim = { axis: "+x", up: { x: -1, y: 0 } };
      const meddling = {
        length: 1,
        get 0() {
          scene.spawn(scene.capacity + 1);
          scene.lookAtEach([parent.index], { x: 0, y: -1 }, aim);
          return node.index;
        },
      };
      scene.lookAtEach(meddling, { x: 5, y: 5 }, aim);
      expectClose(node.getWorldMatrix().subarray(0, 2), [Math.SQRT1_2, Math.SQRT1_2]);
    });
  },
);

test.each([1e-25, 1, 1e25])("a parent of scale %d is split into its turn and its size", (size) => {
  const { scene, parent, node } = family({ angle: 90, scaleX: size, scaleY: 2 * size });
  const level = scene.createNode({ parent, inheritRotation: false });
  node.inheritScale = false;
  expectClose(node.getWorldMatrix().subarray(0, 6), [0, 1, 0, 0, -1, 0]);
  expectClose([level.getWorldScale().x / size, level.getWorldScale().y / size], [1, 2]);
  expectClose([scene.createNode({ parent }).lookAt({ x: -2, y: 1 }).angle], [45]);
});

test("lookAtEach takes a deep chain whose every node is listed", () => {
  const scene = new Scene();
  const list = scene.spawn(50_000, { x: 1 });
  for (let i = list.length - 1; i > 0; i--) scene.reparent(list[i], list[i - 1]);
  scene.lookAtEach(list.slice().reverse(), { x: 1, y: 1e6 });
  expectClose(scene.getWorldPositions(list.subarray(-1)), [1, 49_999], 0.1);
});

test.each(["euler", "quaternion"])(
  "a setter that is refused between ticks leaves both poses, in %s mode",
  (rotationMode) => {
    // No local matrix is singular, but float32 rounds the parent's two axes to one direction.
    const scene = new Scene({ space: "3d", rotationMode });
    const parent = scene.createNode({
      parent: scene.createNode({ angle: 45, scaleY: 1e-9 }),
      angle: 45,
    });
    const node = scene.createNode({ parent, interpolated: true });
    scene.beginTick();
    node.x = 10;
    scene.setTickFraction(0.5);
    scene.update();
    const before = scene.snapshot();
    expectRefusal("SINGULAR", () => node.setWorldAngle(20));
    expectRefusal("SINGULAR", () => node.setWorldQuaternion(UPRIGHT));
    expectRefusal("SINGULAR", () => node.lookAt({ x: 1, y: 2, z: 3 }));
    expectSameBytes(scene.snapshot(), before);
    expect([node.x, node.getLocalMatrix()[12], scene.update()]).toEqual([10, 5, 0]);
  },
);
