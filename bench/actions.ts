// What several topics have their contenders do. An action sets a contender up, and gives the task.

import type { Contender } from "./contenders/index.js";
import type { Evidence } from "./evidence.js";
import { type Job, type Task, yardstick } from "./row.js";
import { type Churn, createChurn, type Workload } from "./workload.js";

const AGEING_FRAMES = 1000;

/** A whole number, which V8 passes between functions without allocating. */
export const timeOf = (frame: number): number => frame % 16;

/** The matrices of the first nodes and of a spread of the others. */
export function sampleMatrices(matrixOf: (i: number) => number[], workload: Workload): Evidence {
  const { count, shape } = workload;
  return Array.from({ length: 400 }, (_, k) => {
    const i = k < 200 ? k : Math.floor(((k - 200) * (count - 1)) / 199);
    // Rounding adds up along a chain.
    return { values: matrixOf(i), share: 1e-4 * (shape === "chain" ? 1 + i / 200 : 1) };
  });
}

export function refreshAll(contender: Contender): void {
  contender.moveAll(0);
  contender.update();
}

/** Frames of `write` and an update. */
function frames(contender: Contender, workload: Workload, write: (t: number) => void): Task {
  let frame = 0;
  const run = () => {
    write(timeOf(++frame));
    contender.update();
  };
  refreshAll(contender);
  run();
  return { run, evidence: sampleMatrices(contender.world, workload) };
}

export function moveAll(contender: Contender, workload: Workload): Task {
  return frames(contender, workload, contender.moveAll);
}

/** Frames in which a random `share` of the nodes moves. */
export function moveSome(share: number) {
  return (contender: Contender, workload: Workload): Task => {
    const { anyOrder, count } = workload;
    const moving = Math.round(count * share);
    let next = 0;
    return frames(contender, workload, (t) => {
      for (let k = 0; k < moving; k++) {
        contender.move(anyOrder[next], t);
        if (++next === count) next = 0;
      }
    });
  };
}

/** An update alone, after `before` has marked what it is to compute. */
export function updateAfter(contender: Contender, workload: Workload, before?: () => void): Task {
  refreshAll(contender);
  return { before, run: contender.update, evidence: sampleMatrices(contender.world, workload) };
}

export function updateAll(contender: Contender & { markAll(): void }, workload: Workload): Task {
  return updateAfter(contender, workload, contender.markAll);
}

/** Frames in which all nodes move and 1% are replaced, in an aged scene. `draw` ends each. */
export function churn(
  contender: Contender & { replace(churn: Churn): void },
  workload: Workload,
  draw?: () => void,
): Task {
  const { changes, next } = createChurn(workload);
  let frame = 0;
  const run = () => {
    contender.replace(changes);
    contender.moveAll(timeOf(++frame));
    contender.update();
    draw?.();
  };
  // It is replacing that ages a scene, so the slow rest is done in one frame of fifty.
  for (let age = 1; age <= AGEING_FRAMES; age++) {
    next();
    if (age % 50 === 0) run();
    else contender.replace(changes);
  }
  return { before: next, run, evidence: sampleMatrices(contender.world, workload) };
}

/** One copy of some bytes, between the same two buffers every time. */
export function plainCopy(byteLength: number, isShared = false): Job {
  return yardstick(() => {
    const from = new Uint8Array(byteLength).fill(1);
    const to = new Uint8Array(new (isShared ? SharedArrayBuffer : ArrayBuffer)(byteLength));
    return { run: () => to.set(from) };
  });
}
