// Saving and restoring a scene.

import type { Scene } from "worldmatrix";
import { updateAll } from "../actions.js";
import { alone } from "../contenders/index.js";
import { cost } from "../figures.js";
import type { Row, Task } from "../row.js";

type Subject = { scene: Scene };

const snapshot = ({ scene }: Subject): Task => ({ run: () => scene.snapshot() });

function snapshotReusing({ scene }: Subject): Task {
  const { buffer } = scene.snapshot();
  return { run: () => scene.snapshot(buffer) };
}

/** The least that returning a new snapshot can cost: allocating its bytes and writing them once. */
function copySnapshot({ scene }: Subject): Task {
  const bytes = scene.snapshot();
  return { run: () => bytes.slice() };
}

function restore({ scene }: Subject): Task {
  const bytes = scene.snapshot();
  return { before: () => scene.update(), run: () => scene.restore(bytes) };
}

function restoreWithNode({ scene }: Subject): Task {
  scene.node(scene.slotCount - 1);
  return restore({ scene });
}

function updateRestored({ scene }: Subject): Task {
  const bytes = scene.snapshot();
  return { before: () => scene.restore(bytes), run: () => scene.update() };
}

function snapshotRow(id: string, count: number): Row {
  const size = count.toLocaleString("en");
  return {
    id,
    title: `Snapshots of ${size} nodes`,
    slow: count > 100_000,
    jobs: {
      "snapshot()": alone(snapshot, { count }),
      "snapshot(reuse)": alone(snapshotReusing, { count }),
      "Copy into a new array": alone(copySnapshot, { count }),
      "restore()": alone(restore, { count }),
      "restore(), one Node": alone(restoreWithNode, { count }),
      "The update() after it": alone(updateRestored, { count }),
      "update()": alone(updateAll, { count }),
    },
    figures: [
      ...["snapshot()", "snapshot(reuse)", "restore()"].map((call) =>
        cost(`${call} at ${size}, over update()`, call, "update()"),
      ),
      cost(
        `restore() at ${size} with a Node for the last, over none`,
        "restore(), one Node",
        "restore()",
      ),
    ],
  };
}

export const SNAPSHOTS = [snapshotRow("snapshot", 100_000), snapshotRow("snapshot-million", 1e6)];
