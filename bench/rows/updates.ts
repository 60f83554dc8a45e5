// `update()` alone. The marking is not timed.

import { plainCopy, updateAfter, updateAll } from "../actions.js";
import { type Action, alone, each, LABELS } from "../contenders/index.js";
import { cost, lead } from "../figures.js";
import type { Row } from "../row.js";

const { views, typed, objects, glMatrix } = LABELS;
const [THOUSAND, MILLION] = [{ count: 1000 }, { count: 1_000_000 }];

const updateMoved: Action<"views"> = (contender, workload) =>
  updateAfter(contender, workload, contender.markMoved);

const idleOrder: Action<"views"> = ({ scene }) => {
  const out = new Uint32Array(scene.slotCount);
  return { run: () => scene.drawOrder(out) };
};

export const UPDATES: Row[] = [
  {
    id: "update-2d",
    title: "update() alone, all dirty",
    main: true,
    jobs: each(["views", "typed", "objects"], updateAll),
    figures: [
      lead("update() alone: against the best pure JavaScript", views, [typed, objects], {
        headline: true,
      }),
    ],
  },
  {
    id: "update-3d",
    title: "update() alone in 3D, all dirty",
    main: true,
    jobs: each(["views", "glMatrix"], updateAll, { space: "3d" }),
    figures: [
      lead("update() alone, in 3D: against gl-matrix", views, [glMatrix], { headline: true }),
    ],
  },
  {
    id: "update-variants",
    title: "update() in other circumstances",
    slow: true,
    turns: 15,
    turnMs: 20,
    jobs: {
      Plain: alone(updateAll),
      Shuffled: alone(updateAll, { shuffle: true }),
      Million: alone(updateAll, MILLION),
      Positions: alone(updateMoved),
      "cocos2d-x": alone(updateAll, { convention: "cocos2d-x" }),
      "cocos2d-x-3.2": alone(updateAll, { convention: "cocos2d-x-3.2" }),
      Skewed: alone(updateAll, { skewEvery: 1000 }),
      "Copy of a million": plainCopy(48 * MILLION.count),
    },
    figures: [
      cost("update() with shuffled indices, over ordered", "Shuffled", "Plain"),
      cost("update() of 1,000,000, over 100,000", "Million", "Plain"),
      cost("update() of 1,000,000, over a copy of its matrices", "Million", "Copy of a million"),
      cost("update() of positions only, over a full change", "Positions", "Plain"),
      ...["cocos2d-x", "cocos2d-x-3.2"].map((name) =>
        cost(`update() under ${name}, over the default`, name, "Plain"),
      ),
      cost("update() with one node in 1,000 skewed, over none", "Skewed", "Plain"),
    ],
  },
  {
    id: "idle",
    title: "Nothing changed",
    slow: true,
    turnMs: 10,
    jobs: {
      "update(), 1,000": alone(updateAfter, THOUSAND),
      "update(), 1,000,000": alone(updateAfter, MILLION),
      "drawOrder(), 1,000": alone(idleOrder, THOUSAND),
      "drawOrder(), 1,000,000": alone(idleOrder, MILLION),
    },
    figures: [
      cost("Idle update() at 1,000,000, over 1,000", "update(), 1,000,000", "update(), 1,000"),
    ],
  },
];
