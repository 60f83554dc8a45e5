import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";

const indices = (nodes) => nodes.map((node) => node.index);

function family(scene, count) {
  const parent = scene.createNode();
  return [parent, range(0, count).map(() => scene.createNode({ parent }))];
}

test("children keep the order in which they were attached, whatever their zIndex", () => {
  const scene = new Scene();
  const [parent, [a, b, c, d]] = family(scene, 4);
  a.zIndex = 9;
  parent.removeChild(d).removeChild(b).addChild(d).addChild(a).addChild(b);
  parent.children.pop();
  expect(indices(parent.children)).toEqual(indices([c, d, a, b]));
  c.parent = d;
  expect([c.isDescendantOf(parent), parent.isDescendantOf(c), c.isDescendantOf(c)]).toEqual([
    true,
    false,
    false,
  ]);
  parent.removeAllChildren();
  expect([parent.childCount, a.parent, a.destroyed, c.parent]).toEqual([0, null, false, d]);
});

test("every way of making a cycle is refused", () => {
  const scene = new Scene();
  const a = scene.createNode();
  const b = scene.createNode({ parent: a });
  const c = scene.createNode({ parent: b });
  const before = scene.snapshot();
  for (const below of [a, b, c]) {
    expectRefusal("CYCLE", () => below.addChild(a));
    expectRefusal("CYCLE", () => a.setParent(below, { keepWorld: true }));
    expectRefusal("CYCLE", () => a.set({ x: 1, parent: below }));
    expectRefusal("CYCLE", () => scene.reparent(a.index, below.index));
    expectRefusal("CYCLE", () => scene.setNodes(a.index, 2, { x: 1, parent: below }));
  }
  expect(scene.snapshot()).toEqual(before);
});

test.each([
  [100_000, "downwards"],
  [100_000, "upwards"],
  [1_000_000, "downwards"],
])("a chain of %d built %s updates, walks, draws and is destroyed", (count, direction) => {
  const scene = new Scene();
  scene.createNodes(count, { x: 1 });
  const down = direction === "downwards";
  for (let i = 1; i < count; i++) scene.reparent(down ? i + 1 : i, down ? i : i + 1);
  const [top, leaf] = (down ? [1, count] : [count, 1]).map((index) => scene.node(index));
  expect(leaf.getWorldPosition().x).toBe(count);
  expect(scene.update()).toBe(count);
  expect(scene.views.world[leaf.index * 6 + 4]).toBe(count);
  expect(leaf.convertToNodeSpace({ x: count + 1, y: 0 }).x).toBe(1);
  expect(scene.drawOrder().length).toBe(count + 1);
  expect(top.getSubtreeBounds()).toBeNull();

  let visits = 0;
  top.walk(() => visits++);
  top.destroy();
  expect([visits, scene.nodeCount, leaf.destroyed, scene.update()]).toEqual([count, 0, true, 0]);
});

test("walk visits each child that destroys itself", () => {
  const scene = new Scene();
  const [parent, children] = family(scene, 4);
  const visited = [];
  const expected = indices([parent, ...children]);
  parent.walk((node) => {
    visited.push(node.index);
    if (node !== parent) node.destroy();
  });
  expect([visited, parent.childCount]).toEqual([expected, 0]);
});

test("walk sees the nodes of the start, less those destroyed before their turn", () => {
  const scene = new Scene({ capacity: 5 });
  const [parent, [a, b, c, d]] = family(scene, 4);
  const visited = [];
  parent.walk((node) => {
    visited.push(node);
    if (node !== a) return;
    b.destroy();
    scene.createNode({ parent });
    c.removeFromParent();
    scene.reserve(5000);
  });
  expect(visited).toEqual([parent, a, c, d]);

  let visits = 0;
  parent.walk(() => {
    visits++;
    scene.dispose();
  });
  expect(visits).toBe(1);
});

test("a destroyed node stays dead when its slot is reused", () => {
  const scene = new Scene({ capacity: 1 });
  const stale = scene.createNode({
    skewX: 5,
    rotationSkewY: 3,
    zIndex: 2,
    visible: false,
    userData: 1,
  });
  const { handle, index } = stale;
  stale.destroy();
  const fresh = scene.createNode();
  expectRefusal("DESTROYED", () => (stale.x = 9));
  stale.destroy();
  expect(fresh).toMatchObject({
    index,
    x: 0,
    skewX: 0,
    rotationSkewY: 0,
    zIndex: 0,
    visible: true,
  });
  expect([fresh.userData, stale.index, stale.handle]).toEqual([undefined, -1, handle]);
  expect([scene.fromHandle(handle), scene.indexOf(handle)]).toEqual([undefined, -1]);
  expect(scene.fromHandle(fresh.handle)).toBe(fresh);
});

test("a slot's handles do not repeat", () => {
  const scene = new Scene({ capacity: 1 });
  const handles = new Set();
  for (let i = 0; i < 70_000; i++) {
    handles.add(scene.handleOf(scene.createNodes(1)));
    scene.destroyNodes(1, 1);
  }
  expect(handles.size).toBe(70_000);
  scene.createNodes(1);
  const near = [0, -1, 1, 0.5, scene.handleOf(1) + 0.5, scene.handleOf(1) + 2 ** 32];
  expect(near.map((handle) => scene.indexOf(handle))).toEqual(near.map(() => -1));
});

test("the lowest slots that fit are taken, singly and in runs", () => {
  const random = seeded(3);
  const scene = new Scene();
  const used = [true];
  scene.createNodes(3000);
  used.push(...Array(3000).fill(true));
  for (let step = 0; step < 3000; step++) {
    const count = 1 + Math.floor(random() ** 3 * 70);
    const choice = random();
    if (choice < 0.55) {
      const start = 1 + Math.floor(random() * (used.length - count - 1));
      scene.destroyNodes(start, count);
      used.fill(false, start, start + count);
    } else if (choice < 0.9) {
      let start = 1;
      for (let end = 1; end - start < count; end++) if (used[end]) start = end + 1;
      expect(scene.createNodes(count)).toBe(start);
      for (const index of range(start, start + count)) used[index] = true;
    } else {
      const expected = range(1, used.length + count)
        .filter((index) => !used[index])
        .slice(0, count);
      expect([...scene.spawn(count)]).toEqual(expected);
      for (const index of expected) used[index] = true;
    }
  }
  expect(scene.nodeCount).toBe(used.filter(Boolean).length - 1);
});

test("spawn fills holes that createNodes cannot use", () => {
  const scene = new Scene({ capacity: 6 });
  scene.createNodes(6);
  scene.despawn(Uint32Array.of(5, 1, 3));
  expectRefusal("CAPACITY", () => scene.createNodes(2));
  const out = new Uint32Array(8);
  expect([...scene.spawn(3, { userData: "shot" }, out)]).toEqual([1, 3, 5]);
  expect([out[2], scene.node(3).userData]).toEqual([5, "shot"]);
});

test("bulk calls skip free slots, and a count of 0 does nothing", () => {
  const scene = new Scene({ capacity: 4 });
  scene.createNodes(4);
  scene.despawn([2]);
  scene.setNodes(1, 3, { x: 5, parent: 4 });
  expect([scene.isAlive(2), indices(scene.node(4).children), scene.node(3).x]).toEqual([
    false,
    [1, 3],
    5,
  ]);
  scene.update();

  const before = scene.snapshot();
  scene.createNodes(0);
  scene.spawn(0);
  scene.despawn([]);
  scene.destroyNodes(0, 0);
  scene.setNodes(0, 0, { parent: 1 });
  scene.markDirty(5, 0);
  scene.markDirty(2);
  expect([scene.update(), scene.snapshot()]).toEqual([0, before]);
});
