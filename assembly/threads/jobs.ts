// What src/threads/ calls for each chunk of the job that is on the board. The caller is thread 0.

import { getInt } from "../abi/access";
import { CLAIMS, JOB } from "../abi/board";
import { team } from "../abi/layout";
import { selectChunk, settleSelection } from "./select";
import { settleSweep, sweepChunk } from "./sweep";
import { Job, startOf } from "./team";

/** The chunks below `settled` had been settled before this call. */
export function runChunk(chunk: i32, settled: i32, thread: i32): void {
  const job = getInt(team.board, JOB);
  const start = startOf(chunk);
  const end = startOf(chunk + 1);
  // The caller may have given this worker up.
  if (thread && getInt(team.board, CLAIMS + chunk) != thread) return;
  if (job == Job.Sweep) sweepChunk(chunk, start, end, startOf(settled));
  else selectChunk(chunk, start, end);
}

/** Finishes the first chunk that is not settled, which a worker has died in. */
export function redoChunk(chunk: i32): void {
  runChunk(chunk, chunk, 0);
}

export function settleChunk(chunk: i32): void {
  const job = getInt(team.board, JOB);
  if (job == Job.Sweep) settleSweep(chunk, startOf(chunk), startOf(chunk + 1));
  else if (job == Job.Select) settleSelection(chunk, startOf(chunk));
}
