import { describe, expect, test } from "vitest";
import { Scene, SpatialIndex } from "worldmatrix";
import { range, seeded } from "../support/random.js";

const ORIGIN = { x: 0, y: 0 };
const RIGHT = { x: 1, y: 0 };
const REUSE = { reuse: true };
const refused = (code = "INVALID_ARGUMENT") => expect.objectContaining({ code });
const pairsOf = ({ nodes, hits }) => Array.from(nodes, (node, i) => [node, hits[i]]);
const sorted = (pairs) => pairs.sort((a, b) => a[0] - b[0] || a[1] - b[1]);

const QUERIES = [
  (index) => index.within(ORIGIN),
  (index) => index.nearest(ORIGIN),
  (index) => index.raycast(ORIGIN, RIGHT),
  (index) => index.overlaps([1]),
  (index) => index.nearestEach([1]),
  (index) => index.sweepEach([1], RIGHT),
];

/** Nodes 1 to `count`, each at an x of ten times its index. */
function row(count, options) {
  const scene = new Scene(options);
  const nodes = range(0, count).map((i) => scene.createNode({ x: 10 * (i + 1) }).index);
  return { scene, nodes, index: new SpatialIndex(scene) };
}

/** Every query agrees that these are the indexed nodes. */
function expectContents(scene, index, expected) {
  const probe = scene.createNode();
  expect([...index.within(ORIGIN, 1e6)]).toEqual(expected);
  expect(index.nearest(ORIGIN)).toBe(expected[0] ?? -1);
  expect([...index.nearestEach([probe.index])]).toEqual([expected[0] ?? -1]);
  expect(index.raycast(ORIGIN, RIGHT)?.index).toBe(expected[0]);
  for (const list of [[probe.index], [probe.index, ...Array(9).fill(-1)]])
    expect([...index.overlaps(list, 1e6).hits.slice().sort()]).toEqual(expected);
  for (const list of [[probe.index], Array(9).fill(probe.index)])
    expect(index.sweepEach(list, { x: 1e6 }).hits[0]).toBe(expected[0] ?? -1);
  probe.destroy();
}

describe("what is indexed", () => {
  test("nothing before build, or after a build of nothing", () => {
    const { scene, nodes, index } = row(3);
    expectContents(scene, index, []);
    index.build(nodes);
    expectContents(scene, index, nodes);
    index.build([]);
    expectContents(scene, index, []);
  });

  test("hidden nodes, but not free slots, −1 or positions that are not finite", () => {
    const { scene, nodes, index } = row(6);
    scene.node(1).visible = false;
    scene.node(2).destroy();
    scene.views.x[3] = NaN;
    scene.views.y[4] = Infinity;
    scene.markAllDirty();
    index.build([-1, ...nodes, 900], [NaN, 1, -1, 1, 1, 1, 1, Infinity]);
    expectContents(scene, index, [1, 5, 6]);
    expect(index.overlaps([2, 3, 4, -1, 900], 1e6).count).toBe(0);
    expect([...index.nearestEach([2, 3, 4, -1, 5])]).toEqual([-1, -1, -1, -1, 6]);
  });

  test("not a destroyed node, nor the node that takes its slot", () => {
    const { scene, nodes, index } = row(4);
    index.build(nodes);
    expectContents(scene, index, nodes);
    scene.despawn([1, 3]);
    expect(scene.createNode({ x: 10 }).index).toBe(1);
    expectContents(scene, index, [2, 4]);
  });

  test("after a restore, every query is refused until the next build", () => {
    const { scene, nodes, index } = row(2);
    const saved = scene.snapshot();
    index.build(scene.spawn(1, { x: 99 }));
    scene.restore(saved);
    // This has the handle of the indexed node.
    scene.spawn(1, { x: -500 });
    for (const ask of QUERIES) expect(() => ask(index)).toThrow(/restored.*build\(\)/);
    index.build(nodes);
    expectContents(scene, index, nodes);
  });

  test("the positions at build, through moves and growth, in each of two indexes", () => {
    const { scene, nodes, index } = row(4);
    const other = new SpatialIndex(scene);
    index.build(nodes);
    scene.node(1).x = 500;
    other.build([1, 2]);
    scene.spawn(5000, { width: 1, height: 1 });
    scene.pack();
    expectContents(scene, index, nodes);
    expect([index.nearest({ x: 500, y: 0 }), other.nearest({ x: 500, y: 0 })]).toEqual([4, 1]);
    expect(pairsOf(index.overlaps([1, 1, 1, 1, 1], 460))).toEqual(Array(5).fill([1, 4]));
  });

  test("a repeated node once, with its largest radius", () => {
    const { index } = row(2);
    index.build([1, 2, 1, 1], [1, 1, 10, 2]);
    expect([...index.within(ORIGIN)]).toEqual([1]);
    expect([...index.within(ORIGIN, 50)]).toEqual([1, 2]);
  });

  test.each([4, 9, 2048, 2052])("a repeat, or a dead node, after %i that ascend", (count) => {
    const { scene, nodes, index } = row(count + 4);
    const head = nodes.slice(0, count);
    const radii = [...head.map((node) => (node === 2 ? 20 : 0)), 10 * count, 0, 0, 0];
    index.build([...head, ...nodes.slice(count - 1, count + 3)], radii);
    expect([...index.within(ORIGIN)]).toEqual([2, count]);
    expect([...index.within(ORIGIN, 1e6)]).toEqual(nodes.slice(0, -1));
    scene.despawn([count + 4]);
    index.build(nodes);
    scene.createNode();
    expect([...index.within(ORIGIN, 1e6)]).toEqual(nodes.slice(0, -1));
  });

  test("no slot that has never been used", () => {
    const { scene, index } = row(4, { capacity: 64 });
    index.build(range(1, 64));
    expectContents(scene, index, [1, 2, 3, 4]);
  });

  test("radii from a Column", () => {
    const { scene, index } = row(3);
    const size = scene.column("size", Uint8Array);
    size.values[3] = 10;
    index.build([3, 1], size);
    expect(pairsOf(index.overlaps([2, 3], size))).toEqual([[2, 3]]);
  });
});

describe.each([{}, { convention: "cocos2d-x" }, { space: "3d" }])("in %o", (options) => {
  test("positions are the displayed ones, under parents that have not been updated", () => {
    const random = seeded(3);
    const scene = new Scene(options);
    const pose = () => ({
      x: 900 * random(),
      y: 900 * random(),
      angle: 360 * random(),
      scaleX: 0.5 + random(),
      ...(options.space && { z: 900 * random(), rotationX: 90 * random() }),
    });
    const nodes = [scene.createNode({ width: 30 })];
    for (let i = 1; i < 200; i++) {
      const traits = { interpolated: i % 50 < 30, inheritRotation: i % 23 > 0, width: 30 };
      nodes.push(scene.createNode({ parent: nodes[i >> 5], ...pose(), ...traits }));
    }
    scene.update();
    scene.beginTick();
    for (const node of nodes) node.set(pose());
    scene.setTickFraction(0.3);
    const index = new SpatialIndex(scene);
    index.build(nodes.map((node) => node.index));
    for (const node of nodes)
      expect([...index.within(node.getWorldPosition(), 0.01)]).toEqual([node.index]);
    expect(scene.update()).toBe(200);
  });

  test("a list longer than the scene gives the same pairs, in order, at any capacity", () => {
    const list = Int32Array.from({ length: 20_000 }, (_, i) => 1 + (i % 50));
    const radii = Float32Array.from(list, (node) => (node === 7 ? 1000 : 5));
    const [small, large] = [50, 30_000].map((capacity) => {
      const { index } = row(50, { ...options, capacity });
      index.build(list, 5);
      expect(index.nearestEach(list).join()).toBe(list.map((node) => node - 1 || 2).join());
      const { hits } = index.sweepEach(list, { x: list.map((node) => (node % 2 ? 9 : -9)) });
      expect(hits.join()).toBe(list.map((node) => (node % 2 ? node + 1 : node - 1)).join());
      return index.overlaps(list, radii);
    });
    expect(small.count).toBe(400 * (2 * 49 - 2 + 49));
    expect(small.nodes.join() + small.hits.join()).toBe(large.nodes.join() + large.hits.join());
  });

  // At this count the grid's table is at its largest for each node.
  test("a full scene has room for every node against every other", () => {
    const count = 87_382;
    const { nodes, index } = row(count, { ...options, capacity: count });
    index.build(
      nodes,
      nodes.map(() => 1),
    );
    const list = [...nodes, ...Array(4000).fill(-1)].reverse();
    const radii = list.map((node) => (node % 40_000 === 0 ? 1e7 : 9));
    expect(index.overlaps(list, radii).count).toBe(2 * (count - 1) - 4 + 2 * (count - 1));
    expect(index.nearest({ x: 1e7, y: 0 })).toBe(count);
  });
});

describe("results", () => {
  test("a line whose coordinates differ greatly is answered", () => {
    const scene = new Scene();
    const nodes = range(0, 3000).map((i) => scene.createNode({ x: 1e9, y: i }).index);
    const index = new SpatialIndex(scene);
    index.build(nodes, 0.5);
    const expected = nodes.flatMap((a) => [a - 1, a + 1].map((b) => [a, b])).slice(1, -1);
    expect(sorted(pairsOf(index.overlaps(nodes, 0.5)))).toEqual(expected);
  });

  test("nearestEach answers a long list, of which some are near the indexed nodes and most are far", () => {
    const { scene, nodes, index } = row(1000);
    const seekers = scene.spawn(9000).slice();
    const x = Array.from(seekers, (_, i) => 10 * (1 + (i % 1000)) + 4);
    scene.setEach(seekers, { x, y: x.map((_, i) => (i < 3000 && i % 7 ? 3 : 1e5)) });
    index.build(nodes);
    expect(index.nearestEach(seekers).join()).toBe(x.map((each) => (each - 4) / 10).join());
    expect(index.nearestEach(seekers, 5).filter((node) => node > 0)).toHaveLength(3000 - 429);
  });

  test("16,000,000 pairs are given, and one more is refused", () => {
    const scene = new Scene();
    const [targets, seekers] = [0, 1].map(() => [...scene.spawn(4000)]);
    const [last, far] = scene.spawn(2, { x: 9 });
    const index = new SpatialIndex(scene);
    index.build([...targets, last]);
    expect(index.overlaps(seekers).count).toBe(16_000_000);
    expect(() => index.overlaps([...seekers, far])).toThrow(refused("CAPACITY"));
    expect(pairsOf(index.overlaps([far]))).toEqual([[far, last]]);
  });

  test("a result may be the next call's list", () => {
    const { nodes, index } = row(100, { capacity: 100 });
    index.build(nodes);
    const expected = pairsOf(index.overlaps(index.overlaps(nodes, 1e6).hits.slice(), 10));
    const { hits } = index.overlaps(nodes, 1e6, REUSE);
    expect(pairsOf(index.overlaps(hits, 10, REUSE)).join()).toBe(expected.join());
  });

  test("pairs are the caller's, and lent ones last until the next reusing call", () => {
    const { nodes, index } = row(3);
    index.build(nodes);
    const kept = index.overlaps([1], 10);
    const lent = index.overlaps([3], 10, REUSE);
    index.overlaps([2], 10);
    expect([...pairsOf(kept), ...pairsOf(lent)].join(" ")).toBe("1,2 3,2");
    expect(index.overlaps([2], 10, REUSE).hits.buffer).toBe(lent.hits.buffer);
  });

  test("`out` takes a result, and other methods leave it alone", () => {
    const { nodes, index } = row(3);
    index.build(nodes);
    const [near, next] = [new Uint32Array(4), new Int32Array(4)];
    expect(index.within(ORIGIN, 20, near)).toHaveLength(2);
    expect(index.nearestEach(nodes, 10, next)).toHaveLength(3);
    expect([...near, ...next]).toEqual([1, 2, 0, 0, 2, 1, 2, 0]);
    const kept = index.within(ORIGIN, 10);
    index.overlaps([3], 10);
    index.build([]);
    expect([...kept]).toEqual([1]);
  });

  test.each([0, 9])("a sweep gives the share of its motion, beside %i skipped entries", (more) => {
    const { scene, nodes, index } = row(2);
    const [shot, dead] = scene.spawn(2);
    scene.despawn([dead]);
    index.build(nodes, 3);
    const sweep = (node, motion, radius) => {
      const { hits, shares } = index.sweepEach([node, ...Array(more).fill(-1)], motion, radius);
      expect([...shares.subarray(1)]).toEqual(Array(more).fill(NaN));
      return [hits[0], shares[0]];
    };
    expect(sweep(shot, { x: 28 })).toEqual([1, 0.25]);
    expect(sweep(shot, { x: 20 }, 2)).toEqual([1, 0.25]);
    expect(sweep(shot, { x: 7 })).toEqual([1, 1]);
    expect(sweep(shot, { x: 6.9 })).toEqual([-1, 1]);
    expect(sweep(shot, { x: -28 })).toEqual([-1, 1]);
    expect(sweep(shot, {}, 7)).toEqual([1, 0]);
    expect(sweep(1, { x: 14 })).toEqual([2, 0.5]);
    expect(sweep(dead, { x: 28 })).toEqual([-1, NaN]);
  });

  test("a sweep takes Columns, and its result is the caller's unless it is lent", () => {
    const { scene, nodes, index } = row(3);
    const speed = scene.column("speed", Int8Array);
    speed.values.set([0, 20, -20, 20]);
    index.build(nodes);
    const kept = index.sweepEach(nodes, { x: speed });
    const lent = index.sweepEach(nodes, { x: -10 }, 0, REUSE);
    index.sweepEach(nodes, {});
    expect([...kept.hits, ...kept.shares, ...lent.hits]).toEqual([2, 1, -1, 0.5, 0.5, 1, -1, 1, 2]);
    expect(index.sweepEach(nodes, {}, 0, REUSE).hits).toBe(lent.hits);
  });

  test("the order of the pairs does not depend on earlier calls", () => {
    const [fresh, used] = [false, true].map((isUsed) => {
      const random = seeded(4);
      const scene = new Scene();
      const nodes = scene.spawn(3000);
      scene.setEach(nodes, {
        x: Array.from(nodes, (node) => (node % 3 ? 9 * (node % 2) : 900 * random())),
      });
      const index = new SpatialIndex(scene);
      index.build(
        nodes.filter((node) => node % 2),
        8.99,
      );
      if (isUsed) for (const ask of QUERIES) ask(index);
      scene.despawn(nodes.filter((node) => node % 7 === 3));
      if (isUsed) for (const ask of QUERIES) ask(index);
      return index.overlaps(nodes.filter((node) => node % 2 === 0));
    });
    expect(fresh.count).toBeGreaterThan(5000);
    expect(used.nodes.join() + used.hits.join()).toBe(fresh.nodes.join() + fresh.hits.join());
  });

  test("a ray starts at 0 from inside, counts a touch, and ends at maxDistance", () => {
    const { nodes, index } = row(2);
    index.build(nodes, 3);
    expect(index.raycast({ x: 11, y: 0 }, RIGHT)).toEqual({ index: 1, distance: 0 });
    expect(index.raycast({ x: 0, y: 3 }, RIGHT)).toEqual({ index: 1, distance: 10 });
    expect(index.raycast(ORIGIN, { x: 5, y: 0 }, 7)).toEqual({ index: 1, distance: 7 });
    expect(index.raycast(ORIGIN, RIGHT, 6.9)).toBe(null);
    expect(index.raycast(ORIGIN, { x: -1, y: 0 })).toBe(null);
  });
});

describe("bad input", () => {
  test.each([
    (index) => index.build(),
    (index) => index.build([1e9]),
    (index) => index.build([1.5]),
    (index) => index.build([1], -1),
    (index) => index.build([1], Infinity),
    (index) => index.build([1], null),
    (index) => index.build([1], [NaN]),
    (index) => index.build([1], [1e39]),
    (index) => index.build([1], [1, 2]),
    (index) => index.build([1], new Scene().column("size", Float32Array)),
    (index) => index.overlaps([-2]),
    (index) => index.overlaps([1], "1"),
    (index) => index.overlaps([1], new Float32Array([-1])),
    (index) => index.within({ x: NaN, y: 0 }, 1),
    (index) => index.within(ORIGIN, -1),
    (index) => index.within(ORIGIN, 99, new Uint32Array(1)),
    (index) => index.nearest(null),
    (index) => index.nearest(ORIGIN, NaN),
    (index) => index.nearestEach([1], -1),
    (index) => index.nearestEach([1], [NaN]),
    (index) => index.nearestEach([1], 1, new Uint32Array(1)),
    (index) => index.raycast(ORIGIN, ORIGIN),
    (index) => index.raycast(ORIGIN, RIGHT, -1),
    (index) => index.overlaps([1], 0, { reuse: 1 }),
    (index) => index.sweepEach([1]),
    (index) => index.sweepEach([1], { dx: 1 }),
    (index) => index.sweepEach([1], { x: Infinity }),
    (index) => index.sweepEach([1], { y: [NaN] }),
    (index) => index.sweepEach([1], { x: [1, 2] }),
    (index) => index.sweepEach([1], RIGHT, -1),
    () => new SpatialIndex({}),
  ])("%s is refused, and changes nothing", (call) => {
    const { scene, nodes, index } = row(3);
    index.build(nodes);
    expect(() => call(index)).toThrow(refused());
    expectContents(scene, index, nodes);
  });

  test.each([NaN, Infinity, -Infinity, 1e39])(
    "%d is refused far into a list, unless skipped",
    (bad) => {
      const { nodes, index } = row(1500);
      const values = Array.from(nodes, (_, i) => (i === 1300 ? bad : 1));
      index.build(nodes);
      expect(() => index.overlaps(nodes, values)).toThrow(refused("INVALID_ARGUMENT"));
      expect(() => index.sweepEach(nodes, { y: values })).toThrow(refused("INVALID_ARGUMENT"));
      const list = Array.from(nodes, (node, i) => (i === 1300 ? -1 : node));
      expect(index.sweepEach(list, { y: values }, values).shares[1300]).toBeNaN();
    },
  );

  test("every call is refused once the scene is disposed of", () => {
    const { scene, nodes, index } = row(3);
    index.build(nodes);
    scene.dispose();
    for (const ask of [...QUERIES, () => index.build(nodes)])
      expect(() => ask(index)).toThrow(refused("DISPOSED"));
  });
});
