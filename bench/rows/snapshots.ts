// Saving and restoring a scene.

import type { Scene } from "worldmatrix";
import { updateAll } from "../actions.js";
import { alone } from "../contenders/index.js";
import { cost } from "../figures.js";
import type { Row, Task } from "../row.js";

type Subject = { scene: Scene };

/** Page faults on its new array are what it costs above `snapshot(reuse)`. */
const snapshot = ({ scene }: Subject): Task => ({ run: () => scene.snapshot() });

function snapshotReusing({ scene }: Subject): Task {
  const { buffer } = scene.snapshot();
  return { run: () => scene.snapshot(buffer) };
}

function restore({ scene }: Subject): Task {
  const bytes = scene.snapshot();
  return { before: () => scene.update(), run: () => scene.restore(bytes) };
}

function updateRestored({ scene }: Subject): Task {
  const bytes = scene.snapshot();
  return { before: () => scene.restore(bytes), run: () => scene.update() };
}

export const SNAPSHOTS: Row[] = [
  {
    id: "snapshot",
    title: "Snapshots of 100,000 nodes",
    jobs: {
      "snapshot()": alone(snapshot),
      "snapshot(reuse)": alone(snapshotReusing),
      "restore()": alone(restore),
      "The update() after it": alone(updateRestored),
      "update()": alone(updateAll),
    },
    figures: ["snapshot()", "snapshot(reuse)", "restore()"].map((call) =>
      cost(`${call}, over update()`, call, "update()"),
    ),
  },
];
