import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { fromSpine } from "worldmatrix/spine";
import { expectClose, expectRefusal } from "../support/expect.js";
import { loadSkeleton, stage } from "./compare.js";
import { arm, ATLAS, dataOf, mesh, modelOf, region, RUNTIMES } from "./skeletons.js";

const swing = { rotate: [{ value: 0 }, { time: 0.5, value: 90 }, { time: 1, value: 0 }] };
const WARDROBE = arm({
  skins: [
    {
      name: "hat",
      attachments: { upper: { it: region("trimmed") }, hand: { it: region("fire1") } },
    },
    { name: "glove", attachments: { hand: { it: region("fire2") } } },
  ],
});

function quadsOf(model) {
  const { scene, quads } = stage(model);
  scene.instantiate(model.prefab, 1);
  return quads();
}

describe.each(Object.keys(RUNTIMES))("spine-core %s", (version) => {
  const runtime = RUNTIMES[version];
  const skippedOf = (json) => modelOf(version, json).model.skipped;

  test("bones keep their names and their tree, and a slot may share a bone's name", () => {
    const { prefab } = modelOf(version, arm()).model;
    const { scene } = stage();
    const [top] = scene.instantiate(prefab, 1);
    const chain = [];
    for (
      let node = scene.node(top + prefab.offsetOf("slot:hand"));
      node.index !== top;
      node = node.parent
    )
      chain.push(node.name);
    expect(chain).toEqual(["slot:hand", "hand", "lower", "upper", "root"]);
  });

  test("events keep their times, from the first moment to the last", () => {
    const events = [{ name: "step" }, { time: 0.25, name: "hit" }, { time: 1, name: "step" }];
    const animations = { walk: { events }, still: { events: [{ name: "hit" }] } };
    const { model } = modelOf(version, arm({ events: { step: {}, hit: { int: 3 } }, animations }));
    expect(model.clips.map(({ name, duration }) => `${name} ${duration}`)).toEqual([
      "walk 1",
      "still 0",
    ]);
    expect(model.events).toEqual([
      { clip: "walk", name: "step", time: 0 },
      { clip: "walk", name: "hit", time: 0.25 },
      { clip: "walk", name: "step", time: 1 },
      { clip: "still", name: "hit", time: 0 },
    ]);
  });

  test("of several skins the later wins, and all skins number the regions alike", () => {
    const { model } = modelOf(version, WARDROBE, { skin: ["hat", "glove"] });
    expect(quadsOf(model).map(({ region }) => region.name)).toEqual(["trimmed", "turned", "fire2"]);
    expect(model.regions).toEqual(modelOf(version, WARDROBE).model.regions);
  });

  test("a region tells its page and its place there", () => {
    expect(modelOf(version, WARDROBE).model.regions.at(-1)).toEqual({
      name: "fire2",
      page: { name: "glow.png", width: 64, height: 64, premultiplied: true, smooth: false },
      ...{ x: 12, y: 0, width: 14, height: 16, degrees: 90 },
    });
  });

  test("the Columns may have other names, and frames another start", () => {
    const json = arm({ slots: { hand: { blend: "additive" } } });
    const { model } = modelOf(version, json, { frame: "cell", additive: "glows", firstFrame: 7 });
    const scene = new Scene();
    const columns = [scene.column("cell", Uint8Array), scene.column("glows", Uint8Array)];
    scene.instantiate(model.prefab, 1);
    expect(scene.pack({ columns }).columns.map(String)).toEqual(["7,8,9", "0,0,1"]);
  });

  test("propsOf shows an attachment as the setup pose would", () => {
    const shield = region("trimmed", {
      width: 70,
      height: 72,
      y: 9,
      scaleX: -1,
      color: "80ff40c0",
    });
    const attachments = { hand: { it: region("plain"), shield } };
    const { model } = modelOf(version, arm({ attachments }));
    const { scene, quads } = stage(model);
    const [top] = scene.instantiate(model.prefab, 1);
    scene.node(top + model.prefab.offsetOf("slot:hand")).set(model.propsOf("hand", "shield"));
    const armed = arm({ attachments, slots: { hand: { attachment: "shield" } } });
    expect(quads()).toEqual(quadsOf(modelOf(version, armed).model));
    expectRefusal("INVALID_ARGUMENT", () => model.propsOf("foot", "shield"));
    expectRefusal("INVALID_ARGUMENT", () => model.propsOf("hand", "toString"));
  });

  test("a bent mesh is skipped with its largest error", () => {
    // The middle vertex of five moves by 10, and the best quad follows by a fifth of that.
    const deform = [{}, { time: 0.4, offset: 8, vertices: [6, 8] }, { time: 1 }];
    const skipped = skippedOf(
      arm({
        attachments: { hand: { it: mesh("plain"), spare: mesh("both") } },
        animations: { bend: { attachments: { default: { hand: { it: { deform } } } } } },
      }),
    );
    expect(skipped).toMatchObject([
      { kind: "mesh", slot: "hand", name: "it" },
      { kind: "mesh", slot: "hand", name: "spare" },
    ]);
    expectClose(
      skipped.map(({ error }) => error),
      [8, 0],
    );
  });

  test("clipping is skipped with how far the quads stick out", () => {
    const vertices = [-50, -15, 50, -15, 50, 50, -50, 50];
    const skipped = skippedOf({
      bones: [{ name: "root" }],
      slots: ["window", "inside", "after"].map((name) => ({
        name,
        bone: "root",
        attachment: "it",
      })),
      skins: [
        {
          name: "default",
          attachments: {
            window: { it: { type: "clipping", end: "inside", vertexCount: 4, vertices } },
            inside: { it: region("plain") },
            after: { it: region("plain", { x: 500 }) },
          },
        },
      ],
    });
    expect(skipped).toEqual([{ kind: "clipping", slot: "window", name: "it", error: 5 }]);
  });

  test("physics, dark colours and other blend modes are skipped", () => {
    const skipped = skippedOf(
      arm({
        slots: {
          upper: { blend: "multiply" },
          lower: { dark: "003300" },
          hand: { dark: "000000" },
        },
        physics: [{ name: "wobble", bone: "lower", rotate: 1 }],
        animations: { swing: { bones: { upper: swing } } },
      }),
    );
    expect(skipped).toMatchObject([
      { kind: "blend mode", name: "upper", error: 1 },
      { kind: "two-color tint", name: "lower", error: 0.2 },
      { kind: "physics", name: "wobble" },
    ]);
    expect(skipped[2].error).toBeGreaterThan(1);
    expect(skipped[2].error).toBeLessThan(80);
  });

  test("where Spine itself flickers, the import ends and says so", () => {
    // The mirror of such a hand follows the sign of a determinant that is only rounding.
    const flat = { ...swing, scale: [{ x: 0 }] };
    const bones = { hand: { inherit: "noScale" } };
    const skipped = skippedOf(arm({ bones, animations: { flat: { bones: { upper: flat } } } }));
    expect(skipped).toMatchObject([{ kind: "jitter", name: "flat" }]);
  });

  test.each(["3.8.99", "4.1.24", version === "4.2" ? "4.3.2" : "4.2.22"])(
    "data of Spine %s gets an error that names both versions",
    (spine) => {
      const data = loadSkeleton(runtime, { ...arm(), skeleton: { spine } }, ATLAS);
      const { message } = expectRefusal("INVALID_ARGUMENT", () => fromSpine(data, { runtime }));
      expect(message).toContain(`Spine ${spine}, and spine-core is ${version}`);
    },
  );

  test.each([
    [{ skin: "boots" }, /boots/],
    [{ skin: ["hat", 3] }, /skin/],
    [{ skins: "hat" }, /skins/],
    [{ yDown: 1 }, /yDown/],
    [{ tolerance: 0 }, /tolerance/],
    [{ firstFrame: -1 }, /firstFrame/],
    [{ frame: {} }, /name/],
    [{ runtime: null }, /runtime/],
  ])("refuses the options %j", (options, words) => {
    const call = () => fromSpine(dataOf(version, WARDROBE), { runtime, ...options });
    expect(expectRefusal("INVALID_ARGUMENT", call).message).toMatch(words);
  });

  test("refuses what spine-core has not loaded, and an animation of over ten minutes", () => {
    const long = arm({ animations: { nap: { bones: { hand: { rotate: [{ time: 1e9 }] } } } } });
    for (const data of [undefined, null, "{}", arm(), dataOf(version, long)])
      expectRefusal("INVALID_ARGUMENT", () => fromSpine(data, { runtime }));
  });
});

test("the installed spine-core is the default runtime", () => {
  expect(fromSpine(dataOf("4.2", arm())).prefab.nodeCount).toBe(8);
});

test.each(Object.keys(RUNTIMES))(
  "a skeleton of %s may have no slots, skins or bones",
  (version) => {
    const animations = { swing: { bones: { root: swing } } };
    expect(
      modelOf(version, { bones: [{ name: "root" }], animations }).model.clips[0].duration,
    ).toBe(1);
    expect(modelOf(version, {}).model).toMatchObject({ clips: [], regions: [], skipped: [] });
  },
);
