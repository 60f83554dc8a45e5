// A whole 2D game: see ../games/horde/.

import { growth, lead } from "../figures.js";
import { byHand } from "../games/horde/by-hand.js";
import { compare, type Outcome, type Settings } from "../games/horde/game.js";
import { onPrefabs } from "../games/horde/on-prefabs.js";
import { withLibrary } from "../games/horde/with-library.js";
import { ours, rival, type Row, type Task } from "../row.js";
import { garbageOf } from "./garbage.js";

const keep = ({ hits, count, matrices, colors, frames }: Outcome) => ({
  hits,
  count,
  matrices: matrices.slice(0, 6 * count),
  colors: colors?.slice(0, 4 * count),
  frames: frames && Uint8Array.from({ length: count }, (_, i) => frames[i]),
});

/** The evidence is the first three calls. */
function play(run: () => Outcome, check = run): Task<Outcome[]> {
  return { run, evidence: [0, 1, 2].map(() => keep(check())) };
}

const NEAR = 1;
const FAR = 12;

/** There are always three bullets to two enemies, in the same arena. */
const army = (enemies: number, zoom: number): Settings => ({
  enemies,
  bullets: 1.5 * enemies,
  zoom,
  seed: 1,
});

/** The race against the game by hand. */
function race(id: string, name: string, settings: Settings, game = withLibrary): Row<Outcome[]> {
  return {
    id,
    title: `${name}: a tick and two frames`,
    jobs: {
      worldmatrix: ours(() => play(game(settings))),
      "By hand": rival(() => play(byHand(settings))),
    },
    compare: (hand, library) => hand.forEach((each, i) => compare(each, library[i], settings)),
    figures: [lead(`${name}: against the same game by hand`, "worldmatrix", ["By hand"])],
  };
}

function mainRow(id: string, shown: string, zoom: number): Row<Outcome[]> {
  const name = `The horde, ${shown} in view`;
  const settings = army(20_000, zoom);
  const row = race(id, name, settings);
  const PixiJS = rival(async () => {
    const { inContainers } = await import("../games/horde/in-containers.js");
    const { run, check } = inContainers(settings);
    return play(run, check);
  });
  const againstPixi = lead(`${name}: against PixiJS Containers, not drawn`, "worldmatrix", [
    "PixiJS",
  ]);
  return {
    ...row,
    main: true,
    jobs: { ...row.jobs, PixiJS },
    figures: [...row.figures, againstPixi],
  };
}

function otherRow(id: string, name: string, settings: Settings): Row<Outcome[]> {
  const turns = settings.enemies > 20_000 ? 3 : 5;
  return { ...race(id, name, settings), turns, slow: true };
}

function countRows(enemies: number): Row<Outcome[]>[] {
  const name = `A horde of ${enemies.toLocaleString("en")}`;
  return [
    otherRow(`horde-${enemies}-near`, `${name}, 3% in view`, army(enemies, NEAR)),
    otherRow(`horde-${enemies}-far`, `${name}, all in view`, army(enemies, FAR)),
  ];
}

function zoomRow([zoom, shown]: [number, string]): Row<Outcome[]> {
  return otherRow(`horde-zoom-${zoom}`, `The horde, ${shown} in view`, army(20_000, zoom));
}

const ZOOMS: [zoom: number, shown: string][] = [
  [2, "12%"],
  [4, "half"],
  [6, "three quarters"],
];

function garbageWith(enemies: number, zoom: number) {
  return garbageOf(() => {
    // What runs once a frame allocates until V8 has optimized it, which a large game would take long to reach.
    const small = withLibrary(army(400, zoom));
    for (let i = 0; i < 3000; i++) small();
    return { run: withLibrary(army(enemies, zoom)) };
  });
}

export const HORDE = [
  mainRow("horde-near", "3%", NEAR),
  mainRow("horde-far", "all", FAR),
  race("horde-prefabs", "The horde on prefabs, 3% in view", army(20_000, NEAR), onPrefabs),
  ...[2000, 5000, 80_000].flatMap(countRows),
  ...ZOOMS.map(zoomRow),
  {
    id: "horde-garbage",
    title: "The horde: bytes of garbage in a tick and two frames",
    slow: true,
    jobs: {
      "1,000, 3% in view": garbageWith(1000, NEAR),
      "10,000, 3% in view": garbageWith(10_000, NEAR),
      "1,000, all in view": garbageWith(1000, FAR),
      "10,000, all in view": garbageWith(10_000, FAR),
    },
    figures: ["3%", "all"].map((shown) =>
      growth(
        `The horde, ${shown} in view: more garbage with 10,000 enemies than with 1,000`,
        `10,000, ${shown} in view`,
        `1,000, ${shown} in view`,
      ),
    ),
  },
];
