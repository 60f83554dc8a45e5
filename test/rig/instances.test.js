// The one rule: a rigged node is drawn, picked and bounded as an instance of its prefab would be.

import { describe, expect, test } from "vitest";
import { Skin } from "worldmatrix";
import { expectClose } from "../support/expect.js";
import { range } from "../support/random.js";
import { KINDS, QUATERNION_KINDS } from "../support/reference.js";
import { expectedRows, packRows, RandomRig } from "./random-rig.js";

const SEEDS = range(0, Number(process.env.RIG_SEEDS ?? 8));
const toleranceOf = (numbers) => 2e-3 * Math.max(10, ...numbers.map(Math.abs));
const PERSPECTIVE = [1, 0, 0, 0, 0, 1.3, 0, 0, 0, 0, -1.01, -1, 20, -30, 120, 140];

function expectSameRows(actual, expected) {
  const exact = ({ node, part, values }) => [node, part, ...values].join();
  expect(actual.map(exact)).toEqual(expected.map(exact));
  actual.forEach(({ matrix, color }, i) => {
    expectClose(matrix, expected[i].matrix, toleranceOf(matrix));
    expectClose(color, expected[i].color, 2);
  });
}

/** Some nodes are at rest, some play one clip, and some are in a fade. */
function posed(seed, kind) {
  const random = new RandomRig(seed, kind);
  const { rig, nodes, clips, dice } = random;
  const plans = nodes.map((node, i) => {
    const [from, to] = [dice.below(3), dice.below(3)];
    const plan = {
      from,
      to,
      time: dice.between(-1, 3),
      loop: i % 2 === 0,
      fade: i > 3 && from !== to && dice.between(0.26, 2),
    };
    if (i > 0) rig.play([node], clips[from].name, { time: plan.time, loop: plan.loop });
    if (plan.fade) rig.play([node], clips[to].name, { fade: plan.fade });
    return plan;
  });
  rig.advance(0.25);
  const twin = random.instances((scene, tops, i, rest) => {
    const { from, to, time, loop, fade } = plans[i];
    if (i > 0) clips[from].apply(scene, tops, (loop ? time : Math.max(time, 0)) + 0.25, { loop });
    if (fade) clips[to].apply(scene, tops, 0.25, { weight: 0.25 / fade, rest });
  });
  return { random, twin };
}

describe.each([...KINDS, ...QUATERNION_KINDS])("in %o", (kind) => {
  const is3d = kind.space === "3d";

  test.each(SEEDS)("rig %i looks as its instances do", (seed) => {
    const { random, twin } = posed(seed, kind);
    const { scene, rig, nodes, dice } = random;
    const rect = { x: dice.between(-150, 0), y: dice.between(-150, 0), width: 150, height: 150 };
    for (const options of [
      {},
      { cull: rect },
      { cull: PERSPECTIVE },
      { layout: is3d ? "affine" : "mat4" },
    ])
      expectSameRows(packRows(random, options), expectedRows(twin, nodes, options));

    const size = is3d ? 16 : 6;
    twin.scene.update();
    for (const part of range(0, random.entries.length)) {
      const matrices = rig.matrices(nodes, part);
      twin.tops.forEach((top, i) => {
        const world = [
          ...twin.scene.views.world.subarray(size * (top + part), size * (top + part + 1)),
        ];
        expectClose(matrices.subarray(size * i, size * (i + 1)), world, toleranceOf(world));
      });
    }

    nodes.forEach((node, i) => {
      for (const name of ["getSubtreeBounds", "getLocalSubtreeBounds"]) {
        const expected = Object.values(twin.scene.node(twin.tops[i])[name]() ?? {});
        expectClose(Object.values(scene.node(node)[name]() ?? {}), expected, toleranceOf(expected));
      }
    });

    const rows = expectedRows(twin, nodes, { cull: rect });
    expect([...scene.queryRect(rect)]).toEqual([...new Set(rows.map(({ node }) => node))]);
    for (const { matrix } of expectedRows(twin, nodes, { layout: "mat4" }).filter(
      (_, i) => i % 4 === 0,
    )) {
      const [x, y, z] = [0, 1, 2].map(
        (i) => matrix[12 + i] + 0.4 * matrix[i] + 0.7 * matrix[4 + i],
      );
      const parts = twin.tops.map(
        (top) =>
          (twin.scene.pick({ x, y }, { under: twin.scene.node(top) })?.index ?? top - 1) - top,
      );
      expect(nodes.map((node) => rig.partAt(node, { x, y }))).toEqual(parts);
      expect(scene.pick({ x, y })?.index).toBe(nodes[parts.findLastIndex((part) => part >= 0)]);
      if (!is3d) continue;
      const ray = [
        { x: x + 300, y: y + 100, z: z + 500 },
        { x: -3, y: -1, z: -5 },
      ];
      const [hit, expected] = [scene.raycast(...ray), twin.scene.raycast(...ray)];
      expect(hit.node.index).toBe(
        nodes[twin.tops.findLastIndex((top) => top <= expected.node.index)],
      );
      expectClose([hit.distance], [expected.distance], 0.5);
    }

    if (!is3d) return;
    const joints = range(0, 4).map(() => dice.below(random.entries.length));
    const skin = new Skin({
      joints,
      inverseBindMatrices: range(0, 64).map(() => dice.between(-1, 1)),
    });
    const whole = skin.palettes(twin.scene, twin.tops);
    const expected = range(0, 12 * 4 * nodes.length).map(
      (i) => whole[16 * Math.floor(i / 12) + 4 * (i % 4) + ((i % 12) >> 2)],
    );
    expectClose(rig.palettes(nodes, skin), expected, toleranceOf(expected));
  });

  test.each(SEEDS)("the bound of rig %i, with layers, holds every part", (seed) => {
    const random = new RandomRig(seed, kind, (dice, part) => ({
      layers: { over: { mask: [part()] }, more: { additive: true }, most: { additive: true } },
      ...dice.maybe(0.3, () => ({ rootMotion: 1 })),
    }));
    const { scene, rig, nodes, dice } = random;
    for (const node of nodes) {
      scene.node(node).setScale(dice.pick([0.05, 1, 3]), dice.pick([0.05, 0.5]));
      for (const layer of [undefined, "over", "more", "most"])
        rig.play([node], `clip ${dice.below(3)}`, {
          layer,
          time: dice.between(0, 2),
          fade: dice.pick([0, 1]),
        });
    }
    rig.advance(0.4);
    const all = packRows(random, { layout: "mat4" });
    for (const { node, part, matrix } of all) {
      const [s, t] = [dice.pick([0.01, 0.99]), dice.pick([0.01, 0.99])];
      const [x, y] = [0, 1].map((i) => matrix[12 + i] + s * matrix[i] + t * matrix[4 + i]);
      const cull = { x: x - 0.01, y: y - 0.01, width: 0.02, height: 0.02 };
      const meets = ({ matrix: m }) =>
        [x, y].every(
          (at, i) =>
            Math.abs(at - m[12 + i] - (m[i] + m[4 + i]) / 2) <=
            (Math.abs(m[i]) + Math.abs(m[4 + i])) / 2 + 0.01,
        );
      expect(packRows(random, { cull, layout: "mat4" })).toEqual(all.filter(meets));
      if (part > 0) expect([...scene.inView(cull)]).toContain(node);
    }
    expect(scene.inView({ x: 1e8, y: 0, width: 1, height: 1 })).toHaveLength(0);
  });
});
