import { describe, expect, test } from "vitest";
import { Clip, Prefab, Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { crowdOf, QUATERNIONS } from "./reference.js";

const key = (property, value, more) => ({
  node: 1,
  property,
  times: [0],
  values: [value].flat(),
  ...more,
});

/** Member 1 of one instance, after a cross-fade between two tracks. */
function faded(from, to, weight, options = {}) {
  const { scene, tops } = crowdOf(options, 2, 1);
  new Clip([from]).apply(scene, tops, 0);
  new Clip([to]).apply(scene, tops, 0, { weight });
  return scene.node(tops[0] + 1);
}

describe("a blend", () => {
  test.each([
    [170, -170, 0.5, 180],
    [360, 0, 0.5, 0],
    [350, 10, 0.25, -5],
    [200, 220, 0.5, 210],
    [10, 730, 1, 730],
  ])("of %d° and %d° at %d takes the shorter arc", (from, to, weight, expected) => {
    for (const name of ["angle", "rotationX", "rotationY"])
      expect(faded(key(name, from), key(name, to), weight, { space: "3d" })[name]).toBe(expected);
  });

  test("of other inputs does not wrap", () => {
    expect(faded(key("x", 170), key("x", -170), 0.5).x).toBe(0);
  });

  test.each([
    ["width", 20, 100],
    ["alpha", 0.25, 1],
    ["tint", 0xff0000, 0x0000ff],
    ["visible", false, true],
    ["zIndex", -3, 7],
    ["globalZIndex", 2, 4],
  ])("of step tracks of %s switches at 0.5", (name, from, to) => {
    const step = (value) => key(name, value, { interpolation: "step" });
    const values = [0.4, 0.5].map((weight) => faded(step(from), step(to), weight)[name]);
    expect(values).toEqual([from, to]);
  });

  test("of a stepping quaternion switches at 0.5", () => {
    const [from, to] = [
      key("quaternion", [1, 0, 0, 0]),
      key("quaternion", [0, 1, 0, 0], { interpolation: "step" }),
    ];
    const turns = [0.4, 0.6].map((weight) => faded(from, to, weight, QUATERNIONS).getQuaternion());
    expect(turns).toEqual([
      { x: 1, y: 0, z: 0, w: 0 },
      { x: 0, y: 1, z: 0, w: 0 },
    ]);
  });

  test("of tints goes by channel, between keys too", () => {
    expect(faded(key("tint", 0xff0040), key("tint", 0x0080c0), 0.25).tint).toBe(0xbf2060);
    const { scene, tops } = crowdOf({}, 2, 1);
    const clip = new Clip([
      { node: 1, property: "tint", times: [0, 1], values: [0xff0000, 0x0000ff] },
    ]);
    clip.apply(scene, tops, 0.2);
    expect(scene.node(tops[0] + 1).tint).toBe(0xcc0033);
  });
});

test("visible and z tracks change what is drawn, and its order", () => {
  const scene = new Scene();
  const quad = { width: 1, height: 1 };
  const tops = scene.instantiate(new Prefab([{}, quad, quad, quad]), 1);
  const times = [0, 1, 2];
  const clip = new Clip([
    { node: 1, property: "zIndex", times, values: [0, 5, 5] },
    { node: 2, property: "visible", times, values: [true, true, false] },
    { node: 3, property: "globalZIndex", times, values: [0, 0, 1] },
  ]);
  const drawn = (time) => (
    clip.apply(scene, tops, time, { loop: false }),
    [...scene.pack().indices].map((i) => i - tops[0])
  );
  expect([0.9, 1.5, 2].map(drawn)).toEqual([
    [1, 2, 3],
    [2, 3, 1],
    [1, 3],
  ]);
});

describe("rest", () => {
  const rest = new Clip([
    key("position", [1, 2, 0]),
    key("angle", 0),
    { node: 1, column: "frame", times: [0], values: [9] },
  ]);
  const fall = new Clip([
    key("position", [5, -6, 0]),
    key("angle", 90),
    { node: 1, column: "frame", times: [0], values: [3] },
  ]);
  const stand = new Clip([key("x", 3)]);

  test.each([
    [0, [5, -6, 90, 3]],
    [0.25, [4.5, -4, 67.5, 3]],
    [1, [3, 2, 0, 9]],
  ])("lets go of the old clip, at weight %d", (weight, expected) => {
    const { scene, tops } = crowdOf({}, 2, 1);
    const frame = scene.column("frame", Uint8Array);
    fall.apply(scene, tops, 0, { rest });
    stand.apply(scene, tops, 0, { weight, rest });
    const { x, y, angle, index } = scene.node(tops[0] + 1);
    expectClose([x, y, angle, frame.values[index]], expected);
  });

  test("must be a Clip that fits the scene", () => {
    const { scene, tops } = crowdOf({}, 2, 1);
    expectRefusal("INVALID_ARGUMENT", () => stand.apply(scene, tops, 0, { rest: {} }));
    expectRefusal("INVALID_ARGUMENT", () => stand.apply(scene, tops, 0, { rest }));
    expect(scene.views.x[tops[0] + 1]).toBe(1);
  });
});

describe("duration", () => {
  const tracks = [{ node: 0, column: "frame", times: [0, 0.1, 0.2, 0.3], values: [0, 1, 2, 3] }];

  test("lets a looping flipbook show its last frame", () => {
    const { scene, tops } = crowdOf({}, 1, 5);
    const { values } = scene.column("frame", Uint8Array);
    const clip = new Clip(tracks, { name: "flip", duration: 0.4 });
    clip.apply(scene, tops, [0.05, 0.15, 0.25, 0.35, 0.45]);
    expect([clip.name, clip.duration, ...tops.map((top) => values[top])]).toEqual([
      "flip",
      0.4,
      0,
      1,
      2,
      3,
      0,
    ]);
  });

  test.each([{ duration: 0.29 }, { duration: NaN }, { duration: "1" }, { name: 1 }, { length: 1 }])(
    "%o is refused",
    (options) => expectRefusal("INVALID_ARGUMENT", () => new Clip(tracks, options)),
  );
});

test("keys that are bunched up are each found", () => {
  const random = seeded(1);
  let time = 0;
  const times = range(0, 500).map((k) =>
    Math.fround((time += k % 100 ? 1e-3 * (1 + random()) : 50)),
  );
  const clip = new Clip([
    { node: 0, property: "x", times, values: range(0, 500), interpolation: "step" },
  ]);
  const { scene, tops } = crowdOf({}, 1, 500);
  clip.apply(scene, tops, times, { loop: false });
  expect(Array.from(tops, (top) => scene.views.x[top])).toEqual(range(0, 500));
});

describe("a member that has left its instance", () => {
  function setUp() {
    const scene = new Scene();
    const frame = scene.column("frame", Uint8Array);
    const tops = scene.instantiate(new Prefab([{}, {}, { parent: 1 }, { parent: 2 }, {}]), 2);
    const tracks = range(1, 5).flatMap((node) => [
      key("x", 10, { node }),
      { node, column: "frame", times: [0], values: [1] },
    ]);
    const clip = new Clip(tracks);
    const member = (offset) => scene.node(tops[0] + offset);
    /** The offsets that the clip moves. */
    function moved(within = scene) {
      const live = range(1, 5).filter((offset) => within.isAlive(tops[0] + offset));
      for (const offset of live)
        within.setNodes(tops[0] + offset, 1, { x: 500, columns: { frame: 0 } });
      clip.apply(within, tops, 0);
      const found = live.filter((offset) => within.views.x[tops[0] + offset] === 10);
      const { values } = within.column(frame.name, Uint8Array);
      expect(live.filter((offset) => values[tops[0] + offset])).toEqual(found);
      return found;
    }
    return { scene, tops, member, moved };
  }

  test("is skipped with what is under it, wherever it went", () => {
    const { scene, tops, member, moved } = setUp();
    for (const parent of [scene.root, null, scene.node(tops[1] + 1)]) {
      member(2).setParent(parent, { keepWorld: true });
      expect(moved()).toEqual([1, 4]);
      expect(moved(Scene.fromSnapshot(scene.snapshot()))).toEqual([1, 4]);
    }
  });

  test("moves again once it is back anywhere under its top", () => {
    const { scene, member, moved } = setUp();
    const sheath = scene.createNode({ parent: member(4) });
    member(2).setParent(sheath);
    expect(moved()).toEqual([1, 2, 3, 4]);
    sheath.setParent(scene.root);
    expect(moved()).toEqual([1, 4]);
    member(3).setParent(member(0));
    expect(moved()).toEqual([1, 3, 4]);
  });

  test("and one that is destroyed stays untouched after a restore", () => {
    const { scene, tops, member, moved } = setUp();
    member(4).destroy();
    const saved = scene.snapshot();
    scene.despawn(tops);
    scene.instantiate(new Prefab([{}, {}, {}, {}, {}]), 2);
    scene.restore(saved);
    scene.views.x[tops[0] + 4] = 0;
    expect([moved(), scene.views.x[tops[0] + 4]]).toEqual([[1, 2, 3], 0]);
  });
});

test("clips go on working while their memory is replaced by a larger one", () => {
  const { scene, tops } = crowdOf({}, 2, 1);
  const times = range(0, 20_000);
  const clips = range(0, 8).map(
    (k) => new Clip([{ node: 1, property: "x", times, values: times.map((t) => t * k) }]),
  );
  const at = (clip) => (clip.apply(scene, tops, 100.5), scene.views.x[tops[0] + 1]);
  for (let round = 0; round < 2; round++)
    expect(clips.map(at)).toEqual(range(0, 8).map((k) => 100.5 * k));
});

test.each([
  [[0, 0], 0.5, 40],
  [[0, 2, 1, 0], 0.5, 40],
  [[0, 0], [1, 0.5], 60],
  [[0, 0], [0.5, 1], 40],
])("tops %j at weights of %j blend from what the earlier entry wrote", (places, weight, x) => {
  const scene = new Scene();
  const nodes = scene.spawn(3);
  const clip = new Clip([{ node: 0, property: "x", times: [0, 1], values: [0, 100] }]);
  const tops = places.map((place) => nodes[place]);
  clip.apply(
    scene,
    tops,
    places.map((_, i) => (i ? 0.4 : 0.8)),
    { weight },
  );
  expect(scene.views.x[nodes[0]]).toBeCloseTo(x, 4);
});
