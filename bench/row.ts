// What a row of the benchmark is made of: a few labelled jobs, and the figures that follow from
// their times. Every process and page loads every row, so a row's module does no work at its top
// level, and leaves Node's modules and the peers to an `import()` inside a job.

import type { Evidence } from "./evidence.js";
import type { Figure } from "./figures.js";

/** A job that has been set up. */
export interface Task<E = Evidence> {
  /** The call that is timed. */
  run(): unknown;
  /** Comes before each `run`, and is not timed. */
  before?(): unknown;
  /** What the job computed. It must agree with that of the row's first job of the same `work`. */
  evidence?: E;
}

export interface JobOptions {
  /** Tells apart the jobs of a row that compute different things. */
  work?: string | symbol;
}

export interface Job<E = Evidence> extends JobOptions {
  /** `--against` also runs our own jobs on another build, and a rival must give evidence. */
  side: "ours" | "rival" | "yardstick";
  /** Gives the task to time, or a number that is itself the result, such as a count of bytes. */
  setUp(): Task<E> | number | Promise<Task<E> | number>;
  /** Is set up while no other job runs. */
  isGauge?: boolean;
}

export interface Row<E = Evidence> {
  id: string;
  title: string;
  /** By label. */
  jobs: Record<string, Job<E>>;
  figures: Figure[];
  /** Throws unless two jobs agree. The default is `checkEvidence`. */
  compare?(theirs: E, ours: E): void;
  /** A main row can also run in Chromium. */
  main?: boolean;
  /** Runs only under `--all` or `--browser`, or when a filter names it. */
  slow?: boolean;
  /** How often the jobs are set up afresh, for a time that differs from process to process. */
  rounds?: number;
  /** The turns of a round. */
  turns?: number;
  turnMs?: number;
}

const jobFor =
  (side: Job["side"]) =>
  <E = Evidence>(setUp: Job<E>["setUp"], options?: JobOptions): Job<E> => ({
    side,
    setUp,
    ...options,
  });

/** A job for worldmatrix. */
export const ours = jobFor("ours");
/** The same work, done without worldmatrix. */
export const rival = jobFor("rival");
/** A cost to compare with, such as a plain copy, which has no result to check. */
export const yardstick = jobFor("yardstick");

/** Something that is measured once, and is not the time of a call. */
export function gauge(measure: () => number | Promise<number>, side: Job["side"] = "ours"): Job {
  return { side, setUp: measure, isGauge: true };
}
