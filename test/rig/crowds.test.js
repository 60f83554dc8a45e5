// A long pack of several rigs and plain nodes equals the packs of its nodes, one after another.

import { describe, expect, test } from "vitest";
import { Clip, Prefab, Rig, Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { rowsOf } from "./random-rig.js";
import { ramp } from "./support.js";

const TYPES = [Uint8Array, Int16Array, Float32Array, Float64Array];
const blink = (node) => ({ node, property: "visible", times: [0, 0.5], values: [1, 0] });

/** Each has some parts, and tracks that drop, paint or reorder them. */
const KINDS = [
  [0, []],
  [2, [ramp(1, "angle", 0, 90)]],
  [5, [ramp(2, "angle", 0, 90)]],
  [6, [blink(2), blink(6)]],
  [9, [ramp(3, "alpha", 1, 0), blink(4)]],
  [4, [{ ...blink(1), property: "zIndex" }, blink(3)]],
];

function crowd(seed, sizedShare) {
  const random = seeded(seed);
  const scene = new Scene();
  const columns = TYPES.map((type, i) => scene.column(`c${i}`, type));
  const rigs = KINDS.map(([parts, tracks], kind) => {
    const entries = range(1, parts + 1).map((i) => ({
      ...{ x: 3 * i, y: -i, width: 4, height: i },
      columns: i % 2 ? { c0: i, c3: i / 7 } : { c1: -i },
    }));
    const clips = [new Clip(tracks, { name: "clip", duration: 1 })];
    return new Rig(scene, { name: `rig ${kind}`, prefab: new Prefab([{}, ...entries]), clips });
  });
  const nodes = [];
  while (nodes.length < 2500) {
    const rig = rigs[Math.floor(random() * (rigs.length + 1))];
    // Mostly short runs of one kind, and a few that fill several batches.
    for (let run = random() < 0.05 ? 100 * random() : 3 * random(); run > 0; run--) {
      const id = nodes.length;
      const props = {
        ...{ x: 900 * random(), y: 900 * random(), angle: 360 * random(), tint: 4099 * id },
        ...((!rig || random() < sizedShare) && { width: 6, height: 6 }),
        columns: { c0: id & 255, c1: id, c2: id / 4, c3: id / 3 },
      };
      nodes.push((rig ?? scene).spawn(1, props)[0]);
      rig?.play(nodes.slice(-1), "clip", { time: random() });
    }
  }
  return { scene, nodes, columns };
}

test.each([
  { sizedShare: 0, options: {} },
  { sizedShare: 0, options: { cull: { x: 50, y: 100, width: 700, height: 750 } } },
  { sizedShare: 0.2, options: { cull: { x: -9, y: -9, width: 800, height: 990 } } },
  { sizedShare: 1, options: { layout: "mat4" } },
])("%j", ({ sizedShare, options }) => {
  const { scene, nodes, columns } = crowd(7 + sizedShare, sizedShare);
  const rows = (under) =>
    rowsOf(scene.pack({ ...options, under, colors: true, parts: true, columns }));
  const whole = rows();
  expect(whole.length).toBeGreaterThan(4000);
  expect(JSON.stringify(whole)).toBe(
    JSON.stringify(nodes.flatMap((node) => rows(scene.node(node)))),
  );
});

describe.each(["2d", "3d"])("in %s, a rig's bound", (space) => {
  /** Diamonds 100 across, far apart, under a layer at that angle. The first is at the origin. */
  function diamonds(angle, count) {
    const scene = new Scene({ space });
    const side = 100 / Math.SQRT2;
    const prefab = new Prefab([{}, { width: side, height: side, angle: 45 - angle }]);
    const parent = scene.createNode({ angle });
    const nodes = new Rig(scene, { name: "diamond", prefab }).spawn(count, { parent });
    scene.setEach(nodes, { x: range(0, count).map((i) => 1000 * i) });
    return { scene, parent, first: nodes[0] };
  }

  test.each([0, 45].flatMap((angle) => [1, 40].map((count) => [angle, count])))(
    "holds the corners of a part's box, under %i° and among %i",
    (angle, count) => {
      const { scene, parent, first } = diamonds(angle, count);
      for (const x of [-49.6, 49.5]) {
        for (const y of [-49.6, 49.5]) {
          const cull = { x, y, width: 0.1, height: 0.1 };
          expect([...scene.pack({ cull }).indices]).toEqual([first]);
          expect([...scene.queryRect(cull, { under: parent })]).toEqual([first]);
          expect([...scene.queryRect(cull)]).toEqual([first]);
        }
      }
    },
  );

  test("holds when the node's own size is not a number", () => {
    const { scene, first } = diamonds(0, 1);
    scene.views.width[first] = NaN;
    scene.markDirty(first);
    const { parts } = scene.pack({ cull: { x: 20, y: 0, width: 1, height: 1 }, parts: true });
    expect([...parts]).toEqual([1]);
  });
});
