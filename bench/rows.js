// The rows of the benchmark: what is run side by side, and the figures that follow from it.

import { quantile } from "./session.js";
import { SHAPES } from "./workload.js";

export const NAMES = {
  views: "worldmatrix, views",
  nodes: "worldmatrix, Node setters",
  typed: "JavaScript, typed arrays",
  objects: "JavaScript, objects",
  pixi: "PixiJS",
  three: "three.js",
};
const {
  views: VIEWS,
  nodes: NODES,
  typed: TYPED,
  objects: OBJECTS,
  pixi: PIXI,
  three: THREE,
} = NAMES;
const MILLION = { count: 1_000_000 };
const THOUSAND = { count: 1000 };

const withDefaults = (options) => ({ count: 100_000, ...options });
const run = (contender, action, argument, options) => ({
  contender,
  action,
  argument,
  options: withDefaults(options),
});
const ours = (...args) => run("views", ...args);
const each = (contenders, ...args) =>
  Object.fromEntries(contenders.split(" ").map((name) => [NAMES[name], run(name, ...args)]));
const gauge = (contender, name, argument) => ({
  contender,
  gauge: name,
  argument,
  options: withDefaults(),
});

// A figure is `{ name, value(results), unit }`, and its target is `atLeast` or `atMost`.

/** The median over the turns of how long `label` took beside `base`: the noise is slower than a turn. */
function ratio(results, label, base) {
  const bases = results[base].turnMediansMs;
  return quantile(
    results[label].turnMediansMs.map((ms, turn) => ms / bases[turn]),
    0.5,
  );
}
const lead = (name, label, rivals, atLeast) => ({
  name,
  atLeast,
  value: (r) => Math.min(...rivals.map((rival) => ratio(r, rival, label))),
});
const cost = (name, label, base, atMost, timesTheNodes = 1) => ({
  name,
  atMost,
  value: (r) => ratio(r, label, base) / timesTheNodes,
});
const spikes = (name) => ({ name, atMost: 3, value: (r) => r[VIEWS].p99Ms / r[VIEWS].medianMs });
const bytes = (name, label, atMost) => ({ name, atMost, unit: " B", value: (r) => r[label].value });

const UPDATE = "update(), all dirty";
const COPY = "Plain copy of 48 bytes a node";

export const ROWS = [
  {
    id: "update",
    title: "update() alone, all dirty",
    entries: { ...each("views typed objects", "update"), [COPY]: ours("copy", 48) },
    figures: [
      lead("update(), all dirty, against the best pure JavaScript", VIEWS, [TYPED, OBJECTS], 5),
    ],
  },
  {
    id: "frame",
    title: "Frame, all moving",
    entries: each("views nodes typed objects pixi three", "frame"),
    figures: [
      lead(
        "Frame through views, against the faster of PixiJS and three.js",
        VIEWS,
        [PIXI, THREE],
        30,
      ),
      lead("Frame through Node setters, against the same", NODES, [PIXI, THREE], 15),
    ],
  },
  {
    id: "frame-few",
    title: "Frame, a random 1% moving",
    entries: each("views nodes typed objects pixi", "frame", 0.01),
    figures: [lead("Frame with 1% moving, against PixiJS", VIEWS, [PIXI], 5)],
  },
  {
    id: "frame-top",
    title: "Frame, only the top node moves",
    entries: each("views typed objects pixi", "frameTop"),
    figures: [lead("Frame with only the top moving, against PixiJS", VIEWS, [PIXI], 20)],
  },
  {
    id: "frame-churn",
    title: "Frame, all moving and 1% replaced, after 1,000 such frames",
    turns: 3,
    turnMs: 300,
    entries: each("views pixi three", "frameChurn"),
    figures: [
      lead("Frame with 1% replaced, against the faster peer", VIEWS, [PIXI, THREE], 12),
      spikes("Its p99, over its median"),
    ],
  },
  {
    id: "frame-3d",
    title: "Frame in 3D, all moving",
    entries: each("views three", "frame", 1, { space: "3d" }),
    figures: [lead("Frame in 3D, against three.js", VIEWS, [THREE], 12)],
  },
  {
    id: "variants",
    title: "update() in other circumstances",
    turns: 25,
    entries: {
      [UPDATE]: ours("update"),
      "Shuffled indices": ours("update", undefined, { shuffle: true }),
      "1,000,000 nodes": ours("update", undefined, MILLION),
      "Positions only": ours("updateMoved"),
      "cocos2d-x, with anchors": ours("update", undefined, { convention: "cocos2d-x" }),
      "cocos2d-x-3.2, with anchors": ours("update", undefined, { convention: "cocos2d-x-3.2" }),
      "One node in 1,000 skewed": ours("update", undefined, { skewEvery: 1000 }),
      [COPY]: ours("copy", 48),
      [`${COPY}, 1,000,000 nodes`]: ours("copy", 48, MILLION),
    },
    figures: [
      cost("update() with shuffled indices, over ordered", "Shuffled indices", UPDATE, 2),
      cost("update() a node at 1,000,000, over 100,000", "1,000,000 nodes", UPDATE, 1.5, 10),
      cost("update() of positions only, over a full change", "Positions only", UPDATE, 0.9),
      cost("update() under cocos2d-x, over the default", "cocos2d-x, with anchors", UPDATE, 1.3),
      cost(
        "update() under cocos2d-x-3.2, over the default",
        "cocos2d-x-3.2, with anchors",
        UPDATE,
        1.3,
      ),
      cost("update() with a few skewed nodes, over none", "One node in 1,000 skewed", UPDATE, 1.1),
    ],
  },
  {
    id: "idle",
    title: "Nothing changed",
    turnMs: 10,
    entries: {
      "update(), 1,000 nodes": ours("idle", undefined, THOUSAND),
      "update(), 1,000,000 nodes": ours("idle", undefined, MILLION),
      "drawOrder(), 1,000 nodes": ours("drawOrder", undefined, THOUSAND),
      "drawOrder(), 1,000,000 nodes": ours("drawOrder", undefined, MILLION),
    },
    figures: ["update()", "drawOrder()"].map((call) =>
      cost(
        `Idle ${call} at 1,000,000, over 1,000`,
        `${call}, 1,000,000 nodes`,
        `${call}, 1,000 nodes`,
        1.25,
      ),
    ),
  },
  {
    id: "memory",
    title: "Bytes a node",
    entries: {
      ...Object.fromEntries(
        ["views", "nodes", "pixi", "three"].map((c) => [
          `Resident: ${NAMES[c]}`,
          gauge(c, "resident"),
        ]),
      ),
      "Reserved: worldmatrix": gauge("views", "reserved"),
    },
    figures: [bytes("Resident memory a node, without Node objects", `Resident: ${VIEWS}`, 160)],
  },
  {
    id: "garbage",
    title: "Bytes of garbage a frame",
    entries: {
      "All moving, views": gauge("views", "garbage", ["frame"]),
      "All moving, Node setters": gauge("nodes", "garbage", ["frame"]),
      "1% moving, views": gauge("views", "garbage", ["frame", 0.01]),
      "pack(), same count": gauge("views", "garbage", ["pack", 0.25]),
    },
    figures: [
      {
        ...bytes("Garbage in a steady frame, the most of these", undefined, 0),
        value: (r) => Math.max(...Object.values(r).map(({ value }) => value)),
      },
    ],
  },
  ...[
    ["pack-quarter", "a quarter", 0.25],
    ["pack-all", "everything", 1],
  ].map(([id, shown, share]) => ({
    id,
    title: `pack() with culling, ${shown} in view`,
    entries: { ...each("views typed", "pack", share), [UPDATE]: ours("update") },
    figures: [
      cost(`pack() with ${shown} in view, over update()`, VIEWS, UPDATE, 1.5),
      lead("The same, against pure JavaScript", VIEWS, [TYPED], 3),
    ],
  })),
  {
    id: "pick",
    title: "A pick that hits nothing",
    entries: {
      ...each("views pixi", "pickMiss", undefined, { pickable: true }),
      [UPDATE]: ours("update", undefined, { pickable: true }),
    },
    figures: [
      cost("A pick that hits nothing, over update()", VIEWS, UPDATE, 1),
      lead("The same, against PixiJS", VIEWS, [PIXI], 10),
    ],
  },
  {
    id: "sort",
    title: "A new zIndex on every one of 100,000 siblings, and the sort",
    entries: each("views pixi", "sort", undefined, { shape: "flat" }),
    figures: [lead("A new zIndex everywhere, against PixiJS", VIEWS, [PIXI], 5)],
  },
  {
    id: "whole-frame",
    title: "Frame, all moving and 1% replaced, with pack()",
    turnMs: 100,
    entries: each("views", "frameChurn", true),
    figures: [spikes("Frame with 1% replaced and pack(): p99 over median")],
  },
  {
    id: "publish",
    title: "Handing a frame to another thread",
    entries: {
      "publish(), shared": ours("publish", "shared"),
      "publish(), transfer": ours("publish", "transfer"),
      "Plain copy of the frame": ours("copy", 24),
      "The same, into shared memory": ours("copyShared", 24),
    },
    figures: ["shared", "transfer"].map((transport) =>
      cost(
        `publish(), ${transport}, over one copy`,
        `publish(), ${transport}`,
        "Plain copy of the frame",
        1.5,
      ),
    ),
  },
  {
    id: "latest",
    title: "Taking a new frame, with cold caches",
    turns: 8,
    turnMs: 100,
    entries: {
      "latest(), 1,000 nodes": ours("latest", undefined, THOUSAND),
      "latest(), 100,000 nodes": ours("latest"),
    },
    figures: [
      cost(
        "latest() at 100,000, over 1,000",
        "latest(), 100,000 nodes",
        "latest(), 1,000 nodes",
        1.25,
      ),
    ],
  },
  {
    id: "workers",
    title: "Frames a second, all moving",
    entries: {
      "One worker": gauge("views", "throughput", 1),
      "Two workers": gauge("views", "throughput", 2),
    },
    figures: [
      {
        name: "Throughput of two scenes in two workers, over one",
        value: (r) => r["Two workers"].value / r["One worker"].value,
      },
    ],
  },
  ...[undefined, MILLION].map((options) => {
    const size = options ? "1,000,000" : "100,000";
    return {
      id: options ? "snapshot-million" : "snapshot",
      title: `Snapshots of ${size} nodes`,
      entries: {
        "snapshot()": ours("snapshot", undefined, options),
        "snapshot(reuse)": ours("snapshot", true, options),
        "Plain copy of the snapshot into a new array": ours("copySnapshot", undefined, options),
        "restore()": ours("restore", undefined, options),
        "The first update() after it": ours("updateRestored", undefined, options),
        // In a process of its own, or it would also pay for settling the restored tree.
        [UPDATE]: ours("update", undefined, { ...options, apart: true }),
      },
      figures: ["snapshot()", "snapshot(reuse)", "restore()"].map((call) =>
        cost(`${call} at ${size}, over update()`, call, UPDATE, 5),
      ),
    };
  }),
];

export const SIZES = [1000, 10_000, 100_000, 1_000_000];
export const SHARES = [0.001, 0.01, 0.1, 0.3, 1];

/** Frames against both pure JavaScript contenders. The shares of a shape and size share processes. */
export const SWEEP = Object.keys(SHAPES).flatMap((shape) =>
  SIZES.flatMap((count) =>
    SHARES.map((share) => ({
      id: `sweep-${shape}-${count}-${100 * share}%`,
      title: `Frame, ${shape} of ${count.toLocaleString("en")}, ${100 * share}% moving`,
      cell: { shape, count, share },
      group: `${shape}-${count}`,
      turns: 3,
      turnMs: 15,
      entries: each("views typed objects", "frame", share, { shape, count }),
      figures: [lead("Against the better pure JavaScript", VIEWS, [TYPED, OBJECTS], 1)],
    })),
  ),
);
