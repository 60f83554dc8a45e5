// `update()` alone. The marking is not timed.

import { Scene } from "worldmatrix";
import { sampleMatrices, updateAfter, updateAll } from "../actions.js";
import { type Action, alone, each, LABELS, on } from "../contenders/index.js";
import { cost, lead } from "../figures.js";
import type { Row } from "../row.js";

const { views, typed, objects, glMatrix } = LABELS;
const [THOUSAND, MILLION] = [{ count: 1000 }, { count: 1_000_000 }];

/** Gives a scene in quaternion mode the poses of the contender's. */
const updateQuaternions: Action<"views"> = (contender, workload) => {
  const scene = new Scene({ space: "3d", rotationMode: "quaternion", capacity: workload.count });
  contender.moveAll(0);
  workload.parents.forEach((parent, i) => {
    const source = contender.scene.node(i + 1);
    const node = scene.createNode({ parent: parent + 1, quaternion: source.getQuaternion() });
    node.setPosition(source.getPosition()).setScale(source.getScale());
  });
  contender.scene.dispose();
  scene.update();
  const matrixOf = (i: number) => [...scene.views.world.subarray(16 * (i + 1), 16 * (i + 2))];
  const evidence = sampleMatrices(matrixOf, workload);
  return { before: () => scene.markAllDirty(), run: () => scene.update(), evidence };
};

const idleOrder: Action<"views"> = ({ scene }) => {
  const out = new Uint32Array(scene.slotCount);
  return { run: () => scene.drawOrder(out) };
};

export const UPDATES: Row[] = [
  {
    id: "update-2d",
    title: "update() alone, all dirty",
    main: true,
    jobs: each(["views", "typed", "objects"], updateAll),
    figures: [lead("update() alone: against the best pure JavaScript", views, [typed, objects])],
  },
  {
    id: "update-3d",
    title: "update() alone in 3D, all dirty",
    main: true,
    jobs: each(["views", "glMatrix"], updateAll, { space: "3d" }),
    figures: [lead("update() alone, in 3D: against gl-matrix", views, [glMatrix])],
  },
  {
    id: "update-quaternions",
    title: "update() alone in quaternion mode, all dirty",
    jobs: {
      Quaternions: on("views", updateQuaternions, { space: "3d" }),
      Euler: on("views", updateAll, { space: "3d" }),
      [glMatrix]: on("glMatrix", updateAll, { space: "3d" }),
    },
    figures: [
      lead("update() in quaternion mode: against Euler mode", "Quaternions", ["Euler"]),
      lead("update() in quaternion mode: against gl-matrix", "Quaternions", [glMatrix]),
    ],
  },
  {
    id: "update-variants",
    title: "update() of shuffled nodes, and of a million",
    slow: true,
    turns: 15,
    turnMs: 20,
    jobs: {
      Plain: alone(updateAll),
      Shuffled: alone(updateAll, { shuffle: true }),
      Million: alone(updateAll, MILLION),
    },
    figures: [
      cost("update() with shuffled indices, over ordered", "Shuffled", "Plain"),
      cost("update() of 1,000,000, over 100,000", "Million", "Plain"),
    ],
  },
  {
    id: "idle",
    title: "Nothing changed",
    slow: true,
    turnMs: 10,
    jobs: {
      "update(), 1,000": alone(updateAfter, THOUSAND),
      "update(), 1,000,000": alone(updateAfter, MILLION),
      "drawOrder(), 1,000": alone(idleOrder, THOUSAND),
      "drawOrder(), 1,000,000": alone(idleOrder, MILLION),
    },
    figures: [
      cost("Idle update() at 1,000,000, over 1,000", "update(), 1,000,000", "update(), 1,000"),
    ],
  },
];
