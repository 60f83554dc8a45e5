import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import {
  axisLengths,
  defaults,
  KINDS,
  localMatrix,
  QUATERNION_KINDS,
} from "../support/reference.js";

describe.each([...KINDS, ...QUATERNION_KINDS])("%j", (kind) => {
  /** A node that one tick has taken from one pose to another, displayed at `fraction`. */
  function moved(from, to, fraction) {
    const scene = new Scene(kind);
    const node = scene.createNode({ ...from, interpolated: true });
    scene.beginTick();
    node.set(to);
    scene.setTickFraction(fraction);
    return node;
  }

  function expectDisplayed(node, { angle = 0, ...props }) {
    const pose = {
      ...defaults(kind.convention),
      rotationSkewX: -angle,
      rotationSkewY: -angle,
      ...props,
    };
    expectClose(node.getWorldMatrix(), localMatrix(kind.convention, pose), 1e-5);
  }

  test("halfway from 0° to 90°, a skewed node is at 45° with axes of full length", () => {
    const node = moved({ skewX: 30 }, { angle: 90 }, 0.5);
    expectDisplayed(node, { angle: 45, skewX: 30 });
    const halfway = axisLengths(node.getWorldMatrix());
    node.scene.setTickFraction(1);
    expectClose(halfway, axisLengths(node.getWorldMatrix()), 1e-6);
  });

  test("350° to 10° passes through 0°", () => {
    expectDisplayed(moved({ angle: 350 }, { angle: 10 }, 0.5), { angle: 0 });
    expectDisplayed(moved({ angle: 10 }, { angle: 350 }, 0.75), { angle: -5 });
  });

  test("a flip does not pass through zero scale", () => {
    for (const fraction of [0, 0.5]) {
      expectDisplayed(moved({}, { scaleX: -1, scaleY: 3 }, fraction), {
        scaleX: -1,
        scaleY: 1 + 2 * fraction,
      });
    }
  });

  test("a node that stops comes to rest, and no longer counts as changed", () => {
    const node = moved({}, { x: 8, angle: 40 }, 0.25);
    const { scene } = node;
    expect(scene.update()).toBe(1);
    scene.beginTick();
    scene.setTickFraction(0.25);
    expect(scene.update()).toBe(1);
    expectDisplayed(node, { x: 8, angle: 40 });
    scene.setTickFraction(0.75);
    expect(scene.update()).toBe(0);
    scene.beginTick();
    expect(scene.update()).toBe(0);
  });

  test("children and queries follow the displayed pose, and properties hold the current one", () => {
    const node = moved({}, { x: 100 }, 0.5);
    const child = node.scene.createNode({ parent: node, width: 4, height: 4 });
    expect([node.x, node.scene.views.x[node.index], child.getWorldPosition().x]).toEqual([
      100, 100, 50,
    ]);
    expect([node.scene.pick({ x: 51, y: 1 }), node.scene.pick({ x: 101, y: 1 })]).toEqual([
      child,
      null,
    ]);
  });

  test.each([
    ["teleported", (node) => node.teleport()],
    ["teleported in a list", (node) => node.scene.teleportEach([-1, node.index])],
    ["reparented", (node) => node.setParent(node.scene.createNode())],
    ["newly interpolated", (node) => node.set({ interpolated: false }).set({ interpolated: true })],
    ["new", (node) => node.clone()],
  ])("a node that is %s is at its current pose until the next tick", (_, act) => {
    const first = moved({}, { x: 8 }, 0.5);
    const node = act(first) ?? first;
    expectDisplayed(node, { x: 8 });
    node.scene.beginTick();
    node.x = 10;
    node.scene.setTickFraction(0.5);
    expectDisplayed(node, { x: 9 });
  });

  test.each([0, 0.5, 1])(
    "a world setter after setTickFraction(%d) writes both poses",
    (fraction) => {
      const node = moved({}, { x: 8 }, fraction).setWorldPosition(30, 40);
      node.scene.setTickFraction(0.25);
      expectDisplayed(node, { x: 30, y: 40 });
      node.scene.beginTick();
      node.setWorldPosition(34, 40).scene.setTickFraction(0.25);
      expectDisplayed(node, { x: 31, y: 40 });
    },
  );

  test("a rollback replays to the same bits at any frame rate", () => {
    const scene = new Scene(kind);
    for (const index of range(0, 20))
      scene.createNode({ parent: index >> 1, x: index, width: 5, height: 5, interpolated: true });
    function play(ticks, framesPerTick) {
      for (const tick of ticks) {
        const random = seeded(tick);
        const any = () => scene.node(1 + Math.floor(20 * random()));
        scene.beginTick();
        any().angle += 100 * random();
        any().scaleX = 0.5 + random();
        const { x, y } = any().getWorldPosition();
        any().setWorldPosition(x + 1, y);
        if (tick % 7 === 0) any().setParent(scene.root, { keepWorld: true });
        for (const frame of range(0, framesPerTick)) {
          scene.setTickFraction(frame / framesPerTick);
          scene.pack();
        }
      }
      const bytes = scene.snapshot();
      scene.setTickFraction(0.3);
      scene.update();
      return [bytes, scene.views.world.map((value) => value + 0)];
    }
    const [saved, worldThen] = play(range(0, 10), 2);
    const [bytes, world] = play(range(10, 40), 1);
    for (const framesPerTick of [0, 3, 7]) {
      scene.restore(saved);
      expectSameBytes(play([], 0)[1], worldThen);
      const again = play(range(10, 40), framesPerTick);
      expectSameBytes(again[0], bytes);
      expectSameBytes(again[1], world);
    }
  });
});

test("a fraction outside 0 to 1 is refused", () => {
  const scene = new Scene();
  for (const bad of [-0.1, 1.1, NaN, "0.5", undefined]) {
    expectRefusal("INVALID_ARGUMENT", () => scene.setTickFraction(bad));
  }
});
