// What format 2 adds.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { richScene } from "../support/sample-scene.js";
import { edited, sectionsOf } from "../support/snapshot-file.js";

const QUATERNIONS = { space: "3d", rotationMode: "quaternion" };

test.each([
  ["2d", {}],
  ["quaternion", QUATERNIONS],
])("a file of format 2 opens whole: %s", (name, options) => {
  const bytes = readFileSync(new URL(`../fixtures/snapshot-2-${name}.bin`, import.meta.url));
  const scene = Scene.fromSnapshot(bytes, options);
  expect(scene.node(2)).toMatchObject({
    name: "top",
    cullRadius: 9,
    alpha: 0.5,
    interpolated: true,
  });
  expect(scene.node(3)).toMatchObject({ name: "bär 🐻", tint: 0x123456, inheritScale: false });
  expect(scene.node(4)).toMatchObject({ globalZIndex: -1, inheritRotation: false, visible: false });
  expect(scene.column("hp", Int16Array).values[8]).toBe(-7);
  expect([...scene.members([2, 8], 2), ...scene.drawOrder()]).toEqual([4, -1, 0, 1, 8, 9, 2, 3, 5]);
  const original = richScene(options);
  for (const each of [scene, original]) each.setTickFraction(0.5);
  expect(scene.node(8).getWorldPosition()).toEqual({ x: 8, y: 1.5, z: 0 });
  expectClose(scene.node(3).getWorldMatrix(), original.node(3).getWorldMatrix());
});

test("a scene that was once large has a small snapshot, and keeps its handles", () => {
  const scene = new Scene();
  scene.createNodes(1_000_000, { x: 1 });
  for (let index = 1; index < 1_000_000; index += 10_000) {
    scene.destroyNodes(index, 9999);
    scene.node(index + 9999).set({ y: index, angle: index % 360 });
  }
  const bytes = scene.snapshot();
  expect([scene.nodeCount, bytes.length < 5000]).toEqual([100, true]);
  const copy = Scene.fromSnapshot(bytes);
  expect([copy.node(1_000_000).y, copy.createNode().handle]).toEqual([
    990_001,
    scene.createNode().handle,
  ]);
});

test("an absent section means its default, and defaults are not written", () => {
  expect(Object.keys(sectionsOf(new Scene().snapshot()))).toEqual([
    "nodes",
    "parents",
    "generationRuns",
  ]);
  const scene = richScene({});
  scene.restore(
    edited(scene.snapshot(), (sections) =>
      ["scaleX", "alpha", "hidden", "column.hp"].forEach((name) => delete sections[name]),
    ),
  );
  const hp = scene.column("hp", Int16Array).values[2];
  expect([scene.node(1).scaleX, scene.node(2).alpha, scene.node(4).visible, hp]).toEqual([
    1,
    1,
    true,
    0,
  ]);
});

test.each([Uint8Array, Int16Array, Float32Array, Float64Array])(
  "a column of %o comes back whole, over long runs of nodes and over gaps",
  (type) => {
    const scene = new Scene({ capacity: 20_000 });
    const { values } = scene.column("own", type);
    scene.createNodes(20_000);
    for (let index = 1; index <= 20_000; index++)
      values[index] = scene.views.x[index] = index % 251;
    const gone = [9000, 9001, 9500, 19_999];
    scene.despawn(gone);
    const copy = Scene.fromSnapshot(scene.snapshot(), { capacity: 20_000 });
    for (const index of gone) values[index] = scene.views.x[index] = 0;
    expectSameBytes(copy.column("own", type).values, values);
    expectSameBytes(copy.views.x, scene.views.x);
  },
);

test("a rollback brings back a dead node with its column's value", () => {
  const scene = new Scene();
  const hp = scene.column("hp", Uint8Array);
  const node = scene.createNode({ columns: { hp: 120 } });
  const saved = scene.snapshot();
  hp.values[1] = 3;
  node.destroy();
  scene.restore(saved);
  expect(hp.values[scene.fromHandle(node.handle).index]).toBe(120);
});

test("another type of column or rotation mode is refused, and changes nothing", () => {
  const scene = new Scene();
  scene.column("hp", Uint8Array);
  const before = scene.snapshot();
  expectRefusal("BAD_SNAPSHOT", () => scene.restore(richScene({}).snapshot()));
  expectSameBytes(scene.snapshot(), before);
  expectRefusal("BAD_SNAPSHOT", () => Scene.fromSnapshot(richScene(QUATERNIONS).snapshot()));
  expectRefusal("BAD_SNAPSHOT", () =>
    Scene.fromSnapshot(richScene({ space: "3d" }).snapshot(), QUATERNIONS),
  );
});
