// Bytes held, and bytes thrown away.

import { moveAll, moveSome } from "../actions.js";
import { type Action, isOurs, LABELS, load } from "../contenders/index.js";
import { bytes } from "../figures.js";
import { gauge, type Job, type Row } from "../row.js";
import { garbageOf } from "./garbage.js";
import { createWorkload } from "../workload.js";
import { pack } from "./drawing.js";

const gauges = () => import("../node/gauges.js");
const { views, nodes, pixi, three } = LABELS;

function resident(name: "views" | "nodes" | "pixi" | "three"): Job {
  const measure = async () => (await gauges()).resident(await load(name));
  return gauge(measure, isOurs(name) ? "ours" : "yardstick");
}

async function reserved(): Promise<number> {
  const workload = createWorkload({});
  return (await load("views"))(workload).scene.views.x.buffer.byteLength / workload.count;
}

function garbage<N extends "views" | "nodes">(name: N, action: Action<N>): Job {
  return garbageOf(async () => {
    const workload = createWorkload({});
    return action((await load(name))(workload), workload);
  });
}

const STEADY_FRAMES = {
  "All moving, views": garbage("views", moveAll),
  "All moving, Node objects": garbage("nodes", moveAll),
  "1% moving, views": garbage("views", moveSome(0.01)),
  "pack(), same count": garbage<"views">("views", pack(0.25)),
};

export const MEMORY: Row[] = [
  {
    id: "memory",
    title: "Bytes a node",
    jobs: { [views]: resident("views"), [nodes]: resident("nodes"), Reserved: gauge(reserved) },
    figures: [
      bytes("Resident memory a node", [views]),
      bytes("Resident memory a node, with its Node object", [nodes]),
      bytes("Reserved memory a node", ["Reserved"]),
    ],
  },
  {
    id: "memory-peers",
    title: "The peers' bytes a node",
    slow: true,
    jobs: { [pixi]: resident("pixi"), [three]: resident("three") },
    figures: [pixi, three].map((peer) => bytes(`Resident memory a node in ${peer}`, [peer])),
  },
  {
    id: "garbage",
    title: "Bytes of garbage a frame",
    slow: true,
    jobs: STEADY_FRAMES,
    figures: [bytes("Garbage in a steady frame", Object.keys(STEADY_FRAMES))],
  },
];
