import { expect, test } from "vitest";
import { expectClose } from "../support/expect.js";
import { rigged, stage } from "./compare.js";
import { arm, mesh, modelOf, region } from "./skeletons.js";

const turned = (value) => ({ rotate: [{ value }, { time: 1, value }] });
const holding = (name) => ({ slots: { hand: { attachment: [{ name }, { time: 1, name }] } } });
const ITEMS = {
  it: region("plain"),
  shield: region("trimmed", { width: 70, height: 72, x: 9, rotation: 40 }),
  flag: mesh("turned"),
};
const { model } = modelOf(
  "4.2",
  arm({
    attachments: { hand: ITEMS },
    events: { first: {}, last: {} },
    animations: {
      idle: { events: [{ name: "first" }, { time: 1, name: "last" }] },
      snap: { events: [{ name: "first" }] },
      left: { bones: { upper: turned(40), lower: turned(60) } },
      right: { bones: { upper: turned(-20) } },
      between: { bones: { upper: turned(10), lower: turned(30) } },
      straight: { bones: { lower: turned(0) } },
      raised: { bones: { upper: turned(40) } },
      shield: holding("shield"),
      flag: holding("flag"),
      swap: {
        bones: { upper: { rotate: [{ value: 0 }, { time: 1, value: 80 }] } },
        slots: { hand: { attachment: [{ name: "it" }, { time: 0.25, name: "shield" }] } },
      },
    },
  }),
);

const cornersOf = (quads) => quads.flatMap(({ matrix }) => matrix);

function playing(clip) {
  const { rig, units, quads } = rigged(model);
  rig.play(units, clip);
  return quads();
}

function expectPose(quads, clip) {
  const wanted = playing(clip);
  expect(quads.map(({ region }) => region.name)).toEqual(wanted.map(({ region }) => region.name));
  expectClose(cornersOf(quads), cornersOf(wanted), 1e-3);
}

test("a fade turns the bones, as Spine's mix does", () => {
  const { rig, units, quads } = rigged(model);
  rig.play(units, "left");
  rig.play(units, "right", { fade: 1 });
  rig.advance(0.5);
  expectPose(quads(), "between");
});

test.each([
  ["shield", "idle"],
  ["idle", "shield"],
  ["shield", "flag"],
  ["flag", undefined],
])("in a fade from %s to %s, an attachment keeps its own size and place", (from, to) => {
  const { rig, units, quads } = rigged(model);
  rig.play(units, from);
  if (to) rig.play(units, to, { fade: 1 });
  else rig.stop(units, { fade: 1 });
  rig.advance(0.4);
  expectPose(quads(), from);
  rig.advance(0.2);
  expectPose(quads(), to ?? "idle");
});

test("a bone that keeps its size does so in a fade from a parent of no size", () => {
  const animations = { gone: { bones: { upper: { scale: [{ x: 0, y: 0 }] } } }, idle: {} };
  const json = arm({ bones: { hand: { inherit: "onlyTranslation" } }, animations });
  const { rig, units, quads } = rigged(modelOf("4.2", json).model);
  const [upper, , hand] = quads().map(({ matrix }) => matrix.slice(0, 4));
  rig.play(units, "gone");
  rig.play(units, "idle", { fade: 1 });
  rig.advance(0.5);
  const [half, , whole] = quads().map(({ matrix }) => matrix.slice(0, 4));
  expectClose([...half.map((value) => 2 * value), ...whole], [...upper, ...hand]);
});

test("a layer is masked by a bone's name, and holds still what it keys at the setup pose", () => {
  const { rig, units, quads } = rigged(model, () => ({ layers: { arm: { mask: ["lower"] } } }));
  rig.play(units, "left");
  rig.play(units, "straight", { layer: "arm" });
  expectPose(quads(), "raised");
});

test("an additive layer adds a clip's motion, and leaves the attachment that it swaps whole", () => {
  const { rig, units, quads } = rigged(model, () => ({ layers: { more: { additive: true } } }));
  rig.play(units, "swap", { layer: "more", time: 0.5 });
  expectPose(quads(), "raised");
});

test("a bone aims by its name", () => {
  const { rig, units } = rigged(model, (scene) => ({
    controls: [{ part: "upper", lookAt: scene.createNode({ x: 30, y: 40 }) }],
  }));
  expectClose(rig.matrices(units, "lower").slice(4), [24, 32], 1e-3);
});

test("a choice puts an attachment in a slot", () => {
  const choices = Object.keys(ITEMS).map((name) => model.propsOf("hand", name));
  const { scene, units, quads } = rigged(model, (scene) => ({
    controls: [{ part: "slot:hand", from: scene.column("item", Uint8Array), choices }],
  }));
  ["idle", "shield", "flag"].forEach((clip, item) => {
    scene.setEach(units, { columns: { item } });
    expectPose(quads(), clip);
  });
});

test("events at the first and the last moment fire once, also in a clip of no length", () => {
  const counts = (clip) => {
    const { rig, units } = rigged(model);
    rig.play(units, clip, { loop: false });
    const fired = [];
    for (let step = 0; step < 8; step++) {
      rig.advance(0.25);
      for (const name of ["first", "last"]) if (rig.fired(name).length) fired.push(name + step);
    }
    return fired;
  };
  expect(counts("idle")).toEqual(["first0", "last3"]);
  expect(counts("snap")).toEqual(["first0"]);
});

test("an instance of the prefab plays the clips too, and `rest` lets go of the last", () => {
  const { scene, quads } = stage(model);
  const tops = scene.instantiate(model.prefab, 1);
  for (const name of ["shield", "left", "right"]) {
    model.clips.find((clip) => clip.name === name).apply(scene, tops, 0, { rest: model.rest });
    expectPose(quads(), name);
  }
});
