import { expect, test } from "vitest";
import { Dirty, Scene } from "worldmatrix";
import { expectRefusal, expectSameBytes } from "../support/expect.js";

function setUp() {
  const scene = new Scene({ capacity: 8 });
  scene.spawn(4);
  scene.despawn([3]);
  scene.update();
  return scene;
}

test("setEach takes one value, an array or a Column, and skips free slots and −1", () => {
  const scene = setUp();
  const speed = scene.column("speed", Float32Array);
  speed.values.set([0, 10, 20, 30, 40]);
  scene.setEach([4, 3, -1, 1], {
    x: 7,
    y: Float32Array.of(1, NaN, NaN, 2),
    angle: speed,
    visible: [false, true, true, 1],
    columns: { speed: [5, 0, 0, 6] },
  });
  expect(scene.node(4)).toMatchObject({ x: 7, y: 1, angle: 40, visible: false });
  expect(scene.node(1)).toMatchObject({ x: 7, y: 2, angle: 10, visible: true });
  expect([[...speed.values.subarray(1, 5)], scene.update()]).toEqual([[6, 20, 30, 5], 2]);
});

test("setEach reads the scene's own views before it writes them", () => {
  const scene = setUp();
  scene.setEach([1, 2], { x: [1, 2], y: [3, 4], angle: [36_000_090, 0] });
  const { x, y } = scene.views;
  scene.setEach([1, 2], { x: y.subarray(1, 3), y: x.subarray(1, 3) });
  expect([x[1], x[2], y[1], y[2], scene.node(1).angle]).toEqual([3, 4, 1, 2, 90]);
});

test("a list may be far longer than the scene", () => {
  const scene = setUp();
  const list = new Int32Array(30_000).fill(-1);
  list.set([1, 2], 29_998);
  scene.setEach(list, { x: Float32Array.from(list) });
  scene.update();
  scene.markEach(list, Dirty.Position);
  expect([scene.update(), scene.node(2).x]).toEqual([2, 2]);
  expectRefusal("INVALID_ARGUMENT", () => scene.despawn(list.with(20_000, 9)));
  scene.despawn(list);
  expect(scene.nodeCount).toBe(1);
});

test("one bad entry refuses the whole call", () => {
  const scene = setUp();
  const foreign = new Scene().column("x", Float32Array);
  const before = scene.snapshot();
  for (const action of [
    () => scene.setEach([1, 9], { x: 1 }),
    () => scene.setEach([1, -2], { x: 1 }),
    () => scene.setEach([1, 1.5], { x: 1 }),
    () => scene.setEach(Uint32Array.of(1, -1), { x: 1 }),
    () => scene.setEach([1, 2], { x: [1] }),
    () => scene.setEach([1, 2], { x: 1, y: Float32Array.of(1, Infinity) }),
    () => scene.setEach([1, 2], { x: 1, visible: [0, 2] }),
    () => scene.setEach([1, 2], { x: foreign }),
    () => scene.setEach([1, 0], { x: 1, parent: null }),
    () => scene.markEach([1, 9]),
    () => scene.markEach(1),
    () => scene.members([1], 0, new Int32Array(0)),
    () => scene.column("a", BigInt64Array),
    () => scene.column(1, Int8Array),
  ]) {
    expectRefusal("INVALID_ARGUMENT", action);
  }
  expectRefusal("CYCLE", () => scene.setEach([1, 2], { x: 1, parent: 2 }));
  expectRefusal("NEEDS_3D", () => scene.setEach([1, 2], { x: 1, z: [0, 1] }));
  expect(scene.update()).toBe(0);
  expectSameBytes(scene.snapshot(), before);
});

test("a Column is one object, starts each node at 0, and follows growth", () => {
  const scene = new Scene();
  const hp = scene.column("hp", Int16Array);
  scene.createNode({ columns: { hp: 5 } }).destroy();
  const [node] = scene.spawn(1);
  scene.createNodes(5000, { columns: { hp: 9 } });
  expect(scene.column("hp", Int16Array)).toBe(hp);
  expect([hp.values[node], hp.values[5001], hp.values.length]).toEqual([0, 9, 4_000_001]);
  expectRefusal("INVALID_ARGUMENT", () => scene.column("hp", Int32Array));
});

test.each([9, undefined])(
  "arguments may be part of a Column that the call writes: capacity %s",
  (capacity) => {
    const scene = new Scene({ capacity });
    const [a, b] = ["a", "b"].map((name) => scene.column(name, Uint32Array));
    scene.reserve(2000);
    const list = scene.spawn(3);
    const part = ({ values }) => values.subarray(1, 4);
    scene.setEach(list, { columns: { a: [2, 3, 1], b: [10, 20, 30] } });
    scene.setEach(list, { columns: { a: part(b), b: part(a) } });
    expect([...part(a), ...part(b)]).toEqual([10, 20, 30, 2, 3, 1]);
    scene.setEach(part(b), { x: [5, 6, 7], columns: { b: 0 } });
    expect([...scene.views.x.subarray(0, 4), ...part(b)]).toEqual([0, 7, 5, 6, 0, 0, 0]);
  },
);
