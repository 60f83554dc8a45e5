// A whole 3D crowd: see ../games/crowd/.

import { byHand } from "../games/crowd/by-hand.js";
import { compare } from "../games/crowd/game.js";
import type { RigOptions } from "../games/crowd/rig.js";
import { type Row, type Task, yardstick } from "../row.js";

/** The evidence is the palettes of the first three frames. */
function play(run: () => Float32Array): Task<Float32Array[]> {
  return { run, evidence: [0, 1, 2].map(() => run().slice()) };
}

function crowdRow(
  id: string,
  who: string,
  count: number,
  options: RigOptions,
): Row<Float32Array[]> {
  const settings = async () => {
    const { createRig } = await import("../games/crowd/rig.js");
    return { rig: createRig(options), count };
  };
  return {
    id,
    title: `A crowd of ${count.toLocaleString("en")} ${who}`,
    jobs: { "By hand": yardstick(async () => play(byHand(await settings()))) },
    compare: (hand, library) => hand.forEach((each, i) => compare(each, library[i])),
    figures: [],
  };
}

export const CROWD = [
  crowdRow("crowd-foxes", "foxes", 5000, {}),
  crowdRow("crowd-own-times", "foxes, each track with its own key times", 5000, { ownTimes: true }),
  crowdRow("crowd-humans", "people of 65 joints", 2000, { body: "human" }),
];
