// Many small queries on a still scene are answered from an index, which must never show.

import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { KINDS } from "../support/reference.js";
import { Session } from "./session.js";

/** Each query sorts the index a little further, where it looks. */
function makeIndexed(scene) {
  for (let i = 0; i < 30; i++) scene.pick({ x: 30 * i - 200, y: 130 * (i % 7) - 400 });
}

/** With an edit before each query, a scene scans all but its first 512 slots. */
function scanning(scene, query) {
  scene.markDirty(0);
  return query(scene);
}

function expectSameAnswers(scene, twin, rect) {
  const isOdd = ({ index }) => index % 2;
  for (const query of [
    (each) => each.queryRect(rect).join(),
    (each) => each.pick(rect)?.index,
    (each) => each.pick(rect, { filter: isOdd })?.index,
  ])
    expect(query(scene)).toBe(scanning(twin, query));
}

describe.each(KINDS)("$convention in $space", (kind) => {
  test("the answers are those of a scan, after any edit", () => {
    const session = new Session(kind, KINDS.indexOf(kind), 1);
    const { scene, twin, anyNode, oneOf } = session;
    session.both((each) => each.spawn(512, { parent: null }));
    session.populate(60);
    for (let step = 0; step < 50; step++) {
      makeIndexed(scene);
      session.edit();
      for (let i = 0; i < 8; i++) {
        if (i === 4) makeIndexed(scene);
        // Rectangles that just touch a node's box, from either side.
        const { x, y, width, height } = twin.node(anyNode()).getWorldBounds();
        const size = oneOf([0, 5, -5, 60, -60, 2000]);
        const share = oneOf([0, 0.5, 1]);
        const corner = { x: x + share * width, y: y + share * height };
        expectSameAnswers(scene, twin, { ...corner, width: size, height: size });
      }
    }
  });
});

test.each([
  ["x", (node) => (node.x = 50), []],
  ["width", (node) => (node.width = 0), []],
  ["anchor", (node) => (node.anchorX = 9), []],
  ["visible", (node) => (node.visible = false), []],
  ["destroy", (node) => node.destroy(), []],
  ["detach", (node) => node.setParent(null), []],
  ["zIndex", (node) => (node.zIndex = 1), [2, 1]],
  ["globalZIndex", (node) => (node.globalZIndex = 1), [2, 1]],
  ["siblingIndex", (node) => (node.siblingIndex = 1), [2, 1]],
  ["childOrder", (node) => (node.parent.childOrder = "y-descending"), [2, 1]],
])("an edit of %s shows at once", (_, edit, expected) => {
  const scene = new Scene();
  const [node] = [0, 1].map((y) => scene.createNode({ y, width: 10, height: 10 }));
  const query = () => [...scene.queryRect({ x: 0, y: 0, width: 1, height: 1 })];
  const saved = scene.snapshot();
  makeIndexed(scene);
  edit(node);
  expect(query()).toEqual(expected.length > 0 ? expected : [2]);
  makeIndexed(scene);
  scene.restore(saved);
  expect(query()).toEqual([1, 2]);
});

test.each([0, 1, 7, 8, 9, 64, 65, 513, 5000, 9000])(
  "%d nodes are found, among them piles, outliers and boxes that overflow",
  (count) => {
    const random = seeded(count);
    const [scene, twin] = [new Scene(), new Scene()];
    const odd = [{ x: 0, y: 0 }, { x: -1e30 }, { width: 1e6 }, { x: 3e38, width: 3e38 }];
    const nodes = range(0, count).map((i) => {
      const props = { x: 900 * random(), y: 900 * random() - 450, width: 9, height: 9 };
      return { ...props, zIndex: i % 3, ...odd[i % 50] };
    });
    for (const each of [scene, twin]) each.spawn(512);
    for (const props of nodes) for (const each of [scene, twin]) each.createNode(props);
    // The first queries find the index partly filled.
    for (const props of [...nodes.slice(0, 150), ...nodes.slice(-9), { x: 0, y: 0 }])
      expectSameAnswers(scene, twin, { ...props, width: 70, height: 70 });
  },
);
