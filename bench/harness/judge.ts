// Turns a row's results into its figures.

import { cost, type Figure, median, quantile, type Result } from "../figures.js";
import type { Row } from "../row.js";
import { onOtherBuild } from "./builds.js";

export interface Verdict extends Omit<Figure, "labels" | "byTurn"> {
  value: number;
  /** The middle half of the turns lie between these. */
  range: [number, number];
}

export interface RowResult {
  id: string;
  host: string;
  results: Record<string, Result>;
  leftOut: Record<string, string>;
  figures: Verdict[];
}

export interface Run {
  machine: { cpu: string; cores: number; system: string; versions: Record<string, string> };
  rows: RowResult[];
}

export function judge(
  { id, jobs, figures }: Row<unknown>,
  results: RowResult["results"],
): Verdict[] {
  const againstOther = Object.keys(jobs)
    .filter((label) => !jobs[label].isGauge && onOtherBuild(label) in results)
    .map((label) => cost(`${id}, ${label}, over the other build`, label, onOtherBuild(label)));
  return [...figures, ...againstOther].map(({ labels, byTurn, ...figure }) => {
    const missing = labels.filter((label) => !(label in results));
    if (missing.length > 0) throw new Error(`${id} has no job "${missing.join('" or "')}"`);
    const values = byTurn(labels.map((label) => results[label]));
    const range: Verdict["range"] = [quantile(values, 0.25), quantile(values, 0.75)];
    return { ...figure, value: median(values), range };
  });
}
