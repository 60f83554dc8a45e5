import { describe, expect, test } from "vitest";
import { seeded } from "../support/random.js";
import { compareWithSpine } from "./compare.js";
import { arm, mesh, modelOf, randomSkeleton, region, RUNTIMES } from "./skeletons.js";

const keys = (name, ...values) => values.map((value, i) => ({ time: i / 2, [name]: value }));
const pairs = (...values) => values.map(([x, y], i) => ({ time: i / 2, x, y }));
const moving = (bones, more) => ({ animations: { move: { bones, ...more } } });
const swing = { rotate: keys("value", 0, 70, -40) };
const flip = { scale: pairs([1, 1], [-1, 1.5], [1, -1]) };
const target = { target: { parent: "root", x: 30, y: 40 } };
const roam = { translate: pairs([0, 0], [-70, 30], [40, -60]) };
const reach = { name: "reach", bones: ["upper", "lower"], target: "target" };
const fire = { path: "fire", width: 20, height: 20, sequence: { count: 3, start: 1, setup: 1 } };

const inheriting = (inherit) =>
  arm({
    bones: { upper: { scaleX: 1.4, shearY: 15 }, hand: { inherit } },
    ...moving({ upper: swing, lower: { ...swing, scale: pairs([1, 1], [-0.7, 1.5], [2, 0.1]) } }),
  });

const burning = (mode, it = fire) =>
  arm({
    attachments: { hand: { it } },
    slots: { hand: { blend: "additive" } },
    ...moving(
      { upper: swing },
      { attachments: { default: { hand: { it: { sequence: [{ mode, delay: 0.023 }] } } } } },
    ),
  });

const SKELETONS = {
  "Bézier curves that overshoot or are nearly steps": arm(
    moving({
      upper: {
        rotate: [
          { value: 0, curve: [0.1, 150, 0.2, -90] },
          { time: 0.5, value: 60 },
        ],
      },
      lower: {
        translatex: [
          { value: 0, curve: [1, 0, 0, 50] },
          { time: 1, value: 50 },
        ],
      },
    }),
  ),
  "stepped keys, and a first key after 0": arm(
    moving({ upper: { rotate: [{ time: 0.1, value: 90, curve: "stepped" }, { time: 0.7 }] } }),
  ),
  "two whole turns between neighbouring frames": arm(
    moving({ upper: { rotate: [{ value: 0 }, { time: 1 / 30, value: 720 }] } }),
  ),
  "flips through a scale of 0, with shear": arm(
    moving({ upper: { ...flip, shear: pairs([20, -10], [0, 40]) }, lower: swing }),
  ),
  "a bone that inherits only translation": inheriting("onlyTranslation"),
  "a bone that inherits no rotation": inheriting("noRotationOrReflection"),
  "a bone that inherits no scale": inheriting("noScale"),
  "a bone that inherits no scale or reflection": inheriting("noScaleOrReflection"),
  "a bone that keeps its size under a parent of no size": arm({
    bones: { hand: { inherit: "onlyTranslation" } },
    ...moving({ upper: { ...swing, scale: pairs([1, 1], [0, 0], [0, 0]) } }),
  }),
  "keys that change what is inherited": arm(
    moving({ upper: swing, hand: { inherit: keys("inherit", "normal", "onlyTranslation") } }),
  ),
  "IK that changes its bend": arm({
    bones: target,
    ik: [reach],
    ...moving({ target: roam }, { ik: { reach: keys("bendPositive", true, false, true) } }),
  }),
  "a transform constraint": arm({
    bones: target,
    transform: [{ name: "copy", bones: ["hand"], target: "target", mixX: 0.5 }],
    ...moving({ target: { ...roam, ...swing }, upper: flip }),
  }),
  "a path constraint": arm({
    slots: { rail: { bone: "root", attachment: "it" } },
    attachments: {
      rail: {
        it: {
          type: "path",
          vertexCount: 6,
          lengths: [150, 300],
          vertices: [-20, 0, 0, 0, 90, 10, -40, 90, 60, 100, 80, 100],
        },
      },
    },
    path: [{ name: "ride", bones: ["lower"], target: "rail" }],
    ...moving({}, { path: { ride: { position: keys("value", 0, 1, 0.2) } } }),
  }),
  "swaps between sizes, mirrors and nothing": arm({
    attachments: {
      hand: {
        it: region("plain"),
        shield: region("trimmed", { width: 70, height: 72, y: 9, scaleY: -1, color: "80ff40c0" }),
      },
    },
    ...moving(
      { upper: swing },
      { slots: { hand: { attachment: keys("name", "shield", null, "it") } } },
    ),
  }),
  "a looping sequence on an additive slot": burning("loop"),
  "a sequence of meshes that goes to and fro": burning("pingpong", { ...mesh("fire"), ...fire }),
  "draw order keys": arm(
    moving(
      {},
      {
        drawOrder: keys(
          "offsets",
          [{ slot: "upper", offset: 2 }],
          [{ slot: "hand", offset: -1 }],
          undefined,
        ),
      },
    ),
  ),
  "slot colours": arm({
    slots: { upper: { color: "ff000080" } },
    ...moving(
      {},
      {
        slots: {
          lower: { rgba: keys("color", "ffffffff", "10ff8020") },
          hand: {
            alpha: [
              { value: 1, curve: [0.3, 1, 0.4, 0] },
              { time: 1, value: 0.1 },
            ],
          },
        },
      },
    ),
  }),
  "meshes that are packed at every angle": arm({
    attachments: {
      upper: { it: mesh("sideways") },
      lower: { it: mesh("upside-down") },
      hand: { it: mesh("both") },
    },
    ...moving({ upper: flip, lower: swing }),
  }),
  "an animation of no length": arm(moving({ upper: { rotate: [{ value: 45 }] } })),
  "an animation of no keys": arm(moving({})),
};

const DRESSED = arm({
  bones: { ...target, cape: { parent: "upper", skin: true, x: 10 } },
  slots: { cape: { bone: "cape", attachment: "it" } },
  attachments: { cape: { it: region("plain") } },
  ik: [{ ...reach, skin: true }],
  skins: [
    { name: "caped", bones: ["cape"], attachments: { hand: { it: region("trimmed") } } },
    { name: "reaching", ik: ["reach"] },
  ],
  ...moving({ target: roam, cape: swing }),
});

describe.each(Object.keys(RUNTIMES))("spine-core %s", (version) => {
  function expectAlike(json, { scene, height = 100, ...options } = {}) {
    const { runtime, data, model } = modelOf(version, json, options);
    const worst = compareWithSpine(runtime, data, model, { ...options, scene, height });
    expect(Math.max(worst.corner, worst.mesh), `${worst.where}`).toBeLessThan(0.005);
    expect(worst.color).toBeLessThan(2);
    expect(model.skipped.filter(({ kind }) => kind !== "mesh")).toEqual([]);
  }

  test.each(Object.keys(SKELETONS))("draws %s", (name) => expectAlike(SKELETONS[name]));

  test.each([undefined, "caped", "reaching"])(
    "skin %s brings its own bones and constraints",
    (skin) => expectAlike(DRESSED, { skin }),
  );

  test.each([
    { yDown: false },
    { scene: { convention: "cocos2d-x" } },
    { scene: { convention: "cocos2d-x-3.2" } },
    { scene: { space: "3d" } },
  ])("draws the same with %j", (options) => {
    expectAlike(SKELETONS["flips through a scale of 0, with shear"], options);
    expectAlike(SKELETONS["meshes that are packed at every angle"], options);
  });

  test.each([1, 2, 3, 4, 5, 6])("draws random skeleton %i", (seed) =>
    expectAlike(randomSkeleton(seeded(seed)), { height: 250 }),
  );

  test("a tolerance trades keys for accuracy", () => {
    const errorAt = (tolerance) => {
      const { runtime, data, model } = modelOf(version, SKELETONS["IK that changes its bend"], {
        tolerance,
      });
      return compareWithSpine(runtime, data, model, { height: 1 }).corner;
    };
    expect(errorAt(0.02)).toBeLessThan(0.04);
    expect(errorAt(3)).toBeGreaterThan(1);
  });

  test("Spine's own yDown switch changes nothing", () => {
    const { Skeleton } = RUNTIMES[version];
    Skeleton.yDown = true;
    const { runtime, data, model } = modelOf(version, inheriting("noScale"));
    Skeleton.yDown = false;
    expect(compareWithSpine(runtime, data, model).corner).toBeLessThan(0.005);
  });
});

test("a slider of 4.3 moves bones and swaps attachments between any keys", () => {
  const json = arm({
    bones: target,
    slider: [{ name: "dial", bone: "target", property: "y", scale: 0.013, local: true }],
    animations: {
      move: { bones: { target: roam } },
      dialled: {
        bones: { lower: swing },
        slots: { hand: { attachment: keys("name", "it", null) } },
      },
    },
  });
  json.slider[0].animation = "dialled";
  const { runtime, data, model } = modelOf("4.3", json);
  expect(compareWithSpine(runtime, data, model).corner).toBeLessThan(0.005);
});
