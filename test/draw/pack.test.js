import { describe, expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { CONVENTIONS, IDENTITY, KINDS } from "../support/reference.js";

const SPRITE = { width: 10, height: 10 };
const NEAR = { x: -50, y: -50, width: 100, height: 100 };

describe.each(CONVENTIONS)("under %s", (convention) => {
  test("globalZIndex interleaves the limbs of different branches, and is not inherited", () => {
    const scene = new Scene({ convention });
    const skeleton = new Prefab([
      {},
      { ...SPRITE, name: "far arm", globalZIndex: -2 },
      { ...SPRITE, name: "far hand", parent: 1, globalZIndex: 2 },
      { ...SPRITE, name: "ring", parent: 2 },
      { ...SPRITE, name: "torso", globalZIndex: -1 },
      { ...SPRITE, name: "head", parent: 4, globalZIndex: 1 },
      { ...SPRITE, name: "belt", parent: 4 },
    ]);
    scene.instantiate(skeleton, 1);
    const names = (indices) => Array.from(indices, (index) => scene.node(index).name);
    const slots = ["far arm", "torso", "ring", "belt", "head", "far hand"];
    expect(names(scene.pack().indices)).toEqual(slots);
    expect(names(scene.queryRect(NEAR))).toEqual(slots);
    expect(names(scene.drawOrder()).filter(Boolean)).toEqual(slots);
    expect(scene.pick({ x: 1, y: 1 }).name).toBe("far hand");
  });

  test("of coplanar quads, a ray hits the topmost, also at a slant", () => {
    const random = seeded(2);
    for (const turn of range(0, 40)) {
      const scene = new Scene({ convention, space: "3d", capacity: 9 });
      const parent = scene.createNode({ x: 30, z: -70, rotationX: 1.7 * turn, rotationY: turn });
      const cards = range(0, 8).map(() =>
        scene.createNode({
          ...{ parent, x: random(), y: random(), angle: 360 * random(), zIndex: random() },
          ...{ width: 90 + random(), height: 90, anchorX: 0.5, anchorY: 0.5 },
        }),
      );
      const asked = [];
      const filter = (node) => void asked.push(node.index);
      scene.raycast({ x: 0, y: 0, z: 0 }, { x: 3, y: 0.1, z: -7 }, { filter });
      expect(asked).toEqual(cards.sort((a, b) => b.zIndex - a.zIndex).map(({ index }) => index));
      scene.dispose();
    }
  });
});

describe.each(KINDS)("$convention in $space", (kind) => {
  test("a subtree out of view is not computed, and is right when it comes back", () => {
    const scene = new Scene(kind);
    const layer = scene.createNode();
    const prefab = new Prefab([{ cullRadius: 20 }, { x: 3 }, { ...SPRITE, parent: 1, x: 2 }]);
    const tops = scene.instantiate(prefab, 500, { parent: layer });
    scene.setEach(tops, { x: Array.from(tops, (_, i) => 1000 * i) });
    scene.update();
    const hand = tops[7] + 2;
    const size = kind.space === "3d" ? 16 : 6;
    const storedY = () => scene.views.world[size * hand + (size === 6 ? 5 : 13)];

    for (const y of [1, 2, 3]) {
      layer.y = y;
      expect([...scene.pack({ cull: NEAR }).indices]).toEqual([tops[0] + 2]);
    }
    expect(storedY()).toBe(0);
    expect([...scene.pack({ cull: { ...NEAR, x: 6950 } }).indices]).toEqual([hand]);
    expect(storedY()).toBe(3);
    expect(scene.update()).toBe(1501);
  });

  test("only a culled pack heeds a radius that is too small", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ x: 500, cullRadius: 1 });
    const stray = scene.createNode({ ...SPRITE, parent, x: -500 });
    expect([scene.pack({ cull: NEAR }).count, scene.pack().count]).toEqual([0, 1]);
    expect([scene.pick({ x: 1, y: 1 }), ...scene.queryRect(NEAR)]).toEqual([stray, stray.index]);
  });

  test("a chain of 2,000 radii is culled link by link", () => {
    const scene = new Scene(kind);
    const first = scene.createNodes(2000, { ...SPRITE, x: 1, cullRadius: 10.5, parent: null });
    // Each parent comes after its child, which is the worst order for a sweep.
    for (const i of range(0, 2000)) scene.reparent(first + i, i < 1999 ? first + i + 1 : 0);
    scene.setNodes(first, 2000, { anchorX: 0, anchorY: 0 });
    for (const y of [1, 2]) {
      scene.root.y = y;
      expect(scene.pack({ cull: NEAR }).count).toBe(50);
      expect(scene.inView(NEAR)).toHaveLength(60);
    }
  });

  test("odd views, radii and values give finite quads", () => {
    const scene = new Scene(kind);
    const random = seeded(4);
    const odd = () => [0, 0, 1, -1, 1e-40, 3e38, -3e38][Math.floor(7 * random())];
    const layer = scene.createNode({ childOrder: "y-ascending" });
    for (let i = 0; i < 300; i++) {
      const props = { x: odd(), scaleX: odd(), cullRadius: Math.abs(odd()), alpha: odd() };
      const parent = i % 3 ? layer : scene.node(i);
      const { index } = scene.createNode({ ...SPRITE, ...props, parent });
      if (i % 7 === 6) scene.views[["x", "y", "alpha", "width"][i % 4]][index] = odd() / 0;
    }
    let count = 0;
    for (let i = 0; i < 300; i++) {
      const rect = { x: odd(), y: odd(), width: odd(), height: odd() };
      const view = i % 3 ? IDENTITY.map(i % 10 === 1 ? () => 0 : odd) : rect;
      scene.markAllDirty();
      const { indices, matrices } = scene.pack({ cull: view, colors: true });
      expect(matrices.every(Number.isFinite)).toBe(true);
      expect(new Set(indices).size).toBe(indices.length);
      expect(scene.inView(view).every((index) => scene.node(index).cullRadius > 0)).toBe(true);
      if (kind.space === "3d") {
        const hit = scene.raycast({ x: odd(), y: odd(), z: 5 }, { x: odd(), y: odd(), z: -1 });
        expect(hit?.distance ?? 0).toBeLessThan(Infinity);
      }
      count += indices.length;
    }
    expect(count).toBeGreaterThan(1000);
  });
});

test("a far plane at infinity keeps what is far", () => {
  const scene = new Scene({ space: "3d" });
  for (const z of [-1e9, -5, -0.5, 5]) scene.createNode({ ...SPRITE, z, cullRadius: 0.1 });
  const view = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -2, 0];
  expect([...scene.pack({ cull: view }).indices, ...scene.inView(view)]).toEqual([1, 2, 1, 2]);
});

test("columns come in packed order and in their own types, and colours are clamped", () => {
  const scene = new Scene();
  const [frame, hp] = [scene.column("frame", Uint8Array), scene.column("hp", Float64Array)];
  for (const i of [1, 2]) {
    const color = { alpha: [2, -1][i - 1], tint: 0x010203 * i };
    scene.createNode({ ...SPRITE, ...color, zIndex: -i, columns: { frame: i, hp: i / 10 } });
  }
  const { colors, columns } = scene.pack({ colors: true, columns: [hp, frame] });
  expect(columns).toEqual([Float64Array.of(0.2, 0.1), Uint8Array.of(2, 1)]);
  expect(colors).toEqual(Uint8Array.of(2, 4, 6, 0, 1, 2, 3, 255));
  expect(scene.pack({ columns: [hp] }).columns).toEqual([Float64Array.of(0.2, 0.1)]);
  expect(scene.pack({ columns: [frame] }).columns).toEqual([Uint8Array.of(2, 1)]);
  const options = { colors: true, columns: [frame, hp], reuse: true };
  expect(scene.pack(options)).toBe(scene.pack(options));
  expect(Object.keys(scene.pack())).toEqual(["count", "indices", "matrices"]);
});

test.each(["2d", "3d"])(
  "in %s a pack is the caller's, and only a reusing one ends a loan",
  (space) => {
    const scene = new Scene({ space });
    const frame = scene.column("frame", Uint8Array);
    const [first, second] = [1, 2].map((n) => {
      const under = scene.createNode({ x: n, tint: n });
      scene.spawn(3, { ...SPRITE, parent: under, columns: { frame: n } });
      return { under, colors: true, columns: [frame] };
    });
    const own = scene.pack(first);
    const copy = structuredClone(own);
    const lent = scene.pack({ ...first, reuse: true });
    expect(scene.pack(second)).not.toEqual(copy);
    scene._packer("draw")(second);
    scene.queryRect(NEAR);
    scene.drawOrder();
    scene.pick({ x: 1, y: 1 });
    expect(lent).toEqual(copy);
    expect(scene.pack({ ...second, reuse: true })).toBe(lent);
    expect(own).toEqual(copy);
    expect(own.matrices.buffer.byteLength).toBe(own.matrices.byteLength);
  },
);

test("bad views, radii, rays and options are refused", () => {
  const scene = new Scene({ space: "3d" });
  const other = new Scene();
  const [origin, down] = [0, -1].map((z) => ({ x: 0, y: 0, z }));
  const views = [scene.root, null, 5, {}, [], IDENTITY.slice(1), { ...NEAR, x: NaN }];
  for (const bad of [NaN, Infinity, "1"]) views.push(IDENTITY.with(5, bad));
  for (const action of [
    ...views.flatMap((view) => [() => scene.pack({ cull: view }), () => scene.inView(view)]),
    ...[NaN, Infinity, -1].map((cullRadius) => () => scene.createNode({ cullRadius })),
    ...[NaN, -1].map((maxDistance) => () => scene.raycast(origin, down, { maxDistance })),
    () => scene.raycast(origin, origin),
    () => scene.raycast(origin, { ...down, x: NaN }),
    () => scene.pack({ under: 0 }),
    () => scene.pack({ colors: 1 }),
    () => scene.pack({ reuse: 1 }),
    () => scene.pack({ columns: [other.column("hp", Uint8Array)] }),
    () => scene.pack({ columns: new Array(1) }),
    () => scene.inView(NEAR, { out: [] }),
  ])
    expectRefusal("INVALID_ARGUMENT", action);
  expectRefusal("NEEDS_3D", () => other.raycast(origin, down));
  const gone = scene.createNode();
  gone.destroy();
  expectRefusal("DESTROYED", () => scene.pack({ under: gone }));
  expectRefusal("DESTROYED", () => scene.inView(NEAR, { under: gone }));
});

test("a ray's direction may have any length", () => {
  const scene = new Scene({ space: "3d" });
  const node = scene.createNode({ ...SPRITE, z: -4 });
  for (const z of [-1e-200, -1, -1e30]) {
    const hit = scene.raycast({ x: 1, y: 2, z: 0 }, { x: 0, y: 0, z }, { maxDistance: 4 });
    expect(hit).toEqual({ node, distance: 4, point: { x: 1, y: 2, z: -4 } });
  }
});
