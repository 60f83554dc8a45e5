// Many small queries on a still scene, and one on a moving scene.

import type { Rect, Scene } from "worldmatrix";
import { refreshAll } from "../actions.js";
import { type Action, on } from "../contenders/index.js";
import { exactly } from "../evidence.js";
import { cost } from "../figures.js";
import { seeded } from "../random.js";
import { type Job, type Row, type Task } from "../row.js";
import { EXTENT } from "../workload.js";

const QUERIES = 1000;
const SIDE = 64;

type Call = "queryRect" | "pick";
/** Gives how many nodes a rectangle finds, or the index that a pick does. */
type Ask = (place: Rect) => number;

function createPlaces() {
  const random = seeded(8);
  const spread = () => Math.round((2 * random() - 1) * EXTENT);
  return Array.from({ length: QUERIES }, () => ({
    x: spread(),
    y: spread(),
    width: SIDE,
    height: SIDE,
  }));
}

function askAll(ask: Ask, prepare?: () => void): Task {
  const places = createPlaces();
  const answers = new Int32Array(QUERIES);
  const run = () => {
    prepare?.();
    for (let i = 0; i < QUERIES; i++) answers[i] = ask(places[i]);
  };
  run();
  return { run, evidence: exactly(answers) };
}

function askScene(scene: Scene, call: Call): Ask {
  if (call === "pick") return (place) => scene.pick(place)?.index ?? -1;
  const out = new Uint32Array(scene.slotCount);
  return (place) => scene.queryRect(place, out).length;
}

/** Its boxes are numbered in draw order. It is not asked to sort what a rectangle finds. */
const flatbush =
  (call: Call, rebuilds: boolean): Action<"views"> =>
  async (contender) => {
    const { default: Flatbush } = await import("flatbush");
    refreshAll(contender);
    const { count, indices, matrices: m } = contender.scene.pack();
    const build = () => {
      const built = new Flatbush(count);
      for (let i = 0; i < 6 * count; i += 6) {
        built.add(
          m[i + 4] + Math.min(m[i], 0) + Math.min(m[i + 2], 0),
          m[i + 5] + Math.min(m[i + 1], 0) + Math.min(m[i + 3], 0),
          m[i + 4] + Math.max(m[i], 0) + Math.max(m[i + 2], 0),
          m[i + 5] + Math.max(m[i + 1], 0) + Math.max(m[i + 3], 0),
        );
      }
      built.finish();
      return built;
    };
    let tree = build();
    const covers = (i: number, x: number, y: number) => {
      const dx = x - m[i + 4];
      const dy = y - m[i + 5];
      const area = m[i] * m[i + 3] - m[i + 1] * m[i + 2];
      const s = (dx * m[i + 3] - dy * m[i + 2]) / area;
      const t = (dy * m[i] - dx * m[i + 1]) / area;
      return s >= 0 && s <= 1 && t >= 0 && t <= 1;
    };
    const pick: Ask = ({ x, y }) => {
      let top = -1;
      for (const i of tree.search(x, y, x, y)) if (i > top && covers(6 * i, x, y)) top = i;
      return top < 0 ? -1 : indices[top];
    };
    const search: Ask = ({ x, y }) => tree.search(x, y, x + SIDE, y + SIDE).length;
    return askAll(call === "pick" ? pick : search, rebuilds ? () => (tree = build()) : undefined);
  };

function manyRow(call: Call): Row {
  const us = (moves: boolean) =>
    on("views", (contender) => {
      refreshAll(contender);
      const prepare = moves ? () => contender.move(1, 0) : undefined;
      return askAll(askScene(contender.scene, call), prepare);
    });
  const them = (rebuilds: boolean): Job => ({
    ...on("views", flatbush(call, rebuilds)),
    side: "rival",
  });
  const name = `1,000 small ${call}() calls`;
  return {
    id: `many-${call}`,
    title: `${name} on 100,000 nodes`,
    turns: 3,
    jobs: {
      Still: us(false),
      flatbush: them(false),
      Edited: us(true),
      "flatbush, built": them(true),
    },
    figures: [
      cost(`${name} on a still scene, over flatbush`, "Still", "flatbush"),
      cost(`${name} after an edit, over flatbush with its build`, "Edited", "flatbush, built"),
    ],
  };
}

const askMoving =
  (call: Call): Action<"views"> =>
  (contender) => {
    refreshAll(contender);
    const ask = askScene(contender.scene, call);
    const places = createPlaces();
    let frame = 0;
    const before = () => {
      contender.moveAll(++frame % 16);
      contender.update();
    };
    const run = () => ask(places[frame % QUERIES]);
    return { before, run, evidence: exactly(places.slice(0, 20).map(ask)) };
  };

const CALLS: Call[] = ["queryRect", "pick"];

export const QUERY_ROWS: Row[] = [
  ...CALLS.map(manyRow),
  {
    id: "one-query",
    title: "One small query a frame, on 100,000 moving nodes",
    jobs: Object.fromEntries(
      CALLS.map((call) => [call, { ...on("views", askMoving(call)), work: call }]),
    ),
    figures: [],
  },
];
