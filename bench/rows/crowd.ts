// A whole 3D crowd: see ../games/crowd/.

import { cost, lead } from "../figures.js";
import { byHand } from "../games/crowd/by-hand.js";
import { compare, type Settings, topRows } from "../games/crowd/game.js";
import type { CharacterOptions } from "../games/crowd/character.js";
import { type Mix, MIXES } from "../games/mixes.js";
import { ours, rival, type Row, type Task } from "../row.js";

type Palettes = Float32Array[];
type Frame = () => Float32Array;

const FOXES = 5000;

const characterOf = async (options: CharacterOptions) =>
  (await import("../games/crowd/character.js")).createCharacter(options);

async function crowdOf(count: number, options: CharacterOptions = {}): Promise<Settings> {
  return { character: await characterOf(options), count };
}

/** The evidence is the palettes of the first three frames. */
function play(run: Frame): Task<Palettes> {
  return { run, evidence: [0, 1, 2].map(() => run().slice()) };
}

async function playWithLibrary(count: number, options?: CharacterOptions): Promise<Task<Palettes>> {
  const { createCrowd } = await import("../games/crowd/with-library.js");
  return play(createCrowd(await crowdOf(count, options)).frame);
}

async function playOnPrefabs(): Promise<Task<Palettes>> {
  const { onPrefabs } = await import("../games/crowd/on-prefabs.js");
  const run = onPrefabs(await crowdOf(FOXES));
  return { run, evidence: [0, 1, 2].map(() => topRows(run())) };
}

async function playWithThree(): Promise<Task<Palettes>> {
  const { withThree } = await import("../games/crowd/with-three.js");
  const run = withThree(await crowdOf(FOXES));
  const evidence = [0, 1, 2].map(() => {
    const palettes = run();
    const joined = new Float32Array(palettes.length * palettes[0].length);
    palettes.forEach((palette, i) => joined.set(palette, i * palette.length));
    return topRows(joined);
  });
  return { run, evidence };
}

function compareFrames(theirs: Palettes, library: Palettes): void {
  theirs.forEach((each, i) => compare(each, library[i]));
}

function raceRow(id: string, who: string, count: number, options: CharacterOptions): Row<Palettes> {
  const title = `A crowd of ${count.toLocaleString("en")} ${who}`;
  return {
    id,
    title,
    main: id === "crowd-foxes",
    jobs: {
      worldmatrix: ours(() => playWithLibrary(count, options)),
      "By hand": rival(async () => play(byHand(await crowdOf(count, options)))),
    },
    compare: compareFrames,
    figures: [lead(`${title}: against the same by hand`, "worldmatrix", ["By hand"])],
  };
}

type Variants = typeof import("../games/crowd/variants.js");
type Variant = (variants: Variants, foxes: Settings) => Frame | Promise<Frame>;

const variantJob = (variant: Variant) =>
  ours<Palettes>(
    async () => ({
      run: await variant(await import("../games/crowd/variants.js"), await crowdOf(FOXES)),
    }),
    { work: Symbol() },
  );

const plainly: Variant = async () => (await playWithLibrary(FOXES)).run as Frame;

/** What a variant of the foxes' frame costs beside another. */
function variantRow(
  id: string,
  what: string,
  variant: Variant,
  [other, base]: [string, Variant] = ["one clip", plainly],
): Row<Palettes> {
  return {
    id,
    title: `A crowd, ${what}`,
    jobs: { [what]: variantJob(variant), [other]: variantJob(base) },
    figures: [cost(`A crowd, ${what} over ${other}`, what, other)],
  };
}

function mixRow(mix: Mix): Row<Palettes> {
  return variantRow(`crowd-${mix.split(" ")[1]}`, mix, async ({ mixing }, foxes) =>
    mixing(foxes, await characterOf({ seed: 2 }), mix),
  );
}

function tenthRow(id: string, what: string, roam: boolean): Row<Palettes> {
  const showing =
    (share: number): Variant =>
    ({ partlyInView }, foxes) =>
      partlyInView(foxes, share, roam);
  return variantRow(id, what, showing(0.1), ["all in view", showing(1)]);
}

function fiftyRow(id: string, what: string, mixed: boolean): Row<Palettes> {
  return variantRow(id, what, async ({ withManyClips }, foxes) => {
    const characters = Array.from({ length: 50 }, (_, i) => characterOf({ seed: i + 1 }));
    return withManyClips(foxes, await Promise.all(characters), mixed);
  });
}

export const CROWD: Row<Palettes>[] = [
  raceRow("crowd-foxes", "foxes", FOXES, {}),
  raceRow("crowd-few", "foxes", 200, {}),
  { ...raceRow("crowd-many", "foxes", 20_000, {}), slow: true },
  raceRow("crowd-own-times", "foxes whose tracks have their own key times", FOXES, {
    ownTimes: true,
  }),
  raceRow("crowd-humans", "people of 65 joints", 2000, { body: "human" }),
  {
    id: "crowd-three",
    title: "A crowd of 5,000 foxes, beside three.js",
    slow: true,
    turns: 5,
    jobs: { worldmatrix: ours(() => playWithLibrary(FOXES)), "three.js": rival(playWithThree) },
    compare: compareFrames,
    figures: [lead("A crowd of 5,000 foxes: against three.js", "worldmatrix", ["three.js"])],
  },
  {
    id: "crowd-prefabs",
    title: "A crowd of 5,000 foxes whose bones are nodes",
    jobs: {
      "Clip.apply": ours(playOnPrefabs),
      "By hand": rival(async () => play(byHand(await crowdOf(FOXES)))),
    },
    compare: compareFrames,
    figures: [
      lead("5,000 foxes by Clip.apply: against the same by hand", "Clip.apply", ["By hand"]),
    ],
  },
  ...(Object.keys(MIXES) as Mix[]).map(mixRow),
  tenthRow("crowd-tenth", "a tenth in view", false),
  tenthRow("crowd-roaming", "a roaming tenth in view", true),
  variantRow("crowd-long", "a clip ten times as long", async () => {
    return (await playWithLibrary(FOXES, { strides: 10 })).run as Frame;
  }),
  fiftyRow("crowd-clips", "fifty clips", false),
  fiftyRow("crowd-mixed", "fifty clips mixed at random", true),
];
