// Edits that have to leave a glide between two ticks whole, or end all of it.

import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { KINDS, QUATERNION_KINDS } from "../support/reference.js";

const interpolated = true;
const keepWorld = { keepWorld: true };

function shown(node, read = () => node.getWorldPosition().x, fractions = [0, 0.5, 1]) {
  return fractions.map((fraction) => (node.scene.setTickFraction(fraction), read()));
}

/** Within the tick, and after it at these fractions. */
const MOMENTS = [undefined, 0, 0.1, 1];
const reach = (scene, moment) => moment === undefined || scene.setTickFraction(moment);

describe.each([...KINDS, ...QUATERNION_KINDS])("%j", (kind) => {
  const is3d = kind.space === "3d";

  test.each(MOMENTS)("a still coin that joins a moving cart stays still (at %s)", (moment) => {
    const scene = new Scene(kind);
    const [cart, coin] = [0, 100].map((x) => scene.createNode({ x, interpolated }));
    scene.beginTick();
    cart.x = 30;
    reach(scene, moment);
    coin.setParent(cart, keepWorld);
    expect([coin.x, ...shown(coin)]).toEqual([70, 100, 100, 100]);
    scene.beginTick();
    cart.x = 40;
    expect(shown(coin)).toEqual([100, 105, 110]);
  });

  test.each(MOMENTS)(
    "a coin that is not interpolated does too, for that tick (at %s)",
    (moment) => {
      const scene = new Scene(kind);
      const cart = scene.createNode({ interpolated });
      // In a group of slots that has no interpolated node.
      const coin = scene.node(scene.createNodes(200, { x: 100 }) + 199);
      scene.beginTick();
      cart.x = 30;
      reach(scene, moment);
      coin.setParent(cart, keepWorld);
      scene.restore(scene.snapshot());
      expect([coin.interpolated, coin.x, ...shown(coin)]).toEqual([false, 70, 100, 100, 100]);
      scene.beginTick();
      coin.x = 0;
      expect(shown(coin)).toEqual([30, 30, 30]);
    },
  );

  test.each(MOMENTS)("keepWorld never rewinds the game (at %s)", (moment) => {
    const scene = new Scene(kind);
    const [parent, node] = [scene.createNode(), scene.createNode({ interpolated })];
    scene.beginTick();
    node.x = 10;
    reach(scene, moment);
    node.setParent(parent, keepWorld).setParent(parent, keepWorld);
    expect([node.x, ...shown(node)]).toEqual([10, 0, 5, 10]);
  });

  test("keepWorld keeps both world matrices among turning parents, and disturbs no other", () => {
    const random = seeded(7);
    const any = (size) => size * (2 * random() - 1);
    const pose = () => ({
      x: any(50),
      y: any(50),
      angle: any(80),
      ...(is3d && { z: any(50), rotationY: any(40) }),
    });
    const evenly = (scale) => ({ scaleX: scale, scaleY: scale, ...(is3d && { scaleZ: scale }) });
    for (const round of range(0, 40)) {
      const scene = new Scene(kind);
      const add = (parent, props) =>
        scene.createNode({ parent, ...pose(), interpolated, ...props });
      const [from, to] = [add(add(0)), add(add(0), { inheritScale: round % 3 > 0 })];
      const skews = !is3d && round % 2 && { skewX: 10, skewY: -20, scaleX: -1.5 };
      const node = add(from, { width: 9, height: 4, anchorX: 0.3, ...skews });
      const all = [from.parent, from, to.parent, to, node, add(node)];
      scene.beginTick();
      for (const each of all) each.set(pose());
      for (const each of [from.parent, to]) each.set(evenly(1 + random()));
      const read = () => all.flatMap((each) => [...each.getWorldMatrix()]);
      const before = shown(node, read, [0, 1]);
      scene.setTickFraction(random());
      scene.update();
      const others = read().slice(0, 64);
      node.setParent(to, keepWorld);
      expect([read().slice(0, 64), scene.update(), scene.validate()]).toEqual([others, 2, []]);
      shown(node, read, [0, 1]).forEach((after, k) => expectClose(after, before[k], 2e-3));
    }
  });

  test("a parent that had no size a tick ago can be joined", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ scaleX: 0, interpolated });
    const node = scene.createNode({ x: 8, interpolated });
    scene.beginTick();
    parent.scaleX = 2;
    scene.setTickFraction(0);
    node.setParent(parent, keepWorld);
    expect(shown(node)).toEqual([0, 4, 8]);
  });

  test.each([
    ["teleport", (node) => node.teleport()],
    [
      "teleportEach",
      (node) => node.scene.teleportEach([node.index + 1, -1, node.index, node.index]),
    ],
  ])("%s covers descendants, and no others", (_, teleport) => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ interpolated });
    const child = scene.createNode({ parent: scene.createNode({ parent }), x: 60, interpolated });
    const [late, other] = [parent, 0].map((above) =>
      scene.createNode({ parent: above, x: 60, interpolated }),
    );
    scene.beginTick();
    parent.x = 1000;
    child.x = late.x = other.x = 0;
    scene.setTickFraction(0);
    scene.update();
    teleport(parent);
    expect([child, late, other].map((node) => node.getWorldPosition().x)).toEqual([1000, 1000, 60]);
  });

  test.each([
    ["shift", (node) => node.shift({ x: -1000 })],
    ["shiftEach", (node) => node.scene.shiftEach([-1, node.index], { x: [NaN, -1000] })],
  ])("a wrap around the screen by %s keeps its glide", (_, wrap) => {
    const node = new Scene(kind).createNode({ x: 995, y: 3, interpolated });
    node.scene.beginTick();
    wrap(node);
    node.x += 10;
    expect([node.y, ...shown(node)]).toEqual([3, -5, 0, 5]);
  });

  test.runIf(is3d)("a z that setWorldPosition leaves out keeps its value in both poses", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ interpolated });
    const node = scene.createNode({ parent, interpolated });
    scene.beginTick();
    parent.z = 100;
    node.z = 10;
    scene.setTickFraction(0.25);
    node.setWorldPosition(3, 4);
    expect(shown(node, () => Object.values(node.getWorldPosition()))).toEqual(
      [0, 55, 110].map((z) => [3, 4, z]),
    );
  });

  test.runIf(is3d)("the turns that setWorldAngle leaves out keep theirs", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({ rotationX: 10, interpolated });
    scene.beginTick();
    node.rotationX = 50;
    scene.setTickFraction(0.25);
    node.setWorldAngle(30);
    shown(node, () => node.getWorldMatrix(), [0, 1]).forEach((matrix, k) => {
      const twin = scene.createNode({ rotationX: [10, 50][k], angle: 30 });
      expectClose(matrix, twin.getWorldMatrix());
    });
  });
});

test("shiftEach takes a number, an array or a Column, and adds for each entry", () => {
  const scene = new Scene({ space: "3d" });
  const speed = scene.column("speed", Int8Array);
  const [a, b] = scene.spawn(2, { x: 1, columns: { speed: -4 } });
  scene.update();
  scene.shiftEach([a, 9, a], { x: 2, y: Float32Array.of(1, NaN, 5), z: speed });
  expect([a, b].map((index) => scene.node(index).getWorldPosition())).toEqual([
    { x: 5, y: 6, z: -8 },
    { x: 1, y: 0, z: 0 },
  ]);
  expect(scene.update()).toBe(1);
});

test("shiftEach takes a list that is longer than the scene", () => {
  const scene = new Scene({ capacity: 2 });
  const nodes = [scene.createNode(), scene.createNode()];
  const list = range(0, 1000).map((i) => 1 + (i % 2));
  scene.shiftEach(list, { x: range(0, 1000), y: 1 });
  expect(nodes.flatMap(({ x, y }) => [x, y])).toEqual([249_500, 500, 250_000, 500]);
});

test("a bad shift changes nothing", () => {
  const scene = new Scene();
  const node = scene.createNode({ x: 3e38 });
  const before = scene.snapshot();
  for (const offset of [
    undefined,
    5,
    [1, 2],
    { X: 1 },
    { x: 3e38 },
    { x: 1, y: NaN },
    { y: null },
  ]) {
    expectRefusal("INVALID_ARGUMENT", () => node.shift(offset));
    expectRefusal("INVALID_ARGUMENT", () => scene.shiftEach([0, 1], offset));
  }
  for (const y of [[1], [1, Infinity]])
    expectRefusal("INVALID_ARGUMENT", () => scene.shiftEach([0, 1], { x: 1, y }));
  expectRefusal("NEEDS_3D", () => node.shift({ x: 1, z: 1 }));
  expectRefusal("NEEDS_3D", () => scene.shiftEach([0, 1], { x: 1, z: [0, 1] }));
  expectSameBytes(scene.snapshot(), before);
});

test("with a floating origin, a walk 10,000 km out is as smooth as its first metre", () => {
  const scene = new Scene();
  const hero = scene.createNode({ interpolated });
  const hand = scene.createNode({ parent: hero, x: 0.01 });
  const post = scene.createNode({ x: 1e7 });
  let origin = 0;
  function tick(step) {
    scene.beginTick();
    hero.x += step;
    if (hero.x < 1024) return;
    origin += 1024;
    scene.shiftEach(scene.childrenOf(scene.root), { x: -1024 });
  }
  for (let metres = 0; metres < 1e7; metres += 500) tick(500);
  expect([origin + hero.x, post.x - hero.x]).toEqual([1e7, 0]);
  // Far enough to cross the next shift. Unshifted, float32 would round every step away.
  for (const step of range(0, 13_000)) {
    tick(1 / 32);
    const seen = shown(hand, () => hand.getWorldPosition().x - post.getWorldPosition().x);
    expectClose(
      seen,
      [0, 0.5, 1].map((share) => (step + share) / 32 + 0.01),
      1e-4,
    );
  }
  expect(origin).toBeGreaterThan(1e7);
});
