// Large trees in any index order, at every share of dirty nodes.

import { describe, expect, test } from "vitest";
import { Dirty, Scene } from "worldmatrix";
import { countPasses } from "../support/passes.js";
import { range, seeded, shuffled } from "../support/random.js";
import { SPACES } from "../support/reference.js";
import { viewMatrix } from "../support/shapes.js";

const COUNT = 3000;
const SHAPES = {
  flat: () => -1,
  bushy: (i) => ((i + 3) >> 2) - 1,
  chain: (i) => i - 1,
  "chains of 60": (i) => (i % 60 ? i - 1 : -1),
};
const ORDERS = {
  ascending: (slots) => slots,
  descending: (slots) => slots.reverse(),
  shuffled,
};

/** Whole-number positions add exactly, so a node's world x must be the sum along its path. */
function expectSums(scene, marked) {
  const { x, parent } = scene.views;
  const changed = [];
  const wrong = [];
  const sums = new Map([[-1, 0]]);
  const stale = new Set(marked);
  scene.root.walk(({ index }) => {
    sums.set(index, sums.get(parent[index]) + x[index]);
    if (stale.has(parent[index])) stale.add(index);
    if (stale.has(index)) changed.push(index);
  });
  expect(scene.update()).toBe(changed.length);
  expect([...scene.changedIndices()].join()).toBe(changed.sort((a, b) => a - b).join());
  sums.delete(-1);
  for (const [index, sum] of sums)
    if (viewMatrix(scene, "world", index)[12] !== sum) wrong.push(index);
  expect(wrong).toEqual([]);
}

describe.each(SPACES)("in %s", (space) => {
  const cases = Object.keys(SHAPES).flatMap((shape) =>
    Object.keys(ORDERS).map((order) => [shape, order]),
  );

  test.each(cases)("a %s tree in %s slots stays right through edits", (shape, order) => {
    const passes = countPasses();
    const random = seeded(7);
    const scene = new Scene({ space });
    const slots = ORDERS[order](range(scene.createNodes(COUNT, { x: 1 }), COUNT + 1), random);
    slots.forEach((slot, i) => scene.reparent(slot, slots[SHAPES[shape](i)] ?? 0));
    expectSums(scene, slots);

    const any = () => slots[Math.floor(random() * COUNT)];
    for (const count of [1, 2, 10, 50, 300, 2000]) {
      const marked = count === 1 ? [slots.at(-1)] : Array.from({ length: count }, any);
      for (const index of marked) {
        scene.views.x[index] = Math.floor(random() * 9);
        scene.markDirty(index, 1, count % 4 ? Dirty.Position : Dirty.All);
      }
      expectSums(scene, marked);

      const moved = marked.slice(0, 1 + (count >> 3)).filter((index) => {
        const parent = any();
        if (parent === index || scene.node(parent).isDescendantOf(scene.node(index))) return false;
        scene.reparent(index, parent);
        return true;
      });
      expectSums(scene, moved);
    }
    expect(Math.min(passes.sparse, passes.dense)).toBeGreaterThan(1);
  });
});

test("an idle scene runs no pass, and one moved leaf is one change", () => {
  const passes = countPasses();
  const scene = new Scene();
  scene.createNodes(COUNT);
  scene.update();
  const before = { ...passes };
  expect(scene.update()).toBe(0);
  expect(passes).toEqual(before);

  scene.node(1500).x = 1;
  expect(scene.update()).toBe(1);
  expect(scene.changedRange).toEqual({ start: 1500, end: 1501 });
  expect(passes).toEqual({ ...before, sparse: before.sparse + 1 });
});
