// A top-down game's draw list: 20,000 rigs of six nodes, sorted by y, and 30,000 bullets over them.

import { Dirty, type Node, type NodeProps, Scene } from "worldmatrix";
import { exactly, sampleQuads } from "../evidence.js";
import { lead } from "../figures.js";
import { permutation, seeded } from "../random.js";
import { older, ours, type Row, type Task } from "../row.js";
import { EXTENT, viewOf } from "../workload.js";

const RIGS = 20_000;
const BULLETS = 30_000;
/** The parent of each limb, as an offset from the rig's top. */
const LIMBS = [0, 1, 1, 1, 4];
const RIG_SIZE = LIMBS.length + 1;

const tintOf = (i: number) => Math.imul(i, 0x9e3779b1) >>> 8;

/** `extras` gives the props of a layer, a top or a bullet that an older build may not have. */
function createGame(extras: Partial<Record<"rigs" | "bullets" | "top" | "bullet", NodeProps>>) {
  const random = seeded(7);
  const scene = new Scene({ capacity: RIGS * RIG_SIZE + BULLETS + 2 });
  const rigLayer = scene.createNode(extras.rigs);
  const bulletLayer = scene.createNode(extras.bullets);
  const tops = Array.from({ length: RIGS }, () => {
    const rig = [scene.createNode({ parent: rigLayer, ...extras.top })];
    for (const parent of LIMBS)
      rig.push(scene.createNode({ parent: rig[parent], x: 4, y: 2, width: 14, height: 10 }));
    return rig[0];
  });
  const bullet = { parent: bulletLayer, width: 6, height: 2, ...extras.bullet };
  const bullets = scene.spawn(BULLETS, bullet);
  const movers = Uint32Array.from([...tops.map(({ index }) => index), ...bullets]);

  const { x, y, angle } = scene.views;
  // No two start level, since the two routes break ties differently.
  const startY = Float32Array.from(
    permutation(movers.length, random),
    (row) => ((2 * row) / movers.length - 1) * EXTENT,
  );
  const speeds = startY.map(() => 4 * random() - 2);
  for (const index of movers) x[index] = (2 * random() - 1) * EXTENT;
  let frame = 0;
  const move = () => {
    const step = 64 - Math.abs((frame++ & 127) - 64);
    for (let i = 0; i < movers.length; i++) y[movers[i]] = startY[i] + speeds[i] * step;
    for (const { index } of tops) angle.fill(step, index + 1, index + RIG_SIZE);
    scene.markDirty(tops[0].index, RIGS * RIG_SIZE);
    scene.markDirty(bullets[0], BULLETS, Dirty.Position);
  };
  move();
  return { scene, tops, movers, move };
}

function createSortedGame(cullRadius: boolean) {
  const game = createGame({
    rigs: { childOrder: "y-descending" },
    bullets: { childOrder: "index" },
    ...(cullRadius && { top: { cullRadius: 32 }, bullet: { cullRadius: 4 } }),
  });
  for (const index of game.movers) game.scene.views.tint[index] = tintOf(index);
  return game;
}

type Drawn = { count: number; matrices: Float32Array; colors?: Uint8Array };

function frames(move: () => void, run: () => Drawn): Task {
  const drawn = run();
  const colors = drawn.colors?.filter((_, i) => i % 251 === 0) ?? [];
  return { before: move, run, evidence: [...sampleQuads(drawn), ...exactly(colors)] };
}

/** The route of a build without `childOrder` or colours: a `zIndex` each, and a table of colours. */
function sortByZIndex(): Task {
  const { scene, tops, movers, move } = createGame({});
  const { y, parent } = scene.views;
  const table = new Uint8Array(4 * scene.slotCount);
  const words = new Uint32Array(table.buffer);
  for (const index of movers) {
    const tint = tintOf(index);
    table.set([tint >> 16, tint >> 8, tint, 255], 4 * index);
  }
  words.forEach((word, index) => (words[index] = word || words[parent[index]]));
  const out = new Uint32Array(scene.slotCount);
  const sort = (top: Node) => (top.zIndex = -y[top.index]);
  return frames(move, () => {
    tops.forEach(sort);
    const { count, indices, matrices } = scene.pack({ reuse: true });
    for (let i = 0; i < count; i++) out[i] = words[indices[i]];
    return { count, matrices, colors: new Uint8Array(out.buffer, 0, 4 * count) };
  });
}

function sortByY(): Task {
  if (!("childOrder" in new Scene().root)) return sortByZIndex();
  const { scene, move } = createSortedGame(false);
  const options = { colors: true, reuse: true };
  return frames(move, () => scene.pack(options));
}

function cullMost(cullRadius: boolean): Task {
  const { scene, move } = createSortedGame(cullRadius);
  const options = { cull: viewOf(0.04), colors: true, reuse: true };
  return frames(move, () => {
    if (!cullRadius) scene.update();
    return scene.pack(options);
  });
}

export const Y_SORTING: Row[] = [
  {
    id: "y-sort-all",
    title: "20,000 y-sorted rigs and 30,000 bullets, all moving and in view, with colours",
    jobs: { "pack()": ours(sortByY) },
    figures: [
      lead("Y-sorted rigs: against the older build's zIndex", "pack()", [older("pack()")], {
        atLeast: 4,
      }),
    ],
  },
  {
    id: "y-sort-culled",
    title: "20,000 y-sorted rigs and 30,000 bullets, all moving, 4% in view",
    jobs: { cullRadius: ours(() => cullMost(true)), "update()": ours(() => cullMost(false)) },
    figures: [
      lead(
        "Y-sorted rigs, 4% in view: cullRadius against update() and a cull",
        "cullRadius",
        ["update()"],
        { atLeast: 3 },
      ),
    ],
  },
];
