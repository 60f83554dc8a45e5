// Whole frames: the writes, and then the update.

import { churn, moveAll, moveSome, sampleMatrices, timeOf } from "../actions.js";
import { type Action, each, LABELS } from "../contenders/index.js";
import { lead, spikes } from "../figures.js";
import type { Row } from "../row.js";

const { views, nodes, typed, objects, pixi, particles, three, glMatrix } = LABELS;

/** Frames that end with a buffer for the GPU. */
const moveAndDraw: Action<"views" | "nodes" | "particles"> = (contender, workload) => {
  let frame = 0;
  const run = () => {
    contender.moveAll(timeOf(++frame));
    contender.draw();
  };
  run();
  return { run, evidence: sampleMatrices(contender.quad, workload) };
};

export const FRAMES: Row[] = [
  {
    id: "frame-all",
    title: "Frame, all moving",
    main: true,
    jobs: each(["views", "nodes", "typed", "objects", "pixi", "three"], moveAll),
    figures: [
      lead("All moving: Nodes against the faster of PixiJS and three.js", nodes, [pixi, three]),
      lead("All moving: Nodes against plain JavaScript objects", nodes, [objects]),
      lead("All moving: Nodes against JavaScript in typed arrays", nodes, [typed]),
      lead("All moving: views against JavaScript in typed arrays", views, [typed]),
      lead("All moving: views against the faster of PixiJS and three.js", views, [pixi, three]),
    ],
  },
  {
    id: "frame-few",
    title: "Frame, a random 1% moving",
    main: true,
    jobs: each(["views", "nodes", "typed", "objects", "pixi"], moveSome(0.01)),
    figures: [
      lead("1% moving: Nodes against PixiJS", nodes, [pixi]),
      lead("1% moving: views against JavaScript in typed arrays", views, [typed]),
      lead("1% moving: views against PixiJS", views, [pixi]),
    ],
  },
  {
    id: "frame-scattered",
    title: "Frame, a random one of 1,000 flat nodes moving",
    jobs: each(["views", "typed", "objects"], moveSome(0.001), { shape: "flat", count: 1000 }),
    figures: [
      lead("One of 1,000 moving: against the best pure JavaScript", views, [typed, objects]),
    ],
  },
  {
    id: "frame-churn",
    title: "Frame, all moving and 1% replaced",
    main: true,
    slow: true,
    turns: 5,
    turnMs: 150,
    jobs: each(["views", "nodes", "pixi", "three"], churn),
    figures: [
      lead("1% replaced: Nodes against the faster of PixiJS and three.js", nodes, [pixi, three]),
      lead("1% replaced: views against the faster of PixiJS and three.js", views, [pixi, three]),
      spikes("1% replaced: p99 over median, through views", views),
    ],
  },
  {
    id: "frame-sprites",
    title: "Frame of flat sprites, up to the GPU's buffer",
    main: true,
    jobs: each(["views", "nodes", "particles"], moveAndDraw, { shape: "flat" }),
    figures: [
      lead("Flat sprites: Nodes against PixiJS's ParticleContainer", nodes, [particles]),
      lead("Flat sprites: views against PixiJS's ParticleContainer", views, [particles]),
    ],
  },
  {
    // gl-matrix keeps quaternions, so its frame first makes them from the Euler angles.
    id: "frame-3d",
    title: "Frame in 3D, all moving",
    main: true,
    jobs: each(["views", "nodes", "glMatrix", "three"], moveAll, { space: "3d" }),
    figures: [
      lead("3D, all moving: Nodes against three.js", nodes, [three]),
      lead("3D, all moving: views against gl-matrix", views, [glMatrix]),
      lead("3D, all moving: views against three.js", views, [three]),
    ],
  },
];
