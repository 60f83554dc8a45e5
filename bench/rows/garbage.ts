// A page loads every row too, so Node's gauges are imported inside the job.

import { gauge, type Job, type Task } from "../row.js";

/** The bytes that a task allocates in each call, once it is warm. */
export function garbageOf(setUp: () => Task | Promise<Task>): Job {
  return gauge(async () => (await import("../node/gauges.js")).garbage(await setUp()));
}
