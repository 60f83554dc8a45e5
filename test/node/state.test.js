// A Node's state is its own, whatever the program does to the object or to its arguments.

import { inspect } from "node:util";
import { expect, test } from "vitest";
import { Prefab, Scene, Viewport } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { IDENTITY } from "../support/reference.js";

test("a frozen node can be edited and destroyed", () => {
  const scene = new Scene();
  const node = Object.freeze(scene.createNode());
  node.x = 3;
  expectRefusal("INVALID_ARGUMENT", () => node.set({ x: 4, userData: 1 }));
  expectRefusal("INVALID_ARGUMENT", () => scene.setEach([0, 1], { x: 4, userData: 1 }));
  expect([node.x, scene.root.x]).toEqual([3, 0]);
  node.destroy();
  expect([node.destroyed, Scene.fromSnapshot(scene.snapshot()).nodeCount]).toEqual([true, 0]);
});

test("assigning one node over another copies only userData", () => {
  const scene = new Scene();
  const [a, b] = [scene.createNode(), scene.createNode({ userData: "b" })];
  Object.assign(a, b).x = 9;
  expect([a.x, b.x, a.index, a.userData]).toEqual([9, 0, 1, "b"]);
  expectRefusal("INVALID_ARGUMENT", () => a.addChild({ ...b }));
});

test("objects with private state have a tag, which keeps Vue from wrapping them", () => {
  const scene = new Scene();
  const size = { width: 1, height: 1 };
  const viewport = new Viewport({ frameSize: size, designSize: size, policy: "show-all" });
  const tags = [scene, scene.root, new Prefab([{}]), viewport].map((value) =>
    ({}).toString.call(value),
  );
  expect(tags).toEqual(["Scene", "Node", "Prefab", "Viewport"].map((tag) => `[object ${tag}]`));
});

test("logging a node shows its properties", () => {
  const node = new Scene().createNode({ name: "gun", x: 7, visible: false });
  expect(inspect(node)).toMatch(/index: 1,[^]*name: 'gun',[^]* x: 7,[^]*visible: false/);
  node.destroy();
  expect(inspect(node)).toMatch(/destroyed: true/);
});

/** `values`, as getters that run `effect` and count how often each is read. */
function watched(values, effect) {
  const reads = {};
  const spy = Array.isArray(values) ? { length: values.length } : {};
  for (const [key, value] of Object.entries(values)) {
    const get = () => ((reads[key] = (reads[key] ?? 0) + 1), effect(), value);
    Object.defineProperty(spy, key, { enumerable: true, get });
  }
  return [spy, reads];
}

const POINT = { x: 5, y: 6 };
const RECT = { x: 95, y: 0, width: 10, height: 10 };
const CALLS = [
  ["convertToWorldSpaceAR", POINT, (_, node, p) => node.convertToWorldSpaceAR(p)],
  ["convertToNodeSpace", POINT, (_, node, p) => node.convertToNodeSpace(p)],
  ["containsPoint", { x: 101, y: 1 }, (_, node, p) => node.containsPoint(p)],
  ["setPosition", POINT, (_, node, p) => node.setPosition(p).getPosition()],
  ["setContentSize", { width: 1, height: 2 }, (_, node, s) => node.setContentSize(s).height],
  ["setQuaternion", { x: 0, y: 0, z: 1, w: 1 }, (_, node, q) => node.setQuaternion(q).angle],
  ["additionalTransform", IDENTITY, (_, node, m) => ((node.additionalTransform = m), node.x)],
  ["shift", POINT, (_, node, offset) => node.shift(offset).getPosition()],
  ["set", POINT, (_, node, props) => node.set(props).getPosition()],
  ["clone", POINT, (_, node, props) => node.clone(props).getPosition()],
];
const SCENE_CALLS = [
  ["pick", { x: 101, y: 1 }, (scene, _, p) => scene.pick(p).index],
  ["queryRect", RECT, (scene, _, rect) => [...scene.queryRect(rect)]],
  ["pack", RECT, (scene, _, cull) => [...scene.pack({ cull }).indices]],
  ["pack with a matrix", IDENTITY, (scene, _, cull) => [...scene.pack({ cull }).indices]],
  ["inView", RECT, (scene, _, view) => [...scene.inView(view)]],
  ["createNode", POINT, (scene, _, props) => scene.createNode(props).getPosition()],
  ["setNodes", POINT, (scene, node, props) => (scene.setNodes(1, 1, props), node.x)],
  ["setEach", [1], (scene, node, list) => (scene.setEach(list, { y: [4] }), node.y)],
  ["shiftEach", POINT, (scene, node, offset) => (scene.shiftEach([1], offset), node.x)],
  ["markEach", [1], (scene, _, list) => scene.markEach(list)],
  ["despawn", [1], (scene, node, list) => (scene.despawn(list), node.destroyed)],
];

function setUp() {
  const scene = new Scene();
  const node = scene.createNode({ x: 100, width: 8, height: 8, cullRadius: 6 });
  return [scene, node, scene.createNode({ x: -50, angle: 30, width: 200, height: 2 })];
}

test.each([...CALLS, ...SCENE_CALLS])(
  "%s reads its argument once, and first",
  (_, values, call) => {
    const [scene, node, other] = setUp();
    const [spy, reads] = watched(values, () => {
      other.convertToWorldSpace({ x: -1, y: -2 });
      scene.pack({ cull: IDENTITY.map((value) => 2 * value) });
      scene.pick({ x: -50, y: 0 });
      scene.setEach([2], { scaleX: [1] });
      scene.reserve(scene.capacity + 64);
    });
    expect(call(scene, node, spy)).toEqual(call(...setUp().slice(0, 2), values));
    expect(Object.values(reads)).toEqual(Object.values(values).map(() => 1));
  },
);

test.each([...CALLS, ...SCENE_CALLS])(
  "%s is DISPOSED if its argument disposes",
  (_, values, call) => {
    const [scene, node] = setUp();
    expectRefusal("DISPOSED", () => call(scene, node, watched(values, () => scene.dispose())[0]));
  },
);

test.each(CALLS)("%s is DESTROYED if its argument gives the slot to another", (_, values, call) => {
  const [scene, node] = setUp();
  const replace = () => node.destroyed || (node.destroy(), scene.createNode());
  expectRefusal("DESTROYED", () => call(scene, node, watched(values, replace)[0]));
  expect([scene.node(1).x, scene.node(1).additionalTransform, scene.nodeCount]).toEqual([
    0,
    null,
    2,
  ]);
});

test("a parent that a later getter destroys is DESTROYED, though its slot is in use", () => {
  const [scene, parent] = setUp();
  const props = {
    parent,
    get x() {
      parent.destroy();
      return scene.createNodes(1);
    },
  };
  expectRefusal("DESTROYED", () => scene.createNode(props));
});

test.each(["x", "scaleY", "width"])(
  "%s takes exactly the numbers that are finite in float32",
  (name) => {
    const node = new Scene().createNode();
    const least = 2 ** 128 - 2 ** 103;
    for (const sign of [1, -1]) {
      node[name] = sign * (least - 2 ** 75);
      expectRefusal("INVALID_ARGUMENT", () => (node[name] = sign * least));
      expect(node[name]).toBe(sign * (2 ** 128 - 2 ** 104));
    }
  },
);
