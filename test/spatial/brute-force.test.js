import { describe, expect, test } from "vitest";
import { Scene, SpatialIndex } from "worldmatrix";
import { seeded } from "../support/random.js";

const COUNT = 700;
const spread = (size) => (random) => (random() - 0.5) * size;
const pick = (random, values) => values[Math.floor(random() * values.length)];
const EXTREMES = [0, -0, 1e-45, -1e-30, 1e-20, 1, 3, 2 ** 24, -1e19, 2e19, 1e30, 3e38, -3e38];

/** Each gives a coordinate and a radius, from a random source, a node's number and an axis. */
const LAYOUTS = {
  even: [spread(300), () => 6],
  "mixed radii": [spread(400), (random) => 2 ** (random() * 14 - 8)],
  "one huge radius": [spread(400), (_, i) => (i % COUNT === 5 ? 1e6 : 4)],
  "far outliers": [(random, i) => (random() - 0.5) * (i % 97 ? 200 : 1e12), () => 3],
  "far from the origin": [(random) => 1e7 + 60 * random(), (random) => random()],
  clusters: [(random, i) => (i % 5) * 1e4 + random() * 10 ** (i % 5), () => 0.25],
  "a line": [(random, _, axis) => (axis === 1 ? 5000 * random() : 7), () => 4],
  "a slanted line": [(_, i, axis) => ((i * 37) % 1400) * [3, -4, 12][axis], () => 6.5],
  "a slanted line, far away": [(_, i, axis) => 1e6 * axis + i * [0.7, 0.3, 0.1][axis], () => 1],
  "a slanted plane": [
    (_, i, axis) => [3 * (i % 31), 5 * (i % 43), 3 * (i % 31) - (i % 43)][axis],
    () => 2,
  ],
  "a ring": [(_, i, axis) => 900 * [Math.cos(i), Math.sin(i), Math.cos(i) / 2][axis], () => 3],
  "far askers": [(random, i) => 300 * random() + (i < COUNT ? 0 : 1e9), () => 5],
  "two knots that just miss": [(_, i, axis) => (axis === 0 && i >= COUNT ? 8.01 : 0), () => 4],
  "one point": [() => 7, () => 0],
  "sizes that halve": [(random, i) => random() * 2 ** (120 - (i % 250)), () => 0],
  "a lattice, with ties and touches": [
    (random) => Math.floor(random() * 24),
    (random) => pick(random, [0, 1, 2.5]),
  ],
  "coincident points": [(random) => pick(random, [0.1, 0.7, -5]), () => 0],
  "extreme values": [(random) => pick(random, EXTREMES), (r) => Math.abs(pick(r, EXTREMES))],
  "touches that rounding would lose": [
    (random) => 3000.25 + 0.75 * Math.floor(random() * 20),
    (random) => pick(random, [1.875, 1.875 - 2 ** -22]),
  ],
  "a lattice as wide as the steps' period": [
    (random) => Math.floor(random() * 6) * 64 * 2.005 * 8 + Math.floor(random() * 3),
    () => 4,
  ],
  "rows longer than a batch of blocks": [(random) => 5 + random(), () => 0.3],
  "a tight crowd among wide circles": [
    (random, i) => random() * (i % 5 < 2 ? 1 : 1e5),
    (_, i) => (i % 5 < 2 ? 0.001 : 300),
  ],
};

function setUp(space, [coordinate, radius]) {
  const random = seeded(7);
  const scene = new Scene({ space });
  const axes = space === "3d" ? ["x", "y", "z"] : ["x", "y"];
  const pointAt = (i) =>
    Object.fromEntries(axes.map((axis, k) => [axis, Math.fround(coordinate(random, i, k))]));
  const all = Array.from({ length: 2 * COUNT }, (_, i) => {
    const point = pointAt(i);
    return {
      z: 0,
      ...point,
      node: scene.createNode(point).index,
      r: Math.fround(radius(random, i)),
    };
  });
  const indexed = all.slice(0, COUNT);
  const index = new SpatialIndex(scene);
  index.build(nodesOf(indexed), radiiOf(indexed));
  // Some of the listed nodes are indexed too.
  return { scene, index, indexed, listed: all.slice(COUNT - 200), random, axes };
}

const nodesOf = (circles) => circles.map(({ node }) => node);
const radiiOf = (circles) => circles.map(({ r }) => r);
const square = (value) => value * value;
const squared = (a, b) => square(a.x - b.x) + square(a.y - b.y) + square(a.z - b.z);
const meet = (a, b) => squared(a, b) <= square(a.r + b.r);

/** Each expected pair is 10,000 times its node plus its hit, and they ascend. */
function expectPairs({ count, nodes, hits }, expected) {
  expect([count, nodes.length, hits.length]).toEqual(Array(3).fill(expected.length));
  const found = nodes.map((node, i) => node * 1e4 + hits[i]).sort();
  expect(found.findIndex((pair, i) => pair !== expected[i])).toBe(-1);
}

function nearestOf(circles, point, limit, skipped) {
  let best;
  for (const circle of circles) {
    if (circle.node === skipped || squared(circle, point) > square(limit)) continue;
    if (!best || squared(circle, point) < squared(best, point)) best = circle;
  }
  return best?.node ?? -1;
}

/** By the nearest point of the line to the centre. */
function distanceOnRay(circle, origin, { x, y, z = 0 }) {
  if (squared(circle, origin) <= square(circle.r)) return 0;
  const length = Math.hypot(x, y, z);
  const offset = { x: circle.x - origin.x, y: circle.y - origin.y, z: circle.z - origin.z };
  const along = (offset.x * x + offset.y * y + offset.z * z) / length;
  const foot = { x: (x / length) * along, y: (y / length) * along, z: (z / length) * along };
  const depth = square(circle.r) - squared(offset, foot);
  return along < 0 || depth < 0 ? Infinity : along - Math.sqrt(depth);
}

/** The share of a shot's motion at which it meets a circle, or Infinity. */
function shareOnPath(circle, shot, motion) {
  if (meet(circle, shot)) return 0;
  const length = Math.hypot(motion.x, motion.y, motion.z);
  const share =
    distanceOnRay({ x: circle.x, y: circle.y, z: circle.z, r: circle.r + shot.r }, shot, motion) /
    length;
  return share <= 1 + 1e-12 ? share : Infinity;
}

describe.each(["2d", "3d"])("in %s", (space) => {
  test.each([0, 0.01, 3, 500])(
    "a slanted shot that only grazes a circle of about %d hits it",
    (radius) => {
      const random = seeded(3);
      const scene = new Scene({ space });
      const [targets, shots] = [scene.spawn(COUNT), scene.spawn(COUNT)];
      const unit = 2 ** Math.floor(Math.log2(radius || 1));
      const motion = { x: [], y: [] };
      targets.forEach((target, i) => {
        // Along (3, 4), turned and mirrored, so that every number is exact.
        const [u, v] = [
          [3, 4],
          [-4, 3],
          [4, 3],
          [-3, -4],
        ][i % 4].map((part) => part * unit);
        const [x, y] = [(i % 30) * 200 * unit, Math.floor(i / 30) * 200 * unit];
        const [back, side] = [Math.ceil(8 * random()) / 4, radius && (i % 3 ? 0.125 : -0.125)];
        scene.node(target).setPosition(x, y);
        scene.node(shots[i]).setPosition(x - back * u - side * v, y - back * v + side * u);
        motion.x.push(2 * u);
        motion.y.push(2 * v);
      });
      const index = new SpatialIndex(scene);
      index.build(targets, radius && 0.625 * unit);
      expect([...index.sweepEach(shots, motion).hits]).toEqual([...targets]);
    },
  );

  describe.each(Object.keys(LAYOUTS))("%s", (name) => {
    // Among extreme values, only a path along an axis has one right answer in float64.
    const isExtreme = /extreme|halve/.test(name);

    test("overlaps finds each pair once", () => {
      const { index, indexed, listed } = setUp(space, LAYOUTS[name]);
      for (const [list, radius] of [[listed], [listed, 0], [listed.slice(0, 3)]]) {
        const circles = list.map((circle) => ({ ...circle, r: radius ?? circle.r }));
        const expected = circles.flatMap((a) =>
          indexed.filter((b) => a.node !== b.node && meet(a, b)).map((b) => a.node * 1e4 + b.node),
        );
        expectPairs(index.overlaps(nodesOf(list), radius ?? radiiOf(list)), expected);
      }
    });

    test("overlaps does so where each side has one radius", () => {
      const { index, indexed, listed } = setUp(space, LAYOUTS[name]);
      const { r } = indexed[4];
      index.build(nodesOf(indexed), r);
      const expected = listed.flatMap((a) =>
        indexed
          .filter((b) => a.node !== b.node && squared(a, b) <= square(2 * r))
          .map((b) => a.node * 1e4 + b.node),
      );
      expectPairs(index.overlaps(nodesOf(listed), r), expected);
    });

    test("within, nearest and nearestEach agree with a scan", () => {
      const { index, indexed, listed } = setUp(space, LAYOUTS[name]);
      for (const a of listed.slice(100, 300)) {
        expect(index.within(a, a.r).join()).toBe(nodesOf(indexed.filter((b) => meet(a, b))).join());
        expect(index.nearest(a)).toBe(nearestOf(indexed, a, Infinity));
        expect(index.nearest(a, a.r)).toBe(nearestOf(indexed, a, a.r));
      }
      expect([...index.nearestEach(nodesOf(listed))]).toEqual(
        listed.map((a) => nearestOf(indexed, a, Infinity, a.node)),
      );
      expect([...index.nearestEach(nodesOf(listed), radiiOf(listed))]).toEqual(
        listed.map((a) => nearestOf(indexed, a, a.r, a.node)),
      );
    });

    test("sweepEach agrees with a scan", () => {
      const { index, indexed, listed, random, axes } = setUp(space, LAYOUTS[name]);
      const shots = listed.slice(150, 400);
      const motions = shots.map((shot, i) => {
        const size = i % 17 ? Math.min(4 * shot.r + 9, 3e38) : pick(random, [0, 300, 1e7, 3e38]);
        const along = pick(random, axes);
        const isStraight = i % 2 || isExtreme;
        const part = (axis) => (isStraight && axis !== along ? 0 : size * (random() - 0.5));
        return { z: 0, ...Object.fromEntries(axes.map((axis) => [axis, Math.fround(part(axis))])) };
      });
      const sweep = (start, end) => {
        const part = shots.slice(start, end);
        const motion = axes.map((axis) => [axis, motions.slice(start, end).map((m) => m[axis])]);
        return index.sweepEach(nodesOf(part), Object.fromEntries(motion), radiiOf(part));
      };
      const { hits, shares } = sweep(0, shots.length);
      shots.forEach((shot, i) => {
        const all = indexed.map((b) => (b === shot ? Infinity : shareOnPath(b, shot, motions[i])));
        const least = Math.min(...all);
        expect(hits[i]).toBe(least > 2 ? -1 : indexed[all.indexOf(least)].node);
        expect(Math.abs(shares[i] - Math.min(least, 1))).toBeLessThanOrEqual(1e-9);
      });
      // A short list gives the same bits.
      for (let i = 30; i < 70; i += 2)
        expect(sweep(i, i + 2)).toEqual({
          hits: hits.slice(i, i + 2),
          shares: shares.slice(i, i + 2),
        });
    });

    test("the dead are never found, whether they die one by one or together", () => {
      const { scene, index, indexed, listed } = setUp(space, LAYOUTS[name]);
      const askers = listed.slice(200, 220);
      let alive = indexed;
      for (let i = 0; alive.length > 0; i++) {
        const asker = askers[i % 3];
        const nearest = nearestOf(alive, asker, Infinity);
        expect(index.nearest(asker)).toBe(nearest);
        const dead = i % 30 === 29 ? nodesOf(alive.filter(({ x }) => x <= alive[0].x)) : [nearest];
        scene.despawn(dead);
        alive = alive.filter(({ node }) => !dead.includes(node));
        if (i % 30 < 29 && alive.length > 0) continue;
        expect([...index.nearestEach(nodesOf(askers))]).toEqual(
          askers.map((a) => nearestOf(alive, a, Infinity)),
        );
        expect([...index.within(asker, 2 ** 127)]).toEqual(
          nodesOf(alive.filter((b) => squared(asker, b) <= square(2 ** 127 + b.r))),
        );
      }
      expect(index.nearest(askers[0])).toBe(-1);
    });

    test("raycast agrees with a scan", () => {
      const { index, indexed, listed, random, axes } = setUp(space, LAYOUTS[name]);
      listed.slice(150, 350).forEach((origin, i) => {
        const along = pick(random, axes);
        const component = (axis) =>
          i % 2 && !isExtreme ? random() - 0.5 : axis === along ? -2 : 0;
        const direction = Object.fromEntries(axes.map((axis) => [axis, component(axis)]));
        const limit = i % 3 ? Number.MAX_VALUE : 20;
        const distances = indexed.map((circle) => distanceOnRay(circle, origin, direction));
        const least = Math.min(...distances);
        const hit = index.raycast(origin, direction, i % 3 ? undefined : limit);
        if (least > limit) return expect(hit).toBe(null);
        expect(hit.index).toBe(indexed[distances.indexOf(least)].node);
        expect(Math.abs(hit.distance - least)).toBeLessThanOrEqual(1e-9 * (1 + least));
      });
    });
  });
});
