// SpatialIndex: 20,000 circles are indexed, and 30,000 points look for them.

import { Dirty, Scene, SpatialIndex } from "worldmatrix";
import { gridByHand, type PairList, type Points } from "../baselines/grid.js";
import { exactly } from "../evidence.js";
import { bytes, cost, lead } from "../figures.js";
import { seeded } from "../random.js";
import { ours, rival, type Row, type Task } from "../row.js";
import { garbageOf } from "./garbage.js";

const RADIUS = 12;
const US = "SpatialIndex";
const REUSE = { reuse: true };
/** The fastest of these cell sizes is the one compared with. */
const CELLS = [16, 24, 32];

interface Shape {
  /** Multiplies both counts, and the area. */
  times?: number;
  clustered?: boolean;
  outliers?: boolean;
  /** Puts the listed points in an arena of their own, beside the other. */
  apart?: boolean;
  huge?: "indexed" | "listed";
  /** Puts the indexed circles on one line through the origin, with this step from each to the next. */
  line?: [x: number, y: number];
}

function createField({ times = 1, clustered, outliers, apart, line }: Shape) {
  const random = seeded(12);
  const arena = 8192 * Math.sqrt(times);
  const centres = Array.from({ length: 40 }, () => 400 + (arena - 800) * random());
  const bell = () => 200 * (random() + random() + random() - 1.5);
  const scatter = (count: number): Points => {
    const points = { x: new Float32Array(count), y: new Float32Array(count) };
    for (let i = 0; i < count; i++) {
      const centre = 2 * Math.floor(20 * random());
      points.x[i] = clustered ? centres[centre] + bell() : arena * random();
      points.y[i] = clustered ? centres[centre + 1] + bell() : arena * random();
      if (outliers && i % 2000 === 0) points.x[i] = 1e12 * (random() - 0.5);
    }
    return points;
  };
  const [targets, seekers] = [scatter(20_000 * times), scatter(30_000 * times)];
  if (line) {
    targets.x = targets.x.map((_, i) => line[0] * i);
    targets.y = targets.y.map((_, i) => line[1] * i);
  }
  if (apart) seekers.x = seekers.x.map((x) => x + arena);
  return { arena, targets, seekers };
}

/** The count, and a sum that does not depend on the order. `place` gives an index's place in its list. */
function taskOf(run: () => PairList, place = (index: number) => index): Task {
  const { count, nodes, hits } = run();
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum + Math.imul(place(nodes[i]), place(hits[i]))) | 0;
  return { run, evidence: exactly([count, sum]) };
}

const emptyPairs = (): PairList => ({
  count: 0,
  nodes: new Uint32Array(2 ** 20),
  hits: new Uint32Array(2 ** 20),
});

function createGame(shape: Shape) {
  const { targets, seekers } = createField(shape);
  const scene = new Scene({ capacity: targets.x.length + seekers.x.length + 2 });
  const [indexed, listed] = [targets, seekers].map(({ x, y }) => {
    const nodes = scene.spawn(x.length, { parent: scene.createNode() }).slice();
    scene.setEach(nodes, { x, y });
    return nodes;
  });
  return { scene, index: new SpatialIndex(scene), indexed, listed, seekers };
}

/** Every node has moved since the last update, as in a game's tick. */
function withIndex(shape: Shape): Task {
  const { scene, index, indexed, listed } = createGame(shape);
  const oneHuge = ({ length }: Uint32Array, radius: number) =>
    new Float32Array(length).fill(radius).fill(1e5, 77, 78);
  const radii = shape.huge === "indexed" ? oneHuge(indexed, RADIUS) : RADIUS;
  const reaches = shape.huge === "listed" ? oneHuge(listed, 0) : 0;
  scene.update();
  for (const nodes of [indexed, listed]) scene.markEach(nodes, Dirty.Position);
  const run = () => {
    index.build(indexed, radii);
    return index.overlaps(listed, reaches, REUSE);
  };
  return taskOf(run, (node) => node - (node < listed[0] ? indexed[0] : listed[0]));
}

function byHand(shape: Shape, cell: number): Task {
  const { arena, targets, seekers } = createField(shape);
  return taskOf(gridByHand(targets, seekers, { arena, radius: RADIUS, cell }, emptyPairs()));
}

async function withFlatbush(shape: Shape): Promise<Task> {
  const { default: Flatbush } = await import("flatbush");
  const { targets, seekers } = createField(shape);
  const pairs = emptyPairs();
  let seeker = 0;
  // The filter takes the pairs, so that no search has a result to allocate for.
  const keep = (target: number) => {
    const dx = targets.x[target] - seekers.x[seeker];
    const dy = targets.y[target] - seekers.y[seeker];
    pairs.nodes[pairs.count] = seeker;
    pairs.hits[pairs.count] = target;
    pairs.count += +(dx * dx + dy * dy <= RADIUS * RADIUS);
    return false;
  };
  return taskOf(() => {
    const tree = new Flatbush(targets.x.length, 16, Float32Array);
    for (let i = 0; i < targets.x.length; i++) tree.add(targets.x[i], targets.y[i]);
    tree.finish();
    for (seeker = pairs.count = 0; seeker < seekers.x.length; seeker++) {
      const x = seekers.x[seeker];
      const y = seekers.y[seeker];
      tree.search(x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS, keep);
    }
    return pairs;
  });
}

function race(id: string, spread: string, shape: Shape): Row {
  const grids = CELLS.map((cell) => [`Grid of ${cell}`, rival(() => byHand(shape, cell))] as const);
  const name = `build and overlaps, ${spread}`;
  return {
    id,
    title: `Proximity: ${name}`,
    turns: 5,
    jobs: {
      [US]: ours(() => withIndex(shape)),
      ...Object.fromEntries(grids),
      Flatbush: rival(() => withFlatbush(shape)),
    },
    figures: [
      lead(
        `${name}: against a tuned grid`,
        US,
        grids.map(([label]) => label),
      ),
      lead(`${name}: against Flatbush`, US, ["Flatbush"]),
    ],
  };
}

const STRAINS: [label: string, shape: Shape][] = [
  ["ten times the points", { times: 10 }],
  ["far outliers", { outliers: true }],
  ["one huge indexed radius", { huge: "indexed" }],
  ["one huge listed radius", { huge: "listed" }],
];

/** A thousand of each single query, on an index that stays. */
function singleQueries(times: number): Task {
  const { index, indexed, seekers } = createGame({ times });
  const points = Array.from({ length: 1000 }, (_, i) => ({ x: seekers.x[i], y: seekers.y[i] }));
  const direction = { x: 3, y: 4 };
  const out = new Uint32Array(1000);
  index.build(indexed, RADIUS);
  const ask = (point: (typeof points)[0]) => {
    index.within(point, 50, out);
    index.nearest(point);
    index.raycast(point, direction);
  };
  return { run: () => points.forEach(ask) };
}

function nearestEach(shape: Shape): Task {
  const { index, indexed, listed } = createGame(shape);
  const out = new Int32Array(listed.length);
  const run = () => {
    index.build(indexed);
    return index.nearestEach(listed, Infinity, out);
  };
  return { run };
}

/** Every circle of a line looks for the others. */
function alongLine(line: Shape["line"]): Task {
  const { index, indexed } = createGame({ times: 5, line });
  const run = () => {
    index.build(indexed, 2);
    return index.overlaps(indexed, 2, REUSE);
  };
  return { run };
}

/** Each listed point moves this far, in a direction of its own. */
function sweeps(distance: number): Task {
  const { index, indexed, listed } = createGame({});
  const random = seeded(5);
  const headings = Float32Array.from(listed, () => 2 * Math.PI * random());
  const x = headings.map((heading) => distance * Math.cos(heading));
  const motion = { x, y: headings.map((heading) => distance * Math.sin(heading)) };
  const run = () => {
    index.build(indexed, RADIUS);
    return index.sweepEach(listed, motion, 0, REUSE);
  };
  return { run };
}

const STEADY = {
  Even: garbageOf(() => withIndex({})),
  Clustered: garbageOf(() => withIndex({ clustered: true })),
  "Three times the points": garbageOf(() => withIndex({ times: 3 })),
  sweepEach: garbageOf(() => sweeps(3 * RADIUS)),
  nearestEach: garbageOf(() => nearestEach({})),
  "nearestEach, from afar": garbageOf(() => nearestEach({ times: 0.1, apart: true })),
};

export const PROXIMITY: Row[] = [
  race("proximity-even", "evenly spread", {}),
  race("proximity-clustered", "clustered", { clustered: true }),
  {
    id: "proximity-strain",
    title: "Proximity: what build and overlaps cost on harder input",
    slow: true,
    turns: 5,
    jobs: {
      plain: ours(() => withIndex({})),
      ...Object.fromEntries(
        STRAINS.map(([label, shape]) => [label, ours(() => withIndex(shape), { work: label })]),
      ),
    },
    figures: STRAINS.map(([label]) =>
      cost(`build and overlaps with ${label}, over without`, label, "plain"),
    ),
  },
  {
    id: "proximity-single",
    title: "Proximity: 1,000 each of within, nearest and raycast, and nearestEach of 30,000",
    slow: true,
    turns: 5,
    jobs: {
      "20,000": ours(() => singleQueries(1)),
      "200,000": ours(() => singleQueries(10)),
      "build and nearestEach": ours(() => nearestEach({})),
      "The same, clustered": ours(() => nearestEach({ clustered: true })),
      "The same, from afar": ours(() => nearestEach({ apart: true })),
      "The same, to a line": ours(() => nearestEach({ line: [0.4, 0.3] })),
    },
    figures: [
      cost("nearestEach from afar, over from near", "The same, from afar", "build and nearestEach"),
      cost(
        "nearestEach to a line, over to a field",
        "The same, to a line",
        "build and nearestEach",
      ),
      cost("Single proximity queries among ten times the points", "200,000", "20,000"),
    ],
  },
  {
    id: "proximity-lines",
    title: "Proximity: build and overlaps of 100,000 circles on a line",
    slow: true,
    turns: 5,
    jobs: { "along x": ours(() => alongLine([10, 0])), slanted: ours(() => alongLine([10, 10])) },
    figures: [cost("overlaps on a slanted line, over one along x", "slanted", "along x")],
  },
  {
    id: "proximity-sweeps",
    title: "Proximity: build and sweepEach of 30,000 shots",
    slow: true,
    turns: 5,
    jobs: {
      overlaps: ours(() => withIndex({}), { work: "overlaps" }),
      "3 radii": ours(() => sweeps(3 * RADIUS)),
      "100 radii": ours(() => sweeps(100 * RADIUS)),
    },
    figures: [
      cost("Shots of 3 radii, over overlaps", "3 radii", "overlaps"),
      cost("Shots of 100 radii, over those of 3", "100 radii", "3 radii"),
    ],
  },
  {
    id: "proximity-garbage",
    title: "Proximity: bytes of garbage a tick",
    slow: true,
    jobs: STEADY,
    figures: [bytes("Garbage of a build and a list query", Object.keys(STEADY))],
  },
];
