// One scene on two threads, against the same on one.

import { Scene } from "worldmatrix";
import { moveSome, updateAll } from "../actions.js";
import type { Action } from "../contenders/index.js";
import { cost, lead, share } from "../figures.js";
import { compare } from "../games/crowd/game.js";
import { gauge, ours, type Row } from "../row.js";
import { createWorkload, type WorkloadOptions } from "../workload.js";

const [ONE, TWO] = ["One thread", "Two threads"];
const MILLION = 1_000_000;

async function contenderOn(threads: number, options: WorkloadOptions) {
  const { create } = await import("../contenders/views.js");
  const workload = createWorkload(options);
  if (threads === 1) return { made: create(workload), workload };
  const scene = await Scene.create({ capacity: workload.count, threads });
  if (scene.threads !== threads) throw new Error(`it runs on ${scene.threads} threads`);
  return { made: create(workload, scene), workload };
}

function onBoth(action: Action<"views">, options: WorkloadOptions): Row["jobs"] {
  const job = (threads: number) =>
    ours(async () => {
      const { made, workload } = await contenderOn(threads, options);
      return action(made, workload);
    });
  return { [ONE]: job(1), [TWO]: job(2) };
}

function gainRow(id: string, title: string, jobs: Row["jobs"]): Row {
  const figures = [lead(`${title}: two threads against one`, TWO, [ONE])];
  return { id: `threads-${id}`, title, jobs, figures };
}

function costRow(id: string, title: string, jobs: Row["jobs"]): Row {
  const figures = [cost(`${title}: two threads over one`, TWO, ONE)];
  return { id: `threads-${id}`, title, jobs, figures, turnMs: 10, turns: 15 };
}

const updateRow = (shape: WorkloadOptions["shape"], name: string) =>
  gainRow(
    `${shape}`,
    `update() of 1,000,000 ${name}`,
    onBoth(updateAll, { shape, count: MILLION }),
  );

const crowdOn = (threads?: number) =>
  ours<Float32Array>(async () => {
    const { createCharacter } = await import("../games/crowd/character.js");
    const { createCrowd, optionsFor } = await import("../games/crowd/with-library.js");
    const settings = { character: createCharacter(), count: 5000 };
    const scene = threads ? await Scene.create({ ...optionsFor(settings), threads }) : undefined;
    const run = createCrowd(settings, scene).frame;
    return { run, evidence: run().slice() };
  });

async function idleShare(): Promise<number> {
  const { made } = await contenderOn(8, {});
  made.update();
  const busy = await (await import("../node/gauges.js")).busyShare();
  made.scene.dispose();
  return busy;
}

export const THREADS: Row<unknown>[] = [
  updateRow("flat", "flat nodes"),
  { ...updateRow("figures", "nodes in small trees"), main: true },
  updateRow("tree", "nodes in a 4-ary tree"),
  {
    ...gainRow("crowd", "A crowd of 5,000 foxes", {}),
    jobs: { [ONE]: crowdOn(), [TWO]: crowdOn(2) },
    compare,
    main: true,
  },
  {
    ...gainRow(
      "shuffled",
      "update() of 1,000,000 shuffled nodes",
      onBoth(updateAll, { count: MILLION, shuffle: true }),
    ),
    slow: true,
  },
  costRow("small", "update() of 1,000", onBoth(updateAll, { count: 1000 })),
  costRow(
    "chain",
    "update() of a chain of 200,000",
    onBoth(updateAll, { shape: "chain", count: 200_000 }),
  ),
  costRow(
    "sparse",
    "A frame of 1,000,000 with 1% moving",
    onBoth(moveSome(0.01), { count: MILLION }),
  ),
  {
    id: "threads-idle",
    title: "An idle scene on eight threads",
    jobs: { Idle: gauge(idleShare) },
    figures: [share("Share of a core that an idle scene's seven workers use", "Idle")],
  },
];
