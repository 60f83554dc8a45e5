import { expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { expectRefusal, expectSameBytes } from "../support/expect.js";
import { KINDS } from "../support/reference.js";

const enemy = () =>
  new Prefab([{ x: 1 }, { name: "body", y: 2 }, { name: "gun", parent: 1, x: 3 }]);

test("each instance takes the lowest run, and its tops take the props", () => {
  const scene = new Scene();
  scene.spawn(9);
  scene.despawn([1, 2, 4, 5, 6, 9]);
  const tops = scene.instantiate(enemy(), 2, { parent: 3, x: 10 });
  expect([...tops]).toEqual([4, 9]);
  expect(scene.node(11).getWorldPosition()).toEqual({ x: 13, y: 2, z: 0 });
  expect([enemy().nodeCount, enemy().offsetOf("gun"), enemy().offsetOf("hat")]).toEqual([3, 2, -1]);
});

test("a member that is destroyed stays −1 when its slot is reused", () => {
  const scene = new Scene();
  const tops = scene.instantiate(enemy(), 3);
  scene.despawn([tops[0] + 2, tops[2]]);
  scene.spawn(1);
  expect([...scene.members([...tops, -1], 2)]).toEqual([-1, tops[1] + 2, -1, -1]);
});

test("instances that find no run are CAPACITY below capacity, and change nothing", () => {
  const scene = new Scene({ capacity: 9 });
  scene.spawn(9);
  scene.despawn([1, 2, 3, 5, 7, 9]);
  const before = scene.snapshot();
  expectRefusal("CAPACITY", () => scene.instantiate(enemy(), 2));
  expectSameBytes(scene.snapshot(), before);
  expect([...scene.spawn(6)]).toEqual([1, 2, 3, 5, 7, 9]);
});

test.each(KINDS)("a clone is an equal copy: $convention, $space", (kind) => {
  const scene = new Scene(kind);
  scene.column("hp", Uint8Array);
  const props = {
    anchorX: 0.2,
    width: 9,
    angle: 20,
    rotationSkewY: 3,
    tint: 0x102030,
    userData: 1,
  };
  const node = scene.createNode({ ...props, parent: scene.createNode({ x: 5 }) });
  const kids = ["a", "b"].map((name) =>
    scene.createNode({ parent: node, name, columns: { hp: 7 } }),
  );
  kids[0].zIndex = -1;
  kids[0].zIndex = 0;
  const order = [...scene.drawOrder()].slice(2);

  const copy = node.clone();
  expect([copy.parent, copy.anchorX, copy.tint, copy.userData]).toEqual([
    node.parent,
    node.anchorX,
    0x102030,
    undefined,
  ]);
  expect(copy.getChildByName("b").getWorldMatrix()).toEqual(kids[1].getWorldMatrix());
  expect(scene.column("hp", Uint8Array).values[copy.index + 1]).toBe(7);
  expect([...scene.drawOrder()].slice(5)).toEqual(order.map((index) => index + 3));
});

test.each([
  ["no entries", []],
  ["a parent that comes later", [{}, { parent: 2 }, {}]],
  ["its own parent", [{}, { parent: 1 }]],
  ["a parent for the top", [{ parent: 0 }]],
  ["a bad value", [{}, { x: NaN }]],
  ["a hole", [{}, undefined]],
])("a prefab with %s is refused", (_, entries) => {
  expectRefusal("INVALID_ARGUMENT", () => new Prefab(entries));
});

test("what a scene cannot hold is refused by instantiate", () => {
  const scene = new Scene();
  expectRefusal("NEEDS_3D", () => scene.instantiate(new Prefab([{}, { z: 1 }]), 1));
  expectRefusal("INVALID_ARGUMENT", () =>
    scene.instantiate(new Prefab([{ columns: { hp: 1 } }]), 1),
  );
  expectRefusal("INVALID_ARGUMENT", () => scene.instantiate([{}], 1));
  expect(scene.nodeCount).toBe(0);
});
