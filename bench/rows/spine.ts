// A crowd of Spine skeletons: see ../games/spine/.

import { lead } from "../figures.js";
import { ours, rival, type Row } from "../row.js";

const TITLE = "2,000 Spine skeletons, to quads";
/** Half a percent of the walker's height. */
const TOLERANCE = 1.75;

async function play(side: "withLibrary" | "withSpine") {
  const { loadWalker } = await import("../games/spine/skeleton.js");
  return (await import("../games/spine/crowd.js"))[side]({ data: loadWalker(), count: 2000 });
}

export const SPINE: Row<number[]>[] = [
  {
    id: "spine",
    title: TITLE,
    jobs: {
      worldmatrix: ours(() => play("withLibrary")),
      "spine-core": rival(() => play("withSpine")),
    },
    compare(theirs, library) {
      const at = theirs.findIndex((value, i) => !(Math.abs(value - library[i]) <= TOLERANCE));
      if (at >= 0 || theirs.length !== library.length)
        throw new Error(`its quads differ, from number ${at >> 2}`);
    },
    figures: [lead(`${TITLE}: against spine-core`, "worldmatrix", ["spine-core"])],
  },
];
