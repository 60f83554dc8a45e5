// A 3D battle through worldmatrix/three: see ../games/battle/.

import { cost, lead } from "../figures.js";
import { type Game, loadKnight } from "../games/battle/game.js";
import { ours, rival, type Row, type Task } from "../row.js";

type Hands = number[];

const [AS_EXPORTED, MERGED, LEVELS] = ["worldmatrix", "merged", "three levels"];
const EZ = "@three.ez/instanced-mesh";

const knights = () => import("../games/battle/knight.js");
const others = () => import("../games/battle/with-three.js");

async function library(kind = AS_EXPORTED) {
  const { merged, withLevels } = await knights();
  const { withLibrary } = await import("../games/battle/with-library.js");
  const knight = await loadKnight();
  if (kind === LEVELS) return withLibrary(withLevels(knight, [0, 190, 250]));
  return withLibrary(kind === MERGED ? merged(knight) : knight);
}

/** The evidence is where fifty hands are after two frames. */
function play({ run, handOf }: Game): Task<Hands> {
  run();
  run();
  return { run, evidence: Array.from({ length: 50 }, (_, i) => handOf(97 * i)).flat() };
}

function compare(theirs: Hands, own: Hands): void {
  const at = own.findIndex((value, i) => !(Math.abs(value - theirs[i]) < 0.02));
  if (at >= 0) throw new Error(`number ${at} of the hands is ${theirs[at]}, and not ${own[at]}`);
}

const oursWith = (kind?: string) => ours(async () => play(await library(kind)));
const apart = (setUp: () => Promise<() => unknown>) =>
  ours<Hands>(async () => ({ run: await setUp() }), { work: Symbol() });

/** A ray at chest height along a whole row of knights, just after a draw. */
async function castRay(): Promise<Task<Hands>> {
  const { Raycaster, Vector3 } = await import("three");
  const { run, crowd } = await library();
  const raycaster = new Raycaster(new Vector3(105, 0.8, -5), new Vector3(0, 0, 1));
  if (raycaster.intersectObject(crowd).length < 50) throw new Error("the ray misses");
  return { before: run, run: () => raycaster.intersectObject(crowd) };
}

export const BATTLE: Row<Hands>[] = [
  {
    id: "battle-rivals",
    title: "A battle of 5,000 knights, beside three.js",
    slow: true,
    turns: 5,
    jobs: {
      worldmatrix: oursWith(),
      [EZ]: rival(async () =>
        play((await others()).withInstancedMesh((await knights()).merged(await loadKnight()))),
      ),
      "three.js": rival(async () => play((await others()).withThree(await loadKnight()))),
    },
    compare,
    figures: [EZ, "three.js"].map((label) =>
      lead(`A battle of 5,000 knights: against ${label}`, "worldmatrix", [label]),
    ),
  },
  {
    id: "battle-models",
    title: "A battle of 5,000 knights, by the model",
    jobs: Object.fromEntries([AS_EXPORTED, MERGED, LEVELS].map((kind) => [kind, oursWith(kind)])),
    compare,
    figures: [
      cost("A battle, knights as exported over one mesh with no idle bones", AS_EXPORTED, MERGED),
      cost("A battle, three levels of detail over one", LEVELS, AS_EXPORTED),
    ],
  },
  {
    id: "battle-draw",
    title: "A battle of 5,000 knights, by the call",
    jobs: {
      draw: apart(async () => (await library()).draw),
      palettes: apart(async () => (await library(MERGED)).palettesAlone()),
      ray: ours(castRay, { work: Symbol() }),
    },
    figures: [
      cost("A battle, draw over the palettes alone", "draw", "palettes"),
      cost("A battle, a ray through a row of 71 knights over draw", "ray", "draw"),
    ],
  },
];
