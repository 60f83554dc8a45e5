// The figures that `--publish` measures and writes into the docs, by the question that they answer.
// A reader can take in 40 at most, and one that is shown for both Node and Chromium counts twice.

import { LABELS } from "../contenders/index.js";
import { bytes, cost, type Figure, growth, lead } from "../figures.js";
import type { Row } from "../row.js";
import { ROWS } from "./index.js";

export interface Published {
  /** The row whose jobs the figure is made from. */
  id: string;
  figure: Figure;
  /** Puts it in the README too, and runs it in Chromium if its row can. */
  isHeadline?: boolean;
}

const { views, nodes, typed, objects, pixi, particles, three } = LABELS;
const [US, EZ] = ["worldmatrix", "@three.ez/instanced-mesh"];
const GRIDS = [16, 24, 32].map((cell) => `Grid of ${cell}`);

const from = (id: string, figure: Figure): Published => ({ id, figure });
const headline = (id: string, figure: Figure): Published => ({ id, figure, isHeadline: true });
const byHand = (what: string) => lead(`${what}, against hand-written code`, US, ["By hand"]);
const onTwo = (what: string) =>
  lead(`${what}: two threads against one`, "Two threads", ["One thread"]);

/** By the names of the markers that they go between. */
export const PUBLISHED: Record<string, Published[]> = {
  compares: [
    headline("horde-near", byHand("A horde of 20,000, 3% in view")),
    headline("horde-far", byHand("A horde of 20,000, all in view")),
    from(
      "horde-near",
      lead("A horde of 20,000, 3% in view, against PixiJS Containers", US, [pixi]),
    ),
    headline("crowd-foxes", byHand("5,000 skinned foxes")),
    from("crowd-three", lead("5,000 skinned foxes, against three.js", US, [three])),
    headline("battle-rivals", lead(`5,000 skinned knights, against ${EZ}`, US, [EZ])),
    headline("spine", lead("2,000 Spine skeletons, against spine-core", US, ["spine-core"])),
    headline(
      "frame-all",
      lead("100,000 moving Nodes, against the faster of PixiJS and three.js", nodes, [pixi, three]),
    ),
    from("frame-churn", lead("The same, with 1% replaced in each frame", nodes, [pixi, three])),
    from("frame-all", lead("100,000 moving Nodes, against JavaScript objects", nodes, [objects])),
    from("frame-3d", lead("100,000 moving Nodes in 3D, against three.js", nodes, [three])),
    from("frame-few", lead("100,000 Nodes of which 1% move, against PixiJS", nodes, [pixi])),
    headline(
      "frame-all",
      lead("100,000 moved through views, against JavaScript typed arrays", views, [typed]),
    ),
    from(
      "frame-sprites",
      lead("100,000 flat sprites through views, against ParticleContainer", views, [particles]),
    ),
    from(
      "proximity-even",
      lead("30,000 shots among 20,000 targets, against a tuned grid", "SpatialIndex", GRIDS),
    ),
  ],
  costs: [
    from("crowd-fade", cost("Foxes that all cross-fade, over one clip", "a fade", "one clip")),
    from(
      "crowd-tenth",
      cost("Foxes with a tenth in view, over all in view", "a tenth in view", "all in view"),
    ),
    from(
      "update-variants",
      cost("`update()` with shuffled indices, over ordered", "Shuffled", "Plain"),
    ),
    from("snapshot", cost("`snapshot(reuse)`, over `update()`", "snapshot(reuse)", "update()")),
    from("snapshot", cost("`restore()`, over `update()`", "restore()", "update()")),
    from("memory", bytes("A node", [views])),
    from("memory", bytes("A node with its Node object", [nodes])),
    from("rigs-memory", growth("What a rig of 15 parts adds to its node", "one layer", "plain")),
    from("memory-peers", bytes("A PixiJS Container, for comparison", [pixi])),
  ],
  scales: [
    from("horde-80000-near", byHand("A horde of 80,000, 3% in view")),
    from("crowd-many", byHand("20,000 skinned foxes")),
    from("threads-crowd", onTwo("5,000 skinned foxes")),
    from("threads-figures", onTwo("`update()` of 1,000,000 nodes")),
    from(
      "update-variants",
      cost("`update()` of 1,000,000 nodes, over 100,000", "Million", "Plain"),
    ),
  ],
  loses: [
    from("horde-2000-near", byHand("A horde of 2,000, 3% in view")),
    from("horde-prefabs", byHand("A horde of 20,000 as prefabs, 3% in view")),
    from(
      "rigs-skirmish",
      lead("12,000 animated units as prefabs, against rigs", "Prefabs", ["Rigs"]),
    ),
    headline(
      "frame-sprites",
      lead("100,000 flat sprites as Nodes, against PixiJS's ParticleContainer", nodes, [particles]),
    ),
    from(
      "frame-scattered",
      lead("One of 1,000 nodes moves, against the best plain JavaScript", views, [typed, objects]),
    ),
  ],
};

/** The row with only what is published of it on that host, or nothing if none is. */
export function asPublished(row: Row<unknown>, host: string): Row<unknown> | undefined {
  const figures = Object.values(PUBLISHED)
    .flat()
    .filter(({ id, isHeadline }) => id === row.id && (host === "Node" || (isHeadline && row.main)))
    .map(({ figure }) => figure);
  if (figures.length === 0) return undefined;
  const needed = figures.flatMap(({ labels }) => labels);
  const jobs = Object.entries(row.jobs).filter(([label]) => needed.includes(label));
  return { ...row, figures, jobs: Object.fromEntries(jobs) };
}

export const PUBLISHED_ROWS = ROWS.filter((row) => asPublished(row, "Node"));
