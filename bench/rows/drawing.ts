// Draw order, culling and packing.

import { churn, refreshAll, updateAll } from "../actions.js";
import { type Action, alone, each, LABELS } from "../contenders/index.js";
import { exactly } from "../evidence.js";
import { cost, lead, spikes } from "../figures.js";
import type { Row } from "../row.js";
import { viewOf } from "../workload.js";

const { views, typed, pixi } = LABELS;

/** Packs a still scene, of which `share` is in view. The typed arrays are given their draw order. */
export function pack(share: number): Action<"views" | "typed"> {
  return (contender) => {
    refreshAll(contender);
    const cull = viewOf(share);
    const { count, matrices } = contender.pack(cull);
    const quads = Array.from({ length: 100 }, (_, i) => [...matrices.subarray(6 * i, 6 * i + 6)]);
    return {
      run: () => contender.pack(cull),
      evidence: [[count], ...quads].map((values) => ({ values, share: 1e-4 })),
    };
  };
}

/** PixiJS sorts with `sortChildren`. */
const sort: Action<"views" | "pixi"> = (contender) => {
  let frame = 0;
  const run = () => contender.sortByDepth(++frame);
  run();
  run();
  return { run, evidence: exactly(contender.drawnDepths().filter((_, i) => i % 97 === 0)) };
};

const churnAndPack: Action<"views"> = (contender, workload) => {
  const cull = viewOf(0.25);
  return churn(contender, workload, () => contender.pack(cull));
};

function packRow(id: string, shown: string, share: number): Row {
  const name = `pack() with ${shown} in view`;
  return {
    id,
    title: name,
    jobs: { ...each(["views", "typed"], pack(share)), "update()": alone(updateAll) },
    figures: [
      cost(`${name}, over update()`, views, "update()"),
      lead(`${name}: against JavaScript in typed arrays`, views, [typed]),
    ],
  };
}

export const DRAWING: Row[] = [
  packRow("pack-quarter", "a quarter", 0.25),
  packRow("pack-all", "everything", 1),
  {
    id: "sort",
    title: "A new zIndex on every one of 100,000 siblings, and the sort",
    slow: true,
    turns: 5,
    jobs: each(["views", "pixi"], sort, { shape: "flat" }),
    figures: [lead("A new zIndex on every sibling: against PixiJS", views, [pixi])],
  },
  {
    id: "whole-frame",
    title: "Frame, all moving and 1% replaced, with pack()",
    turnMs: 150,
    jobs: each(["views"], churnAndPack),
    figures: [spikes("1% replaced, with pack(): p99 over median", views)],
  },
];
