// A whole 2D game: see ../games/horde/.

import { lead } from "../figures.js";
import { byHand } from "../games/horde/by-hand.js";
import { compare, type Outcome, type Settings } from "../games/horde/game.js";
import { withLibrary } from "../games/horde/with-library.js";
import { ours, rival, type Row, type Task } from "../row.js";

const keep = ({ hits, count, matrices }: Outcome) => ({
  hits,
  count,
  matrices: matrices.slice(0, 6 * count),
});

/** The evidence is the first three calls. */
function play(run: () => Outcome, check = run): Task<Outcome[]> {
  return { run, evidence: [0, 1, 2].map(() => keep(check())) };
}

function hordeRow(id: string, shown: string, zoom: number): Row<Outcome[]> {
  const settings: Settings = { enemies: 20_000, bullets: 30_000, zoom, seed: 1 };
  return {
    id,
    title: `The horde, ${shown} in view: a tick and two frames`,
    main: true,
    jobs: {
      worldmatrix: ours(() => play(withLibrary(settings))),
      "By hand": rival(() => play(byHand(settings))),
      PixiJS: rival(async () => {
        const { inContainers } = await import("../games/horde/in-containers.js");
        const { run, check } = inContainers(settings);
        return play(run, check);
      }),
    },
    compare: (hand, library) => hand.forEach((each, i) => compare(each, library[i], settings)),
    figures: [
      lead(
        `The horde, ${shown} in view: against the same game by hand`,
        "worldmatrix",
        ["By hand"],
        { atLeast: 1, headline: true },
      ),
      lead(`The horde, ${shown} in view: against PixiJS Containers, not drawn`, "worldmatrix", [
        "PixiJS",
      ]),
    ],
  };
}

export const HORDE = [hordeRow("horde-near", "3%", 1), hordeRow("horde-far", "all", 12)];
