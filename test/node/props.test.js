import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";

test("a property that is undefined is absent", () => {
  const node = new Scene().createNode({ x: 1, visible: false, name: "a" });
  const keys = [
    "x",
    "angle",
    "rotation",
    "visible",
    "name",
    "parent",
    "quaternion",
    "columns",
    "additionalTransform",
  ];
  node.set(Object.fromEntries(keys.map((key) => [key, undefined])));
  expect(node).toMatchObject({ x: 1, visible: false, name: "a", parent: node.scene.root });
});

test("the getters of a class are read, with those that it inherits", () => {
  class Place {
    get x() {
      return 3;
    }
  }
  class Pose extends Place {
    y = 4;
    get angle() {
      return 5;
    }
  }
  expect(new Scene().createNode(new Pose())).toMatchObject({ x: 3, y: 4, angle: 5 });
});

test.each([
  ["rotationZ", /use angle/],
  ["opacity", /use alpha, from 0 to 1/],
  ["active", /use visible/],
  ["zindex", /use zIndex/],
  ["hp", /userData or a column/],
  ["constructor", /userData or a column/],
])("the unknown property %s is refused with advice", (key, advice) => {
  const error = expectRefusal("INVALID_ARGUMENT", () => new Scene().createNode({ [key]: 1 }));
  expect(error.message).toMatch(advice);
});

test("points and sizes go in and come out", () => {
  const node = new Scene({ space: "3d" }).createNode({ z: 9 });
  node.setPosition({ x: 1, y: 2 }).setScale({ x: 3, y: 4, z: 5 });
  node.setAnchorPoint({ x: 0.25, y: 1 }).setContentSize({ width: 6, height: 7 });
  const out = { x: 0, y: 0, z: 0 };
  expect(node.getPosition(out)).toBe(out);
  expect([out, node.getScale(), node.getAnchorPoint(), node.getContentSize()]).toEqual([
    { x: 1, y: 2, z: 9 },
    { x: 3, y: 4, z: 5 },
    { x: 0.25, y: 1 },
    { width: 6, height: 7 },
  ]);
  expectRefusal("INVALID_ARGUMENT", () => node.setScale({ x: 2 }));
});

test.each([
  ["tint", [-1, 0x1000000, 0.5, "red"]],
  ["cullRadius", [-1, Infinity, NaN]],
  ["alpha", [NaN, "1"]],
  ["childOrder", ["y", 1, null]],
  ["interpolated", [1, "yes"]],
  ["name", [1, null]],
])("%s refuses what it cannot hold", (name, values) => {
  const node = new Scene().createNode();
  for (const value of values) {
    expectRefusal("INVALID_ARGUMENT", () => (node[name] = value));
    expectRefusal("INVALID_ARGUMENT", () => node.set({ [name]: value }));
  }
});

test("quaternions are refused where they make no sense", () => {
  const node = new Scene().createNode({ quaternion: { x: 0, y: 0, z: -2, w: 2 } });
  expectClose([node.angle], [-90]);
  const turn = { x: 1, y: 0, z: 0, w: 1 };
  expectRefusal("NEEDS_3D", () => node.setQuaternion(turn));
  expectRefusal("INVALID_ARGUMENT", () => node.setQuaternion({ x: 0, y: 0, z: 0, w: 0 }));
  expectRefusal("INVALID_ARGUMENT", () => node.set({ quaternion: { ...turn, x: 0 }, angle: 1 }));
  expectRefusal("NEEDS_3D", () => new Scene({ rotationMode: "quaternion" }));
  const options = { space: "3d", rotationMode: "quaternion" };
  expectRefusal("INVALID_ARGUMENT", () => new Scene({ ...options, convention: "cocos2d-x-3.2" }));
  expectRefusal("INVALID_ARGUMENT", () => new Scene(options).createNode({ rotationSkewY: 1 }));
});

test("siblingIndex is the final place, also when drawn", () => {
  const scene = new Scene();
  const [a, b, , d] = [..."abcd"].map((name) => scene.createNode({ name }));
  const names = () =>
    [scene.root.children, [...scene.drawOrder()].map((i) => scene.node(i))].map((nodes) =>
      nodes.map(({ name }) => name).join(""),
    );
  d.siblingIndex = 1;
  expect(names()).toEqual(["adbc", "adbc"]);
  a.siblingIndex = Infinity;
  scene.root.insertChild(scene.createNode({ name: "e", parent: null }), 0);
  expect([...names(), a.siblingIndex, scene.root.siblingIndex]).toEqual(["edbca", "edbca", 4, -1]);
  expect([scene.root.getChildByName("b"), scene.root.getChildByName("z")]).toEqual([b, null]);
  expectRefusal("INVALID_ARGUMENT", () => (a.siblingIndex = -1));
  expect(scene.root.destroyAllChildren().childCount + scene.nodeCount).toBe(0);
});

test("addChild takes a zIndex", () => {
  const scene = new Scene();
  const [parent, ...kids] = [0, 1, 2].map(() => scene.createNode());
  for (const kid of kids) parent.addChild(kid);
  expect(kids.map(({ zIndex }) => zIndex)).toEqual([0, 0]);
  parent.addChild(kids[1], -2);
  expect([kids[1].zIndex, [...scene.drawOrder()]]).toEqual([-2, [0, 1, 3, 2]]);
});

test("names that no node has any more are forgotten, and the others kept", () => {
  const scene = new Scene();
  const [kept, renamed] = [scene.createNode({ name: "kept" }), scene.createNode()];
  for (let i = 0; i < 500; i++) renamed.name = `take ${i}`;
  expect([kept.name, renamed.name, scene.root.getChildByName("take 3")]).toEqual([
    "kept",
    "take 499",
    null,
  ]);
});
