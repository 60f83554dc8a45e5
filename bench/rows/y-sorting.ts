// A top-down game's draw list: 20,000 characters of six nodes, sorted by y, and 30,000 bullets over them.

import { Dirty, Scene } from "worldmatrix";
import { exactly, sampleQuads } from "../evidence.js";
import { lead } from "../figures.js";
import { permutation, seeded } from "../random.js";
import { ours, type Row, type Task } from "../row.js";
import { EXTENT, viewOf } from "../workload.js";

const CHARACTERS = 20_000;
const BULLETS = 30_000;
/** The parent of each limb, as an offset from the character's top. */
const LIMBS = [0, 1, 1, 1, 4];
const CHARACTER_SIZE = LIMBS.length + 1;

const tintOf = (i: number) => Math.imul(i, 0x9e3779b1) >>> 8;

function createGame(hasRadii: boolean) {
  const random = seeded(7);
  const scene = new Scene({ capacity: CHARACTERS * CHARACTER_SIZE + BULLETS + 2 });
  const characterLayer = scene.createNode({ childOrder: "y-descending" });
  const bulletLayer = scene.createNode({ childOrder: "index" });
  const tops = Array.from({ length: CHARACTERS }, () => {
    const character = [
      scene.createNode({ parent: characterLayer, ...(hasRadii && { cullRadius: 32 }) }),
    ];
    for (const parent of LIMBS)
      character.push(
        scene.createNode({ parent: character[parent], x: 4, y: 2, width: 14, height: 10 }),
      );
    return character[0];
  });
  const bullet = { parent: bulletLayer, width: 6, height: 2, ...(hasRadii && { cullRadius: 4 }) };
  const bullets = scene.spawn(BULLETS, bullet);
  const movers = Uint32Array.from([...tops.map(({ index }) => index), ...bullets]);

  const { x, y, angle } = scene.views;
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
    for (const { index } of tops) angle.fill(step, index + 1, index + CHARACTER_SIZE);
    scene.markDirty(tops[0].index, CHARACTERS * CHARACTER_SIZE);
    scene.markDirty(bullets[0], BULLETS, Dirty.Position);
  };
  move();
  for (const index of movers) scene.views.tint[index] = tintOf(index);
  return { scene, move };
}

type Drawn = { count: number; matrices: Float32Array; colors?: Uint8Array };

function frames(move: () => void, run: () => Drawn): Task {
  const drawn = run();
  const colors = drawn.colors?.filter((_, i) => i % 251 === 0) ?? [];
  return { before: move, run, evidence: [...sampleQuads(drawn), ...exactly(colors)] };
}

function sortByY(): Task {
  const { scene, move } = createGame(false);
  const options = { colors: true, reuse: true };
  return frames(move, () => scene.pack(options));
}

function cullMost(cullRadius: boolean): Task {
  const { scene, move } = createGame(cullRadius);
  const options = { cull: viewOf(0.04), colors: true, reuse: true };
  return frames(move, () => {
    if (!cullRadius) scene.update();
    return scene.pack(options);
  });
}

export const Y_SORTING: Row[] = [
  {
    id: "y-sort-all",
    title: "20,000 y-sorted characters and 30,000 bullets, all moving and in view, with colours",
    jobs: { "pack()": ours(sortByY) },
    figures: [],
  },
  {
    id: "y-sort-culled",
    title: "20,000 y-sorted characters and 30,000 bullets, all moving, 4% in view",
    jobs: { cullRadius: ours(() => cullMost(true)), "update()": ours(() => cullMost(false)) },
    figures: [
      lead(
        "Y-sorted characters, 4% in view: cullRadius against update() and a cull",
        "cullRadius",
        ["update()"],
      ),
    ],
  },
];
