import { expect, test, vi } from "vitest";
import { Dirty, Scene } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { range } from "../support/random.js";
import { KINDS, SPACES } from "../support/reference.js";

test.each(SPACES)("the views of a %s scene have an entry for each slot", (space) => {
  const { local, world, parent, ...inputs } = new Scene({ space, capacity: 9 }).views;
  const names = "x y angle scaleX scaleY skewX skewY anchorX anchorY width height";
  expect(Object.keys(inputs).join(" ")).toBe(
    space === "3d" ? `${names} z scaleZ rotationX rotationY` : names,
  );
  for (const view of Object.values(inputs)) expect(view).toHaveLength(10);
  expect([local.length, world.length]).toEqual(space === "3d" ? [160, 160] : [60, 60]);
  expect([...parent]).toEqual(Array(10).fill(-1));
});

test.each(["createNode", "createNodes", "spawn", "reserve", "restore"])(
  "%s grows the scene and tells onGrow once, after its edits",
  (call) => {
    const seen = [];
    const scene = new Scene({ onGrow: (views) => seen.push([views, scene.nodeCount]) });
    const kept = scene.createNode({ x: 7, skewX: 3, rotationSkewY: 4, zIndex: 2 });
    scene.createNodes(scene.capacity - 1);
    scene.update();
    kept.y = 8;
    const [old, matrix, changed] = [
      scene.views,
      kept.getWorldMatrix(),
      [...scene.changedIndices()],
    ];
    if (call === "restore") {
      const larger = Scene.fromSnapshot(scene.snapshot());
      larger.createNodes(9000);
      scene.restore(larger.snapshot());
    } else {
      scene[call](call === "createNode" ? {} : 9000);
    }
    expect(seen.length).toBe(1);
    expect(seen[0][0]).toBe(scene.views);
    expect(seen[0][1]).toBe(scene.nodeCount);
    expect(scene.views).not.toBe(old);
    expect([...scene.changedIndices()]).toEqual(changed);
    scene.update();
    expect([kept.getWorldMatrix(), scene.views.x[1], scene.drawOrder().at(-1)]).toEqual([
      matrix,
      7,
      1,
    ]);
    expect(scene.views.parent.subarray(scene.slotCount).every((parent) => parent === -1)).toBe(
      true,
    );
  },
);

test("marks made just before growth are kept, however many", () => {
  for (const count of [1, 60, 131, 132, 133, 1000]) {
    const scene = new Scene({ capacity: 1000 });
    scene.createNodes(1000);
    scene.update();
    for (const index of range(1, count + 1)) scene.node(index).x = 2;
    scene.reserve(100_000);
    expect([scene.update(), scene.validate()]).toEqual([count, []]);
  }
});

test("with a fixed capacity only reserve replaces the views", () => {
  const onGrow = vi.fn();
  const scene = new Scene({ capacity: 100, onGrow });
  const { views } = scene;
  scene.createNodes(100, { width: 1, height: 1 });
  expect(scene.pack({ layout: "mat4" }).count).toBe(100);
  scene.restore(scene.snapshot());
  scene.reserve(50);
  expect(scene.views).toBe(views);
  expect(onGrow).not.toHaveBeenCalled();

  scene.reserve(101);
  scene.createNode();
  expectRefusal("CAPACITY", () => scene.createNode());
  expect(onGrow).toHaveBeenCalledOnce();
});

test.each(SPACES)("a %s scene can reserve 4,000,000 nodes and use the last", (space) => {
  const scene = new Scene({ space, capacity: 4_000_000 });
  expect(scene.views.x).toHaveLength(4_000_001);
  if (space === "3d") return expect(scene.createNode({ x: 1 }).getWorldMatrix()[12]).toBe(1);
  scene.createNodes(4_000_000);
  scene.node(4_000_000).set({ x: 3, width: 2, height: 2 });
  expect(scene.update()).toBe(4_000_000);
  expect([...scene.pack().matrices]).toEqual([2, 0, 0, 2, 2, -1]);
  expect(scene.indexOf(scene.handleOf(4_000_000))).toBe(4_000_000);
});

test("the report holds still until the next update", () => {
  const scene = new Scene();
  scene.createNodes(5, { width: 1, height: 1 });
  scene.update();
  scene.node(2).x = scene.node(4).x = 1;
  scene.update();
  scene.despawn([4]);
  scene.node(1).x = 1;
  scene.pack();
  expect([[...scene.changedIndices()], { ...scene.changedRange }]).toEqual([
    [2, 4],
    { start: 2, end: 5 },
  ]);
  expect(scene.update()).toBe(1);
  expect([[...scene.changedIndices()], scene.changedRange]).toEqual([[1], { start: 1, end: 5 }]);
});

test.each(KINDS)(
  "a NaN spoils one subtree until it is overwritten: $convention, $space",
  (kind) => {
    const scene = new Scene(kind);
    scene.createNodes(6, { angle: 10, width: 2, height: 2 });
    scene.reparent(3, 2);
    scene.despawn([5]);
    scene.update();
    const before = scene.views.world.slice();
    const size = kind.space === "3d" ? 16 : 6;
    const { local, world, parent, ...inputs } = scene.views;
    const slotOf = (i) => Math.floor(i / size);
    for (const [name, view] of Object.entries(inputs)) {
      for (const bad of [NaN, Infinity]) {
        const good = view[2];
        view[2] = view[5] = bad;
        scene.markAllDirty();
        scene.update();
        expect(
          range(0, 7 * size).filter((i) => world[i] !== before[i] && ![2, 3].includes(slotOf(i))),
        ).toEqual([]);
        expect(scene.validate()).toEqual([{ index: 2, message: expect.stringContaining(name) }]);
        expect(scene.pack().matrices.slice(0, size).every(Number.isFinite)).toBe(true);
        view[2] = good;
        scene.markDirty(2);
        scene.update();
        expect(world.every((value, i) => value === before[i])).toBe(true);
      }
    }
    expect([local.length, parent[3]]).toEqual([world.length, 2]);
  },
);

test.each(SPACES)("validate finds unmarked writes in %s, and changes nothing", (space) => {
  const scene = new Scene({ space });
  scene.createNodes(200);
  scene.update();
  const found = () => scene.validate().map((problem) => problem.index);
  scene.views.x[5] = 1;
  scene.views.angle[100] = 1;
  // A pass over so many heeds the flags.
  scene.markDirty(64, 128, Dirty.Position);
  expect(found()).toEqual([5, 100]);
  scene.node(6).angle = 1;
  expect(scene.update()).toBe(129);
  expect(found()).toEqual([5, 100]);
  scene.markDirty(5);
  scene.markDirty(100, 1, Dirty.Rotation);
  expect([found(), scene.update()]).toEqual([[], 2]);
});

test("a stray write to views.parent is reported, and cannot hang the kernel", () => {
  const scene = new Scene();
  scene.createNodes(2, { x: 1 });
  scene.views.parent.set([1, 1, 2 ** 30]);
  expect(scene.update()).toBe(2);
  expect(scene.node(2).getWorldPosition().x).toBe(1);
  expect(scene.validate().map((problem) => problem.index)).toEqual([0, 1, 2]);
});

test("the first changed range starts at the root, which has never been uploaded", () => {
  const scene = new Scene();
  scene.createNodes(2);
  expect([scene.update(), { ...scene.changedRange }]).toEqual([2, { start: 0, end: 3 }]);
  scene.node(2).x = 1;
  expect([scene.update(), scene.changedRange]).toEqual([1, { start: 2, end: 3 }]);
});
