// Creating and destroying nodes.

import { Scene } from "worldmatrix";
import { exactly } from "../evidence.js";
import { cost } from "../figures.js";
import { seeded } from "../random.js";
import { ours, type Row, type Task } from "../row.js";

const AGEING_FRAMES = 20;

/** Replaces 1% of the figures by ones of other sizes, which leaves gaps of every length. */
function replaceFigures(nodeCount: number): Task {
  const random = seeded(5);
  const scene = new Scene({ capacity: 1.5 * nodeCount });
  const createFigure = () => {
    const size = 5 + Math.floor(36 * random());
    const top = scene.createNodes(size);
    scene.setNodes(top + 1, size - 1, { parent: top });
    return top;
  };
  const tops: number[] = [];
  while (scene.nodeCount < nodeCount) tops.push(createFigure());

  const doomed = new Uint32Array(Math.round(tops.length / 100));
  const before = () => {
    scene.update();
    for (let k = 0; k < doomed.length; k++) {
      const place = Math.floor(random() * tops.length);
      doomed[k] = tops[place];
      tops[place] = tops[tops.length - 1];
      tops.pop();
    }
  };
  const run = () => {
    scene.despawn(doomed);
    for (let k = 0; k < doomed.length; k++) tops.push(createFigure());
  };
  for (let frame = 0; frame < AGEING_FRAMES; frame++) {
    before();
    run();
  }
  return { before, run, evidence: exactly(tops.slice(-doomed.length)) };
}

export const STRUCTURE: Row[] = [
  {
    id: "replace-figures",
    title: "Replacing 1% of figures of 5 to 40 nodes with createNodes",
    jobs: {
      "100,000": ours(() => replaceFigures(100_000), { work: "few" }),
      "1,000,000": ours(() => replaceFigures(1_000_000), { work: "many" }),
    },
    figures: [
      cost("Replacing 1% of the figures at 1,000,000, over 100,000", "1,000,000", "100,000"),
    ],
  },
];
