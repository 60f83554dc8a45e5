// What a Rig's playing costs, in time and in memory. The horde and the crowd have its races.

import { Dirty, type Packed, Rig, Scene } from "worldmatrix";
import { bytes, cost, growth, lead } from "../figures.js";
import { type Mix, MIXES } from "../games/mixes.js";
import { CLIPS, compare, createKind, type Settings, STEP } from "../games/skirmish/game.js";
import { onPrefabs } from "../games/skirmish/on-prefabs.js";
import { steady, withLibrary } from "../games/skirmish/with-library.js";
import { gauge, ours, type Row, type Task } from "../row.js";
import { garbageOf } from "./garbage.js";

const ALL: Settings = { count: 4000, shown: 1 };
const MANY = 100_000;

function skirmishRow(id: string, shown: string, settings: Settings): Row<Float32Array> {
  const title = `12,000 units of three kinds, three in ten in mid-fade, ${shown} in view`;
  const job = (game: (settings: Settings) => () => Packed) =>
    ours(() => {
      const run = game(settings);
      return { run, evidence: run().matrices.slice() };
    });
  return {
    id,
    title,
    jobs: { Prefabs: job(onPrefabs), Rigs: job(withLibrary) },
    compare,
    figures: [lead(`${title}: rigs against prefabs and Clip.apply`, "Rigs", ["Prefabs"])],
  };
}

function mixRow(mix: Mix): Row {
  const job = (each?: Mix) => ours(() => ({ run: steady(ALL, each) }), { work: Symbol() });
  return {
    id: `rigs-${mix.split(" ")[1]}`,
    title: `12,000 units in 2D, with ${mix}`,
    jobs: { [mix]: job(mix), "one clip": job() },
    figures: [cost(`12,000 units in 2D, ${mix} over one clip`, mix, "one clip")],
  };
}

/** Units of 15 parts, each at its own time in a clip with two footsteps. */
function createWalkers(count: number) {
  const scene = createScene(count);
  const events = CLIPS.flatMap((clip) => [0.1, 0.55].map((time) => ({ clip, name: "step", time })));
  const rig = new Rig(scene, { name: "walker", ...createKind(15), events, layers: { over: {} } });
  const nodes = rig.spawn(count);
  // In batches, as a game would: a call keeps room for its whole list.
  const times = new Float64Array(1000);
  const play = (clip: string, options: object = {}) => {
    for (let start = 0; start < count; start += 1000) {
      const batch = nodes.subarray(start, start + 1000);
      for (let i = 0; i < batch.length; i++) times[i] = (0.618 * batch[i]) % 1;
      rig.play(batch, clip, { ...options, time: times.subarray(0, batch.length) });
    }
  };
  play("walk");
  return { scene, rig, nodes, play };
}

function createScene(capacity: number): Scene {
  const scene = new Scene({ capacity });
  scene.column("frame", Uint8Array);
  return scene;
}

function advance(count: number): Task {
  const { rig } = createWalkers(count);
  const out = new Uint32Array(count);
  return { run: () => (rig.advance(STEP), rig.fired("step", out)) };
}

function update(): Task {
  const { scene, nodes } = createWalkers(MANY);
  scene.setEach(nodes, { angle: Float32Array.from(nodes, (node) => node % 360) });
  return { before: () => scene.markDirty(1, MANY, Dirty.All), run: () => scene.update() };
}

type Walkers = ReturnType<typeof createWalkers>;

const residentOf = (create: (count: number) => Task) =>
  gauge(async () => (await import("../node/gauges.js")).residentEach(create, 10 * MANY));

const residentWalkers = (start: (walkers: Walkers) => void) =>
  residentOf((count) => {
    const walkers = createWalkers(count);
    start(walkers);
    return { run: () => (walkers.rig.advance(STEP), walkers.scene.update()) };
  });

const RESIDENT = {
  "one layer": residentWalkers(() => {}),
  "one layer that fades": residentWalkers(({ play }) => play("run", { fade: 1 })),
  "two layers that fade": residentWalkers(({ play }) => {
    for (const layer of [undefined, "over"]) play("run", { layer, fade: 1 });
  }),
};

async function crowdFrame(): Promise<Task> {
  const { createCharacter } = await import("../games/crowd/character.js");
  const { createCrowd } = await import("../games/crowd/with-library.js");
  return { run: createCrowd({ character: createCharacter(), count: 50 }).frame };
}

/** Few nodes, so that V8 soon optimizes what runs once a frame. `horde-garbage` varies the count. */
const STEADY_FRAMES = {
  "Fades and a pack": garbageOf(() => ({ run: withLibrary({ count: 120, shown: 1 }) })),
  Palettes: garbageOf(crowdFrame),
};

export const RIGS: Row<unknown>[] = [
  skirmishRow("rigs-skirmish", "all", ALL),
  skirmishRow("rigs-skirmish-near", "a tenth", { ...ALL, shown: 0.1 }),
  ...(Object.keys(MIXES) as Mix[]).map(mixRow),
  {
    id: "rigs-advance",
    title: "100,000 rigged nodes with events",
    jobs: {
      "advance() and fired()": ours(() => advance(MANY), { work: "advance" }),
      "update()": ours(update, { work: "update" }),
    },
    figures: [
      cost(
        "advance() with events, over update() of those 100,000",
        "advance() and fired()",
        "update()",
      ),
    ],
  },
  {
    id: "rigs-memory",
    title: "Bytes a rigged node of 15 parts",
    jobs: {
      plain: residentOf((count) => {
        const scene = createScene(count);
        const nodes = scene.spawn(count);
        return { run: () => scene.update() + nodes.length };
      }),
      ...RESIDENT,
    },
    figures: Object.keys(RESIDENT).map((label) =>
      growth(`Resident memory a rigged node, above a plain one: ${label}`, label, "plain"),
    ),
  },
  {
    id: "rigs-garbage",
    title: "Rigs: bytes of garbage a frame",
    slow: true,
    jobs: STEADY_FRAMES,
    figures: [bytes("Garbage in a steady frame of rigs", Object.keys(STEADY_FRAMES))],
  },
];
