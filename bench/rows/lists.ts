// Calls over lists: making instances, spawning, and setting and marking many nodes.

import { Dirty, Prefab, Scene } from "worldmatrix";
import { exactly } from "../evidence.js";
import { lead } from "../figures.js";
import { seeded } from "../random.js";
import { ours, type Row, type Task } from "../row.js";

const INSTANCES = 20_000;
const NODES = 100_000;

/** An enemy of six nodes. */
const ENTRIES = [
  {},
  { parent: 0, width: 22, height: 20 },
  { parent: 1, x: -5, y: 8, width: 5, height: 10, anchorY: 0 },
  { parent: 1, x: 5, y: 8, width: 5, height: 10, anchorY: 0 },
  { parent: 1, x: 3, y: -6, width: 16, height: 5, anchorX: 0 },
  { parent: 1, y: -18, width: 22, height: 3 },
];

type Build = (scene: Scene, tops: Uint32Array) => void;

function byPrefab(): Build {
  const prefab = new Prefab(ENTRIES);
  return (scene, tops) => scene.instantiate(prefab, tops.length, undefined, tops);
}

function byRanges(): Build {
  const entries = ENTRIES.map((entry) => ({ ...entry }));
  return (scene, tops) => {
    for (let i = 0; i < tops.length; i++) {
      const top = (tops[i] = scene.createNodes(entries.length));
      for (let k = 1; k < entries.length; k++) {
        entries[k].parent = top + (ENTRIES[k].parent ?? 0);
        scene.setNodes(top + k, 1, entries[k]);
      }
    }
  };
}

/** In a churned scene, the free slots are holes of every length between nodes that stay. */
function instances(build: Build, isChurned: boolean): Task {
  const scene = new Scene({ capacity: 3 * ENTRIES.length * INSTANCES });
  if (isChurned) {
    const random = seeded(6);
    scene.despawn(scene.spawn(2 * NODES).filter(() => random() < 0.8));
  }
  const tops = new Uint32Array(INSTANCES);
  const run = () => build(scene, tops);
  run();
  const last = tops[INSTANCES - 1];
  const xs = ENTRIES.map((_, k) => scene.node(last + k).getWorldPosition().x);
  const before = () => {
    scene.despawn(tops);
    scene.update();
  };
  return { before, run, evidence: exactly(isChurned ? [last, ...xs] : xs) };
}

/** A thousand of the nodes, chosen at random, go and as many come. */
function respawn(): Task {
  const random = seeded(7);
  const scene = new Scene({ capacity: NODES });
  const props = { width: 10, height: 4 };
  const alive = scene.spawn(NODES, props);
  const some = alive.subarray(0, 1000);
  const before = () => {
    scene.update();
    for (let k = 0; k < some.length; k++) {
      const other = k + Math.floor(random() * (NODES - k));
      [alive[k], alive[other]] = [alive[other], alive[k]];
    }
  };
  const run = () => {
    scene.despawn(some);
    scene.spawn(some.length, props, some);
  };
  for (let frame = 0; frame < 250; frame++) {
    before();
    run();
  }
  return { before, run, evidence: exactly([...some]) };
}

type Call = (scene: Scene, list: Uint32Array, x: Float32Array, y: Float32Array) => () => void;

/** The list is every other node or so, as after a query. */
function overList(call: Call): Task {
  const random = seeded(8);
  const scene = new Scene({ capacity: NODES });
  const list = scene.spawn(NODES).filter(() => random() < 0.5);
  const [x, y] = [0, 1].map(() => Float32Array.from(list, random));
  const run = call(scene, list, x, y);
  scene.update();
  run();
  const evidence = exactly([scene.update(), ...scene.views.y.subarray(0, 100)]);
  return { before: () => scene.update(), run, evidence };
}

const setEach: Call = (scene, list, x, y) => {
  const props = { x, y };
  return () => scene.setEach(list, props);
};
const setOneByOne: Call = (scene, list, x, y) => {
  const props = { x: 0.5, y: 0.5 };
  return () => {
    for (let i = 0; i < list.length; i++) {
      props.x = x[i];
      props.y = y[i];
      scene.setNodes(list[i], 1, props);
    }
  };
};
const setByNodes: Call = (scene, list, x, y) => {
  const nodes = Array.from(list, (index) => scene.node(index));
  return () => {
    for (let i = 0; i < nodes.length; i++) nodes[i].setPosition(x[i], y[i]);
  };
};
const markEach: Call = (scene, list) => () => scene.markEach(list, Dirty.Position);
const markOneByOne: Call = (scene, list) => () => {
  for (let i = 0; i < list.length; i++) scene.markDirty(list[i], 1, Dirty.Position);
};

function instantiateRow(isChurned: boolean): Row {
  const where = isChurned ? "into a churned scene" : "into an empty scene";
  const ranges = "createNodes and setNodes";
  return {
    id: isChurned ? "instantiate-churned" : "instantiate-empty",
    title: `20,000 prefabs of 6, ${where}`,
    turns: 5,
    jobs: {
      instantiate: ours(() => instances(byPrefab(), isChurned)),
      [ranges]: ours(() => instances(byRanges(), isChurned)),
    },
    figures: [lead(`instantiate ${where}: against ${ranges}`, "instantiate", [ranges])],
  };
}

export const LISTS: Row[] = [
  instantiateRow(false),
  instantiateRow(true),
  {
    id: "respawn",
    title: "despawn and spawn of 1,000 random nodes",
    jobs: { worldmatrix: ours(respawn) },
    figures: [],
  },
  {
    id: "each",
    title: "Setting and marking a list of 50,000",
    turns: 7,
    jobs: {
      setEach: ours(() => overList(setEach)),
      setNodes: ours(() => overList(setOneByOne)),
      setPosition: ours(() => overList(setByNodes)),
      markEach: ours(() => overList(markEach), { work: "marks" }),
      markDirty: ours(() => overList(markOneByOne), { work: "marks" }),
    },
    figures: [
      lead("setEach: against the faster loop of single calls", "setEach", [
        "setNodes",
        "setPosition",
      ]),
      lead("markEach: against a loop of markDirty", "markEach", ["markDirty"]),
    ],
  },
];
