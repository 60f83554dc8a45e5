// Frames against both pure JavaScript contenders, for every shape, size and share that moves.

import { moveSome } from "../actions.js";
import { LABELS, on } from "../contenders/index.js";
import { lead } from "../figures.js";
import type { Row } from "../row.js";
import { SHAPES } from "../workload.js";

const COUNTS = [1000, 10_000, 100_000, 1_000_000];
const SHARES = [0.001, 0.01, 0.1, 0.3, 1];

function sweepRow(shape: keyof typeof SHAPES, count: number): Row {
  const line = `${shape} of ${count.toLocaleString("en")}`;
  const row: Row = {
    id: `sweep-${shape}-${count}`,
    title: `Frame, ${line}`,
    slow: true,
    turns: 3,
    turnMs: 15,
    jobs: {},
    figures: [],
  };
  for (const share of SHARES) {
    const column = `${100 * share}% moving`;
    const [label, ...rivals] = (["views", "typed", "objects"] as const).map((name) => {
      const label = `${LABELS[name]}, ${column}`;
      const job = on(name, moveSome(share), { shape, count });
      row.jobs[label] = { ...job, work: column, process: name };
      return label;
    });
    const name = `${line}, ${column}: against the best pure JavaScript`;
    row.figures.push(lead(name, label, rivals, { cell: { line, column } }));
  }
  return row;
}

export const SWEEP = (Object.keys(SHAPES) as (keyof typeof SHAPES)[]).flatMap((shape) =>
  COUNTS.map((count) => sweepRow(shape, count)),
);
