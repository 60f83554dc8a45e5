// Finding the node under a point.

import { refreshAll, updateAll } from "../actions.js";
import { type Action, alone, each, LABELS } from "../contenders/index.js";
import { exactly } from "../evidence.js";
import { cost, lead } from "../figures.js";
import { seeded } from "../random.js";
import type { Row } from "../row.js";
import { EXTENT } from "../workload.js";

const { views, pixi } = LABELS;

/**
 * The miss is among the nodes, not beside the scene. An edit comes before it, so no index answers.
 * PixiJS answers with `EventBoundary.hitTest`.
 */
const pickMiss: Action<"views" | "pixi"> = (contender, { count }) => {
  refreshAll(contender);
  const random = seeded(4);
  const points = Array.from({ length: 20 }, () => ({ x: random() * EXTENT, y: random() * EXTENT }));
  const hits = points.map(contender.pick);
  const miss = points[hits.indexOf(-1)];
  const before = () => contender.move(count - 1, 0);
  return { before, run: () => contender.pick(miss), evidence: exactly(hits) };
};

export const PICKING: Row[] = [
  {
    id: "pick-miss",
    title: "A pick that hits nothing",
    slow: true,
    turns: 5,
    jobs: {
      ...each(["views", "pixi"], pickMiss, { pickable: true }),
      "update()": alone(updateAll),
    },
    figures: [
      cost("A pick that hits nothing, over update()", views, "update()"),
      lead("A pick that hits nothing: against PixiJS", views, [pixi]),
    ],
  },
];
