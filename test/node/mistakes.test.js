// Arguments and names that look right to someone who comes from another engine.

import { readFileSync } from "node:fs";
import { Vector3 } from "three";
import { expect, test } from "vitest";
import { Scene, SpatialIndex, Viewport } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";

/** The hero is at its parent's origin, and stale. */
function setUp(space) {
  const scene = new Scene({ space });
  const ship = scene.createNode({ x: 1000, y: 50, ...(space === "3d" && { z: 7 }) });
  const hero = scene.createNode({ parent: ship });
  const gun = scene.createNode({ x: 990, y: 40, angle: 20, width: 80, height: 80 });
  const decoy = scene.createNode({ width: 8, height: 8 });
  const nearby = new SpatialIndex(scene);
  nearby.build([gun.index, decoy.index], 20);
  ship.x += 2;
  return { scene, hero, gun, nearby };
}

const size = { width: 640, height: 480 };
const viewport = new Viewport({ frameSize: size, designSize: size, policy: "show-all" });

const WORLD_CALLS = Object.entries({
  lookAt: ({ gun }, point) => gun.lookAt(point).getWorldMatrix(),
  lookAtEach: ({ scene, gun }, point) => (
    scene.lookAtEach([gun.index], point),
    gun.getWorldMatrix()
  ),
  setWorldPosition: ({ gun }, point) => gun.setWorldPosition(point).getPosition(),
  convertToNodeSpace: ({ gun }, point) => gun.convertToNodeSpace(point),
  convertToNodeSpaceAR: ({ gun }, point) => gun.convertToNodeSpaceAR(point),
  inverseTransformPoint: ({ gun }, point) => gun.inverseTransformPoint(point),
  projectToNodeSpace: ({ gun }, point) => gun.projectToNodeSpace(point),
  containsPoint: ({ gun }, point) => gun.containsPoint(point),
  glToScreen: (_, point) => viewport.glToScreen(point),
  convertToUI: (_, point) => viewport.convertToUI(point),
  pick: ({ scene }, point) => scene.pick(point).index,
  nearest: ({ nearby }, point) => nearby.nearest(point),
  raycast: ({ nearby }, point) => nearby.raycast(point, { x: -1, y: -1 }),
});

test.each(WORLD_CALLS)("%s takes a Node as its world position", (name, call) => {
  for (const space of ["2d", "3d"]) {
    const [a, b, c] = [setUp(space), setUp(space), setUp(space)];
    const expected = call(a, a.hero.getWorldPosition());
    expect(call(b, b.hero)).toEqual(expected);
    expect(call(c, setUp(space).hero)).toEqual(expected);
    b.hero.destroy();
    expect(expectRefusal("DESTROYED", () => call(b, b.hero)).message).toContain(`${name}:`);
  }
});

test("a ray may start at a Node", () => {
  const { scene, hero, gun } = setUp("3d");
  const hit = scene.raycast(hero, { x: 0, y: 0, z: -1 });
  expect([hit.node === gun, hit.distance]).toEqual([true, expect.closeTo(7)]);
});

test("where a point is local, a Node is its own position", () => {
  const { hero, gun } = setUp("3d");
  const ship = hero.setPosition(3, 4, 5).parent;
  expect(ship.transformPoint(hero)).toEqual(hero.getWorldPosition());
  expect(ship.convertToWorldSpaceAR(hero)).toEqual({ x: 1005, y: 54 });
  expect(gun.setPosition(hero).getPosition()).toEqual({ x: 3, y: 4, z: 5 });
});

test("Creator 3's inverseTransformPoint(out, node) does not move the node", () => {
  const { hero, gun } = setUp("3d");
  const error = expectRefusal("INVALID_ARGUMENT", () =>
    gun.inverseTransformPoint(new Vector3(), hero),
  );
  expect([error.message, hero.x]).toEqual([expect.stringContaining("follows the point"), 0]);
});

/** The manual's table of refused names, as `[theirs, ours]`. */
const REFUSED = readFileSync(new URL("../../docs/coming-from.md", import.meta.url), "utf8")
  .split("## Names that are refused")[1]
  .split("\n")
  .filter((line) => line.startsWith("| `"))
  .flatMap((line) => {
    const [theirs, [ours]] = line
      .split("|")
      .slice(1, 3)
      .map((cell) => cell.match(/(?<=`)\w+/g));
    return theirs.map((name) => [name, ours]);
  });

test.each(REFUSED)("assigning %s is refused, and names %s", (name, ours) => {
  const node = new Scene().createNode();
  expect(expectRefusal("INVALID_ARGUMENT", () => (node[name] = 1)).message).toContain(ours);
  expect([node[name], Reflect.ownKeys(node)]).toEqual([undefined, ["userData"]]);
});

test("refused names do not show in a loop over a Node, and others may be added", () => {
  const node = Object.assign(new Scene().createNode(), { hp: 3 });
  const keys = [];
  for (const key in node) keys.push(key);
  expect(keys).toEqual(["userData", "hp"]);
});

test.each(["zIndex", "globalZIndex"])("a whole %s that would be rounded is refused", (name) => {
  const scene = new Scene();
  const node = scene.createNode();
  for (const value of [2 ** 24 + 1, -(2 ** 24) - 1, 1_700_000_000_001]) {
    expectRefusal("INVALID_ARGUMENT", () => (node[name] = value));
    expectRefusal("INVALID_ARGUMENT", () => scene.createNode({ [name]: value }));
    expectRefusal("INVALID_ARGUMENT", () => scene.setEach([node.index], { [name]: [value] }));
  }
  expect([node[name], scene.nodeCount]).toEqual([0, 1]);
  for (const value of [2 ** 24, -(2 ** 24), 1e9, 0.1, 1e30]) {
    node[name] = value;
    expect(node[name]).toBe(Math.fround(value));
  }
});

test("addChild refuses a whole zIndex that would be rounded, and changes nothing", () => {
  const scene = new Scene();
  const [parent, child] = [scene.createNode(), scene.createNode()];
  for (const value of [2 ** 24 + 1, -(2 ** 24) - 1, 1_700_000_000_001])
    expectRefusal("INVALID_ARGUMENT", () => parent.addChild(child, value));
  expect([child.parent === scene.root, child.zIndex]).toEqual([true, 0]);
  parent.addChild(child, 2 ** 24);
  expect([child.parent === parent, child.zIndex]).toEqual([true, 2 ** 24]);
});

test("validate() finds an angle that has grown in its view until it is coarse", () => {
  const scene = new Scene();
  const index = scene.createNodes(1, { angle: 3e6 + 5, x: 3e6 });
  expect(scene.validate()).toEqual([]);
  scene.views.angle[index] = 3e6;
  scene.markDirty(index);
  expect(scene.validate()).toEqual([{ index, message: expect.stringContaining("modulo 360") }]);
});

test("a Node as a ray's direction is its own x, y and z, and not its world position", () => {
  const scene = new Scene({ space: "3d" });
  const wall = scene.createNode({ z: 5, width: 2, height: 2 });
  const ahead = scene.createNode({ z: 1, parent: scene.createNode({ x: 100 }) });
  expect(scene.raycast({ x: 0, y: 0, z: 0 }, ahead)?.node).toBe(wall);
});
