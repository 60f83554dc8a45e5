// Growth never loses a write silently, and never alarms a program that follows the manual.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MessageChannel } from "node:worker_threads";
import { describe, expect, test } from "vitest";
import { Dirty, Prefab, Scene } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";
import { expectRefusal } from "../support/expect.js";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

const MARKS = {
  markDirty: (scene, index) => scene.markDirty(index),
  "markDirty of a range": (scene) => scene.markDirty(1, scene.slotCount - 1, Dirty.Position),
  markEach: (scene, index) => scene.markEach([-1, index]),
  markAllDirty: (scene) => scene.markAllDirty(),
};

function saveOf(count) {
  const scene = new Scene({ capacity: count });
  scene.column("hp", Float32Array);
  scene.createNodes(count, { columns: { hp: 3 } });
  return scene.snapshot();
}

const GROWTHS = {
  spawn: (scene) => scene.spawn(5000),
  createNodes: (scene) => scene.createNodes(5000),
  instantiate: (scene) => scene.instantiate(new Prefab([{}, {}]), 2500),
  restore: (scene) => scene.restore(saveOf(5000)),
  reserve: (scene) => scene.reserve(5000),
  "several growths": (scene) => Array.from({ length: 9 }, () => scene.spawn(1000)),
};

const expectStale = (action) => expectRefusal("STALE_VIEWS", action);

describe.each(Object.entries(GROWTHS))("after %s", (_, grow) => {
  test("a Column's values are the same array", () => {
    const scene = new Scene();
    const hp = scene.column("hp", Float32Array).values;
    scene.createNode();
    grow(scene);
    const last = scene.slotCount - 1;
    hp[1] = hp[last] = 5;
    expect(scene.column("hp", Float32Array).values === hp).toBe(true);
    const saved = Scene.fromSnapshot(scene.snapshot()).column("hp", Float32Array).values;
    expect([saved[1], saved[last]]).toEqual([5, 5]);
  });

  test.each(Object.keys(MARKS))("%s refuses an old view's write, whoever took the new", (name) => {
    const scene = new Scene();
    scene.createNodes(3);
    const { x } = scene.views;
    grow(scene);
    scene.update();
    scene.views.x[2] = 1;
    scene.markDirty(2);
    scene.update();

    x[1] = 5;
    const { message } = expectStale(() => MARKS[name](scene, 1));
    expect(message).toMatch(/^mark\w+: views\.x .*afresh.*onGrow.*capacity/);
    expectStale(() => MARKS[name](scene, 1));
    expect(scene.update()).toBe(0);

    scene.views.x[1] = 5;
    MARKS[name](scene, 1);
    expect(scene.node(1).getWorldPosition().x).toBe(5);
    x[1] = 5;
    expectStale(() => MARKS[name](scene, 1));
  });

  test.each(Object.keys(MARKS))("%s takes a write that came before it", (name) => {
    const scene = new Scene();
    scene.createNodes(3);
    scene.views.x[1] = 5;
    grow(scene);
    MARKS[name](scene, 1);
    expect(scene.node(1).getWorldPosition().x).toBe(grow === GROWTHS.restore ? 0 : 5);
  });

  test.each(["alpha", "tint"])("a write to an old %s is refused where it is used", (name) => {
    const scene = new Scene();
    scene.createNode({ width: 1, height: 1 });
    const view = scene.views[name];
    grow(scene);
    scene.node(1).set({ width: 1, height: 1, alpha: 0.5 });
    expect(scene.pack({ colors: true }).count).toBe(1);
    view[1] = 0;
    expect(scene.validate()).toEqual([{ index: 1, message: expect.stringContaining(name) }]);
    expectStale(() => scene.pack({ colors: true }));
    expectStale(() => scene.snapshot());
    scene.views[name][1] = 0;
    expect(scene.pack({ colors: true }).colors[name === "tint" ? 0 : 3]).toBe(0);
  });
});

describe.each(Object.entries(MARKS))("%s", (_, mark) => {
  test.each(["x", "scaleX"])("finds the write to %s of the node that outgrew the scene", (name) => {
    const scene = new Scene();
    scene.createNodes(scene.capacity);
    let index;
    scene.views[name][(index = scene.createNodes(1))] = name === "x" ? 5 : 0;
    scene.views[name][scene.createNodes(1)] = 6;
    expectStale(() => mark(scene, index));
  });

  test("finds a write far past the old view's end", () => {
    const scene = new Scene();
    scene.createNode({ x: 1 });
    const { x } = scene.views;
    scene.createNodes(5000);
    x[4000] = 5;
    const { port1 } = new MessageChannel();
    const publisher = new FramePublisher(scene, port1);
    publisher.publish();
    publisher.close();
    port1.close();
    expectStale(() => mark(scene, 4000));
  });

  test("finds a write of the value that the old view had", () => {
    const scene = new Scene();
    const node = scene.createNode();
    const { x } = scene.views;
    scene.createNodes(5000);
    node.x = 7;
    x[1] = 0;
    expectStale(() => mark(scene, 1));
  });

  test("finds a write through the old object, whose view is taken after the growth", () => {
    for (const index of [1, 4000]) {
      const scene = new Scene({ space: "3d" });
      const { views } = scene;
      scene.createNodes(5000);
      views.z[index] = 5;
      expectStale(() => mark(scene, index));
    }
  });

  test("finds a write after fromSnapshot, and after reserve with a capacity", () => {
    for (const options of [undefined, { capacity: 2000 }]) {
      const scene = Scene.fromSnapshot(saveOf(2000), options);
      const { x } = scene.views;
      if (options) scene.reserve(9000);
      scene.spawn(5000);
      x[1] = 5;
      expectStale(() => mark(scene, 1));
    }
  });

  test.each(["afresh", "onGrow", "capacity"])("never alarms a program that goes by %s", (way) => {
    let followed;
    const scene = new Scene({
      ...(way === "capacity" && { capacity: 10 }),
      ...(way === "onGrow" && { onGrow: (views) => (followed = views) }),
    });
    followed = scene.views;
    for (let frame = 1; frame <= 30; frame++) {
      if (way === "capacity") {
        scene.reserve(700 * frame);
        followed = scene.views;
      }
      const first = scene.createNodes(700);
      const { x, y, alpha } = way === "afresh" ? scene.views : followed;
      x[first] = y[1] = frame;
      alpha[first] = 0.5;
      scene.markDirty(1);
      mark(scene, first);
      scene.update();
      scene.pack({ colors: true });
      expect([scene.node(first).x, scene.node(1).getWorldPosition().y]).toEqual([frame, frame]);
    }
    expect(scene.validate()).toEqual([]);
  });

  test("never alarms a program that only reads matrices", () => {
    const scene = new Scene();
    const { world } = scene.views;
    scene.createNodes(5000);
    mark(scene, 4000);
    expect([scene.pack().count, world.length]).toEqual([0, 6 * 1024]);
  });
});

test.each(["update", "pack", "snapshot"])(
  "%s finds a new node's write, which has no mark",
  (call) => {
    const scene = new Scene();
    scene.createNodes(scene.capacity);
    scene.views.x[scene.createNodes(1)] = 5;
    expectStale(() => scene[call]());
  },
);

test("old inputs and colours may be read, and setters carry on", () => {
  const scene = new Scene();
  const node = scene.createNode({ x: 3, width: 1, height: 1 });
  const { x, alpha } = scene.views;
  for (let i = 0; i < 5; i++) scene.spawn(1000, { x: x[1], alpha: alpha[1] });
  node.set({ x: 4, alpha: 0 });
  expect([scene.update(), scene.node(5000).x, x[1]]).toEqual([5001, 3, 3]);
  expect([scene.pack({ colors: true }).colors[3], scene.validate()]).toEqual([0, []]);
});

test("a loop that writes, then spawns, then marks everything is not alarmed", () => {
  const scene = new Scene();
  scene.createNodes(scene.capacity);
  for (let frame = 1; frame <= 1500; frame++) {
    scene.views.x[1] = frame;
    scene.spawn(1);
    scene.markAllDirty();
  }
  expect(scene.node(1).getWorldPosition().x).toBe(1500);
});

test("columns of every type have room for every slot, each its own", () => {
  const scene = new Scene();
  const types = [Uint8Array, Float64Array, Int16Array, Float32Array, Uint8Array, Int32Array];
  const columns = types.map((type, i) => scene.column(`c${i}`, type).values);
  columns.forEach((values, i) => (values[0] = values[4_000_000] = i + 1));
  expect(columns.map((values) => [values[0], values[4_000_000]])).toEqual(
    types.map((_, i) => [i + 1, i + 1]),
  );
  expect(new Scene({ capacity: 9 }).column("hp", Uint8Array).values).toHaveLength(10);
});

test("a column that fromSnapshot makes is never replaced either", () => {
  const scene = Scene.fromSnapshot(saveOf(10));
  const hp = scene.column("hp", Float32Array).values;
  const last = scene.spawn(5000, { columns: { hp: 7 } }).at(-1);
  expect([hp[1], hp[last]]).toEqual([3, 7]);
});

test("the columns of scenes that come and go do not become resident", () => {
  const before = process.memoryUsage().rss;
  const kept = [];
  for (let i = 0; i < 60; i++) {
    const scene = new Scene();
    for (const name of "abc") kept.push(scene.column(name, Float32Array).values);
    if (i === 10 || i === 30) {
      kept.splice(0, kept.length - 3);
      gc();
    }
  }
  // One column is 16 MB, and 90 are still held.
  expect(process.memoryUsage().rss - before).toBeLessThan(100e6);
});
