// Runs the jobs of a row side by side. Each is set up in a process of its own and checked against
// the others, and then they take turns, so that the machine's noise hits them alike.

import { checkEvidence } from "../evidence.js";
import { median, quantile, type Result } from "../figures.js";
import type { Job, Row } from "../row.js";
import { onOtherBuild, ROOT } from "./builds.js";
import type { Host, Runner } from "./host.js";

export interface Settings {
  /** The folder of another build. */
  against?: string;
  /** These override every row's own. */
  rounds?: number;
  turns?: number;
}

/** A job on one build. */
interface Entry {
  /** The job's label in its row, and its label in the results. */
  key: string;
  label: string;
  job: Job<unknown>;
  build: string;
  /** The samples of each turn. */
  turns: number[][];
  evidence?: unknown;
  /** Why the other build cannot do this job. */
  problem?: string;
}

/** Runs one step for an entry. A failure ends the run, unless it is the other build's. */
async function attempt(row: Row<unknown>, entry: Entry, step: () => unknown): Promise<void> {
  if (entry.problem) return;
  try {
    await step();
  } catch (cause) {
    const [problem] = String(cause).split("\n");
    if (entry.build === ROOT) throw new Error(`${row.id}, ${entry.label}: ${problem}`, { cause });
    entry.problem = problem;
  }
}

function crossCheck(row: Row<unknown>, entry: Entry, entries: Entry[]): void {
  const { job, evidence } = entry;
  const model = entries.find(
    (other) => other.job.work === job.work && other.evidence !== undefined,
  );
  const hasMatch = entries.some(
    (other) => other !== entry && other.job.work === job.work && other.evidence !== undefined,
  );
  if (job.side === "rival" && !(hasMatch && evidence !== undefined)) {
    throw new Error("a rival's evidence must be checked against another job's");
  }
  const compare = row.compare ?? (checkEvidence as (theirs: unknown, ours: unknown) => void);
  if (model && model !== entry && evidence !== undefined) compare(evidence, model.evidence);
}

async function playRound(row: Row<unknown>, entries: Entry[], host: Host, turns: number) {
  const { id, turnMs = 30 } = row;
  const runners = new Map<Entry, Runner | Promise<Runner>>();
  const runnerOf = (entry: Entry) => {
    const runner = runners.get(entry) ?? host.start(entry.build);
    runners.set(entry, runner);
    return runner;
  };
  const setUp = (entry: Entry) =>
    attempt(row, entry, async () => {
      const reply = await (await runnerOf(entry)).ask({ step: "setUp", row: id, label: entry.key });
      entry.evidence = reply.evidence;
      if (entry.job.isGauge) entry.turns.push(reply.samples);
    });
  const play = (entry: Entry, step: "warmUp" | "time", milliseconds: number) =>
    attempt(row, entry, async () => {
      const reply = await (await runnerOf(entry)).ask({ step, label: entry.key, milliseconds });
      if (step === "time") entry.turns.push(reply.samples);
    });

  const timed = entries.filter(({ job }) => !job.isGauge);
  try {
    await Promise.all(timed.map(setUp));
    for (const entry of timed) await attempt(row, entry, () => crossCheck(row, entry, timed));
    for (const entry of timed) await play(entry, "warmUp", 2 * turnMs);
    for (let turn = 0; turn < turns; turn++) {
      // Back and forth, so that no job always follows the same one.
      for (const entry of turn % 2 ? timed.toReversed() : timed) await play(entry, "time", turnMs);
    }
    for (const entry of entries) if (entry.job.isGauge) await setUp(entry);
  } finally {
    await Promise.allSettled([...runners.values()].map(async (runner) => (await runner).end()));
  }
}

function summarize({ job, turns }: Entry): Result {
  const samples = turns.flat();
  const result = { value: median(samples), turns: turns.map(median) };
  if (job.isGauge) return result;
  return { ...result, p99Ms: quantile(samples, 0.99), samples: samples.length };
}

/** Gives the results by label, and for each job that the other build could not do, the reason. */
export async function measure(row: Row<unknown>, host: Host, settings: Settings) {
  const { against, rounds = row.rounds ?? 1, turns = row.turns ?? 9 } = settings;
  const entries = Object.entries(row.jobs).flatMap(([key, job]): Entry[] => {
    const current = { key, label: key, job, build: ROOT, turns: [] };
    if (!against || job.side !== "ours") return [current];
    return [current, { key, label: onOtherBuild(key), job, build: against, turns: [] }];
  });
  for (let round = 0; round < rounds; round++) await playRound(row, entries, host, turns);

  const results: Record<string, Result> = {};
  const leftOut: Record<string, string> = {};
  for (const entry of entries) {
    if (entry.problem) leftOut[entry.label] = entry.problem;
    else results[entry.label] = summarize(entry);
  }
  return { results, leftOut };
}
