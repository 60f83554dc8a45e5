import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose } from "../support/expect.js";

const flat = ({ x, y }) => [x, y];

describe("lookAtEach", () => {
  test("aims under mirrored parents, at one point or at one for each entry", () => {
    const scene = new Scene();
    const guns = [-1, 1].map((scaleX) =>
      scene.createNode({ parent: scene.createNode({ scaleX }) }),
    );
    const list = guns.map((gun) => gun.index);
    scene.lookAtEach(list, { x: 10, y: 10 });
    expect(guns.map((gun) => gun.angle)).toEqual([135, 45]);
    scene.lookAtEach(list, new Float32Array([0, -3, 0, 3]));
    expect(guns.map((gun) => gun.angle)).toEqual([-90, 90]);
  });

  test("turns ancestors first, wherever they are in the list", () => {
    const scene = new Scene();
    const arm = scene.createNode();
    const hand = scene.createNode({ parent: scene.createNode({ parent: arm, x: 10 }) });
    scene.lookAtEach([hand.index, -1, arm.index], [-5, 10, NaN, NaN, 0, 1]);
    expectClose([arm.angle, hand.angle], [90, 90]);
  });

  test("skips free slots, and counts the nodes that it skips under a singular parent", () => {
    const scene = new Scene();
    const flattened = scene.createNode({ parent: scene.createNode({ scaleX: 0, angle: 30 }) });
    const nodes = [scene.createNode({ parent: flattened, angle: 7 }), scene.createNode()];
    const free = scene.createNode();
    const list = [free.index, ...nodes.map((node) => node.index)];
    free.destroy();
    expect(scene.lookAtEach(list, { x: 0, y: 5 })).toBe(1);
    expect(nodes.map((node) => node.angle)).toEqual([7, 90]);
    expect(scene.setWorldPoses(list, [1, 1, 2, 2, 3, 3])).toBe(1);
    expect(nodes.map((node) => node.x)).toEqual([0, 3]);
    flattened.parent.scaleX = 1;
    expect(scene.lookAtEach(list, { x: 0, y: 5 })).toBe(0);
    expect(scene.setWorldPoses(list, [1, 1, 2, 2, 3, 3])).toBe(0);
    expect(scene.validate()).toEqual([]);
  });
});

describe("setWorldPoses and getWorldPositions", () => {
  test("place ancestors first, and give NaN for what is skipped", () => {
    const scene = new Scene();
    const top = scene.createNode({ scaleX: 2, scaleY: 2 });
    const child = scene.createNode({ parent: top });
    scene.setWorldPoses([child.index, top.index], [10, 24, 10, 20], [120, 90]);
    expectClose([...flat(child), child.angle], [2, 0, 30]);
    const positions = scene.getWorldPositions([top.index, -1, child.index]);
    expect([...positions]).toEqual([10, 20, NaN, NaN, 10, 24]);
  });

  test("take a list that is longer than the scene, where a node's last entry counts", () => {
    const scene = new Scene({ capacity: 2, space: "3d" });
    const top = scene.createNode();
    const child = scene.createNode({ parent: top });
    const list = Array.from({ length: 9000 }, (_, i) => (i < 10 ? child : top).index);
    const positions = list.flatMap((_, i) => [i, 0, 1]);
    const rotations = list.flatMap(() => [0, 0, 0, 1]);
    scene.setWorldPoses(list, positions, rotations);
    const found = scene.getWorldPositions(list);
    expect([...found.subarray(0, 3), ...found.subarray(-3)]).toEqual([9, 0, 1, 8999, 0, 1]);
  });
});
