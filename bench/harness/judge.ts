// Turns a row's results into its figures.

import { cost, type Figure, median, quantile, type Result } from "../figures.js";
import { isOlder, older, type Row } from "../row.js";

/** How much slower than on the older build a job may be. */
const ALLOWANCE = 1.05;

export interface Verdict extends Omit<Figure, "labels" | "byTurn"> {
  value: number;
  /** The middle half of the turns lie between these. */
  range: [number, number];
  met: boolean;
}

export interface RowResult {
  id: string;
  title: string;
  main?: boolean;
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
  const regressions = Object.keys(jobs)
    .filter((label) => !jobs[label].isGauge)
    .map((label) =>
      cost(`${id}, ${label}, over the older build`, label, older(label), { atMost: ALLOWANCE }),
    );
  return [...figures, ...regressions].flatMap(({ labels, byTurn, ...figure }) => {
    const missing = labels.filter((label) => !(label in results));
    if (!missing.every(isOlder)) throw new Error(`${id} has no job "${missing.join('" or "')}"`);
    if (missing.length > 0) return [];
    const values = byTurn(labels.map((label) => results[label]));
    const value = median(values);
    const met = value >= (figure.atLeast ?? 0) && value <= (figure.atMost ?? Infinity);
    return { ...figure, value, range: [quantile(values, 0.25), quantile(values, 0.75)], met };
  });
}
